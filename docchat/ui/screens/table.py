"""A query's result, or the rows of /each or /review, as a grid that fills the screen."""

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical

from docchat.ui.render.answer_rows import AnswerRows
from docchat.ui.render.grid import GridRows
from docchat.ui.screens.modal import Modal
from docchat.ui.widgets.grid_panel import GRID_HINTS, GridPanel
from docchat.ui.widgets.status import KeyBar, KeyHint
from docchat.utils.text import one_line

PARTIAL = "Only the first rows were saved with the conversation. Run the command again for all of them."


class TableScreen(Modal[None]):
    """Holds a grid until Esc."""

    AUTO_FOCUS = "CellGrid"
    BINDINGS = [Binding("escape,q", "dismiss(None)"), Binding("f1", "app.send('/help')")]

    def __init__(self, title: str, rows: GridRows) -> None:
        """Keep what to show."""
        super().__init__()
        self._title, self._rows = title, rows
        self.panel = GridPanel()

    def compose(self) -> ComposeResult:
        """Frame the grid with the title, and put the keys below."""
        with Vertical(classes="frame") as frame:
            frame.border_title = Text(one_line(self._title))
            yield self.panel
        yield KeyBar(self._hints)

    def on_mount(self) -> None:
        """Show the rows. A table of answers starts on the first answer, and has room below for its quote."""
        has_sources = isinstance(self._rows, AnswerRows)
        self.panel.set_class(has_sources, "sourced")
        self.panel.show(self._rows, PARTIAL if self._rows.is_partial else "", column=int(has_sources))

    def _hints(self) -> list[KeyHint]:
        """List the keys."""
        hints = [KeyHint("Esc", "close", "dismiss(None)")]
        if isinstance(self._rows, AnswerRows):
            hints.append(KeyHint("Enter", "source", "view('open')"))
        return [*hints, *GRID_HINTS, KeyHint("^A", "select all", "view('select_all')")]

    async def action_view(self, action: str) -> None:
        """Pass a clicked key to the grid."""
        await self.panel.grid.run_action(action)
