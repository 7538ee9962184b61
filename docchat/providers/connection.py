"""The HTTP connection to one server: its deadlines, its cap on size, and its failures in words."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from docchat.providers.errors import ProviderError

if TYPE_CHECKING:
    import httpx

# A reply of 32,000 tokens, streamed one to a chunk, is about 10 MB.
MOST_BYTES = 20_000_000
DRAIN_SECONDS = 0.5


class Connection:
    """Opens its client on demand, since a client belongs to one event loop, and words whatever goes wrong.

    >>> connection = Connection("http://localhost:8080/v1", "llama.cpp", "check that it is running")
    >>> async def wait_in_vain():
    ...     async with connection.exchange(0.01):
    ...         await asyncio.sleep(60)
    >>> run(wait_in_vain())
    Traceback (most recent call last):
    docchat.providers.errors.ProviderError: llama.cpp sent no answer for 0.01 seconds; try again later.
    """

    def __init__(self, url: str, server: str, advice: str) -> None:
        """Keep the address, the server's name for messages, and what to advise when it cannot be reached."""
        self.url, self.server, self._advice = url, server, advice
        self._client: "httpx.AsyncClient | None" = None

    @property
    def client(self) -> "httpx.AsyncClient":
        """The open client. Its own limit on silence is off, since `exchange` has a stricter one."""
        from docchat.utils import http

        if self._client is None:
            self._client = http.async_client(self.url, silent_seconds=None)
        return self._client

    async def close(self) -> None:
        """Close the client."""
        client, self._client = self._client, None
        if client:
            await client.aclose()

    @asynccontextmanager
    async def exchange(self, seconds: float) -> AsyncIterator[asyncio.Timeout]:
        """Put a deadline round a request and its reply; the caller may move it on."""
        import httpx

        from docchat.utils import http

        try:
            async with asyncio.timeout(seconds) as deadline:
                yield deadline
        except TimeoutError:
            raise ProviderError(
                f"{self.server} sent no answer for {seconds} seconds; try again later.", "skip"
            ) from None
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            if reason := http.certificate_problem(error):
                raise ProviderError(
                    f"The certificate of {self.server} is not trusted ({reason}), so nothing was sent; "
                    "add its issuer to the system's certificates, or name it in SSL_CERT_FILE.",
                    "stop",
                ) from None
            raise ProviderError(f"Cannot reach {self.server}; {self._advice}.", "retry") from None
        except httpx.HTTPError:
            raise ProviderError(
                f"The connection to {self.server} was cut; check your network connection.", "retry"
            ) from None

    async def text_of(self, response: "httpx.Response") -> str:
        """Read a whole body."""
        return b"".join([data async for data in self._pieces_of(response)]).decode("utf-8", "replace")

    async def lines_of(self, response: "httpx.Response") -> AsyncIterator[str]:
        """Yield a body's lines. httpx's own splitting also breaks at U+2028, which JSON may hold unescaped."""
        line = bytearray()
        async for data in self._pieces_of(response):
            *ends, rest = data.split(b"\n")
            for end in ends:
                yield (line + end).decode("utf-8", "replace").rstrip("\r")
                line.clear()
            line += rest
        yield line.decode("utf-8", "replace")

    async def _pieces_of(self, response: "httpx.Response") -> AsyncIterator[bytes]:
        """Yield a body as it comes, up to the cap."""
        size = 0
        async for data in response.aiter_bytes():
            size += len(data)
            if size > MOST_BYTES:
                raise ProviderError(f"{self.server} sent over {MOST_BYTES // 10**6} MB, which is no reply.", "skip")
            yield data


async def drain(lines: AsyncIterator[str]) -> None:
    """Read what follows a complete reply, so that the connection can be used again, but don't wait long for it."""
    import httpx

    with suppress(TimeoutError, httpx.HTTPError):
        async with asyncio.timeout(DRAIN_SECONDS):
            async for _ in lines:
                pass


def extend(url: str, path: str) -> str:
    """Add a path to an address. A query, as Azure's older address has, stays last.

    >>> extend("https://example.com/gpt/?api-version=1", "models")
    'https://example.com/gpt/models?api-version=1'
    """
    parts = urlsplit(url)
    return parts._replace(path=f"{parts.path.rstrip('/')}/{path}").geturl()


def without_ending(url: str, *endings: str) -> str:
    """Take endings off an address's path, in turn, since people paste it with and without them.

    >>> without_ending("HTTP://localhost:11434/v1/chat/completions/", "/chat/completions", "/v1")
    'http://localhost:11434'
    """
    parts = urlsplit(url)
    path = parts.path.rstrip("/")
    for ending in endings:
        path = path.removesuffix(ending)
    return parts._replace(path=path).geturl()


def host_of(url: str) -> str:
    """Give an address's host and port, without any password.

    >>> host_of("http://me:secret@localhost:8080/v1")
    'localhost:8080'
    """
    return urlsplit(url).netloc.rpartition("@")[2]
