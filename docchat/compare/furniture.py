"""A document's lines, with its furniture marked: the running heads and page numbers, which are not its wording."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from docchat.documents.document import Document
from docchat.documents.markup import visible_text

SHORTEST_PAGE = 12
"""In lines. Numbers that stand alone and lie closer together than this are a list or a table."""
LONGEST_HEAD = 100
FEWEST_REPEATS = 2
EDGE_LINES = 2
_WORD_PROCESSED = ("docx", "doc", "odt", "rtf")
_PAGE_MARK = re.compile(r"(?i)<page>\s*\d*|page \d{1,4}(?: of \d{1,4})?|[-–—] ?\d{1,4} ?[-–—]")
_BARE_NUMBER = re.compile(r"[0-9]{1,4}")
_MARGIN = re.compile(r"(?:Header|Footer): ")
_COMMENT = re.compile(r"Comment(?: by .*?)?: ")


@dataclass(slots=True)
class SourceLine:
    """One line of a document.

    >>> lines_of(library.open("notes.md"))[0]
    SourceLine(page=None, number=1, text='# Notes', is_furniture=False)
    """

    page: int | None
    number: int
    text: str
    is_furniture: bool = False


def lines_of(document: Document) -> list[SourceLine]:
    """List the lines as a reader sees them, which for a web page is without its tags.

    >>> _ = Path("a.html").write_text("<html><p>Rent &amp; rates</p></html>")
    >>> lines_of(library.open("a.html"))[0].text.strip()
    'Rent & rates'
    """
    if document.kind == "html":
        text = visible_text("\n".join(block.text for block in document.blocks()))
        return [SourceLine(None, number, line) for number, line in enumerate(text.split("\n"), 1)]
    return [
        SourceLine(block.page, number, text)
        for block in document.blocks()
        for number, text in enumerate(block.text.split("\n"), block.first_line)
    ]


def mark_furniture(document: Document, lines: Sequence[SourceLine]) -> None:
    r"""Mark what the document's reader knew as furniture, and what a printout saved as text has between its pages.

    >>> _ = Path("a.txt").write_text("Rent is\nPage 1 of 3\nDraft\ndue each\nPage 2 of 3\nDraft\nmonth.")
    >>> mark_furniture(document := library.open("a.txt"), lines := lines_of(document))
    >>> [line.text for line in lines if not line.is_furniture]
    ['Rent is', 'due each', 'month.']
    """
    known = set(document.structure.furniture) if document.paged else set()
    for line in lines:
        line.is_furniture = (line.page, line.number) in known or bool(_PAGE_MARK.fullmatch(line.text.strip()))
    if not document.paged:
        for line in _page_numbers(lines):
            line.is_furniture = True
        _mark_running_heads([line for line in lines if line.text.strip() or "\f" in line.text])
    if document.kind in _WORD_PROCESSED:
        _mark_margins(lines)


def heads_of(lines: Sequence[SourceLine]) -> dict[str, str]:
    """Give the running heads that have words, by their text without numbers.

    >>> heads_of([SourceLine(1, 1, "Lease, page 1", True), SourceLine(1, 9, "Page 1", True)])
    {'lease': 'Lease, page 1'}
    """
    heads = {_without_numbers(line.text): line.text.strip() for line in lines if line.is_furniture}
    heads.pop("", None)
    return heads


def mark_heads_like(heads: dict[str, str], lines: Sequence[SourceLine]) -> None:
    """Mark the other document's running heads at the edges of pages: on a single page, nothing else gives them away.

    >>> mark_heads_like({"draft": "Draft"}, lines := [SourceLine(1, 1, "Draft"), SourceLine(1, 2, "Rent is due.")])
    >>> [line.is_furniture for line in lines]
    [True, False]
    """
    pages = defaultdict(list)
    for line in lines:
        if line.page and line.text.strip():
            pages[line.page].append(line)
    for page in pages.values():
        for line in page[:EDGE_LINES] + page[-EDGE_LINES:]:
            if _without_numbers(line.text) in heads:
                line.is_furniture = True


def _without_numbers(text: str) -> str:
    """Give what a running head has on every page.

    >>> _without_numbers("Acme Lease | Page 3 of 9")
    'acme lease'
    """
    return " ".join(word for word in re.findall(r"[^\W\d_]+", text.casefold()) if word not in ("page", "of"))


def _page_numbers(lines: Sequence[SourceLine]) -> Iterator[SourceLine]:
    """Yield the numbers that stand alone, a page apart, and count up.

    >>> lines = [SourceLine(None, 20, "1"), SourceLine(None, 40, "2"), SourceLine(None, 60, "30")]
    >>> [line.text for line in _page_numbers(lines)]
    ['1', '2']
    """
    last_seen: dict[int, SourceLine] = {}
    for line in lines:
        if _BARE_NUMBER.fullmatch(line.text.strip()):
            earlier = last_seen.get(int(line.text) - 1)
            if earlier and line.number - earlier.number >= SHORTEST_PAGE:
                yield from (earlier, line)
            last_seen[int(line.text)] = line


def _mark_running_heads(lines: Sequence[SourceLine]) -> None:
    """Mark the short lines that recur beside most page breaks, from the break outwards."""
    breaks = [at for at, line in enumerate(lines) if line.is_furniture or "\f" in line.text]
    fewest = max(FEWEST_REPEATS, len(breaks) // 3)
    feeds = {at for at in breaks if "\f" in lines[at].text}
    # The first page has no break above its head, nor the last below its foot.
    for step, end in ((-1, len(lines)), (1, -1)):
        edges = [*breaks, end]
        for _ in range(EDGE_LINES + 1):
            # A form feed may share its line with the head that follows it.
            beside = {at + step for at in edges} | feeds.intersection(edges)
            texts = {at: lines[at].text.strip() for at in beside if 0 <= at < len(lines)}
            forms = {at: _head_form(text) for at, text in texts.items() if 0 < len(text) <= LONGEST_HEAD}
            repeats = Counter(forms.values())
            edges = [at for at, form in forms.items() if repeats[form] >= fewest and form]
            for at in edges:
                lines[at].is_furniture = True


def _head_form(text: str) -> str:
    """Give a line without its page number, or nothing if it reads as part of a sentence.

    >>> _head_form("Lease - Page 3"), _head_form("of this Agreement.")
    ('Lease - Page', '')
    """
    if text[0].islower() or text.endswith((".", ";", ",", ":")):
        return ""
    return re.sub(r"(?i)(?<=page) \d+|(?<=\s\s)\d+$", "", text)


def _mark_margins(lines: Sequence[SourceLine]) -> None:
    """Mark the headers and footers, which follow a word processor's text and come before its comments.

    >>> lines = [SourceLine(None, 1, "Rent."), SourceLine(None, 2, ""), SourceLine(None, 3, "Header: A")]
    >>> _mark_margins(lines)
    >>> lines[2]
    SourceLine(page=None, number=3, text='A', is_furniture=True)
    """
    end = len(lines)
    for start in reversed(range(len(lines))):
        if start and lines[start - 1].text:
            continue
        if margin := _MARGIN.match(lines[start].text):
            lines[start].text = lines[start].text[margin.end() :]
            for line in lines[start:end]:
                line.is_furniture = True
        elif not _COMMENT.match(lines[start].text):
            return
        end = start
