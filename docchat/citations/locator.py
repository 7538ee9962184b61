"""Where a quote is in a document, which is read a window at a time and never held whole."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from heapq import nsmallest
from itertools import accumulate

from docchat.citations.matcher import Quote
from docchat.citations.normal_form import FOOTNOTE, JOINT, fold, may_hold, part_cells
from docchat.citations.rows import places_in_rows, with_row_ends
from docchat.citations.spellings import NARROW_THOUSANDS, spellings
from docchat.citations.struck import can_strike, keeps_marks, without_struck
from docchat.documents import Document, Window
from docchat.documents.endings import is_markdown
from docchat.documents.markup import JSON_ENDINGS, unescaped_json, visible_text
from docchat.documents.ranges import Part, blocks_of
from docchat.places import Place
from docchat.utils.job import Job

WINDOW_SIZE = 1 << 16
NEARBY_LINES = 100

_LINK = re.compile(r"!?\[([^\[\]]{0,300}+)\]\([^()\s]*+\)")
# What starts a line of a list, block quote or comment, or makes up a rule under a heading or table head.
_LINE_MARKS = re.compile(r"\n[ \t|]*+[>#•*/:=-]++(?:[ |]++[:>-]++)*+(?![^\s|])")


def locate(document: Document, claimed: Place, job: Job, in_struck_words: bool = False) -> Place | None:
    r"""Find the occurrence of a place's quote that is nearest to that place, in any faithful spelling.

    Struck words count only if the quote keeps their marks, or with `in_struck_words`.

    >>> deck = Document(workspace.file("notes.md"), "slides", ["go", "", "a\ngo\nand", "stop"], paged=True)
    >>> print(*(locate(deck, Place("", 4, quote=words), Job()) for words in ("go", "and stop", "went")))
    notes.md p.3:2 notes.md p.3:3 None
    """
    written = claimed.quote or ""
    hides_struck = can_strike(document) and not in_struck_words and not keeps_marks(written)
    found: list[Place] = []
    for words in spellings(written):
        quote = Quote(words, document.path.lower().endswith(".csv"), document.kind == "pdf")
        if place := _nearest(document, claimed, quote, hides_struck, job):
            found.append(place)
            break
    # The very words may be on another page, and yet the row that was meant is on this one.
    if not found or (claimed.page and found[0].page not in (None, claimed.page)):
        for words in spellings(written):
            found += places_in_rows(document, words, job)
    if not found:
        return None
    return replace(min(found, key=lambda place: _distance(place, claimed)), quote=written)


def _distance(found: Place, claimed: Place) -> tuple[int, int]:
    """Count the pages, and then the lines, between an occurrence and the claimed place.

    >>> _distance(Place("", 2, 9), Place("", 2, 3, 5)), _distance(Place("", 4, 9), Place("", 2, 3, 5))
    ((0, 4), (2, 9))
    """
    pages, first = abs((found.page or 1) - (claimed.page or 1)), found.line or 1
    if pages:
        return pages, first
    line = claimed.line or 1
    return 0, max(line - first, first - max(claimed.end_line or line, line), 0)


def _nearest(document: Document, claimed: Place, quote: Quote, hides_struck: bool, job: Job) -> Place | None:
    """Find one spelling's nearest occurrence: round the claimed place first, and then in the whole document.

    >>> print(_nearest(library.open("src/cart.py"), Place("", line=9), Quote("cents"), False, Job()))
    src/cart.py:2
    """
    page, line = claimed.page or 1, claimed.line or 1
    last = max(claimed.end_line or line, line)
    distance = partial(_distance, claimed=claimed)
    searches = [document.blocks()]
    if page <= document.page_count and (claimed.page or claimed.line):
        near = Part(page, max(line - NEARBY_LINES, 1), page, last + NEARBY_LINES if claimed.line else None)
        searches.insert(0, blocks_of(document, near))
    for blocks in searches:
        best: list[Place] = []
        for window in _windows(blocks, quote.reach):
            job.check()
            if hides_struck:
                window = [block._replace(text=without_struck(block.text)) for block in window]
            best = nsmallest(1, [*best, *_places(document, window, quote)], key=distance)
            reached = Place("", window[-1].page or 1, window[-1].first_line)
            # Past the claimed place, occurrences only get farther from it.
            if best and (reached.page, reached.line) > (page, last) and distance(reached) > distance(best[0]):
                break
        if best:
            return best[0]
    return None


def _windows(blocks: Iterable[Window], reach: int) -> Iterator[list[Window]]:
    r"""Group blocks into windows, each of which repeats the last `reach` characters or so of the one before.

    >>> blocks = [Window(1, 1, "x" * WINDOW_SIZE + "\nend of one"), Window(2, 1, "two")]
    >>> list(_windows(blocks, 5))[-1]
    [Window(page=1, first_line=2, text='end of one'), Window(page=2, first_line=1, text='two')]
    """
    window: list[Window] = []
    size = 0
    for block in blocks:
        if size >= WINDOW_SIZE:
            yield window
            kept: list[Window] = []
            wanted, size = reach, 0
            while window and wanted > 0:
                page, line, text = window.pop()
                cut = text.rfind("\n", 0, max(len(text) - wanted, 0)) + 1
                kept.insert(0, Window(page, line + text.count("\n", 0, cut), text[cut:]))
                wanted -= len(text) - cut + 1
            window = kept
        window.append(block)
        size += len(block.text) + 1
    if window:
        yield window


def _places(document: Document, window: list[Window], quote: Quote) -> Iterator[Place]:
    """Yield each place of a quote in a window; one that crosses a page break ends with its first page.

    >>> document = library.open("src/cart.py")
    >>> print(*_places(document, list(document.blocks()), Quote("cents")))
    src/cart.py:1 src/cart.py:2
    >>> print(*_places(document, list(document.blocks()), Quote("):")))
    src/cart.py:1
    """
    starts = [0, *accumulate(block.text.count("\n") + 1 for block in window)]
    page_ends = {block.page: end - 1 for block, end in zip(window, starts[1:])}
    for view in _views(document, window):
        if not may_hold(view, quote.needs):
            continue
        if quote.has_ellipsis:
            view = with_row_ends(view, document.path)
        if quote.needs:
            text = fold(view)
            spans: Iterable[tuple[int, int]] = sorted(quote.spans(text))
        else:  # The quote is all symbols, which folding might take away.
            text = view.replace(JOINT, " ")
            marks = r"\s+".join(map(re.escape, quote.words.split()))
            spans = (found.span() for found in re.finditer(marks, text))
        first = counted = 0
        for start, end in spans:
            first += text.count("\n", counted, start) + text.count(JOINT, counted, start)
            last = first + text.count("\n", start, end - 1) + text.count(JOINT, start, end - 1)
            counted, index = start, bisect_right(starts, first) - 1
            page, shift = window[index].page, window[index].first_line - starts[index]
            yield Place(document.path, page, first + shift, min(last, page_ends[page]) + shift, quote.words)


def _views(document: Document, window: list[Window]) -> Iterator[str]:
    r"""Yield a window's text as it stands, and then as a reader sees it, with every line in its place.

    >>> list(_views(library.open("notes.md"), [Window(None, 1, "[Tom](t.md) &amp;\n> <b>Al</b>")]))
    ['[Tom](t.md) &amp;\n> <b>Al</b>', 'Tom &\n> Al', 'Tom &\n Al']
    """
    text = seen = "\n".join(block.text for block in window)
    name = document.path.lower()
    yield part_cells(text) if name.endswith(".csv") else text
    if document.kind == "pdf":
        seen = "\n".join(_without_furniture(document, window))
    elif name.endswith(JSON_ENDINGS):
        seen = unescaped_json(text)
    elif document.kind != "text" or is_markdown(name):
        seen = _LINK.sub(r"\1", visible_text(text))
    if seen != text:
        yield seen
    if (unmarked := _LINE_MARKS.sub("\n", seen)) != seen:
        yield unmarked
    if (without_notes := FOOTNOTE.sub("", NARROW_THOUSANDS.sub(",", seen))) != seen:
        yield without_notes


def _without_furniture(document: Document, window: list[Window]) -> Iterator[str]:
    r"""Yield a window's lines with page numbers and running heads blanked, since a sentence runs past them.

    >>> _ = Path("a.pdf").write_bytes(samples.pdf("Lease\nThe rent is\n1", "Lease\ndue.\n2"))
    >>> list(_without_furniture(lease := library.open("a.pdf"), list(lease.blocks())))
    ['', 'The rent is', '', '', 'due.', '']
    """
    furniture = set(document.structure.furniture)
    for block in window:
        for number, line in enumerate(block.text.split("\n"), block.first_line):
            yield "" if (block.page, number) in furniture else line
