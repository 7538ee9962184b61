"""The one classifier of provider errors: what went wrong, whether to try again, and what to tell the user."""

import json
import math
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from docchat.errors import DocchatError
from docchat.utils.text import one_line

Remedy = Literal["shrink", "lower cap", "wait", "correct", "retry", "drop images", "no tools", "stop", "skip"]
LONGEST_WAIT = 120
SHOWN_CHARACTERS = 240
READ_CHARACTERS = 4_000
LEAST_USEFUL_CAP = 256
PASSING_STATUSES = (408, 409, 498)  # A timeout, a conflict, and Groq's "no capacity just now".
_BAD_KEY = re.compile(r"invalid_api_key|API key not valid|pass a valid API key")
_NO_BALANCE = re.compile(r"insufficient_quota|credit balance is too low")
_NO_IMAGES = re.compile(r"image|multimodal|content must be a string", re.IGNORECASE)
_NO_MODEL = re.compile(
    r"model_not_found|model_decommissioned|model.* (?:not found|does not exist)|not a valid model"
    r"|No endpoints found for|^model: .* not_found_error"
)
_OVERFLOW = re.compile(
    r"exceed_context_size|context.(?:length|window|size)|prompt is too long|reduce the length|too large"
    r"|maximum number of tokens|n_ctx",
    re.IGNORECASE,
)


class ProviderError(DocchatError):
    """A failed request and its remedy. After "stop" no request would work; after "skip" another may.

    >>> ProviderError("Busy.", "wait", seconds=4.5).seconds
    4.5
    """

    def __init__(
        self, message: str, remedy: Remedy, *, seconds: float = 0, unit: str = "", limit: int = 0, requested: int = 0
    ) -> None:
        """Keep the figures that the server gave with the error."""
        super().__init__(message)
        self.remedy, self.seconds = remedy, seconds
        self.unit, self.limit, self.requested = unit, limit, requested
        self.said = ""
        """The server's own words, whole, from which its habits are learnt."""


class MissingModel(ProviderError):
    """The server does not have the model, so the user must pick another."""


class RefusedKey(ProviderError):
    """The server does not accept the key, or wants one."""


def unwrap(body: Any) -> dict[str, Any]:
    """Find the error object in any of the shapes that servers send.

    >>> unwrap('[{"error": {"message": "No."}}]'), unwrap("<h1>Bad gateway</h1>")
    ({'message': 'No.'}, {'message': '<h1>Bad gateway</h1>'})
    """
    if isinstance(body, str):
        with suppress(ValueError, RecursionError):
            body = json.loads(body)
    if isinstance(body, list) and body:
        body = body[0]
    if isinstance(body, dict):
        body = body.get("error") or body
    return body if isinstance(body, dict) else {"message": str(body or "")}


def duration(text: str) -> float:
    """Read a time such as Groq writes, in seconds.

    >>> duration("2m59.5s"), duration("250ms"), duration("7"), duration("")
    (179.5, 0.25, 7.0, 0)
    """
    units = {"h": 3600, "m": 60, "s": 1, "": 1, "ms": 0.001}
    return sum(float(number) * units[unit] for number, unit in re.findall(r"(\d+(?:\.\d+)?)(ms|[hms]?)", text))


def classify(
    status: int,
    body: Any,
    retry_after: str = "",
    *,
    server: str = "Groq",
    model: str = "",
    key_name: str = "GROQ_API_KEY",
) -> ProviderError:
    """Turn an error body into a remedy and one sentence; status 200 means that it came in a stream.

    >>> def show(status, message, **more):
    ...     error = classify(status, {"error": {"message": message, **more}}, model="old-7b")
    ...     print(f"{error.remedy}: {error}")
    >>> show(413, "Request too large for model `m` on tokens per minute (TPM): Limit 8000, Requested 9000")
    shrink: The request is too large for Groq; try /compact or /clear.
    >>> show(429, "Request too large for model `m` (OTPM): Limit 1000, Requested 1200")
    lower cap: Groq allows too short a reply from old-7b; choose another model with /model.
    >>> show(429, "Rate limit reached for model `m` (TPM): Limit 8000, Used 7000. Please try again in 4.77s")
    wait: Rate limit reached at Groq
    >>> show(429, "Rate limit reached for model `m` (TPD): Limit 200000. Please try again in 1h2m3s")
    stop: Groq's daily limit is used up and resets in 1 h 3 min; wait, or choose another model with /model.
    >>> show(401, "Invalid API Key")
    stop: Groq refused the key; put a valid one in GROQ_API_KEY, or use /setup.
    >>> show(404, "No such model", code="model_not_found")
    stop: Groq has no model old-7b, which may be retired; choose another with /model or --model.
    >>> show(200, "Insufficient credits", code=402)
    stop: Your Groq balance is too low; add credit, or choose another provider with /model.
    >>> show(200, "Unknown tool", code="tool_use_failed")
    correct: The model made an invalid tool call: Unknown tool
    >>> show(400, "This model does not support image input")
    drop images: old-7b cannot see images.
    >>> show(503, "Over capacity"); show(400, "Flagged")
    retry: Groq failed: Over capacity
    skip: Groq refused the request: Flagged
    """
    error = unwrap(body)
    message = str(error.get("message") or error.get("detail") or f"HTTP {status}")
    if isinstance(error.get("metadata"), dict):  # OpenRouter keeps the vendor's own words here.
        message += f" {error['metadata'].get('raw', '')}"
    if status == 200:
        statuses = (error.get("status_code"), error.get("code"))
        status = next((each for each in statuses if isinstance(each, int)), 500)
    refusal = _Refusal(status, message[:READ_CHARACTERS], error, server, model)
    problem = _call_error(refusal) or _size_error(refusal) or _rate_error(refusal, retry_after)
    problem = problem or _other_error(refusal, key_name)
    problem.said = refusal.message
    return problem


@dataclass(frozen=True)
class _Refusal:
    """What a server said, and to whom. Errors about size and rate go by the message, since their statuses vary."""

    status: int
    message: str
    fields: dict[str, Any]
    server: str
    model: str

    @property
    def words(self) -> str:
        """The message with its code and type."""
        return f"{self.message} {self.fields.get('code')} {self.fields.get('type')}"

    @property
    def short(self) -> str:
        """The message, fit to show."""
        return one_line(self.message, SHOWN_CHARACTERS)

    @property
    def unit(self) -> str:
        """Which of Groq's limits was met, such as TPM."""
        found = re.search(r"\(([A-Z]{3,4})\)", self.message)
        return found[1] if found else ""

    @property
    def is_about_rate(self) -> bool:
        """Tell whether the message says that waiting would help."""
        return self.message.startswith("Rate limit reached")

    def figure(self, *patterns: str) -> int:
        """Read the number that the first matching pattern finds in the message, or 0."""
        for pattern in patterns:
            if found := re.search(pattern, self.message):
                return whole_number(found[1])
        return 0


def _call_error(refusal: _Refusal) -> ProviderError | None:
    """Recognise Groq's own check of the model's tool call."""
    if "tool_use_failed" in refusal.words or "output_parse_failed" in refusal.words:
        return ProviderError(f"The model made an invalid tool call: {refusal.short}", "correct")
    return None


def _size_error(refusal: _Refusal) -> ProviderError | None:
    """Recognise a prompt or an output cap that is too large.

    >>> classify(400, "Cannot truncate prompt with n_keep (5120) >= n_ctx (4096)").limit
    4096
    """
    if refusal.is_about_rate:
        return None
    allowed_cap = refusal.figure(
        r"can only afford (\d+)", r"at most (\d+) completion tokens", r"> (\d+), which is the maximum allowed"
    )
    if refusal.unit == "OTPM" or allowed_cap >= LEAST_USEFUL_CAP:
        return ProviderError(
            f"{refusal.server} allows too short a reply from {refusal.model}; choose another model with /model.",
            "lower cap",
            limit=refusal.figure(r"Limit (\d+)") or allowed_cap,
        )
    if refusal.status != 413 and not _OVERFLOW.search(refusal.words):
        return None
    limit = refusal.figure(r"Limit (\d+)", r"(?:context length (?:is|of only)|tokens >) (\d+)", r"n_ctx\W+(\d+)")
    return ProviderError(
        f"The request is too large for {refusal.server}; try /compact or /clear.",
        "shrink",
        unit=refusal.unit,
        limit=limit or whole_number(refusal.fields.get("n_ctx")),
        requested=refusal.figure(r"Requested (\d+)") or whole_number(refusal.fields.get("n_prompt_tokens")),
    )


def _rate_error(refusal: _Refusal, retry_after: str) -> ProviderError | None:
    """Recognise a limit that time lifts: soon, which is worth a wait, or late."""
    if not refusal.is_about_rate and (refusal.status != 429 or _NO_BALANCE.search(refusal.words)):
        return None
    seconds: float = whole_number(retry_after)
    if hint := re.search(r"(?:try again|retry) in ([\d.hms]+)", refusal.message):
        seconds = max(seconds, duration(hint[1]))
    is_daily = refusal.unit in ("TPD", "RPD") or "per-day" in refusal.message
    if not is_daily and seconds <= LONGEST_WAIT:
        limit = refusal.figure(r"Limit (\d+)")
        return ProviderError(
            f"Rate limit reached at {refusal.server}", "wait", seconds=seconds, unit=refusal.unit, limit=limit
        )
    kind = "daily" if is_daily else "rate"
    return ProviderError(
        f"{refusal.server}'s {kind} limit is used up and resets {_when(seconds)}; "
        "wait, or choose another model with /model.",
        "stop",
    )


def _other_error(refusal: _Refusal, key_name: str) -> ProviderError:
    """Classify what is about neither a call, a size nor a rate."""
    status, server, model = refusal.status, refusal.server, refusal.model
    if status == 401 or _BAD_KEY.search(refusal.words):
        return RefusedKey(f"{server} refused the key; put a valid one in {key_name}, or use /setup.", "stop")
    if status == 402 or _NO_BALANCE.search(refusal.words):
        return ProviderError(
            f"Your {server} balance is too low; add credit, or choose another provider with /model.", "stop"
        )
    if _NO_MODEL.search(refusal.words):
        return MissingModel(
            f"{server} has no model {model}, which may be retired; choose another with /model or --model.", "stop"
        )
    if "does not support chat" in refusal.message:
        return MissingModel(f"{model} is not a chat model; choose another with /model or --model.", "stop")
    if status <= 500 and _NO_IMAGES.search(refusal.message):  # llama.cpp says this with a 500.
        return ProviderError(f"{model} cannot see images.", "drop images")
    if status >= 500 or status in PASSING_STATUSES:
        return ProviderError(f"{server} failed: {refusal.short}", "retry")
    return ProviderError(f"{server} refused the request: {refusal.short}", "stop" if status == 404 else "skip")


def _when(seconds: float) -> str:
    """Word a long wait.

    >>> _when(3723), _when(179.5), _when(0)
    ('in 1 h 3 min', 'in 3 min', 'within a day')
    """
    if not seconds:
        return "within a day"
    hours, minutes = divmod(math.ceil(seconds / 60), 60)
    return f"in {hours} h {minutes} min" if hours else f"in {minutes} min"


def whole_number(value: Any) -> int:
    """Read a count that a server gave, or 0 if it is none.

    >>> [whole_number(value) for value in (12, "12", 12.0, "many", None, -1)]
    [12, 12, 12, 0, 0, 0]
    """
    try:
        return max(0, int(value))
    except (TypeError, ValueError, OverflowError):
        return 0
