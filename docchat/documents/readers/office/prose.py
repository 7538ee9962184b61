"""Word, OpenDocument, RTF and EPUB text: anydoc's model as plain lines, and the parts that it leaves out."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import anydoc

from docchat.documents.document import Unreadable
from docchat.documents.filetype import refusal
from docchat.documents.notation import CELL_BREAK
from docchat.documents.outlines.clauses import CLAUSE_RANK, LONGEST_HEADING, clause_headings
from docchat.documents.outlines.front import OPENING_CHARACTERS, opening_date, opening_title
from docchat.documents.outlines.lines import nested
from docchat.documents.readers.base import Extracted, Reading
from docchat.documents.readers.composer import Composer
from docchat.documents.readers.inner import read_inner
from docchat.documents.readers.office.boxes import amend_epub, with_frames, with_raised_digits
from docchat.documents.readers.office.margins import open_margins, without_comments, word_margins
from docchat.documents.readers.office.package import Package
from docchat.documents.readers.office.rtf import MARGIN_MARK, amend_rtf
from docchat.documents.readers.office.word import amend_docx
from docchat.documents.readers.office.writer import ProseWriter
from docchat.documents.structure import Section

ENOUGH_STYLED_HEADINGS = 3
LAST_TITLE_LINE = 9
_ISO_DATE = re.compile(r"[12]\d{3}(?:-\d\d){0,2}|")
_NOTE_MARK = re.compile(r"\[\^\d+\]")


class _Prepared(NamedTuple):
    """The bytes for anydoc, the lines that it will miss, whether the file is whole, and letters to put back."""

    data: bytes
    margins: Iterable[str] = ()
    is_whole: bool = True
    stand_ins: Mapping[int, str] = {}


def read_rtf(data: bytes, reading: Reading) -> Extracted:
    r"""Read an RTF file.

    >>> read_rtf(rb"{\rtf1 Dear Maria}", Reading()).pages
    ['Dear Maria']
    >>> text = read_rtf(rb"{\rtf1{\header Draft}Lease\par{\b Late fees}\par They are 5%.}", Reading())
    >>> text.structure.title, text.structure.sections[0].title, text.pages[0].splitlines()[-1]
    ('Lease', 'Late fees', 'Header: Draft')
    """
    return read_prose(data, "rtf", None, reading)


def read_prose(data: bytes, kind: anydoc.Format, package: Package | None, reading: Reading) -> Extracted:
    """Read a document with tracked changes accepted, followed by its notes, headers, footers and comments.

    >>> data = samples.docx("Notice is [-30-][+90+] days", [["Fee", "$5"]], footnote="In writing", comment="Agreed")
    >>> print(*read_prose(data, "docx", Package(data), Reading()).pages)
    Notice is 90 days[^1]
    <BLANKLINE>
    Fee | $5
    <BLANKLINE>
    [^1]: In writing
    <BLANKLINE>
    Comment by Maria: Agreed
    """
    prepared = _prepared(data, kind, package)
    try:
        document = anydoc.to_document(prepared.data, kind)
    except anydoc.EncryptedError:
        raise refusal("password") from None
    except anydoc.ResourceLimitError:
        raise Unreadable("is too large or too deeply nested to read safely.", "too large") from None
    composer, writer = Composer(), ProseWriter(document.notes, prepared.stand_ins)
    margins = [margin.translate(prepared.stand_ins) for margin in prepared.margins]
    bold_lines = []
    for block in document.blocks:
        text = "".join(writer.blocks([block]))
        label, is_margin, words = text.partition(MARGIN_MARK)
        if is_margin:
            if words.strip():
                margins.append(f"{label} {words.strip()}")
        elif block.table and block.table.kind == "data" and CELL_BREAK in text and "\n" in text:
            composer.add_table(text.split("\n"), max(block.table.header_rows, 1))
        elif block.level:
            composer.add(text, _NOTE_MARK.sub("", text.lstrip("#")), block.level)
        elif (line := composer.add(text)) and _is_bold_line(block, text):
            bold_lines.append((text, line))
    for text in _merged_parts(package, reading) if package else ():
        composer.add_prose(text)
    body = composer.pages[0]
    for number, note in enumerate(document.notes, 1):
        composer.add(f"[^{number}]: {' '.join(writer.blocks(note.blocks))}")
    for margin in dict.fromkeys(margins):
        composer.add(margin)
    if not composer.pages[0] and not prepared.is_whole:
        raise refusal("damaged")
    if not composer.pages[0] and document.assets:
        raise Unreadable("holds pictures and no text: export it as a PDF for OCR to read.", "no text")
    if not prepared.is_whole:
        composer.gaps.append("is cut short, so its end is missing")
    title, date = _title_and_date(body, composer.sections, kind, package)
    composer.sections = _all_sections(body, composer.sections, bold_lines, title)
    return composer.finished(kind, title, date)


def _prepared(data: bytes, kind: str, package: Package | None) -> _Prepared:
    r"""Amend a file, so that anydoc reads all that it shows.

    >>> _prepared(rb"{\rtf1 Dear", "rtf", None).is_whole
    False
    """
    if kind == "rtf":
        data, is_whole = amend_rtf(data)
        return _Prepared(data, is_whole=is_whole)
    if kind == "doc":
        from docchat.documents.readers.office.doc import amend_doc

        data, margins, stand_ins = amend_doc(data)
        return _Prepared(data, margins, stand_ins=stand_ins)
    if not package:
        return _Prepared(data)
    if kind == "docx":
        return _Prepared(amend_docx(package), word_margins(package))
    if kind == "epub":
        return _Prepared(amend_epub(package))
    content = with_raised_digits(without_comments(package.read("content.xml")))
    if kind == "odt":
        content = with_frames(content)
    return _Prepared(package.rewritten({"content.xml": content}), open_margins(package))


def _merged_parts(package: Package, reading: Reading) -> Iterator[str]:
    """Read the web pages and documents that report generators put in a docx for Word to merge in.

    >>> parts = {"_rels/a.xml.rels": samples.links(("aFChunk", "b.html")), "b.html": "<p>Terms</p>"}
    >>> list(_merged_parts(Package(samples.office("a.xml", "", parts)), Reading()))
    ['Terms']
    """
    for part in package.related(package.main_part(), "aFChunk").values():
        data = package.read(part)
        try:
            yield from read_inner(part, len(data), lambda: data, reading).pages
        except Unreadable as error:
            yield f"[embedded part not read: {error.reason}]"


def _is_bold_line(block: anydoc.Block, text: str) -> bool:
    r"""Tell whether a paragraph is a short line all in bold, which is how many people make a heading.

    >>> _is_bold_line(anydoc.to_document(rb"{\rtf1 \b Late fees}").blocks[0], "Late fees")
    True
    """
    runs = [inline for inline in block.content or () if inline.text and inline.text.strip()]
    is_short = len(text) <= LONGEST_HEADING and "\n" not in text and not text.endswith((".", ",", ";"))
    return is_short and bool(runs) and all(inline.style and inline.style.bold for inline in runs)


def _title_and_date(body: str, styled: list[Section], kind: str, package: Package | None) -> tuple[str, str]:
    """Find what a document calls itself. Properties come last, but for a book's: they are often a template's.

    >>> _title_and_date("LEASE\\n\\nDated 4 May 2021", [], "rtf", None)
    ('LEASE', '2021-05-04')
    """
    stated = package.stated("title") if package else ""
    if package and kind == "epub" and stated:
        return stated, str(next(_ISO_DATE.finditer(package.stated("date")))[0])
    title = opening_title(_NOTE_MARK.sub("", body[:OPENING_CHARACTERS])).lstrip("# ")
    if not title and styled and styled[0].line <= LAST_TITLE_LINE:
        title = styled[0].title
    return title or stated, opening_date(body)


def _all_sections(body: str, styled: list[Section], bold_lines: list[tuple[str, int]], title: str) -> list[Section]:
    """Nest the headings that have a style. Where there are few, add the numbered clauses and bold lines below them.

    >>> [each.title for each in _all_sections("Late fees\\n\\n1. Rent. It is due.", [], [("Late fees", 1)], "")]
    ['Late fees', '1. Rent']
    """
    by_line = {}
    if len(styled) < ENOUGH_STYLED_HEADINGS:
        by_line = {line: (text.rstrip(":"), CLAUSE_RANK) for text, line in bold_lines if text not in title}
        by_line |= {line: (text, rank) for text, rank, line in clause_headings(body, title)}
    deepest = max((section.level for section in styled), default=0)
    # The ranks of styles are made negative, to lie outside those of clauses.
    by_line |= {section.line: (section.title, section.level - deepest - 1) for section in styled}
    return nested((text, rank, line) for line, (text, rank) in sorted(by_line.items()))
