"""Word, OpenDocument, RTF and EPUB text: anydoc's model as plain lines, and the parts that it leaves out."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

import anydoc

from docchat.documents.document import Unreadable
from docchat.documents.filetype import refusal
from docchat.documents.readers.base import Extracted, table_row
from docchat.documents.readers.office.boxes import amend_epub, with_frames, with_raised_digits
from docchat.documents.readers.office.margins import open_margins, without_comments, word_margins
from docchat.documents.readers.office.package import Package
from docchat.documents.readers.office.rtf import MARGIN_MARK, amend_rtf
from docchat.documents.readers.office.word import amend_docx

_NUMERALS = (
    ("m", 1000),
    ("cm", 900),
    ("d", 500),
    ("cd", 400),
    ("c", 100),
    ("xc", 90),
    ("l", 50),
    ("xl", 40),
    ("x", 10),
    ("ix", 9),
    ("v", 5),
    ("iv", 4),
    ("i", 1),
)


def read_prose(data: bytes, kind: anydoc.Format, package: Package | None, embedded: Iterable[str] = ()) -> Extracted:
    """Read a document with tracked changes accepted, followed by its notes, headers, footers and comments.

    >>> from tests.samples import docx
    >>> data = docx("Notice is [-30-][+90+] days", [["Fee", "$5"]], footnote="In writing", comment="Agreed")
    >>> print(*read_prose(data, "docx", Package(data)).pages)
    Notice is 90 days[^1]
    <BLANKLINE>
    Fee | $5
    <BLANKLINE>
    [^1]: In writing
    <BLANKLINE>
    Comment by Maria: Agreed
    """
    data, margins, is_whole = _prepared(data, kind, package)
    try:
        document = anydoc.to_document(data, kind)
    except anydoc.EncryptedError:
        raise refusal("password") from None
    except anydoc.ResourceLimitError:
        raise Unreadable("is too large or too deeply nested to read safely.", "too large") from None
    writer = ProseWriter(document.notes)
    pieces = [*writer.blocks(document.blocks), *embedded]
    if kind == "rtf":
        moved = [piece.partition(MARGIN_MARK) for piece in pieces if MARGIN_MARK in piece]
        margins = [f"{label} {words.strip()}" for label, _, words in moved if words.strip()]
        pieces = [piece for piece in pieces if MARGIN_MARK not in piece]
    pieces += [f"[^{number}]: {' '.join(writer.blocks(note.blocks))}" for number, note in enumerate(document.notes, 1)]
    pieces += dict.fromkeys(margins)
    if not pieces and not is_whole:
        raise refusal("damaged")
    if not pieces and document.assets:
        raise Unreadable("holds pictures and no text: export it as a PDF for OCR to read.", "no text")
    return Extracted(kind, ["\n\n".join(pieces)], gaps=[] if is_whole else ["is cut short, so its end is missing"])


def _prepared(data: bytes, kind: str, package: Package | None) -> tuple[bytes, Iterable[str], bool]:
    r"""Return the bytes for anydoc, the lines that it will miss, and whether the file is whole.

    >>> _prepared(rb"{\rtf1 Dear", "rtf", None)[1:]
    ((), False)
    """
    if kind == "rtf":
        data, is_whole = amend_rtf(data)
        return data, (), is_whole
    if kind == "doc":
        from docchat.documents.readers.office.doc import amend_doc

        return *amend_doc(data), True
    if not package:
        return data, (), True
    if kind == "docx":
        return amend_docx(package), word_margins(package), True
    if kind == "epub":
        return amend_epub(package), (), True
    content = with_raised_digits(without_comments(package.read("content.xml")))
    data = package.rewritten({"content.xml": with_frames(content) if kind == "odt" else content})
    return data, open_margins(package), True


class ProseWriter:
    r"""Writes anydoc's blocks with no emphasis marks or escapes, which would stand in a search's way.

    >>> from tests.samples import epub
    >>> book = epub("<h2>Fees</h2><ol type='i' start='4'><li>a_b <b>c</b>d<ul><li>e</li></ul></li></ol>"
    ...             "<blockquote><p>f<br/><a href='https://example.org/'>g</a></p></blockquote><pre>h</pre>")
    >>> list(ProseWriter([]).blocks(anydoc.to_document(book).blocks))[-4:]
    ['## Fees', 'iv. a_b cd\n  - e', 'f\ng', 'h']
    """

    def __init__(self, notes: Sequence[anydoc.Note]) -> None:
        """Number the footnotes and endnotes."""
        self.notes = {note.id: number for number, note in enumerate(notes, 1)}

    def blocks(self, blocks: Sequence[anydoc.Block]) -> Iterator[str]:
        """Yield the text of each block that has any."""
        for block in blocks:
            if block.table:
                text = "\n".join(self._rows(block.table))
            elif block.list:
                text = "\n".join(self._items(block.list))
            elif block.blocks:
                text = "\n".join(self.blocks(block.blocks))
            else:
                text = block.text or self._inlines(block.content or []).strip()
            if text.strip():
                yield f"{'#' * block.level} {text}" if block.level else text

    def _rows(self, table: anydoc.Table) -> Iterator[str]:
        """Yield a table's rows; one that only lays out a page keeps its cells' lines."""
        for row in table.grid:
            cells = ["\n".join(self.blocks(slot.cell.blocks)) if slot.cell else "" for slot in row]
            yield from filter(None, cells if table.kind == "layout" or len(row) == 1 else [table_row(cells)])

    def _items(self, items: anydoc.List) -> Iterator[str]:
        """Yield a list's items under the numbers that the document shows, since clauses are cited by them."""
        for number, item in enumerate(items.items, items.start):
            if text := "\n".join(self.blocks(item.blocks)):
                yield f"{item.marker_label or marker(items.marker, number)} " + text.replace("\n", "\n  ")

    def _inlines(self, inlines: Sequence[anydoc.Inline]) -> str:
        """Join a paragraph's pieces, marking those struck through, which would read as if they still held."""
        runs = groupby(inlines, lambda inline: bool(inline.style and inline.style.strike))
        texts = ((is_struck, "".join(map(self._inline, run))) for is_struck, run in runs)
        text = "".join(f"~~{text}~~" if is_struck and text.strip() else text for is_struck, text in texts)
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
        return inline.text or self._inlines(inline.content or [])


def marker(style: str, number: int) -> str:
    """Write a list item's bullet, number, letter or numeral.

    >>> marker("bullet", 1), marker("decimal", 3), marker("upper_alpha", 28), marker("lower_roman", 14)
    ('-', '3.', 'BB.', 'xiv.')
    """
    if style == "bullet":
        return "-"
    if style == "decimal" or not 0 < number < 4000:
        return f"{number}."
    label = ""
    if style.endswith("alpha"):
        label = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    else:
        for numeral, worth in _NUMERALS:
            times, number = divmod(number, worth)
            label += numeral * times
    return f"{label.upper() if style.startswith('upper') else label}."
