"""Choosing the screen for whatever the user opens: a file, an output, a trace row, a picker or the help."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

from docchat.commands.arguments import take_path
from docchat.commands.model import choices
from docchat.config import PROVIDERS
from docchat.conversations import catalogue
from docchat.documents.ranges import parse_range, split_range
from docchat.errors import DocchatError
from docchat.events import Output, Progress
from docchat.places import Citation, Place
from docchat.ui.render.log_blocks import PrintedBlock
from docchat.ui.screens.dialogs import Picker
from docchat.ui.screens.pager import Pager, help_blocks, output_blocks
from docchat.ui.screens.viewer import Viewer
from docchat.utils.threads import in_thread
from docchat.workspace import Workspace

if TYPE_CHECKING:
    from docchat.ui.app import DocchatApp


def place_named(line: str, workspace: Workspace) -> Place:
    """Read what follows /open.

    >>> print(place_named("notes.md:2-3", workspace), place_named("contracts/Acme MSA.txt", workspace))
    notes.md:2-3 contracts/Acme MSA.txt
    """
    path, rest = take_path(line, workspace)
    path, suffix = split_range(workspace, path)
    path, part = workspace.file(path).path, parse_range(rest or suffix or "")
    if rest and not part:
        raise DocchatError(f'"{rest}" is not a place like 10-40 or p.3.')
    return Place(path, part.page, part.line, part.end_line) if part else Place(path)


async def open_target(app: "DocchatApp", target: Any) -> None:
    """Open a place or citation in the viewer, and anything else in the pager."""
    if isinstance(target, Place | Citation):
        is_finding = any(
            isinstance(block, PrintedBlock)
            and block.output.style == "findings"
            and any(place is target for place in block.output.places.values())
            for block in app.chat_log.blocks
        )
        await app.push_screen(Viewer(app.session, target, app.chat_log.sources, starts_editing=is_finding))
    elif target is None:
        app.notify("There is no source or output to open yet.")
    else:
        printed = (
            target if isinstance(target, PrintedBlock) else PrintedBlock(Output(target.detail[1]), target.detail[0])
        )
        await app.push_screen(Pager(printed.command, await in_thread(output_blocks, printed)))


async def open_named(app: "DocchatApp", rest: str) -> None:
    """Carry out /open: a path, a source's number, or with nothing the latest source."""
    workspace, sources = app.session.folder.workspace, app.chat_log.sources
    if rest.isdecimal() and 1 <= int(rest) <= len(sources) and not workspace.exists(rest):
        await open_target(app, sources[int(rest) - 1])
    else:
        await open_target(app, place_named(rest, workspace) if rest else app.chat_log.latest)


async def show_help(app: "DocchatApp", rest: str = "") -> None:
    """Show the keys and commands."""
    await app.push_screen(Pager("Help", help_blocks()))


async def pick_model(app: "DocchatApp", rest: str = "") -> None:
    """Offer the models and providers, and switch to the one chosen."""
    app.activity.show(app.activity.progress or Progress("listing models"))
    try:
        rows, problem = await choices(app.session)
    finally:
        app.activity.show(app.activity.progress if app.turns.is_busy else None)
    providers = {*PROVIDERS, *app.session.addresses}
    picker = Picker(
        "Model",
        [(name, f"provider {name}" if name in providers else name, remark) for name, remark in rows],
        problem or "",
    )
    if name := await app.push_screen_wait(picker):
        app.turns.submit(f"/model {name}")


async def pick_theme(app: "DocchatApp", rest: str = "") -> None:
    """Offer the themes, the present one and docchat's own first."""
    themes = sorted(
        app.available_themes.values(),
        key=lambda theme: (theme.name != app.theme, not theme.name.startswith("docchat"), theme.name),
    )
    rows = [(theme.name, theme.name, "dark" if theme.dark else "light") for theme in themes]
    if name := await app.push_screen_wait(Picker("Theme", rows)):
        app.theme = name


async def pick_conversation(app: "DocchatApp", rest: str = "") -> None:
    """Offer this folder's saved conversations, and go on with the one chosen."""

    def list_rows() -> list[tuple[str, str, str]]:
        """Describe each conversation that can be read."""
        rows = []
        for path in catalogue.saved(app.session.folder.workspace.root)[:500]:
            with suppress(OSError):
                rows.append((path.stem, catalogue.describe(path), path.stem[-4:]))
        return rows

    if not (rows := await in_thread(list_rows)):
        app.chat_log.remark("This folder has no saved conversations.")
    elif name := await app.push_screen_wait(Picker("Conversations", rows, "/delete and an id removes one.")):
        app.turns.submit(f"/resume {name}")
