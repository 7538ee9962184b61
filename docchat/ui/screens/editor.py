"""The viewer's edit mode. Only the user's own keys change a file."""

import asyncio
from typing import NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding

from docchat.agent.session import Session
from docchat.documents.draft import Draft
from docchat.errors import DocchatError, explain
from docchat.ui.messages import UnsavedEdit
from docchat.ui.render.lines import colour
from docchat.ui.render.page import COLOURED_WHOLE
from docchat.ui.screens.dialogs import Ask
from docchat.ui.screens.modal import Modal
from docchat.ui.themes import palette_of
from docchat.ui.widgets.prompt import SafeTextArea
from docchat.ui.widgets.status import KeyBar, KeyHint
from docchat.utils.text import clean, one_line
from docchat.utils.threads import in_thread


class CodeArea(SafeTextArea):
    """A text area coloured as the viewer is. A line that has just changed is coloured on its own."""

    def __init__(self, draft: Draft, text: str) -> None:
        """Load text for a draft, indenting as the draft does."""
        self._path = draft.path
        self._coloured: dict[str, Text] = {}
        super().__init__(text, id="code", show_line_numbers=True, tab_behavior="indent", classes="frame")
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


class EditEnding(NamedTuple):
    """How the editor was left: the cursor's line, and whether to run the file."""

    line: int
    wants_run: bool = False


class Editor(Modal[EditEnding]):
    """Edits a draft, and asks before anything is lost."""

    BINDINGS = [
        Binding("escape", "leave", priority=True),
        Binding("ctrl+s", "save"),
        Binding("f5", "save(True)"),
        Binding("f1", "app.send('/help')"),
    ]

    def __init__(self, session: Session, draft: Draft, line: int, earlier: UnsavedEdit | None = None) -> None:
        """Prepare to edit from a line, or to go on with an edit from an earlier run."""
        super().__init__()
        self._session, self._draft, self._line = session, draft, line
        if earlier:
            draft.base = earlier.base
        self.area = CodeArea(draft, earlier.text if earlier else draft.text)
        self._one_at_a_time = asyncio.Lock()
        """Held while saving or asking, so that keys pressed together are dealt with in turn."""
        self._is_leaving = False

    @property
    def is_unsaved(self) -> bool:
        """Whether the text differs from what was last read or saved."""
        return self.area.text != self._draft.text

    @property
    def unsaved_edit(self) -> UnsavedEdit | None:
        """The text, if it is not on disk."""
        if not self.is_unsaved:
            return None
        return UnsavedEdit(self._draft.path, self.area.text, self._cursor_line, self._draft.base)

    @property
    def _cursor_line(self) -> int:
        """The cursor's line, from 1."""
        return self.area.cursor_location[0] + 1

    @property
    def _is_script(self) -> bool:
        """Whether /run takes the file."""
        return self._draft.path.endswith(".py")

    def compose(self) -> ComposeResult:
        """Put the keys under the text."""
        self.area.colour_whole()
        yield from (self.area, KeyBar(self._hints))

    def _hints(self) -> list[KeyHint]:
        """List the keys."""
        hints = [KeyHint("Esc", "back", "leave"), KeyHint("^S", "save", "save"), KeyHint("^Z", "undo", "undo")]
        if self._is_script:
            hints.append(KeyHint("F5", "save and run", "save(True)"))
        return hints

    def on_mount(self) -> None:
        """Go to the line."""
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
        self.run_worker(self._save_and_run(then_run and self._is_script))

    async def _save_and_run(self, wants_run: bool) -> None:
        """Save, asking what must be asked, and leave if the script is to be run."""
        async with self._one_at_a_time:
            if await self._save() and wants_run and not self.is_unsaved:
                self.dismiss(EditEnding(self._cursor_line, wants_run))

    def action_leave(self) -> None:
        """Go back, once any changes are saved or given up."""
        if not self._is_leaving:
            self._is_leaving = True
            self.run_worker(self._leave())

    async def _leave(self) -> None:
        """Leave, asking what must be asked."""
        try:
            if await self.may_close():
                self.dismiss(EditEnding(self._cursor_line))
        finally:
            self._is_leaving = False

    async def may_close(self) -> bool:
        """Ask about unsaved changes, and tell whether they have been dealt with."""
        async with self._one_at_a_time:
            if not self.is_unsaved:
                return True
            question = Ask(f"{self._draft.path} has unsaved changes.", ("Save", "Discard", "Keep editing"))
            answer = await question.answer(self.app)
            if answer == "Save":
                return await self._save()
            return answer == "Discard"

    async def _save(self) -> bool:
        """Save, but over another program's change only after a yes; tell whether the text is on disk."""
        draft = self._draft
        if draft.changed_on_disk():
            question = f"{draft.path} has changed on disk, or been removed, since it was opened. Save over that?"
            if await Ask(question).answer(self.app) != "Yes":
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
