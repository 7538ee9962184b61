"""Chat: the history and the agent loop."""

import asyncio
import copy
import json
import os
import sys
import time
from collections import Counter
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing

from docchat.agent import prompts
from docchat.agent.compaction import make_room
from docchat.agent.request import CUT_OFF, ask, overhead, require_text
from docchat.agent.session import Session
from docchat.agent.tool_calls import call_for_model, call_for_user, read_call
from docchat.agent.turn import Turn
from docchat.commands import registry as commands
from docchat.errors import DocchatError
from docchat.events import Event, Replied, ToolStarted, TurnEnded
from docchat.places import Citation
from docchat.providers import messages as history
from docchat.providers.base import Request
from docchat.providers.messages import Message
from docchat.tools.registry import NAMES, tool_named
from docchat.utils.slash import is_command
from docchat.utils.text import one_line
from docchat.utils.threads import in_thread, wait_for
from docchat.workspace.mentions import split_mentions
from docchat.workspace.walk import has_file_ending

MOST_REQUESTS = 60
MOST_REPEATS = 3


class Chat:
    """A conversation about one folder. With no key it runs in quote mode; `debug` prints the model's calls.

    >>> fake.script(fake.call("ls", path=".github"), "It holds one folder, workflows.")
    >>> chat = Chat(base_url=fake.url + "/v1", debug=True)
    >>> chat.send_message("What is in .github?")
    [tool] /ls .github
    'It holds one folder, workflows.'
    >>> chat.send_message("/calculate 6 * 7")
    '{"result": 42}'
    >>> [message["role"] for message in chat.messages]
    ['user', 'assistant', 'tool', 'assistant', 'user']
    """

    def __init__(
        self,
        *,
        root: str | os.PathLike[str] = ".",
        provider: str | None = None,
        model: str | None = None,
        base_url: str | None = None,
        debug: bool = False,
    ) -> None:
        """Open a folder; raise DocchatError if it, the settings or the provider cannot be used."""
        self.session = Session(root, provider, model, base_url)
        self.session.second_chat = lambda text: _Summariser(self.session).stream(text)
        self.debug = debug

    @property
    def messages(self) -> list[Message]:
        """The model's context, without the system prompt."""
        return self.session.messages

    @messages.setter
    def messages(self, messages: list[Message]) -> None:
        """Replace the context."""
        self.session.messages = messages

    def send_message(self, text: str, temperature: float | None = None) -> str:
        """Return the reply, or a command's output or error. A question that fails raises DocchatError."""

        async def last_event() -> TurnEnded:
            """Run the turn to its end."""
            async for event in self.stream(text, temperature):
                if self.debug and isinstance(event, ToolStarted) and event.by == "model":
                    print(f"[tool] {one_line(event.command, 2000)}", file=sys.stdout)
            assert isinstance(event, TurnEnded)
            return event

        ended = wait_for(last_event())
        if ended.error and not is_command(text):
            raise DocchatError(ended.error)
        return "".join(ended.everything()) if ended.everything else ended.text or ended.error or ""

    async def stream(self, text: str, temperature: float | None = None) -> AsyncGenerator[Event, None]:
        """Yield the events of one question or command, the last being a TurnEnded. Closing it cancels."""
        text = text.encode("utf-8", "replace").decode().strip()
        if text == "/retry":
            text = self.session.last_question or text
        turn = Turn(self.session, text, commands.is_saved(text))

        async def work(turn: Turn) -> None:
            """Carry out the command, or answer the question."""
            await (commands.run(turn) if self._is_command(text) else self._answer(turn, temperature))

        async with aclosing(turn.run(work, commands.can_overlap(text))) as events:
            async for event in events:
                yield event

    def cancel(self) -> None:
        """Stop the turns under way, from their own event loop. Each stream still ends with its TurnEnded."""
        for turn in self.session.turns:
            if turn.task and not turn.task.cancelling():
                turn.task.cancel()

    def close(self) -> None:
        """Stop background work, and release the folder."""
        self.session.close()

    _is_command = staticmethod(is_command)

    async def _answer(self, turn: Turn, temperature: float | None) -> None:
        """Put a question in the context and see it answered; one that got nowhere is taken out again."""
        if not turn.text:
            raise DocchatError("The question is empty.")
        session = self.session
        history.repair(self.messages)
        if self.messages and self.messages[-1].get("question") and self.messages[-1]["content"] == turn.text:
            self.messages.pop()
        await self._gather(turn)
        question = {"role": "user", "content": turn.text, "question": True}
        turn.remember(question)
        if session.journal:
            await in_thread(session.journal.sync)
        try:
            await self._converse(turn, temperature)
        except DocchatError:
            if self.messages and self.messages[-1] is question:
                self.messages.pop()
            raise

    async def _converse(self, turn: Turn, temperature: float | None) -> None:
        """Ask the model, run the tools that it asks for, and ask again until it answers."""
        provider = self.session.provider
        offered = await self._offered_tools()
        system = prompts.SYSTEM.format(
            folder=one_line(self.session.folder.workspace.root.name, 60), today=time.strftime("%Y-%m-%d")
        )
        made: Counter[str] = Counter()
        was_corrected = False
        await provider.prepare()
        for step in range(MOST_REQUESTS):
            must_answer = step >= MOST_REQUESTS - 2 or max(made.values(), default=0) >= MOST_REPEATS
            tools = [tool_named(name).schema for name in offered]
            request = Request(system, (), tools, must_answer, temperature)
            await make_room(turn, overhead(request), is_first_request=step == 0)
            try:
                reply = await ask(turn, request, self.messages)
                if reply.finish in CUT_OFF or must_answer and reply.text.strip():
                    reply.calls = []
                if reply.calls and must_answer:
                    raise DocchatError("The model kept calling tools and gave no answer; try a narrower question.")
                text = reply.text if reply.calls else require_text(reply, may_be_cut=True)
            except DocchatError as error:
                if not was_corrected:
                    raise
                turn.notice(f"The citations were not corrected. {error}")
                return
            calls = [(wire["id"], *read_call(wire, offered)) for wire in reply.calls]
            turn.remember(reply.as_message())
            citations = await self._close_reply(turn, text, is_answer=not calls)
            if calls:
                made.update({json.dumps(call[1:3], sort_keys=True) for call in calls})
                await call_for_model(turn, calls)
                continue
            if reply.finish in CUT_OFF:
                turn.notice(f"The answer was cut off {CUT_OFF[reply.finish]}.")
            failed = [f"{each.place}: {each.reason}" for each in citations if each.status == "failed"]
            if not failed or was_corrected or not provider.generates:
                return
            was_corrected = True
            turn.notice("A citation failed its check, so the model was asked to correct the answer.")
            turn.remember({"role": "user", "content": prompts.FIX_CITATIONS.format(failures="\n".join(failed[:8]))})

    async def _close_reply(self, turn: Turn, text: str, is_answer: bool) -> Sequence[Citation]:
        """Check a reply's citations and end it; an answer becomes the turn's outcome."""
        if not text:
            return ()
        from docchat.citations import check_all, find

        folder = self.session.folder
        citations = tuple(await turn.blocking(lambda job: check_all(folder.library, text, job)) if find(text) else ())
        pages = tuple((title, url) for url, title in turn.web_pages.items()) if is_answer else ()
        turn.emit(Replied(text, citations, pages))
        if is_answer:
            turn.finish_with(text=text, citations=citations)
            if self.session.journal:
                await in_thread(self.session.journal.sync)
        return citations

    async def _gather(self, turn: Turn) -> None:
        """Fetch what goes to the model with a question: mentioned files and, when it is on, the web."""
        from docchat.documents.images import SUFFIXES

        workspace = self.session.folder.workspace
        wanted = [
            (
                "load_image"
                if path.lower().endswith(SUFFIXES)
                else "ls"
                if os.path.isdir(workspace.root / path)
                else "cat",
                {"path": path},
            )
            for path in split_mentions(turn.text, workspace)[1]
            if self.session.provider.generates
        ]
        wanted += [("web_search", {"query": turn.text})] * self.session.web
        if wanted:
            await self.session.provider.prepare()
        room = max(300, self.session.provider.budget().room * 2 // max(2, len(wanted)))
        for name, arguments in wanted:
            if error := (await call_for_user(turn, name, arguments, is_shown=False, room=room)).error:
                turn.notice(error)

    async def _offered_tools(self) -> list[str]:
        """Name the tools that are of use here, and meanwhile load what is slow to import."""
        session = self.session
        if not session.provider.generates:
            return ["search"]
        from docchat.tables import TABLE_SUFFIXES

        session.has_tables, _ = await asyncio.gather(
            in_thread(lambda: session.has_tables or has_file_ending(session.folder.workspace, tuple(TABLE_SUFFIXES))),
            in_thread(session.provider.warm_up),
        )
        hidden = {"table": not session.has_tables, "web_search": not session.web}
        return [name for name in NAMES if not hidden.get(name)]


class _Summariser(Chat):
    """The second chat that compaction uses. It shares the provider, and has no history, tools or commands.

    >>> _Summariser(groq("They greeted each other.").session).send_message("user: Hi")
    'They greeted each other.'
    """

    _is_command = staticmethod(lambda text: False)

    def __init__(self, first: Session) -> None:
        """Start empty and unsaved beside another conversation."""
        self.session, self.debug = copy.copy(first), False
        self.session.journal, self.session.turns = None, []
        self.session.switch(None)

    async def _answer(self, turn: Turn, temperature: float | None) -> None:
        """Summarise the turn's text."""
        turn.remember({"role": "user", "content": turn.text, "question": True})
        reply = await ask(turn, Request(prompts.SUMMARISE, ()), self.messages)
        turn.finish_with(text=require_text(reply))
