"""The last step of every reader: from typeset text to what people would type."""

import re
import unicodedata

from docchat.workspace.secrets import without_keys

# Ligatures, fixed-width spaces, Kangxi radicals and Arabic letter shapes: typesetting that hides a word.
_TYPESET = re.compile("[\xa0\u2000-\u200a\u202f\u2f00-\u2fd5\ufb00-\ufb06\ufb50-\ufdef\ufe70-\ufefc]+")
_UNSEEN = re.compile("[\0-\x08\x0e-\x1f\xad\u200b\ufeff\ufffe\uffff]")


def tidy(text: str) -> str:
    r"""Make a page searchable as people type: NFC, plain letters, hyphens and spaces, and one kind of line end.

    >>> tidy("con\ufb01den\xadtial\r\n10\xa0m²\n")
    'confidential\n10 m²'
    """
    text = text.replace("\r\n", "\n")
    for line_end in "\r\v\f\u2028\u2029":
        text = text.replace(line_end, "\n")
    text = text.replace("\u2010", "-").replace("\u2011", "-")
    text = _TYPESET.sub(lambda run: unicodedata.normalize("NFKC", run[0]), _UNSEEN.sub("", text))
    return without_keys(unicodedata.normalize("NFC", text)).rstrip()
