"""Two documents as runs of words, in which wrapping, pages, typography and Markdown's marks have left no trace."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import PurePath

from docchat.compare.furniture import SourceLine
from docchat.documents.document import Document
from docchat.documents.endings import MARKDOWN_ENDINGS, is_markdown
from docchat.utils.job import Job

CONTEXT = 2
"""The words on each side of something by which it is known again in the other document."""
NARROWEST_WRAP, WIDEST_WRAP = 40, 80
FULL_LINES = 0.9
"""The width at which a document wraps is the length that this share of its lines stay within."""
SHORT_LINE = 0.6
"""Of the width at which lines wrap. A shorter line ended because its paragraph did."""
SHORT_ENDING = 12
"""The characters at the end of a line that tell whether it closes a sentence."""
EMPTY_CELL = "∅"
_PROSE = ("", ".txt", ".text", ".rst", ".adoc", ".org", *MARKDOWN_ENDINGS)
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_LETTERS = rf"(?:[^\W\d_{_RAISED}{_UNSPACED}]|[\u0300-\u036f\u0900-\u0963])+"
_BRACKETED = r"\([A-Za-z0-9]{1,4}\)"
_WORD = re.compile(
    rf"""(?P<letters>{_LETTERS}(?:['-]{_LETTERS})*(?:-(?!-))?)
       | \d+(?:[.,:]\d+)*(?:{_BRACKETED})* | {_BRACKETED} | \[\^\d+\] | [{_RAISED}]+ | -+ | \.{{3,}} | ~~
       | [^\s*_`|\\#•◦▪●·]""",
    re.VERBOSE,
)
_CODE_WORD = re.compile(r"^\s+(?=\S)|\w+|\S")
_PLAIN_MARKS = str.maketrans("‘’‚‛“”„‟«»‐‑‒–−\xad", '\'\'\'\'""""""------')
_SPELLED_OUT = str.maketrans({"ﬁ": "fi", "ﬂ": "fl", "ﬀ": "ff", "ﬃ": "ffi", "ﬄ": "ffl", "\u200b": "", "\ufeff": ""})
_RULE = re.compile(r"[\s|:+]*[-=_*~]{3}[-=_*~\s|:+]*")
_QUOTE_MARKS = re.compile(r"^(?:\s*>)+")
_LINK = re.compile(r"!?\[([^\[\]]*)\]\(([^()\s]*)\)")
_EMPTY_CELL = re.compile(r"(?:^ |(?<=\|)\s+)(?=\|)")
_LETTER_SPACED = re.compile(r"\b[A-Z](?: [A-Z]){4,}\b")
_EMPHASIS = re.compile(r"(?<!\d)[*`]+|[*`]+(?![\d*`])|(?<![^\W_])_+|_+(?![^\W_])")
_CLOSED = re.compile(r"""(?:[.:;!?。][)"'”’*_]*|[;,] (?:and|or))$""")


class Opening(IntEnum):
    """What a word is the first of. After a BREAK, the line above had come to an end of its own.

    >>> Opening.PARAGRAPH > Opening.LINE
    True
    """

    NOTHING = 0
    LINE = 1
    BREAK = 2
    PARAGRAPH = 3


@dataclass(slots=True)
class Word:
    """A word, number or mark. Words are the same if their keys are; `text` begins with any space before it.

    `label` is the clause number written before it, and `clauses` the full names of the clauses that it opens.

    >>> [(word.text, word.key) for word in words_in("**It’s** 4.50").words]
    [(' It’s', "It's"), (' 4.50', '4.50')]
    """

    text: str
    key: str
    line: SourceLine
    opens: Opening = Opening.NOTHING
    label: str = ""
    clauses: tuple[str, ...] = ()


@dataclass
class Wording:
    """A document's words. `furniture` has each such line's words, with the number of words before it.

    `broken` has the words in which a hyphen may have come or gone at a line's end.

    >>> words_in("termi-", "nation").broken
    {'termination'}
    """

    words: list[Word] = field(default_factory=list)
    furniture: list[tuple[int, list[Word]]] = field(default_factory=list)
    broken: set[str] = field(default_factory=set)
    joined: list[Word] = field(default_factory=list)
    """The words that were put together again, still with the hyphen at which they were cut."""


def is_code(document: Document) -> bool:
    """Tell whether every mark and indent of a file counts.

    >>> is_code(library.open("src/cart.py")), is_code(library.open("notes.md"))
    (True, False)
    """
    suffix = PurePath(document.path).suffix.lower()
    return document.kind == "text" and suffix not in _PROSE and suffix[1:2].isalpha()


def code_words(lines: Sequence[SourceLine]) -> list[Word]:
    """Split code into names, marks and indents. Each line stands on its own.

    >>> [word.key for word in code_words([SourceLine(None, 1, "  a *= 2")])]
    ['  ', 'a', '*', '=', '2']
    """
    words = []
    for line in lines:
        end = 0
        for found in _CODE_WORD.finditer(line.text):
            word = Word(line.text[end : found.end()].expandtabs(4), found[0], line)
            if not end:
                word.text, word.opens = f" {word.text}", Opening.PARAGRAPH
            words.append(word)
            end = found.end()
    return words


def read_wording(path: str, lines: Sequence[SourceLine], is_typeset: bool, has_cells: bool, job: Job) -> Wording:
    """Split prose into words. A PDF `is_typeset`; with `has_cells`, an empty cell counts as a word.

    >>> [word.key for word in words_in("# The non-", "exclusive “fee” -- $1,200.50").words]
    ['The', 'non-exclusive', '"', 'fee', '"', '-', '$', '1,200.50']
    """
    wording = Wording()
    words = wording.words
    has_markdown = is_markdown(path)
    for line, opening in _openings(lines):
        job.check()
        found = _split(line, _without_marks(line.text, has_markdown, has_cells))
        if not found:
            continue
        found[0].opens = opening
        if line.is_furniture:
            wording.furniture.append((len(words), found))
            continue
        for word in found:
            if words and _is_cut(words[-1]) and word.key[0].isalpha():
                words[-1].key += word.key
                words[-1].text += word.text.lstrip() if word.opens else word.text
                wording.joined.append(words[-1])
                wording.broken.add(words[-1].key.replace("-", ""))
            else:
                words.append(word)
        if is_typeset:
            # The PDF reader has moved the rest of a broken word up, and has guessed whether the hyphen was its own.
            last_run = line.text.split()[-1]
            wording.broken.update(word.key.replace("-", "") for word in _split(line, last_run))
    return wording


def reconcile(first: Wording, second: Wording) -> None:
    """Settle by the other document what one leaves in doubt: a hyphen, or whether a line is furniture.

    >>> reconcile(broken := words_in("termi-", "nation re-sign"), words_in("termination resign"))
    >>> [word.key for word in broken.words]
    ['termination', 're-sign']
    """
    broken = first.broken | second.broken
    spellings = {*keys_of(first.words), *keys_of(second.words)}
    for word in (*first.joined, *second.joined):
        if word.key.replace("-", "") in spellings:
            word.text = word.text.replace("-", "").replace("\xad", "")
    for word in (*first.words, *second.words):
        if "-" in word.key and word.key[0].isalpha() and (joined := word.key.replace("-", "")) in broken:
            word.key = joined
    first.words, second.words = _with_false_furniture(first, second), _with_false_furniture(second, first)


def keys_of(words: Sequence[Word]) -> tuple[str, ...]:
    """Give what is compared of some words.

    >>> keys_of(words_in("It’s due").words)
    ("It's", 'due')
    """
    return tuple([word.key for word in words])


def _with_false_furniture(wording: Wording, other: Wording) -> list[Word]:
    """Put back each line taken for furniture that the other document has in its text, between the same words."""
    if not wording.furniture:
        return wording.words
    size = 2 * CONTEXT
    keys = keys_of(other.words)
    runs = set(zip(*(keys[start:] for start in range(size))))
    words: list[Word] = []
    done = 0
    for at, line in wording.furniture:
        words += wording.words[done:at]
        done = at
        around = keys_of([*words[-CONTEXT:], *line, *wording.words[at : at + CONTEXT]])
        if len(around) >= size and all(around[n : n + size] in runs for n in range(len(around) - size + 1)):
            words += line
    return words + wording.words[done:]


def _openings(lines: Sequence[SourceLine]) -> Iterator[tuple[SourceLine, Opening]]:
    """Yield each line that has text, with what it opens. Empty lines at a page break part no paragraphs."""
    lengths = sorted(len(line.text) for line in lines if line.text)
    width = lengths[int(len(lengths) * FULL_LINES)] if lengths else 0
    short = SHORT_LINE * min(max(width, NARROWEST_WRAP), WIDEST_WRAP)
    above, is_apart, is_new_page = "", True, False
    for line in lines:
        text = line.text.strip()
        is_new_page = is_new_page or line.is_furniture or "\f" in line.text
        if not text or _RULE.fullmatch(text):
            is_apart = True
        elif line.is_furniture:
            yield line, Opening.LINE
        else:
            if (is_apart and not is_new_page) or " | " in text or " | " in above:
                yield line, Opening.PARAGRAPH
            elif len(above) < short or above.startswith("#") or text[0] == "•" or _CLOSED.search(above[-SHORT_ENDING:]):
                yield line, Opening.BREAK
            else:
                yield line, Opening.LINE
            above, is_apart, is_new_page = text, False, False


def _without_marks(text: str, has_markdown: bool, has_cells: bool) -> str:
    """Take Markdown's emphasis, quote marks, links and outer bars off a line, and give its empty cells a sign.

    >>> _without_marks("> [Terms](a.md)", True, True), _without_marks("| Rent | | 5 | |", True, True)
    (' Terms (a.md)', ' Rent | ∅ | 5')
    """
    if has_markdown:
        text = _LINK.sub(r"\1 (\2)", _QUOTE_MARKS.sub("", text))
    if has_cells and "|" in text:
        text = _EMPTY_CELL.sub(f" {EMPTY_CELL} ", text.rstrip("| ")).removeprefix("|")
    text = _EMPHASIS.sub("", text)
    # A PDF's reader closes up a heading such as "W I T N E S S E T H", so every format must.
    text = _LETTER_SPACED.sub(lambda letters: letters[0].replace(" ", ""), text)
    if not text.isascii():
        text = re.sub("\xad(?!$)", "", text.translate(_SPELLED_OUT))
    return text


def _split(line: SourceLine, text: str) -> list[Word]:
    """Split one line's text."""
    words = []
    end = 0
    for found in _WORD.finditer(text.translate(_PLAIN_MARKS)):
        shown, key = text[found.start() : found.end()], found[0]
        if not found["letters"]:
            key = _mark_key(key)
        between = text[end : found.start()]
        if "|" in between and end:
            shown = f" | {shown}"
        elif not end or " " in between or between.isspace():
            shown = f" {shown}"
        words.append(Word(shown, key, line))
        end = found.end()
    return words


def _mark_key(mark: str) -> str:
    """Give one key to every dash, to every row of dots, and to every footnote's mark, whatever its number.

    >>> [_mark_key(mark) for mark in ("—", "--", "....", "[^12]", "12")]
    ['-', '-', '…', '[^]', '12']
    """
    if mark[0] in "-—":
        return "-"
    if mark.startswith("..."):
        return "…"
    if mark.startswith("[^"):
        return "[^]"
    return mark


def _is_cut(word: Word) -> bool:
    """Tell whether a word ends in a hyphen.

    >>> [_is_cut(word) for word in words_in("a - termi-").words]
    [False, False, True]
    """
    return word.key[-1] == "-" and len(word.key) > 1
