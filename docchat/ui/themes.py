"""The two themes, the styles that text is drawn in under any theme, and the memory of which was chosen."""

import json
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from rich.style import Style
from textual.app import App
from textual.color import Color
from textual.theme import Theme

from docchat.utils.dirs import home, make_private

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
    names = ("foreground", "background", "primary", "secondary", "accent", "success", "warning", "error")
    text, back, *colours = (Color.parse(app.theme_variables[name]) for name in names)
    if app.no_color:
        plain, bold = Style(), Style(bold=True)
        return Palette(plain, Palette.faint, plain, plain, bold, plain, plain, bold)
    if text.ansi is not None or back.ansi is not None:
        return Palette()
    inks = [Style(color=each.rich_color) for each in (back.blend(text, 0.66), back.blend(text, 0.28), *colours)]
    papers = [
        Style(bgcolor=back.blend(text, 0.06).rich_color),
        Style(bgcolor=back.blend(colours[0], 0.25).rich_color),
        Style(color=text.rich_color, bgcolor=back.blend(colours[4], 0.38).rich_color, bold=True),
    ]
    return Palette(*inks, *papers)


def remembered_theme() -> str | None:
    """Give the theme that was last chosen, if any.

    >>> remember_theme("nord"); remembered_theme()
    'nord'
    """
    with suppress(OSError, ValueError, LookupError, TypeError):
        return str(json.loads((home("config") / "state.json").read_text())["theme"])
    return None


def remember_theme(name: str) -> None:
    """Keep a theme for next time, beside the settings file, which docchat never writes.

    >>> remember_theme("nord"); (home("config") / "state.json").read_text()
    '{"version": 1, "theme": "nord"}'
    """
    with suppress(OSError):
        state = json.dumps({"version": STATE_VERSION, "theme": name})
        (make_private(home("config")) / "state.json").write_text(state)
