"""Chat: the engine's one door. It takes a line of text, and gives the events of that question or command."""

import os
from collections.abc import AsyncGenerator
from contextlib import aclosing

from docchat.agent import prompts
from docchat.agent.answerer import Answerer
from docchat.agent.session import Session
from docchat.agent.turn import Turn
from docchat.commands import registry as commands
from docchat.errors import DocchatError
from docchat.events import Event, ToolStarted, TurnEnded
from docchat.providers.base import Provider
from docchat.providers.errors import MissingModel
from docchat.providers.messages import Message
from docchat.setup.typed_keys import find_key
from docchat.utils.slash import is_command
from docchat.utils.threads import in_thread, wait_for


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
        provider: str | Provider | None = None,
        model: str | None = None,
        base_url: str | None = None,
        debug: bool = False,
        instructions: str | None = None,
    ) -> None:
        """Open a folder; raise DocchatError if it, the settings or the provider cannot be used.

        `instructions`, which is not public, replaces the system prompt, and leaves no tools or commands.
        """
        self.session = Session(root, provider, model, base_url)
        self.debug = debug
        self._instructions = instructions

    @property
    def messages(self) -> list[Message]:
        """The model's context, without the system prompt."""
        return self.session.messages

    @messages.setter
    def messages(self, messages: list[Message]) -> None:
        """Replace the context."""
        self.session.replace_messages(messages)

    def send_message(self, text: str, temperature: float | None = None) -> str:
        """Return the reply, or a command's output or error. A question that fails raises DocchatError."""

        async def last_event() -> TurnEnded:
            """Run the turn to its end."""
            async for event in self.stream(text, temperature):
                if self.debug and isinstance(event, ToolStarted) and event.by == "model":
                    print(event.debug_line)
            assert isinstance(event, TurnEnded)
            return event

        ended = wait_for(last_event())
        if ended.error and not is_command(text):
            raise DocchatError(ended.error)
        if ended.everything:
            return "".join(ended.everything())
        return ended.text or ended.error or ""

    async def stream(self, text: str, temperature: float | None = None) -> AsyncGenerator[Event, None]:
        """Yield the events of one question or command, the last being a TurnEnded. Closing it cancels."""
        text = self._admit(text)
        key = None if self._instructions else find_key(text, self.session.keys)
        if key:
            self.session.keys.hide(key.value)
            text = key.blanked

        async def work(turn: Turn) -> None:
            """Carry out the command, or answer the question."""
            if self._instructions:
                from docchat.agent.model_mode import reply_as_told

                await reply_as_told(turn, self._instructions)
            elif key:
                from docchat.commands.setup import offer_key

                await offer_key(turn, key)
            elif is_command(text):
                await commands.run(turn)
            else:
                await self._answer(turn, temperature)

        is_saved = commands.is_saved(text) and not (key and key.is_alone)
        turn = Turn(self.session, text, self.choose_answerer, is_saved)
        async with aclosing(turn.run(work, commands.can_overlap(text) and not key)) as events:
            async for event in events:
                yield event

    def cancel(self) -> None:
        """Stop the turns under way, from their own event loop. Each stream still ends with its TurnEnded."""
        self.session.cancel_turns()

    def close(self) -> None:
        """Stop background work, and release the folder."""
        self.session.close()

    def choose_answerer(self, turn: Turn) -> Answerer:
        """Give a turn its source of answers: the model, or quote mode. A command may need neither loaded."""
        if self.session.has_model:
            from docchat.agent.model_mode import ModelAnswerer

            return ModelAnswerer(turn, self._ask_second_chat)
        from docchat.agent.quote_mode import QuoteAnswerer

        return QuoteAnswerer(turn)

    def without_typed_key(self, typed: str) -> str:
        """Give what a front end may show of a line and keep in its input history."""
        key = find_key(typed, self.session.keys)
        return key.blanked if key else typed

    async def _answer(self, turn: Turn, temperature: float | None) -> None:
        """Answer a question, with another model of the user's choice if the provider no longer has this one."""
        from docchat.agent.question import answer_question
        from docchat.agent.whole_requests import answered_as_a_whole

        await in_thread(lambda: turn.answerer)  # The first is slow to import, and must not hold up a screen.
        if self.session.has_model and await answered_as_a_whole(turn):
            return
        try:
            await answer_question(turn, temperature)
        except MissingModel as error:
            from docchat.commands.model import replace_missing

            await replace_missing(turn, error)
            await answer_question(turn, temperature)

    def _admit(self, typed: str) -> str:
        """Turn what was typed into a turn's text."""
        text = typed.encode("utf-8", "replace").decode().strip()  # Lone surrogates could not be saved.
        return commands.expand(self.session, text)

    def _ask_second_chat(self, text: str) -> AsyncGenerator[Event, None]:
        """Stream a summary by a new, unsaved chat. It shares the provider, and so the rate limit."""
        root, provider = self.session.folder.workspace.root, self.session.provider
        second = Chat(root=root, provider=provider, instructions=prompts.SUMMARISE)  # It opens nothing to be closed.
        return second.stream(text)
