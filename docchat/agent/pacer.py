"""Pacer: a run of separate requests, spaced so that a rate limit refuses none of them."""

from collections import deque

from docchat.agent.history import History
from docchat.agent.request import ask, overhead, wait
from docchat.agent.turn import Turn
from docchat.providers.base import Reply, Request
from docchat.providers.budget import FREE_TOKENS_A_MINUTE
from docchat.utils import clock

MINUTE = 60
# A server may count a few percent more than the estimate, and a request that is one token over is refused.
MARGIN = 1.12
# A free key allows 30, and no header says how many are left. Two are kept for what the user asked just before.
FREE_REQUESTS_A_MINUTE = 28


class Pacer:
    """Sends requests that stand outside the conversation, each when the minute's allowance has room for it.

    >>> async def work(turn):
    ...     print((await Pacer(turn).ask("Be brief.", "Who owns the budget?", output_cap=600)).text)
    >>> perform(groq("Maria."), work)
    Maria.
    """

    def __init__(self, turn: Turn) -> None:
        """Serve one turn."""
        self._turn = turn
        self._sent_at: deque[float] = deque(maxlen=FREE_REQUESTS_A_MINUTE)

    async def ask(self, instructions: str, text: str, output_cap: int, position: str = "") -> Reply:
        """Wait if need be, and get the reply to one text, unshown. `position` says in a wait how far the run is."""
        budget = self._turn.session.provider.budget()
        request = Request(instructions, (), output_cap=output_cap)
        history = History()
        history.add_note(text)
        tokens = int((overhead(request) + history.size) * budget.scale * MARGIN) + budget.cap_for(output_cap)
        seconds = budget.seconds_until(tokens)
        if budget.per_minute == FREE_TOKENS_A_MINUTE and len(self._sent_at) == FREE_REQUESTS_A_MINUTE:
            seconds = max(seconds, self._sent_at[0] + MINUTE - clock.now())
        await wait(self._turn, f"Pacing to the rate limit {position}".strip(), seconds)
        self._sent_at.append(clock.now())
        return await ask(self._turn, request, history, is_shown=False)
