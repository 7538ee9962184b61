"""The classes and functions of a code file, found by pattern and nested by their indentation."""

import re
from functools import cache

from docchat.documents.outlines.lines import matches_by_line, nested
from docchat.documents.structure import Section

_NAME = r"(?P<name>[^\W\d][\w$]*+)"
_MODIFIERS = (
    r"(?:(?:export|default|declare|public|private|protected|internal|static|final|abstract|sealed|open|override"
    r"|partial|data|case|async|suspend|inline|unsafe|extern|const|readonly|virtual|local|typedef|pub(?:\(\w+\))?) +)*"
)
_NOT_A_STATEMENT = (
    r"(?!(?:if|else|for|foreach|while|do|switch|case|catch|return|throw|new|await|using|with|function)\b)"
)
# Parameters, which may run over a few lines, and then the brace that tells a definition from a call.
_BODY = r"\((?:[^;{}()]|\([^;{}()]*+\)){0,600}+\)[^;{}()=]{0,120}+\{"
_TYPED_FUNCTION = (
    rf"{_NOT_A_STATEMENT}(?=\w)(?:[\w:<>,\[\]*&?.]++ ++){{0,8}}[*&]*+{_NOT_A_STATEMENT}(?P<function>[\w:~]++) ?{_BODY}"
)
_ARROW = (
    r"(?:const|let|var) +(?P<arrow>[\w$]+)[^=\n]{0,80}= *(?:async *)?(?:function\b|(?:\([^()]*\)|\w+)[^=\n;]{0,60}=>)"
)
_NOT_A_DECLARATION = r"(?![^\n{]*;| +\*?\w+ ?\()"
_METHOD = rf"(?:[gs]et +)?{_NOT_A_STATEMENT}(?P<function>[\w$#]++)(?:<[^<>\n]*>)? ?{_BODY}"
# Comments and short strings are passed over too, since three quotes inside one of them start nothing.
_PYTHON_STRINGS = "|".join(
    [
        *(rf"{quote * 3}(?s:[^{quote}\\]++|\\.|{quote}(?!{quote * 2}))*+{quote * 3}" for quote in "\"'"),
        *(rf"{quote}(?:[^{quote}\\\n]++|\\.)*+{quote}" for quote in "\"'"),
        "#.*",
    ]
)
# All that lies between two definitions is one match, which is far quicker than a match for each string.
# An escaped quote starts no string, or a long line of them would be scanned again from each.
_PYTHON_BETWEEN = rf"""(?:[^\n"'#\\]++|\\.?|\n(?![ \t]*+{_MODIFIERS}(?:def|class)\b)|{_PYTHON_STRINGS}|["'])++"""
_BLOCK_COMMENTS = r"^[ \t]*+/\*(?s:.*?)(?:\*/|\Z)"


def _keyword(words: str, name: str = _NAME) -> str:
    """Write the pattern of a definition that starts with one of these words.

    >>> re.match(_keyword("def class"), "class Cart:").group("keyword", "name")
    ('class', 'Cart')
    """
    return rf"(?P<keyword>{'|'.join(words.split())})\*? +{name}"


# Each language: its files' extensions, what starts a definition, and what to pass over.
_LANGUAGES = [
    ("py pyi pyw pyx", _keyword("def class"), _PYTHON_BETWEEN),
    (
        "js jsx mjs cjs ts tsx vue svelte",
        f"{_keyword('function class interface enum namespace type')}|{_ARROW}|{_METHOD}",
        _BLOCK_COMMENTS,
    ),
    (
        "c h cc cpp cxx hh hpp m mm java cs dart groovy",
        _keyword("class struct interface enum union record namespace") + f"{_NOT_A_DECLARATION}|{_TYPED_FUNCTION}",
        _BLOCK_COMMENTS,
    ),
    ("go", _keyword("func type", rf"(?:\([^()\n]*\) *)?{_NAME}"), _BLOCK_COMMENTS),
    (
        "rs",
        r"(?P<keyword>fn|struct|enum|trait|mod|impl|macro_rules!)(?:<[^\n{]*?>)? +(?P<name>\w+(?: for \w+)?)",
        _BLOCK_COMMENTS,
    ),
    (
        "kt kts swift scala php",
        _keyword("class struct enum interface protocol extension trait object fun func def function"),
        _BLOCK_COMMENTS,
    ),
    ("rb ex exs", _keyword("class module defmodule def defp", r"(?P<name>[\w.:?!]*[\w?!])"), ""),
    ("lua jl pl pm ps1", _keyword("function sub struct", r"(?P<name>[\w.:!-]+)"), ""),
    ("sh bash zsh", _keyword("function", r"(?P<name>[\w:-]+)") + r"|(?P<function>[\w:-]++) *\(\)", ""),
    ("r", r"(?P<arrow>[\w.]++) *(?:<-|=) *function\b", ""),
    (
        "sql",
        r"(?i:create +(?:or replace +)?(?P<keyword>table|view|function|procedure|trigger) +(?:if not exists +)?)"
        r"""["`\[]?(?P<name>[\w.]+)""",
        _BLOCK_COMMENTS,
    ),
]
CODE_EXTENSIONS = {extension: rules for extensions, *rules in _LANGUAGES for extension in extensions.split()}


def definitions(text: str, extension: str) -> list[Section]:
    r"""List the definitions in a file whose extension is one of CODE_EXTENSIONS.

    >>> def show(text, extension):
    ...     print([(each.title, each.level) for each in definitions(text, extension)])
    >>> show('class Cart:\n    '  + "'''\n    def example(): ...'''\n    async def total(self): ...", "py")
    [('class Cart', 1), ('def total', 2)]
    >>> show("public class Cart {\n  int total(int tax) {\n    if (tax) {\n      add(tax);", "java")
    [('class Cart', 1), ('total()', 2)]
    >>> show("export const total = (cart) => 0\nfunction pay() {}", "ts")
    [('function total', 1), ('function pay', 1)]
    """
    headings = []
    for line, found in matches_by_line(_pattern(extension), text):
        if found["indent"] is None:  # It is text to pass over.
            continue
        parts = found.groupdict()
        if parts.get("keyword"):
            title = f"{parts['keyword']} {parts['name']}"
        elif parts.get("arrow"):
            title = f"function {parts['arrow']}"
        else:
            title = f"{parts['function']}()"
        headings.append((title, len(found["indent"].expandtabs()), line))
    return nested(headings)


@cache
def _pattern(extension: str) -> re.Pattern[str]:
    """Compile a language's pattern when its first file is met.

    >>> _pattern("go").search("func (c *Cart) Total() int {")["name"]
    'Total'
    """
    definition, passed_over = CODE_EXTENSIONS[extension]
    pattern = rf"^(?P<indent>[ \t]*+){_MODIFIERS}(?:{definition})"
    if passed_over:
        pattern += f"|{passed_over}"
    return re.compile(pattern, re.MULTILINE)
