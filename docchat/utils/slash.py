"""Telling a slash command from a question."""

import re


def is_command(text: str) -> bool:
    """Tell a command from a question, which may itself start with a path.

    >>> is_command("/ls src"), is_command("/etc/hosts: what is it?")
    (True, False)
    """
    return bool(re.match(r"\s*/[\w-]*(\s|$)", text))


def split_command(text: str) -> tuple[str, str]:
    """Give a command's name and the rest of its line; a question has neither.

    >>> split_command("/grep  foo *.pdf"), split_command("Why?")
    (('grep', 'foo *.pdf'), ('', ''))
    """
    if not is_command(text):
        return "", ""
    name, *rest = text.strip().split(None, 1)
    return name[1:].lower(), "".join(rest)


def is_quit(text: str) -> bool:
    """Tell whether a line asks to leave.

    >>> is_quit("/quit"), is_quit("/EXIT now"), is_quit("quit")
    (True, True, False)
    """
    return split_command(text)[0] in ("quit", "exit")
