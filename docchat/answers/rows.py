"""Looking a question up in tables: its words must be a row's label and a column's header."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from docchat.documents.notation import CELL_BREAK
from docchat.search.language.english import YEAR, year_of
from docchat.search.passages import Hit
from docchat.search.query import Query
from docchat.search.topic import Topic

MOST_TABLES = 400
FEWEST_CONTENTS = 4
BARE_TOTAL = 0.6
LONGEST_LEAD_IN = 300
# A question may have these words or not, and a label too, and they still mean the same figure.
SPARE_WORDS = """amount balance big calendar company consolidated earn end ended figure fiscal full fy generate get
    high large latest level make many much overall pay previous prior record report respectively size spend total value
    worth year"""
_FIGURE = re.compile(r"[^\w]*(?:[A-Z]{2,3}\W*)?\d[\d\s.,]*(?:[a-z]{1,2})?\W*|\W*[-–—]\W*")
_RULE = re.compile(r"[\s|:=+-]*")
_ASIDE = re.compile(r"\([^()]*\)|[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_SCALE = re.compile(r"(?i)\bin (?:thousands|millions|billions)\b")
_NOT_A_LOOKUP = re.compile(r"(?i)\b(?:why|how (?!much|many|big|large|high|long)|mean|means|define|explain)\b")
_WANTS_A_NAME = re.compile(r"(?i)\W*(?:who|whom|where)\b")
_PREVIOUS_YEAR = re.compile(r"(?i)\b(?:previous|prior) year\b")
_DELIMITED = (".csv", ".tsv")


class Row(NamedTuple):
    """One row of a passage's table. `group` is the label of the rows that it stands among, such as "Assets".

    >>> row = next(rows_of(Hit("a.pdf", 1, 1, 3, " | 2022\\nAssets\\nCash | 40", header=" | 2022")))
    >>> row.group, row.cells, row.columns
    ('Assets', ['Cash', '40'], ['', '2022'])
    """

    hit: Hit
    start: int
    end: int
    cells: list[str]
    columns: list[str]
    group: str
    lead_in: str


@dataclass(frozen=True)
class Lookup:
    """A row set against a question, with the column that is asked for if that is clear.

    `of_label` is the share of the label that the question has. `in_row` is the share of the question that the row, its
    group and its column have, and `in_table` the same with the table's heading and lead-in too.

    >>> lookup = look_up(Topic("cost in the south", corpus_of()), [])[0]
    >>> lookup.label, lookup.heading, lookup.value, lookup.fit
    ('South', 'cost', '4.25', 1.0)
    """

    row: Row
    label: str
    column: int | None
    of_label: float
    in_row: float
    in_table: float
    is_part: bool
    """Its group has words that the question lacks, so it may be a part of what was asked."""
    has_measure: bool
    """The question says what it wants to know, beyond names and years."""

    @property
    def value(self) -> str:
        """The cell that was asked for, or nothing."""
        return "" if self.column is None else self.row.cells[self.column]

    @property
    def heading(self) -> str:
        """The header of the cell's column, or nothing."""
        return "" if self.column is None else _at(self.row.columns, self.column)

    @property
    def scale(self) -> str:
        """Such as "in millions", where the table says so."""
        found = _SCALE.search(f"{self.row.hit.header} {self.row.lead_in}")
        return found[0].lower() if found else ""

    @property
    def fit(self) -> float:
        """How well the row and the question match each other, from 0 to 1."""
        return self.of_label * (self.in_row + self.in_table) / 2


def cells_of(line: str, hit: Hit) -> list[str]:
    """Split a line into cells, as its kind of file writes them.

    >>> cells_of("| Cash | 40 |", Hit("a.md", None, 1, 1, ""))
    ['Cash', '40']
    """
    if hit.path.lower().endswith(_DELIMITED):
        cells = next(csv.reader([line], delimiter=max(",;\t|", key=hit.header.count)), [])
        return [cell.strip() for cell in cells]
    # Markdown puts a bar at each end too. Elsewhere, a bar at the start follows an empty cell.
    if line.startswith("|") and line.rstrip().endswith("|"):
        line = line.rstrip()[1:-1]
    return [cell.strip() for cell in line.split(CELL_BREAK.strip())]


def rows_of(hit: Hit) -> Iterator[Row]:
    """Yield the rows of a passage's table that are not its header.

    >>> text = "In millions:\\n| | Year |\\n|---|---|\\n| | 2022 |\\n| Cash | 40 |"
    >>> [(row.lead_in, row.columns) for row in rows_of(Hit("a.md", None, 1, 5, text, header="| | Year |"))]
    [(' In millions:', ['', 'Year 2022'])]
    """
    known = [line.strip() for line in hit.header.split("\n") if not _RULE.fullmatch(line)]
    header = [cells_of(line, hit) for line in known]
    lines = [(line, cells_of(line[0], hit)) for line in re.finditer(".+", hit.text) if not _RULE.fullmatch(line[0])]
    has_figures = any(_has_figure(cells) for _, cells in lines)
    is_in_table, is_in_header = hit.header not in hit.text, hit.header in hit.text
    group = lead_in = ""
    for line, cells in lines:
        filled = [cell for cell in cells if cell]
        # Markdown knows one header row, and a reader may miss a second. So rows of words over figures count too.
        heads_figures = has_figures and not _has_figure(cells) and any(cells[1:])
        if line[0].strip() in known:
            is_in_table = True
        elif heads_figures and is_in_header:
            header.append(cells)
        elif heads_figures and len(filled) > 1 and (not cells[0] or YEAR.search(filled[-1])):
            header, is_in_header = [cells], True
        elif len(filled) > 1:
            is_in_table, is_in_header = True, False
            yield Row(hit, line.start(), line.end(), cells, _columns(header), group, lead_in)
            if filled[0].lower().startswith("total"):
                group = ""
        elif is_in_table:
            group = " ".join(filled)
        else:
            lead_in = f"{lead_in} {line[0]}"[-LONGEST_LEAD_IN:]


def _has_figure(cells: list[str]) -> bool:
    """Tell whether a row has a number after its label, other than a year.

    >>> _has_figure(["Cash", "40"]), _has_figure(["Item", "2022"])
    (True, False)
    """
    return any(is_figure(cell) and not YEAR.match(cell) for cell in cells[1:])


def _columns(header: list[list[str]]) -> list[str]:
    """Join the header's rows column by column. In any but the last, a name stands over the empty cells after it.

    >>> _columns([["", "2022", ""], ["", "Cost", "Value"]])
    ['', '2022 Cost', '2022 Value']
    """
    columns = [""] * max(map(len, header), default=0)
    for number, cells in enumerate(header, 1):
        over = ""
        for at in range(len(columns)):
            cell = cells[at] if at < len(cells) else ""
            columns[at] = f"{columns[at]} {cell or over}".strip()
            if cell and at and number < len(header):
                over = cell
    return columns


def is_figure(cell: str) -> bool:
    """Tell whether a cell is a number, with any sign, brackets or unit, or a dash in place of one.

    >>> [is_figure(cell) for cell in ("$ (1,305)", "4.5%", "—", "Note 4", "")]
    [True, True, True, False, False]
    """
    return bool(_FIGURE.fullmatch(cell))


class Matcher:
    """One wording of a question, to be set against rows.

    >>> topic, text = Topic("cash in 2021", corpus_of()), " | 2022 | 2021\\nCash | 40 | 35"
    >>> row = next(rows_of(Hit("a.pdf", 1, 1, 2, text, header=" | 2022 | 2021")))
    >>> Matcher(topic.queries[0], topic).lookup(row).value
    '35'
    """

    def __init__(self, query: Query, topic: Topic) -> None:
        """Weigh the words that a row must account for."""
        self._query = query
        self._spare = set(query.stems(SPARE_WORDS))
        optional = self._spare.union(query.stems(" ".join(topic.subjects)))
        self._asked = set(query.terms)
        self._wants_previous = bool(_PREVIOUS_YEAR.search(query.text))
        self.needed = {stem: term for stem, term in query.terms.items() if stem not in optional}
        if not self.needed or all(YEAR.fullmatch(stem) for stem in self.needed):
            self.needed = {stem: term for stem, term in query.terms.items() if stem not in self._spare}
        names = query.stems(" ".join(name.word for name in topic.names if not name.is_typed or name.paths))
        self._has_measure = any(stem not in names and not YEAR.fullmatch(stem) for stem in self.needed)

    def lookup(self, row: Row) -> Lookup | None:
        """Match a row, unless the question has no word of its label."""
        names = [at for at, cell in enumerate(row.cells) if _ASIDE.sub("", cell) and (not at or not is_figure(cell))]
        shares = {at: self._share_of(row.cells[at]) for at in names}
        matched = [at for at in names if shares[at]]
        if not matched:
            return None
        label = " ".join(row.cells[at] for at in matched)
        met = self._stems(f"{label} {row.group} {' '.join(_at(row.columns, at) for at in matched)}")
        column = self._column(row, matched, self._asked - self._stems(label))
        if column is not None:
            met |= self._stems(_at(row.columns, column))
        # Another column's year does not make this one's figure the one that was asked for.
        around = self._stems(f"{row.hit.name} {row.hit.section} {row.lead_in} {row.hit.header}")
        if YEAR.search(" ".join(row.columns)):
            around = {stem for stem in around if not YEAR.fullmatch(stem)}
        is_part = bool(self._stems(row.group) - self._asked - self._spare)
        of_label = max(shares.values())
        return Lookup(
            row, label, column, of_label, self._share_in(met), self._share_in(met | around), is_part, self._has_measure
        )

    def _stems(self, text: str) -> set[str]:
        """Give the stems of a text, with its years written in full."""
        return set(self._query.stems(YEAR.sub(lambda year: f" {year_of(year[0])} ", text).lower()))

    def _share_of(self, label: str) -> float:
        """Measure how much of a label the question has. Words in brackets count only if it has them."""
        stems = self._stems(label)
        met = stems & self._asked
        lacking = self._stems(_ASIDE.sub(" ", label)) - met - self._spare
        if not met - self._spare:
            # A bare "Total" row answers a question about the whole table.
            return float(stems == {"total"}) * (1 if met else BARE_TOTAL)
        return len(met - self._spare) / (len(met - self._spare) + len(lacking))

    def _share_in(self, stems: set[str]) -> float:
        """Measure how much of the question is among some stems."""
        whole = sum(term.weight for term in self.needed.values())
        return sum(term.weight for stem, term in self.needed.items() if stem in stems) / whole

    def _column(self, row: Row, labels: Sequence[int], left: set[str]) -> int | None:
        """Choose the column by the words that the label left over, or else the latest year's, or else the only one."""
        filled = [at for at, cell in enumerate(row.cells) if cell and at not in labels]
        met = {at: len(left & self._stems(_at(row.columns, at))) for at in filled}
        best = [at for at in filled if met[at] == max(met.values())]
        years = {at: year_of(year[0]) for at in best if (year := YEAR.search(_at(row.columns, at)))}
        if years:
            newest_first = sorted(set(years.values()), reverse=True)
            wanted = newest_first[self._wants_previous : self._wants_previous + 1]
            best = [at for at in years if years[at] in wanted]
        # Of several, the one whose header says least beyond the question.
        extra = {at: len(self._stems(_at(row.columns, at)) - self._asked - self._spare) for at in best}
        best = [at for at in best if extra[at] == min(extra.values())] if any(met.values()) or years else best
        return best[0] if len(best) == 1 else None


def _at(cells: Sequence[str], at: int) -> str:
    """Give a cell of a row that may be shorter than the others.

    >>> _at(["Cash"], 0), _at(["Cash"], 3)
    ('Cash', '')
    """
    return cells[at] if at < len(cells) else ""


def look_up(topic: Topic, hits: Sequence[Hit]) -> list[Lookup]:
    """Set a question against the rows of some passages, and of all others that have its words, best first.

    >>> [each.value for each in look_up(Topic("north cost", corpus_of()), [])], look_up(Topic("why", corpus_of()), [])
    (['10.50'], [])
    """
    if _NOT_A_LOOKUP.search(topic.text):
        return []
    text = YEAR.sub(lambda year: str(year_of(year[0])), topic.text)
    wants_a_name = bool(_WANTS_A_NAME.match(text))
    best: dict[tuple[object, int], Lookup] = {}
    for query in topic.in_all_wordings(text):
        matcher = Matcher(query, topic)
        if not (query.has_words and matcher.needed):
            continue
        with_all = " AND ".join(f"({term.match})" for term in matcher.needed.values())
        others = topic.corpus.store.passages(topic.corpus.keys(with_all, MOST_TABLES)).values()
        for hit in {hit.place: hit for hit in (*hits, *others) if _has_table(hit)}.values():
            rows = list(rows_of(hit))
            if _are_contents(rows):
                continue
            for lookup in filter(None, map(matcher.lookup, rows)):
                if wants_a_name and is_figure(lookup.value):
                    continue
                key = (hit.place, lookup.row.start)
                if key not in best or lookup.fit > best[key].fit:
                    best[key] = lookup
    # A report states its main figures many times, and a part's only once or twice. A whole is also the larger.
    top = max((lookup.fit for lookup in best.values()), default=0)
    votes = Counter(digits(lookup.value) for lookup in best.values() if lookup.fit == top and lookup.value)
    return sorted(
        best.values(), key=lambda each: (-each.fit, -votes[digits(each.value)], each.is_part, -len(digits(each.value)))
    )


def _has_table(hit: Hit) -> bool:
    """Tell whether a passage has rows. In code, a bar is an operator.

    >>> [_has_table(Hit(path, None, 1, 1, "size: int | None")) for path in ("a.pdf", "a.py")]
    [True, False]
    """
    return bool(hit.header or CELL_BREAK in hit.text) and not hit.is_code


def _are_contents(rows: Sequence[Row]) -> bool:
    """Tell whether rows are a list of contents: each ends in a page number, and those never go down.

    >>> _are_contents(list(rows_of(Hit("a.pdf", 2, 1, 4, "Fees | 3\\nTerm | 5\\nNotice | 5\\nLaw | 12"))))
    True
    """
    pages = [int(row.cells[-1]) for row in rows if re.fullmatch(r"\d{1,3}", row.cells[-1])]
    has_other_figures = any(is_figure(cell) for row in rows for cell in row.cells[1:-1])
    return len(pages) >= max(FEWEST_CONTENTS, len(rows) - 1) and pages == sorted(pages) and not has_other_figures


def digits(cell: str) -> str:
    """Keep what makes two figures the same.

    >>> digits("$ 1,305"), digits("n/a")
    ('1305', 'na')
    """
    return re.sub(r"\W", "", cell)
