"""The structure of a file that is read as plain text. Its extension chooses how headings are looked for."""

import re

from docchat.documents.markup import visible_text
from docchat.documents.outlines import marked
from docchat.documents.outlines.clauses import clause_sections
from docchat.documents.outlines.definitions import CODE_EXTENSIONS, definitions
from docchat.documents.outlines.front import opening_date, opening_title
from docchat.documents.outlines.lines import nested, short_title
from docchat.documents.outlines.rows import barred_tables, delimited_table, html_tables
from docchat.documents.structure import Section, Structure

MARKDOWN = ("md", "markdown", "mdx", "qmd", "rmd")
DELIMITED = ("csv", "tsv", "tab", "psv")
PROSE = ("txt", "text", "")
LAST_TITLE_LINE = 12
HTML_OPENING = 100_000
_HAS_STRUCTURE = {*MARKDOWN, *DELIMITED, *PROSE, *CODE_EXTENSIONS, "rst", "adoc", "org", "tex", "html"}
_FRONT_MATTER_TITLE = re.compile(r"--- *\n(?:[^\n]++\n){0,30}?title: *(.+)")
_HTML_TITLE = re.compile(r"<title\b[^<>]*+>([^<>]*+)", re.IGNORECASE)
_FILING_LABEL = re.compile(r"(?:ex-|exhibit\s)\s*\d.*|untitled.*|document|\S+\.\w{3,4}|", re.IGNORECASE)
_LATEX_TITLE = re.compile(r"\\title\{([^{}]*+)")


def syntax_of(path: str, kind: str) -> str | None:
    """Name the extension whose rules fit a text file, or None for a log, data or anything else without sections.

    >>> [syntax_of(path, "text") for path in ("a/Notes.MD", "v1.2/LICENSE", "app.log")], syntax_of("a.php", "html")
    (['md', '', None], 'html')
    """
    if kind == "html":
        return kind
    stem, _, extension = path.rpartition("/")[2].lower().rpartition(".")
    if not stem:
        return ""
    return extension if extension in _HAS_STRUCTURE else None


def plain_structure(text: str, syntax: str, last_line: int) -> Structure:
    r"""Find the structure of a file's text, or of the opening of one that goes on to `last_line`.

    >>> found = plain_structure("# Lease\nDated 4 May 2021\n\n## Rent\nItem | Cost\nHall | 5", "md", 6)
    >>> found.title, found.date, [each.title for each in found.sections], found.tables[0].line
    ('Lease', '2021-05-04', ['Lease', 'Rent'], 5)
    >>> plain_structure("\\title{On Tides}\n\\section{Method}", "tex", 2).title
    'On Tides'
    """
    if syntax in CODE_EXTENSIONS:
        return Structure(sections=definitions(text, syntax))
    if syntax in DELIMITED:
        return Structure(tables=delimited_table(text, last_line))
    if syntax == "html":
        return _html_structure(text)
    if syntax == "tex":
        named = _LATEX_TITLE.search(text)
        return Structure(short_title(named[1]) if named else "", sections=marked.latex_sections(text))
    sections = _marked_sections(text, syntax)
    title = _marked_title(text, sections) or opening_title(text)
    if syntax in PROSE and len(sections) < 2:
        sections = clause_sections(text, title) or sections
    elif syntax in MARKDOWN and len(sections) < 2:  # A contract that was converted keeps its numbers only.
        sections = _with_clauses(sections, text, title)
    return Structure(title, opening_date(text), sections, barred_tables(text))


def _marked_sections(text: str, syntax: str) -> list[Section]:
    r"""Find the headings that are marked in a syntax. A .txt file is often Markdown, or has underlined headings.

    >>> [len(_marked_sections("Guide\n=====\n\n== Setup", syntax)) for syntax in ("rst", "adoc", "txt")]
    [1, 1, 1]
    """
    if syntax in MARKDOWN:
        return marked.markdown_sections(text)
    if syntax in ("adoc", "org"):
        return marked.prefixed_sections(text, syntax)
    if syntax == "rst":
        return nested(marked.underlined_headings(text))
    if "\n## " in text:
        return marked.markdown_sections(text)
    if "\n===" in text and not re.search(r"<(?:PAGE|TABLE)>", text):  # In a filing, such rules are under totals.
        return nested(marked.underlined_headings(text))
    return []


def _with_clauses(sections: list[Section], text: str, title: str) -> list[Section]:
    r"""Put a text's numbered clauses under its only heading, if it has one.

    >>> text = "# Lease\n\n1. Rent. It is due monthly.\n\n2. Term. It is one year."
    >>> [each[:2] for each in _with_clauses(marked.markdown_sections(text), text, "Lease")]
    [('Lease', 1), ('1. Rent', 2), ('2. Term', 2)]
    """
    if "```" in text:
        return sections
    after = max((section.line for section in sections), default=0)
    clauses = [clause for clause in clause_sections(text.replace("**", ""), title) if clause.line > after]
    return sections + [clause._replace(level=clause.level + len(sections)) for clause in clauses]


def _marked_title(text: str, sections: list[Section]) -> str:
    r"""Take the title from front matter, or else from a heading near the top.

    >>> _marked_title('---\ntitle: "On Tides"\n---', [])
    'On Tides'
    """
    if named := _FRONT_MATTER_TITLE.match(text):
        return short_title(named[1].strip("\"' "))
    if sections and sections[0].line <= LAST_TITLE_LINE:
        return sections[0].title
    return ""


def _html_structure(source: str) -> Structure:
    r"""Find a page's structure. One that has no h1 to h6, as most filed contracts have not, may have clauses.

    >>> page = _html_structure("<title>EX-10.1</title>\n<p>LEASE</p>\n\n<p><b>1. Rent.</b> It is due monthly.</p>")
    >>> page.title, page.sections[0].title
    ('LEASE', '1. Rent')
    """
    sections = marked.html_sections(source)
    visible = visible_text(source)
    opening = "\n".join(filter(None, map(str.strip, visible[:HTML_OPENING].split("\n"))))
    named = _HTML_TITLE.search(source, 0, HTML_OPENING)
    title = short_title(visible_text(named[1])) if named else ""
    if _FILING_LABEL.fullmatch(title):
        title = sections[0].title if sections else opening_title(opening)
    sections = sections or clause_sections(visible, title)
    return Structure(title, opening_date(opening), sections, html_tables(source, visible))
