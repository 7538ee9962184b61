"""/diagnose: findings about the last run, each round building on the one before."""

import json
from dataclasses import dataclass, field, replace
from typing import Any

from docchat.agent import prompts
from docchat.agent.history import History
from docchat.agent.request import ask, require_text
from docchat.agent.turn import Turn
from docchat.commands.base import Command
from docchat.errors import DocchatError
from docchat.events import Output, Progress
from docchat.folder import Folder
from docchat.places import Place
from docchat.providers.base import Reply, Request
from docchat.tools.context import Context
from docchat.tools.registry import model_copy, tool_named
from docchat.utils.job import Job
from docchat.utils.text import one_line
from docchat.utils.tokens import cut_middle

ATTEMPTS = 2
MOST_SOURCES = 3
LEAST_SOURCE_TOKENS = 400
LEAST_BYTES_A_TOKEN = 2
TOKENS_FOR_TWO_LINES = 30
LONGEST_CAUSE = 600


@dataclass
class LastRun:
    """The last run, and the findings so far. While it `is_on`, every run is diagnosed. It is saved by these names.

    >>> _ = Path("hello.py").touch(); _ = chat.send_message("/run --unconfined hello.py")
    >>> LastRun(**chat.session.kept["run"]).report
    'hello.py exited with code 0 (unconfined).'
    """

    script: str = ""
    report: str = ""
    stderr: str = ""
    is_on: bool = False
    findings: list[dict[str, Any]] = field(default_factory=list)


async def diagnose(turn: Turn, rest: str) -> None:
    """Diagnose the last run and those that follow, or stop doing so.

    >>> say(chat, "/diagnose")
    Error: Nothing has been run yet; start with /run script.py.
    >>> _ = Path("bug.py").write_text("print(1 / 0)"); _ = chat.send_message("/run --unconfined bug.py")
    >>> say(chat, "/diagnose"); say(chat, "/diagnose off")
    bug.py:1  ...ZeroDivisionError...
    These are the traceback's places. Explanations need a model.
    Runs are no longer diagnosed.
    """
    if "run" not in turn.session.kept:
        raise DocchatError("Nothing has been run yet; start with /run script.py.")
    last_run = replace(LastRun(**turn.session.kept["run"]), is_on=rest != "off")
    turn.session.keep("run", vars(last_run))
    if last_run.is_on:
        text = await diagnose_last_run(turn, last_run)
        turn.finish_with(text=text, data=last_run.findings)
    else:
        turn.show("Runs are no longer diagnosed.")


async def diagnose_last_run(turn: Turn, last_run: LastRun) -> str:
    """Do one round, show it and return its text.

    >>> finding = {"file": "bug.py", "line": 1, "cause": "It divides by zero.", "fix": "Divide by 2."}
    >>> chat = groq(json.dumps({"findings": [finding]}))
    >>> _ = Path("bug.py").write_text("print(1 / 0)"); _ = chat.send_message("/run --unconfined bug.py")
    >>> say(chat, "/diagnose")
    1. bug.py:1  It divides by zero.
       Fix: Divide by 2.
    Each /run is now diagnosed too; /diagnose off ends that.
    """
    from docchat.sandbox import traceback_places

    session = turn.session
    frames = traceback_places(session.folder.workspace, last_run.stderr)
    places = [place for place, _ in frames]
    if session.has_model:
        output, notice = await _ask_for_findings(turn, last_run, places)
        session.keep("run", vars(last_run))
        kept = cut_middle(output.text, session.provider.budget().room)
        turn.remember(lambda history: history.add_output("/diagnose", kept, []))
    else:
        text = "\n".join(f"{place}  {line}" for place, line in frames) or "There is no traceback."
        output = Output(text, "findings", dict(enumerate(places)))
        notice = "These are the traceback's places. Explanations need a model."
    turn.emit(output)
    turn.notice(notice)
    return output.text


async def _ask_for_findings(turn: Turn, last_run: LastRun, frames: list[Place]) -> tuple[Output, str]:
    """Bring the findings up to date; give them and a notice. A reply that is not valid findings gets one retry.

    >>> chat = groq("Let me think.", "It divides by zero.")
    >>> _ = Path("bug.py").write_text("print(1 / 0)"); _ = chat.send_message("/run --unconfined bug.py")
    >>> say(chat, "/diagnose")
    It divides by zero.
    The reply is shown as it came. It is not JSON findings, each with file, line, cause and fix.
    """
    folder, provider = turn.session.folder, turn.session.provider
    turn.emit(Progress(f"diagnosing {last_run.script}"))
    await provider.prepare()
    places = [Place(last_run.script), *frames]
    sources = await turn.blocking(lambda job: read_sources(folder, places, provider.budget().room, job))
    earlier = json.dumps(last_run.findings, ensure_ascii=False)
    history = History()
    history.add_question(f"{sources}\n\nThe run:\n{last_run.report}\n\nEarlier findings: {earlier}")
    for _ in range(ATTEMPTS):
        said = require_text(await ask(turn, Request(prompts.DIAGNOSE, ()), history, is_shown=False), may_be_cut=True)
        try:
            last_run.findings = await turn.blocking(lambda job: read_findings(folder, said))
            break
        except DocchatError as error:
            problem = str(error)
            history.add_reply(Reply(said))
            history.add_note(f"{problem} Reply again, with the JSON alone.")
    else:
        return Output(said), f"The reply is shown as it came. {problem}"
    last_run.is_on = bool(last_run.findings)
    if last_run.is_on:
        return as_output(last_run.findings), "Each /run is now diagnosed too; /diagnose off ends that."
    return as_output([]), "Diagnosis is over; /diagnose starts it again."


def read_sources(folder: Folder, places: list[Place], room: int, job: Job) -> str:
    """Give the numbered source of the script and the innermost files, near the failure in a long one.

    >>> print(read_sources(folder, [Place("src/cart.py", line=2)], 500, Job()))
    Source of src/cart.py:
    ...def shipping(cents):...
    """
    lines = {place.path: place.line or 1 for place in places}
    paths = list(dict.fromkeys([places[0].path, *reversed(lines)]))[:MOST_SOURCES]
    share = max(LEAST_SOURCE_TOKENS, room * 3 // 2 // len(paths))  # Together they get a call's room and a half.
    context = Context(folder, job, share, by_model=True)
    parts = []
    for path in paths:
        arguments = {"path": path, "range": "all"}  # With no range, a long file gives its outline.
        first = lines[path] - share // TOKENS_FOR_TWO_LINES  # That leaves the failure in the middle.
        if first > 1 and folder.workspace.file(path).size >= share * LEAST_BYTES_A_TOKEN:
            arguments["range"] = f"{first}-"
        parts.append(f"Source of {path}:\n{model_copy(tool_named('cat').call(arguments, context), share)}")
    return "\n\n".join(parts)


def read_findings(folder: Folder, said: str) -> list[dict[str, Any]]:
    """Read a reply's findings, each of which must name a line that exists; else say what is wrong.

    >>> read_findings(folder, '[{"file": "src/cart.py", "line": 9, "cause": "a", "fix": "b"}]')
    Traceback (most recent call last):
    docchat.errors.DocchatError: src/cart.py has no line 9.
    """
    # Models put words or a fence before the JSON.
    start = min((at for at in (said.find("{"), said.find("[")) if at >= 0), default=0)
    try:
        value = json.JSONDecoder().raw_decode(said[start:])[0]
        findings = [
            {
                "file": each["file"].strip(),
                "line": int(each["line"]),
                "cause": each["cause"].strip(),
                "fix": (each.get("fix") or each["suggested_fix"]).strip(),
            }
            for each in (value["findings"] if isinstance(value, dict) else value)
        ]
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError):
        raise DocchatError("It is not JSON findings, each with file, line, cause and fix.") from None
    for finding in findings:
        document = folder.library.open(finding["file"].removeprefix(f"{folder.workspace.root}/"))
        finding["file"] = document.path
        if not 1 <= finding["line"] <= document.line_count():
            raise DocchatError(f"{document.path} has no line {finding['line']}.")
    return findings


def as_output(findings: list[dict[str, Any]]) -> Output:
    """List findings so that each of their lines opens the place.

    >>> as_output([]).text
    'No findings: the run looks clean.'
    """
    lines: list[str] = []
    places = {}
    for number, finding in enumerate(findings, 1):
        place = Place(finding["file"], line=finding["line"])
        fix = finding["fix"].replace("\n", "\n        ")
        added = f"{number}. {place}  {one_line(finding['cause'], LONGEST_CAUSE)}\n   Fix: {fix}".split("\n")
        places[len(lines)] = place
        lines += added
    return Output("\n".join(lines) or "No findings: the run looks clean.", "findings", places)


COMMAND = Command("diagnose", "[off]", "Explain the last run, and each run after it.", diagnose, choices=("off",))
