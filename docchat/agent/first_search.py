"""The search that docchat makes before a model's first request. Where it finds the answer, one request is enough."""

from collections.abc import Collection
from typing import NamedTuple

from docchat.agent import prompts
from docchat.agent.earlier import LONGEST_QUESTION, earlier_questions
from docchat.agent.notices import with_brief_notices
from docchat.agent.tool_calls import ToolCall
from docchat.agent.trace import step
from docchat.agent.turn import Turn
from docchat.answers.excerpts import excerpts_of, names_alone
from docchat.answers.front_matter import front_matter
from docchat.answers.inquiry import Inquiry
from docchat.answers.requests import special_request
from docchat.documents.images import SUFFIXES as IMAGE_SUFFIXES
from docchat.errors import DocchatError
from docchat.places import Place
from docchat.providers.messages import ContextMessage, text_of
from docchat.search.topic import Topic
from docchat.tables.records import TABLE_SUFFIXES
from docchat.tools.base import Result
from docchat.utils.job import Job
from docchat.workspace.walk import has_file_ending

ROOM_BYTES = 1_200
"""With the system prompt and the tools, this keeps a first request under 5,000 bytes."""
SMALL_ROOM_BYTES, FAIR_CHANCE = 700, 0.25
"""What is unlikely to hold the answer gets less room. It still shows the model which file to look in."""
LEAST_BUDGET = 3_000
"""A model with fewer tokens needs them all for what it chooses to read."""


class FirstSearch(NamedTuple):
    """What the model is shown, what the user is told, and the tools that this question can do without.

    >>> use_models(); _ = groq("Ninety days.").send_message("What notice must Acme give?")
    >>> print(fake.requests[0]["messages"][1]["content"])
    A first search gave this data. If it is not enough, use the tools.
    File contracts/Acme MSA.txt
    [3]
    Either party may terminate on ninety days' written notice.
    Note: searched 5 of 6 files; not read: .env (secret)
    >>> [tool["function"]["name"] for tool in fake.requests[0]["tools"]]
    ['cat', 'grep', 'search', 'table', 'calculate']
    """

    message: ContextMessage
    notices: Collection[str]
    spare_tools: Collection[str]


async def first_search(turn: Turn) -> FirstSearch | None:
    """Search for a turn's question as a row of the trace, unless that would be slow or of no use."""
    session = turn.session
    if session.budget().limit < LEAST_BUDGET or len(turn.text) > LONGEST_QUESTION:
        return None
    # The question is then about what the user has just shown, or needs another tool than search.
    if session.history.leading_up() or special_request(turn.text):
        return None
    if not await turn.blocking(session.folder.index.is_nearly_current):
        return None
    try:
        with step(turn, "Search first") as detail:
            found = await turn.blocking(lambda job: _search(turn, job))
            detail.text = text_of(found.message) if found else "Nothing of use was found, so nothing was sent."
    except DocchatError:
        return None  # The row shows the error, and the model has other tools.
    for notice in found.notices if found else ():
        turn.notice(notice, "coverage")
    return found


def _search(turn: Turn, job: Job) -> FirstSearch | None:
    """Take quote mode's steps, and pack what they find."""
    inquiry = Inquiry(turn.session.folder, turn.text, earlier=earlier_questions(turn))
    topic = inquiry.understand(job)
    if front_matter(topic):
        return None  # A title block answers "who wrote it" in none of the question's words, so a search misleads.
    inquiry.find(job)
    evidence = inquiry.read(job)
    answer = inquiry.judge(job)
    # Shown a few rows of a spreadsheet, a model adds those up and takes them for the whole.
    if evidence and evidence[0].path.lower().endswith(tuple(TABLE_SUFFIXES)):
        return None
    if answer.match == "none" or not evidence:
        excerpts = names_alone(topic)
    else:
        excerpts = excerpts_of(topic, evidence, ROOM_BYTES if evidence[0].chance >= FAIR_CHANCE else SMALL_ROOM_BYTES)
    if not (excerpts.text or answer.lacking):
        return None
    places = {number: Place(each.path, each.passage.hit.page) for number, each in enumerate(evidence)}
    notes = with_brief_notices(Result(notices=tuple(topic.whole.notices), places=places), []).notices
    lines = [excerpts.text, *(f"Note: {note}" for note in (answer.lacking, *notes) if note)]
    message: ContextMessage = {
        "role": "user",
        "content": prompts.FIRST_SEARCH.format(found="\n".join(lines).strip()),
        "again": ToolCall("search", {"query": turn.text}).command,
        "files": excerpts.files,
    }
    return FirstSearch(message, topic.whole.notices, _spare_tools(turn, topic))


def _spare_tools(turn: Turn, topic: Topic) -> list[str]:
    """List the tools that a question about the files' words has no use for. Each costs about 50 tokens a request."""
    is_spare = {
        "compact": True,
        "ls": bool(topic.paths),
        "outline": bool(topic.paths),  # Of a long file, cat gives the outline too.
        "compare": len(topic.paths) == 1,
        "load_image": not has_file_ending(turn.session.folder.workspace, IMAGE_SUFFIXES),
    }
    return [name for name, spare in is_spare.items() if spare]
