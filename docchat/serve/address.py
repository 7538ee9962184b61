"""Where the server listens, and which requests it lets in."""

import errno
import hmac
import ipaddress
import socket
from collections.abc import Mapping

from docchat.errors import DocchatError
from docchat.utils.text import one_line

LAST_PORT = 65535


def bind(host: str, port: int) -> socket.socket:
    """Open the listening socket; port 0 picks a free one.

    >>> with bind("127.0.0.1", 0) as first:
    ...     bind(*first.getsockname())
    Traceback (most recent call last):
    docchat.errors.DocchatError: Port ... is in use; choose another with --port.
    >>> bind("a..b", 0)
    Traceback (most recent call last):
    docchat.errors.DocchatError: "a..b" is not a name or address of this machine; choose another with --host.
    """
    if not 0 <= port <= LAST_PORT:
        raise DocchatError(f"The port must be from 0 to {LAST_PORT}, not {port}.")
    bad_host = f'"{one_line(host)}" is not a name or address of this machine; choose another with --host.'
    try:
        # IPv4 sorts first, so a name with both kinds of address gets that one.
        family, _, _, _, address = min(socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM))
        return socket.create_server(address, family=family)
    except (socket.gaierror, ValueError):
        raise DocchatError(bad_host) from None
    except OSError as error:
        known = {
            errno.EADDRINUSE: f"Port {port} is in use; choose another with --port.",
            errno.EACCES: f"Port {port} is reserved; choose another with --port.",
            errno.EADDRNOTAVAIL: bad_host,
        }
        raise DocchatError(known.get(error.errno or 0, f"Cannot listen: {error.strerror}.")) from None


def describe(host: str, port: int, token: str) -> tuple[str, str]:
    """Give the address to open, and the advice that goes with it.

    >>> describe("::1", 8000, "TOKEN")
    ('http://[::1]:8000/TOKEN/', 'Anyone with this address can read the folder. Ctrl+C stops the server.')
    >>> print(*describe("0.0.0.0", 8000, "TOKEN"))
    http://127.0.0.1:8000/TOKEN/ On another device, put this machine's address in place of 127.0.0.1.
    Traffic is not encrypted. Anyone with this address can read the folder. Ctrl+C stops the server.
    """
    address = ipaddress.ip_address(host)
    if address.is_unspecified:
        host = "127.0.0.1" if address.version == 4 else "::1"
    name = host if address.version == 4 else f"[{host}]"
    advice = []
    if address.is_unspecified:
        advice.append(f"On another device, put this machine's address in place of {name}.")
    if not address.is_loopback:
        advice.append("Traffic is not encrypted.")
    advice.append("Anyone with this address can read the folder. Ctrl+C stops the server.")
    return f"http://{name}:{port}/{token}/", " ".join(advice)


def has_token(path: str, token: str) -> bool:
    """Tell, in constant time, whether a path starts with the token.

    >>> has_token("/TOKEN/ws", "TOKEN"), has_token("/TOKENS/ws", "TOKEN"), has_token("/é", "TOKEN")
    (True, False, False)
    """
    return hmac.compare_digest(path[1:].partition("/")[0].encode("utf-8", "replace"), token.encode())


def is_own_origin(headers: Mapping[str, str]) -> bool:
    """Tell whether a request is from no page, or from a page of the host that it was sent to.

    A page cannot add X-Forwarded-Host to its requests, so only a proxy can have set it.

    >>> is_own_origin({"Host": "localhost:9000", "Origin": "http://localhost:9000"})
    True
    >>> is_own_origin({"Host": "localhost:9000", "Origin": "http://localhost:9001"})
    False
    >>> is_own_origin({"Host": "[::1]:80", "X-Forwarded-Host": "a.test:443", "Origin": "https://a.test"})
    True
    """
    if "Origin" not in headers:
        return True
    scheme, _, origin = headers["Origin"].lower().partition("://")
    port = {"http": ":80", "https": ":443"}.get(scheme)
    hosts = (headers.get(name, "").partition(",")[0].lower() for name in ("Host", "X-Forwarded-Host"))
    return bool(port and origin) and any(host in (origin, f"{origin}{port}") for host in hosts)
