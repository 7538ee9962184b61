"""The inside of a citation's brackets: a file's name, a location and a quote, as models write them."""

import json
import re
from dataclasses import replace
from itertools import islice

from docchat.places import Place

CLOSERS = {"[": "]", "【": "】", "(": ")", "（": "）"}
OPEN_QUOTES, CLOSE_QUOTES = "\"“„«「『”'‘", "\"”“»」』'’"
COMPUTING_TOOLS = ("calculate", "table")
"""A result of one of these may be cited by the tool's name."""
# Both keep a model that repeats an unclosed citation from costing quadratic time.
LONGEST_QUOTE, MOST_QUOTE_ENDS = 2_000, 50

# The pieces of the patterns: a little space, a number, and the word or dash in a range.
_S = r"[^\S\n]{0,4}+"
_N = r"\d{1,12}+"
_TO = rf"{_S}(?:[-‐‑‒–—−~]|to|\.\.){_S}"
_PAGE = rf"(?:pages?|slides?|sheets?|seite|pp?|pg)[.=]?{_S}"
_LINE = rf"(?:lines?|rows?|zeile|ll?)\.?{_S}"
_JOIN = rf"(?:{_S}[,，:：†#]{_S}|[^\S\n]{{1,4}}+)"
# A page, then lines (with a column, as grep prints one), then a section, which is passed over. Each is optional.
_WHERE = rf"""
    (?:{_JOIN}(?:{_PAGE}|第{_S}(?={_N}{_S}[页頁]))(?P<page>{_N})(?:{_TO}(?:{_PAGE})?{_N})?(?:{_S}[页頁])?)?
    (?:(?:{_JOIN}(?:{_LINE}|第{_S})|{_S}[:：†]{_S})(?P<line>{_N})
       (?:@{_N})?(?:{_TO}(?:{_LINE})?(?P<end>{_N})|:{_N})?(?:{_S}行)?)?
    (?:{_JOIN}(?:§|(?:section|clause|paragraph|chapter)\b){_S}\w[\w.]{{0,12}}+|†[a-z]{{1,12}}+)?`?"""
# What follows a location: the opening of a quote, or else the end of the citation.
_NEXT = rf"""(?:(?P<quote>(?:{_S}[,，:：†–—-]{_S}|[^\S\n]{{1,4}}+|(?=["“「]))[{OPEN_QUOTES}])
               |(?={_S}(?:\\?[\]】)）]|[;；,，])))"""
_LEAD = rf"{_S}(?:(?:see(?:\ also)?|cf\.|e\.g\.,?)\ (?-i:(?<!See\ ))|(?:sources?|file|ref):{_S})?"
_PLAIN = r"""[^\n"“”\[\]【】()（）;；†`]"""
_NAME = rf"(?:{_PLAIN}|\[{_PLAIN}{{0,60}}+\]|[(（]{_PLAIN}{{0,60}}+[)）]){{1,240}}?"
_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_FLAGS = re.IGNORECASE | re.VERBOSE
_HEAD = re.compile(rf"{_LEAD}(?:(?P<exact>{_STRING})|`?(?P<path>{_NAME})`?){_WHERE}{_NEXT}", _FLAGS)
# The first pattern ends a name at its first comma; this one reads on to an extension.
_NAMED_HEAD = re.compile(rf"{_LEAD}`?(?P<path>{_NAME}\.[a-z][a-z0-9]{{0,9}}+)`?{_WHERE}{_NEXT}", _FLAGS)
# A location and a quote with no name, as in [p.4 "words"].
_NAMELESS_HEAD = re.compile(
    rf"{_S}(?:{_PAGE}(?P<page>{_N})(?:{_TO}{_N})?)?(?:{_S},?{_S}(?:{_LINE}|:)(?P<line>{_N})(?:@{_N})?"
    rf"(?:{_TO}L?(?P<end>{_N}))?)?(?<=\d){_NEXT}",
    _FLAGS,
)
# A further location in the same bracket, as in [a.md:1, 7-9].
_MORE = re.compile(
    rf"{_S}(?:{_PAGE}(?P<page>{_N})(?::(?=\d)|{_TO}{_N})?)?(?P<word>{_LINE}|:)?"
    rf"(?:(?P<line>{_N})(?:@{_N})?(?:{_TO}L?(?P<end>{_N}))?)?(?<=\d){_NEXT}",
    _FLAGS,
)
_SEPARATOR = re.compile(rf"{_S}[;；,，]{_S}")
_EXACT_QUOTE = re.compile(rf"{_STRING}(?=\])")
# A quote mark that may end a quote, or a `stop` that no quote runs past: an empty line or the next citation.
_QUOTE_END = re.compile(
    rf"""(?P<stop>\n{_S}\n|[\[【(][^\n\[\]【】("“]{{1,240}}?(?:[:.]\d|\.[a-z]{{2}})[\w-]{{0,24}}+\ ["“'])
        |[{CLOSE_QUOTES}](?=\.?{_S}(?:\\?[\]】)）]|[;；,，]))""",
    _FLAGS,
)
_EXTENSION = re.compile(r"\.(?!(?:com|net|edu|gov|io)$)[a-z][a-z0-9]{0,13}$", re.IGNORECASE)
_FAMILIAR = re.compile(
    r"[^.]\.(?:md|txt|rst|pdf|docx?|od[tsp]|rtf|epub|pptx?|xlsx?|[ct]sv|html?|eml|ipynb|jsonl?|ya?ml|toml|xml"
    r"|ini|cfg|log|tex|py|[jt]sx?|java|cpp|rs|go|rb|sh|sql|css|png|jpe?g)$",
    re.IGNORECASE,
)
_PROSE = re.compile(r"(?:as|at|and|but|or|in|on|from|per|which|it|this|the|is|also|for|with|according) ")


def read_bracket(text: str, start: int) -> list[tuple[int, Place]]:
    """Read the places in the bracket that opens at `start`, each after its end; none if it is no citation.

    >>> [(end, str(place)) for end, place in read_bracket("[a.md:1, 7-9; b.pdf, slide 2, 4]", 0)]
    [(9, 'a.md:1'), (14, 'a.md:7-9'), (30, 'b.pdf p.2'), (32, 'b.pdf p.4')]
    >>> read_bracket("[a.md:1; and so on]", 0), read_bracket('[a.md:1 "never closed', 0)
    ([], [])
    """
    closer = re.compile(rf"\.?{_S}\\?{re.escape(CLOSERS[text[start]])}")
    found: list[tuple[int, Place]] = []
    at = start + 1
    place = None
    while head := _read_head(text, at, start, place):
        place, match = head
        at = match.end()
        if match["quote"]:
            if not (quoted := _read_quote(text, match, start, closer)):
                break
            words, at = quoted
            if words.strip():
                place = replace(place, quote=words)
        if end := closer.match(text, at):
            return [*found, (end.end(), place)]
        if not (separator := _SEPARATOR.match(text, at)):
            break
        at = separator.end()
        found.append((at, place))
    return []


def _read_head(text: str, at: int, start: int, previous: Place | None) -> tuple[Place, re.Match[str]] | None:
    """Read a name and location up to the quote, or a further location in the previous file.

    >>> print(_read_head("[Smith, J.pdf, page 3]", 1, 0, None)[0], _read_head("[10:30]", 1, 0, None))
    Smith, J.pdf p.3 None
    """
    if previous and (match := _MORE.match(text, at)):
        page, line, end = _numbers(match)
        if page is None and previous.line is None and not match["word"]:
            return Place(previous.path, line), match
        return Place(previous.path, page or previous.page, line, end), match
    if text[start] in "[【" and (match := _NAMELESS_HEAD.match(text, at)) and match["quote"]:
        return Place("", *_numbers(match)), match
    for pattern in (_HEAD, _NAMED_HEAD):
        if match := pattern.match(text, at):
            path = match["path"].strip().strip("*") if match["path"] else _unescape(match["exact"])
            if _names_a_file(path, match, text[start], text[start - 1 : start]):
                return Place(path, *_numbers(match)), match
    return None


def _numbers(match: re.Match[str]) -> tuple[int | None, int | None, int | None]:
    """Give a location's page, first line and last line.

    >>> _numbers(_HEAD.match("a.xlsx p.2:14]"))
    (2, 14, 14)
    """
    page, line, end = (int(digits) if digits else None for digits in match.group("page", "line", "end"))
    return page, line, line if end is None else end


def _names_a_file(path: str, head: re.Match[str], opener: str, before: str) -> bool:
    """Judge by its looks whether a name is a file's: the less else marks a citation, the plainer it must be.

    >>> [bool(read_bracket(text, 1)) for text in (" [Makefile:3]", "x[stop:3]", " [np.nan]", " (a.md)")]
    [True, False, False, False]
    >>> [bool(read_bracket(text, 0)) for text in ('[Lease p.3 "rent"]', '[README "use"]', "[http://a.md]")]
    [True, True, False]
    """
    located, quoted = bool(head["page"] or head["line"]), bool(head["quote"])
    is_attached = before.isascii() and (before.isalnum() or before == "_")
    if not path or "://" in path or path.startswith("www."):
        return False
    if opener in "(（":
        is_aside = not is_attached and before != "]" and not _PROSE.match(path)
        if located:
            return is_aside and bool(_EXTENSION.search(path))
        return is_aside and quoted and bool(_FAMILIAR.search(path))
    if not head["path"]:
        return (located or head["quote"] == ' "') and not is_attached
    if "†" in head[0] or _FAMILIAR.search(path) or (quoted and path in COMPUTING_TOOLS):
        return True
    if located and quoted:
        return any(map(str.isalpha, path))
    if is_attached or not (located or quoted):
        return False
    if quoted:
        return bool(_EXTENSION.search(path) or re.fullmatch(r"[A-Z]\w+file|README|LICEN[CS]E", path))
    is_one_word = re.fullmatch(r"(?!localhost)(?:[\w.-]*/)*[^\W\d][\w-]{2,}", path)
    return bool(_EXTENSION.search(path) or (is_one_word and f"{path}:{head['line']}" in head[0]))


def _read_quote(text: str, head: re.Match[str], start: int, closer: re.Pattern[str]) -> tuple[str, int] | None:
    """Read a quote to the first end that leaves its own brackets paired, or else to the first end of all.

    >>> read_bracket('[a.py:1 "row["id"] += 1"]', 0)[0][1].quote
    'row["id"] += 1'
    >>> [place.quote for _, place in read_bracket('[a.csv:1 "x", "y"; b.md:2 "left [open"]', 0)]
    ['x", "y', 'left [open']
    """
    at = head.end()
    if head.groupdict().get("exact") and (exact := _EXACT_QUOTE.match(text, at - 1)):
        return _unescape(exact[0]), exact.end()
    opener, first, depth, counted = text[start], None, 0, at
    for end in islice(_QUOTE_END.finditer(text, at, at + LONGEST_QUOTE), MOST_QUOTE_ENDS):
        if end["stop"]:
            break
        if (end[0] in "'’") != (text[at - 1] in "'‘"):  # A single mark closes only a single one.
            continue
        if not closer.match(text, end.end()):
            separator = _SEPARATOR.match(text, end.end())
            following = separator and _read_head(text, separator.end(), start, Place(""))
            if not following or not (following[0].path or following[1]["quote"]):
                continue
        depth += text.count(opener, counted, end.start()) - text.count(CLOSERS[opener], counted, end.start())
        counted = end.start()
        if depth <= 0:
            return text[at:counted], end.end()
        first = first or (text[at:counted], end.end())
    return first


def _unescape(string: str) -> str:
    r"""Read a JSON string, or take what is between its quote marks if it is none.

    >>> print(_unescape(r'"say \"hi\""'), _unescape(r'"docs\my.md"'))
    say "hi" docs\my.md
    """
    try:
        return str(json.loads(string, strict=False))
    except ValueError:
        return string[1:-1]
