"""Undoing what typesetting does to words: line-end hyphens, nameless ligatures, and right-to-left order."""

import re

NAMELESS = "\ufffe"
"""What PDFium gives for a glyph that has no name."""
_COMPOUNDS = {"self", "non", "well", "third", "long", "short", "high", "low", "full", "half", "cross"}
_TEX_LIGATURES = dict(zip("\x0b\x0c\x0e\x0f\x1b\x1c\x1d\x1e\x1f", "ff fi ffi ffl ff fi fl ffi ffl".split()))
_TEX_LIGATURE = re.compile(f"[{''.join(_TEX_LIGATURES)}](?=[a-z])|(?<=[a-z])[\x0b\x1b]")
_SYMBOL_BULLETS = re.compile("[\uf0b7\uf0a7\uf0d8\uf076\uf0fc\uf06e\uf0a8]")
_BREAKS = re.compile("[\\s\0-\x1f]+")
_RTL = "\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
RIGHT_TO_LEFT = re.compile(f"[{_RTL}]")
_LTR_LETTER = re.compile(f"[^\\W\\d_{_RTL}]")
_LTR_RUN = re.compile(f"[$€£]?[^\\W{_RTL}](?:(?:[^\\W{_RTL}]|[.,:/@%-]|(?<=[A-Za-z]) (?=[A-Za-z0-9]))*[^\\W{_RTL}])?%?")
_RTL_RUN = re.compile(f"[{_RTL}](?:[{_RTL} ]*[{_RTL}])?")
_WORD_START = re.compile(r"[\w-]*")


def spelled_out(text: str) -> str:
    r"""Name TeX's ligatures and Word's bullets, pair surrogates, and make each other control code a space.

    >>> spelled_out("\uf0b7 o\x0ece\r\nhours")
    '• office hours'
    """
    text = _TEX_LIGATURE.sub(lambda code: _TEX_LIGATURES[code[0]], text)
    text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    return _BREAKS.sub(" ", _SYMBOL_BULLETS.sub("•", text)).strip()


def reads_leftwards(text: str) -> bool:
    """Tell whether most of a text's letters are of a right-to-left script.

    >>> reads_leftwards("שלום 12"), reads_leftwards("Say שלום to her")
    (True, False)
    """
    if text.isascii() or not RIGHT_TO_LEFT.search(text):
        return False
    return len(RIGHT_TO_LEFT.findall(text)) >= len(_LTR_LETTER.findall(text))


def in_reading_order(seen: str) -> str:
    """Turn a line's characters, as they stand from left to right, into the order in which they are read.

    >>> in_reading_order("1,200 " + "שכר"[::-1]) == "שכר 1,200"
    True
    """
    if seen.isascii():
        return seen
    if reads_leftwards(seen):
        return _LTR_RUN.sub(lambda run: run[0][::-1], seen)[::-1]
    return _RTL_RUN.sub(lambda run: run[0][::-1], seen)


def is_broken(line: str) -> bool:
    """Tell whether a line ends in the middle of a word.

    >>> is_broken("on termi-"), is_broken("as follows -")
    (True, False)
    """
    return line.endswith(("-", "\xad", "\u2010")) and line[-2:-1].isalnum()


def mended(line: str, following: str, page: str) -> str:
    """Join a line that ends in a hyphen to what follows. A compound keeps its hyphen; the page's text helps to tell.

    >>> mended("on termi-", "nation", ""), mended("a third-", "party", ""), mended("co-", "op", "the co-op")
    ('on termination', 'a third-party', 'co-op')
    >>> mended("short-", "and long-term", "")
    'short- and long-term'
    """
    before = _WORD_START.findall(line[-2::-1])[0][::-1]
    after = _WORD_START.findall(following)[0]
    if after in ("and", "or", "und", "oder"):  # As in "short- and long-term".
        return f"{line} {following}"
    is_compound = before + after not in page and (
        f"{before}-{after}" in page
        or before.lower() in _COMPOUNDS
        or "-" in before
        or before[-1:].isdigit()
        or after[:1].isdigit()
        or after[:1].isupper() != before.isupper()
    )
    if is_compound:
        return f"{line[:-1]}-{following}"
    return line[:-1] + following
