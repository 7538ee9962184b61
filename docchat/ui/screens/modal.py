"""The base of every screen that opens over the panes."""

import asyncio
from typing import Any, TypeVar

from textual.app import App
from textual.await_complete import AwaitComplete
from textual.screen import ModalScreen

from docchat.ui.messages import UnsavedEdit

Answer = TypeVar("Answer")


class Modal(ModalScreen[Answer]):
    """A screen over the others, which a key pressed twice in a moment cannot close twice."""

    _answer: "asyncio.Future[Answer | None] | None" = None

    async def answer(self, app: App[Any]) -> Answer | None:
        """Open the screen and wait for what it is closed with. It closes too if the waiting is cancelled.

        Textual's push_screen_wait runs the app's own pending work in the waiter's task, so that cancelling the waiter
        ends the app.
        """
        self._answer = asyncio.get_running_loop().create_future()
        app.push_screen(self)
        try:
            return await self._answer
        except asyncio.CancelledError:
            if app.is_running:
                app.call_later(self.dismiss)
            raise

    def dismiss(self, result: Answer | None = None) -> AwaitComplete:
        """Close, if this is still the screen on top."""
        if self.app.screen is not self:
            return AwaitComplete()
        if self._answer and not self._answer.done():
            self._answer.set_result(result)
        super().dismiss(result)
        # Textual awaits what a handler returns, and a screen that awaits its own closing waits for ever.
        return AwaitComplete()

    @property
    def unsaved_edit(self) -> UnsavedEdit | None:
        """The work that would be lost with this screen."""
        return None

    async def may_close(self) -> bool:
        """Deal with unsaved work, and tell whether the screen may now go."""
        return True
