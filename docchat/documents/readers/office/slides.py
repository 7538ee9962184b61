"""PowerPoint: a page for each slide in the order shown, with its charts, diagrams, notes and comments."""

from collections.abc import Iterator

from docchat.documents.document import Unreadable
from docchat.documents.readers.base import Extracted
from docchat.documents.readers.office.charts import chart_rows
from docchat.documents.readers.office.package import Package, attribute, paragraphs


def read_slides(package: Package) -> Extracted:
    r"""Read a presentation.

    >>> from tests.samples import pptx
    >>> read_slides(Package(pptx(["Plan", [["Q1", "40"]]], ["Risks"], notes={2: "Be brief"}))).pages
    ['Plan\nQ1 | 40', 'Risks\nNotes: Be brief']
    """
    main = package.main_part()
    parts = package.related(main, "slide")
    order = package.xml(main).iterfind("{*}sldIdLst/{*}sldId")
    slides = [parts.get(attribute(slide, "id"), "") for slide in order]
    pages = ["\n".join(_slide_lines(package, part)) for part in slides]
    gaps = [
        f"p.{number} has no text"
        for number, (part, text) in enumerate(zip(slides, pages), 1)
        if not text and (package.related(part, "image") or not package.read(part))
    ]
    if gaps and not any(pages):
        raise Unreadable("has no text on its slides: export it as a PDF for OCR to read.", "no text")
    return Extracted("slides", pages, True, gaps)


def _slide_lines(package: Package, part: str) -> Iterator[str]:
    """Yield all that belongs to one slide.

    >>> from tests.samples import pptx
    >>> list(_slide_lines(Package(pptx(["Plan"], notes={1: "Smile"})), "ppt/slides/slide1.xml"))
    ['Plan', 'Notes: Smile']
    """
    yield from paragraphs(package.xml(part))
    for drawing in map(package.xml, package.related(part, "diagramData", "chart").values()):
        yield from paragraphs(drawing)
        yield from chart_rows(drawing)
    for notes in package.related(part, "notesSlide").values():
        shapes = [
            shape
            for shape in package.xml(notes).iterfind(".//{*}sp")
            if all(ph.get("type", "body") == "body" for ph in shape.iterfind(".//{*}ph"))
        ]
        if text := "\n".join(line for shape in shapes for line in paragraphs(shape)):
            yield f"Notes: {text}"
    for comments in map(package.xml, package.related(part, "comments").values()):
        for text in (*paragraphs(comments), *(each.text or "" for each in comments.iterfind("*/{*}text"))):
            yield f"Comment: {text}"
