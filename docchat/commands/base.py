"""Command: all that is known of a slash command. Each command's file ends with one, named COMMAND."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from docchat.agent.session import Session
from docchat.agent.turn import Turn
from docchat.errors import DocchatError


@dataclass(frozen=True)
class Command:
    """A command's declaration, from which come its help, its completion and how its turn is run.

    >>> async def greet(turn, rest):
    ...     turn.show(f"Hello, {rest}.")
    >>> Command("greet", "name", "Say hello.", greet).usage
    '/greet name'
    """

    name: str
    arguments: str
    summary: str
    run: Callable[[Turn, str], Awaitable[None]]
    """Carries it out, given the rest of its line."""
    choices: Sequence[str] = ()
    """Words that Tab offers after it. `run` gets them in lower case, however they were typed."""
    path_being_typed: Callable[[str], str | None] | None = None
    """Gives the end of a partly typed rest that Tab should complete as a path, if it has reached one."""
    can_overlap: bool = False
    """Whether it may run while another turn is under way."""
    is_saved: bool = True
    """Whether its turn belongs in the conversation's record."""
    stands_for: Callable[[Session], str | None] | None = None
    """Gives the text that is sent in its place when it is typed on its own; with None, `run` is called."""

    @property
    def usage(self) -> str:
        """Its form, as help shows it."""
        return f"/{self.name} {self.arguments}".strip()


def whole_rest(rest: str) -> str:
    """Take all that follows a command as the path being typed.

    >>> whole_rest("contracts/Acme M")
    'contracts/Acme M'
    """
    return rest


async def needs_front_end(turn: Turn, rest: str) -> None:
    """Refuse a command that the app and line mode carry out themselves.

    >>> chat.send_message("/listen")
    '/listen works in the app and in line mode.'
    """
    raise DocchatError(f"{turn.text.split()[0]} works in the app and in line mode.")
