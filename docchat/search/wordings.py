"""A query in the folder's own words: its typos mended, and its everyday words set beside formal ones."""

import re
import string
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from docchat.search.corpus import Corpus
from docchat.search.language.everyday import RULES
from docchat.search.language.words import words

SAMPLED_PASSAGES = 12
MOST_FORMAL_WORDINGS = 2
# A folder uses a formal phrase if its words stand this near one another.
NEAR_WORDS = 10


def slips(word: str) -> set[str]:
    """List the words that one letter added, dropped, changed or swapped would make. The first letter stays.

    >>> {"receive", "relieve", "deceive"} & slips("recieve") == {"receive", "relieve"}
    True
    """
    found = set()
    for at in range(1, len(word) + 1):
        start, rest = word[:at], word[at:]
        found.update([start + rest[1:], start + rest[:2][::-1] + rest[2:]])
        for letter in string.ascii_lowercase:
            found.update([start + letter + rest, start + letter + rest[1:]])
    return found - {word}


def mended(corpus: Corpus, absent: Iterable[str]) -> dict[str, str]:
    """Find, for words that the folder lacks, its commonest word that is one slip away.

    >>> mended(corpus_of(), ["bugdet", "giraffe"])
    {'bugdet': 'budget'}
    """
    found = {}
    for word in absent:
        near = slips(word)
        passages = corpus.sample(" OR ".join(f'"{each}"' for each in near), SAMPLED_PASSAGES)
        uses = Counter(each for hit in passages for each in words(f"{hit.name} {hit.text}") if each in near)
        if uses:
            found[word] = uses.most_common(1)[0][0]
    return found


class Rewording(NamedTuple):
    """Some everyday words of a query, with the formal ones that the folder has for them, the likeliest first.

    >>> rewordings(corpus_of(), "Can we cancel?")
    [Rewording(start=7, end=13, formal=['terminate'])]
    """

    start: int
    end: int
    formal: list[str]


def rewordings(corpus: Corpus, text: str) -> list[Rewording]:
    """Find the everyday words in a query for which the folder has formal ones, in order and without overlaps.

    >>> rewordings(corpus_of(), "How much holiday is there?")
    []
    """
    found: list[Rewording] = []
    for pattern, formal in RULES:
        match = pattern.search(text)
        if not match:
            continue
        start, end = match.span("words")
        if any(start < other.end and other.start < end for other in found):
            continue
        typed, rest = match["words"].lower(), f"{text[:start]} {text[end:]}".lower()
        new = [each for each in formal if each not in rest and each.removesuffix("s") != typed.removesuffix("s")]
        used = [each for each in new if corpus.count(together(each.split(), NEAR_WORDS))]
        if used:
            found.append(Rewording(start, end, used[:MOST_FORMAL_WORDINGS]))
    return sorted(found)


def together(some_words: Iterable[str], most_between: int) -> str:
    """Write the FTS5 query for some words that stand close to one another.

    >>> together(["net", "income"], 10)
    'NEAR("net" "income", 10)'
    """
    quoted = " ".join(f'"{word}"' for word in some_words)
    return f"NEAR({quoted}, {most_between})"


def formal_wordings(text: str, found: list[Rewording]) -> list[str]:
    """Write a query with the likeliest formal words in place of its everyday ones, and then with the next.

    >>> formal_wordings("net profit of stores", [Rewording(0, 10, ["net income", "net earnings"])])
    ['net income of stores', 'net earnings of stores']
    """
    wordings = []
    for choice in range(max((len(each.formal) for each in found), default=0)):
        wording = text
        for start, end, formal in reversed(found):
            wording = wording[:start] + formal[min(choice, len(formal) - 1)] + wording[end:]
        wordings.append(wording)
    return wordings


def glossed(text: str, found: list[Rewording]) -> str:
    """Put the likeliest formal words in brackets after the everyday ones, for a model to read both.

    >>> glossed("Can we cancel?", [Rewording(7, 13, ["terminate"])])
    'Can we cancel (terminate)?'
    """
    for _, end, formal in reversed(found):
        text = f"{text[:end]} ({formal[0]}){text[end:]}"
    return text


def with_pronoun(text: str, names: Iterable[str]) -> str:
    """Keep a question a sentence where its subject is a name that is to be taken out.

    >>> with_pronoun("what bonus does Ada Okafor get", ["Ada", "Okafor"])
    'what bonus does it Okafor get'
    """
    for name in names:
        text = re.sub(rf"(?i)\b(does|did|can|will|would|must|should|if) {re.escape(name)}(?![\w'’])", r"\1 it", text)
    return text


def without(text: str, phrases: Iterable[str]) -> str:
    """Take some words out of a query, each with any possessive ending.

    >>> without("what is John Baker's salary", ["john", "baker"])
    'what is salary'
    """
    for phrase in phrases:
        text = re.sub(rf"(?i)(?<!\w){re.escape(phrase)}(?:['’]?s|['’])?(?!\w)", " ", text)
    return " ".join(text.split())
