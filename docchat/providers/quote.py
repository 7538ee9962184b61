"""What stands in a provider's place when there is no model. Quote mode's answers come from agent/quote_mode.py."""

from collections.abc import Callable, Sequence
from typing import Any

from docchat.errors import DocchatError
from docchat.providers.base import Provider, Reply, Request, ignore
from docchat.providers.budget import Budget
from docchat.providers.messages import Message

CONTEXT_TOKENS = 32_000


class QuoteMode(Provider):
    """Has a name and a budget, and refuses every request.

    >>> run(QuoteMode().reply(Request("Be brief.", []), print, print))
    Traceback (most recent call last):
    docchat.errors.DocchatError: That needs a model; /model lists them.
    """

    name = "quote"
    model = "quote mode"
    generates = False

    def budget(self, messages: Sequence[Message] = ()) -> Budget:
        """Give a size that keeps tools' output fit for a model that may take over."""
        return Budget(CONTEXT_TOKENS)

    async def reply(
        self,
        request: Request,
        on_text: Callable[[str], None],
        on_send: Callable[[dict[str, Any]], None],
        on_thinking: Callable[[str], None] = ignore,
    ) -> Reply:
        """Refuse."""
        raise DocchatError("That needs a model; /model lists them.")
