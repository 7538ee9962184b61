"""Builders of PDF pages with text and lines at chosen places, and of pieces of text laid out as typed."""

import re

import pypdfium2 as pdfium

from docchat.documents.readers.pdf.artwork import Drawing
from docchat.documents.readers.pdf.glyphs import Glyphs
from docchat.documents.readers.pdf.layout import lay_out
from docchat.documents.readers.pdf.pieces import Piece, in_rows

FONTS = {"F": "Helvetica", "B": "Helvetica-Bold", "X": "Helvetica"}
"""The font X draws letters but reports them as `to_unicode` says."""
PROSE = "The tenant shall pay the rent on the first day of each month, by transfer."


def text(words, x=72, y=700, size=10, font="F", style=""):
    """Draw lines of text downwards from a place; `style` is operators such as "1 g" for white."""
    lines = words.translate({40: r"\(", 41: r"\)", 92: r"\\"}).split("\n")
    return f"q BT {style} /{font} {size} Tf {1.2 * size} TL {x} {y} Td ({') Tj T* ('.join(lines)}) Tj ET Q "


def table(rows, xs=(72, 250, 330, 410), y=700, step=14, font="F"):
    """Draw rows of cells at given lefts."""
    return "".join(
        text(cell, x, y - step * number, font=font)
        for number, row in enumerate(rows)
        for x, cell in zip(xs, row)
        if cell
    )


def line(x, y, end_x, end_y):
    """Draw a thin line."""
    return f"0.5 w {x} {y} m {end_x} {end_y} l S "


def grid(xs, ys):
    """Draw a table's frame."""
    return "".join([line(x, ys[0], x, ys[-1]) for x in xs] + [line(xs[0], y, xs[-1], y) for y in ys])


def patch(x, y, width, height, grey=1, style=""):
    """Paint a rectangle; the style "/Clear gs" lets what is under it show."""
    return f"q {style} {grey} g {x} {y} {width} {height} re f Q "


def photo(x=0, y=0, width=612, height=792):
    """Place a grey picture."""
    return f"q {width} 0 0 {height} {x} {y} cm BI/W 1/H 1/CS/G/BPC 8 ID \xee EI Q "


def drawn(*pages, bookmarks=None, title="", to_unicode=None, form="", xfa="", page="", catalog=""):
    """Build a PDF from each page's operators. "/Form Do" draws `form`; `page` and `catalog` are more entries."""
    objects = ["", ""]

    def add(source):
        """Add an object and return a reference to it."""
        objects.append(source)
        return f"{len(objects)} 0 R"

    def stream(content, entries=""):
        """Add a stream."""
        return add(f"<<{entries}/Length {len(content)}>>stream\n{content}\nendstream")

    pairs = [f"<{ord(code):02x}> <{to.encode('utf-16-be').hex()}>" for code, to in (to_unicode or {}).items()]
    mapping = stream(f"begincmap {len(pairs)} beginbfchar {' '.join(pairs)} endbfchar endcmap")
    fonts = "".join(
        f"/{key}<</Type/Font/Subtype/Type1/BaseFont/{name}/Encoding/WinAnsiEncoding"
        f"{f'/ToUnicode {mapping}' * (key == 'X')}>>"
        for key, name in FONTS.items()
    )
    inner = stream(form, f"/Subtype/Form/BBox[0 0 612 792]/Resources<</Font<<{fonts}>>>>")
    resources = f"/Resources<</Font<<{fonts}>>/XObject<</Form {inner}>>/ExtGState<</Clear<</ca 0.3>>>>>>"
    kids = [
        add(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]{resources}/Contents {stream(each)}{page}>>")
        for each in pages
    ]
    following = "null"
    for name, number in reversed((bookmarks or {}).items()):
        following = add(f"<</Title({name})/Dest[{kids[number - 1]}/Fit]/Next {following}>>")
    if xfa:
        catalog += f"/NeedsRendering true/AcroForm<</Fields[]/XFA[(datasets) {stream(xfa)}]>>"
    objects[0] = f"<</Type/Catalog/Pages 2 0 R/Outlines<</First {following}>>{catalog}>>"
    objects[1] = f"<</Type/Pages/Count {len(kids)}/Kids[{' '.join(kids)}]>>"
    information = add(f"<</Title({title})>>")
    body, index = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, source in enumerate(objects, 1):
        index += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{source}\nendobj\n"
    trailer = f"trailer<</Size {len(objects) + 1}/Root 1 0 R/Info {information}>>\nstartxref\n{len(body)}\n%%EOF"
    return (body + index + trailer).encode("cp1252")


def xfa_data(**values):
    """Write the data of an XFA form."""
    fields = "".join(f"<{name}>{value}</{name}>" for name, value in values.items())
    space = 'xmlns:xfa="http://www.xfa.org/schema/xfa-data/1.0/"'
    return f"<xfa:datasets {space}><xfa:data><form>{fields}</form></xfa:data></xfa:datasets>"


def document(*pages, **options):
    """Open a PDF that `drawn` builds."""
    return pdfium.PdfDocument(drawn(*pages, **options))


def opened(operators, **options):
    """Give a page with its Glyphs and its Drawing."""
    page = document(operators, **options)[0]
    page.text_page = page.get_textpage()  # The glyphs need it to stay open.
    glyphs = Glyphs(page.text_page)
    glyphs.kept_open = page
    return page, glyphs, Drawing(page, glyphs.turn)


def typed(picture):
    """Make pieces of text as it is typed, in 10-point type 5 points a letter. Two spaces or more part pieces."""
    found = [
        (words, 700 - 12 * number)
        for number, row in enumerate(picture.split("\n"))
        for words in re.finditer(r"\S+(?: \S+)*", row)
    ]
    return [
        Piece(words[0], 5 * words.start(), 5 * words.end(), base, 10, start=order, end=order + 1)
        for order, (words, base) in enumerate(found)
    ]


def rows(picture):
    """Make rows of pieces of text as it is typed."""
    return in_rows(typed(picture))


def cells(picture):
    """Make a table's lines of text as it is typed, with a column for each 12 letters."""
    return [{int(piece.left // 60): [piece] for piece in row} for row in rows(picture)]


def lines(picture):
    """Lay out text as it is typed."""
    return lay_out(typed(picture))


def texts(found):
    """Reduce pieces or lines, in lists or a table's rows, to their text."""
    if isinstance(found, dict):
        return [" ".join(texts(pieces)) for _, pieces in sorted(found.items())]
    return found.text if hasattr(found, "text") else [texts(each) for each in found]
