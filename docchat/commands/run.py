"""/run: the user starts a script; the model never can."""

import shlex
from contextlib import aclosing
from dataclasses import replace
from typing import TYPE_CHECKING

from docchat.agent.turn import Turn
from docchat.commands.arguments import take_option, take_path
from docchat.commands.base import Command
from docchat.commands.diagnose import LastRun, diagnose_last_run
from docchat.config import require_changes_allowed
from docchat.errors import DocchatError
from docchat.events import Output, OutputStyle, Progress
from docchat.utils.threads import in_thread
from docchat.utils.tokens import cut_middle

if TYPE_CHECKING:
    from docchat.sandbox import Finished

STDERR_KEPT = 20_000


async def run(turn: Turn, rest: str) -> None:
    """Run a Python file, show its output as it comes, and add the outcome to the context.

    >>> _ = Path("hello.py").write_text("import sys; print('Hello,', sys.argv[1], end='')")
    >>> say(chat, "/run --unconfined hello.py 'wide world'")
    Hello, wide world
    hello.py exited with code 0 (unconfined).
    >>> say(chat, "/run")
    Error: Usage: /run [--unconfined] script.py [args]
    """
    require_changes_allowed("/run")
    workspace = turn.session.folder.workspace
    is_unconfined, rest = take_option(rest, "--unconfined")
    script, tail = take_path(rest, workspace)
    if not script:
        raise DocchatError(f"Usage: {COMMAND.usage}")
    script, arguments = workspace.file(script).path, split_arguments(tail)
    is_confined = not is_unconfined and await _can_confine(turn, script)
    finished = await _run_and_show(turn, script, arguments, is_confined)
    last_run = _keep(turn, script, finished)
    if last_run.is_on:
        try:
            await diagnose_last_run(turn, last_run)
        except DocchatError as error:
            turn.notice(f"The run was not diagnosed. {error}", "warning")


async def _can_confine(turn: Turn, script: str) -> bool:
    """Tell whether there is a sandbox. Without one, the script is refused unless the user says yes."""
    from docchat import sandbox

    session = turn.session
    problem = await in_thread(sandbox.why_unconfined, session.folder.workspace)
    if not problem:
        return True
    question = f"{problem} Run {script} unconfined, with access to all your files and the network?"
    if session.confirm and await session.confirm(question):
        return False
    raise DocchatError(f"{problem} {script} was not run; /run --unconfined runs it without a sandbox.")


async def _run_and_show(turn: Turn, script: str, arguments: list[str], is_confined: bool) -> "Finished":
    """Run a script, and show each line of its two streams once the line is whole.

    >>> _ = Path("two.py").write_text("print('one'); print('two', end='')")
    >>> [event.text for event in events(chat, "/run --unconfined two.py") if isinstance(event, Output)]
    ['one', 'two']
    """
    from docchat import sandbox

    workspace, seconds = turn.session.folder.workspace, turn.session.settings.run_seconds
    turn.emit(Progress(f"running {script}"))
    unended: dict[OutputStyle, str] = {"stream": "", "stderr": ""}
    running = sandbox.run_script(workspace, script, arguments, confined=is_confined, seconds=seconds)
    try:
        async with aclosing(running) as events:
            async for event in events:
                if isinstance(event, sandbox.Printed):
                    style: OutputStyle = "stderr" if event.is_error else "stream"
                    lines, newline, unended[style] = (unended[style] + event.text).rpartition("\n")
                    if newline:
                        turn.emit(Output(lines, style))
    finally:
        for style, text in unended.items():
            if text:
                turn.emit(Output(text, style))
    assert isinstance(event, sandbox.Finished)
    return event


def _keep(turn: Turn, script: str, finished: "Finished") -> LastRun:
    """Make a run the turn's outcome, part of the context, and what /diagnose will look at.

    >>> _ = Path("bad.py").write_text("raise SystemExit('No input.')")
    >>> _ = chat.send_message("/run --unconfined bad.py")
    >>> print(chat.session.kept["run"]["report"])
    bad.py exited with code 1 (unconfined).
    stderr:
    No input.
    """
    ending = f"{script} exited with code {finished.exit_code}{'' if finished.confined else ' (unconfined)'}."
    turn.notice(ending)
    data = {name: getattr(finished, name) for name in ("exit_code", "stdout", "stderr", "confined")}
    turn.finish_with(text=finished.stdout + finished.stderr, error=finished.stopped, data=data)

    third = turn.session.provider.budget().room // 3  # Two of them go to stderr, where the traceback is.
    parts = [ending]
    if finished.stopped:
        parts.append(finished.stopped)
    if finished.stdout:
        parts.append(f"stdout:\n{cut_middle(finished.stdout, third)}")
    if finished.stderr:
        parts.append(f"stderr:\n{cut_middle(finished.stderr, 2 * third)}")
    report = "\n".join(parts)
    turn.remember(lambda history: history.add_output(turn.text, report, [script]))

    before = LastRun(**turn.session.kept.get("run", {}))
    last_run = replace(before, script=script, report=report, stderr=finished.stderr[-STDERR_KEPT:])
    turn.session.keep("run", vars(last_run))
    return last_run


def split_arguments(line: str) -> list[str]:
    r"""Split a script's arguments at spaces outside quotes; backslashes are kept, and no shell sees them.

    >>> split_arguments(r"\d+ 'two words' $HOME")
    ['\\d+', 'two words', '$HOME']
    """
    words = shlex.shlex(line, posix=True)
    words.whitespace_split = True
    words.escape = words.commenters = ""
    try:
        return list(words)
    except ValueError:
        raise DocchatError("A quote in the script's arguments is not closed.") from None


COMMAND = Command(
    "run",
    "[--unconfined] script.py [args]",
    "Run a Python file in a sandbox.",
    run,
    path_being_typed=lambda rest: rest.removeprefix("--unconfined "),
)
