"""Choosing the screen for whatever the user opens: a file, an output, a trace row, a picker or the help."""

from contextlib import suppress
from pathlib import Path

from docchat.agent.session import Session
from docchat.commands.arguments import take_path
from docchat.commands.model import choices
from docchat.conversations import catalogue
from docchat.documents.draft import Draft
from docchat.documents.ranges import parse_range, split_range
from docchat.errors import DocchatError, explain
from docchat.events import Output, Progress
from docchat.places import Citation, Place
from docchat.providers.services import PROVIDERS
from docchat.ui.messages import Finding, Printout, SendAsked, Target, UnsavedEdit, command_for
from docchat.ui.render.answer_rows import AnswerRows
from docchat.ui.render.grid import ResultRows
from docchat.ui.screens.dialogs import Ask, Choice, Picker
from docchat.ui.screens.editor import EditEnding, Editor
from docchat.ui.screens.help import help_blocks
from docchat.ui.screens.pager import Pager, output_blocks
from docchat.ui.screens.panes import Panes
from docchat.ui.screens.table import TableScreen
from docchat.ui.screens.viewer import ViewerScreen
from docchat.ui.widgets.viewer import Viewer
from docchat.ui.work import run_latest
from docchat.utils.threads import in_thread
from docchat.workspace import Workspace

MOST_CONVERSATIONS = 500
ID_ENDING = 4
MENU = (
    ("Copy the last answer or table", "/copy"),
    ("New conversation", "/clear"),
    ("Resume a conversation", "/resume"),
    ("Switch model", "/model"),
    ("Summarise the history", "/compact"),
    ("Export as Markdown", "/export"),
    ("Web search on or off", "/web"),
    ("Read answers aloud", "/speak"),
    ("Listen for the wake phrase", "/listen"),
    ("Help", "/help"),
    ("Quit", "/quit"),
)


class Router:
    """Opens things for the app. Whatever the user chooses in them comes back up as a message."""

    def __init__(self, session: Session, panes: Panes) -> None:
        """Open nothing yet."""
        self._session, self._panes = session, panes
        self.viewer = Viewer(session)
        self._is_editing = False

    def open(self, target: Target) -> None:
        """Open a place or citation in the viewer, text in the pager, and what is to be changed in the editor."""
        match target:
            case Citation() if target.query:
                self.open(Printout(target.query, Output(f"{target.query}\n\n{target.result}")))
            case Place() | Citation() if self._panes.is_active:
                self.viewer.open(target, self._panes.chat_log.latest.sources)
                self._panes.open_source(self.viewer)
            case Place() | Citation():
                # From the pager, so that Esc goes back to its list of hits.
                self._panes.app.push_screen(ViewerScreen(self._session, target))
            case Finding(place):
                self.open(place)
                self.edit(place.path, place.line or 1)
            case Printout(rows=[_, *_]):
                self._panes.app.push_screen(TableScreen(target.title, AnswerRows(target.rows)))
            case Printout(output=Output(tables=[table])):
                self._panes.app.push_screen(TableScreen(target.title, ResultRows(table)))
            case Printout():
                run_latest(self._panes, "pager", self._page, target)
            case UnsavedEdit():
                self.edit(target.path, target.line)

    def open_file(self, path: str) -> None:
        """Open a file at its start."""
        self.open(Place(path))

    def open_named(self, rest: str) -> None:
        """Carry out /open: a path or a source's number. With neither, the latest source, or the one after it."""
        workspace, latest = self._session.folder.workspace, self._panes.chat_log.latest
        shows_a_source = self._panes.has_source and self.viewer.target in latest.sources
        if rest.isdecimal() and 1 <= int(rest) <= len(latest.sources) and not workspace.exists(rest):
            self.open(latest.sources[int(rest) - 1])
        elif rest:
            self.open(place_named(rest, workspace))
        elif shows_a_source and isinstance(latest.target, Citation):
            self.viewer.action_source(1)
        elif latest.target:
            self.open(latest.target)
        else:
            self._panes.notify("There is no source or output to open yet.")

    def follow_answer(self) -> None:
        """Move the viewer from an earlier answer's source to the new one's, unless the user is reading in it."""
        latest = self._panes.chat_log.latest
        is_free = isinstance(self.viewer.target, Citation) and not self._panes.is_in_source
        if is_free and isinstance(latest.target, Citation) and not latest.target.query:
            self.viewer.open(latest.target, latest.sources, is_asked_for=False)

    async def _page(self, printout: Printout) -> None:
        """Show all of some text."""
        blocks = await in_thread(output_blocks, printout)
        self._panes.app.push_screen(Pager(printout.title, blocks))

    def show_help(self) -> None:
        """Show the keys and commands."""
        self._panes.app.push_screen(Pager("Help", help_blocks()))

    async def confirm(self, question: str) -> bool:
        """Ask the user yes or no."""
        return await Ask(question).answer(self._panes.app) == "Yes"

    def edit(self, path: str, line: int) -> None:
        """Open the editor, unless it is open or on its way."""
        if not self._is_editing:
            self._is_editing = True
            self._panes.run_worker(self._edit(path, line))

    async def _edit(self, path: str, line: int) -> None:
        """Run the editor, going on with any edit left from an earlier run, and then show or run what it left."""
        earlier = next((edit for edit in self._panes.waiting_edits if edit.path == path), None)
        try:
            draft = await in_thread(Draft, self._session.folder.library, path)
            editor = Editor(self._session, draft, line, earlier)
            if earlier:
                self._panes.waiting_edits.remove(earlier)
            ending = await editor.answer(self._panes.app)
        except (DocchatError, OSError) as error:
            if not earlier:
                raise
            await self._show_orphan(earlier, explain(error))
            return
        finally:
            self._is_editing = False
        if ending:
            self._after_editing(path, ending)

    def _after_editing(self, path: str, ending: EditEnding) -> None:
        """Show the file as it now is, in the viewer that the edit began from, and run it if that was asked."""
        place, screen = Place(path, line=ending.line), self._panes.app.screen
        if isinstance(screen, ViewerScreen):
            screen.viewer.open(place)
        elif self._panes.has_source:
            self.viewer.open(place)
        if ending.wants_run:
            screen.post_message(command_for("run", path))

    async def _show_orphan(self, edit: UnsavedEdit, reason: str) -> None:
        """Show an unsaved edit whose file can no longer be edited, so that its text can be copied."""
        app = self._panes.app
        printout = Printout(f"Unsaved edit · {reason}", Output(edit.text))
        await Pager(printout.title, output_blocks(printout)).answer(app)
        if await Ask(f"Keep the unsaved edit of {edit.path}?", ("Discard", "Keep")).answer(app) == "Discard":
            self._panes.waiting_edits.remove(edit)

    async def pick_model(self) -> None:
        """Offer the models and providers, and switch to the one chosen."""
        activity, listing = self._panes.activity, Progress("listing models")
        activity.show(activity.progress or listing)
        try:
            rows, problem = await choices(self._session)
        finally:
            if activity.progress is listing:
                activity.show(None)
        providers = {*PROVIDERS, *self._session.addresses}
        offered = [Choice(name, f"provider {name}" if name in providers else name, remark) for name, remark in rows]
        if name := await Picker("Model", offered, problem or "").answer(self._panes.app):
            self._panes.post_message(SendAsked(f"/model {name}"))

    async def pick_from_menu(self) -> None:
        """Offer the main commands by name, and carry out the one chosen."""
        offered = [Choice("theme", "Theme"), Choice("filter", "Filter the files", "Ctrl+F")]
        offered += [Choice(command, title, command) for title, command in MENU]
        match await Picker("Menu", offered).answer(self._panes.app):
            case "theme":
                await self._pick_theme()
            case "filter":
                await self._panes.filter_files()
            case str(command):
                self._panes.post_message(SendAsked(command))

    async def _pick_theme(self) -> None:
        """Offer the themes, the present one and docchat's own first."""
        app = self._panes.app
        themes = sorted(
            app.available_themes.values(),
            key=lambda theme: (theme.name != app.theme, not theme.name.startswith("docchat"), theme.name),
        )
        offered = [Choice(theme.name, theme.name, "dark" if theme.dark else "light") for theme in themes]
        if name := await Picker("Theme", offered).answer(app):
            app.theme = name

    def names_conversation(self, words: str) -> bool:
        """Tell whether what follows /resume is a conversation's id, and not words to search for."""
        with suppress(DocchatError, OSError):
            return bool(words and catalogue.find(self._session.folder.workspace.root, words))
        return False

    async def pick_conversation(self, words: str) -> None:
        """Offer this folder's saved conversations, searched by all that was said in them, and resume the one chosen."""
        offered = await in_thread(conversation_choices, self._session.folder.workspace.root)
        if not offered:
            self._panes.chat_log.remark("This folder has no saved conversations.")
            return
        footer = "Typing searches the questions and answers. /delete and an id removes one."
        if name := await Picker("Conversations", offered, footer, typed=words).answer(self._panes.app):
            self._panes.post_message(SendAsked(f"/resume {name}"))


def conversation_choices(root: Path) -> list[Choice]:
    """Describe each of a folder's conversations that can be read.

    >>> chat.session.start_saving(); _ = chat.send_message("Who owns the budget?")
    >>> [choice] = conversation_choices(workspace.root); choice.label, "Maria" in choice.body
    ('...  Who owns the budget?', True)
    """
    found = []
    for path in catalogue.saved(root)[:MOST_CONVERSATIONS]:
        with suppress(OSError):
            found.append(Choice(path.stem, catalogue.describe(path), path.stem[-ID_ENDING:], catalogue.said_in(path)))
    return found


def place_named(line: str, workspace: Workspace) -> Place:
    """Read what follows /open.

    >>> print(place_named("notes.md:2-3", workspace), place_named("contracts/Acme MSA.txt", workspace))
    notes.md:2-3 contracts/Acme MSA.txt
    """
    path, rest = take_path(line, workspace)
    path, suffix = split_range(workspace, path)
    path, part = workspace.file(path).path, parse_range(rest or suffix or "")
    if part:
        return Place(path, part.page, part.line, part.end_line)
    if rest:
        raise DocchatError(f'"{rest}" is not a place like 10-40 or p.3.')
    return Place(path)
