"""The rows that a question is about, and the checks that adding them up would mean something."""

from docchat.answers.sheets import vocabulary as english
from docchat.answers.sheets.facts import FEW_VALUES, Field
from docchat.answers.sheets.mentions import WordTally
from docchat.answers.sheets.outcomes import Doubt, NoRows
from docchat.answers.sheets.vocabulary import days_of, months_of, period_kind, stems
from docchat.tables.sql import literal


class Selection:
    """The conditions that a question's values and period put on a sheet, in SQL and in words.

    >>> from docchat.answers.sheets import plan_question
    >>> _ = Path("bills.csv").write_text("Date,Kind,Cost\\n2024-03-05,Gas,10\\n2025-03-05,Gas,20\\n2025-04-05,Gas,5")
    >>> print(plan_question(folder, "total cost of gas in March 2025").sql)
    select sum("Cost") as "total Cost" from t where "Kind" = 'Gas' and "Date" between '2025-03-01' and '2025-03-31'
    >>> plan_question(folder, "total cost of gas in March").reason
    'It has March in more than one year: say which.'
    """

    def __init__(self, mentions: WordTally) -> None:
        """Write the conditions; raise Doubt if they are ambiguous or leave no row."""
        self._mentions, self._facts = mentions, mentions.facts
        self._conditions: list[str] = []
        self.words: list[str] = []
        self.filtered: list[Field] = []
        for field in self._facts.fields:
            values = [value for mention in mentions.values if mention.field is field for value in mention.values]
            if values:
                self._keep(field, list(dict.fromkeys(values)))
        if mentions.periods:
            self._keep_period()
        self.row_count: int = self.compute("count(*)")
        if not self.row_count:
            raise NoRows(f"It has no row where {' and '.join(self.words) or 'there should be some'}.")

    @property
    def sql(self) -> str:
        """The query's FROM and WHERE."""
        source = f"from {self._facts.sheet.table}"
        if self._conditions:
            return f"{source} where {' and '.join(self._conditions)}"
        return source

    def compute(self, aggregate: str) -> int:
        """Count something over the rows."""
        return int(self._facts.run(f"select {aggregate} {self.sql}")[0][0] or 0)

    def date_field(self) -> Field:
        """Choose the column that a period applies to: the one that is named, or the only one."""
        dates = self._facts.of_kind("date")
        named = [field for fields in self._mentions.columns.values() for field in fields if field.kind == "date"]
        # In "orders in March", "orders" names "Order date" as well as "Order ID".
        choices = named or dates
        if len(choices) > 1:
            raise Doubt(f"It has several dates ({', '.join(field.name for field in choices)}): say which.")
        return choices[0]

    def check(self, measure: Field | None, group: Field | None) -> None:
        """Raise Doubt if the rows mix things that the question's words do not tell apart."""
        notices = self._facts.sheet.notices
        if any("may be a total" in notice for notice in notices):
            raise Doubt("One of its rows may be a total, which would be counted twice.")
        if any("struck through" in notice for notice in notices):
            raise Doubt("Some of its rows are struck through, and may not be meant to count.")
        if any("a second table" in notice for notice in notices):
            raise Doubt("It seems to hold a second table, whose rows would be counted too.")
        if measure and any(notice.startswith(f'column "{measure.name}": mixes') for notice in notices):
            raise Doubt(f"{measure.name} mixes currencies, units or ways of writing numbers.")
        said = {word.stem for word in self._mentions.words}
        is_of_plans = self._facts.names & english.PLANNED and not (measure and "actual" in measure.stems)
        is_of_the_past = any(word.text.lower() in english.PAST_DEALINGS for word in self._mentions.words)
        if is_of_plans and is_of_the_past and not said & english.PLANNED and not self._facts.of_kind("date"):
            raise NoRows("It seems to hold plans, not what happened.")
        is_part_of_year = any(field.required & {"month", "quarter"} for field in self.filtered)
        units = [stems("unit")] if measure else []
        if measure and not measure.stems & english.NOT_MONEY:
            units.append(stems("currency"))
        for field in self._facts.of_kind("label"):
            if field is group or field in self.filtered:
                continue
            is_unit = field.required in units
            is_year = is_part_of_year and field.required == {"year"}
            if (is_unit or is_year) and self.compute(f"count(distinct {field.sql})") > 1:
                raise Doubt(f"The rows have more than one {field.name}: say which.")
            if len(field.values) <= FEW_VALUES:
                self._check_marks(field, measure is not None)

    def _check_marks(self, field: Field, is_measured: bool) -> None:
        """Raise Doubt if a column marks some of the rows as called off, unpaid, or money going the other way."""
        said = {word.stem for word in self._mentions.words}
        marks = set(english.CALLED_OFF) if is_measured else set()
        if is_measured and not said & english.PLANNED:
            marks |= english.PLANNED
        if "pay" in said:
            marks |= english.NOT_PAID
        if is_measured and not said & english.EARNING:
            marks |= english.MONEY_IN
        if is_measured and said & english.EARNING:
            marks |= english.MONEY_OUT
        for value in field.values:
            is_mark = bool(stems(value)) and stems(value) <= marks
            if is_mark and self.compute(f"count_if({field.sql} = {literal(value)})"):
                raise Doubt(f'Some rows have {field.name} "{value}": say which {field.name} counts.')

    def _keep(self, field: Field, values: list[str]) -> None:
        """Keep the rows that have one of some values in a column."""
        written = [literal(value) for value in values] if field.is_text else values
        if len(values) == 1:
            self._conditions.append(f"{field.sql} = {written[0]}")
        else:
            self._conditions.append(f"{field.sql} in ({', '.join(written)})")
        self.words.append(f"{field.name} is {' or '.join(values)}")
        self.filtered.append(field)

    def _keep_period(self) -> None:
        """Keep the rows of one month, quarter or year. A month or quarter with no year must occur in only one."""
        said = [self._mentions.words[at].stem for at in self._mentions.periods]
        years = [int(stem) for stem in said if period_kind(stem) == "year"]
        parts = [stem for stem in said if period_kind(stem) != "year"]
        if len(years) > 1 or len(parts) > 1:
            raise Doubt("It can be asked about one month, quarter or year at a time.")
        part = "".join(parts)
        field = self.date_field()
        if not years:
            first, last = months_of(part)
            within = f"month({field.sql}) between {first} and {last}"
            query = f"select distinct year({field.sql}) from {self._facts.sheet.table} where {within} limit 2"
            years = [year for (year,) in self._facts.run(query)]
        if not years:
            raise NoRows(f"It has no row in {part.title()}.")
        if len(years) > 1:
            raise Doubt(f"It has {part.title()} in more than one year: say which.")
        first_day, last_day = days_of(years[0], part)
        day = field.sql
        if self._facts.sheet.columns[field.name] == "TIMESTAMP":
            day += "::date"  # Or the last day would end at midnight.
        self._conditions.append(f"{day} between '{first_day}' and '{last_day}'")
        self.words.append(f"{field.name} is from {first_day} to {last_day}")
