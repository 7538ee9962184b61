"""Answering with a model that cannot use tools: docchat searches, and asks it once with numbered passages."""

import re
from collections.abc import Sequence
from dataclasses import replace

from docchat.agent import prompts, quote_requests
from docchat.agent.background import background_of
from docchat.agent.check import checked
from docchat.agent.earlier import earlier_questions
from docchat.agent.history import History
from docchat.agent.passage_marks import with_citations, without_citations
from docchat.agent.passage_support import Support
from docchat.agent.question import end_answer
from docchat.agent.quote_mode import (
    Findings,
    inquire,
    question_and_paths,
    say_own_answer,
    show_whole,
)
from docchat.agent.quote_requests import Said
from docchat.agent.request import CUT_OFF, ask, overhead, require_text
from docchat.agent.trace import step
from docchat.agent.trimmer import current_start, leading_up
from docchat.agent.turn import Turn
from docchat.answers.inquiry import Inquiry
from docchat.answers.reply import as_markdown
from docchat.answers.requests import special_request
from docchat.answers.sheets import SheetPlan, plan_question
from docchat.events import Replied, Stage, Thought
from docchat.places import Citation
from docchat.providers.base import Reply, Request
from docchat.providers.messages import ContextMessage, has_image, size, text_of
from docchat.search.format import excerpt
from docchat.search.passages import Hit
from docchat.utils.job import Job
from docchat.utils.tokens import estimate, head

MOST_PASSAGES = 5
LEAST_PASSAGE_TOKENS = 120
EARLIER_TOKENS = 200
FAIR_CHANCE = 0.25
HELP = """I answer questions about the files in this folder. I search them, and the model writes from what I find.

Ask in your own words. Name a company or a file, or add `@file`, to narrow it. `/help` lists the commands."""
NOT_BACKED = "no sentence in it was found to say so"
# Their output shows nothing that the search would not have found.
_LISTING = re.compile(r"/(?:ls|outline|search|grep)\b")
_NOT_FOUND = re.compile(r"\W*(?:answer\W*)?not found\b[\W\d]*", re.IGNORECASE)
_REFERENCE = re.compile(r"\[(\d[\d, –-]*)\]")


class PassageAnswer:
    """One question's search and its single request. With the `stage` "correction", it replaces a draft.

    >>> chat = groq("Maria does [1].")
    >>> chat.session.provider.tool_record.misses = 2
    >>> chat.send_message("Who owns the budget?")
    'Maria does [notes.md:3 "Maria owns the budget."].'
    >>> chat.send_message("How tall is a giraffe?"), len(fake.requests)
    ('I found nothing on that in the files that were searched.', 1)
    >>> print(chat.send_message("How much did we spend in the North?"))
    **10.50** · total cost, where region is North, in sales.csv...
    """

    def __init__(self, turn: Turn, temperature: float | None, stage: Stage | None = None) -> None:
        """Serve one turn."""
        self._turn, self._stage = turn, stage
        self._request = Request(prompts.FROM_PASSAGES, (), temperature=temperature)
        self._question, self._paths = question_and_paths(turn)

    async def give(self) -> None:
        """Answer, without the model where code does better or there is nothing to show it."""
        turn = self._turn
        turn.greet()
        for notice in turn.session.provider.take_notices():
            turn.notice(notice)
        if said := await self._special_reply():
            return await say_own_answer(turn, *said, self._stage)
        plan = await turn.blocking(lambda job: plan_question(turn.session.folder, self._question, self._paths, job))
        if isinstance(plan, SheetPlan):
            return await say_own_answer(turn, *await quote_requests.computed_reply(turn, plan), self._stage)
        findings = await inquire(turn, self._question, self._paths)
        found = findings.answer
        if plan and found.match != "sure":  # A model would add up the few rows that it was shown.
            return await say_own_answer(turn, *await quote_requests.unclear_reply(turn, plan), self._stage)
        messages = turn.session.history.messages
        if found.match == "none" and not any(map(_is_shown_by_the_user, leading_up(messages))):
            return await say_own_answer(turn, as_markdown(found), found.match, self._stage)
        passages, reply = await self._ask(findings, _context(messages, is_follow_up=bool(findings.topic.context)))
        if _NOT_FOUND.fullmatch(reply.text):
            turn.notice("The model found no answer in the passages.")
            return await say_own_answer(turn, as_markdown(found), found.match, self._stage)
        await self._accept(reply, passages, findings)

    async def _special_reply(self) -> Said | None:
        """Give help, an overview, a list of files, a definition or a comparison as quote mode does."""
        request = special_request(self._question)
        if not request or request.kind == "needs_model":
            return None
        if request.kind == "help":
            return HELP, "none"
        return await quote_requests.special_reply(self._turn, request, self._paths)

    async def _ask(self, findings: Findings, context: list[ContextMessage]) -> tuple[list[Hit], Reply]:
        """Send the passages that fit. The reply is not shown as it comes, since its marks are still to be replaced."""
        turn, budget = self._turn, self._turn.session.budget()
        question = turn.text
        if findings.topic.text != self._question:
            question += f" (That is: {findings.topic.text})"
        taken = overhead(self._request) + size(context) + estimate(prompts.PASSAGES_AND_QUESTION + question)
        passages = fitting(findings, min(budget.room, budget.limit - taken))
        history = History(context)
        history.add_question(prompts.PASSAGES_AND_QUESTION.format(passages=numbered(passages), question=question))
        with step(turn, "Ask the model") as detail:
            detail.text = text_of(history.messages[-1])
            reply = await ask(turn, self._request, history, is_shown=False)
            detail.text += f"\n\nIt replied: {require_text(reply, may_be_cut=True)}"
        if thinking := reply.thinking.strip():
            turn.emit(Thought(thinking))
        return passages, reply

    async def _accept(self, reply: Reply, passages: Sequence[Hit], findings: Findings) -> None:
        """Make a reply's marks into citations, check it, and show it. It is not sent back."""
        turn, session = self._turn, self._turn.session
        library, background = session.folder.library, background_of(session.transcript, session.history.messages)

        def check(job: Job) -> Replied:
            """Do it in a thread, since it reads files."""
            text = with_citations(reply.text.strip(), passages, Support(library, findings, job))
            return checked(library, Replied(text, stage=self._stage), background, job)

        answer = await turn.blocking(check)
        show_whole(turn, answer.text)
        citations = tuple(_explained(citation, passages) for citation in answer.citations)
        await end_answer(turn, replace(answer, citations=citations))
        if passages and not any(citation.status == "verified" for citation in citations):
            warning = f"No sentence in the files was found to back this answer. {findings.answer.lacking}"
            turn.notice(warning.strip(), "warning")
        if reply.finish in CUT_OFF:
            turn.notice(f"The answer was cut off {CUT_OFF[reply.finish]}.", "warning")


async def files_may_answer(turn: Turn) -> bool:
    """Tell whether quote mode finds a passage with a fair chance of answering a turn's question.

    >>> chat = groq("Hello.", "Ana.", "Maria does [1].")
    >>> chat.session.provider.may_be_small = True
    >>> chat.send_message("Hi"), chat.send_message("Who owns the budget?")
    ('Hello.', 'Maria does [notes.md:3 "Maria owns the budget."].')
    """
    inquiry = Inquiry(turn.session.folder, *question_and_paths(turn), earlier_questions(turn))
    return (await turn.blocking(inquiry.answer)).chance >= FAIR_CHANCE


def fitting(findings: Findings, room: int) -> list[Hit]:
    """Choose the passages with the best evidence: whole ones, and the best part of a last that `room` cannot hold.

    >>> [str(hit.place) for hit in fitting(findings_for("When is the launch?"), 500)]
    ['notes.md:1-4']
    """
    hits = [each.passage.hit for each in findings.evidence] + [each.hit for each in findings.ranked]
    for quotation in findings.answer.quotations[:1]:
        place = quotation.place
        # A title block answers "who wrote it" in none of the question's words, so the search may not have it.
        if place.quote and place.line and not (hits and place.quote in hits[0].text):
            hits.insert(0, Hit(place.path, place.page, place.line, place.end_line or place.line, place.quote))
    chosen: list[Hit] = []
    for hit in list({hit.place: hit for hit in hits}.values())[:MOST_PASSAGES]:
        if chosen and room < LEAST_PASSAGE_TOKENS:
            break
        tokens = estimate(numbered([hit]))
        if tokens > room:
            characters = len(hit.text) * max(room, LEAST_PASSAGE_TOKENS) // tokens
            hit = excerpt(findings.topic.queries[0], hit, characters)
        chosen.append(hit)
        room -= tokens
    return chosen


def numbered(passages: Sequence[Hit]) -> str:
    """Write passages under their numbers. A paper's own references lose their brackets, so that none is copied.

    >>> print(numbered([Hit("tea.md", None, 4, 4, "Tea is   good [2].", section="Findings")]))
    [1] tea. Findings
    Tea is good (2).
    """
    entries = []
    for number, hit in enumerate(passages, 1):
        text = _REFERENCE.sub(r"(\1)", hit.with_header)
        if not hit.is_code:
            text = "\n".join(" ".join(line.split()) for line in text.split("\n") if line.strip())
        entries.append(f"[{number}] {hit.caption}\n{text}")
    return "\n\n".join(entries)


def _is_shown_by_the_user(message: ContextMessage) -> bool:
    """Tell whether a message has something to ask about that a search cannot find, such as a script's output.

    >>> [_is_shown_by_the_user({"role": "user", "again": command}) for command in ("/run a.py", "/ls")]
    [True, False]
    """
    return has_image(message) or ("again" in message and not _LISTING.match(message["again"]))


def _context(messages: Sequence[ContextMessage], is_follow_up: bool) -> list[ContextMessage]:
    """Copy what goes before the passages. Only a follow-up gets the last exchange, which would mislead otherwise.

    >>> _ = chat.send_message("When is the launch?"), chat.send_message("/ls src")
    >>> messages = [*chat.messages, {"role": "user", "content": "Why?", "question": True}]
    >>> [each["role"] for each in _context(messages, True)], [each["role"] for each in _context(messages, False)]
    (['user', 'assistant', 'user'], ['user'])
    """
    context: list[ContextMessage] = []
    earlier = messages[: current_start(messages)]
    asked = [message for message in earlier if message.get("question")]
    if is_follow_up and asked and earlier[-1]["role"] == "assistant":
        context += leading_up(earlier)
        context.append({"role": "user", "content": head(text_of(asked[-1]), EARLIER_TOKENS)})
        context.append({"role": "assistant", "content": head(without_citations(text_of(earlier[-1])), EARLIER_TOKENS)})
    return [message.copy() for message in context + leading_up(messages)]


def _explained(citation: Citation, passages: Sequence[Hit]) -> Citation:
    """Say why a citation of a whole passage has no quote.

    >>> hit = Hit("a.md", None, 1, 2, "Rent is due.")
    >>> _explained(Citation(hit.place, "unquoted"), [hit]).note
    'no sentence in it was found to say so'
    """
    if citation.status == "unquoted" and any(citation.place == hit.place for hit in passages):
        return replace(citation, reason=NOT_BACKED)
    return citation
