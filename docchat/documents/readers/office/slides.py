"""PowerPoint: a page for each slide in the order shown, with its charts, diagrams, notes and comments."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from docchat.documents.document import Unreadable
from docchat.documents.outlines.front import opening_date
from docchat.documents.readers.base import Extracted
from docchat.documents.readers.composer import Composer
from docchat.documents.readers.office.charts import chart_rows
from docchat.documents.readers.office.package import Package, attribute, paragraphs


def read_slides(package: Package) -> Extracted:
    r"""Read a presentation.

    >>> deck = read_slides(Package(samples.pptx(["Plan", [["Q1", "40"]]], ["Risks"], notes={2: "Be brief"})))
    >>> deck.pages, [section.title for section in deck.structure.sections]
    (['Plan\nQ1 | 40', 'Risks\nNotes: Be brief'], ['Plan', 'Risks'])
    """
    main = package.main_part()
    parts = package.related(main, "slide")
    order = package.xml(main).iterfind("{*}sldIdLst/{*}sldId")
    slides = [parts.get(attribute(each, "id"), "") for each in order]
    composer = Composer(paged=True)
    for number, part in enumerate(slides, 1):
        slide = package.xml(part)
        lines = [*paragraphs(slide), *_related_lines(package, part)]
        composer.new_page(_slide_title(slide) or next(iter(lines), f"Slide {number}"))
        composer.add_prose("\n".join(lines))
        if not lines and (package.related(part, "image") or not package.read(part)):
            composer.gaps.append(f"p.{number} has no text")
    pages = composer.pages
    if composer.gaps and not any(pages):
        raise Unreadable("has no text on its slides: export it as a PDF for OCR to read.", "no text")
    if not pages or not pages[0]:
        return composer.finished("slides", package.stated("title"))
    return composer.finished("slides", composer.sections[0].title, opening_date(pages[0]))


def _slide_title(slide: Element) -> str:
    """Give the text of a slide's title box, wherever that comes among its shapes.

    >>> from xml.etree.ElementTree import fromstring
    >>> _slide_title(fromstring("<s><sp><p><t>7</t></p></sp><sp><ph type='title'/><p><t>Plan</t></p></sp></s>"))
    'Plan'
    """
    for shape in slide.iterfind(".//{*}sp"):
        if any(place.get("type") in ("title", "ctrTitle") for place in shape.iterfind(".//{*}ph")):
            return " ".join(paragraphs(shape))
    return ""


def _related_lines(package: Package, part: str) -> Iterator[str]:
    """Yield the text of a slide's diagrams, charts, notes and comments.

    >>> list(_related_lines(Package(samples.pptx(["Plan"], notes={1: "Smile"})), "ppt/slides/slide1.xml"))
    ['Notes: Smile']
    """
    for drawing in map(package.xml, package.related(part, "diagramData", "chart").values()):
        yield from paragraphs(drawing)
        yield from chart_rows(drawing)
    for notes in package.related(part, "notesSlide").values():
        # A notes page also has the slide's picture, its number and the date.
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
