"""ProseWriter: anydoc's blocks as plain lines, with the numbers that their lists show."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from string import ascii_lowercase

import anydoc

from docchat.documents.notation import struck, table_row

LARGEST_NUMERAL = 3_999
_NUMERALS = dict(m=1000, cm=900, d=500, cd=400, c=100, xc=90, l=50, xl=40, x=10, ix=9, v=5, iv=4, i=1)


class ProseWriter:
    r"""Writes anydoc's blocks with no emphasis marks or escapes, which would stand in a search's way.

    >>> book = samples.epub("<h2>Fees</h2><ol type='i' start='4'><li>a_b <b>c</b>d<ul><li>e</li></ul></li></ol>"
    ...                     "<blockquote><p>f<br/><a href='https://example.org/'>g</a></p></blockquote><pre>h</pre>")
    >>> list(ProseWriter([], {}).blocks(anydoc.to_document(book).blocks))[-4:]
    ['## Fees', 'iv. a_b cd\n  - e', 'f\ng', 'h']
    """

    def __init__(self, notes: Sequence[anydoc.Note], stand_ins: Mapping[int, str]) -> None:
        """Number the footnotes and endnotes; `stand_ins` translates letters that were put in for others."""
        self._stand_ins = stand_ins
        self.notes = {note.id: number for number, note in enumerate(notes, 1)}

    def blocks(self, blocks: Sequence[anydoc.Block]) -> Iterator[str]:
        """Yield the text of each block that has any."""
        for block in blocks:
            if block.table:
                text = "\n".join(self.rows(block.table))
            elif block.list:
                text = "\n".join(self._items(block.list))
            elif block.blocks:
                text = "\n".join(self.blocks(block.blocks))
            else:
                text = block.text or self._inlines(block.content or []).strip()
            if text.strip() and block.level:
                yield f"{'#' * block.level} {text}"
            elif text.strip():
                yield text

    def rows(self, table: anydoc.Table) -> Iterator[str]:
        """Yield a table's rows, with a merged cell's text in each row and column that it spans."""
        grid: list[list[str]] = []
        for row in table.grid:
            cells: list[str] = []
            grid.append(cells)
            for slot in row:
                if slot.cell:
                    cells.append("\n".join(self.blocks(slot.cell.blocks)))
                else:
                    cells.append(grid[slot.origin_row or 0][slot.origin_col or 0])
            is_one_cell = all(not slot.cell and slot.origin_col == 0 for slot in row[1:])
            if table.kind == "layout" or (is_one_cell and len(row) == 1):
                # It only lays out a page, so each cell keeps its lines.
                yield from (text for text, slot in zip(cells, row) if text and slot.cell)
            elif line := table_row(cells[:1] if is_one_cell else cells):
                yield line

    def _items(self, items: anydoc.List) -> Iterator[str]:
        """Yield a list's items under the numbers that the document shows, since clauses are cited by them."""
        for number, item in enumerate(items.items, items.start):
            if text := "\n".join(self.blocks(item.blocks)):
                yield f"{item.marker_label or marker(items.marker, number)} " + text.replace("\n", "\n  ")

    def _inlines(self, inlines: Sequence[anydoc.Inline]) -> str:
        """Join a paragraph's pieces, marking those struck through, which would read as if they still held."""
        runs = groupby(inlines, lambda inline: bool(inline.style and inline.style.strike))
        text = ""
        for is_struck, run in runs:
            words = "".join(map(self._inline, run))
            text += struck(words) if is_struck else words
        return re.sub(r"\n\s*\n", "\n\n", text)

    def _inline(self, inline: anydoc.Inline) -> str:
        """Write one piece of a paragraph."""
        if inline.kind == "note_ref":
            return f"[^{self.notes.get(inline.note_id or '', '?')}]"
        if inline.kind == "checkbox":
            return "[x] " if inline.checked else "[ ] "
        if inline.kind == "line_break":
            return "\n"
        if inline.alt:
            return f"[image: {inline.alt}]"
        if inline.text:
            return inline.text.translate(self._stand_ins)
        return self._inlines(inline.content or [])


def marker(style: str, number: int) -> str:
    """Write a list item's bullet, number, letter or numeral.

    >>> marker("bullet", 1), marker("decimal", 3), marker("upper_alpha", 28), marker("lower_roman", 14)
    ('-', '3.', 'BB.', 'xiv.')
    """
    if style == "bullet":
        return "-"
    if style == "decimal" or not 0 < number <= LARGEST_NUMERAL:
        return f"{number}."
    label = ""
    if style.endswith("alpha"):
        laps, letter = divmod(number - 1, len(ascii_lowercase))
        label = ascii_lowercase[letter] * (laps + 1)
    else:
        for numeral, worth in _NUMERALS.items():
            times, number = divmod(number, worth)
            label += numeral * times
    if style.startswith("upper"):
        label = label.upper()
    return f"{label}."
