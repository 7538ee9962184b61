"""Corpus: the indexed passages of some files, and the questions that search asks of them."""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from docchat.search.language.stop_words import language_of
from docchat.search.language.words import words
from docchat.search.passages import Hit
from docchat.search.query import Query
from docchat.search.store import FILE_SHIFT, Store, keys_of

# The language is judged by the start of the first and third passages of a few files.
SAMPLED_FILES, SAMPLED_PLACES, SAMPLED_CHARACTERS = 8, (0, 2), 800
MOST_SAMPLED_FROM = 1_000
# A document's opening is its first characters, taken from no more than its first few passages.
OPENING_CHARACTERS, OPENING_PASSAGES = 1_200, 6
# A word that opens more documents than this chooses none.
MOST_FRONTS = 500
_PLACE_IN_FILE = f"(rowid & {(1 << FILE_SHIFT) - 1})"


class Front(NamedTuple):
    """How a document presents itself. `name` has its file's name and its title. Code has no opening.

    >>> corpus_of().fronts('"acme"')[0].name
    'contracts/Acme MSA Master services agreement'
    """

    path: str
    name: str
    opening: str


class Corpus:
    """The passages whose keys meet an SQL condition, `clause`. A `match` is a query in FTS5's own syntax.

    >>> corpus = corpus_of()
    >>> corpus.passages, corpus.language, corpus.count('"budget"'), corpus.narrowed(["sales.csv"]).count('"budget"')
    (5, 'english', 1, 0)
    >>> corpus.files_with('"south" OR "launch"'), corpus.files_named("CART.py"), corpus.openings(1)[0].path
    ({'notes.md': 1, 'sales.csv': 1}, ['src/cart.py'], '.github/workflows/test.yml')
    """

    def __init__(self, store: Store, clause: str, passages: int, notices: Sequence[str] = ()) -> None:
        """Ask nothing yet. `notices` say which files were left out."""
        self.store, self.clause, self.passages, self.notices = store, clause, passages, notices
        self._counts: dict[str, int] = {}

    @cached_property
    def language(self) -> str:
        """The language that most of the files are in, judged from a few."""
        numbers = self._file_numbers(MOST_SAMPLED_FROM)
        sampled = numbers[:: len(numbers) // SAMPLED_FILES + 1]
        found = self.store.passages((number << FILE_SHIFT) + step for number in sampled for step in SAMPLED_PLACES)
        votes = Counter(language_of(words(hit.text[:SAMPLED_CHARACTERS])) for hit in found.values())
        return max(votes, key=lambda language: (votes[language], language == "english"), default="english")

    def query(self, text: str) -> Query:
        """Weigh a query's words by how rare they are here."""
        return Query(text, self.count, self.passages, self.language)

    def count(self, match: str) -> int:
        """Count the passages that match."""
        if match not in self._counts:
            self._counts[match] = self.store.rows(f"SELECT count(*) FROM keywords(?) WHERE {self.clause}", match)[0][0]
        return self._counts[match]

    def keys(self, match: str, limit: int, order: str = "") -> list[int]:
        """Give the keys of some passages that match."""
        sql = f"SELECT rowid FROM keywords(?) WHERE {self.clause} {order} LIMIT ?"
        return [key for (key,) in self.store.rows(sql, match, limit)]

    def sample(self, match: str, size: int) -> list[Hit]:
        """Give a few of the passages that match, spread over the files."""
        keys = self.keys(match, MOST_SAMPLED_FROM)
        return list(self.store.passages(keys[:: len(keys) // size + 1]).values())

    def narrowed(self, paths: Collection[str]) -> "Corpus":
        """Give the corpus of some of these files."""
        files = [
            row
            for path in paths
            for row in self.store.rows("SELECT number, passages FROM files WHERE path = ?", os.fsencode(path))
        ]
        numbers = [number for number, _ in files]
        low, high = keys_of(min(numbers, default=0), max(numbers, default=0))
        clause = f"rowid BETWEEN {low} AND {high} AND rowid >> {FILE_SHIFT} IN ({','.join(map(str, numbers))})"
        return Corpus(self.store, clause, sum(passages for _, passages in files))

    def joined(self, other: "Corpus") -> "Corpus":
        """Give the corpus of these files and another's."""
        clause = f"({self.clause} OR {other.clause})"
        ((passages,),) = self.store.rows(f"SELECT count(*) FROM passages WHERE {clause}")
        return Corpus(self.store, clause, passages, [*self.notices, *other.notices])

    def files_with(self, match: str) -> dict[str, int]:
        """Name every file that has a passage that matches, with how many it has."""
        counted = f"SELECT rowid >> {FILE_SHIFT} AS number, count(*) AS uses FROM keywords(?) WHERE {self.clause}"
        sql = f"SELECT path, uses FROM ({counted} GROUP BY number) JOIN files USING (number) ORDER BY path"
        return {os.fsdecode(path): uses for path, uses in self.store.rows(sql, match)}

    def files_named(self, name: str) -> list[str]:
        """Find the files whose path is, or ends with, a name in any letter case."""
        stem = " ".join(words(os.path.splitext(name)[0]))
        paths = [front.path for front in self.fronts(f'labels : "{stem}"')]
        return [path for path in paths if f"/{path}".lower().endswith(f"/{name}".lower())]

    def fronts(self, match: str) -> list[Front]:
        """Give the fronts of the documents that match near their start, unless there are very many."""
        early = f"{_PLACE_IN_FILE} < {OPENING_PASSAGES}"
        sql = f"SELECT DISTINCT rowid >> {FILE_SHIFT} FROM keywords(?) WHERE {self.clause} AND {early} LIMIT ?"
        numbers = [number for (number,) in self.store.rows(sql, match, MOST_FRONTS + 1)]
        return self._fronts(numbers) if len(numbers) <= MOST_FRONTS else []

    def front_of(self, path: str) -> Front:
        """Give one document's front."""
        return next(iter(self._fronts(self.narrowed([path])._file_numbers(1))), Front(path, path, ""))

    def openings(self, most_files: int) -> list[Hit]:
        """Give the passages that the first few documents open with."""
        return list(self._opening_passages(self._file_numbers(most_files)).values())

    def _opening_passages(self, numbers: Iterable[int]) -> dict[int, Hit]:
        """Fetch the passages that start within some documents' openings."""
        keys = [(number << FILE_SHIFT) + step for number in numbers for step in range(OPENING_PASSAGES)]
        lengths: Counter[str] = Counter()
        found = {}
        for key, hit in sorted(self.store.passages(keys).items()):
            if lengths[hit.path] < OPENING_CHARACTERS:
                found[key] = hit
            lengths[hit.path] += len(hit.text)
        return found

    def _fronts(self, numbers: Iterable[int]) -> list[Front]:
        """Put each document's opening together."""
        fronts: dict[str, Front] = {}
        for hit in self._opening_passages(numbers).values():
            front = fronts.setdefault(hit.path, Front(hit.path, hit.name, ""))
            if not hit.is_code:
                fronts[hit.path] = front._replace(opening=f"{front.opening}{hit.text}\n"[:OPENING_CHARACTERS])
        return list(fronts.values())

    def _file_numbers(self, most: int) -> list[int]:
        """Give the numbers of the first files."""
        first_keys = f"SELECT number << {FILE_SHIFT} AS rowid FROM files WHERE passages"
        sql = f"SELECT rowid >> {FILE_SHIFT} FROM ({first_keys}) WHERE {self.clause} LIMIT ?"
        return [number for (number,) in self.store.rows(sql, most)]
