"""Readies a docx for anydoc, which would drop symbols, form fields and rows that lie in content controls."""

import re
from xml.sax.saxutils import escape

from docchat.documents.readers.base import raised
from docchat.documents.readers.office.package import Package

_SYMBOLS = {
    "symbol": dict(
        zip(
            "abcdefghiklmnopqrstuwxyzDFGLPQSWY£¥¬®°±³´·¸¹»ÒÓÔ<>=+-%",
            "αβχδεφγηικλµνοπθρστυωξψζΔΦΓΛΠΘΣΩΨ≤∞←→°±≥×•÷≠≈®©™<>=+-%",
        )
    ),
    "wingdings": dict(zip("oq¨xýþûüàè", "☐☐☐☒☒☑✗✓→→")),
    "wingdings 2": dict(zip("£RSTOP", "☐☑☒☒✗✓")),
}
_CONTROL = re.compile(r"</?w:sdt(?:Content)?>|<w:(sdtPr|sdtEndPr)>.*?</w:\1>", re.DOTALL)
_CONTROLLED_CELLS = re.compile(r"</w:t[rc]>\s*</w:sdtContent>")
_FIELD = re.compile(r"<w:fldChar\b[^>]*>\s*<w:ffData>.*?</w:ffData>", re.DOTALL)
_RAISED = re.compile(r'(<w:vertAlign w:val="superscript" ?/>(?:<[^>]*/>)*</w:rPr><w:t\b[^>]*>)([^<]+)')
_POINT = re.compile(r'<c:pt idx="(\d{1,4})"|</c:(?:num|str)Cache>')


def amend_docx(package: Package) -> bytes:
    """Return the file with whatever anydoc would miss written as plain runs of text.

    >>> from tests.samples import docx, with_markup
    >>> data = with_markup(docx("12@34"), "</w:t><w:noBreakHyphen/><w:t>")
    >>> b"<w:t>-</w:t>" in amend_docx(Package(data))
    True
    """
    main = package.main_part()
    changes = {}
    for parts, amend in (
        ([main, *package.related(main, "footnotes", "endnotes").values()], _spelled_out),
        (list(package.related(main, "chart").values()), _without_gaps),
    ):
        for part in parts:
            # Bytes that are not UTF-8 pass through unchanged.
            source = package.read(part).decode(errors="surrogateescape")
            changes[part] = amend(source).encode(errors="surrogateescape")
    return package.rewritten(changes)


def _spelled_out(source: str) -> str:
    """Rewrite the XML of a body or of its notes.

    >>> _spelled_out('<w:sdt><w:sdtPr>x</w:sdtPr><w:sdtContent><w:tr></w:tr></w:sdtContent></w:sdt>')
    '<w:tr></w:tr>'
    """
    if _CONTROLLED_CELLS.search(source):
        source = _CONTROL.sub("", source)
    source = re.sub(r"<w:noBreakHyphen ?/>", "<w:t>-</w:t>", source)
    source = re.sub(r"<w:sym [^>]*/>", lambda tag: f"<w:t>{escape(_symbol(tag[0]))}</w:t>", source)
    source = _RAISED.sub(lambda run: run[1] + raised(run[2]), source)
    return _FIELD.sub(lambda field: f"<w:t>{_choice(field[0])}</w:t>{field[0]}", source)


def _symbol(tag: str) -> str:
    """Give the character that a symbol font draws, or a mark that one is there.

    >>> _symbol('<w:sym w:font="Symbol" w:char="F06D"/>'), _symbol('<w:sym w:font="Webdings" w:char="F021"/>')
    ('µ', '�')
    """
    font, code = re.search(r'font="([^"]*)"', tag), re.search(r'char="\w\w([0-9A-Fa-f]{2})"', tag)
    return _SYMBOLS.get(font[1].lower(), {}).get(chr(int(code[1], 16)), "�") if font and code else "�"


def _choice(field: str) -> str:
    """Give the state of a form's check box or drop-down list, which is stored apart from the text.

    >>> _choice('<w:checkBox><w:default w:val="0"/><w:checked/>'), _choice('<w:checkBox><w:default w:val="0"/>')
    ('☒', '☐')
    >>> _choice('<w:ddList><w:result w:val="1"/><w:listEntry w:val="Basic"/><w:listEntry w:val="Gold"/>')
    'Gold'
    """
    values = dict(re.findall(r'<w:(checked|result|default)\b(?: w:val="(\w*)")?', field))
    if "<w:checkBox" in field:
        return "☐" if values.get("checked", values.get("default", "0")) in ("0", "false", "off") else "☒"
    entries = {str(n): entry[1] for n, entry in enumerate(re.finditer(r'<w:listEntry w:val="([^"]*)"', field))}
    return entries.get(values.get("result", values.get("default", "0")), "")


def _without_gaps(chart: str) -> str:
    """Add a chart's missing points, so that later values stay beside their categories.

    >>> _without_gaps('<c:pt idx="1"/>')
    '<c:pt idx="0"><c:v>-</c:v></c:pt><c:pt idx="1"/>'
    """
    pieces, at, expected = [], 0, 0
    for point in _POINT.finditer(chart):
        index = int(point[1] or -1)
        pieces += [chart[at : point.start()], *(f'<c:pt idx="{n}"><c:v>-</c:v></c:pt>' for n in range(expected, index))]
        at, expected = point.start(), index + 1
    return "".join(pieces) + chart[at:]
