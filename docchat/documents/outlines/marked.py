"""Headings that a writer marked as such, in Markdown, reStructuredText, AsciiDoc, Org, LaTeX and HTML."""

import re
from collections.abc import Iterator

from docchat.documents.markup import visible_text
from docchat.documents.outlines.lines import matches_by_line, nested
from docchat.documents.structure import Section

# Front matter, code fences and comments are matched only so that what is inside them is passed over.
_MARKDOWN = re.compile(
    r"""^(?: \A---[ ]*\n(?=[\w-]+:)(?s:.*?)\n---[ ]*$
           | [ ]*+(?P<fence>`{3,}+(?![^\n]*`)|~{3,}+(?![^\n]*~))(?s:.*?)(?:\n[ ]*+(?P=fence)[`~]*+[ ]*+$|\Z)
           | <!--(?s:.*?)(?:-->|\Z)
           | [ ]{0,3}(?P<hashes>\#{1,6})[ \t]++(?P<title>.+)
           | (?:\A|(?<=\n\n))(?P<underlined>[^\s|>-].*+)\n(?P<rule>={2,}+|-{2,}+)[ ]*+$ )""",
    re.MULTILINE | re.VERBOSE,
)
_LINK = re.compile(r"!\[[^\[\]]*+\]\([^()]*+\)|\[([^\[\]]*+)\]\([^()]*+\)")
_DECORATION = re.compile(r"\*+|`+|\{\#[\w-]+\}|</?[a-z][^<>]*+>|(?<=\s)\#+\s*$")
_UNDERLINED = re.compile(
    r"""^(?P<over>[=~^"*#+-]{3,}+\n *)?(?P<title>[^\s=~^#+-].*+)\n(?P<rule>([=~^"*#+-])\4{2,}+) *$""", re.M
)
_PREFIXED = {
    "adoc": re.compile(r"^(={1,6}) +(.+)", re.MULTILINE),
    "org": re.compile(r"^(\*{1,6}) +(.+)", re.MULTILINE),
}
_LATEX_RANKS = ("part", "chapter", "section", "subsection", "subsubsection")
_LATEX = re.compile(rf"^[ \t]*+\\({'|'.join(_LATEX_RANKS)})\*?\{{((?:[^{{}}]|\{{[^{{}}]*+\}})*+)\}}", re.MULTILINE)
_HTML = re.compile(
    r"""<!--.*?(?:-->|\Z) | <(script|style)\b.*?(?:</\1\s*>|\Z)
      | <h(?P<rank>[1-6])\b[^<>]*+>(?P<title>(?:[^<]++|<(?!/?h[1-6]))*+)</h[1-6]\s*>""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)


def markdown_sections(text: str) -> list[Section]:
    r"""Find Markdown's headings, but not the comments of its code.

    >>> text = "Guide\n=====\n\n```sh\n# not this\n```\n### Set **up** [it](a.md) ###"
    >>> [(each.title, each.level, each.line) for each in markdown_sections(text)]
    [('Guide', 1, 1), ('Set up it', 2, 7)]
    """
    return nested(markdown_headings(text))


def markdown_headings(text: str) -> Iterator[tuple[str, int, int]]:
    r"""Yield the title, rank and line of each of Markdown's headings.

    >>> list(markdown_headings("Intro\n\n### Setup"))
    [('Setup', 3, 3)]
    """
    for line, found in matches_by_line(_MARKDOWN, text):
        if found["hashes"]:
            title, rank = found["title"], len(found["hashes"])
        elif found["rule"]:
            title, rank = found["underlined"], 1 + "=-".index(found["rule"][0])
        else:
            continue
        title = _DECORATION.sub("", _LINK.sub(r"\1", title))
        if title.strip():
            yield title, rank, line


def underlined_headings(text: str) -> Iterator[tuple[str, int, int]]:
    r"""Yield the title, rank and line of each underlined heading. Kinds of underline rank in order of first use.

    >>> list(underlined_headings("=====\nGuide\n=====\n\nSetup\n~~~~~\n\nA sentence above a rule.\n---"))
    [('Guide', 0, 2), ('Setup', 1, 5)]
    """
    ranks: dict[tuple[str, bool], int] = {}
    for line, found in matches_by_line(_UNDERLINED, text):
        title, has_overline = found["title"].rstrip(), bool(found["over"])
        if len(found["rule"]) >= len(title) - 2:
            rank = ranks.setdefault((found["rule"][0], has_overline), len(ranks))
            yield title, rank, line + has_overline


def prefixed_sections(text: str, extension: str) -> list[Section]:
    r"""Find the headings of AsciiDoc ("adoc") or Org ("org"), whose rank is the length of their prefix.

    >>> [each.title for each in prefixed_sections("= Guide\n\n== Setup", "adoc")]
    ['Guide', 'Setup']
    """
    return nested((found[2], len(found[1]), line) for line, found in matches_by_line(_PREFIXED[extension], text))


def latex_sections(text: str) -> list[Section]:
    r"""Find LaTeX's parts, chapters and sections.

    >>> [(each.title, each.level) for each in latex_sections("\\section{Method}\n\\subsection*{Data}")]
    [('Method', 1), ('Data', 2)]
    """
    return nested((found[2], _LATEX_RANKS.index(found[1]), line) for line, found in matches_by_line(_LATEX, text))


def html_sections(source: str) -> list[Section]:
    r"""Find a page's h1 to h6, on the lines where its source has them.

    >>> html_sections("<!-- <h1>Old</h1> -->\n<h2 id=a>Fish &amp; <b>chips</b></h2>")
    [Section(title='Fish & chips', level=1, page=None, line=2)]
    """
    headings = []
    for line, found in matches_by_line(_HTML, source):
        title = visible_text(found["title"] or "").strip("¶\u200b \n\t")
        if title:
            headings.append((title, int(found["rank"]), line))
    return nested(headings)
