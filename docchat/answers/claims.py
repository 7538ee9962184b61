"""Looking a question up in every table, and settling which row has the best claim where several share a label."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from docchat.answers.lookup import Lookup, Matcher
from docchat.answers.rows import Row, are_contents, has_table, is_figure, rows_of
from docchat.search.language.english import YEAR, year_of
from docchat.search.passages import SECTION_BREAK, Hit
from docchat.search.topic import Topic

MOST_TABLES = 400
# A share that is all, but for rounding.
WHOLE = 0.99
_NOT_A_LOOKUP = re.compile(r"(?i)\b(?:why|how (?!much|many|big|large|high|long)|mean|means|define|explain)\b")
_WANTS_A_NAME = re.compile(r"(?i)\W*(?:who|whom|where)\b")
_STATEMENT = re.compile(r"(?i)\b(?:balance sheets?|statements? of|(?:income|flows?) statements?)\b")


class RowClaim(NamedTuple):
    """What speaks for a row, the weightiest first. The greater of two claims is the better.

    >>> in_a_note = RowClaim(1.0, is_dated=False, is_whole=True, year=0, is_in_a_statement=False, votes=3)
    >>> in_a_note._replace(is_dated=True, year=2022, votes=1) > in_a_note
    True
    """

    fit: float
    is_dated: bool
    """A table with no year, such as what a purchase brought in, is seldom of the whole company."""
    is_whole: bool
    year: int
    """The later the better, unless the question has its own."""
    is_in_a_statement: bool
    votes: int
    """A report states its main figures many times, and a part's only once or twice."""


def look_up(topic: Topic, hits: Sequence[Hit]) -> list[Lookup]:
    """Set a question against the rows of some passages, and of all others that have its words, best first.

    >>> [each.value for each in look_up(Topic("north cost", corpus_of()), [])], look_up(Topic("why", corpus_of()), [])
    (['10.50'], [])
    """
    if _NOT_A_LOOKUP.search(topic.text):
        return []
    wants_a_name = bool(_WANTS_A_NAME.match(topic.text))
    best: dict[tuple[object, int], Lookup] = {}
    for lookup in _in_all_wordings(topic, hits):
        key = (lookup.row.hit.place, lookup.row.start)
        if not (wants_a_name and is_figure(lookup.value)) and (key not in best or lookup.fit > best[key].fit):
            best[key] = lookup
    return _settled(list(best.values()))


def _in_all_wordings(topic: Topic, hits: Sequence[Hit]) -> Iterator[Lookup]:
    """Yield each row that a wording of the question matches."""
    tables: dict[Hit, list[Row]] = {}
    for query in topic.in_all_wordings(YEAR.sub(lambda year: str(year_of(year[0])), topic.text)):
        matcher = Matcher(query, topic)
        if not (query.has_words and matcher.needed):
            continue
        with_all = " AND ".join(f"({term.match})" for term in matcher.needed.values())
        others = topic.corpus.store.passages(topic.corpus.keys(with_all, MOST_TABLES)).values()
        for hit in {hit.place: hit for hit in (*hits, *others) if has_table(hit)}.values():
            if hit not in tables:
                rows = list(rows_of(hit))
                tables[hit] = [] if are_contents(rows) else rows
            yield from filter(None, map(matcher.lookup, tables[hit]))


def _settled(lookups: list[Lookup]) -> list[Lookup]:
    """Put the best claim first, and mark the rows that another in the same file outranks or contests.

    >>> _ = Path("a.md").write_text("| Item | Sum |\\n|-|-|\\n| Tea | 4 |\\n| Tea | 5 |")
    >>> [(each.value, each.is_contested) for each in look_up(Topic("tea", corpus_of()), [])]
    [('4', True), ('5', True)]
    """
    # A bare "Total" is the total of something else, if a row of the same file is called what was asked for.
    named = {each.row.hit.path for each in lookups if each.is_named and each.of_label >= WHOLE}
    lookups = [each for each in lookups if each.label.lower() != "total" or each.row.hit.path not in named]
    votes = Counter((each.fit, _figure(each)) for each in lookups if each.value)

    def claim(lookup: Lookup) -> RowClaim:
        """Gather what speaks for a row."""
        year = 0 if lookup.asked_years else lookup.year or 0
        is_in_a_statement = bool(_STATEMENT.search(lookup.row.hit.section.rpartition(SECTION_BREAK)[2]))
        times = votes[lookup.fit, _figure(lookup)]
        return RowClaim(lookup.fit, bool(year), not lookup.is_part, year, is_in_a_statement, times)

    # Of equal claims, the larger figure is likelier to be the whole.
    lookups.sort(key=lambda each: (claim(each), len(_figure(each))), reverse=True)
    leaders: dict[str, Lookup] = {}
    for lookup in lookups:
        leader = leaders.setdefault(lookup.row.hit.path, lookup)
        if _figure(lookup) == _figure(leader):
            continue
        has_figures = any(map(is_figure, lookup.row.cells))  # A row of sentences is left to be judged as prose.
        if claim(lookup) == claim(leader) or (has_figures and _challenges(lookup, leader, claim(leader))):
            lookup.is_contested = leader.is_contested = True
        elif has_figures and (lookup.fit == leader.fit or leader.fit >= WHOLE):
            lookup.is_outranked = True
    return lookups


def _challenges(lookup: Lookup, leader: Lookup, claim: RowClaim) -> bool:
    """Tell whether another table's row casts doubt on the leader, though its own claim is the lesser."""
    if lookup.row.hit == leader.row.hit:
        return False
    # The leader owes its place to words round its table, and this one has more of them in its own row and column.
    is_closer = lookup.of_label >= leader.of_label and lookup.in_row > leader.in_row
    is_weak = leader.is_part and claim.votes == 1 and not claim.is_in_a_statement
    return is_closer or (is_weak and lookup.is_named)


def is_exact(lookups: Sequence[Lookup]) -> bool:
    """Tell whether the best row has the whole question and nothing else, with no rival that gives another figure.

    >>> [is_exact([evidence_for(question)[0].lookup]) for question in ("cost of North", "North cost of tea")]
    [True, False]
    """
    if not lookups:
        return False
    best = lookups[0]
    if best.of_label < WHOLE or best.in_table < WHOLE or best.is_contested or not (best.value and best.has_measure):
        return False
    # Where another file gives another figure, nothing says whose is meant.
    elsewhere = [each for each in lookups if each.row.hit.path != best.row.hit.path]
    return not any(
        each.fit == best.fit and each.is_part <= best.is_part and _figure(each) != _figure(best) for each in elsewhere
    )


def _figure(lookup: Lookup) -> str:
    """Keep what makes two rows' figures the same. With no column chosen, that is all of a row's figures.

    >>> _figure(evidence_for("cost of North")[0].lookup)
    '1050'
    """
    return re.sub(r"\W", "", lookup.value or "".join(filter(is_figure, lookup.row.cells)))
