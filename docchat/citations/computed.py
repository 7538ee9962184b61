"""Citations of what `table` or `calculate` worked out, which is in no file, and what else a conversation holds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import NamedTuple

from docchat.citations.locator import locate
from docchat.citations.spellings import separate_quotes
from docchat.documents import Document
from docchat.documents.structure import Structure, TableSpan
from docchat.places import Citation, Place
from docchat.utils.job import Job
from docchat.workspace import Entry

_PART_OF_FILE = re.compile(r"\s+(?:pp?\.|pages?\s|slides?\s|sheets?\s).*$")


class Computation(NamedTuple):
    """One call of `table` or `calculate`: the file that it read if any, its slash command, and the model's copy.

    >>> Computation("calculate", "", "/calculate 2 + 2", '{"result": 4}').output
    '{"result": 4}'
    """

    tool: str
    path: str
    command: str
    output: str


@dataclass(frozen=True)
class Background:
    """What a conversation holds, apart from an answer's citations, that may back a figure.

    >>> from docchat.figures import unbacked
    >>> unbacked(library, "Yes, 40.", [], Background(questions=["Is it 40?"]), Job())
    []
    """

    questions: Sequence[str] = ()
    results: Sequence[Computation] = ()
    remarks: Sequence[str] = ()
    """What cannot be cited, such as today's date, a count of files or a web page. It backs only an uncited sentence."""
    files: Sequence[str] = ()
    """The files that were read, the latest first."""


def cite_result(claimed: Place, results: Sequence[Computation]) -> Citation | None:
    r"""Verify a quote by the latest result that has it, among those of the file or tool that is named.

    >>> total = Computation("table", "sales.csv", "/table sales.csv select sum(cost) as total from t", "total\n14.75")
    >>> cite_result(Place("sales.csv", line=2, quote="total: 14.75"), [total]).note
    'computed by /table sales.csv select sum(cost) as total from t'
    >>> cite_result(Place("notes.md", quote="14.75"), [total]), cite_result(Place("sales.csv", quote="4.75"), [total])
    (None, None)
    """
    for result in reversed(results):
        if _is_named(result, claimed.path) and _holds(result, claimed.quote or ""):
            place = Place(claimed.path, quote=claimed.quote)
            return Citation(place, "verified", query=result.command, result=result.output)
    return None


def _is_named(result: Computation, name: str) -> bool:
    """Tell whether a citation's name is a result's tool, or a file that it read.

    >>> result = Computation("table", "./2024/*.csv", "", "")
    >>> [_is_named(result, name) for name in ("table", "2024/may.csv", "may.csv")]
    [True, True, False]
    """
    read = _PART_OF_FILE.sub("", result.path).removeprefix("./")
    return name in (result.tool, result.path, read) or fnmatchcase(name, read)


def _holds(result: Computation, quote: str) -> bool:
    """Look for a quote in a result just as in a document, so that the same spellings pass.

    >>> _holds(Computation("calculate", "", "/calculate 2 * 7", '{"result": 14}'), "2 * 7 = 14")
    True
    """
    lines = [re.sub(r"(?<!\\)\|", " | ", line) for line in result.output.split("\n")]
    if result.tool == "calculate":
        expression = result.command.removeprefix("/calculate ")
        worked_out = quote.removeprefix(expression).lstrip()
        return _has(lines, worked_out.removeprefix("="), header_line=1)
    header_line = 2 if lines[0].startswith("(") else 1  # A first line in brackets says how many rows were read.
    # A bar at the end makes even a single value a row.
    return _has([f"{line} |" for line in lines], quote, header_line)


def _has(lines: Sequence[str], quote: str, header_line: int) -> bool:
    """Tell whether a table's lines have a quote, or each of several.

    >>> _has(["n | m", "1 | 2"], "m: 2", 1), _has(["n | m", "1 | 2"], "m: 1", 1)
    (True, False)
    """
    structure = Structure(tables=[TableSpan(None, header_line, len(lines))])
    document = Document(Entry("result", "", 0, 0, 0), "text", ["\n".join(lines)], structure=structure)
    return all(locate(document, Place("", quote=words), Job()) for words in separate_quotes(quote) or [quote])
