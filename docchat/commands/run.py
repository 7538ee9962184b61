"""/run: the user starts a script; the model never can."""

import shlex
from contextlib import aclosing

from docchat import sandbox
from docchat.agent.tool_calls import remember_output
from docchat.agent.turn import Turn
from docchat.commands.arguments import take_path
from docchat.commands.diagnose import Debugging, diagnose_last_run
from docchat.config import require_changes_allowed
from docchat.errors import DocchatError
from docchat.events import Output, Progress
from docchat.providers import messages as history
from docchat.utils.threads import in_thread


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
    session, workspace = turn.session, turn.session.folder.workspace
    is_confined = rest.split()[:1] != ["--unconfined"]
    script, tail = take_path(rest.removeprefix("--unconfined").strip(), workspace)
    if not script:
        raise DocchatError("Usage: /run [--unconfined] script.py [args]")
    script, arguments = workspace.file(script).path, split_arguments(tail)
    if is_confined and (problem := await in_thread(sandbox.why_unconfined, workspace)):
        is_confined = False
        if not (
            session.confirm
            and await session.confirm(
                f"{problem} Run {script} unconfined, with access to all your files and the network?"
            )
        ):
            raise DocchatError(f"{problem} {script} was not run; /run --unconfined runs it without a sandbox.")
    turn.emit(Progress(f"running {script}"))
    unended = {False: "", True: ""}
    try:
        async with aclosing(
            sandbox.run_script(workspace, script, arguments, confined=is_confined, seconds=session.settings.run_seconds)
        ) as events:
            async for event in events:
                if isinstance(event, sandbox.Printed):
                    lines, newline, unended[event.is_error] = (unended[event.is_error] + event.text).rpartition("\n")
                    if newline:
                        turn.emit(Output(lines, "stderr" if event.is_error else "stream"))
    finally:
        for is_error, text in unended.items():
            if text:
                turn.emit(Output(text, "stderr" if is_error else "stream"))
    assert isinstance(event, sandbox.Finished)
    ending = f"{script} exited with code {event.exit_code}{'' if event.confined else ' (unconfined)'}."
    turn.notice(ending)
    turn.finish_with(
        text=event.stdout + event.stderr,
        error=event.stopped,
        data={"exit_code": event.exit_code, "stdout": event.stdout, "stderr": event.stderr, "confined": event.confined},
    )
    room = session.provider.budget().room // 3
    report = "\n".join(
        filter(
            None,
            [
                ending,
                event.stopped,
                event.stdout and f"stdout:\n{history.cut_middle(event.stdout, room)}",
                event.stderr and f"stderr:\n{history.cut_middle(event.stderr, room * 2)}",
            ],
        )
    )
    remember_output(turn, turn.text, report)
    ran = {"script": script, "report": report, "stderr": event.stderr[-20_000:]}
    debugging = Debugging(**session.kept.get("run", {}) | ran)
    session.keep("run", vars(debugging))
    if debugging.is_on:
        try:
            await diagnose_last_run(turn, debugging)
        except DocchatError as error:
            turn.notice(f"The run was not diagnosed. {error}")


def split_arguments(line: str) -> list[str]:
    r"""Split a script's arguments at spaces outside quotes; backslashes are kept, and no shell sees them.

    >>> split_arguments(r"\d+ 'two words' $HOME")
    ['\\d+', 'two words', '$HOME']
    """
    words = shlex.shlex(line, posix=True)
    words.whitespace_split, words.escape, words.commenters = True, "", ""
    try:
        return list(words)
    except ValueError:
        raise DocchatError("A quote in the script's arguments is not closed.") from None
