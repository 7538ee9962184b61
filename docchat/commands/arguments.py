"""From a slash command's line to its arguments. Backslashes are kept, and free text is taken as typed."""

import re

from docchat.errors import DocchatError
from docchat.tools.registry import Tool
from docchat.workspace import Workspace, is_glob

MOST_WORDS_IN_A_PATH = 24
_QUOTED = re.compile(r"""(["'])(.*?)(?<!\\)\1(?=\s|$|:\d)""", re.DOTALL)
_RANGE = re.compile(r":\d[\d-]*$")


def take_word(line: str) -> tuple[str, str]:
    r"""Take one word or quoted string from the start of a line.

    >>> take_word(r"\d+ *.txt"), take_word('"two words" a.txt')
    (('\\d+', '*.txt'), ('two words', 'a.txt'))
    """
    if quoted := _QUOTED.match(line):
        return quoted[2], line[quoted.end() :].strip()
    word, *rest = line.split(None, 1) or [""]
    return word, "".join(rest)


def take_path(line: str, workspace: Workspace, is_last: bool = False) -> tuple[str, str]:
    """Take a path from the start of a line: the longest run of words that names a file, else a fair guess.

    >>> take_path("contracts/Acme MSA.txt:1-2", workspace), take_path("*.txt Who signed?", workspace)
    (('contracts/Acme MSA.txt', '1-2'), ('*.txt', 'Who signed?'))
    >>> take_path("Q3 sales.xlsx select 1", workspace), take_path("'a b' p.3", workspace)
    (('Q3 sales.xlsx', 'select 1'), ('a b', 'p.3'))
    """
    ends = [word.end() for word in re.finditer(r"\S+", line)]
    for end in reversed(ends[-1:] if is_last else ends[:MOST_WORDS_IN_A_PATH]):
        for path in dict.fromkeys((line[:end], line[:end] if is_last else _RANGE.sub("", line[:end]))):
            if path and workspace.exists(path):
                return path, line[len(path) :].removeprefix(":").strip()
    if _QUOTED.match(line):
        path, rest = take_word(line)
        return path, rest.removeprefix(":")
    for end in [] if is_last else ends[:MOST_WORDS_IN_A_PATH]:
        if is_glob(line[:end].rstrip("?")) or re.search(r"\w\.[A-Za-z]\w*(:[\d-]+)?$", line[:end]):
            return line[:end], line[end:].strip()
    return line, ""


def read_arguments(tool: Tool, line: str, workspace: Workspace) -> dict[str, str]:
    """Share a line out among a tool's parameters.

    >>> from docchat.tools.registry import tool_named
    >>> read_arguments(tool_named("search"), "notice period --in contracts", workspace)
    {'path': 'contracts', 'query': 'notice period'}
    >>> read_arguments(tool_named("compact"), "now", workspace)
    Traceback (most recent call last):
    docchat.errors.DocchatError: Did not expect "now". Usage: /compact
    """
    arguments = {}
    forms = {name: argument.form for name, argument in tool.parameters.items()}
    for name in [name for name, form in forms.items() if form == "in"]:
        del forms[name]
        if first := re.match(r"--in\s+", line):
            arguments[name], line = take_path(line[first.end() :], workspace)
        elif last := re.fullmatch(r"(.*)\s--in\s+(.+)", line, re.DOTALL):
            arguments[name], line = take_path(last[2], workspace, is_last=True)[0], last[1].strip()
    for position, (name, form) in enumerate(forms.items(), 1):
        if not line:
            break
        arguments[name], line = (
            take_path(line, workspace, position == len(forms))
            if form == "path"
            else take_word(line)
            if form == "word"
            else (line, "")
        )
    if line:
        raise DocchatError(f'Did not expect "{line}". Usage: {tool.usage}')
    return arguments
