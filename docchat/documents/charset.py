"""From bytes in any common encoding to text. chardet names the encoding, and nothing second-guesses it."""

import os
import unicodedata

SAMPLE_BYTES = 1 << 16
STEP_BYTES = 1 << 12
"""chardet weighs only a sample's first 16 KB, so a sample must start close to the first accent."""
# Among all that chardet knows, a short file's one pound sign would as likely be a letter of a DOS code page.
ENCODINGS = (
    "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be "
    "cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 cp1258 cp874 cp866 mac-roman "
    "iso8859-2 iso8859-5 iso8859-7 koi8-r koi8-u cp932 euc_jis_2004 iso2022_jp_2 cp949 gb18030 big5hkscs"
).split()
_PLAIN = b"\t\n\r" + bytes(range(0x20, 0x7F))


def encoding_of(data: bytes) -> str:
    """Name the codec of some bytes. ASCII counts as UTF-8, so that any letter can be added to it.

    >>> encoding_of("Die schöne Frau zahlt 15 €".encode("cp1252")), encoding_of(b"plain")
    ('cp1252', 'utf-8')
    """
    import chardet

    found = chardet.detect(data, max_bytes=len(data) + 1, compat_names=False, include_encodings=ENCODINGS)["encoding"]
    if found is None or found == "ascii":
        return "utf-8"
    return found


def is_wide(codec: str) -> bool:
    """Tell whether a codec spends several bytes on every character, so that its text is full of zero bytes.

    >>> is_wide("utf-16-le"), is_wide("utf-8")
    (True, False)
    """
    return codec.startswith(("utf-16", "utf-32"))


def decode(data: bytes) -> tuple[str, str]:
    r"""Give the text, with its own line ends and without a byte order mark, and its codec.

    The bytes can be written back as they were only if encoding the text gives them again.

    >>> decode(b"\xef\xbb\xbfok\r\n")
    ('ok\r\n', 'utf-8-sig')
    """
    codec = encoding_of(data)
    return data.decode(codec, "replace"), codec


def sniff_encoding(real_path: str | os.PathLike[str]) -> str:
    r"""Name the codec with which to stream a file, from its first stretch that is not plain ASCII.

    >>> _ = Path("late.csv").write_text("a,b\n" * 50_000 + "Иванов,город Москва\n" * 50, "cp1251")
    >>> sniff_encoding("sales.csv"), sniff_encoding("late.csv")
    ('utf-8', 'cp1251')
    """
    with open(real_path, "rb") as file:
        sample = opening = file.read(STEP_BYTES)
        while sample and sample.isascii():
            sample = file.read(STEP_BYTES)
        return encoding_of(sample + file.read(SAMPLE_BYTES) or opening)


def to_text(data: bytes, codec: str | None = None) -> str:
    r"""Decode bytes for reading: in NFC, with "\n" for every kind of line end, and never failing.

    >>> to_text("Cafe\u0301\r\none\rtwo".encode()), to_text(b"o\0k", "utf-16-le")
    ('Café\none\ntwo', 'o�')
    """
    # Plain bytes read alike in every codec. Given them, chardet would spend 0.4 ms on guessing their language.
    if not codec and data.translate(None, _PLAIN):
        codec = encoding_of(data)
    text = data.decode(codec or "utf-8", "replace")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text)
