"""The floor for the app's speed: a Textual app with one input box."""

from textual.app import App
from textual.widgets import Input


class Floor(App):
    """One input box."""

    def compose(self):
        """Show it."""
        yield Input()


if __name__ == "__main__":
    Floor().run()
