"""How many tokens a request may use, learned from what the provider says."""

from collections.abc import Mapping
from dataclasses import dataclass

from docchat.utils import clock

FREE_TOKENS_A_MINUTE = 8_000
LEAST_OUTPUT, MOST_OUTPUT = 256, 8_192
LEAST_ROOM, MOST_ROOM = 300, 12_000
MOST_SCALE = 4.0
# Shares of the window, in percent.
OUTPUT_SHARE, TOOL_SHARE = 15, 21
# Shares of a minute's allowance, in percent, above which a prompt's old output goes: a turn takes about three requests.
FIRST_REQUEST_SHARE, LATER_REQUEST_SHARE = 38, 20
AIM_SHARE = 80
THINKING_GROWTH, LEAST_GROWTH, MOST_THINKING = 4, 1.5, 32_768
SAFETY = 0.97


@dataclass
class Budget:
    """One model's limits, and the sizes derived from them, which are in estimated tokens.

    >>> budget = Budget(context=131_072, per_minute=FREE_TOKENS_A_MINUTE)
    >>> budget.window, budget.output_cap, budget.limit, budget.room
    (8000, 1200, 6596, 1680)
    >>> budget.read_headers({"x-ratelimit-limit-tokens": "8000", "x-ratelimit-remaining-tokens": "200"})
    >>> round(budget.seconds_until(1000))
    6
    >>> budget.read_headers({"x-ratelimit-limit-tokens": "250000"})
    >>> budget.window, budget.room
    (131072, 12000)
    """

    context: int
    per_minute: int | None = None
    input_limit: int | None = None
    output_limit: int | None = None
    scale: float = 1.0
    """True tokens for each estimated one; above 1 after the estimate proved too low."""
    thinking_room: int = 0
    """A larger output cap, for a model whose thinking has filled the usual one."""
    _remaining: tuple[int, float] | None = None
    """The tokens that were left of the minute's allowance, and when."""

    @property
    def window(self) -> int:
        """What a prompt and its output cap must fit in together."""
        return min(self.context, self.per_minute or self.context)

    @property
    def output_cap(self) -> int:
        """The most that a reply may use: moderate, since it counts against allowance and balance."""
        cap = max(LEAST_OUTPUT, min(MOST_OUTPUT, self.window * OUTPUT_SHARE // 100))
        cap = max(cap, min(self.thinking_room, self.window // 2))
        return min(cap, self.output_limit or cap)

    @property
    def limit(self) -> int:
        """The largest prompt that may be sent."""
        largest = min(self.window - self.output_cap, self.input_limit or self.window)
        return int(largest * SAFETY / self.scale)

    @property
    def room(self) -> int:
        """The share of one tool's output."""
        return max(LEAST_ROOM, min(MOST_ROOM, int(self.window * TOOL_SHARE / 100 / self.scale)))

    def cap_for(self, wanted: int | None) -> int:
        """Give a request's output cap. A short one that it wants would leave a thinking model no room to answer."""
        if wanted and not self.thinking_room:
            return min(self.output_cap, wanted)
        return self.output_cap

    def make_room_to_think(self, spent_cap: int, prompt_tokens: int) -> bool:
        """Raise `thinking_room` after thinking used up a cap, and tell whether much more would fit.

        >>> budget = Budget(context=4096)
        >>> budget.make_room_to_think(614, 1000), budget.output_cap, budget.make_room_to_think(2048, 1000)
        (True, 2048, False)
        """
        free = min(self.window // 2, self.window - prompt_tokens)
        larger = min(spent_cap * THINKING_GROWTH, free, self.output_limit or MOST_THINKING)
        if larger < spent_cap * LEAST_GROWTH:
            return False
        self.thinking_room = larger
        return True

    def aim(self, is_first_request: bool) -> int:
        """The prompt size above which old output goes. All of a turn's requests share one minute."""
        aim = self.limit * AIM_SHARE // 100
        if not self.per_minute:
            return aim
        share = FIRST_REQUEST_SHARE if is_first_request else LATER_REQUEST_SHARE
        return min(aim, self.per_minute * share // 100)

    def read_headers(self, headers: Mapping[str, str]) -> None:
        """Learn the true allowance, and what is left of it, from Groq's headers."""
        limit = headers.get("x-ratelimit-limit-tokens", "")
        left = headers.get("x-ratelimit-remaining-tokens", "")
        if limit.isdecimal() and int(limit):
            if self.per_minute == FREE_TOKENS_A_MINUTE < int(limit):  # A paid key has neither of these limits.
                self.input_limit = self.output_limit = None
            self.per_minute = int(limit)
        if left.isdecimal():
            self._remaining = (int(left), clock.now())

    def read_usage(self, estimated: int, counted: int) -> None:
        """Follow the server's count at once when it is above the estimate, and slowly back down."""
        ratio = counted / max(1, estimated)
        self.scale = min(MOST_SCALE, max(1.0, ratio, (self.scale + ratio) / 2))

    def seconds_until(self, tokens: int) -> float:
        """Say how long until the allowance has refilled enough for a request."""
        if not self._remaining or not self.per_minute:
            return 0
        left, then = self._remaining
        missing = min(tokens, self.per_minute) - left
        return max(0, missing * 60 / self.per_minute - (clock.now() - then))
