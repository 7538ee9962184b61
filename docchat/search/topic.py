"""Topic: a query as docchat understands it, with the documents that it is about."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from docchat.search import wordings
from docchat.search.corpus import Corpus
from docchat.search.language.english import CHATTER, DOCUMENT_NOUNS
from docchat.search.local_models import LocalModels
from docchat.search.names import DOCUMENT_NOUN, Name, chosen_by, described, names_in, only_user
from docchat.search.query import Query

# Shorter words have too many neighbours. With no dictionary to say which are words already, they must be longer.
SHORTEST_TYPO, SHORTEST_TYPO_UNCHECKED = 5, 7
# Where "us" is the country, and so must not be dropped as a common word.
_THE_US = re.compile(r"(?<=\bthe )us\b|\bus(?= (?:net |total |operating )?(?:sales|revenues?|income|segment)\b)")


@dataclass
class Topic:
    """What to look for, and where. `whole` is all that may be searched, and `corpus` the documents that are named.

    `context` is an earlier question that this one leans on, and `preferred` are documents to favour, not to keep to.

    >>> topic = understand(corpus_of(), "Can we cancel the Acme deal?", local_models())
    >>> sorted(topic.paths), topic.for_models
    (['contracts/Acme MSA.txt'], 'Can we cancel (terminate) the deal (agreement)?')
    """

    text: str
    whole: Corpus
    names: list[Name] = field(default_factory=list)
    paths: frozenset[str] = frozenset()
    typos: dict[str, str] = field(default_factory=dict)
    context: str = ""
    preferred: frozenset[str] = frozenset()

    @cached_property
    def corpus(self) -> Corpus:
        """The chosen documents, or all if none is."""
        return self.whole.narrowed(self.paths) if self.paths else self.whole

    @property
    def subjects(self) -> list[str]:
        """The names that chose the documents."""
        return [name.word for name in self._subjects]

    @cached_property
    def _subjects(self) -> list[Name]:
        """The names that chose the documents. Where a title settles that, a name in an opening is only a word."""
        deciding = [name for name in self.names if name.is_decisive and name.paths & self.paths]
        titles = [name for name in deciding if name.is_title]
        if chosen_by(titles) == self.paths:
            return [name for name in deciding if name.is_title or name.is_in_a_deal]
        return deciding

    @cached_property
    def bare(self) -> str:
        """The query without chatter or the names that only choose its documents, unless nothing is then asked."""
        parties = [name.word for name in self._subjects if name.is_party]
        text = wordings.without(wordings.with_pronoun(CHATTER.sub("", self.text), parties), parties)
        if text != self.text and self._has_topic(DOCUMENT_NOUN.sub("", text)):
            return text
        return self.text

    @cached_property
    def queries(self) -> list[Query]:
        """The keywords as they were typed, and then in the folder's formal words."""
        text = self.bare
        # Every passage that is left is of "the contract", so that word tells none from another.
        for name in map(re.escape, self.subjects):
            noun_beside = rf"(?i)(?<={name} )(?:{DOCUMENT_NOUNS})\b|\b(?:{DOCUMENT_NOUNS})(?= {name})"
            text = wordings.without(text, re.findall(noun_beside, self.text))
        queries = self.in_all_wordings(text if self._has_topic(text) else self.bare)
        return [query for query in queries if query.has_topic] or queries

    def _has_topic(self, text: str) -> bool:
        """Tell whether a text has a word to search for, in any wording."""
        return any(query.has_topic for query in self.in_all_wordings(text))

    def in_all_wordings(self, text: str) -> list[Query]:
        """Weigh a text's words as they are, and then in the folder's formal words."""
        formal = wordings.formal_wordings(text, wordings.rewordings(self.corpus, text))
        return [self.corpus.query(each) for each in (text, *formal)]

    @cached_property
    def for_models(self) -> str:
        """The query as the local models read it."""
        text = wordings.glossed(self.bare, wordings.rewordings(self.corpus, self.bare))
        return f"{self.context} {text}".strip()

    def is_reworded(self, word: str) -> bool:
        """Tell whether the documents have formal words for one of the query's, as they may for CEO."""
        found = wordings.rewordings(self.corpus, self.text)
        return any(word.lower() in self.text[start:end].lower() for start, end, _ in found)

    @property
    def notices(self) -> list[str]:
        """What was assumed."""
        return [f"read “{typo}” as “{word}”" for typo, word in self.typos.items()]

    @property
    def is_english(self) -> bool:
        """Whether the English models can read both the query and the documents."""
        return self.queries[0].is_english and self.corpus.language == "english"


def understand(corpus: Corpus, text: str, models: LocalModels) -> Topic:
    """Mend a query's typos, and find its names and the documents that they choose.

    >>> understand(corpus_of(), "when can we termnate", local_models()).text
    'when can we terminate'
    """
    query = corpus.query(_THE_US.sub("US", text))
    text, typos, unusual = query.text, {}, set()
    if query.language == corpus.language:
        terms = [term for term in query.terms.values() if term.word.isascii() and term.word.isalpha()]
        absent = [term.word for term in terms if not term.passages]
        kinds = models.kinds_of([term.word for term in terms]) if query.is_english else {}
        shortest = SHORTEST_TYPO if kinds else SHORTEST_TYPO_UNCHECKED
        suspects = [word for word in absent if len(word) >= shortest and kinds.get(word, "unknown") == "unknown"]
        typos = wordings.mended(corpus, suspects)
        unusual = {word for word, kind in kinds.items() if kind == "name"}
    for typo, word in typos.items():
        text = re.sub(rf"(?i)\b{typo}\b", lambda found: word.title() if found[0].istitle() else word, text)
    names = list(names_in(corpus, text, unusual, capitals=query.language != "german"))
    if not any(name.is_decisive for name in names) and (description := described(corpus, text)):
        names.append(description)
    decisive = [name for name in names if name.is_decisive]
    paths = chosen_by([name._replace(paths=name.paths | name.others) for name in decisive])
    # A name that the chosen documents lack, and others have, shows that the choice was a coincidence.
    if paths and any(name.uses and not name.paths and not corpus.narrowed(paths).count(name.match) for name in names):
        if not any(name.is_party for name in decisive):
            paths = frozenset()
    if not decisive:
        paths = only_user(corpus, names)
    preferred = chosen_by(decisive or names)
    if preferred == paths:
        preferred = frozenset()
    return Topic(text, corpus, names, paths, typos, preferred=preferred)
