"""From bytes in any common encoding to text."""

import codecs
import os
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

SAMPLE_BYTES = 1 << 16
UNSURE = 0.15
MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_MARKS = tuple(MARKS)
_ASCII = bytes(range(128))
_SUPERSETS = {
    "iso8859-1": "cp1252",
    "ascii": "cp1252",
    "shift_jis": "cp932",
    "shift_jis_2004": "cp932",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "euc_kr": "cp949",
}
_COMMON = [
    *(f"cp{page}" for page in (*range(1250, 1258), 850, 866, 874, 932, 949)),
    "gb18030",
    "big5",
    "euc-jp",
    "koi8-r",
    "koi8-u",
    "iso8859-2",
    "iso8859-5",
    "iso8859-7",
    "mac-roman",
]
# How other encodings look when read as cp1252: runs of accents, or symbols and word-final accents in words.
_NOT_WESTERN = r"[À-ÿ]{4}|[^\0-\x7f]{2}[¡-ª¬¯-³¶-º¼-¿]|[^\W\d][¡£¥¦¯³¹¼¾¿ˆ‰‹›ŽŸ†‡ƒ„ìù][a-zß-ÿ]|\ufffd"
_DECLARED = rb"""(?i)(?:charset|coding)[=:] ?["']?((?:iso|win|cp|koi|gb|big|shi|euc)[\w-]+)"""


def unicode_form(data: bytes) -> tuple[str | None, int]:
    """Name the encoding that a BOM or UTF-16's zero bytes give away, if any, and the BOM's length.

    >>> unicode_form("ok".encode("utf-8-sig")), unicode_form("ok".encode("utf-16-be")), unicode_form(b"ok")
    (('utf-8', 3), ('utf-16-be', 0), (None, 0))
    """
    if data.startswith(_MARKS):
        return next((codec, len(mark)) for mark, codec in MARKS.items() if data.startswith(mark))
    if 0 not in data:
        return None, 0
    sample = data[:4096]
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    likely = ("utf-16-le", "utf-16-be") if odd > even else ("utf-16-be", "utf-16-le")
    for codec in (*likely, "utf-32-le", "utf-32-be"):
        text = codecs.getincrementaldecoder(codec)("replace").decode(sample)
        letters = "".join(text.split())
        # Any two bytes make some Chinese character, so ask for the spaces or line ends that prose has too.
        if letters.isprintable() and "\ufffd" not in text and (len(letters) < len(text) or text.isascii()):
            return (codec, 0) if text else (None, 0)
    return None, 0


def is_mostly_utf8(data: bytes) -> bool:
    r"""Tell whether sound UTF-8 characters well outnumber bad bytes; a long sample may end in mid-character.

    >>> is_mostly_utf8("é à".encode() + b"\xff"), is_mostly_utf8(b"caf\xe9")
    (True, False)
    """
    text = codecs.getincrementaldecoder("utf-8")("replace").decode(data, len(data) < SAMPLE_BYTES)
    bad = text.count("\ufffd") - data.count("\ufffd".encode())
    return len(text) - len(text.encode("ascii", "ignore")) >= 3 * bad


def byte_encoding(data: bytes) -> str:
    r"""Name the encoding of bytes that are neither UTF-16 nor UTF-32; a few bad bytes leave UTF-8 as it is.

    >>> byte_encoding("Die schöne Frau zahlt 15 €".encode("cp1252")), byte_encoding("é à".encode() + b"\xff.")
    ('cp1252', 'utf-8')
    >>> byte_encoding("契約は九十日前の通知で終了します。".encode("iso2022_jp"))
    'iso2022_jp'
    """
    if data.isascii():
        return "iso2022_jp" if b"\x1b$B" in data else "utf-8"
    if is_mostly_utf8(data):
        return "utf-8"
    start = max(0, len(data) - len(data.lstrip(_ASCII)) - 1024)
    sample = data[start : start + SAMPLE_BYTES]
    for guess in _guesses(data[:2048], sample):
        with suppress(LookupError, UnicodeError):
            codec = codecs.lookup(guess).name
            codec = _SUPERSETS.get(codec, codec)
            if b"ok\n".decode(codec) == "ok\n" and codecs.getincrementaldecoder(codec)().decode(sample):
                return codec
    return "latin-1"


def _guesses(opening: bytes, sample: bytes) -> Iterator[str]:
    """Yield likely encodings: one that the file declares, then chardet's, with the commonest favoured.

    >>> next(_guesses(b'<meta charset="koi8-r">', b"")), next(_guesses(b"", "price £5".encode("cp1252")))
    ('koi8-r', 'cp1252')
    """
    if declared := re.search(_DECLARED, opening):
        yield declared[1].decode()
    import chardet

    ranked = chardet.detect_all(sample, ignore_threshold=True, include_encodings=_COMMON)
    best = ranked[0]["confidence"]
    western = max((each["confidence"] for each in ranked if each["encoding"] == "Windows-1252"), default=0)
    # On a few accents chardet is all but guessing, and such files are mostly from Western Windows.
    is_open = best < UNSURE or western > 0.9 * best
    if is_open and not re.search(_NOT_WESTERN, sample.decode("cp1252", "replace")):
        yield "cp1252"
    yield from (each["encoding"] or "cp1252" for each in ranked)


def decode(data: bytes) -> tuple[str, str]:
    r"""Return the text, with its line ends and without a BOM, and the codec that writes the bytes back.

    >>> text, codec = decode(b"\xfe\xff\0o\0k\0\r\0\n")
    >>> text, text.encode(codec)
    ('ok\r\n', b'\xfe\xff\x00o\x00k\x00\r\x00\n')
    >>> decode(b"\xef\xbb\xbfok"), decode("éàè".encode() + b"\xff")[1]
    (('ok', 'utf-8-sig'), 'latin-1')
    """
    codec, mark = unicode_form(data)
    codec = codec or byte_encoding(data)
    try:
        return data[mark:].decode(codec), _with_mark(codec) if mark else codec
    except UnicodeError:
        return data.decode("latin-1"), "latin-1"  # The one codec that loses no byte of a damaged file.


@cache
def _with_mark(codec: str) -> str:
    r"""Name a codec that writes a BOM first, registering the big-endian ones that Python lacks.

    >>> _with_mark("utf-16-le"), b"\xfe\xff\0o".decode(_with_mark("utf-16-be"))
    ('utf-16', 'o')
    """
    if not codec.endswith("-be"):
        return "utf-8-sig" if codec == "utf-8" else codec[:6]
    name, reader = f"{codec}-sig", codecs.lookup(codec[:6])
    info = codecs.CodecInfo(
        lambda text, errors="strict": (f"\ufeff{text}".encode(codec, errors), len(text)),
        reader.decode,
        incrementaldecoder=reader.incrementaldecoder,
        name=name,
    )
    codecs.register(lambda asked: info if asked.replace("_", "-") == name else None)
    return name


def sniff_encoding(real_path: str | os.PathLike[str]) -> str:
    """Name the codec with which to stream a file; it drops a BOM by itself.

    >>> _ = Path("late.csv").write_text("a,b\\n" * 50_000 + "Müller,Köln für 15 €\\n", "cp1252")
    >>> _ = Path("wide.csv").write_text("a,b", "utf-16")
    >>> sniff_encoding("sales.csv"), sniff_encoding("late.csv"), sniff_encoding("wide.csv")
    ('utf-8', 'cp1252', 'utf-16')
    """
    with open(real_path, "rb") as file:
        data = file.read(SAMPLE_BYTES)
        codec, mark = unicode_form(data)
        if codec:
            return _with_mark(codec.replace("-be", "-le")) if mark else codec
        while data.isascii() and b"\x1b$B" not in data and (more := file.read(SAMPLE_BYTES)):
            data = more
        return byte_encoding(data + file.read(SAMPLE_BYTES))


def to_text(data: bytes, codec: str | None = None) -> str:
    r"""Decode bytes for reading: in NFC, with "\n" for every kind of line end, and never failing.

    >>> to_text("Cafe\u0301\r\none\rtwo".encode()), to_text(b"o\0k", "utf-16-le")
    ('Café\none\ntwo', 'o�')
    """
    try:
        text = data.decode(codec or "utf-8", "replace" if codec else "strict")
        if not codec and "\x1b" in text:
            text = data.decode(byte_encoding(data), "replace")
    except UnicodeError:
        text = data.decode(byte_encoding(data), "replace")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text)
