"""The names in a query, and the documents that they choose by file name, title and opening."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from typing import NamedTuple

from docchat.search.corpus import Corpus
from docchat.search.language.english import DOCUMENT_NOUNS
from docchat.search.language.stop_words import STOP_WORDS
from docchat.search.language.words import is_unspaced, words

MOST_WORDS = 48
FEWEST_USES_OF_A_SUBJECT = 5
SAMPLED_PASSAGES, LOOK_BACK = 16, 60
MOST_WEIGHED, LEAST_SHARE_OF_PASSAGES = 50, 0.1
# A word is a name if the folder writes it with a capital this often.
CAPITAL_SHARE, FEWEST_CAPITALS = 0.9, 2
# One that is in a title may have more other uses.
SMALL_USES_OF_A_TITLE = 0.5
# A name is decisive if its documents hold this share of its uses, and if only a few have it in an opening alone.
CONCENTRATION, MOST_CHOSEN_BY_OPENINGS = 0.5, 2
# In a document longer than this many passages, a name that chose it no longer tells one passage from another.
SHORT_DOCUMENTS = 8
_TOKEN = re.compile(r"[^\W_](?:[\w&/.-]*[^\W_])?(?P<owner>['’]s\b)?")
_IDENTIFIER = re.compile(r"(?=.*\d{3})(?:[^\W\d_]+[-/]?\d[\w/-]*|\d{5,}[\w/-]*)")
_PERIOD = re.compile(r"(?i)(?:fy|cy|q\d|h\d)[-/]?\d+")
_INSIDE_A_SENTENCE = re.compile(r"\b[a-z]+,?\s(?:[\w.&]+\s){0,3}\Z")
_IN_AN_ADDRESS = re.compile(r"^[./@]|\.\w$")
_DEAL = re.compile(r"(?i)\b(?:agreement|amendment|contract|invoice|lease|licen[cs]e|offer|order|quote|terms)\b")
_CAPITAL_NEXT = re.compile(r"\s+[A-Z]")
_THE = re.compile(r"(?i)\bthe\s\Z")
DOCUMENT_NOUN = re.compile(rf"(?i)\b(?:{DOCUMENT_NOUNS})s?\b")
_FILE_NAME = re.compile(r".+\.[A-Za-z]\w{1,4}")
_DESCRIPTION = re.compile(rf"(?i)\b(?:the|that|this|our|my) ((?:(?!the )[\w-]+ ){{1,6}}?)(?:{DOCUMENT_NOUNS})\b")


class Name(NamedTuple):
    """A word of a query that stands for one company, person or thing.

    `is_typed` means that the query itself marks it so, as a capital does. `paths` are the documents that it chooses.

    >>> name = next(names_in(corpus_of(), "What does Acme's notice say?"))
    >>> name.word, name.paths, name.is_decisive
    ('Acme', frozenset({'contracts/Acme MSA.txt'}), True)
    """

    word: str
    is_typed: bool
    uses: int
    paths: frozenset[str] = frozenset()
    is_title: bool = False
    """It is in a file's name or title, and not only in an opening."""
    is_decisive: bool = False
    """Its documents are surely those that are meant, so the rest are not searched."""
    is_party: bool = False
    """Its documents go on to say "the Company" or "we", so the name is no help in finding a passage of them."""
    is_in_a_deal: bool = False
    """It opens a contract or the like, where every name is a party's."""
    others: frozenset[str] = frozenset()
    """Files that merely use it, and are searched all the same."""

    @property
    def is_identifier(self) -> bool:
        """Whether it is a number such as an invoice's, or a file's name."""
        return bool(_IDENTIFIER.fullmatch(self.word) or _FILE_NAME.fullmatch(self.word))

    @property
    def match(self) -> str:
        """The FTS5 query that finds it."""
        return phrase(self.word)


def phrase(text: str) -> str:
    """Write the FTS5 query for some words, one after another.

    >>> phrase("INV-2025-0419")
    '"inv 2025 0419"'
    """
    return '"{}"'.format(" ".join(words(re.sub(r"(?<=[a-z])[A-Z]", lambda hump: hump[0].lower(), text))))


def pattern(word: str) -> re.Pattern[str]:
    """Make the pattern that finds a name in a text or a file's name, in any case, with or without a last s.

    >>> pattern("walmarts").findall("WALMART_2020.pdf, Walmart's")
    ['WALMART', 'Walmart']
    """
    parts = re.findall(r"[^\W_]+", word.removesuffix("s") or word)
    return re.compile(r"(?i)(?<![^\W_]){}s?(?![^\W_])".format(r"[\W_]{0,3}".join(map(re.escape, parts))))


def names_in(corpus: Corpus, text: str, unusual: Collection[str] = (), capitals: bool = True) -> Iterator[Name]:
    """Find a query's names. `unusual` words are in no dictionary; `capitals` is false where nouns have them too.

    >>> [(name.word, name.uses) for name in names_in(corpus_of(), "did Maria or Lopez send INV-0419")]
    [('Maria', 1), ('Lopez', 0), ('INV-0419', 0)]
    """
    tokens = list(_TOKEN.finditer(text))
    capitals = capitals and any(token[0].islower() for token in tokens)
    last: Name | None = None
    seen: set[str] = set(STOP_WORDS["english"])
    for token in tokens[:MOST_WORDS]:
        word = token[0].removesuffix(token["owner"] or "")
        is_identifier = bool(_IDENTIFIER.fullmatch(word)) and not _PERIOD.fullmatch(word)
        if word.lower() in seen or len(word) < 2 or is_unspaced(word) or _PERIOD.fullmatch(word):
            continue
        if not (is_identifier or word[0].isalpha()) or DOCUMENT_NOUN.fullmatch(word):
            continue
        seen.add(word.lower())
        if _FILE_NAME.fullmatch(word) and (paths := corpus.files_named(word)):
            yield Name(word, True, len(paths), frozenset(paths), is_title=True, is_decisive=True, is_party=True)
            continue
        before = text[: token.start()].rstrip()
        starts_sentence = not before or before[-1] in ".?!"
        has_capital = capitals and word.istitle() and not starts_sentence
        is_typed = is_identifier or has_capital
        # The second word of a name, such as Green, may be a common word everywhere else.
        goes_on = last and before.endswith(last.word) and _is_one_name(corpus, last, word)
        if is_typed or goes_on or word.lower() in unusual or (capitals and _has_capitals(corpus, word)):
            last = _with_documents(corpus, Name(word, is_typed, corpus.count(phrase(word))))
            yield last


def _is_one_name(corpus: Corpus, name: Name, word: str) -> bool:
    """Tell whether a name's documents open with it and the next word, both in capitals.

    >>> _ = Path("a.txt").write_text("This deal is with Tarn Green Ltd.")
    >>> _is_one_name(corpus_of(), Name("tarn", False, 1, frozenset(["a.txt"])), "green")
    True
    """
    if not 0 < len(name.paths) <= MOST_CHOSEN_BY_OPENINGS:
        return False
    both = re.compile(rf"(?i:{re.escape(name.word)})\s+(?=[A-Z])(?i:{re.escape(word)})\b")
    return any(both.search(corpus.front_of(path).opening) for path in name.paths)


def _has_capitals(corpus: Corpus, word: str) -> bool:
    """Tell whether the folder writes a word as a name, or has it only in the names of its files.

    >>> [_has_capitals(corpus_of(), word) for word in ("budget", "acme")]
    [False, True]
    """
    finder, passages = pattern(word), corpus.sample(phrase(word), SAMPLED_PASSAGES)
    capitals = small = 0
    for hit in passages:
        for use in finder.finditer(hit.text):
            before = hit.text[max(use.start() - LOOK_BACK, 0) : use.start()]
            if use[0].islower():
                small += not _IN_AN_ADDRESS.search(before[-1:] + hit.text[use.start() : use.end() + 2])
            elif _THE.search(before):
                # A contract's "the Loan" is a term and no name, while "the Acme Pension Plan" could be either.
                small += not _CAPITAL_NEXT.match(hit.text, use.end())
            elif _INSIDE_A_SENTENCE.search(before):  # A sentence, heading or cell starts with a capital in any case.
                capitals += 1
    if any(not use.islower() for hit in passages for use in finder.findall(hit.name)):
        return small <= capitals * SMALL_USES_OF_A_TITLE
    return capitals >= FEWEST_CAPITALS and capitals >= CAPITAL_SHARE * (capitals + small)


def _with_documents(corpus: Corpus, name: Name) -> Name:
    """Add the documents that a name chooses.

    >>> sorted(_with_documents(corpus_of(), Name("Maria", True, 1)).paths)
    ['notes.md']
    """
    finder, fronts = pattern(name.word), corpus.fronts(phrase(name.word))
    titled = {front.path for front in fronts if finder.search(front.name)}
    opened = {front.path for front in fronts if finder.search(front.opening)} - titled
    if titled and len(opened) <= MOST_WEIGHED:
        # One company's report may well open with a word on another.
        opened = {path for path in opened if _is_about(corpus.narrowed([path]), name)}
    paths = titled | opened
    if not paths:
        return name
    # A name such as "France" opens many documents that are about something else, so it only favours them.
    own = corpus.narrowed(titled or paths)
    is_concentrated = own.count(name.match) >= CONCENTRATION * name.uses
    is_decisive = is_concentrated and (bool(titled) or len(paths) <= MOST_CHOSEN_BY_OPENINGS)
    name = name._replace(paths=frozenset(paths), is_title=bool(titled), is_decisive=is_decisive)
    is_long = own.passages > SHORT_DOCUMENTS * len(titled or paths)
    is_a_deal = any(_DEAL.search(front.name) for front in fronts if front.path in paths)
    if not is_decisive or is_long or is_a_deal or name.is_identifier:
        return name._replace(is_party=is_decisive, is_in_a_deal=is_a_deal)
    # A short article has too few uses to prove much, so any other file that has the name is searched as well.
    return name._replace(others=frozenset(corpus.files_with(name.match)) - paths)


def _is_about(document: Corpus, name: Name) -> bool:
    """Tell whether a name runs through a document.

    >>> _is_about(corpus_of("notes.md"), Name("Maria", True, 1))
    True
    """
    return document.count(name.match) >= LEAST_SHARE_OF_PASSAGES * document.passages


def described(corpus: Corpus, text: str) -> Name | None:
    """Find the documents that words such as "the services agreement" stand for, by their titles.

    >>> described(corpus_of(), "who signed the master services agreement").paths
    frozenset({'contracts/Acme MSA.txt'})
    """
    found = _DESCRIPTION.search(text)
    if not found:
        return None
    wanted = [word for word in words(found[1]) if word not in STOP_WORDS["english"]]
    votes: Counter[str] = Counter()
    for word in wanted:
        finder = pattern(word)
        votes.update(front.path for front in corpus.fronts(phrase(word)) if finder.search(front.name))
    most = max(votes.values(), default=0)
    paths = frozenset(path for path, count in votes.items() if count == most)
    if most * 2 <= len(wanted):
        # No title has the words. They may still be what one document, and no other, keeps speaking of.
        uses = corpus.files_with(phrase(found[1])) if wanted else {}
        if len(uses) != 1 or sum(uses.values()) < FEWEST_USES_OF_A_SUBJECT:
            return None
        paths = frozenset(uses)
    return Name(
        text[found.start(1) : found.end()], False, len(paths), paths, is_title=True, is_decisive=True, is_party=True
    )


def only_user(corpus: Corpus, names: Collection[Name]) -> frozenset[str]:
    """Give the one file that uses a name, as a paper does its own method's, if it has the query's other names too.

    >>> south, maria = Name("South", True, 1), Name("Maria", True, 1)
    >>> only_user(corpus_of(), [south]), only_user(corpus_of(), [south, maria])
    (frozenset({'sales.csv'}), frozenset())
    """
    users = [frozenset(corpus.files_with(name.match)) for name in names if name.uses]
    if any(len(paths) == 1 for paths in users):
        return frozenset.intersection(*users)
    return frozenset()


def chosen_by(names: Collection[Name]) -> frozenset[str]:
    """Give the documents that some names choose together: those that have them all, or else each title's own.

    >>> john, baker, amd = (Name("", True, 1, frozenset(paths), True) for paths in ("ab", "b", "c"))
    >>> sorted(chosen_by([john, baker])), sorted(chosen_by([baker, amd]))
    (['b'], ['b', 'c'])
    """
    chosen: frozenset[str] = frozenset()
    for name in sorted(names, key=lambda name: (not name.is_title, len(name.paths))):
        if chosen & name.paths:
            chosen &= name.paths
        elif name.is_title or not chosen:
            chosen |= name.paths
    return chosen
