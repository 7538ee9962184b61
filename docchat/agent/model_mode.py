"""Answering with a model: the agent loop for a question, and one plain request for a summary or for a file."""

import os
from collections.abc import Sequence

from docchat.agent import compaction
from docchat.agent.answerer import Answerer, FileAsker
from docchat.agent.loop import AgentLoop, ToolFailure, offered_tools
from docchat.agent.request import ask, require_text
from docchat.agent.turn import Turn
from docchat.events import Stage
from docchat.providers.base import Request
from docchat.providers.messages import ContextMessage
from docchat.workspace.mentions import split_mentions


class ModelAnswerer(Answerer):
    """Answers with the session's model, which is first given the files that the question mentions.

    >>> groq("Maria.").send_message("Who owns the budget in @notes.md?")
    'Maria.'
    >>> "Maria owns the budget" in fake.requests[0]["messages"][1]["content"]
    True
    """

    def __init__(self, turn: Turn, second_chat: compaction.SecondChat) -> None:
        """Serve one turn; `second_chat` writes its summaries."""
        self._turn = turn
        self._second_chat = second_chat

    def reads_first(self) -> list[tuple[str, dict[str, str]]]:
        """Look at each image, list each folder and read each file that the question mentions."""
        from docchat.documents.images import SUFFIXES

        workspace = self._turn.session.folder.workspace
        calls = []
        for path in split_mentions(self._turn.text, workspace)[1]:
            if path.lower().endswith(SUFFIXES):
                calls.append(("load_image", {"path": path}))
            elif os.path.isdir(workspace.root / path):
                calls.append(("ls", {"path": path}))
            else:
                calls.append(("cat", {"path": path}))
        return calls

    async def answer(self, temperature: float | None) -> None:
        """Run the agent loop or, for a model that cannot use tools, search for it."""
        turn, provider = self._turn, self._turn.session.provider
        tools = await offered_tools(turn.session)
        await provider.prepare()
        stage: Stage | None = None
        if provider.has_tools and not provider.tool_record.is_poor:
            try:
                await AgentLoop(turn, tools, temperature).run()
                return
            except ToolFailure as failure:
                turn.notice(f"{provider.label} {failure}, so docchat searches for it.")
                if failure.has_draft:
                    stage = "correction"
        from docchat.agent.passage_mode import PassageAnswer

        await PassageAnswer(turn, temperature, stage).give()

    async def summarise(self, messages: Sequence[ContextMessage]) -> str:
        """Have the second chat write a summary."""
        return await compaction.summarise(self._turn, messages, self._second_chat)

    def file_asker(self, questions: Sequence[str]) -> FileAsker:
        """Prepare to ask the model about one file at a time."""
        from docchat.agent.file_requests import ModelFileAsker

        return ModelFileAsker(self._turn, questions)


async def reply_as_told(turn: Turn, instructions: str) -> None:
    """Have the model reply to the turn's text under other instructions, with no tools and nothing checked.

    >>> from docchat import Chat
    >>> fake.script("Bonjour.")
    >>> Chat(base_url=fake.url + "/v1", instructions="Translate into French.").send_message("Hello.")
    'Bonjour.'
    """
    turn.remember(lambda history: history.add_question(turn.text))
    reply = await ask(turn, Request(instructions, ()), turn.session.history)
    turn.finish_with(text=require_text(reply))
    turn.remember(lambda history: history.add_reply(reply))
