"""The outcome of one extraction, in the form that workers send and the cache keeps."""

import zlib
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple


class Record(NamedTuple):
    """Describes a body of UTF-8 pages laid end to end, or with `reason` and `message` says why there is none.

    `wants_ocr` marks an outcome that the ocr extra would improve. `strikes` counts the runs in which the file's
    reader crashed, hung or outgrew its memory, any of which may have been a fluke.

    >>> record, body = Record("pdf", paged=True).holding(["one", "twö"])
    >>> record.sizes, body.decode()
    ([3, 4], 'onetwö')
    """

    kind: str = ""
    paged: bool = False
    gaps: Sequence[str] = ()
    titles: Sequence[str] = ()
    reason: str = ""
    message: str = ""
    wants_ocr: bool = False
    strikes: int = 0
    sizes: Sequence[int] = ()
    checksums: Sequence[int] = ()
    structure: Sequence[Any] = ()

    def holding(self, pages: Sequence[str]) -> tuple["Record", bytes]:
        """Return the record of these pages, and their body."""
        encoded = [page.encode("utf-8", "replace") for page in pages]
        record = self._replace(sizes=list(map(len, encoded)), checksums=list(map(zlib.crc32, encoded)))
        return record, b"".join(encoded)


class Pages(Sequence[str]):
    """A record's pages, each fetched and checked only when asked for. A bad one is made anew by `remake`.

    >>> record, body = Record().holding(["one", "two"])
    >>> list(Pages(record, lambda start, size: b"onetw?"[start:start + size], lambda: ["1", "2"]))
    ['one', '2']
    """

    def __init__(self, record: Record, fetch: Callable[[int, int], bytes], remake: Callable[[], Sequence[str]]) -> None:
        """Keep the ways to the text; `fetch` takes an offset in the body and a size."""
        self._record, self._fetch, self._remake = record, fetch, remake
        self._starts = [0, *accumulate(record.sizes)]
        self._held: dict[int, str] = {}

    def __len__(self) -> int:
        """Count the pages."""
        return len(self._record.sizes)

    def __getitem__(self, index: Any) -> Any:
        """Give one page's text, and hold it for the next call."""
        if (text := self._held.get(index)) is not None:
            return text
        data = self._fetch(self._starts[index], self._record.sizes[index])
        if zlib.crc32(data) == self._record.checksums[index]:
            held = {index: data.decode()}
        else:
            held = dict.fromkeys(range(len(self)), "") | dict(enumerate(self._remake()))
        self._held = held
        return held[index]
