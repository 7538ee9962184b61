"""What voice needs before it starts, and requests to Groq's audio endpoints with their waits and errors."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from docchat.errors import DocchatError
from docchat.providers.errors import ProviderError, classify, unwrap
from docchat.providers.keys import require_sendable
from docchat.providers.services.groq import Groq
from docchat.utils import clock
from docchat.utils.extras import require_extra
from docchat.voice import child

if TYPE_CHECKING:
    import groq

ATTEMPTS = 3
DEADLINE_SECONDS = 120
NO_KEY = "Voice uses Groq, so it needs a key in GROQ_API_KEY."
Value = TypeVar("Value")


@dataclass(frozen=True)
class Account:
    """The Groq key, address, models and voice to use. Its repr hides the key.

    >>> Account("gsk_sample", None, "orpheus", "hannah", "whisper")
    Account(base_url=None, speech_model='orpheus', voice='hannah', transcription_model='whisper')
    """

    key: str | None = field(repr=False)
    base_url: str | None
    speech_model: str
    voice: str
    transcription_model: str


def require(account: Account, *, microphone: bool = False, speaker: bool = False) -> None:
    """Name the first thing that is missing: the extra, the key, PortAudio or a device.

    >>> require(Account(None, None, "orpheus", "hannah", "whisper"), speaker=True)
    Traceback (most recent call last):
    docchat.errors.DocchatError: Voice uses Groq, so it needs a key in GROQ_API_KEY.
    """
    require_extra("voice", "sounddevice", "pocketsphinx")
    if not account.key:
        raise DocchatError(NO_KEY)
    if microphone:
        child.check("record")
    if speaker:
        child.check("play")


def connect(account: Account) -> "groq.AsyncGroq":
    """Make a client; this imports the SDK and loads certificates, so call it in a thread.

    >>> connect(Account("gsk_sample", "http://127.0.0.1:9/openai/v1/", "", "", "")).base_url
    URL('http://127.0.0.1:9')
    """
    if not account.key:
        raise DocchatError(NO_KEY)
    require_sendable(Groq.key_variable, account.key)
    import groq.resources.audio

    from docchat.utils import http

    url = Groq.tidy_address(account.base_url or Groq.address)
    client = http.async_client(url, DEADLINE_SECONDS)
    return groq.AsyncGroq(api_key=account.key, base_url=url, max_retries=0, http_client=client, timeout=client.timeout)


async def request(send: Callable[[], Awaitable[Value]], model: str) -> Value:
    """Send a request, wait out a per-minute limit or a passing fault, and explain any other failure.

    >>> run(request(connect(groq_audio.account).models.list, "whisper"))
    Traceback (most recent call last):
    docchat.providers.errors.ProviderError: Groq refused the request: Unknown request URL
    """
    import groq

    from docchat.utils import http

    attempt = 0
    while True:
        attempt += 1
        try:
            async with asyncio.timeout(DEADLINE_SECONDS):
                return await send()
        except TimeoutError:
            raise DocchatError("Groq stopped responding; try again later.") from None
        except groq.APIConnectionError as error:
            if reason := http.certificate_problem(error):
                raise DocchatError(f"Groq's certificate is not trusted ({reason}), so nothing was sent.") from error
            raise DocchatError("Groq cannot be reached; check the connection.") from error
        except ValueError as error:
            raise DocchatError("Groq's reply cannot be read.") from error
        except groq.APIStatusError as error:
            problem = refusal(error.status_code, error.body, model, error.response.headers.get("retry-after"))
            if problem.remedy not in ("wait", "retry") or attempt == ATTEMPTS:
                raise problem from error
        await clock.sleep(problem.seconds or attempt)


def refusal(status: int, body: Any, model: str, retry_after: str | None = None) -> ProviderError:
    """Classify an error as for chat, but without advice about chat models.

    >>> print(refusal(400, {"error": {"code": "model_terms_required"}}, "orpheus"))
    Accept the terms of orpheus in Groq's console first: https://console.groq.com/playground?model=orpheus
    >>> print(refusal(404, {"error": {"code": "model_not_found"}}, "playai"))
    Groq has no model playai, which may be retired; name another under [models] in settings.toml.
    >>> print(refusal(429, "Rate limit reached for model `m` (RPD). Please try again in 14m24s", "m"))
    Groq's daily limit is used up and resets in 15 min.
    """
    code = unwrap(body).get("code")
    if code == "model_terms_required":
        return ProviderError(
            f"Accept the terms of {model} in Groq's console first: https://console.groq.com/playground?model={model}",
            "stop",
        )
    problem = classify(status, body, retry_after or "", model=model)
    if "/model" not in str(problem) and "/compact" not in str(problem):
        return problem
    cause = str(problem).partition(";")[0]
    if "has no model" in cause:
        return ProviderError(f"{cause}; name another under [models] in settings.toml.", "stop")
    return ProviderError(f"{cause}.", "stop")
