"""The viewer's edit mode. Only the user's own keys change a file."""

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding

from docchat.agent.session import Session
from docchat.documents.draft import Draft
from docchat.errors import DocchatError, explain
from docchat.ui.render.lines import colour
from docchat.ui.render.page_blocks import COLOURED_WHOLE
from docchat.ui.screens.dialogs import Ask, Modal
from docchat.ui.themes import palette_of
from docchat.ui.widgets.prompt import SafeTextArea
from docchat.ui.widgets.status import KeyBar
from docchat.utils.text import clean, one_line
from docchat.utils.threads import in_thread


class CodeArea(SafeTextArea):
    """A text area coloured as the viewer is. A line that has just changed is coloured on its own."""

    def __init__(self, draft: Draft) -> None:
        """Load a draft, indenting as it does."""
        self._path = draft.path
        self._coloured: dict[str, Text] = {}
        super().__init__(draft.text, id="code", show_line_numbers=True, tab_behavior="indent", classes="frame")
        self.indent_type = "tabs" if "\n\t" in draft.text else "spaces"

    def colour_whole(self) -> None:
        """Colour a small file in one go, so that strings and comments may span lines."""
        if len(text := self.text) <= COLOURED_WHOLE:
            self._coloured = {line.plain: line for line in colour(clean(text), self._path, palette_of(self.app))}

    def get_line(self, line_index: int) -> Text:
        """Give a line with its colours."""
        line = super().get_line(line_index)
        if line.plain not in self._coloured:
            self._coloured[line.plain] = colour(line.plain, self._path, palette_of(self.app))[0]
        line.spans = list(self._coloured[line.plain].spans)
        return line


class Editor(Modal[tuple[int, bool]]):
    """Edits a draft. It ends with the cursor's line, and whether to run the file."""

    BINDINGS = [
        Binding("escape", "leave", priority=True),
        Binding("ctrl+s", "save"),
        Binding("f5", "save(True)"),
        Binding("f1", "app.help"),
    ]

    def __init__(self, session: Session, draft: Draft, line: int) -> None:
        """Prepare to edit from a line."""
        super().__init__()
        self._session, self._draft, self._line = session, draft, line
        self.area, self._keys = CodeArea(draft), KeyBar()

    @property
    def is_unsaved(self) -> bool:
        """Whether the text differs from what was last read or saved."""
        return self.area.text != self._draft.text

    def compose(self) -> ComposeResult:
        """Put the keys under the text."""
        self.area.colour_whole()
        yield from (self.area, self._keys)

    def on_mount(self) -> None:
        """Go to the line."""
        self._keys.show(
            [
                ("Esc", "back", "leave"),
                ("^S", "save", "save"),
                ("^Z", "undo", "undo"),
                *[("F5", "save and run", "save(True)")] * self._draft.path.endswith(".py"),
            ]
        )
        self.area.move_cursor((self._line - 1, 0))
        self.call_after_refresh(self.area.scroll_cursor_visible, center=True)
        self._entitle()

    def on_text_area_changed(self) -> None:
        """Mark the file as changed."""
        self._entitle()

    def _entitle(self, when_saved: str = "") -> None:
        """Name the file and its state."""
        state = " · unsaved" if self.is_unsaved else when_saved
        self.area.border_title = Text(f"Editing {one_line(self._draft.path)}{state}")

    def action_undo(self) -> None:
        """Undo the last change."""
        self.area.undo()

    def action_save(self, then_run: bool = False) -> None:
        """Save, and perhaps leave to run the script."""

        async def save() -> None:
            """Save, asking what must be asked."""
            if await self._save() and then_run and self._draft.path.endswith(".py"):
                self.dismiss((self.area.cursor_location[0] + 1, True))

        self.run_worker(save(), group="editor")

    def action_leave(self) -> None:
        """Go back to the viewer, once any changes are saved or given up."""

        async def leave() -> None:
            """Leave, asking what must be asked."""
            if await self.may_close():
                self.dismiss((self.area.cursor_location[0] + 1, False))

        self.run_worker(leave(), group="editor")

    async def may_close(self) -> bool:
        """Ask about unsaved changes, and tell whether they have been dealt with."""
        if not self.is_unsaved:
            return True
        answer = await self.app.push_screen_wait(
            Ask(f"{self._draft.path} has unsaved changes.", ("Save", "Discard", "Keep editing"))
        )
        return answer == "Discard" or answer == "Save" and await self._save()

    async def _save(self) -> bool:
        """Save, but over another program's change only after a yes; tell whether the text is on disk."""
        draft = self._draft
        if draft.changed_on_disk():
            question = f"{draft.path} has changed on disk, or been removed, since it was opened. Save over that?"
            if await self.app.push_screen_wait(Ask(question)) != "Yes":
                return False
        elif not self.is_unsaved:
            return True
        try:
            await in_thread(draft.save, self.area.text)
        except (DocchatError, OSError) as error:
            self.notify(clean(explain(error)), severity="error", markup=False)
            return False
        self._session.note_saved_file(draft.path)
        self._entitle(" · saved")
        return True
