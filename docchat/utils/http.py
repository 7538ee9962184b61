"""The rules for every HTTP client: certificates are checked, loopback skips proxies, and waits end."""

import ipaddress
import ssl
from functools import cache
from typing import Any, TypeVar

import certifi
import httpx
import truststore

from docchat.errors import DocchatError

CONNECT_SECONDS = 10
SILENT_SECONDS = 60
AnyClient = TypeVar("AnyClient", httpx.Client, httpx.AsyncClient)


def client(url: str, silent_seconds: float | None = SILENT_SECONDS, **options: Any) -> httpx.Client:
    """Make a client for the server at `url`, which may stay silent for so long; `options` go to httpx.

    >>> with client("http://localhost:8080", follow_redirects=True) as local:
    ...     local.trust_env, local.timeout
    (False, Timeout(connect=10, read=60, write=60, pool=60))
    """
    return _build(httpx.Client, url, silent_seconds, options)


def async_client(url: str, silent_seconds: float | None = SILENT_SECONDS, **options: Any) -> httpx.AsyncClient:
    """Make the same client for an event loop. A caller with a deadline of its own may lift the limit on silence.

    >>> async_client("https://api.groq.com", 300).timeout.read
    300
    """
    return _build(httpx.AsyncClient, url, silent_seconds, options)


def _build(kind: type[AnyClient], url: str, silent_seconds: float | None, options: dict[str, Any]) -> AnyClient:
    """Make a client of either kind, and name a proxy setting that httpx cannot use."""
    timeout = httpx.Timeout(silent_seconds, connect=CONNECT_SECONDS)
    # httpx would send even a request for this machine to the environment's proxy, documents and all.
    uses_proxies = not is_loopback(url)
    try:
        return kind(verify=certificates(url), timeout=timeout, trust_env=uses_proxies, **options)
    except (ValueError, httpx.InvalidURL):
        raise DocchatError(
            "A proxy setting (HTTP_PROXY, HTTPS_PROXY, ALL_PROXY or NO_PROXY) cannot be used. "
            "A proxy's address starts with http://, https:// or socks5://."
        ) from None


def certificates(url: str) -> ssl.SSLContext:
    """Trust the system's certificates, and certifi's for a system that has none. A local server needs no certifi.

    >>> certificates("http://localhost:8080").verify_mode.name, certificates("https://api.groq.com").check_hostname
    ('CERT_REQUIRED', True)
    """
    if url.startswith("http:") and is_loopback(url):
        return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    return _all_certificates()


@cache
def _all_certificates() -> ssl.SSLContext:
    """Add certifi's certificates to the system's. Loading them is slow, so it is done once."""
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.load_verify_locations(certifi.where())
    return context


def is_loopback(url: str) -> bool:
    """Tell whether an address names this machine.

    >>> [is_loopback(url) for url in ("HTTP://LocalHost:1234", "http://[::1]/v1", "https://localhost.example.com")]
    [True, True, False]
    """
    host = httpx.URL(url).host
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified


def certificate_problem(error: BaseException) -> str | None:
    """Say why a server's certificate was refused, if that is what lies behind an error.

    >>> error = httpx.ConnectError("failed")
    >>> error.__cause__ = ssl.SSLCertVerificationError(1, "certificate has expired")
    >>> certificate_problem(error), certificate_problem(httpx.ConnectError("refused"))
    ('certificate has expired', None)
    """
    cause: BaseException | None = error
    while cause:
        if isinstance(cause, ssl.SSLCertVerificationError):
            return str(getattr(cause, "verify_message", None) or cause.args[-1]).rstrip(".")
        cause = cause.__cause__ or cause.__context__
    return None
