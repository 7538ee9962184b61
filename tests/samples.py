"""Builders of small files in each format, for tests and doctests. Each returns the file's bytes."""

import datetime
import io
import re
import struct
import zipfile
from email.message import EmailMessage
from types import SimpleNamespace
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


def doc(text, header="", setting=0x0800):
    """Build a Word 97 file of one paragraph, in which [-words-] have a setting: by default, a tracked deletion."""
    before, deleted, after = (re.split(r"\[-|-\]", text) + ["", ""])[:3]
    body, header = f"{before}{deleted}{after}\r".encode("cp1252"), f"{header}\r".encode("cp1252")
    main, table = bytearray(4096), bytearray(4096)
    struct.pack_into("<HH6xH20xH28xH12xIII", main, 0, 0xA5EC, 0xC1, 0x1204, 14, 22, len(body), 0, len(header))
    struct.pack_into("<H96xII", main, 0x98, 93, 32, 12)
    struct.pack_into("<II", main, 0x1A2, 0, 21)
    start, end = 1024 + len(before), 1024 + len(body + header)
    main[1024:end] = body + header
    struct.pack_into("<IIB11xBHB487xB", main, 3584, start, start + len(deleted), 10, 3, setting, 1, 1)
    struct.pack_into("<BIII2xI13xIII", table, 0, 2, 16, 0, end - 1024, 0x40000800, 1024, end, 7)
    return ole({"WordDocument": bytes(main), "1Table": bytes(table)})


def ole(streams):
    """Build an OLE file from paths and bytes. Small streams go in sectors of 64 bytes, inside the root's stream."""
    end, free = 0xFFFFFFFE, 0xFFFFFFFF
    large, small = SimpleNamespace(size=512, data=b"", links=[]), SimpleNamespace(size=64, data=b"", links=[])

    def store(space, data):
        """Chain bytes into sectors, and return the first one's number."""
        first, count = len(space.links), -(-len(data) // space.size)
        space.data += data.ljust(count * space.size, b"\0")
        space.links += [*range(first + 1, first + count), end][:count]
        return first if count else end

    def numbers(values):
        """Pack sector numbers into whole sectors."""
        return struct.pack(f"<{len(values)}I", *values) + b"\xff" * (-4 * len(values) % 512)

    folders = {"/".join(path.split("/")[:n]) for path in streams for n in range(1, path.count("/") + 1)}
    paths = ["", *sorted({*streams, *folders}, key=lambda path: (len(path), path.upper()))]
    starts = {path: store(large if len(data) >= 4096 else small, data) for path, data in streams.items()}
    starts[""], directory = store(large, small.data), b""
    for number, path in enumerate(paths):
        parent, _, name = path.rpartition("/")
        later = [(n, each.rpartition("/")[0]) for n, each in enumerate(paths) if n > number]
        sibling = next((n for n, owner in later if owner == parent and path), free)
        child = next((n for n, owner in later if owner == path), free)
        kind, size = (2, len(streams[path])) if path in streams else (1, 0) if path else (5, len(small.data))
        title = (name or "Root Entry").encode("utf-16-le")
        fields = title, len(title) + 2, kind, 1, free, sibling, child, starts.get(path, 0), size
        directory += struct.pack("<64sHBB3I36xIQ", *fields)
    small_links = numbers(small.links)
    places = store(large, directory), 0, 4096, store(large, small_links), len(small_links) // 512, end, 0
    tables = len(large.links) // 127 + 1
    header = struct.pack("<8s16x5H10x8I", bytes.fromhex("d0cf11e0a1b11ae1"), 62, 3, 0xFFFE, 9, 6, tables, *places)
    header += numbers(range(len(large.links), len(large.links) + tables))
    return header[:512] + large.data + numbers(large.links + [0xFFFFFFFD] * tables)


def msg_streams(subject, body, attachments=None, html=None, rtf=None, header_size=32):
    """Give an Outlook message's streams. An attachment that is a dict of streams is an attached message."""
    sent = int((datetime.datetime(2025, 3, 3, 9) - datetime.datetime(1601, 1, 1)).total_seconds()) * 10**7
    to = "__recip_version1.0_#00000000/"
    texts = {("", 0x37): subject, ("", 0x1000): body, ("", 0xC1A): "Ines", ("", 0x5D01): "ines@example.org"}
    texts |= {(to, 0x3001): "Otto", (to, 0x39FE): "otto@example.org"}
    streams = {"__properties_version1.0": bytes(header_size) + struct.pack("<HH4xQ", 0x40, 0x39, sent)}
    streams |= {"__substg1.0_10130102": (html or "").encode(), "__substg1.0_10090102": rtf or b""}
    for number, (name, content) in enumerate((attachments or {}).items()):
        folder = f"__attach_version1.0_#{number:08X}/"
        texts[folder, 0x3707] = name
        if isinstance(content, dict):
            streams |= {f"{folder}__substg1.0_3701000D/{path}": data for path, data in content.items()}
        else:
            streams[f"{folder}__substg1.0_37010102"] = content
    for (folder, tag), text in texts.items():
        streams[f"{folder}__substg1.0_{tag:04X}001F"] = text.encode("utf-16-le")
    return streams


def msg(*parts, **options):
    """Build an Outlook message, from what `msg_streams` takes."""
    return ole(msg_streams(*parts, **options))


def mbox(*messages):
    """Build a mailbox from messages' bytes."""
    return b"".join(b"From - Mon Mar  3 09:00:00 2025\n%s\n" % message for message in messages)


def pdf_with_files(data, files):
    """Attach files to a PDF."""
    import pypdfium2

    document = pypdfium2.PdfDocument(data)
    for name, content in files.items():
        document.new_attachment(name).set_data(content)
    document.save(out := io.BytesIO())
    return out.getvalue()


def xml_workbook(**sheets):
    """Build a workbook in Excel 2003's XML from each sheet's rows."""
    space = "urn:schemas-microsoft-com:office:spreadsheet"
    source = f'<?xml version="1.0"?>\n<Workbook xmlns="{space}" xmlns:ss="{space}">'
    for name, rows in sheets.items():
        source += f'<Worksheet ss:Name="{name}"><Table>'
        for row in rows:
            kinds = ["String" if isinstance(value, str) else "Number" for value in row]
            cells = (f'<Cell><Data ss:Type="{kind}">{value}</Data></Cell>' for kind, value in zip(kinds, row))
            source += f"<Row>{''.join(cells)}</Row>"
        source += "</Table></Worksheet>"
    return f"{source}</Workbook>".encode()


def word_file(body, **parts):
    """Build a Word file from the XML of its body, and of parts such as its styles and numbering."""
    space = f'xmlns:w="{OOXML}/wordprocessingml/2006/main"'
    files = {f"word/{name}.xml": f"<w:{name} {space}>{inner}</w:{name}>" for name, inner in parts.items()}
    files["word/document.xml"] = f"<w:document {space}><w:body>{body}</w:body></w:document>"
    files["word/_rels/document.xml.rels"] = links(*((name, f"{name}.xml") for name in parts))
    return office("word/document.xml", "wordprocessingml.document", files)


def numbered_docx(paragraphs, lists):
    """Build a Word file from (list, level, text). `lists` has each one's overrides; no list means list 1's style."""
    levels = "".join(
        f'<w:lvl w:ilvl="{n}"><w:start w:val="1"/><w:numFmt w:val="decimal"/><w:lvlText w:val="{label}"/></w:lvl>'
        for n, label in enumerate(["%1.", "%1.%2"])
    )
    numbering = f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
    for name, overrides in lists.items():
        numbering += f'<w:num w:numId="{name}"><w:abstractNumId w:val="0"/>{overrides}</w:num>'
    body = ""
    for name, level, text in paragraphs:
        listed = f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{name}"/></w:numPr>' if name else ""
        body += f'<w:p><w:pPr><w:pStyle w:val="Clause"/>{listed}</w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>'
    style = '<w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr>'
    styles = f'<w:style w:type="paragraph" w:styleId="Clause">{style}</w:style>'
    return word_file(body, numbering=numbering, styles=styles)
