"""Choices: a list of options that may change under the pointer."""

from textual import events
from textual.widgets import OptionList


class Choices(OptionList):
    """An OptionList that ignores a click on a row which has gone since it was drawn. Textual's own fails on that."""

    def on_click(self, event: events.Click) -> None:
        """Keep such a click from Textual's handler."""
        if event.style.meta.get("option", -1) >= self.option_count:
            event.prevent_default()
