"""The two themes, the styles that text is drawn in under any theme, and an app that remembers which was chosen."""

import json
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from rich.style import Style
from textual.app import App
from textual.color import Color
from textual.theme import Theme

from docchat.utils.atomic import write_atomically
from docchat.utils.dirs import home

DARK = Theme(
    "docchat-dark",
    primary="#7aa2f7",
    secondary="#7dcfff",
    accent="#bb9af7",
    success="#9ece6a",
    warning="#e0af68",
    error="#f7768e",
    foreground="#d5d9e8",
    background="#15161e",
    surface="#1d1f2b",
    panel="#2a2e42",
)
LIGHT = Theme(
    "docchat-light",
    primary="#2a5fc1",
    secondary="#0b7285",
    accent="#7c3fbf",
    success="#2b7a36",
    warning="#965f00",
    error="#c0263f",
    foreground="#23262f",
    background="#fbfaf7",
    surface="#f0eee8",
    panel="#e0ded6",
    dark=False,
)
STATE_VERSION = 1
# How much of a colour is blended into the background, for each style that is made that way.
MUTED, FAINT, SHADED, CURSOR, FOUND = 0.66, 0.28, 0.06, 0.25, 0.38
_INKS = ("primary", "secondary", "accent", "success", "warning", "error")


@dataclass(frozen=True)
class Palette:
    """A theme's colours as styles for text that is drawn line by line.

    >>> Palette().muted
    Style(dim=True)
    """

    muted: Style = Style(dim=True)
    faint: Style = Style(dim=True)
    primary: Style = Style(color="blue")
    secondary: Style = Style(color="cyan")
    accent: Style = Style(color="magenta")
    success: Style = Style(color="green")
    warning: Style = Style(color="yellow")
    error: Style = Style(color="red")
    shaded: Style = Style()
    cursor: Style = Style(reverse=True)
    found: Style = Style(reverse=True, bold=True)


def palette_of(app: App[Any]) -> Palette:
    """Read the palette from an app's theme; one made of the terminal's own colours keeps the defaults."""
    if app.no_color:
        plain, bold = Style(), Style(bold=True)
        return Palette(
            muted=plain, primary=plain, secondary=plain, accent=bold, success=plain, warning=plain, error=bold
        )
    variables = app.theme_variables
    text, back = Color.parse(variables["foreground"]), Color.parse(variables["background"])
    if text.ansi is not None or back.ansi is not None:
        return Palette()
    colours = {name: Color.parse(variables[name]) for name in _INKS}
    return Palette(
        muted=Style(color=back.blend(text, MUTED).rich_color),
        faint=Style(color=back.blend(text, FAINT).rich_color),
        shaded=Style(bgcolor=back.blend(text, SHADED).rich_color),
        cursor=Style(bgcolor=back.blend(colours["primary"], CURSOR).rich_color),
        found=Style(color=text.rich_color, bgcolor=back.blend(colours["warning"], FOUND).rich_color, bold=True),
        **{name: Style(color=colour.rich_color) for name, colour in colours.items()},
    )


class ThemedApp(App[int]):
    """An app that starts in the theme that was last chosen."""

    def __init__(self) -> None:
        """Take the theme's colours before any CSS is parsed."""
        super().__init__()
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        remembered = remembered_theme()
        self.theme = self._styled_in = remembered if remembered in self.available_themes else DARK.name
        self.stylesheet.set_variables(self.get_css_variables())

    def on_mount(self) -> None:
        """Remember each change of theme."""
        self.theme_changed_signal.subscribe(self, lambda theme: remember_theme(theme.name))

    def refresh_css(self, animate: bool = True) -> None:
        """Parse the CSS again only for another theme. Textual asks at the start too, which slows it by a tenth."""
        if self.theme != self._styled_in:
            self._styled_in = self.theme
            super().refresh_css(animate)


def remembered_theme() -> str | None:
    """Give the theme that was last chosen, if any.

    >>> remember_theme("nord"); remembered_theme()
    'nord'
    """
    with suppress(OSError, ValueError, LookupError, TypeError):
        return str(json.loads((home("config") / "state.json").read_text())["theme"])
    return None


def remember_theme(name: str) -> None:
    """Keep a theme for next time, in a file beside the settings.

    >>> remember_theme("nord"); (home("config") / "state.json").read_text()
    '{"version": 1, "theme": "nord"}'
    """
    with suppress(OSError):
        state = json.dumps({"version": STATE_VERSION, "theme": name})
        write_atomically(home("config") / "state.json", state.encode(), private=True)
