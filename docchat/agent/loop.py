"""The agent loop: ask the model, run the tools that it calls, and ask again until it answers."""

import asyncio
import json
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module

from docchat.agent import prompts
from docchat.agent.compaction import make_room
from docchat.agent.question import close_remark, end_answer
from docchat.agent.request import CUT_OFF, ask, overhead, require_text
from docchat.agent.session import Session
from docchat.agent.tool_calls import ToolCall, call_for_model, read_call
from docchat.agent.trace import step
from docchat.agent.turn import Turn
from docchat.errors import DocchatError
from docchat.events import Replied
from docchat.models.catalogue import RERANKER, are_wanted
from docchat.providers.base import Reply, Request
from docchat.providers.errors import ProviderError
from docchat.providers.messages import ContextMessage, has_image
from docchat.tools.registry import NAMES, tool_named
from docchat.utils.job import Job
from docchat.utils.text import one_line
from docchat.utils.threads import in_thread

MOST_REQUESTS = 60
LAST_REQUESTS = 2
"""Kept back for the answer and its correction."""
MOST_REPEATS = 3
MOST_BAD_CALLS = 3
LONGEST_FOLDER_NAME = 60


class ToolFailure(Exception):
    """The model cannot or will not use its tools. If it `has_draft`, an answer has been shown that needs replacing.

    >>> say(groq(*[fake.call("rm")] * 3, "Maria does [1]."), "Who owns the budget?")
    openai/gpt-oss-120b keeps making invalid tool calls, so docchat searches for it.
    ...
    """

    def __init__(self, what_it_does: str, has_draft: bool = False) -> None:
        """Keep words that follow the model's name."""
        super().__init__(what_it_does)
        self.has_draft = has_draft


class AgentLoop:
    """One question's requests to a model. An answer with a failed citation or an unbacked figure goes back once.

    >>> chat = groq(fake.call("cat", path="notes.md"), 'Ana [notes.md:3 "Ana owns"]', 'Maria [notes.md:3 "Maria owns"]')
    >>> chat.send_message("Who owns the budget?")
    'Maria [notes.md:3 "Maria owns"]'
    >>> [message["role"] for message in chat.messages]
    ['user', 'assistant', 'tool', 'assistant', 'user', 'assistant']
    """

    def __init__(self, turn: Turn, tools: Sequence[str], temperature: float | None) -> None:
        """Prepare to answer the turn's question with the tools of these names."""
        self._turn = turn
        self._tools = tools
        self._temperature = temperature
        folder = one_line(turn.session.folder.workspace.root.name, LONGEST_FOLDER_NAME)
        or_table = prompts.OR_TABLE if "table" in tools else ""
        self._system = prompts.SYSTEM.format(folder=folder, today=time.strftime("%Y-%m-%d"), or_table=or_table)
        self._first_search: ContextMessage | None = None
        self._requests = 0
        self._bad_calls_in_a_row = 0
        self._times_called: Counter[str] = Counter()

    async def run(self) -> None:
        """Search, so that the model may need no tool, and then have it answer."""
        # By keywords alone the best sentence is wrong half the time, and the model's own words search better.
        if RERANKER.is_here and are_wanted():
            await in_thread(import_module, "docchat.agent.first_search")  # Here, it would hold up typing.
            from docchat.agent.first_search import first_search

            if found := await first_search(self._turn):
                self._first_search = found.message
                self._tools = [name for name in self._tools if name not in found.spare_tools]
        with self._turn.session.history.lent(self._first_search):
            await self._answer_and_correct()

    async def _answer_and_correct(self) -> None:
        """Get an answer and, if it fails its check, a better one."""
        answer = await self._answer(is_correction=False)
        if answer.stage == "draft":
            await self._send_back(answer)
            try:
                await self._answer(is_correction=True)
            except ToolFailure as failure:
                raise ToolFailure(str(failure), has_draft=True) from None
            except DocchatError as error:
                self._turn.notice(f"The answer was not corrected. {error}", "warning")

    async def _answer(self, is_correction: bool) -> Replied:
        """Query and act until a reply makes no calls."""
        reply = await self._query()
        while reply.calls:
            await self._act(reply)
            reply = await self._query()
        return await self._accept(reply, is_correction)

    async def _query(self) -> Reply:
        """Make room, and get the model's next reply."""
        turn, history = self._turn, self._turn.session.history
        must_answer = self._must_answer()
        schemas = [tool_named(name).schema for name in self._tools]
        request = Request(self._system, (), schemas, must_answer, self._temperature)
        with history.restored_on_failure():
            await make_room(turn, overhead(request), is_first_request=self._requests == 0)
            self._requests += 1
            try:
                reply = await ask(turn, request, history)
            except ProviderError as error:
                if error.remedy == "no tools":
                    raise ToolFailure("cannot call tools") from None
                if error.remedy == "correct":  # The server itself refused its calls, as often as they are tried.
                    raise self._bad_calls() from None
                raise
            return _usable(reply, must_answer)

    def _bad_calls(self) -> ToolFailure:
        """Note that the model's calls keep being invalid."""
        provider = self._turn.session.provider
        if provider.may_be_small:
            provider.tool_record.misses += 1
        return ToolFailure("keeps making invalid tool calls")

    def _must_answer(self) -> bool:
        """Tell whether the model has gone on too long, or is going round in circles."""
        is_repeating = max(self._times_called.values(), default=0) >= MOST_REPEATS
        return is_repeating or self._requests >= MOST_REQUESTS - LAST_REQUESTS

    async def _act(self, reply: Reply) -> None:
        """Run a reply's calls, and put it and their results in the context."""
        calls = [read_call(wire, self._tools) for wire in reply.calls]
        self._turn.remember(lambda history: history.add_reply(reply))
        await close_remark(self._turn, reply.text)
        self._times_called.update({json.dumps([call.name, call.arguments], sort_keys=True) for call in calls})
        await call_for_model(self._turn, calls)
        if any(map(_is_valid, calls)):
            self._bad_calls_in_a_row = 0
            self._turn.session.provider.tool_record.has_called = True
            return
        self._bad_calls_in_a_row += 1
        if self._bad_calls_in_a_row == MOST_BAD_CALLS:
            raise self._bad_calls()

    async def _accept(self, reply: Reply, is_correction: bool) -> Replied:
        """Take a reply as the answer, and check its citations and figures."""
        turn, session = self._turn, self._turn.session
        transcript, messages = list(session.transcript), list(session.history.messages)

        def check(job: Job) -> Replied:
            """Do the check in a thread, where its slow import holds nothing up."""
            from docchat.agent.background import background_of
            from docchat.agent.check import checked

            return checked(session.folder.library, Replied(reply.text), background_of(transcript, messages), job)

        answer = await turn.blocking(check)
        if not is_correction and await self._keeps_guessing(answer):
            await end_answer(turn, replace(answer, stage="draft"))
            raise ToolFailure("keeps answering without reading the files", has_draft=True)
        turn.remember(lambda history: history.add_reply(reply))
        # What a model read off an image cannot be checked, so asking again would only make it drop the figure.
        has_bad_figure = bool(answer.unsupported) and not any(map(has_image, messages))
        if is_correction:
            answer = replace(answer, stage="correction")
        elif has_bad_figure or any(citation.status == "failed" for citation in answer.citations):
            answer = replace(answer, stage="draft")
        answer = await end_answer(turn, answer)
        if reply.finish in CUT_OFF:
            turn.notice(f"The answer was cut off {CUT_OFF[reply.finish]}.", "warning")
        return answer

    async def _keeps_guessing(self, answer: Replied) -> bool:
        """Count an answer that rests on nothing read, and tell whether it is one too many and the files have a better.

        The first goes by without a search, since it may be small talk.
        """
        session = self._turn.session
        record = session.provider.tool_record
        if any(citation.status == "verified" for citation in answer.citations):
            record.misses = 0
            return False
        # A model that neither quotes the first search nor looks further does better with numbered passages.
        messages = [message for message in session.history.messages if message is not self._first_search]
        has_read = any(message.get("files") or has_image(message) for message in messages)
        if not session.provider.may_be_small or record.has_called or has_read:
            return False
        if record.misses:
            from docchat.agent.passage_mode import files_may_answer

            if not await files_may_answer(self._turn):
                return False
        record.misses += 1
        return record.is_poor

    async def _send_back(self, draft: Replied) -> None:
        """Tell the model what failed. The draft goes in the trace, since its correction will replace it in the log."""
        from docchat.agent.check import correction_note

        turn = self._turn
        with step(turn, "Send the draft back") as detail:
            note = await turn.blocking(lambda job: correction_note(turn.session.folder.library, draft, job))
            detail.text = f"{draft.text}\n\n{note}"
        has_failure = any(citation.status == "failed" for citation in draft.citations)
        fault = "A citation failed its check" if has_failure else "A figure had no source"
        turn.notice(f"{fault}, so the model was asked to correct the answer.")
        turn.remember(lambda history: history.add_note(note))


def _is_valid(call: ToolCall) -> bool:
    """Tell whether a call names a tool on offer, and gives what that tool cannot do without.

    >>> _is_valid(ToolCall("cat", {"path": "absent.md"})), _is_valid(ToolCall("cat", {"file": "notes.md"}))
    (True, False)
    """
    if call.refusal:
        return False
    required = tool_named(call.name).schema["function"]["parameters"].get("required", ())
    return all(call.arguments.get(name) for name in required)


def _usable(reply: Reply, must_answer: bool) -> Reply:
    """Leave a reply with calls that may be run or else with an answer, or say why it has neither.

    >>> _usable(Reply("Half an ans", [{"id": "a"}], finish="length"), False).calls
    []
    >>> _usable(Reply("", [{"id": "a"}]), True)
    Traceback (most recent call last):
    docchat.errors.DocchatError: The model kept calling tools and gave no answer; try a narrower question.
    """
    is_cut_off = reply.finish in CUT_OFF  # Its last call may be half written.
    if is_cut_off or (must_answer and reply.text.strip()):
        reply.calls = []
    if reply.calls and must_answer:
        raise DocchatError("The model kept calling tools and gave no answer; try a narrower question.")
    if not reply.calls:
        require_text(reply, may_be_cut=True)
    return reply


async def offered_tools(session: Session) -> list[str]:
    """Name the tools that are of use here, and meanwhile load what is slow to import.

    >>> "table" in run(offered_tools(chat.session)), "web_search" in run(offered_tools(chat.session))
    (True, False)
    """
    has_tables, _ = await asyncio.gather(in_thread(session.folder.has_tables), in_thread(session.provider.warm_up))
    is_useful = {"table": has_tables, "web_search": session.web}
    return [name for name in NAMES if is_useful.get(name, True)]
