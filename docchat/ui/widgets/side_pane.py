"""What a pane beside the chat is. Its key, tab, hint and help all come from this one declaration."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import ClassVar

from textual.containers import Vertical

from docchat.agent.session import Session
from docchat.events import Event
from docchat.ui.paths import Paths

SIDE_PANES = (
    "docchat.ui.widgets.files:FilesPane",
    "docchat.ui.widgets.trace:TracePane",
)


@dataclass(frozen=True)
class PaneContext:
    """What every pane may read."""

    session: Session
    paths: Paths
    shows_requests: bool


class SidePane(Vertical):
    """A framed pane. It is given every event, and posts the messages of ui/messages.py."""

    NAME: ClassVar[str]
    """One lower-case word: the pane's id, title and tab."""
    KEY: ClassVar[str]
    """The function key that shows and hides it. F4 to F7 are taken, by the viewer and the input box."""
    IS_ON_LEFT: ClassVar[bool] = False
    COLUMNS_WITH_SOURCE: ClassVar[int] = 240
    """On a screen narrower than this, the pane makes way for an open source."""

    def __init__(self, context: PaneContext) -> None:
        """Keep the context."""
        super().__init__(id=self.NAME)
        self.context = context
        self.border_title = self.NAME.title()

    def begin(self, history: tuple[Event, ...]) -> None:
        """Show a conversation from its start, in place of the present one."""
        for event in history:
            self.show(event)

    def show(self, event: Event) -> None:
        """Take one event of a turn."""


def pane_kinds() -> list[type[SidePane]]:
    """Load every kind of side pane.

    >>> [(kind.KEY, kind.NAME) for kind in pane_kinds()][:2]
    [('f2', 'files'), ('f3', 'trace')]
    """
    return [resolve_name(name) for name in SIDE_PANES]
