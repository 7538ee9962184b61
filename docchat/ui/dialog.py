"""Setup's questions in the app. Their screens are imported at first use, to keep them off the start."""

from collections.abc import Sequence
from typing import Any

from textual.app import App
from textual.markup import escape

from docchat.setup.dialog import Alternative
from docchat.utils.text import clean


class AppDialog:
    """Puts each question on a screen over the panes."""

    def __init__(self, app: App[Any]) -> None:
        """Ask in this app."""
        self._app = app

    async def pick(self, title: str, rows: Sequence[Alternative], note: str = "") -> str | None:
        """Give the value of the row that the user picks."""
        from docchat.ui.screens.dialogs import Choice, Picker

        return await Picker(escape(clean(title)), [Choice(*row) for row in rows], note).answer(self._app)

    async def ask(self, title: str, note: str = "", is_secret: bool = False) -> str | None:
        """Give the line that the user types."""
        from docchat.ui.screens.setup import LineEntry

        return await LineEntry(title, note, is_secret).answer(self._app)
