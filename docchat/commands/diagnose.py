"""/diagnose: findings about the last run, each round building on the one before."""

import json
from dataclasses import dataclass, field
from typing import Any

from docchat.agent import prompts
from docchat.agent.request import ask, require_text
from docchat.agent.tool_calls import remember_output
from docchat.agent.turn import Turn
from docchat.errors import DocchatError
from docchat.events import Output, Progress
from docchat.folder import Folder
from docchat.places import Place
from docchat.providers import messages as history
from docchat.providers.base import Request
from docchat.sandbox import traceback_places
from docchat.tools.context import Context
from docchat.tools.registry import model_copy, tool_named
from docchat.utils.job import Job
from docchat.utils.text import one_line

MOST_SOURCES = 3


@dataclass
class Debugging:
    """The last run, and the findings so far. While it `is_on`, every run is diagnosed.

    >>> Debugging().findings
    []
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
    debugging = Debugging(**turn.session.kept["run"] | {"is_on": rest != "off"})
    turn.session.keep("run", vars(debugging))
    if debugging.is_on:
        turn.finish_with(text=await diagnose_last_run(turn, debugging), data=debugging.findings)
    else:
        turn.show("Runs are no longer diagnosed.")


async def diagnose_last_run(turn: Turn, debugging: Debugging) -> str:
    """Do one round, show it and return its text. A reply that is not valid findings gets one retry.

    >>> finding = {"file": "bug.py", "line": 1, "cause": "It divides by zero.", "fix": "Divide by 2."}
    >>> chat = groq("Let me think.", json.dumps({"findings": [finding]}))
    >>> _ = Path("bug.py").write_text("print(1 / 0)"); _ = chat.send_message("/run --unconfined bug.py")
    >>> say(chat, "/diagnose")
    1. bug.py:1  It divides by zero.
       Fix: Divide by 2.
    Each /run is now diagnosed too; /diagnose off ends that.
    """
    folder, provider = turn.session.folder, turn.session.provider
    frames = traceback_places(folder.workspace, debugging.stderr)
    if not provider.generates:
        output = Output(
            "\n".join(f"{place}  {text}" for place, text in frames) or "There is no traceback.",
            "findings",
            {row: place for row, (place, _) in enumerate(frames)},
        )
        turn.emit(output)
        turn.notice("These are the traceback's places. Explanations need a model.")
        return output.text
    turn.emit(Progress(f"diagnosing {debugging.script}"))
    await provider.prepare()
    places = [Place(debugging.script), *(place for place, _ in frames)]
    sources = await turn.blocking(lambda job: read_sources(folder, places, provider.budget().room, job))
    messages = [
        {
            "role": "user",
            "question": True,
            "content": f"{sources}\n\nThe run:\n{debugging.report}\n\n"
            f"Earlier findings: {json.dumps(debugging.findings, ensure_ascii=False)}",
        }
    ]
    for attempt in range(2):
        said = require_text(await ask(turn, Request(prompts.DIAGNOSE, ()), messages, is_shown=False), may_be_cut=True)
        try:
            debugging.findings = await turn.blocking(lambda job: read_findings(folder, said))
        except DocchatError as error:
            messages += [
                {"role": "assistant", "content": said},
                {"role": "user", "content": f"{error} Reply again, with the JSON alone."},
            ]
            output, notice = Output(said), f"The reply is shown as it came. {error}"
        else:
            output = as_output(debugging.findings)
            debugging.is_on = bool(debugging.findings)
            notice = (
                "Each /run is now diagnosed too; /diagnose off ends that."
                if debugging.is_on
                else "Diagnosis is over; /diagnose starts it again."
            )
            break
    turn.session.keep("run", vars(debugging))
    turn.emit(output)
    turn.notice(notice)
    remember_output(turn, "/diagnose", history.cut_middle(output.text, provider.budget().room))
    return output.text


def read_sources(folder: Folder, places: list[Place], room: int, job: Job) -> str:
    """Give the numbered source of the script and the innermost files, near the failure in a long one.

    >>> print(read_sources(folder, [Place("src/cart.py", line=2)], 500, Job()))
    Source of src/cart.py:
    ...def shipping(cents):...
    """
    lines = {place.path: place.line or 1 for place in places}
    paths = list(dict.fromkeys([places[0].path, *reversed(lines)]))[:MOST_SOURCES]
    context, parts = Context(folder, job, max(400, room * 3 // 2 // len(paths)), by_model=True), []
    for path in paths:
        is_short = folder.workspace.file(path).size < context.room * 2
        first = 1 if is_short else max(1, lines[path] - context.room // 30)
        result = tool_named("cat").call({"path": path, "range": f"{first}-" if first > 1 else None}, context)
        parts.append(f"Source of {path}:\n{model_copy(result, context.room)}")
    return "\n\n".join(parts)


def read_findings(folder: Folder, said: str) -> list[dict[str, Any]]:
    """Read a reply's findings, each of which must name a line that exists; else say what is wrong.

    >>> read_findings(folder, '[{"file": "src/cart.py", "line": 9, "cause": "a", "fix": "b"}]')
    Traceback (most recent call last):
    docchat.errors.DocchatError: src/cart.py has no line 9.
    """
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
        added = f"{number}. {place}  {one_line(finding['cause'], 600)}\n   Fix: {fix}".split("\n")
        places[len(lines)] = place
        lines += added
    return Output("\n".join(lines) or "No findings: the run looks clean.", "findings", places)
