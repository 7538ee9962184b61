"""Where a quote starts and ends: a whole sentence, with the heading, list or earlier sentence that completes it."""

import re

from docchat.documents.notation import CELL_BREAK, STRUCK
from docchat.search.language.sentences import is_heading, sentences
from docchat.search.passages import SECTION_BREAK, Hit

LONGEST_QUOTE = 700
# A sentence that starts "It" or "They" gets the one before, if the two are no longer than this.
LONGEST_PAIR = 450
LONGEST_WITH_NEIGHBOUR = 600
LONGEST_OPEN_END = 20
MOST_CODE_LINES = 10
CAPTIONED_LINES, LONGEST_CAPTIONED = 2, 100
_PARAGRAPH = re.compile(r"\S(?:[^\n]|\n(?![ \t]*(?:\n|$)))*")
_GROUP_LABEL = re.compile(r"[| ]*[^|]+(?:\| *){2,}")
_CAPTION = re.compile(r"(?:\([A-Z][^()\n]*\)[ |]*)+")
_TABLE_NEXT = re.compile(rf" *\n\s*(?:\([^()\n]*\)\s*)?(?:\||.*{re.escape(CELL_BREAK)})")
_ITEM = re.compile(r"[-*•▪●◦·]\s|\(?(?:\w|[ivx]{2,4}|\d\d)[.)]\s")
_OPEN_END = re.compile(r"(?:[:：,;]|\b(?:and|or|to|of|the|including|following|shall|will|must|may))\W{0,2}$")
_POINTS_BACK = re.compile(r"(?:He|She|It|They|His|Her|Its|Their|This|These|That|Such)\b")
_CLAUSE_END = re.compile(r"[,;:，；、]\s*|\s+")


def pieces(hit: Hit) -> list[tuple[int, int]]:
    """Give the start and end of each thing in a passage that could be quoted. A heading alone is not one.

    >>> text = "# Rent\\n4. Late Fees. They are 2%. Pay by card."
    >>> [text[start:end] for start, end in pieces(Hit("a.md", None, 1, 2, text))]
    ['4. Late Fees. They are 2%.', 'Pay by card.']
    """
    text = hit.text
    if hit.is_code:
        return _blocks(text)
    standing = without_struck(text)
    header = hit.header.split("\n")
    found: list[tuple[int, int]] = []
    run_in = None
    for start, end in sentences(text):
        piece = text[start:end]
        if not re.search(r"\w", standing[start:end]) or piece in header or _GROUP_LABEL.fullmatch(piece):
            continue
        if _CAPTION.fullmatch(piece) and text[start - 1 : start] == "\n":
            if CELL_BREAK not in piece and introduces_a_table(hit, end):
                continue  # Such as "(In millions)".
            # On a form, such words in brackets say what the lines above them are.
            start = _lines_above(text, start)
            found = [*(span for span in found if span[1] <= start), (start, end)]
            continue
        if is_heading(piece) or piece.strip("# ") in (hit.title, *hit.section.split(SECTION_BREAK)):
            run_in = start if run_in is None or "\n" in text[run_in:start] else run_in
            continue
        # A heading that shares its line with the sentence is quoted with it.
        if run_in is not None and "\n" not in text[run_in:start]:
            start = run_in
        found.append((start, end))
        run_in = None
    return found or [(0, len(text))]


def introduces_a_table(hit: Hit, end: int) -> bool:
    r"""Tell whether a table starts after some character of a passage, with at most a note in brackets between.

    >>> hit = Hit("a.pdf", 1, 1, 4, "Fees rose. They were:\n(In euros)\nItem | 2022\nRent | 40")
    >>> introduces_a_table(hit, 10), introduces_a_table(hit, 21)
    (False, True)
    """
    return not hit.is_code and bool(_TABLE_NEXT.match(hit.text, end))


def without_struck(text: str) -> str:
    """Blank out the words that are struck through, so that every other character keeps its place.

    >>> without_struck("Pay ~~40~~ 45.")
    'Pay        45.'
    """
    return STRUCK.sub(lambda struck: " " * len(struck[0]), text)


def _lines_above(text: str, start: int) -> int:
    r"""Find the start of the one or two short lines above a form's caption.

    >>> _lines_above("(Name)\n1 High St\nLeeds\n(Address)", 23)
    7
    """
    caption = start
    for _ in range(CAPTIONED_LINES):
        end = len(text[:start].rstrip())
        if start < caption and text.count("\n", end, start) > 1:
            break
        above = text.rfind("\n", 0, end) + 1
        if not end or end - above > LONGEST_CAPTIONED or text[above] == "(":
            break
        start = above
    return start


def _blocks(code: str) -> list[tuple[int, int]]:
    """Split code at its blank lines, and any long run of lines again.

    >>> _blocks("a = 1\\nb = 2\\n\\nc = 3")
    [(0, 11), (13, 18)]
    """
    found = []
    for paragraph in _PARAGRAPH.finditer(code):
        lines = list(re.finditer(r"\S.*", paragraph[0]))
        for at in range(0, len(lines), MOST_CODE_LINES):
            some = lines[at : at + MOST_CODE_LINES]
            found.append((paragraph.start() + some[0].start(), paragraph.start() + some[-1].end()))
    return found


def completed(hit: Hit, start: int, end: int, focus: int) -> tuple[int, int]:
    """Widen a piece until it stands alone, or narrow it round `focus` if it is too long for a quote.

    >>> hit = Hit("a.md", None, 1, 4, "You get:\\n- tea\\n- cake\\n\\nThat is all.")
    >>> hit.part(*completed(hit, 0, 8, 0)).quote
    'You get:\\n- tea\\n- cake'
    """
    text = hit.text
    if _length(text[start:end]) > LONGEST_QUOTE:
        return narrowed(text, start, end, focus)
    if hit.is_code or CELL_BREAK in text[start:end]:
        return start, end
    spans = pieces(hit)
    before = [span for span in spans if span[1] <= start]
    is_list = False
    for next_start, next_end in (span for span in spans if span[0] >= end):
        is_item = bool(_ITEM.match(text, next_start))
        is_open = bool(_OPEN_END.search(text[max(start, end - LONGEST_OPEN_END) : end]))
        if not (is_open or is_list and is_item) or not _is_quotable(text[start:next_end]):
            break
        end, is_list = next_end, is_item
    if _ITEM.match(text, start):
        lead_ins = [span[0] for span in before if text[span[1] - 1] in ":："]
        if lead_ins and _is_quotable(text[lead_ins[-1] : end]):
            start = lead_ins[-1]
    elif before and _POINTS_BACK.match(text, start) and "\n\n" not in text[before[-1][1] : start]:
        if _length(text[before[-1][0] : end]) <= LONGEST_PAIR:
            start = before[-1][0]
    return start, end


def with_neighbour(hit: Hit, span: tuple[int, int], other: tuple[int, int]) -> tuple[int, int] | None:
    r"""Join two stretches of prose if one follows the other in a paragraph, and they are short enough together.

    >>> hit = Hit("a.md", None, 1, 3, "One. Two.\n\nThree.")
    >>> with_neighbour(hit, (5, 9), (0, 4)), with_neighbour(hit, (5, 9), (11, 17))
    ((0, 9), None)
    """
    (start, first_end), (second_start, end) = sorted([span, other])
    between, text = hit.text[first_end:second_start], hit.text[start:end]
    if first_end > second_start or between.strip() or between.count("\n") > 1:
        return None
    if hit.is_code or hit.header or CELL_BREAK in text or _length(text) > LONGEST_WITH_NEIGHBOUR:
        return None
    return start, end


def _is_quotable(prose: str) -> bool:
    r"""Tell whether a widened quote is still short enough, and has not run into a table.

    >>> _is_quotable("You get:\n- tea"), _is_quotable("You get:\nItem | 2022")
    (True, False)
    """
    return _length(prose) <= LONGEST_QUOTE and CELL_BREAK not in prose


def _length(text: str) -> int:
    """Measure a text as it is quoted, with its runs of spaces made one.

    >>> _length("one   two")
    7
    """
    return len(" ".join(text.split()))


def narrowed(text: str, start: int, end: int, focus: int) -> tuple[int, int]:
    """Keep as much of a long sentence as a quote holds, from its start if that reaches the focus.

    >>> narrowed("word " * 400, 0, 2000, 10), narrowed("word " * 400, 0, 2000, 1000)
    ((0, 699), (655, 1354))
    """
    if focus - start > LONGEST_QUOTE * 2 // 3:
        left = min(focus - LONGEST_QUOTE // 2, end - LONGEST_QUOTE)
        gap = _CLAUSE_END.search(text, left, focus)
        start = gap.end() if gap else left
    if end - start > LONGEST_QUOTE:
        gaps = list(_CLAUSE_END.finditer(text, start + LONGEST_QUOTE * 3 // 4, start + LONGEST_QUOTE))
        end = gaps[-1].start() if gaps else start + LONGEST_QUOTE
    return start, end
