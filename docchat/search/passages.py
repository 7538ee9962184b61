"""Cutting documents into passages that end where a paragraph or sentence does."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from docchat.documents import Document
from docchat.documents.markup import visible_text
from docchat.places import Place

LONGEST = 1_500
SHORTEST_CUT = 600
LARGEST_HTML = 20_000_000
_BREAKS = (("\n#", "\n\n"), (".\n", "。", "?\n", "!\n"), (". ", "? ", "! "), ("\n",), (" ", "，"))
_HEADING = re.compile(r"\n#{1,6} ([^\n]{1,100})")
_DEFINITION = re.compile(r"\n(?:class|def) (\w{1,100})")
_HASH_COMMENTS = (".py", ".pyi", ".rb", ".sh", ".yml", ".yaml", ".toml")


@dataclass(frozen=True)
class Hit:
    """A passage of a document, word for word. Its first and last lines may be parts of lines.

    >>> print(Hit("a.pdf", 3, 10, 14, "ninety days").place)
    a.pdf p.3:10-14
    """

    path: str
    page: int | None
    line: int
    end_line: int
    text: str

    @property
    def place(self) -> Place:
        """Where the passage is."""
        return Place(self.path, self.page, self.line, self.end_line)


def cut(text: str, start: int) -> int:
    r"""Find where the passage that begins at `start` should end.

    >>> text = "One more sentence. " * 100
    >>> cut(text, 0), text[:cut(text, 0)][-10:], cut("x" * 2000, 0)
    (1481, ' sentence.', 1500)
    """
    end = start + LONGEST
    if end >= len(text):
        return len(text)
    for marks in _BREAKS:
        if (found := max([text.rfind(mark, start + SHORTEST_CUT, end) for mark in marks])) >= 0:
            return found + 1
    return end


def passages(document: Document) -> Iterator[tuple[int | None, int, str, str]]:
    r"""Yield each passage's page, first line, text and the heading that it falls under.

    >>> _ = Path("a.md").write_text("\n# Rent\n" + "Pay on time.\n" * 150)
    >>> [(line, len(text), heading) for _, line, text, heading in passages(library.open("a.md"))]
    [(2, 1488, ''), (117, 467, 'Rent')]
    """
    heading = ""
    blocks = document.blocks()
    if document.kind == "html" and document.entry.size < LARGEST_HTML:
        source = "\n".join(block.text for block in blocks)
        blocks = Document(document.entry, "text", [visible_text(source)]).blocks()
    headings = _DEFINITION if document.path.endswith(_HASH_COMMENTS) else _HEADING
    is_table = document.kind == "sheets" or document.path.lower().endswith((".csv", ".tsv"))
    for page, line, text in blocks:
        if line == 1 and (is_table or document.titles):
            sheet = document.titles[page - 1] if page and document.titles else ""
            heading = f"{sheet} {text[:200].splitlines()[0]}" if is_table and text else sheet
        start = 0
        while start < len(text):
            end = cut(text, start)
            piece = text[start:end]
            if body := piece.strip():
                yield page, line + piece.count("\n", 0, piece.find(body[0])), body, heading
                if (page or end < len(text)) and (found := headings.findall("\n" + piece)):
                    heading = found[-1]
            start, line = end, line + piece.count("\n")
