"""From text to the words that are indexed and matched, the same way for documents and queries."""

import re
import unicodedata
from functools import lru_cache

from docchat.utils.text import UNSPACED

LONGEST_WORD = 30
_UNSPACED_RUN = re.compile(f"[{UNSPACED}]+")
# A capital that starts a new word inside a name such as parseReply or HTTPReply, with the letters after it.
_HUMP = re.compile(r"[A-Z](?:(?<=[a-z][A-Z])|(?<=[A-Z0-9][A-Z])(?=[a-z]{2}))[A-Za-z]*")
_HUMP_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_BROKEN = re.compile(r"-\n[ \t]*([^\W\d_]+)")
_WORD = re.compile(r"[^\W_]+")
_ACCENT = re.compile("[\u0300-\u036f\u00ad]")


def _word_before(text: str, end: int) -> str:
    """Return the letters and digits that lead up to a position.

    >>> _word_before("a camelCase", 7)
    'camel'
    """
    found = _WORD.match(text[max(0, end - LONGEST_WORD) : end][::-1])
    return found[0][::-1] if found else ""


@lru_cache(maxsize=4096)
def _parted(name: str) -> str:
    """Put spaces between the words of a name. Code uses the same few names again and again.

    >>> _parted("parseHTTPReply")
    'parse HTTP Reply'
    """
    return " ".join(_HUMP_PART.findall(name))


def _pairs(run: re.Match[str]) -> str:
    """Write a run of unspaced script as its characters and their overlapping pairs.

    >>> _UNSPACED_RUN.sub(_pairs, "通知期")
    ' 通 通知 知 知期 期 '
    """
    text = run[0]
    return " " + "".join([f"{one} {one}{two} " for one, two in zip(text, text[1:])]) + text[-1] + " "


def spell_out(text: str) -> str:
    r"""Rewrite text so that splitting it at punctuation gives every word that should find it.

    >>> spell_out("conﬁdential termi-\nnation, parseHTTPReply, Straße")
    'confidential termi-\nnation, parseHTTPReply, Strasse parse HTTP Reply termination'
    """
    if not text.isascii():
        text = _ACCENT.sub("", unicodedata.normalize("NFKD", text)).replace("ß", "ss")
        text = _UNSPACED_RUN.sub(_pairs, unicodedata.normalize("NFC", text))
    extras = [_parted(_word_before(text, hump.start()) + hump[0]) for hump in _HUMP.finditer(text)]
    if "-\n" in text:
        extras += [_word_before(text, broken.start()) + broken[1] for broken in _BROKEN.finditer(text)]
    return " ".join([text, *extras]) if extras else text


def words(text: str) -> list[str]:
    """List the words of text in lower case, without accents.

    >>> words("Café free_shipping, c++ 通知")
    ['cafe', 'free', 'shipping', 'c', '通', '通知', '知']
    """
    return _WORD.findall(spell_out(text).lower())


def is_unspaced(word: str) -> bool:
    """Tell whether a word is in a script such as Chinese.

    >>> is_unspaced("通知"), is_unspaced("notice")
    (True, False)
    """
    return bool(_UNSPACED_RUN.match(word))
