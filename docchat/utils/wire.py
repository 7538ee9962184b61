"""How messages travel to and from a worker: as MessagePack, which holds data and can never run code."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any, BinaryIO, cast

import msgpack

LARGEST_MESSAGE = 1 << 30
# MessagePack has no decimals, and no whole numbers over 64 bits. They go as digits, under these codes.
_DECIMAL, _LONG_INTEGER = 1, 2
# A file name that is not UTF-8 holds lone surrogates.
_UNICODE_ERRORS = "surrogatepass"


def pack(message: object) -> bytes:
    """Encode None, bool, int, float, Decimal, str, bytes, and lists and dicts of them. A tuple becomes a list.

    >>> import io
    >>> list(unpack(io.BytesIO(pack(("café", b"raw")) + pack({1: Decimal("10.50"), 2: 10**20}))))
    [['café', b'raw'], {1: Decimal('10.50'), 2: 100000000000000000000}]
    >>> pack({"a", "set"})
    Traceback (most recent call last):
    TypeError: a set cannot be sent to or from a worker
    """
    return cast(bytes, msgpack.packb(message, default=_as_digits, unicode_errors=_UNICODE_ERRORS))


def unpack(pipe: BinaryIO) -> Iterator[Any]:
    """Yield each message of an unbuffered pipe as it arrives, until the pipe ends."""
    yield from msgpack.Unpacker(
        pipe,
        read_size=1 << 16,
        max_buffer_size=LARGEST_MESSAGE,
        ext_hook=_from_digits,
        strict_map_key=False,
        unicode_errors=_UNICODE_ERRORS,
    )


def _as_digits(value: object) -> Any:
    """Encode a number that MessagePack has no type for."""
    if isinstance(value, Decimal):
        return msgpack.ExtType(_DECIMAL, str(value).encode())
    if isinstance(value, int):
        return msgpack.ExtType(_LONG_INTEGER, str(value).encode())
    raise TypeError(f"a {type(value).__name__} cannot be sent to or from a worker")


def _from_digits(code: int, digits: bytes) -> Decimal | int:
    """Decode what `_as_digits` made."""
    if code == _DECIMAL:
        return Decimal(digits.decode())
    return int(digits)
