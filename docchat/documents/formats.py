"""Every format that docchat knows, declared once: its kind, how its bytes show it, and the function that reads it."""

from typing import NamedTuple


class Format(NamedTuple):
    """One format. The first whose signs a file shows is the one that it is read as.

    >>> [each.reader for each in FORMATS if each.kind == "notebook"]
    ['notebook.read_notebook']
    """

    kind: str
    reader: str
    """The function under docchat/documents/readers/ that takes the bytes and a Reading. Only a worker imports it."""
    signature: bytes
    """A verbose pattern for the file's first bytes, or with `within` for the name of one of its members."""
    extensions: str = ""
    """Files with these extensions are of this kind without the signature too, if their first bytes hold `hint`."""
    hint: bytes = b""
    within: str = ""
    """The kind of container, "zip" or "ole", that a file of this format is."""


_MARK = rb"(?:\xef\xbb\xbf)?\s*"
_IMAGE = rb"""\x89PNG | \xff\xd8\xff | GIF8[79]a..[\0-\xff]{0,20}\0 | RIFF....WEBP | II\*\0 | MM\0\* | BM....\0\0\0\0
            | \0...ftyp(?:hei|mif|avi)"""
_NOTEBOOK = rb"""\{\s*"(?:cells"\s*:\s*\[\s*\{.*"cell_type"|nbformat")"""
_MAILBOX = rb"From\ \S*+\ [^\r\n]*\d\d:\d\d[^\r\n]*+(?:\r?\n|\r)[\w-]++:"
_MAIL = rb"(?=[A-Z][\w-]*:\ )(?:[^\r\n]+\r?\n)*?(?i:MIME-Version:\ 1|Received:\ (?:from|by)\ )"
_XML_WORKBOOK = _MARK + rb"(?:<[?!][^>]*+>\s*)*+<(?:\w+:)?Workbook\b[^>]*office:spreadsheet"
_WEB_TABLE = rb"(?i)\A\W*<(?:[!?]|html|head|body|meta|style|table|div|p\b|h\d|br|font|link|title|center)"
_OTHER_ARCHIVE = rb"7z\xbc\xaf | Rar!\x1a | \x1f\x8b\x08 | BZh\d1AY | \xfd7zXZ | .{257}ustar[\0\ ][0\ ]"
_APPLE = rb"(?:[^/]+\.(?:pages|numbers|key)/)?(?:Index/Document\.iwa|Index\.zip|index\.apxl|buildVersionHistory\.plist)"
_OFFICE = rb"_rels/\.rels | \[Content_Types\]\.xml | mimetype | META-INF/(?:container|manifest)\.xml"
_PROGRAM = rb"META-INF/MANIFEST\.MF | AndroidManifest\.xml | [^/]+\.dist-info/WHEEL | [^/]+/data\.pkl"

FORMATS = (
    Format("pdf", "pdf_attachments.read_with_attachments", _MARK + rb"%PDF-\d", "pdf", rb"%PDF-\d"),
    Format("rtf", "office.prose.read_rtf", _MARK + rb"\{\\rtf"),
    Format("image", "picture.read_picture", _IMAGE),
    Format("markup sheets", "markup_sheets.read_markup_sheets", _XML_WORKBOOK, "xls xlsx", _WEB_TABLE),
    Format("html", "text.read_html", _MARK + rb"(?i:<!doctype\ html|<html)", "html htm xhtml"),
    Format("notebook", "notebook.read_notebook", _NOTEBOOK, "ipynb", rb"\A\W*\{"),
    Format("mbox", "mail.mbox.read_mbox", _MAILBOX, "mbox", rb"\A\W*From .*\n[\w-]+:"),
    Format("email", "mail.eml.read_eml", _MAIL, "eml", rb"\A\W*(?:From .*\n)?[\w-]+:"),
    Format("msg", "mail.outlook.read_msg", rb"__properties_version1\.0", within="ole"),
    Format("ole", "office.kinds.read_ole", rb"\xd0\xcf\x11\xe0"),
    Format("apple", "closed.refuse_apple", _APPLE, within="zip"),
    Format("office", "office.kinds.read_package", _OFFICE, within="zip"),
    Format("program", "closed.refuse_program", _PROGRAM, within="zip"),
    Format("zip", "archive.read_zip", rb"PK\x03\x04 | PK\x05\x06"),
    Format("archive", "closed.refuse_archive", _OTHER_ARCHIVE),
    Format("pst", "closed.refuse_outlook_store", rb"!BDN....S[MO]"),
    Format("text", "text.read_text", b""),
)
