"""Index: the one door to search."""

import json
import os
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from docchat.documents import Library
from docchat.homes import home_of
from docchat.job import Job
from docchat.places import Place
from docchat.search.languages import STOP_WORDS
from docchat.search.passages import Hit
from docchat.search.store import Store
from docchat.search.words import words
from docchat.workspace import select


class Found(NamedTuple):
    """The best passages, and what the search could not cover."""

    hits: list[Hit]
    notices: list[str]


class Index:
    """Searches a folder."""

    def __init__(self, library: Library) -> None:
        """Open the index."""
        self.library = library
        self._store = Store(home_of(library.workspace.root, "cache"))

    def start(self, on_status: Callable[[str], None], on_notice: Callable[[str], None]) -> None:
        """Say that nothing is being built: each search updates the index."""
        on_status("")

    def update(self, job: Job, vectors: bool = False) -> list[str]:
        """Bring the index up to date."""
        return self._refresh(".", job)[1]

    def _refresh(self, path: str, job: Job) -> tuple[list[int], list[str]]:
        """Index what changed."""
        store, listing = self._store, select(self.library.workspace, path, job)
        known = dict(store.rows("SELECT path, version FROM files"))
        stale = [entry for entry in listing.files if known.get(os.fsencode(entry.path)) != entry.version]
        with store.writing(job):
            for done, (entry, document) in enumerate(self.library.read_all(stale, job)):
                job.progress("indexing", done, len(stale))
                store.put(entry, document, job)
        wanted = {os.fsencode(entry.path) for entry in listing.files}
        rows = [row for row in store.rows("SELECT id, path, refusal FROM files") if row[1] in wanted]
        return [row[0] for row in rows], listing.coverage([(os.fsdecode(p), why) for _, p, why in rows if why])

    def search(self, query: str, path: str = ".", limit: int = 10, job: Job | None = None) -> Found:
        """Find the best passages."""
        files, notices = self._refresh(path, job or Job())
        terms = [word for word in words(query) if word not in STOP_WORDS["english"]] or words(query)
        keys = [key for key, in self._store.rows(
            "SELECT rowid FROM keywords WHERE keywords MATCH ? AND rowid >> 24 IN (SELECT value FROM json_each(?)) "
            "ORDER BY rank LIMIT ?", " OR ".join(f'"{term}"' for term in terms) or '""', json.dumps(files), limit)]
        found = self._store.hits(keys)
        return Found([found[key][0] for key in keys], notices)

    def quotes(self, question: str, hits: Sequence[Hit], path: str = ".", limit: int = 3) -> list[Place]:
        """Choose the sentences that share most words with the question."""
        terms = {word[:5] for word in words(question) if word not in STOP_WORDS["english"]}
        scored = []
        for hit in hits:
            for found in re.finditer(r"\S.*?(?:[.?!](?=\s)|$)", hit.text, re.M):
                line = hit.line + hit.text.count("\n", 0, found.start())
                if (shared := len(terms & {word[:5] for word in words(found[0])})) >= max(1, len(terms) * 0.4):
                    scored.append((shared, Place(hit.path, hit.page, line, line, " ".join(found[0].split()))))
        return [place for _, place in sorted(scored, key=lambda pair: -pair[0])[:limit]]

    def close(self) -> None:
        """Release the index."""
        self._store.close()
