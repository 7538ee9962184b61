"""A query as weighted terms, and the measures of how well a text matches them."""

import math
import re
from collections.abc import Callable, Collection, Container
from typing import NamedTuple

from docchat.search.language.english import FORMS, FRAME_WORDS
from docchat.search.language.stop_words import STOP_WORDS, UNSPACED_STOP_WORDS, is_english, language_of
from docchat.search.language.words import is_unspaced, words

MOST_TERMS = 48
LONGEST_QUERY = 4_000
# Counted as if they existed and matched nothing, so that a tiny folder does not make its words look common.
IMAGINED_PASSAGES = 30
MINOR_WEIGHT = 0.5
SHARED_LETTERS = 6
# Outside English, a stem this long also finds the longer words that start with it.
SHORTEST_PREFIX = 4
_UNSPACED_STOP = re.compile("|".join(sorted(UNSPACED_STOP_WORDS, key=len, reverse=True)))
_YEAR_IN_A_WORD = re.compile(r"(?<=[A-Za-z])(?=(?:19|20)\d\d\b)")


class Term(NamedTuple):
    """One word of a query. `match` finds its forms in FTS5, and `passages` is how many hold one.

    >>> Query("paid", lambda match: 2, 10).terms["pay"].match
    '"pay" OR "paid"'
    """

    word: str
    match: str
    passages: int
    weight: float


class Query:
    """A query's terms by their stems. Rare words weigh most, and common or framing ones little or nothing.

    >>> query = Query("What is the notice period?", lambda match: 1, 5)
    >>> list(query.terms), query.stems("Notices were sent"), round(query.share({"notic"}), 2)
    (['notic', 'period'], ['notic', 'send'], 0.67)
    >>> query.adjacency(query.stems("period of notice")), round(query.adjacency(["notic", "period"]), 2)
    (0.0, 0.33)
    >>> german = Query("Wie lang ist die Kündigung?", lambda match: 1, 5)
    >>> german.terms["kundig"].match, german.in_part(german.stems("Kündigungsfrist"))
    ('"kundigung" OR "kundig"*', {'kundig'})
    """

    def __init__(self, text: str, count: Callable[[str], int], total: int, usual: str = "english") -> None:
        """Weigh the words by how many of `total` passages `count` finds; `usual` is the folder's language."""
        import Stemmer

        self.text = text[:LONGEST_QUERY].encode(errors="replace").decode()
        asked = words(_UNSPACED_STOP.sub(" ", self.text)) or words(self.text)
        asked += [word for word in words(_YEAR_IN_A_WORD.sub(" ", self.text)) if word.isdigit()]
        self.language = language_of(asked, usual)
        self._stemmer = Stemmer.Stemmer(self.language, 0)
        self.is_english = self.language == "english" and is_english(self.text)
        in_english = self.language == "english"
        self._forms = FORMS if in_english else {}
        acronyms = [] if self.text.isupper() else re.findall(r"\b[A-Z]{2,}\b", self.text)
        self._stop = STOP_WORDS[self.language].difference(map(str.lower, acronyms))
        if self._stop.issuperset(asked):
            self._stop = frozenset()
        self.terms: dict[str, Term] = {}
        kept = [word for word in asked if word not in self._stop]
        for word, stem in zip(kept, self._stem(kept)):
            if stem in self.terms or len(self.terms) == MOST_TERMS:
                continue
            match = " OR ".join(f'"{form}"' for form in self._forms.get(word) or (word, *self._forms.get(stem, ())))
            if not in_english and len(stem) >= SHORTEST_PREFIX:
                match += f' OR "{stem}"*'
            found = count(match)
            weight = math.log(1 + (max(total - found, 0) + IMAGINED_PASSAGES) / (found + 0.5))
            if is_unspaced(word) and (len(word) == 1 or not found):
                weight *= MINOR_WEIGHT
            self.terms[stem] = Term(word, match, found, weight)
        framing = {stem: term for stem, term in self.terms.items() if in_english and term.word in FRAME_WORDS}
        self.framing = set(framing)
        self.has_words = bool(self._stop and self.terms)
        self.has_topic = self.has_words and len(self.terms) > len(framing)
        top = max((term.weight for stem, term in self.terms.items() if stem not in framing), default=math.inf)
        for stem, term in framing.items():
            self.terms[stem] = term._replace(weight=min(term.weight, top) * MINOR_WEIGHT)
        whole = sum(term.weight for term in self.terms.values())
        self.weights = {stem: term.weight / whole for stem, term in self.terms.items()}
        self._long = [stem for stem in self.terms if len(stem) >= SHARED_LETTERS - 1 and stem.isalpha()]

    def stems(self, text: str) -> list[str]:
        """Reduce text to stems that can be compared with the terms."""
        return self._stem([word for word in words(text) if word not in self._stop])

    def share(self, stems: Container[str]) -> float:
        """Measure how much of the query's weight is among some stems, from 0 to 1."""
        return sum([weight for stem, weight in self.weights.items() if stem in stems])

    def adjacency(self, stems: list[str]) -> float:
        """Measure how many of the query's neighbouring words are neighbours among some stems too."""
        pairs, order, weights = set(zip(stems, stems[1:])), list(self.weights), self.weights
        return sum([min(weights[a], weights[b]) for a, b in zip(order, order[1:]) if (a, b) in pairs], 0.0)

    def in_part(self, stems: Collection[str]) -> set[str]:
        """Find the absent terms whose start or end is there, as in a compound or derived word."""
        joined = " ".join(stems)
        absent = [stem for stem in self._long if stem not in stems]
        return {stem for stem in absent if stem[:SHARED_LETTERS] in joined or stem[-SHARED_LETTERS:] in joined}

    def _stem(self, kept: list[str]) -> list[str]:
        """Stem words, giving irregular forms one stem."""
        forms = self._forms
        return list(self._stemmer.stemWords([forms[word][0] if word in forms else word for word in kept]))
