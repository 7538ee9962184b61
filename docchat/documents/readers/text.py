"""Text files and web pages that lie inside another file. Those in the folder itself need no reader."""

from docchat.documents.markup import flowed_text
from docchat.documents.outlines.plain import plain_structure, syntax_of
from docchat.documents.outlines.rows import barred_tables
from docchat.documents.readers.base import Extracted, Reading
from docchat.documents.readers.tidy import tidy
from docchat.documents.structure import Structure
from docchat.documents.textfile import whole_text


def read_text(data: bytes, reading: Reading) -> Extracted:
    """Read a text file as it stands.

    >>> read_text(b"# Minutes", Reading(name="a.md")).structure.title
    'Minutes'
    """
    text = tidy(whole_text(data, ""))
    syntax = syntax_of(reading.name, "text")
    if syntax is None:
        return Extracted("text", [text])
    return Extracted("text", [text], structure=plain_structure(text, syntax, text.count("\n") + 1))


def read_html(data: bytes, reading: Reading) -> Extracted:
    """Read the words that a web page shows.

    >>> read_html(b"<h1>Fees</h1><p>Due in <b>May</b>", Reading()).pages
    ['Fees\\nDue in May']
    """
    text = tidy(flowed_text(whole_text(data, "")))
    return Extracted("html", [text], structure=Structure(tables=barred_tables(text)))
