"""How many tokens a request may use, learned from what the provider says."""

from collections.abc import Mapping
from dataclasses import dataclass

from docchat.utils import clock

FREE_TOKENS_A_MINUTE = 8_000
LEAST_OUTPUT = 256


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
    _remaining: tuple[int, float] | None = None

    @property
    def window(self) -> int:
        """What a prompt and its output cap must fit in together."""
        return min(self.context, self.per_minute or self.context)

    @property
    def output_cap(self) -> int:
        """The most that a reply may use: moderate, since it counts against allowance and balance."""
        cap = max(LEAST_OUTPUT, min(8_192, self.window * 15 // 100))
        return min(cap, self.output_limit or cap)

    @property
    def limit(self) -> int:
        """The largest prompt that may be sent."""
        return int(min(self.window - self.output_cap, self.input_limit or self.window) * 0.97 / self.scale)

    @property
    def room(self) -> int:
        """The share of one tool's output."""
        return max(300, min(12_000, int(self.window * 0.21 / self.scale)))

    def aim(self, is_first_request: bool) -> int:
        """The prompt size above which old output goes. All of a turn's requests share one minute."""
        if not self.per_minute:
            return self.limit * 8 // 10
        return min(self.limit * 8 // 10, self.per_minute * (38 if is_first_request else 20) // 100)

    def read_headers(self, headers: Mapping[str, str]) -> None:
        """Learn the true allowance, and what is left of it, from Groq's headers."""
        limit, left = (headers.get(f"x-ratelimit-{name}-tokens", "") for name in ("limit", "remaining"))
        if limit.isdigit() and int(limit):
            if self.per_minute == FREE_TOKENS_A_MINUTE < int(limit):
                self.input_limit = self.output_limit = None
            self.per_minute = int(limit)
        if left.isdigit():
            self._remaining = (int(left), clock.now())

    def read_usage(self, estimated: int, counted: int) -> None:
        """Follow the server's count at once when it is above the estimate, and slowly back down."""
        ratio = counted / max(1, estimated)
        self.scale = min(4.0, max(1.0, ratio, (self.scale + ratio) / 2))

    def seconds_until(self, tokens: int) -> float:
        """Say how long until the allowance has refilled enough for a request."""
        if not self._remaining or not self.per_minute:
            return 0
        left, then = self._remaining
        return max(0, (min(tokens, self.per_minute) - left) * 60 / self.per_minute - (clock.now() - then))
