"""/summarise: a cited summary of a file or a folder."""

import re

from docchat.agent.turn import Turn
from docchat.commands.arguments import take_path
from docchat.commands.base import Command
from docchat.errors import DocchatError

_OPTION = re.compile(r"(?i)(?:^|\s)--(full|quick)(?=\s|$)")


async def summarise(turn: Turn, rest: str) -> None:
    """Show the summary, and put it in the context. With no path it is of the whole folder.

    >>> print(chat.send_message("/summarize @contracts"))
    **Summary of contracts**
    <BLANKLINE>
    ### contracts/Acme MSA.txt
    <BLANKLINE>
    > [contracts/Acme MSA.txt:3 "Either party may terminate on ninety days' written notice."]
    <BLANKLINE>
    Covered: 1 of 1 file. These are the most telling sentences, chosen without a model from all of the text.
    >>> say(chat, "/summarise --full notes.md --quick")
    Error: Choose one of --quick and --full.
    """
    from docchat.agent import summary  # It loads all of search, and /help loads every command.

    options = {option.lower() for option in _OPTION.findall(rest)}
    if len(options) > 1:
        raise DocchatError("Choose one of --quick and --full.")
    workspace, name = turn.session.folder.workspace, _OPTION.sub("", rest).strip()
    if not workspace.exists(name or "."):
        name = name.removeprefix("@")
    path, more = take_path(name, workspace, is_last=True)
    if more:
        raise DocchatError(f'Did not expect "{more}". Usage: {COMMAND.usage}')
    made = await summary.summarise(turn, path or ".", options.pop() if options else None)
    turn.remember(lambda history: history.add_output(turn.text, summary.for_context(turn, made), made.files))
    await summary.show(turn, made)


def _path_being_typed(rest: str) -> str:
    """Give what follows any option.

    >>> _path_being_typed("--full repo")
    'repo'
    """
    return _OPTION.sub("", rest).lstrip()


COMMAND = Command(
    "summarise",
    "[--quick | --full] [path]",
    "Summarise a file or folder, with a citation for each point.",
    summarise,
    path_being_typed=_path_being_typed,
)
