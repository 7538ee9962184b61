"""Finding the sentences of a passage, in prose that may be hard-wrapped, and in lists, tables and code."""

import re
from collections.abc import Iterator

# A line may have been wrapped if it is this long (less, in a script with wide letters) and nearly fills the width.
WRAPPED_WIDTH, WRAPPED_WIDTH_NOT_ASCII = 45, 20
FULL_SHARE = 0.75
WIDEST_WRAPPING = 200
# How far after a full stop the next word is looked for, and how far before it an abbreviation.
REACH_AFTER, REACH_BEFORE = 40, 12
SPACES_A_CELL = 3
_END = re.compile(r"""[.!?]["'”’)\]]*(?=\s)|[。！？；]["”’」）]*|\n""")
_ABBREVIATION = re.compile(
    r"(?:\b(?:[^\W\d]|Mr|Mrs|Ms|Dr|Prof|St|Mt|Jr|Sr|No|Nr|Art|Sec|Fig|Vol|Rev|Gen|vs|ca|cf|al|approx|bzw"
    r"|Inc|INC|Co|CO|Corp|Ltd|LTD|Bros|Messrs|Esq|Ave|Dept|Eq|Tab|etc|Jan|Feb|Aug|Sept?|Oct|Nov|Dec|Stat|Pub)"
    r"|^\W*(?:(?:Section|SECTION|Article|ARTICLE) +)?(?:[\d.]+|[IVX]+))\.$",
    re.MULTILINE,
)
_ITEM = re.compile(r"\s*(?:$|[-*•|#>]+\s|\(?\w{1,2}[.)]\s|\d+(?:\.\d+)+\s)")
# A middle initial at the start of a line, which is no list's mark.
_SPLIT_NAME = re.compile(r"\b[A-Z][A-Za-z]+\n[A-Z]\. [A-Z]")
_OPEN_WORDS = frozenset("a an the of to and or in on by for with at is are".split())
_HEADING = re.compile(
    r"#{2,6} .*|# [^a-z].{0,60}(?<!\.)|.{1,120}[?？]|(?:def|class) [^.]*:"
    r"|(?:(?:[\d.]+|\(\w{1,4}\))\s+)?((?:[A-Za-zÀ-ž]++[ &/;,'’-]*){1,7})([.:]?)"
)
_MINOR = ("of", "and", "the", "for", "to", "&", "or", "on", "in", "by", "with")
_CODE = re.compile(
    r"""\s*+(?:(?:if|elif|else|for|while|try|except|with|def|class)\b.*[=(_.].*:\s*$|(?:try|else):
    | [\w.]++(?:\ [-+]?=\ |\()|(?:from\ \S+\ )?import\ [\w., ]+$|['"][\w.]+['"]:|@\w)""",
    re.VERBOSE,
)


def wraps(before: str, after: str, width: int) -> bool:
    """Tell whether one line's sentence runs on into the next, in text whose lines reach `width`.

    >>> wraps("Rent is due on the", "First of May.", 70), wraps("Payment", "Rent is due.", 70)
    (True, False)
    """
    before = before.strip()
    if not before or before.endswith((";", "{", "}", '"""')) or before.count("|") > 1 or "\t" in before:
        return False
    if before.startswith("#"):
        return after.lstrip().startswith("# ") and after.lstrip("# ")[:1].islower()
    if len(before) >= WRAPPED_WIDTH and _SPLIT_NAME.search(f"{before}\n{after.lstrip()}"):
        return True
    if _ITEM.match(after) or _CODE.match(after) or (_CODE.match(before) and before[-1] not in ",("):
        return False
    commas = before[:-1].count(",")
    if commas and commas == after.count(",") and ", " not in before and before.count(" ") <= SPACES_A_CELL * commas:
        return False  # They are two rows of a CSV file.
    if before[-1] in ",(-" or before.rpartition(" ")[2] in _OPEN_WORDS:
        return True
    if after.lstrip()[:1].islower():
        return not re.match(r"\s*[\w.-]+:", after)
    shortest = WRAPPED_WIDTH if before.isascii() else WRAPPED_WIDTH_NOT_ASCII
    is_full = len(before) >= max(shortest, width * FULL_SHARE)
    return is_full and width < WIDEST_WRAPPING and not before[-1].isdigit()


def is_heading(sentence: str) -> bool:
    """Tell whether a sentence only names what follows it.

    >>> [is_heading(text) for text in ("## Rent", "4.2 Notice Period.", "Fees", "Rent is due.", "Rent: $40")]
    [True, True, True, False, False]
    """
    if not (found := _HEADING.fullmatch(sentence)):
        return False
    return not found[2] or all(word[0].isupper() or word in _MINOR for word in found[1].split())


def sentences(text: str) -> Iterator[tuple[int, int]]:
    r"""Yield the start and end of each sentence, heading, row or statement.

    >>> text = "# Rent\nDr. J. Ray pays $4.50 on the\nfirst day. It is fixed.\n- one\n- two\n好。是"
    >>> [text[start:end] for start, end in sentences(text)]
    ['# Rent', 'Dr. J. Ray pays $4.50 on the\nfirst day.', 'It is fixed.', '- one', '- two', '好。', '是']
    """
    lines = [*text.split("\n"), "", ""]
    width, start, row = max(map(len, lines)), 0, 0
    for mark in _END.finditer(text + "\n"):
        if mark[0] == "\n":
            row += 1
            if wraps(lines[row - 1], lines[row], width):
                continue
        elif mark[0][0] in ".!?":
            following = text[mark.end() : mark.end() + REACH_AFTER].lstrip(" ")
            runs_on = following[:1].islower() and text[mark.start() - 1] != " "
            if runs_on or _ABBREVIATION.search(text, max(0, mark.start() - REACH_BEFORE), mark.end()):
                continue
        piece = text[start : mark.end()]
        if piece.strip():
            yield start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip())
        start = mark.end()
