"""The one classifier of provider errors: what went wrong, whether to try again, and what to tell the user."""

import json
import re
from typing import Any, Literal

from docchat.errors import DocchatError
from docchat.utils.text import one_line

Remedy = Literal["shrink", "lower cap", "wait", "correct", "retry", "drop images", "stop", "skip"]
LONGEST_WAIT = 120
_OVERFLOW = re.compile(
    r"exceed_context_size|context.(?:length|window|size)|prompt is too long|reduce the length|too large"
    r"|maximum number of tokens",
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


def unwrap(body: Any) -> dict[str, Any]:
    """Find the error object in any of the shapes that servers send.

    >>> unwrap('[{"error": {"message": "No."}}]'), unwrap("<h1>Bad gateway</h1>")
    ({'message': 'No.'}, {'message': '<h1>Bad gateway</h1>'})
    """
    if isinstance(body, str):
        try:
            body = json.loads(body)
        except ValueError:
            pass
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
    stop: Groq refused the key; put a valid one in GROQ_API_KEY.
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
    metadata = error["metadata"] if isinstance(error.get("metadata"), dict) else {}
    message = f"{error.get('message') or error.get('detail') or f'HTTP {status}'} {metadata.get('raw', '')}"
    said, code = one_line(message, 240), f"{error.get('code')} {error.get('type')}"
    if status == 200:
        status = next((value for value in (error.get("status_code"), error.get("code")) if isinstance(value, int)), 500)
    if "tool_use_failed" in code or "output_parse_failed" in code:
        return ProviderError(f"The model made an invalid tool call: {said}", "correct")
    if problem := _limit_error(status, message, code, error, retry_after, server, model):
        return problem
    if status == 401 or "invalid_api_key" in code or "API key not valid" in message:
        return ProviderError(f"{server} refused the key; put a valid one in {key_name}.", "stop")
    if status == 402 or "insufficient_quota" in code:
        return ProviderError(
            f"Your {server} balance is too low; add credit, or choose another provider with /model.", "stop"
        )
    if status <= 500 and re.search(r"image|multimodal|content must be a string", message, re.IGNORECASE):
        return ProviderError(f"{model} cannot see images.", "drop images")
    if re.search(r"model_not_found|model_decommissioned", code) or re.search(
        r"model.* not found|not a valid model|No endpoints found for", message
    ):
        return ProviderError(
            f"{server} has no model {model}, which may be retired; choose another with /model or --model.", "stop"
        )
    if status >= 500 or status in (408, 409, 498):
        return ProviderError(f"{server} failed: {said}", "retry")
    return ProviderError(f"{server} refused the request: {said}", "stop" if status == 404 else "skip")


def _limit_error(
    status: int, message: str, code: str, error: dict[str, Any], retry_after: str, server: str, model: str
) -> ProviderError | None:
    """Classify the errors about size and rate, by their message, since their statuses vary.

    >>> _limit_error(400, "Too big", "exceed_context_size_error", {"n_ctx": 4096}, "", "Ollama", "m").limit
    4096
    """

    def figure(pattern: str) -> int:
        """Read the number that a pattern finds in the message."""
        found = re.search(pattern, message)
        return int(found[1]) if found else 0

    unit = found[1] if (found := re.search(r"\(([A-Z]{3,4})\)", message)) else ""
    limit = figure(r"Limit (\d+)")
    is_rate = message.startswith("Rate limit reached")
    affordable = figure(r"can only afford (\d+)")
    if (unit == "OTPM" and not is_rate) or affordable >= 256:
        return ProviderError(
            f"{server} allows too short a reply from {model}; choose another model with /model.",
            "lower cap",
            limit=limit or affordable,
        )
    if not is_rate and (status == 413 or _OVERFLOW.search(f"{message} {code}")):
        return ProviderError(
            f"The request is too large for {server}; try /compact or /clear.",
            "shrink",
            unit=unit,
            limit=limit or error.get("n_ctx") or figure(r"(?:context length is|tokens >) (\d+)"),
            requested=figure(r"Requested (\d+)") or error.get("n_prompt_tokens") or 0,
        )
    if not is_rate and (status != 429 or "insufficient_quota" in code):
        return None
    hinted = re.search(r"(?:try again|retry) in ([\d.hms]+)", message)
    seconds = max(duration(hinted[1]) if hinted else 0, int(retry_after) if retry_after.isdigit() else 0)
    is_daily = unit in ("TPD", "RPD") or "per-day" in message
    if is_daily or seconds > LONGEST_WAIT:
        hours, minutes = divmod(int(-(-seconds // 60)), 60)
        when = f"in {f'{hours} h ' if hours else ''}{minutes} min" if seconds else "within a day"
        return ProviderError(
            f"{server}'s {'daily' if is_daily else 'rate'} limit is used up and resets "
            f"{when}; wait, or choose another model with /model.",
            "stop",
        )
    return ProviderError(f"Rate limit reached at {server}", "wait", seconds=seconds, unit=unit, limit=limit)
