"""`@file` mentions in a question."""

import re

from docchat.workspace import Workspace

_MENTION = re.compile(r'(?<!\S)@(?:"([^"\n]+)"|(\S+?)(?=[.,;:!?)]*(?:\s|$)))')


def split_mentions(question: str, workspace: Workspace) -> tuple[str, list[str]]:
    """Take out the mentions that name something in the folder, and list their paths.

    >>> split_mentions('Do @notes.md and @"contracts/Acme MSA.txt" name @maria?', workspace)
    ('Do  and  name @maria?', ['notes.md', 'contracts/Acme MSA.txt'])
    """
    paths = []

    def take(found: re.Match[str]) -> str:
        """Note a real path, and leave any other word in place."""
        path = found[1] or found[2]
        if not workspace.exists(path):
            return found[0]
        paths.append(path)
        return ""

    return _MENTION.sub(take, question).strip(), list(dict.fromkeys(paths))


def mention(path: str) -> str:
    """Write a path as a mention.

    >>> mention("notes.md"), mention("Acme MSA.pdf")
    ('@notes.md', '@"Acme MSA.pdf"')
    """
    return f'@"{path}"' if re.search(r"\s|[.,;:!?)]$", path) else f"@{path}"
