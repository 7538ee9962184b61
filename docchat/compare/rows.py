"""Compares two workbooks or delimited files by row, in whatever order their rows and columns stand."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from docchat.compare.alignment import Pair, best_first, sharing_rare_parts
from docchat.compare.changes import Change, Comparison, Side, Stretch, addition, removal
from docchat.compare.sheets import RowSheet, SheetRow, sheets_of
from docchat.compare.values import write_values_alike
from docchat.documents.document import Document
from docchat.documents.notation import CELL_BREAK
from docchat.utils.job import Job

ALIKE = 0.5
"""The share of their cells that two rows have in common, if one is an edit of the other."""
NO_SHEET = RowSheet("", [], None)


def compare_rows(first: Document, second: Document, job: Job) -> Comparison:
    r"""Find the rows and columns that were changed, added or removed.

    >>> _ = Path("b.tsv").write_text("cost\tregion\n4.25\tSouth\n11\tNorth\n3\tWest")
    >>> found = compare_rows(library.open("sales.csv"), library.open("b.tsv"), Job())
    >>> [(change.kind, change.within, change.after.text) for change in found.changes]
    [('changed', 'cost', '11 | North'), ('added', '', '3 | West')]
    """
    olds, news = sheets_of(first), sheets_of(second)
    write_values_alike(olds, news, first.kind == second.kind)
    comparison = Comparison()
    for old, new in _paired_sheets(olds, news):
        job.check()
        if old.title and new.title and old.title != new.title:
            comparison.notices.append(f"the sheet {old.title} was compared with {new.title}")
        for change in [*_align_columns(old, new), *_row_changes(old, new, job)]:
            if max(len(olds), len(news)) > 1:
                change = change._replace(within=f"sheet {new.title or old.title}, {change.within}".rstrip(", "))
            comparison.changes.append(change)
    return comparison


def _paired_sheets(olds: list[RowSheet], news: list[RowSheet]) -> list[tuple[RowSheet, RowSheet]]:
    """Pair sheets by name, and the rest in their order.

    >>> a, b, c = (RowSheet(title, [], None) for title in "ABC")
    >>> [(old.title, new.title) for old, new in _paired_sheets([a, b], [b, c, a])]
    [('B', 'B'), ('A', 'A'), ('', 'C')]
    """
    left = {sheet.title: sheet for sheet in olds}
    unnamed = [sheet for sheet in news if sheet.title not in left]
    pairs = [(left.pop(sheet.title), sheet) for sheet in news if sheet.title in left]
    return pairs + list(zip_longest(left.values(), unnamed, fillvalue=NO_SHEET))


def _align_columns(old: RowSheet, new: RowSheet) -> list[Change]:
    """Put the old rows' keys in the order of the new columns, and give one change for each column that only one has."""
    shared = set(map(str.casefold, old.names)) & set(map(str.casefold, new.names)) - {""}
    if old.names == new.names or len(shared) <= min(len(old.names), len(new.names)) * ALIKE:
        return []
    width = max(len(row.cells) for row in (*old.rows, *new.rows))
    old_columns, new_columns = _numbered(old.names, width), _numbered(new.names, width)
    source = {at: old_columns[name] for name, at in new_columns.items() if name in old_columns}
    for at in set(range(width)) - set(source) - set(source.values()):
        if _cell(old.names, at) and _cell(new.names, at):
            source[at] = at  # The column was renamed.
    changes = []
    for sheet, kept, make in ((old, set(source.values()), removal), (new, set(source), addition)):
        table = sheet.rows[sheet.header :]
        for at in sorted(set(range(width)) - kept):
            if cells := [row.cells[at] for row in table if _cell(row.cells, at)]:
                changes.append(make(Side(table[0].place, CELL_BREAK.join(cells)), "a whole column"))
    for row in old.rows[old.header :]:
        row.keys[:] = [_cell(row.keys, source.get(at, width)) for at in range(width)]
    for row in new.rows[new.header :]:
        row.keys[:] = [_cell(row.keys, at) if at in source else "" for at in range(width)]
    return changes


def _numbered(names: Sequence[str], width: int) -> dict[tuple[str, int], int]:
    """Give the place of each column by its name and by how many before it have that name.

    >>> _numbered(["a", "a"], 3)
    {('a', 0): 0, ('a', 1): 1, ('', 0): 2}
    """
    seen: Counter[str] = Counter()
    places = {}
    for at in range(width):
        name = _cell(names, at).casefold()
        places[name, seen[name]] = at
        seen[name] += 1
    return places


def _cell(cells: Sequence[str], at: int) -> str:
    """Give a cell, which past the row's end is empty.

    >>> _cell(["a"], 0), _cell(["a"], 5)
    ('a', '')
    """
    return cells[at] if at < len(cells) else ""


def _row_changes(old: RowSheet, new: RowSheet, job: Job) -> Iterator[Change]:
    """Yield the changed and added rows in their new order, and then the removed ones."""
    waiting: defaultdict[tuple[str, ...], deque[int]] = defaultdict(deque)
    for a, row in enumerate(old.rows):
        waiting[tuple(row.keys)].append(a)
    news = []
    for b, row in enumerate(new.rows):
        if twins := waiting.get(tuple(row.keys)):
            twins.popleft()
        else:
            news.append(b)
    olds = sorted(a for left in waiting.values() for a in left)
    partners = {b: a for a, b in _edited_rows(old, new, olds, news, job)}
    for b in news:
        if b in partners:
            yield _changed(old.rows[partners[b]], new.rows[b], new.names)
        else:
            yield addition(_side(new.rows[b]))
    for a in sorted(set(olds) - set(partners.values())):
        yield removal(_side(old.rows[a]))


def _edited_rows(old: RowSheet, new: RowSheet, olds: list[int], news: list[int], job: Job) -> list[Pair]:
    """Pair the rows that are left: by the column that tells rows apart, or else by the cells that they share."""
    if not olds or not news:
        return []
    key = _key_column(old, new)
    candidates = sharing_rare_parts(
        {a: set(enumerate(old.rows[a].keys)) for a in olds}, {b: set(enumerate(new.rows[b].keys)) for b in news}
    )
    scored = []
    for a, b in {*candidates, *zip(olds, news)}:
        job.check()
        cells = [pair for pair in zip_longest(old.rows[a].keys, new.rows[b].keys, fillvalue="") if any(pair)]
        same = sum(was == now for was, now in cells)
        likeness = same / max(1, len(cells))
        if (a, b) == (old.header, new.header):
            is_edit = True
        elif key is None:
            is_edit = likeness >= ALIKE
        elif _cell(old.rows[a].keys, key) == _cell(new.rows[b].keys, key):
            is_edit, likeness = same > 0, likeness + ALIKE
        else:
            is_edit = same == len(cells) - 1 and likeness > ALIKE
        if is_edit:
            scored.append((likeness, a, b))
    return best_first(scored)


def _key_column(old: RowSheet, new: RowSheet) -> int | None:
    """Find the column in which no value is repeated and most are in both sheets; the first of equals."""
    tables = old.rows[old.header :], new.rows[new.header :]
    best, most = None, min(map(len, tables)) * ALIKE
    for at in range(len(new.names)):
        values = [{_cell(row.keys, at) for row in rows} for rows in tables]
        if all(len(own) == len(rows) for own, rows in zip(values, tables)) and len(values[0] & values[1]) > most:
            best, most = at, len(values[0] & values[1])
    return best


def _side(row: SheetRow) -> Side:
    """Give a row as one side of a change."""
    return Side(row.place, CELL_BREAK.join(row.cells))


def _changed(old: SheetRow, new: SheetRow, names: Sequence[str]) -> Change:
    """Give the change between two rows, naming the columns that differ."""
    stretches, columns = [], []
    for at, (was, now) in enumerate(zip_longest(old.keys, new.keys, fillvalue="")):
        if at >= len(new.cells) and not any(old.keys[at:]):
            break
        if at:
            stretches.append(Stretch("kept", CELL_BREAK))
        if was == now:
            stretches.append(Stretch("kept", _cell(new.cells, at)))
        else:
            stretches += [Stretch("removed", was), Stretch("added", _cell(new.cells, at))]
            columns.append(_cell(names, at) or f"column {at + 1}")
    return Change("changed", _side(old), _side(new), [each for each in stretches if each.text], ", ".join(columns))
