"""The search that docchat makes before a model's first request. Where it finds the answer, one request is enough."""

from docchat.agent import prompts
from docchat.agent.earlier import earlier_questions
from docchat.agent.notices import with_brief_notices
from docchat.agent.tool_calls import ToolCall
from docchat.agent.trace import step
from docchat.agent.turn import Turn
from docchat.answers.excerpts import Excerpts, excerpts_of, size_in_json
from docchat.answers.inquiry import Inquiry
from docchat.answers.requests import special_request
from docchat.errors import DocchatError
from docchat.places import Place
from docchat.providers.base import Request
from docchat.providers.messages import ContextMessage
from docchat.tables.records import TABLE_SUFFIXES
from docchat.tools.base import Result
from docchat.utils.job import Job

MOST_REQUEST_BYTES = 5_000
"""What is found fills a conversation's first request up to this size."""
BYTES_OF_OTHER_FIELDS = 330
LEAST_ROOM_BYTES = 600
LEAST_BUDGET = 3_000
"""A model with fewer tokens needs them all for what it chooses to read."""


async def first_search(turn: Turn, request: Request) -> ContextMessage | None:
    """Search for a turn's question as a row of the trace, and give the message for the model, if any is of use.

    >>> use_models(); _ = groq("Maria.").send_message("Who owns the budget?")
    >>> print(fake.requests[0]["messages"][1]["content"])
    A first search for my next question gave this, ...
    [notes.md:3-4] Notes
    The launch is on 4 March. Maria owns the budget.
    The office closes at six.
    ...
    """
    session = turn.session
    room = MOST_REQUEST_BYTES - BYTES_OF_OTHER_FIELDS
    room -= size_in_json([request.system, request.tools, prompts.FIRST_SEARCH, turn.text])
    if room < LEAST_ROOM_BYTES or session.budget().limit < LEAST_BUDGET:
        return None
    # The question is then about what the user has just shown, or needs another tool than search.
    if session.history.leading_up() or special_request(turn.text):
        return None
    if not await turn.blocking(session.folder.index.is_nearly_current):
        return None
    try:
        with step(turn, "Search first") as detail:
            found, notices = await turn.blocking(lambda job: _search(turn, room, job))
            detail.text = found.text or "Nothing of use was found, so nothing was sent."
    except DocchatError:
        return None  # The row shows the error, and the model has other tools.
    if not found.text:
        return None
    for notice in notices:
        turn.notice(notice, "coverage")
    return {
        "role": "user",
        "content": prompts.FIRST_SEARCH.format(found=found.text),
        "again": ToolCall("search", {"query": turn.text}).command,
        "files": found.files,
    }


def _search(turn: Turn, room: int, job: Job) -> tuple[Excerpts, list[str]]:
    """Take quote mode's steps. Give what the model is to see in `room` bytes, and what the search could not cover."""
    inquiry = Inquiry(turn.session.folder, turn.text, earlier=earlier_questions(turn))
    notices = list(inquiry.understand(job).whole.notices)
    inquiry.find(job)
    evidence = inquiry.read(job)
    answer = inquiry.judge(job)
    # Shown a few rows of a spreadsheet, a model adds those up and takes them for the whole.
    if evidence and evidence[0].path.lower().endswith(tuple(TABLE_SUFFIXES)):
        return Excerpts("", []), []
    places = {number: Place(each.path, each.passage.hit.page) for number, each in enumerate(evidence)}
    brief = with_brief_notices(Result(notices=tuple(notices), places=places), []).notices
    notes = "".join(f"\nNote: {notice}" for notice in filter(None, [answer.lacking, *brief]))
    if answer.match == "none":
        return Excerpts(notes.strip() if answer.lacking else "", []), notices
    text, files = excerpts_of(evidence, room - size_in_json(notes))
    return Excerpts(text + notes if text else "", files), notices
