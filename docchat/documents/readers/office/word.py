"""Readies a docx for anydoc, which would drop symbols, form fields and rows that lie in content controls."""

import re
from xml.sax.saxutils import escape

from docchat.documents.notation import raised
from docchat.documents.readers.office.list_numbers import Numbering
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
_RAISING_STYLE = re.compile(r'w:styleId="([^"]*)"(?:(?!</w:style>).)*?<w:vertAlign w:val="superscript"', re.DOTALL)
_POINT = re.compile(r'<c:pt idx="(\d{1,4})"|</c:(?:num|str)Cache>')


def amend_docx(package: Package) -> bytes:
    """Return the file with whatever anydoc would miss written as plain runs of text.

    >>> data = samples.with_markup(samples.docx("12@34"), "</w:t><w:noBreakHyphen/><w:t>")
    >>> b"<w:t>-</w:t>" in amend_docx(Package(data))
    True
    """
    main = package.main_part()

    def sources(*kinds: str) -> dict[str, str]:
        """Read the related parts of some kinds. Bytes that are not UTF-8 pass through unchanged."""
        parts = package.related(main, *kinds).values() if kinds else [main]
        return {part: package.read(part).decode(errors="surrogateescape") for part in parts}

    raising = _RAISING_STYLE.findall("".join(sources("styles").values()))
    changes = {part: _without_gaps(chart) for part, chart in sources("chart").items()}
    for part, source in (sources() | sources("footnotes", "endnotes")).items():
        changes[part] = _spelled_out(_with_raised_digits(source, raising))
    changes[main] = Numbering(package).shared(changes[main])
    return package.rewritten({part: source.encode(errors="surrogateescape") for part, source in changes.items()})


def _with_raised_digits(source: str, raising_styles: list[str]) -> str:
    """Write raised the digits of each run that is a superscript, by its own setting or by its style.

    >>> _with_raised_digits('<w:rPr><w:rStyle w:val="Power"/></w:rPr><w:t>6', ["Power"])[-6:]
    '<w:t>⁶'
    """
    settings = ['vertAlign w:val="superscript"', *(f'rStyle w:val="{re.escape(name)}"' for name in raising_styles)]
    run = rf"(<w:(?:{'|'.join(settings)}) ?/>(?:\s*<[^>]*/>)*\s*</w:rPr>\s*<w:t\b[^>]*>)([^<]+)"
    return re.sub(run, lambda found: found[1] + raised(found[2]), source)


def _spelled_out(source: str) -> str:
    """Rewrite the XML of a body or of its notes.

    >>> _spelled_out('<w:sdt><w:sdtPr>x</w:sdtPr><w:sdtContent><w:tr></w:tr></w:sdtContent></w:sdt>')
    '<w:tr></w:tr>'
    """
    if _CONTROLLED_CELLS.search(source):
        source = _CONTROL.sub("", source)
    source = re.sub(r"<w:noBreakHyphen ?/>", "<w:t>-</w:t>", source)
    source = re.sub(r"<w:sym [^>]*/>", lambda tag: f"<w:t>{escape(_symbol(tag[0]))}</w:t>", source)
    return _FIELD.sub(lambda field: f"<w:t>{_choice(field[0])}</w:t>{field[0]}", source)


def _symbol(tag: str) -> str:
    """Give the character that a symbol font draws, or a mark that one is there.

    >>> _symbol('<w:sym w:font="Symbol" w:char="F06D"/>'), _symbol('<w:sym w:font="Webdings" w:char="F021"/>')
    ('µ', '�')
    """
    font, code = re.search(r'font="([^"]*)"', tag), re.search(r'char="\w\w([0-9A-Fa-f]{2})"', tag)
    if not font or not code:
        return "�"
    return _SYMBOLS.get(font[1].lower(), {}).get(chr(int(code[1], 16)), "�")


def _choice(field: str) -> str:
    """Give the state of a form's check box or drop-down list, which is stored apart from the text.

    >>> _choice('<w:checkBox><w:default w:val="0"/><w:checked/>'), _choice('<w:checkBox><w:default w:val="0"/>')
    ('☒', '☐')
    >>> _choice('<w:ddList><w:result w:val="1"/><w:listEntry w:val="Basic"/><w:listEntry w:val="Gold"/>')
    'Gold'
    """
    values = dict(re.findall(r'<w:(checked|result|default)\b(?: w:val="(\w*)")?', field))
    if "<w:checkBox" in field:
        state = values.get("checked", values.get("default", "0"))
        return "☐" if state in ("0", "false", "off") else "☒"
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
