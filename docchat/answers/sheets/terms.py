"""What a question measures, counts and groups by, as pieces of SQL."""

from typing import NamedTuple

from docchat.answers.sheets import vocabulary as english
from docchat.answers.sheets.facts import Field
from docchat.answers.sheets.measure import implied_measure, is_borne_out, named_measure, quantity
from docchat.answers.sheets.mentions import WordTally
from docchat.answers.sheets.outcomes import Doubt
from docchat.answers.sheets.selection import Selection
from docchat.tables.sql import identifier

_PERIOD_SQL = {
    "month": "strftime({0}, '%Y-%m')",
    "quarter": "year({0}) || '-Q' || quarter({0})",
    "year": "year({0})",
}
_SKIPPED = english.stems("the of our my all a different distinct unique total")
"""Words that may stand between "how many", "by" or "largest" and the noun that it governs."""


class SqlTerm(NamedTuple):
    """Something to compute or to group by, with the column behind it if there is one.

    >>> SqlTerm("count(*)", "number of rows").selected
    'count(*) as "number of rows"'
    """

    sql: str
    words: str
    field: Field | None = None

    @property
    def selected(self) -> str:
        """It as an item of a SELECT."""
        if self.sql == identifier(self.words):
            return self.sql
        return f"{self.sql} as {identifier(self.words)}"


class Terms:
    """Gives each mention a role: measured, counted, grouped by or filtered on. A mention with no role is a Doubt.

    >>> from docchat.answers.sheets import plan_question
    >>> [plan_question(folder, question).words for question in ("how many sales?", "how many regions?", "avg cost")]
    ['number of rows', 'number of different region', 'average cost']
    >>> lines = ["Date,Name,Job,Paid,Cost", "2025-03-04,Al Ng,Painter,yes,5", "2025-04-04,Bo Li,Painter,no,7"]
    >>> _ = Path("bills.csv").write_text("\\n".join([*lines, "2025-04-09,Bo Li,Roofer,yes,9"]))
    >>> for question in ("who has the most bills?", "bills cost by month", "how many painters?",
    ...                  "how many bills from Bo are paid?", "which job had the largest bill?",
    ...                  "which name has the highest cost?", "total cost of painters and roofers in April"):
    ...     print(plan_question(folder, question).words)
    the Name with the largest number of rows
    total Cost by month
    number of rows, where Job is Painter
    number of rows, where Name is Bo Li and Paid is yes
    the row with the largest Cost
    the Name with the largest total Cost
    total Cost, where Job is Painter or Roofer and Date is from 2025-04-01 to 2025-04-30
    """

    def __init__(self, mentions: WordTally, rows: Selection, is_lookup: bool) -> None:
        """Start with the filters' columns in use. A lookup ("how much is the IT budget?") must come to one row."""
        self._mentions, self._rows, self._is_lookup = mentions, rows, is_lookup
        self._used: list[Field] = list(rows.filtered)
        self.is_average = bool(mentions.find(english.AVERAGE))

    def asked_group(self) -> SqlTerm | None:
        """Give the X of "which X" or "who"."""
        mentions = self._mentions
        for at in mentions.find(english.stems("which what who")):
            if group := self.group_after(at):
                return group
        if not mentions.find(english.stems("who")):
            return None
        if any(self.group_after(at, but_rows=True) for at in mentions.find(english.LARGEST)):
            return None
        people = [
            field
            for field in mentions.facts.of_kind("label")
            if field.is_text and field.required <= english.WHO and field not in self._rows.filtered
        ]
        if len(people) != 1:
            raise Doubt('It is not clear which column "who" means.')
        return SqlTerm(self._label_sql(people[0]), people[0].name, people[0])

    def noun_after(self, at: int) -> int:
        """Find the place of the noun that the word at a place governs."""
        at += 1
        while at in self._mentions.free and self._mentions.stem_at(at) in _SKIPPED:
            at += 1
        return at

    def group_after(self, at: int, but_rows: bool = False) -> SqlTerm | None:
        """Give the column or unit of time that follows a word such as "by"; `but_rows` passes over an order's id."""
        mentions = self._mentions
        noun = self.noun_after(at)
        if noun in mentions.time_units:
            unit, field = mentions.stem_at(noun), self._rows.date_field()
            self._used.append(field)
            return SqlTerm(_PERIOD_SQL[unit].format(field.sql), unit)
        labels = [field for field in mentions.columns.get(noun, []) if field.kind == "label"]
        if not labels or (but_rows and mentions.stem_at(noun) in mentions.facts.names and self.is_unique(labels[0])):
            return None
        # Of "Customer ID" and "Customer name", a person wants to see the name.
        field = min(labels, key=lambda field: bool(field.stems & english.IDENTIFYING))
        self._used.append(field)
        return SqlTerm(self._label_sql(field), field.name, field)

    def is_unique(self, field: Field) -> bool:
        """Tell whether no two rows have the same value in a column."""
        return self._rows.compute(f"count(distinct {field.sql})") == self._rows.row_count

    def identifier_at(self, at: int) -> Field | None:
        """Give the column of labels named at a place, an id before a name, for telling its things apart."""
        labels = [field for field in self._mentions.columns.get(at, []) if field.kind == "label"]
        return max(labels, key=lambda field: bool(field.stems & english.IDENTIFYING), default=None)

    def is_countable(self, noun: int, group: SqlTerm | None) -> bool:
        """Tell whether "the most X" counts Xs: they are the rows, or the values of a column other than the group."""
        mentions = self._mentions
        nouns = self._compound(noun)
        if any(field.kind == "number" for at in nouns for field in mentions.columns.get(at, [])):
            return False
        if any(at in mentions.names or self._value_at(at) for at in nouns):
            return not mentions.money or any(self._value_at(at) for at in nouns)
        field = self.identifier_at(noun)
        return field is not None and (group is None or group.field not in mentions.columns[noun])

    def _compound(self, start: int) -> list[int]:
        """List the places of a noun and of the words before it that describe it, as in "open support tickets"."""
        places = []
        while start < len(self._mentions.words) and start not in self._mentions.free:
            places.append(start)
            start += 1
        return places

    def _value_at(self, at: int) -> bool:
        """Tell whether a value is mentioned at a place."""
        return any(mention.start <= at < mention.end for mention in self._mentions.values)

    def count(self, at: int) -> SqlTerm:
        """Write what "how many X" means: a column's sum, its different values, or the rows."""
        mentions = self._mentions
        nouns = self._compound(self.noun_after(at))
        for noun in reversed(nouns):
            if any(field.kind == "number" for field in mentions.columns.get(noun, [])):
                return self.aggregate()
            if (field := self.identifier_at(noun)) and field not in self._rows.filtered:
                self._used.append(field)
                if mentions.stem_at(noun) in mentions.facts.names and not field.stems & english.IDENTIFYING:
                    if not self.is_unique(field):
                        raise Doubt(f"That could be the rows or the different values of {field.name}.")
                return SqlTerm(f"count(distinct {self._label_sql(field)})", f"number of different {field.name}")
            is_named = mentions.stem_at(noun) in mentions.facts.names and not self._value_at(noun)
            if noun in mentions.names or is_named:
                self._check_money_words(but=nouns)
                return SqlTerm("count(*)", "number of rows")
        if not nouns or not self._value_at(nouns[-1]):
            raise Doubt("It is not clear what to count.")
        if field := quantity(mentions):
            self._check_money_words(but=nouns)
            self._used.append(field)
            return SqlTerm(f"sum({field.sql})", f"total {field.name}", field)
        # "Engineers" counts the rows that say "Engineer". A row that says "Engineers" may itself hold their number.
        said = mentions.words[nouns[-1]].text.lower()
        if any(value.lower().endswith(said) for mention in mentions.values for value in mention.values):
            raise Doubt("It is not clear what to count.")
        self._check_money_words(but=nouns)
        return SqlTerm("count(*)", "number of rows")

    def _check_money_words(self, but: list[int]) -> None:
        """Raise Doubt if a count has a word such as "paid" that nothing in the sheet bears out."""
        mentions = self._mentions
        for at in mentions.money:
            is_sale = mentions.stem_at(at) == "sale" and bool(mentions.facts.names & english.EARNING_SHEETS)
            if at not in but and not is_sale:
                raise Doubt(f'No column, value or period matches "{mentions.words[at].text}".')

    def measure(self) -> Field:
        """Choose the column of numbers."""
        mentions = self._mentions
        field = named_measure(mentions)
        if field and not field.required <= english.GENERIC:
            # In "the cost of the hours", the figures asked for are not the hours.
            is_money_noun = any(mentions.stem_at(at) in english.MONEY_NOUNS for at in mentions.money)
            is_counted = bool(field.stems & english.NOT_MONEY)
            if (is_money_noun and is_counted) or not (is_counted or is_borne_out(mentions, field)):
                raise Doubt(f"It is not clear whether {field.name} holds the figures.")
        elif field is None or mentions.money:
            field = implied_measure(mentions)
            if field is None:
                raise Doubt("It is not clear which column holds the figures.")
            if self._rows.compute(f"count_if({field.sql} < 0)"):
                raise Doubt(f"{field.name} has negative figures, which may be money going the other way.")
        self._used.append(field)
        return field

    def aggregate(self) -> SqlTerm:
        """Write the sum or average of the column of numbers."""
        field = self.measure()
        if self.is_average:
            return SqlTerm(f"round(avg({field.sql}), 4)", f"average {field.name}", field)
        if self._rows.row_count > 1 and (self._is_lookup or field.stems & english.NOT_ADDITIVE):
            raise Doubt(f"Several rows match, and their {field.name} may not be meant to be added up.")
        return SqlTerm(f"sum({field.sql})", f"total {field.name}", field)

    def check_roles(self) -> None:
        """Raise Doubt if the question names a column or unit of time that the query makes no use of."""
        mentions = self._mentions
        if mentions.periods:
            self._used.append(self._rows.date_field())
        for at, fields in mentions.columns.items():
            field = self.identifier_at(at)
            names_rows = field is not None and self.is_unique(field)  # As "invoice" does in "the average invoice".
            if not names_rows and not any(field in self._used for field in fields):
                raise Doubt(f"It is not clear what to do with the column {fields[0].name}.")
        for at in mentions.time_units:
            is_of_period = at + 2 in mentions.periods or at + 1 in mentions.periods
            if not is_of_period and mentions.stem_at(at - 1) not in english.GROUPING | english.MOST | {"which", "what"}:
                raise Doubt(f"It is not clear which {mentions.stem_at(at)} is meant.")

    def _label_sql(self, field: Field) -> str:
        """Write a column of labels so that "North" and "NORTH." are one value, if it has such spellings."""
        about = f'column "{field.name}":'
        if any(notice.startswith(about) and "in spelling" in notice for notice in self._mentions.facts.sheet.notices):
            return f"rtrim(lower({field.sql}), '.')"
        return field.sql
