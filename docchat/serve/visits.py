"""The sessions of a server: which one a page comes back to, and when an abandoned one ends."""

import asyncio

from docchat.serve.visit import Visit

SECONDS_KEPT = 30 * 60
MOST_KEPT = 8
"""Each abandoned session is a whole app in memory, so past this many the oldest ends early."""


class Visits:
    """Every running copy of the app, by name.

    >>> visits, visit = Visits(), Visit(["chat"], False, None)
    >>> visits.add(visit)
    >>> visits.claim(visit.name, None) is visit, visits.claim("another", None)
    (True, None)
    """

    def __init__(self) -> None:
        """Start with none."""
        self._named: dict[str, Visit] = {}
        self._abandoned: dict[Visit, asyncio.TimerHandle] = {}
        self._endings: set[asyncio.Task[None]] = set()

    def add(self, visit: Visit) -> None:
        """Know a new session."""
        self._named[visit.name] = visit

    def claim(self, name: str | None, last: str | None) -> Visit | None:
        """Give a tab its own session, or else the last one of its browser if no other tab shows that."""
        visit = self._named.get(name or "")
        if visit is None and self._named.get(last or "") in self._abandoned:
            visit = self._named[last or ""]
        if visit is None or visit.has_ended:
            return None
        if timer := self._abandoned.pop(visit, None):
            timer.cancel()
        return visit

    def leave(self, visit: Visit, may_return: bool) -> None:
        """Keep a session whose page has gone for a while, or end it if no page can come back to it."""
        if visit.has_ended or not may_return:
            self._end(visit)
            return
        self._abandoned[visit] = asyncio.get_running_loop().call_later(SECONDS_KEPT, self._end, visit)
        if len(self._abandoned) > MOST_KEPT:
            self._end(next(iter(self._abandoned)))

    async def end_all(self) -> None:
        """End every session, and wait until each process has gone."""
        for visit in list(self._named.values()):
            self._end(visit)
        await asyncio.gather(*self._endings)

    def _end(self, visit: Visit) -> None:
        """Forget a session, and start to end its process."""
        if timer := self._abandoned.pop(visit, None):
            timer.cancel()
        if self._named.pop(visit.name, None):
            ending = asyncio.create_task(visit.stop())
            self._endings.add(ending)
            ending.add_done_callback(self._endings.discard)
