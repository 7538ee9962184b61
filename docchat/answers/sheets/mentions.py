"""Which of a sheet's values, columns, periods and names each word of a question stands for."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from docchat.answers.sheets import vocabulary as english
from docchat.answers.sheets.facts import Field, SheetFacts
from docchat.answers.sheets.vocabulary import AskedWord, period_kind, words_of
from docchat.utils.text import one_line

LONGEST_VALUE = 8
"""In words."""
_PLAIN_WORDS = english.FILLERS | english.OPERATIONS | {"and", "or"}


class ValueMention(NamedTuple):
    """The words from `start` up to `end`, and the spellings in one column that they stand for.

    >>> ValueMention(3, 4, Field.of("region", "VARCHAR"), ["North", "NORTH"]).field.name
    'region'
    """

    start: int
    end: int
    field: Field
    values: list[str]


def value_key(words: Iterable[AskedWord]) -> tuple[str, ...]:
    """Reduce a value to what a person would call the same.

    >>> value_key(words_of("ACME Ltd.")) == value_key(words_of("Acme"))
    True
    """
    key = tuple(word.singular for word in words)
    if len(key) > 1 and key[-1] in english.COMPANY_FORMS:
        return key[:-1]
    return key


def _containing(field: Field, key: tuple[str, ...]) -> list[str]:
    """List a column's values that have some words in a row.

    >>> _containing(Field("Who", "label", frozenset(), frozenset(), ["Ada Okafor", "Adam"]), ("ada",))
    ['Ada Okafor']
    """
    part = f" {' '.join(key)} "
    return [value for value in field.values if part in f" {' '.join(value_key(words_of(value)))} "]


class WordTally:
    """Accounts for a question's words, each in one way. Those that nothing accounts for stay in `unknown`.

    Places are numbers of words. `columns` maps a place to the columns that could be meant there.

    >>> from docchat.answers.sheets.attempts import read_facts
    >>> words = words_of("total cost of rows in the north in winter")
    >>> found = WordTally(words, read_facts(folder, "sales.csv", words)[0])
    >>> found.values[0].values, found.columns[1][0].name, found.names, found.unknown
    (['North'], 'cost', [3], ['winter'])
    """

    def __init__(self, words: Sequence[AskedWord], facts: SheetFacts) -> None:
        """Match the words, by the surest kinds of match first."""
        self.words, self.facts = words, facts
        self.free = set(range(len(words)))
        self.doubts: list[str] = []
        self.values: list[ValueMention] = []
        self.columns: dict[int, list[Field]] = {}
        self.periods: list[int] = []
        self.names: list[int] = []
        self._match_whole_values()
        self._match_columns()
        self._match_periods()
        self.money = self.take(english.SPENDING | english.EARNING | english.PRICED)
        self.time_units = self.take(english.TIME_UNITS) if facts.of_kind("date") else []
        self._match_names()
        self._match_parts_of_values()
        self._match_conjunctions()

    @property
    def unknown(self) -> list[str]:
        """The words that carry meaning and match nothing."""
        known = english.FILLERS | english.OPERATIONS | english.GENERIC
        return [self.words[at].text for at in sorted(self.free) if self.words[at].stem not in known]

    def stem_at(self, at: int) -> str:
        """Give the stem at a place, or nothing beyond the question's ends."""
        return self.words[at].stem if 0 <= at < len(self.words) else ""

    def find(self, stems: frozenset[str]) -> list[int]:
        """List the places of the free words that have one of some stems."""
        return [at for at in sorted(self.free) if self.words[at].stem in stems]

    def take(self, stems: frozenset[str]) -> list[int]:
        """Account for the free words that have one of some stems, and list their places."""
        places = self.find(stems)
        self.free -= set(places)
        return places

    def _spans(self) -> Iterable[tuple[int, int]]:
        """Yield each run of words that is still free when its turn comes, the longest first."""
        for size in range(LONGEST_VALUE, 0, -1):
            for start in range(len(self.words) - size + 1):
                if self.free.issuperset(range(start, start + size)):
                    yield start, start + size

    def _match_whole_values(self) -> None:
        """Match runs of words that spell out a value."""
        spellings: dict[tuple[str, ...], dict[str, list[str]]] = {}
        fields = {field.name: field for field in self.facts.fields}
        for field in fields.values():
            for value in field.values:
                spellings.setdefault(value_key(words_of(value)), {}).setdefault(field.name, []).append(value)
        for start, end in self._spans():
            found = spellings.get(value_key(self.words[start:end]), {})
            options = [ValueMention(start, end, fields[name], values) for name, values in found.items()]
            beside_its_column = [option for option in options if self._is_beside_column(option)]
            if beside_its_column:
                self._add_value(beside_its_column)
            elif options and self._stands_alone(start, end):
                said = {word.stem for word in self.words[start:end]}
                if any(field.kind == "number" and field.required == said for field in fields.values()):
                    self.doubts.append(f'"{self._text(start, end)}" is both a column and a value.')
                self._add_value(options)

    def _is_beside_column(self, mention: ValueMention) -> bool:
        """Tell whether a value has its column's name next to it, as in "grade A" or "the north region"."""
        names = mention.field.stems - english.FILLERS
        if self.stem_at(mention.start - 1) in names:
            return self.words[mention.start].stem not in _PLAIN_WORDS - {"a"}
        return self.stem_at(mention.end) in names and self._stands_alone(mention.start, mention.end)

    def _stands_alone(self, start: int, end: int) -> bool:
        """Tell whether words can be a value without their column's name: "IN" can, but not "in" or "3"."""
        for word in self.words[start:end]:
            if word.text.isdigit():
                if period_kind(word.stem):
                    return True
            elif word.stem not in _PLAIN_WORDS or (word.text.isupper() and len(word.text) > 1):
                return True
        return False

    def _add_value(self, options: list[ValueMention]) -> None:
        """Account for a value's words, with a doubt if several columns have it."""
        first = options[0]
        if len(options) > 1:
            names = " and ".join(option.field.name for option in options)
            self.doubts.append(f'"{self._text(first.start, first.end)}" is a value in {names}.')
        key = value_key(self.words[first.start : first.end])
        if first.field.required & english.FREE_TEXT and set(_containing(first.field, key)) > set(first.values):
            self.doubts.append(f'"{self._text(first.start, first.end)}" is part of other values of {first.field.name}.')
        self.values.append(first)
        self.free -= set(range(first.start, first.end))

    def _match_columns(self) -> None:
        """Match columns whose telling words are all in the question, those with the most such words first."""
        for field in sorted(self.facts.fields, key=lambda field: -len(field.required)):
            said = {self.words[at].stem for at in self.free}
            if not field.required <= said or field.required <= _PLAIN_WORDS:
                continue
            alike = [other for other in self.facts.fields if other.required == field.required]
            # "Invoice date" and "Invoice amount" are told apart by a word that either could do without.
            closest = max(len(other.stems & said - _PLAIN_WORDS) for other in alike)
            alike = [other for other in alike if len(other.stems & said - _PLAIN_WORDS) == closest]
            places = self.take(field.required)
            self.take(alike[0].stems - _PLAIN_WORDS)
            if not self._match_yes(field, places[0]):
                self.columns[places[0]] = alike

    def _match_yes(self, field: Field, at: int) -> bool:
        """Take the name of a column of yes and no for its yes, as in "billable hours", and tell whether it was one."""
        is_yes_or_no = {value.lower() for value in field.values} <= english.YES | english.NO
        yes = [value for value in field.values if value.lower() in english.YES]
        is_settled = any(mention.field is field for mention in self.values) or self.stem_at(at - 1) in english.GROUPING
        if not is_yes_or_no or not yes or is_settled:
            return False
        self.values.append(ValueMention(at, at + 1, field, yes))
        return True

    def _match_periods(self) -> None:
        """Match months, quarters and years to a column of dates or, if there is none, to the sheet's name."""
        for at in sorted(self.free):
            stem = self.words[at].stem
            kind = period_kind(stem)
            if not kind:
                continue
            if self.facts.of_kind("date"):
                self.periods.append(at)
                self.free.remove(at)
            elif {name for name in self.facts.names if period_kind(name) == kind} == {stem}:
                self.free.remove(at)
        for at, word in enumerate(self.words):
            if period_kind(word.stem) and self.stem_at(at - 1) in ("to", "by"):
                self.doubts.append(f'"{self._text(at - 1, at + 1)}" may mean more than that one period.')

    def _match_names(self) -> None:
        """Match the words that stand for the rows themselves: the file's or sheet's name, or such as "rows"."""
        names = {name for name in self.facts.names if not period_kind(name)} - _PLAIN_WORDS | english.ROWS
        if self.facts.names & english.PEOPLE_SHEETS:
            names |= english.PEOPLE
        self.names = self.take(frozenset(names))

    def _match_parts_of_values(self) -> None:
        """Match the words that are left to a value that has them, as "Okafor" is in "Ada Okafor"."""
        for start, end in self._spans():
            span = self.words[start:end]
            if any(word.stem in _PLAIN_WORDS | english.GENERIC or not word.text.isalpha() for word in span):
                continue
            if not self._may_be_a_name(span):
                continue
            options = []
            for field in self.facts.fields:
                if values := _containing(field, value_key(span)):
                    options.append(ValueMention(start, end, field, values))
            if not options:
                continue
            if len({value_key(words_of(value)) for value in options[0].values}) > 1:
                some = ", ".join(f'"{one_line(value, 40)}"' for value in options[0].values[:3])
                self.doubts.append(f'"{self._text(start, end)}" is part of several values, such as {some}.')
            self._add_value(options)

    def _may_be_a_name(self, span: Sequence[AskedWord]) -> bool:
        """Tell whether words could pick out a value by themselves, as "not" and "March" cannot."""
        return not any(word.stem in english.QUALIFIERS or period_kind(word.stem) for word in span)

    def _match_conjunctions(self) -> None:
        """Account for "and" and "or" between two values of one column, where both mean the rows of either."""
        for before in self.values:
            for after in self.values:
                between = range(before.end, after.start)
                is_listed = all(self.words[at].stem in _PLAIN_WORDS for at in between)
                if before.field is after.field and is_listed:
                    self.free -= {at for at in between if self.words[at].stem in ("and", "or")}

    def _text(self, start: int, end: int) -> str:
        """Give some words as they were typed."""
        return " ".join(word.text for word in self.words[start:end])
