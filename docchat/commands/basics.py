"""The small commands."""

from docchat.agent.tool_calls import call_for_user
from docchat.agent.turn import Turn
from docchat.commands.arguments import take_path
from docchat.commands.registry import ALL_NAMES, describe
from docchat.errors import DocchatError
from docchat.events import Output


async def show_help(turn: Turn, rest: str) -> None:
    """List every command.

    >>> say(chat, "/help")
    /ls [path]  List a folder.
    ...
    /quit       Leave.
    """
    rows = [describe(name) for name in ALL_NAMES]
    width = max(len(usage) for usage, _ in rows)
    turn.show(Output("\n".join(f"{usage:{width}}  {summary}" for usage, summary in rows), "table"))


async def open_file(turn: Turn, rest: str) -> None:
    """Print a file or part of one: what /open does where there is no viewer.

    >>> say(chat, "/open notes.md:1")
    # Notes
    >>> say(chat, "/open")
    Error: Usage: /open path, as in /open report.pdf p.3
    """
    if not rest:
        raise DocchatError("Usage: /open path, as in /open report.pdf p.3")
    path, part = take_path(rest, turn.session.folder.workspace)
    await call_for_user(turn, "cat", {"path": path, "range": part})


async def web(turn: Turn, rest: str) -> None:
    """Turn web search on or off.

    >>> say(chat, "/web"); say(chat, "/web off"); say(chat, "/web tides")
    Web search is on: each question is also sent to search engines, as typed.
    Web search is off.
    Error: /web takes on or off. To search once, use /web_search tides
    """
    if rest not in ("", "on", "off"):
        raise DocchatError(f"/web takes on or off. To search once, use /web_search {rest}")
    turn.session.web = rest == "on" if rest else not turn.session.web
    turn.show(
        "Web search is on: each question is also sent to search engines, as typed."
        if turn.session.web
        else "Web search is off."
    )


async def retry(turn: Turn, rest: str) -> None:
    """Explain a /retry that had no question to stand for.

    >>> say(chat, "/retry")
    Error: /retry, on its own, sends the last question again, and needs one to have been asked.
    """
    raise DocchatError("/retry, on its own, sends the last question again, and needs one to have been asked.")


async def needs_front_end(turn: Turn, rest: str) -> None:
    """Refuse a command that the app and line mode carry out themselves.

    >>> chat.send_message("/listen")
    '/listen works in the app and in line mode.'
    """
    raise DocchatError(f"{turn.text.split()[0]} works in the app and in line mode.")
