"""/web: a web search with each question."""

from docchat.agent.turn import Turn
from docchat.commands.base import Command
from docchat.errors import DocchatError


async def web(turn: Turn, rest: str) -> None:
    """Turn web search on or off; with no word, to whichever it is not.

    >>> say(chat, "/web"); say(chat, "/web OFF"); say(chat, "/web tides")
    Web search is on: each question is also sent to search engines, as typed.
    Web search is off.
    Error: /web takes on or off. To search once, use /web_search tides
    """
    session = turn.session
    wanted = {"on": True, "off": False, "": not session.web}
    if rest not in wanted:
        raise DocchatError(f"/web takes on or off. To search once, use /web_search {rest}")
    session.use_web(wanted[rest])
    if session.web:
        turn.show("Web search is on: each question is also sent to search engines, as typed.")
    else:
        turn.show("Web search is off.")


COMMAND = Command("web", "[on | off]", "Search the web with each question.", web, choices=("on", "off"))
