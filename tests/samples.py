"""Builders of small files in each format, for tests and doctests. Each returns the file's bytes."""

import datetime
import io
import re
import struct
import zipfile
from email.message import EmailMessage
from xml.sax.saxutils import escape

SCAN = "<scan>"
"""Put this in a PDF page's text to cover the page with a grey picture."""
OOXML = "http://schemas.openxmlformats.org"
LINKS = f"{OOXML}/officeDocument/2006/relationships"
ODF = " ".join(
    f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "text", "table", "style")
)
ODF += ' xmlns:draw="urn:oasis:names:tc:opendocument:xmlns:drawing:1.0"'


def pdf(*pages, fields=None, comment=None):
    """Build a PDF with a page for each text; form fields and a comment go on the first."""
    objects = [
        "",
        "",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding<</BaseEncoding/WinAnsiEncoding/Differences[1/fi]>>>>",
    ]

    def add(source):
        """Add an object and return a reference to it."""
        objects.append(source)
        return f"{len(objects)} 0 R"

    widgets = [
        add(f"<</Subtype/Widget/FT/Tx/T({name})/V({value})/F 4/DA(/F 12 Tf)/Rect[72 {80 + 30 * n} 300 {99 + 30 * n}]>>")
        for n, (name, value) in enumerate((fields or {}).items())
    ]
    notes = widgets + ([add(f"<</Subtype/Text/Rect[9 9 30 30]/Contents({comment})>>")] if comment else [])
    kids = []
    for text in pages:
        stream = "q 612 0 0 792 0 0 cm BI/W 1/H 1/CS/G/BPC 8 ID \xee EI Q " if SCAN in text else ""
        text = text.replace(SCAN, "").translate({40: r"\(", 41: r"\)", 92: r"\\", 0xFB01: r"\001"})
        stream += "BT/F 12 Tf 14 TL 72 740 Td " + "".join(f"({line})'" for line in text.splitlines()) + " ET"
        content = add(f"<</Length {len(stream)}>>stream\n{stream}\nendstream")
        kids.append(
            add(
                f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>"
                f"/Contents {content}/Annots[{'' if kids else ' '.join(notes)}]>>"
            )
        )
    form = f"/AcroForm<</Fields[{' '.join(widgets)}]/DR<</Font<</F 3 0 R>>>>>>" if widgets else ""
    objects[:2] = f"<</Type/Catalog/Pages 2 0 R{form}>>", (f"<</Type/Pages/Count {len(kids)}/Kids[{' '.join(kids)}]>>")
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, source in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{source}\nendobj\n"
    trailer = f"trailer<</Size {len(objects) + 1}/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF"
    return (body + table + trailer).encode("cp1252")


def picture(text="", size=(640, 96), form="PNG"):
    """Build an image of a line of text; the form "PDF" makes it a scan."""
    from PIL import Image, ImageDraw

    image = Image.new("RGB", size, "white")
    ImageDraw.Draw(image).text((20, 24), text, fill="black", font_size=36)
    image.save(out := io.BytesIO(), form)
    return out.getvalue()


def zipped(parts):
    """Build a zip from names and contents."""
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return out.getvalue()


def unzipped(data):
    """Give a zip's names and contents."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    return {name: archive.read(name) for name in archive.namelist()}


def with_markup(data, markup):
    """Put XML in place of each @ in a zip's parts."""
    return zipped({name: content.replace(b"@", markup.encode()) for name, content in unzipped(data).items()})


def links(*pairs):
    """Write a relationships part from kinds and targets; the ids are r0, r1 and so on."""
    items = "".join(
        f'<Relationship Id="r{n}" Type="{LINKS}/{kind}" Target="{target}"/>' for n, (kind, target) in enumerate(pairs)
    )
    return f'<Relationships xmlns="{OOXML}/package/2006/relationships">{items}</Relationships>'


def office(main, content_type, parts):
    """Zip an Office file's parts, with the two that point to its main one."""
    types = (
        f'<Types xmlns="{OOXML}/package/2006/content-types"><Override PartName="/{main}" ContentType='
        f'"application/vnd.openxmlformats-officedocument.{content_type}.main+xml"/></Types>'
    )
    return zipped({"[Content_Types].xml": types, "_rels/.rels": links(("officeDocument", main)), **parts})


def body_xml(prefix, blocks):
    """Write strings as paragraphs and lists of rows as tables, in Word's (w) or PowerPoint's (a) XML."""

    def tag(name, inner):
        """Wrap XML in an element."""
        return f"<{prefix}:{name}>{inner}</{prefix}:{name}>"

    return "".join(
        tag("p", tag("r", tag("t", escape(block))))
        if isinstance(block, str)
        else tag(
            "tbl", "".join(tag("tr", "".join(tag("tc", body_xml(prefix, [cell])) for cell in row)) for row in block)
        )
        for block in blocks
    )


def docx(*blocks, header=None, footnote=None, endnote=None, comment=None):
    """Build a Word file; [-words-] are a tracked deletion and [+words+] an insertion."""
    body = body_xml("w", blocks)
    for mark, xml in {
        "[-": "</w:t></w:r><w:del><w:r><w:delText>",
        "[+": "</w:t></w:r><w:ins><w:r><w:t>",
        "-]": "</w:delText></w:r></w:del><w:r><w:t>",
        "+]": "</w:t></w:r></w:ins><w:r><w:t>",
    }.items():
        body = body.replace(mark, xml)
    parts = {"header": ("hdr", body_xml("w", [header]))} if header else {}
    for kind, text in {"footnote": footnote, "endnote": endnote, "comment": comment}.items():
        if text:
            body = body.replace("</w:p>", f'<w:r><w:{kind}Reference w:id="2"/></w:r></w:p>', 1)
            parts[f"{kind}s"] = (f"{kind}s", f'<w:{kind} w:id="2" w:author="Maria">{body_xml("w", [text])}</w:{kind}>')
    related = links(*((kind, f"{kind}.xml") for kind in parts))
    parts["document"] = "document", f"<w:body>{body}</w:body>".replace("<w:t>", '<w:t xml:space="preserve">')
    return office(
        "word/document.xml",
        "wordprocessingml.document",
        {
            "word/_rels/document.xml.rels": related,
            **{
                f"word/{name}.xml": f'<w:{root} xmlns:w="{OOXML}/wordprocessingml/2006/main">{inner}</w:{root}>'
                for name, (root, inner) in parts.items()
            },
        },
    )


def pptx(*slides, notes=None):
    """Build a presentation of grouped shapes, whose slides' file names run against their order."""
    spaces = f'xmlns:p="{OOXML}/presentationml/2006/main" xmlns:a="{OOXML}/drawingml/2006/main" xmlns:r="{LINKS}"'
    names = [f"slide{len(slides) - n}.xml" for n in range(len(slides))]
    order = "".join(f'<p:sldId id="{256 + n}" r:id="r{n}"/>' for n in range(len(slides)))
    parts = {
        "ppt/presentation.xml": f"<p:presentation {spaces}><p:sldIdLst>{order}</p:sldIdLst></p:presentation>",
        "ppt/_rels/presentation.xml.rels": links(*(("slide", f"slides/{name}") for name in names)),
    }
    for number, (name, blocks) in enumerate(zip(names, slides), 1):
        shapes = f"<p:grpSp><p:sp>{body_xml('a', blocks)}</p:sp></p:grpSp>"
        parts[f"ppt/slides/{name}"] = f"<p:sld {spaces}>{shapes}</p:sld>"
        if note := (notes or {}).get(number):
            parts[f"ppt/slides/_rels/{name}.rels"] = links(("notesSlide", f"../notes/{name}"))
            parts[f"ppt/notes/{name}"] = f"<p:notes {spaces}><p:sp>{body_xml('a', [note])}</p:sp></p:notes>"
    return office("ppt/presentation.xml", "presentationml.presentation", parts)


def excel_cell(name, value):
    """Write one cell; text that starts with = is a formula with no value, and with # an error."""
    if isinstance(value, datetime.date):
        return f'<c r="{name}" s="1"><v>{(value - datetime.date(1899, 12, 30)).days}</v></c>'
    if not isinstance(value, str):
        return "" if value is None else f'<c r="{name}"><v>{value}</v></c>'
    if value.startswith("="):
        return f'<c r="{name}"><f>{escape(value[1:])}</f><v/></c>'
    if value.startswith("#"):
        return f'<c r="{name}" t="e"><v>{value}</v></c>'
    return f'<c r="{name}" t="inlineStr"><is><t>{escape(value)}</t></is></c>'


def xlsx(**sheets):
    """Build a workbook from each sheet's rows."""
    space = f'xmlns="{OOXML}/spreadsheetml/2006/main" xmlns:r="{LINKS}"'
    listed = "".join(f'<sheet name="{name}" sheetId="{n + 1}" r:id="r{n}"/>' for n, name in enumerate(sheets))
    parts = {
        "xl/workbook.xml": f"<workbook {space}><sheets>{listed}</sheets></workbook>",
        "xl/_rels/workbook.xml.rels": links(*(("worksheet", f"{name}.xml") for name in sheets)),
        "xl/styles.xml": f'<styleSheet {space}><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/></cellXfs></styleSheet>',
    }
    for name, rows in sheets.items():
        data = "".join(
            f'<row r="{n}">' + "".join(excel_cell(f"{chr(65 + at)}{n}", cell) for at, cell in enumerate(row)) + "</row>"
            for n, row in enumerate(rows, 1)
        )
        parts[f"xl/{name}.xml"] = f"<worksheet {space}><sheetData>{data}</sheetData></worksheet>"
    return office("xl/workbook.xml", "spreadsheetml.sheet", parts)


def open_document(kind, body, styles=""):
    """Zip an OpenDocument file's parts."""
    return zipped(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{kind}",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document-content {ODF}><office:body><office:{kind}>{body}</office:{kind}>"
            "</office:body></office:document-content>",
            "styles.xml": f"<office:document-styles {ODF}>{styles}</office:document-styles>",
        }
    )


def odt(text, footer="", comment=""):
    """Build an OpenDocument text of one paragraph."""
    note = f"<office:annotation><text:p>{comment}</text:p></office:annotation>" * bool(comment)
    return open_document(
        "text", f"<text:p>{escape(text)}{note}</text:p>", f"<style:footer><text:p>{footer}</text:p></style:footer>"
    )


def ods(rows):
    """Build an OpenDocument spreadsheet of one sheet."""

    def cell(value):
        """Write one cell."""
        if str(value).startswith("="):
            return f'<table:table-cell table:formula="of:{value}"/>'
        return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>'

    data = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    return open_document("spreadsheet", f'<table:table table:name="Sheet1">{data}</table:table>')


def epub(html):
    """Build a book of one chapter."""
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container xmlns="urn:oasis:names:tc:opendocument:xmlns:container">'
            '<rootfiles><rootfile full-path="book.opf"/></rootfiles></container>',
            "book.opf": '<package xmlns="http://www.idpf.org/2007/opf"><manifest><item id="a" href="a.xhtml" '
            'media-type="application/xhtml+xml"/></manifest><spine><itemref idref="a"/></spine>'
            "</package>",
            "a.xhtml": f'<html xmlns="http://www.w3.org/1999/xhtml"><body>{html}</body></html>',
        }
    )


def eml(body, attachments=None):
    """Build an email with attachments given as names and bytes."""
    message = EmailMessage()
    message["From"], message["Subject"] = "maria@example.org", "Café terms"
    message.set_content(body, cte="base64")
    for name, data in (attachments or {}).items():
        message.add_attachment(data, "application", "octet-stream", filename=name)
        message.set_boundary("part")
    return message.as_bytes()


def biff(*records):
    """Build a stream of Excel 97 records from kinds and bodies."""
    return b"".join(struct.pack("<HH", kind, len(body)) + body for kind, body in records)


def doc(text, header=""):
    """Build a Word 97 file of one paragraph, in which [-words-] are a tracked deletion."""
    before, deleted, after = (re.split(r"\[-|-\]", text) + ["", ""])[:3]
    body, header = f"{before}{deleted}{after}\r".encode("cp1252"), f"{header}\r".encode("cp1252")
    main, table = bytearray(4096), bytearray(4096)
    struct.pack_into("<HH6xH20xH28xH12xIII", main, 0, 0xA5EC, 0xC1, 0x1204, 14, 22, len(body), 0, len(header))
    struct.pack_into("<H96xII", main, 0x98, 93, 32, 12)
    struct.pack_into("<II", main, 0x1A2, 0, 21)
    start, end = 1024 + len(before), 1024 + len(body + header)
    main[1024:end] = body + header
    struct.pack_into("<IIB11xBHB487xB", main, 3584, start, start + len(deleted), 10, 3, 0x0800, 1, 1)
    struct.pack_into("<BIII2xI13xIII", table, 0, 2, 16, 0, end - 1024, 0x40000800, 1024, end, 7)
    chain_end, free = 0xFFFFFFFE, 0xFFFFFFFF
    opening = struct.pack(
        "<8s16x5H10xII4x6I",
        bytes.fromhex("d0cf11e0a1b11ae1"),
        62,
        3,
        0xFFFE,
        9,
        6,
        1,
        1,
        4096,
        chain_end,
        0,
        chain_end,
        0,
        0,
    )
    chains = struct.pack("<18I", 0xFFFFFFFD, chain_end, *range(3, 10), chain_end, *range(11, 18), chain_end)
    directory = b"".join(
        struct.pack("<64sHBB3I36xIQ", name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, *place)
        for name, kind, *place in [
            ("Root Entry", 5, free, free, 1, chain_end, 0),
            ("WordDocument", 2, 2, free, free, 2, 4096),
            ("1Table", 2, free, free, free, 10, 4096),
        ]
    )
    sectors = opening.ljust(512, b"\xff"), chains.ljust(512, b"\xff"), directory.ljust(512, b"\0")
    return b"".join([*sectors, main, table])
