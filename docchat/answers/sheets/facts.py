"""What is known of one sheet before a question is matched to it: its columns, and the values that may be meant."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from docchat.answers.sheets import vocabulary as english
from docchat.answers.sheets.vocabulary import AskedWord, name_stems
from docchat.tables.records import Sheet
from docchat.tables.sql import identifier, literal

MOST_LABEL_COLUMNS = 60
FEW_VALUES = 30
"""All the values of a column with no more than this are fetched; of others, those that share a word's start."""
MOST_VALUES = 2000
START_LETTERS = 3
Rows = list[list[Any]]


@dataclass
class Field:
    """A column. Its `kind` is "number" (to be measured), "date" or "label" (to be matched, counted or grouped by).

    >>> [Field.of(*each).kind for each in [("Cost", "BIGINT"), ("Order No", "BIGINT"), ("Due", "DATE")]]
    ['number', 'label', 'date']
    >>> sorted(Field.of("Sales amount (EUR)", "BIGINT").required)
    ['sale']
    """

    name: str
    kind: str
    stems: frozenset[str]
    required: frozenset[str]
    """The stems that a question must have to name it."""
    values: list[str] = field(default_factory=list)
    is_text: bool = False

    @classmethod
    def of(cls, name: str, sql_type: str) -> "Field":
        """Describe a column from its name and type."""
        stems = name_stems(name)
        bare = name_stems(re.sub(r"[(\[].*", "", name)) or stems
        is_code = bool(stems & english.IDENTIFYING or "#" in name) and "of" not in stems
        if sql_type in ("DATE", "TIMESTAMP"):
            kind = "date"
        elif sql_type in ("VARCHAR", "BOOLEAN") or is_code or stems <= english.TIME_UNITS:
            kind = "label"
        else:
            kind = "number"
        return cls(name, kind, stems, bare - english.OPTIONAL or bare, is_text=sql_type == "VARCHAR")

    @property
    def sql(self) -> str:
        """Its name in a query."""
        return identifier(self.name)


class SheetFacts:
    """One table of a file, with a way to run queries on it.

    >>> sheet = folder.tables.ask("sales.csv").sheets[0]
    >>> facts = SheetFacts("sales.csv", sheet, lambda sql: folder.tables.ask("sales.csv", sql).results[0].rows)
    >>> facts.fetch_values(english.words_of("north"))
    >>> facts.of_kind("label")[0].values, sorted(facts.names)
    (['North', 'South'], ['sale'])
    """

    def __init__(self, path: str, sheet: Sheet, run: Callable[[str], Rows]) -> None:
        """Describe the columns; their values are not fetched yet."""
        self.path, self.sheet, self.run = path, sheet, run
        self.fields = [Field.of(name, sql_type) for name, sql_type in sheet.columns.items()]
        self.names: frozenset[str] = frozenset()
        for name in (*PurePosixPath(path).with_suffix("").parts, sheet.title, sheet.caption):
            # Of "Sales and refunds", neither word stands for all the rows.
            if not name_stems(name) & {"and", "vs"}:
                self.names |= name_stems(name)

    def of_kind(self, kind: str) -> list[Field]:
        """List the columns of one kind."""
        return [each for each in self.fields if each.kind == kind]

    def fetch_values(self, words: Sequence[AskedWord]) -> None:
        """Fetch the labels that some words could match, and all those of a column that has few."""
        labels = self.of_kind("label")[:MOST_LABEL_COLUMNS]
        if not labels:
            return
        starts = {word.singular[:START_LETTERS] for word in words if word.singular.isalnum()}
        pattern = literal(rf"(^|[^\pL\pN])({'|'.join(sorted(starts))})")
        whole_words = literal("|".join(word.singular for word in words if word.singular.isalnum()))
        # Where there are too many, the values most like the question's words come first.
        queries = [
            f"""(select {number}, v from (select distinct {label.sql}::varchar as v from {self.sheet.table})
                where v is not null
                qualify count(*) over () <= {FEW_VALUES} or regexp_matches(strip_accents(lower(v)), {pattern})
                order by length(regexp_replace(strip_accents(lower(v)), {whole_words}, '', 'g')) / length(v), v
                limit {MOST_VALUES})"""
            for number, label in enumerate(labels)
        ]
        for number, value in self.run(" union all ".join(queries)):
            labels[number].values.append(value)
