"""From a slash command's line to its arguments. Backslashes are kept, and free text is taken as typed."""

import re

from docchat.errors import DocchatError
from docchat.tools.base import Argument
from docchat.tools.registry import Tool
from docchat.utils.job import Job
from docchat.workspace import Workspace, is_glob, select

MOST_WORDS_IN_A_PATH = 24
# A quotation ends at a mark that has a space, a range or nothing after it, so that it may hold an apostrophe.
_QUOTED = re.compile(r"""(["'])(.*?)(?<!\\)\1(?=\s|$|:\d)""", re.DOTALL)
_RANGE = re.compile(r":\d[\d-]*$")
_FILE_ENDING = re.compile(r"\w\.[A-Za-z]\w*(:[\d-]+)?$")
_WHOLE_NAME = re.compile(r".*?\w\.[A-Za-z]\w*[\"']?\s+")
_FLAG = re.compile(r"-([A-Za-z]+)\s+(?=\S)")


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
    word_ends = [word.end() for word in re.finditer(r"\S+", line)]
    runs = [line[:end] for end in word_ends[:MOST_WORDS_IN_A_PATH]]
    if is_last:
        candidates, runs = [line.rstrip()], []
    else:
        candidates = [path for run in reversed(runs) for path in (run, _RANGE.sub("", run))]
    for path in dict.fromkeys(candidates):
        if path and workspace.exists(path):
            return path, line[len(path) :].removeprefix(":").strip()
    if _QUOTED.match(line):
        path, rest = take_word(line)
        return path, rest.removeprefix(":")
    for run in runs:
        # A question mark at the end belongs to a question, and makes no glob.
        if is_glob(run.rstrip("?")) or _FILE_ENDING.search(run):
            return run, line[len(run) :].strip()
    return line, ""


def take_option(line: str, option: str) -> tuple[bool, str]:
    """Take an option from the start of a line, in any letter case, and tell whether it was there.

    >>> take_option("--FORCE a.md", "--force"), take_option("--forced.md", "--force")
    ((True, 'a.md'), (False, '--forced.md'))
    """
    word, rest = take_word(line)
    if word.lower() == option:
        return True, rest
    return False, line


def take_flags(line: str, argument: Argument, workspace: Workspace) -> tuple[str, str]:
    """Take flags such as -i from the start of a line, and give the prefix that they stand for.

    A word is no flag when nothing but a path follows it, since it is then what is being looked for.

    >>> pattern = Argument("word", flags={"i": "(?i)", "r": ""})
    >>> take_flags("-ri word src", pattern, workspace), take_flags("-i notes.md", pattern, workspace)
    (('(?i)', 'word src'), ('', '-i notes.md'))
    """
    letters: set[str] = set()
    while (flag := _FLAG.match(line)) and set(flag[1]) <= argument.flags.keys():
        rest = line[flag.end() :]
        if _names_files(rest, workspace):
            break
        letters.update(flag[1])
        line = rest
    return "".join(prefix for letter, prefix in argument.flags.items() if letter in letters), line


def _names_files(text: str, workspace: Workspace) -> bool:
    """Tell whether all of a text is a path, with or without a range, or a glob that matches a file.

    >>> [_names_files(text, workspace) for text in ("src", "notes.md:2-3", "*.csv", "colou?r", "notes.md src")]
    [True, True, True, False, False]
    """
    path = take_path(text, workspace, is_last=True)[0]
    if workspace.exists(path) or workspace.exists(_RANGE.sub("", path)):
        return True
    try:
        return is_glob(path) and bool(select(workspace, path, Job()).files)
    except DocchatError:
        return False


def read_arguments(tool: Tool, line: str, workspace: Workspace) -> dict[str, str]:
    """Share a line out among a tool's parameters.

    >>> from docchat.tools.registry import tool_named
    >>> read_arguments(tool_named("search"), "notice period --in contracts", workspace)
    {'path': 'contracts', 'query': 'notice period'}
    >>> read_arguments(tool_named("grep"), "-i maria src", workspace)
    {'pattern': '(?i)maria', 'path': 'src'}
    >>> read_arguments(tool_named("compact"), "now", workspace)
    Traceback (most recent call last):
    docchat.errors.DocchatError: Did not expect "now". Usage: /compact
    """
    values = {}
    in_order = []
    for name, argument in tool.parameters.items():
        if argument.form != "in":
            in_order.append(name)
        elif first := re.match(r"(?i)--in\s+", line):
            values[name], line = take_path(line[first.end() :], workspace)
        elif last := re.fullmatch(r"(?is)(.*)\s--in\s+(.+)", line):
            values[name] = take_path(last[2], workspace, is_last=True)[0]
            line = last[1].strip()
    for name in in_order:
        if not line:
            break
        argument = tool.parameters[name]
        if argument.form == "path":
            values[name], line = take_path(line, workspace, is_last=name == in_order[-1])
        elif argument.form == "word":
            prefix, line = take_flags(line, argument, workspace)
            word, line = take_word(line)
            values[name] = prefix + word
        else:
            values[name], line = line, ""
    if line:
        raise DocchatError(f'Did not expect "{line}". Usage: {tool.usage}')
    return values


def path_being_typed(tool: Tool, rest: str) -> str | None:
    """Give the end of a tool's partly typed line that is a path, if the line has reached one.

    >>> from docchat.tools.registry import tool_named
    >>> [path_being_typed(tool_named("grep"), rest) for rest in ("foo", "foo ", "foo sr", "-i foo sr")]
    [None, '', 'sr', 'sr']
    >>> [path_being_typed(tool_named("compare"), rest) for rest in ("Acme M", "Acme MSA.txt Acme M")]
    ['Acme M', 'Acme M']
    """
    forms = [argument.form for argument in tool.parameters.values()]
    if forms == ["path", "path"] and (first := _WHOLE_NAME.match(rest)):
        return rest[first.end() :]
    for argument in tool.parameters.values():
        if argument.form == "path":
            return rest
        if argument.form == "in" and "--in " in rest:
            return rest.rpartition("--in ")[2]
        if argument.form == "word":
            while (flag := _FLAG.match(rest)) and set(flag[1]) <= argument.flags.keys():
                rest = rest[flag.end() :]
            word = _QUOTED.match(rest) or re.match(r"\S*", rest)
            if not word or word.end() == len(rest):
                return None
            rest = rest[word.end() :].lstrip()
    return None
