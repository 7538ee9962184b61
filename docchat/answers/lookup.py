"""A question set against one row of a table: its words must be the row's label and a column's header."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from docchat.answers.rows import Row, is_figure
from docchat.search.language.english import YEAR, year_of
from docchat.search.query import Query
from docchat.search.topic import Topic

# How well a bare "Total" row fits a question about the whole table that does not say "total".
BARE_TOTAL = 0.6
# A question may have these words or not, and a label too, and they still mean the same figure.
SPARE_WORDS = """amount attributable balance big calendar company consolidated earn end ended figure fiscal full fy
    generate get high large latest level make many much overall pay previous prior record report respectively size spend
    total value worth year"""
# Words of the headings that sort a statement's rows, and do not make them parts of something else.
SORTING_WORDS = "assets liabilities equity current non noncurrent shareholders stockholders costs expenses counts"
# What a label may say that people leave out: remarks in brackets, footnote marks, and accountants' stock phrases.
_ASIDE = re.compile(
    r"(?i)\([^()]*\)|[⁰¹²³⁴⁵⁶⁷⁸⁹]+|, net\b.*|\bnet(?= (?:revenues?|sales)\b)|(?<=cash) and (?:cash )?equivalents"
    r"|(?<=per )(?:common|ordinary)|(?<=dividends )declared"
)
_SCALE = re.compile(r"(?i)\bin (?:thousands|millions|billions)\b")
# "In millions, except per share data" says nothing of what a row holds.
_EXCEPTIONS = re.compile(r"(?i)\bexcept\b[^()|\n]*")
_MOVEMENTS = re.compile(r"(?i)\W*(?:changes? in|\(?(?:in|de)crease)\b")
_PREVIOUS_YEAR = re.compile(r"(?i)\b(?:previous|prior) year\b")
_WHOLE_COLUMN = re.compile(r"(?i)\b(?:total|consolidated)$")


@dataclass
class Lookup:
    """A row set against a question, with the column that is asked for if that is clear.

    >>> lookup = evidence_for("cost in the south")[0].lookup
    >>> lookup.label, lookup.heading, lookup.value, lookup.fit
    ('South', 'cost', '4.25', 1.0)
    """

    row: Row
    label: str
    column: int | None
    of_label: float
    """The share of the label that the question has."""
    in_row: float
    """The share of the question that the row, its group and its column have."""
    in_table: float
    """The same with the table's heading and lead-in too."""
    is_named: bool
    """The label alone has all that is asked for, years aside."""
    is_part: bool
    """Its group has words that the question lacks, so it may be a part of what was asked."""
    has_measure: bool
    """The question says what it wants to know, beyond names and years."""
    asked_years: Sequence[int]
    is_outranked: bool = False
    is_contested: bool = False
    """These two say that a row with another figure has a better claim, or one as good. claims.py sets them."""

    @property
    def value(self) -> str:
        """The cell that was asked for, or nothing."""
        return "" if self.column is None else self.row.cells[self.column]

    @property
    def heading(self) -> str:
        """The header of the cell's column, or nothing."""
        return "" if self.column is None else self.row.heading(self.column)

    @property
    def year(self) -> int | None:
        """The year of the figure, by its column or else its group. Years that run on to "thereafter" are to come."""
        if "thereafter" in self.row.hit.header.lower():
            return None
        found = YEAR.search(self.heading) or YEAR.search(self.row.group)
        return year_of(found[0]) if found else None

    @property
    def is_of_another_year(self) -> bool:
        """Whether the question has years, and the figure is for none of them."""
        return bool(self.asked_years and self.year and self.year not in self.asked_years)

    @property
    def scale(self) -> str:
        """Such as "in millions", where the table says so."""
        found = _SCALE.search(f"{self.row.hit.header} {self.row.lead_in}")
        return found[0].lower() if found else ""

    @property
    def remark(self) -> str:
        """What the cell is: its group, label, column and scale."""
        scale = "" if self.scale in self.heading.lower() else self.scale
        return ", ".join(filter(None, [self.row.group.rstrip(":"), self.label, self.heading, scale]))

    @property
    def fit(self) -> float:
        """How well the row and the question match each other, from 0 to 1."""
        return self.of_label * (self.in_row + self.in_table) / 2


class Matcher:
    """One wording of a question, to be set against rows.

    >>> from docchat.answers.rows import Hit, rows_of
    >>> topic, text = Topic("cash in 2021", corpus_of()), " | 2022 | 2021\\nCash and equivalents | 40 | 35"
    >>> lookup = Matcher(topic.queries[0], topic).lookup(next(rows_of(Hit("a.pdf", 1, 1, 2, text))))
    >>> lookup.value, lookup.year, lookup.fit
    ('35', 2021, 1.0)
    """

    def __init__(self, query: Query, topic: Topic) -> None:
        """Weigh the words that a row must account for."""
        self._query = query
        self._known_stems: dict[str, frozenset[str]] = {}
        self._asked = set(query.terms)
        self._years = [year_of(year) for year in YEAR.findall(query.text)]
        self._wants_previous = bool(_PREVIOUS_YEAR.search(query.text))
        self._spare = self._stems(SPARE_WORDS)
        optional = self._spare | self._stems(" ".join(topic.subjects))
        self.needed = {stem: term for stem, term in query.terms.items() if stem not in optional}
        if all(YEAR.fullmatch(stem) for stem in self.needed):
            self.needed = {stem: term for stem, term in query.terms.items() if stem not in self._spare}
        # In a company's own report, its name in a label says no more than "total" does.
        owners = self._stems(" ".join(name.word for name in topic.names if name.is_party and name.is_title))
        self._idle = self._spare | owners.difference(self.needed)
        self._measure = {stem for stem in self.needed if not YEAR.fullmatch(stem)}
        names = self._stems(" ".join(name.word for name in topic.names if not name.is_typed or name.paths))
        self._has_measure = bool(self._measure - names)

    def lookup(self, row: Row) -> Lookup | None:
        """Match a row, unless the question has no word of its label."""
        shares = {
            at: self._share_of(cell, row.group) for at, cell in enumerate(row.cells) if not (at and is_figure(cell))
        }
        matched = [at for at, share in shares.items() if share]
        if not matched:
            return None
        label = " ".join(row.cells[at] for at in matched)
        column = self._column(row, matched, self._asked - self._stems(label))
        headings = [row.heading(at) for at in (*matched, column) if at is not None]
        met = self._stems(label).union(self._stems(row.group), *map(self._stems, headings))
        around = self._stems(f"{row.hit.name} {row.hit.section} {row.lead_in}\n{row.hit.header}")
        # Another column's year does not make this one's figure the one that was asked for.
        if YEAR.search(" ".join([*row.columns, row.group])):
            around = frozenset(stem for stem in around if not YEAR.fullmatch(stem))
        return Lookup(
            row,
            label,
            column,
            of_label=max(shares.values()),
            in_row=self._share_in(met),
            in_table=self._share_in(met | around),
            is_named=self._measure <= self._stems(label),
            is_part=self._is_part(row.group),
            has_measure=self._has_measure,
            asked_years=self._years,
        )

    def _stems(self, text: str) -> frozenset[str]:
        """Give the stems of a text, with its years written in full. Each row of a table asks for the same headers."""
        if text not in self._known_stems:
            written = YEAR.sub(lambda year: f" {year_of(year[0])} ", _EXCEPTIONS.sub("", text))
            self._known_stems[text] = frozenset(self._query.stems(written.lower()))
        return self._known_stems[text]

    def _share_of(self, label: str, group: str) -> float:
        """Measure how much of a label the question has. An aside counts only if the question has it."""
        stems = self._stems(label)
        met = stems & self._asked - self._idle
        if stems == {"total"}:
            return 1 if "total" in self._asked else BARE_TOTAL
        if not met or not (bare := _ASIDE.sub(" ", label).strip()):
            return 0
        # Under "Changes in working capital", the row "Inventories" is a change in them.
        if movement := _MOVEMENTS.match(group):
            bare = f"{movement[0]} {bare}"
        return len(met) / len(met | self._stems(bare) - self._asked - self._idle)

    def _is_part(self, group: str) -> bool:
        """Tell whether a group's label narrows its rows in a way that the question does not. A date does not."""
        return not YEAR.search(group) and bool(
            self._stems(group) - self._asked - self._idle - self._stems(SORTING_WORDS)
        )

    def _share_in(self, stems: frozenset[str]) -> float:
        """Measure how much of the question is among some stems."""
        whole = sum(term.weight for term in self.needed.values())
        return sum(term.weight for stem, term in self.needed.items() if stem in stems) / whole

    def _column(self, row: Row, labels: Sequence[int], left: set[str]) -> int | None:
        """Choose the column by the words that the label left over, or else the latest year's, the total or the only."""
        filled = [at for at, cell in enumerate(row.cells) if cell and at not in labels]
        met = {at: len(left & self._stems(row.heading(at))) for at in filled}
        best = [at for at in filled if met[at] == max(met.values())]
        years = {at: year_of(year[0]) for at in best if (year := YEAR.search(row.heading(at)))}
        if years:
            newest_first = sorted(set(years.values()), reverse=True)
            wanted = newest_first[1:2] if self._wants_previous else newest_first[:1]
            best = [at for at in years if years[at] in wanted]
        if years or any(met.values()):
            # Of several, the one whose header says least beyond the question.
            extra = {at: len(self._stems(row.heading(at)) - self._asked - self._spare) for at in best}
            best = [at for at in best if extra[at] == min(extra.values())]
        elif len(best) > 1:
            best = [at for at in best if _WHOLE_COLUMN.search(row.heading(at))]
        return best[0] if len(best) == 1 else None
