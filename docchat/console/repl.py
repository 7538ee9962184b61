"""Line mode and one-shot mode."""

import asyncio
import sys
from contextlib import closing, suppress
from typing import TYPE_CHECKING

from docchat.chat import Chat
from docchat.console.printer import Printer
from docchat.errors import DocchatError, explain
from docchat.events import Notice, TurnEnded
from docchat.utils.slash import is_quit, split_command
from docchat.version import __version__
from docchat.workspace import Workspace

if TYPE_CHECKING:
    from docchat.voice.spoken import Voice


class LineMode:
    """Sends lines to a chat and prints what comes back. Ctrl+C stops a turn and not the program.

    >>> with LineMode(chat, Printer()) as line_mode:
    ...     line_mode.send("/ls .github"), line_mode.send("/cat absent.txt"), line_mode.send("/speak")
    workflows
    (True, False, False)
    """

    def __init__(self, chat: Chat, printer: Printer) -> None:
        """Prepare one event loop for all the turns."""
        self.chat, self.printer = chat, printer
        self._runner = asyncio.Runner()
        self._voice: "Voice | None" = None

    def __enter__(self) -> "LineMode":
        """Let commands ask the user, if one is there."""
        if sys.stdin and sys.stdin.isatty() and sys.stderr.isatty():
            from docchat.console.dialog import LineDialog, confirm

            self.chat.session.confirm_with(confirm)
            self.chat.session.talk_through(LineDialog())
        return self

    def __exit__(self, *error: object) -> None:
        """Release the speaker and the loop."""
        if self._voice:
            self._runner.run(self._voice.close())
        self._runner.close()

    def send(self, line: str) -> bool:
        """Carry out one line, and tell whether it succeeded."""
        try:
            if split_command(line)[0] in ("speak", "listen"):
                return self._runner.run(self._use_voice(line))
            return self._runner.run(self._turn(line))
        except KeyboardInterrupt:
            self.printer.draw(TurnEnded(error="Cancelled.", cancelled=True))
        except DocchatError as error:
            self.printer.draw(TurnEnded(error=explain(error)))
        return False

    def start_speaking(self) -> None:
        """Read answers aloud, or say why not and go on in writing."""
        try:
            self._runner.run(self.voice.toggle_speaking())
        except DocchatError as error:
            self.printer.warn(str(error))

    @property
    def voice(self) -> "Voice":
        """Speech in and out, loaded at first use."""
        from docchat.voice.spoken import Voice

        self._voice = self._voice or Voice(self.chat.session, self.printer.warn)
        return self._voice

    async def _turn(self, line: str) -> bool:
        """Print one turn's events, and wait until its answer has been spoken."""
        stream = self.chat.stream(line)
        try:
            async for event in stream:
                self.printer.draw(event)
                if self._voice:
                    self._voice.hear(event)
            if self._voice:
                await self._voice.finish_speaking()
        finally:
            await stream.aclose()
            if self._voice:
                self._voice.hush()
        return isinstance(event, TurnEnded) and not event.error

    async def _use_voice(self, line: str) -> bool:
        """Turn speech on or off, or take spoken questions until Ctrl+C."""
        if split_command(line)[0] == "speak":
            self.printer.report(await self.voice.toggle_speaking())
            return True
        async for question in self.voice.questions(lambda state: self.printer.draw(Notice(state))):
            self.printer.warn(f"chat> {question}")
            await self._turn(question)
        return True


def repl(
    prompt: str = "chat> ",
    *,
    chat: Chat | None = None,
    as_json: bool = False,
    speak: bool = False,
) -> None:
    """Read lines until /quit, Ctrl+C or the end of input; a line that fails does not end it.

    >>> typed("/ls .github", "", "/calculate 2+2", "/quit", "/ls")
    >>> repl()
    chat> workflows
    chat> chat> {"result": 4}
    chat>
    """
    if chat is None:
        with closing(Chat()) as own:
            own.session.start_saving()
            return repl(prompt, chat=own, as_json=as_json, speak=speak)
    printer, session = Printer(chat.debug, as_json), chat.session
    if prompt and sys.stdin.isatty():
        _set_up_readline(session.folder.workspace)
        printer.warn(f"docchat {__version__} in {session.folder.workspace.root}. /help lists the commands.")
        for notice in session.greeting():
            printer.warn(notice)
        printer.replay(tuple(session.transcript))
        session.folder.index.start(lambda status: None, printer.warn)
    with LineMode(chat, printer) as line_mode, suppress(EOFError, KeyboardInterrupt):
        if speak:
            line_mode.start_speaking()
        # PowerShell starts what it pipes with a byte order mark.
        while not is_quit(line := input(prompt).strip().lstrip("\ufeff")):
            if line:
                _hide_in_history(line, chat.without_typed_key(line))
                line_mode.send(line)


def set_up(chat: Chat) -> bool:
    """Run /setup, with its answers from the terminal or a pipe, and tell whether a provider was saved.

    >>> typed("q"); set_up(chat)
    Nothing was changed.
    False
    """
    from docchat.console.dialog import LineDialog

    before = chat.session.provider
    chat.session.talk_through(LineDialog())
    with LineMode(chat, Printer()) as line_mode:
        line_mode.send("/setup")
    chat.session.talk_through(None)
    return chat.session.provider is not before


def _hide_in_history(line: str, blanked: str) -> None:
    """Replace readline's newest entry, if it held a key."""
    readline = sys.modules.get("readline")
    if line != blanked and readline and readline.get_current_history_length():
        readline.replace_history_item(readline.get_current_history_length() - 1, blanked)


def completions(line: str, workspace: Workspace) -> list[str]:
    """List what Tab offers in line mode. Readline sorts its lists, so a begun command gets its likeliest.

    >>> completions("/l", workspace), len(completions("/", workspace)) > 20
    (['/ls'], True)
    """
    from docchat.commands.completion import complete

    found = complete(line, workspace)
    return found[:1] if len(line) > 1 and " " not in line else found


def _set_up_readline(workspace: Workspace) -> None:
    """Turn on history, whole pastes and Tab completion, where Python has readline.

    >>> _set_up_readline(workspace)
    >>> import readline; readline.get_completer()("/ls .gith", 0)
    '/ls .github'
    """
    with suppress(ImportError):
        import readline

        found: list[str] = []

        def completer(line: str, state: int) -> str | None:
            """Give readline one candidate at a time."""
            if state == 0:
                found[:] = completions(line, workspace)
            return found[state] if state < len(found) else None

        readline.set_completer_delims("")
        readline.set_completer(completer)
        if "libedit" in (readline.__doc__ or ""):  # It stands in for readline on macOS, with a syntax of its own.
            readline.parse_and_bind("bind ^I rl_complete")
        else:
            for binding in ("tab: complete", "set show-all-if-ambiguous on", "set enable-bracketed-paste on"):
                readline.parse_and_bind(binding)
