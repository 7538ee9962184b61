"""The headings of text that has no marks for them: numbered clauses, and short capitalised lines that stand alone."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from docchat.documents.outlines.lines import nested
from docchat.documents.structure import Section

MOST_TITLE_WORDS = 14
MOST_LONE_WORDS = 9
LONGEST_HEADING = 110
SHORTEST_PROSE = 45
FEWEST_UNTITLED = 3
UNTITLED_WORDS = 8
RUNNING_HEAD_REPEATS = 3
LINES_TO_LOOK_AHEAD = 8

# A lower rank is further out. "1." has CLAUSE_RANK, "1.1" one more, and so on.
CLAUSE_RANK = 4
_RANKS = {"annex": 0, "part": 1, "article": 2, "roman": 3, "capital": 10, "bracketed": 11, "letter": 12, "small": 13}
_NUMBER = re.compile(
    r"""(?: (?P<annex>(?:EXHIBIT|Exhibit|SCHEDULE|Schedule|APPENDIX|Appendix|ANNEX|Annex)\s+(?:[A-Z]|[IVX]+|\d\d?))
          | (?P<part>(?:PART|Part|TITLE|BOOK)\s+(?:[IVX]+|\d\d?|[A-Z]))
          | (?P<article>(?:ARTICLE|Article|Artikel|Artículo|CHAPTER|Chapter)\s+(?:[IVXL]+|\d{1,3}|[A-Z]{3,9}))
          | (?:SECTION|Section|CLAUSE|Clause|ITEM|Item|§)\s*(?P<named>\d{1,4}[A-C]?(?:\.\d{1,3})*)
          | (?P<decimal>\d{1,2}(?:\.\d{1,3})+|\d{1,3}(?=[.)]))
          | (?P<roman>[IVX]{1,5})(?=\.)
          | (?P<capital>[A-H])(?=\.)
          | (?P<bracketed>\(\d\d?\))
          | (?P<small>\([ivx]{2,4}\))
          | (?P<letter>\([a-z]\)|[a-z](?=[.)]))
        )[.):]?(?:\s+[-–—]\s+|\s+|$|(?<=\d\.)(?=[A-Z]))""",
    re.VERBOSE,
)
# A run-in heading ends at a full stop (but not an initial's or a short form's), a colon, a dash or a wide gap.
_HEADING_END = re.compile(r"(?<!\b[A-Z])(?<!\bMr)(?<!\bMs)(?<!\bNo)(?<!\bCo)\.(?:\s|$)|:(?:\s|$)|\s[-–—]+\s|\s{4,}")
_SMALL_WORDS = frozenset(
    "a an and as at by etc for from in into not of on or the to under upon with without after before re vs "
    "and/or this that other against between de la le du des et und der die von y".split()
)
_WORD = re.compile(r"(?<![\w(])[^\W\d_][\w'’/-]*")
_NO_HEADING = re.compile(r"[|@=<>{}_$]|\d{3}|\s{4}|:\s*\S|^(?:Dear|Mr|Ms|Mrs|Dr|Page)\b|[,;.!]$|^\W")
_SENTENCE_END = tuple('.:;?!)"”>-=') + (" and", " or")


class _Heading(NamedTuple):
    """A heading, and the index of its last line: its title may be on the line below its number."""

    title: str
    rank: int
    last_index: int


def clause_sections(text: str, title: str = "") -> list[Section]:
    r"""Find the numbered clauses and the capitalised headings, other than the document's own `title`.

    >>> text = '''RECITALS
    ...
    ... The parties have agreed to the following terms, as is set out in
    ... Section 2. They sign below.
    ...
    ... ARTICLE I
    ... General Terms
    ...
    ... (4) Governing Law. This Agreement is governed by the law of Ohio.'''
    >>> [(each.title, each.level, each.line) for each in clause_sections(text)]
    [('RECITALS', 1, 1), ('ARTICLE I General Terms', 1, 6), ('(4) Governing Law', 2, 9)]
    """
    return nested(clause_headings(text, title))


def clause_headings(text: str, title: str) -> list[tuple[str, int, int]]:
    """List the title, rank and line of each heading that `clause_sections` finds.

    >>> clause_headings("2.1 Late Fees. They are 5%.", "")
    [('2.1 Late Fees', 5, 1)]
    """
    lines = [line.strip() for line in text.split("\n")]
    titled: list[tuple[str, int, int]] = []
    untitled, lone = [], []
    last_heading = -1
    for index, line in enumerate(lines):
        if not line or index <= last_heading:
            continue
        previous = lines[index - 1]
        follows_break = index == last_heading + 1 or not previous
        if not follows_break and not previous.endswith(_SENTENCE_END):
            continue
        number = _NUMBER.match(line)
        if number and (heading := _numbered(lines, index, number)):
            if heading.title.startswith("(ii)") and titled and titled[-1][0].startswith("(i)"):
                titled[-1] = (titled[-1][0], heading.rank, titled[-1][2])  # That "(i)" was a numeral, not a letter.
            titled.append((heading.title, heading.rank, index + 1))
            last_heading = heading.last_index
        elif number and number["decimal"] and len(line) >= SHORTEST_PROSE:
            untitled.append((" ".join(line.split()[:UNTITLED_WORDS]) + "…", _rank(number), index + 1))
        elif not number and _stands_alone(lines, index, follows_break) and " ".join(line.split()) not in title:
            lone.append((line.rstrip(":"), CLAUSE_RANK, index + 1))
            last_heading = index
    repeats = Counter(name for name, _, _ in lone)
    headings = titled + [heading for heading in lone if repeats[heading[0]] < RUNNING_HEAD_REPEATS]
    if len(untitled) >= FEWEST_UNTITLED > len(headings):  # Its clauses have numbers but no names.
        headings += untitled
    return sorted(headings, key=lambda heading: heading[2])


def is_title_case(text: str) -> bool:
    """Tell whether a few words are capitalised as a heading's are.

    >>> is_title_case("Term of the Lease"), is_title_case("FEES"), is_title_case("The Tenant shall pay")
    (True, True, False)
    """
    words = _WORD.findall(text)
    if not 0 < len(words) <= MOST_TITLE_WORDS or not words[0][0].isupper():
        return False
    return all(word[0].isupper() or word in _SMALL_WORDS for word in words)


def _numbered(lines: Sequence[str], index: int, number: re.Match[str]) -> _Heading | None:
    """Read the heading that a numbered line starts, if it is more than a numbered sentence.

    >>> _numbered(["2.1 Late fees", ""], 0, _NUMBER.match("2.1 Late fees")).title
    '2.1 Late fees'
    """
    label, rest, last_index = number[0].strip(), lines[index][number.end() :], index
    is_division = number.lastgroup in ("annex", "part", "article")
    if not rest:
        last_index = _next_filled(lines, index)
        rest = lines[last_index]
        if last_index == index or _NUMBER.match(rest) or not is_title_case(_HEADING_END.split(rest, 1)[0]):
            return _Heading(label, _rank(number), index) if is_division else None
    name, *after = _HEADING_END.split(rest[: LONGEST_HEADING + 1], 1)
    below = lines[last_index + 1] if last_index + 1 < len(lines) else ""
    if not name or len(name) > LONGEST_HEADING or re.search(r"\.{4}|(?:\. ){3}|\s{3}\d+$", rest[: 2 * LONGEST_HEADING]):
        return None  # Dots or a gap that lead to a page number belong to a table of contents.
    if not is_title_case(name):
        is_short = name[0].isupper() and len(name.split()) <= MOST_LONE_WORDS and not name.endswith((",", ";"))
        is_outer = is_division or number.lastgroup in ("decimal", "named")
        heads_prose = not after and not _NUMBER.match(below) and (not below or _is_prose(below))
        if not (is_short and is_outer and heads_prose):
            return None
    elif not after and (below[:1].islower() or name.endswith(",")):
        return None  # The capitalised words are the start of a sentence.
    return _Heading(f"{label} {name}", _rank(number), last_index)


def _rank(number: re.Match[str]) -> int:
    """Rank a clause by the style of its number.

    >>> [_rank(_NUMBER.match(line)) - CLAUSE_RANK for line in ("ARTICLE II", "2. Fees", "Section 2.1 Rent")]
    [-2, 0, 1]
    """
    if digits := number["named"] or number["decimal"]:
        return CLAUSE_RANK + digits.removesuffix(".0").count(".")
    return _RANKS[str(number.lastgroup)]


def _stands_alone(lines: Sequence[str], index: int, follows_break: bool) -> bool:
    """Tell whether a line is a short capitalised one above prose or a clause, unlike an address or a signature.

    >>> _stands_alone(["Notices", "", "All notices must be in writing and be sent by post."], 0, True)
    True
    >>> _stands_alone(["Maria Lopez", "", "Director"], 0, True)
    False
    """
    line = lines[index]
    if len(line) > LONGEST_HEADING or _NO_HEADING.search(line) or not is_title_case(line):
        return False
    if len(line.split()) > MOST_LONE_WORDS and not re.fullmatch(r"(?:\w )+\w ?:?", line):  # W I T N E S S E T H
        return False
    below = _next_filled(lines, index)
    if below == index + 1 and lines[below].isupper() and line.isupper():
        return False  # One line of a paragraph in capitals.
    if not follows_break and len(lines[index - 1]) < SHORTEST_PROSE:
        return False
    return below > index and (_is_prose(lines[below]) or bool(_NUMBER.match(lines[below])))


def _is_prose(line: str) -> bool:
    """Tell whether a line could open a paragraph.

    >>> _is_prose("All notices must be in writing and be sent by post."), _is_prose("Director")
    (True, False)
    """
    return len(line) >= SHORTEST_PROSE and not line[0].islower() and "     " not in line[10:]


def _next_filled(lines: Sequence[str], index: int) -> int:
    """Find the next line nearby that has words, passing over blanks and underlines; else give `index` itself.

    >>> _next_filled(["a", "---", "", "b"], 0), _next_filled(["a", ""], 0)
    (3, 0)
    """
    for below in range(index + 1, min(index + LINES_TO_LOOK_AHEAD, len(lines))):
        if lines[below].strip("-=_ "):
            return below
    return index
