"""The sentences that tell most about a part: those nearest to its subject, early in it, and of a telling form."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from docchat.answers.extent import completed, pieces
from docchat.documents.notation import CELL_BREAK
from docchat.places import Place
from docchat.search.language.sentences import is_heading
from docchat.search.language.stop_words import STOP_WORDS
from docchat.search.language.words import words
from docchat.search.passages import SECTION_BREAK, Hit
from docchat.summaries.boilerplate import is_boilerplate_sentence
from docchat.summaries.forms import HEADLINE_ROWS, Form, headline_of, is_overview, weight_of, weight_of_section
from docchat.summaries.parts import Portion
from docchat.utils.job import Job

FEWEST_WORDS, FEWEST_WORDS_IN_A_LINE = 6, 3
COMFORTABLE_LENGTH = 400
MOST_CONSIDERED = 80
# A part gets one more point each time that its length passes one of these, in characters.
LENGTHS_FOR_A_POINT = (800, 3_000, 10_000, 20_000, 30_000)
POINTS_TO_SHARE, POINTS_FOR_AN_ABSTRACT = 40, 3
# Nearness to the subject scores from 0 to 1, and these are added to it.
FIRST_IN_PART, FIRST_UNDER_HEADING, TOO_LONG = 0.5, 0.25, -0.25
# A part's first passage gets this much more, the second half of it, and so on.
EARLY = 0.5
SAME_SUBSECTION, SAME_WORDS = -0.15, -1.0
# A sentence with this share of its words in one already chosen only repeats it.
REPEATS = 0.6
_SLIDE_ENDINGS = (".pptx", ".ppsx", ".ppt", ".odp")
_DATA_ENDINGS = (".csv", ".tsv", ".jsonl", ".ndjson")
_STOP_WORDS = frozenset().union(*STOP_WORDS.values())
_ENDS_SENTENCE = re.compile(r"[.!?。！？:：][\"”’')\]*_]*$")
_INCOME_STATEMENT = re.compile(
    r"(?i)statements? of (?:operations|income|earnings)|income statements?|profit (?:and|or) loss"
)


class Sentence(NamedTuple):
    """A piece of a passage that a summary could quote, with the words that carry its subject.

    >>> from docchat.summaries.parts import divide
    >>> sentence = ranked(divide(library.open("notes.md"), Job()).parts, Job())[0][0]
    >>> print(sentence.place, sorted(sentence.terms))
    notes.md:3 ['launch', 'march']
    """

    hit: Hit
    start: int
    end: int
    terms: frozenset[str]
    score: float

    @property
    def place(self) -> Place:
        """Its place and words, with the list or the earlier sentence that completes it unless that is boilerplate."""
        start, end = completed(self.hit, self.start, self.end, self.start)
        if is_boilerplate_sentence(self.hit.text[start:end]):
            start, end = self.start, self.end
        return replace(self.hit.part(start, end), quote=" ".join(self.hit.text[start:end].split()))


def points_for(part: Portion, whole_size: int) -> int:
    """Say how many points a part deserves by its length, and by its share of the whole.

    >>> part = Portion("", [Hit("a.md", None, 1, 1, "x" * 5_000)])
    >>> points_for(part, 20_000), points_for(part, 400_000)
    (3, 1)
    """
    by_length = sum(part.size > length for length in LENGTHS_FOR_A_POINT)
    points = 1 + min(by_length, POINTS_TO_SHARE * part.size // max(1, whole_size))
    return max(points, POINTS_FOR_AN_ABSTRACT) if is_overview(part.title) else points


def ranked(parts: Sequence[Portion], job: Job) -> list[list[Sentence]]:
    r"""List each part's sentences, the most telling first. Slides and notes have few, so there a line will do.

    >>> from docchat.summaries.parts import divide
    >>> _ = Path("a.md").write_text("# Plan\n\n- Open the Leeds shop\n- Hire")
    >>> [sentence.place.quote for sentence in ranked(divide(library.open("a.md"), Job()).parts, Job())[0]]
    ['- Open the Leeds shop']
    """
    are_slides = any(hit.path.lower().endswith(_SLIDE_ENDINGS) for part in parts for hit in part.hits[:1])
    found = [list(_sentences(part, job, takes_lines=are_slides)) for part in parts]
    if sum(map(bool, found)) * 2 < len(parts):
        found = [whole or list(_sentences(part, job, takes_lines=True)) for part, whole in zip(parts, found)]
    uses = Counter(term for sentences in found for sentence in sentences for term in sentence.terms)
    total = sum(map(len, found))
    rarity = {term: math.log(1 + total / number) for term, number in uses.items()}
    return [_headline_rows(part) + _by_score(sentences, rarity) for part, sentences in zip(parts, found)]


def _sentences(part: Portion, job: Job, takes_lines: bool = False) -> Iterator[Sentence]:
    """Yield a part's whole sentences, each scored by its form and its position."""
    is_first, before = True, None
    forms_met: set[Form] = set()
    for position, hit in enumerate(part.hits, 1):
        job.check()
        is_under_heading = before is None or before.section != hit.section
        spans = [] if hit.is_code or hit.path.lower().endswith(_DATA_ENDINGS) else _whole_pieces(hit)
        if before and not is_under_heading and _breaks_off(before) and not takes_lines:
            del spans[:1]  # The rest of a sentence from the page before.
        for start, end in spans:
            text = " ".join(hit.text[start:end].split())
            if CELL_BREAK in text or is_boilerplate_sentence(text) or not _is_whole(text, takes_lines):
                continue
            if text[-1] == ":" and not _has_its_list(hit, start, end):
                continue
            score = weight_of(text, forms_met) + weight_of_section(hit.section) + EARLY / position
            score += FIRST_IN_PART * is_first + FIRST_UNDER_HEADING * is_under_heading
            score += TOO_LONG * (len(text) // COMFORTABLE_LENGTH)
            terms = frozenset(word for word in words(text) if word not in _STOP_WORDS and not word.isdigit())
            yield Sentence(hit, start, end, terms, score)
            is_first = is_under_heading = False
        before = hit


def _whole_pieces(hit: Hit) -> list[tuple[int, int]]:
    r"""List a passage's pieces, joining one that has no end to the line of small letters that goes on from it.

    >>> _whole_pieces(Hit("a.pdf", 1, 1, 2, 'Tarn ("Tarn," or "we") sells the\nkettles, and more.'))
    [(0, 51)]
    """
    spans: list[tuple[int, int]] = []
    for start, end in pieces(hit):
        if spans and hit.text[start].islower() and re.fullmatch(r"\w\n", hit.text[spans[-1][1] - 1 : start]):
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


def _has_its_list(hit: Hit, start: int, end: int) -> bool:
    r"""Tell whether what a lead-in leads to can be quoted with it, which a table cannot.

    >>> [_has_its_list(Hit("a.md", None, 1, 2, f"We sell:\n{more}"), 0, 8) for more in ("- hot tea", "Tea | 4")]
    [True, False]
    """
    rest = hit.text[end : completed(hit, start, end, start)[1]]
    return bool(rest) and CELL_BREAK not in rest


def _headline_rows(part: Portion) -> list[Sentence]:
    r"""Find the rows of revenue and profit in a part's income statement, if it has one.

    >>> hit = Hit("a.pdf", 1, 1, 2, "Net sales | 9\nRent | 2", section="Income statement", header="Item | 2024")
    >>> [row.place.quote for row in _headline_rows(Portion("Accounts", [hit]))]
    ['Net sales | 9']
    """
    rows: dict[str, Sentence] = {}
    for hit in part.hits:
        is_statement = _INCOME_STATEMENT.search(hit.section.rpartition(SECTION_BREAK)[2]) and hit.header
        for line in re.finditer(".+", hit.text if is_statement else ""):
            name = headline_of(line[0])
            # A total takes the place of the "net sales" above it.
            if name and (name not in rows or rows[name].hit is hit and line[0].lower().startswith("total")):
                rows[name] = Sentence(hit, *line.span(), frozenset([f"{name} row"]), HEADLINE_ROWS[name])
    return list(rows.values())


def _breaks_off(hit: Hit) -> bool:
    """Tell whether a passage ends in the middle of a sentence.

    >>> [_breaks_off(Hit("a.pdf", 1, 1, 1, text)) for text in ("It is owned by the", "It is owned.", "Total | 4")]
    [True, False, False]
    """
    last_line = hit.text.rpartition("\n")[2]
    return CELL_BREAK not in last_line and (last_line[-1].isalpha() or last_line[-1] in ",-")


def _is_whole(text: str, takes_lines: bool) -> bool:
    """Tell whether a piece of text can stand alone.

    >>> [_is_whole(text, False) for text in ("The launch is on 4 March.", "and so on to the very end.", "A new shop")]
    [True, False, False]
    """
    length = len(words(text))
    if is_heading(text) and not takes_lines or text.endswith("et al."):
        return False
    if takes_lines:
        return length >= FEWEST_WORDS_IN_A_LINE
    return length >= FEWEST_WORDS and not text[0].islower() and bool(_ENDS_SENTENCE.search(text))


def _by_score(sentences: Sequence[Sentence], rarity: dict[str, float]) -> list[Sentence]:
    """Add each sentence's nearness to the part's subject, which is the words that its other sentences use too."""
    uses = Counter(term for sentence in sentences for term in sentence.terms)
    nearness = [
        math.fsum(math.log(uses[term]) * rarity[term] for term in sentence.terms) / math.sqrt(len(sentence.terms) + 1)
        for sentence in sentences
    ]
    nearest = max(nearness, default=0) or 1
    scored = [each._replace(score=each.score + near / nearest) for each, near in zip(sentences, nearness)]
    return sorted(scored, key=lambda sentence: -sentence.score)


def most_telling(best_first: Sequence[Sentence], wanted: int, said: Sequence[Sentence] = ()) -> list[Sentence]:
    """Choose sentences that repeat neither each other nor what has been `said`, and put them in reading order.

    >>> from docchat.summaries.parts import divide
    >>> _ = Path("a.txt").write_text("The rent is due on the first. " * 2 + "No pets may live in the flat.")
    >>> (best_first,) = ranked(divide(library.open("a.txt"), Job()).parts, Job())
    >>> [sentence.place.quote for sentence in most_telling(best_first, 3)]
    ['The rent is due on the first.', 'No pets may live in the flat.']
    """
    chosen: list[Sentence] = []

    def worth(sentence: Sentence) -> float:
        """Score a sentence by what it adds to those chosen."""
        neighbours = sum(each.hit.section == sentence.hit.section for each in chosen)
        return sentence.score + SAME_SUBSECTION * neighbours + SAME_WORDS * _overlap(sentence, chosen)

    left = [sentence for sentence in best_first[:MOST_CONSIDERED] if _overlap(sentence, said) < REPEATS]
    while left and len(chosen) < wanted:
        best = max(left, key=worth)
        chosen.append(best)
        left = [each for each in left if each is not best and not _repeats(each, best)]
    return sorted(chosen, key=lambda sentence: (sentence.hit.page or 0, sentence.hit.line, sentence.start))


def _repeats(sentence: Sentence, chosen: Sentence) -> bool:
    """Tell whether a sentence says what a chosen one does, or their quotes would share some text."""
    if sentence.hit is chosen.hit:
        start, end = completed(sentence.hit, sentence.start, sentence.end, sentence.start)
        chosen_start, chosen_end = completed(chosen.hit, chosen.start, chosen.end, chosen.start)
        if start < chosen_end and chosen_start < end:
            return True
    return _overlap(sentence, [chosen]) >= REPEATS


def _overlap(sentence: Sentence, others: Sequence[Sentence]) -> float:
    """Give the largest share of a sentence's words that any one of some others has."""
    shared = max((len(sentence.terms & other.terms) for other in others), default=0)
    return shared / max(1, len(sentence.terms))
