"""Finding a folder's saved conversations."""

import time
from itertools import islice
from pathlib import Path

from docchat.conversations.journal import read_records
from docchat.errors import DocchatError
from docchat.utils.dirs import home_of
from docchat.utils.slash import is_command
from docchat.utils.text import one_line

RECORDS_FOR_A_TITLE = 60
LONGEST_TITLE = 60


def saved(root: Path) -> list[Path]:
    """List a folder's conversations, the most recently used first.

    >>> saved(workspace.root)
    []
    """
    return sorted(home_of(root, "data").glob("*.jsonl"), key=lambda path: -path.stat().st_mtime_ns)


def latest(root: Path) -> Path | None:
    """Find the conversation to go on with, passing over any that holds only commands that failed.

    >>> for line in ("Who owns it?", "/lss"):
    ...     chat.session.start_saving(); _ = chat.send_message(line)
    >>> describe(latest(workspace.root))
    '...  Who owns it?'
    """
    for path in saved(root):
        for record in read_records(path):
            is_question = record.get("type") == "asked" and not is_command(str(record.get("text")))
            is_success = record.get("type") == "ended" and not record.get("error")
            if is_question or is_success:
                return path
    return None


def find(root: Path, name: str) -> Path:
    """Find the conversation with an id, or with a start or end of one that is its alone.

    >>> find(workspace.root, "1999")
    Traceback (most recent call last):
    docchat.errors.DocchatError: No saved conversation of this folder has the id 1999; /resume lists them.
    """
    found = [path for path in saved(root) if path.stem.startswith(name) or path.stem.endswith(name)]
    if len(found) != 1:
        raise DocchatError(
            f"{'More than one' if found else 'No'} saved conversation of this folder has the "
            f"id {name}; /resume lists them."
        )
    return found[0]


def said_in(path: Path) -> str:
    """Give a conversation's questions, commands and answers, to search in.

    >>> chat.session.start_saving(); _ = chat.send_message("/ls"); _ = chat.send_message("/ls src")
    >>> said_in(saved(workspace.root)[0]).splitlines()
    ['/ls', '/ls src']
    """
    said = (record for record in read_records(path) if record.get("type") in ("asked", "replied"))
    return "\n".join(str(record.get("text")) for record in said)


def matching(root: Path, words: str) -> list[Path]:
    """List the conversations in which each of some words was said, in any letter case.

    >>> chat.session.start_saving(); _ = chat.send_message("Who owns the budget?")
    >>> len(matching(workspace.root, "maria BUDGET")), len(matching(workspace.root, "maria rent"))
    (1, 0)
    """
    wanted, found = words.casefold().split(), []
    for path in saved(root):
        said = said_in(path).casefold() if wanted else ""
        if all(word in said for word in wanted):
            found.append(path)
    return found


def describe(path: Path) -> str:
    """Say when a conversation was last used, and its first question or else its first command.

    >>> chat.session.start_saving(); _ = chat.send_message("/ls"); _ = chat.send_message("Who owns it?")
    >>> describe(saved(workspace.root)[0])
    '...:...  Who owns it?'
    """
    records = islice(read_records(path), RECORDS_FOR_A_TITLE)
    asked = [str(record.get("text")) for record in records if record.get("type") == "asked"]
    questions = [text for text in asked if not is_command(text)]
    title = (questions or asked or ["(empty)"])[0]
    last_used = time.strftime("%d %b %H:%M", time.localtime(path.stat().st_mtime))
    return f"{last_used}  {one_line(title, LONGEST_TITLE)}"
