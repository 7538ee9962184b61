"""Undoing what typesetting does to the words of a PDF page: line-end hyphens and nameless ligatures."""

import re
from contextlib import closing
from typing import Any

import pypdfium2.raw as raw

_COMPOUNDS = {"self", "non", "well", "third", "long", "short", "high", "low", "full", "half", "cross"}
_TEX_LIGATURES = {
    "\x0b": "ff",
    "\x0c": "fi",
    "\x0e": "ffi",
    "\x0f": "ffl",
    "\x1b": "ff",
    "\x1c": "fi",
    "\x1d": "fl",
    "\x1e": "ffi",
    "\x1f": "ffl",
}
_TEX_LIGATURE = re.compile(f"[{''.join(_TEX_LIGATURES)}](?=[a-z])")
THREE_LETTERS_WIDE = 0.72


def written_text(page: Any) -> str:
    r"""Return the text that a page's fonts draw.

    >>> import pypdfium2, tests.samples
    >>> written_text(pypdfium2.PdfDocument(tests.samples.pdf("con\ufb01dential termi-\nnation"))[0])
    'confidential termination'
    """
    with closing(page.get_textpage()) as letters:
        text = re.sub("\ufffe", lambda mark: _unnamed(letters, mark), letters.get_text_range())
    return rejoin(_TEX_LIGATURE.sub(lambda code: _TEX_LIGATURES[code[0]], text.replace("\r\n", "\n"))).strip()


def _unnamed(letters: Any, mark: re.Match[str]) -> str:
    r"""Keep a U+FFFE that is a hyphen; PDFium also gives it for a glyph with no name, most often "ffi".

    >>> import pypdfium2, tests.samples
    >>> letters = pypdfium2.PdfDocument(tests.samples.pdf("oWce oice"))[0].get_textpage()
    >>> [_unnamed(letters, mark) for mark in re.finditer("[Wi]", "oWce oice")]
    ['ffi', '�']
    """
    index = raw.FPDFText_GetCharIndexFromTextIndex(letters, mark.start())
    if index < 0 or raw.FPDFText_GetUnicode(letters, index) in (2, 0xFFFE):
        return mark[0]
    left, low, right, top = letters.get_charbox(index, loose=True)
    is_in_word = re.fullmatch("[A-Za-z].[a-z]", mark.string[mark.start() - 1 : mark.end() + 1])
    return "ffi" if is_in_word and right - left > THREE_LETTERS_WIDE * (top - low) else "�"


def rejoin(text: str) -> str:
    r"""Mend words broken at a line end, which PDFium marks with U+FFFE; a compound keeps its hyphen.

    >>> rejoin("termi\ufffenation by a third\ufffeparty, Anglo\ufffeFrench, co\ufffeop or co-op")
    'termination by a third-party, Anglo-French, co-op or co-op'
    """
    mended, *rest = text.split("\ufffe")
    for piece in rest:
        before, after = re.split(r"[^\w-]", mended[-40:])[-1], re.split(r"[^\w-]", piece[:40])[0]
        is_compound = f"{before}{after}" not in text and (
            f"{before}-{after}" in text
            or before.lower() in _COMPOUNDS
            or "-" in before
            or before[-1:].isdigit()
            or after[:1].isdigit()
            or after[:1].isupper() != before.isupper()
        )
        mended += "-" * (is_compound and len(before) > 0) + piece
    return mended
