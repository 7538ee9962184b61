"""From a question whose words are all accounted for to the one query that it can mean."""

from typing import NamedTuple

from docchat.answers.sheets import vocabulary as english
from docchat.answers.sheets.facts import Field
from docchat.answers.sheets.measure import named_measure
from docchat.answers.sheets.mentions import WordTally
from docchat.answers.sheets.outcomes import Doubt, NoSum, SheetPlan
from docchat.answers.sheets.selection import Selection
from docchat.answers.sheets.terms import SqlTerm, Terms

_ONE_AT_A_TIME = "It can be asked for one largest or smallest at a time."


class Phrasing(NamedTuple):
    """What a question's phrasing asks for. A lookup ("how much is…") wants one row; "top 3" wants three places.

    >>> from docchat.answers.sheets import plan_question
    >>> plan_question(folder, "top 2 regions by cost").words
    'the 2 rows with the largest cost'
    """

    is_lookup: bool = False
    places: int = 1


class QueryWriter:
    """Writes a summary (a sum, count or average) or an extreme (a largest or smallest, with any that tie).

    >>> from docchat.answers.sheets import plan_question
    >>> for question in ("which region has the highest total cost?", "cost by region", "lowest cost"):
    ...     print(plan_question(folder, question).words)
    the region with the largest total cost
    total cost by region
    the row with the smallest cost
    """

    def __init__(self, mentions: WordTally, form: Phrasing) -> None:
        """Choose the rows; raise Doubt if that cannot be done."""
        self._mentions, self._places = mentions, form.places
        self._rows = Selection(mentions)
        self._terms = Terms(mentions, self._rows, form.is_lookup)

    def write(self) -> SheetPlan:
        """Write the plan, or raise Doubt."""
        mentions = self._mentions
        cheapest = [at for at in mentions.money if mentions.stem_at(at) == "cheapest"]
        extremes = mentions.find(english.LARGEST | english.SMALLEST) + cheapest
        if len(extremes) > 1:
            raise Doubt(_ONE_AT_A_TIME)
        if extremes:
            sql, words = self._extreme(extremes[0])
        else:
            sql, words = self._summary()
        self._terms.check_roles()
        if self._rows.words:
            words += f", where {' and '.join(self._rows.words)}"
        return SheetPlan(mentions.facts.path, sql, words)

    def _summary(self) -> tuple[str, str]:
        """Write a sum, count or average, of all the rows or of each group."""
        mentions = self._mentions
        grouping = mentions.find(english.GROUPING)
        groups = [group for at in grouping if (group := self._terms.group_after(at))]
        if not groups and any(mentions.stem_at(at) != "by" for at in grouping):
            raise Doubt("It is not clear what to group the rows by.")
        is_asked = mentions.find(english.SUM | english.COUNT | english.AVERAGE)
        if not is_asked and (mentions.find(english.stems("which who list")) or (not groups and mentions.names)):
            raise NoSum
        counting = mentions.find(english.COUNT)
        if counting and mentions.find(english.SUM - {"total", "altogeth", "overal"}):
            raise Doubt("It can be asked for one figure at a time.")
        figure = self._terms.count(counting[0]) if counting else self._terms.aggregate()
        is_per = any(mentions.stem_at(at) in ("per", "each") for at in grouping) or bool(mentions.time_units)
        if self._terms.is_average and (counting or is_per) and not _is_a_level(figure.field):
            raise Doubt("That could be an average of rows or an average of totals.")
        if len({group.sql for group in groups}) > 1:
            raise Doubt("It can be grouped by one column at a time.")
        self._rows.check(figure.field, groups[0].field if groups else None)
        if not groups:
            return f"select {figure.selected} {self._rows.sql}", figure.words
        order = "1" if mentions.time_units else "2 desc, 1"
        sql = f"select {groups[0].selected}, {figure.selected} {self._rows.sql} group by 1 order by {order}"
        return sql, f"{figure.words} by {groups[0].words}"

    def _extreme(self, at: int) -> tuple[str, str]:
        """Write a largest or smallest, of single rows or of the figures of groups."""
        mentions, terms = self._mentions, self._terms
        size, order = "largest", "desc"
        if mentions.stem_at(at) in english.SMALLEST:
            size, order = "smallest", "asc"
        if mentions.find(english.GROUPING - {"by"}):
            raise Doubt(_ONE_AT_A_TIME)
        if mentions.stem_at(at) in english.LIMITS and named_measure(mentions) is None:
            raise NoSum
        group = terms.asked_group() or terms.group_after(at, but_rows=True)
        figure = self._figure_of_each(group, at) if group else None
        if group and figure:
            self._rows.check(figure.field, group.field)
            sql = f"select {group.selected}, {figure.selected} {self._rows.sql} group by 1"
            chosen = group.words if self._places == 1 else f"{self._places} values of {group.words}"
            return f"{sql} {self._best(figure.sql, order)}", f"the {chosen} with the {size} {figure.words}"
        field = terms.measure()
        if terms.is_average or mentions.find(english.SUM - {"much"} - field.stems):
            raise Doubt("It is not clear what to group the rows by.")
        self._rows.check(field, None)
        chosen = "row" if self._places == 1 else f"{self._places} rows"
        return f"select * {self._rows.sql} {self._best(field.sql, order)}", f"the {chosen} with the {size} {field.name}"

    def _best(self, figure: str, order: str) -> str:
        """Write the clause that keeps the first places, with whatever ties for them."""
        ranking = f"order by {figure} {order}"
        if self._places == 1:
            return f"qualify rank() over ({ranking}) = 1"
        return f"qualify rank() over ({ranking}) <= {self._places} {ranking}"

    def _figure_of_each(self, group: SqlTerm, at: int) -> SqlTerm | None:
        """Give what "which X has the most Y" compares among the Xs, or None if it asks for the X of one row."""
        mentions, terms = self._mentions, self._terms
        noun = terms.noun_after(at)
        if mentions.stem_at(noun) in english.COUNT:
            return terms.count(noun)
        if mentions.stem_at(at) in english.MOST | english.FEWEST and terms.is_countable(noun, group):
            return terms.count(at)
        if terms.is_average or mentions.find(english.SUM):
            return terms.aggregate()
        has_one_row_each = group.field is not None and terms.is_unique(group.field)
        if has_one_row_each or self._is_one_thing(noun, group):
            return None
        is_priced = any(mentions.stem_at(place) in english.PRICED for place in mentions.money)
        if is_priced or _is_a_level(terms.measure()):
            raise Doubt(f"That could be one row or the total for each {group.words}.")
        return terms.aggregate()

    def _is_one_thing(self, noun: int, group: SqlTerm) -> bool:
        """Tell whether the word at a place is one row's worth: "the largest invoice", but not "the largest sales"."""
        mentions = self._mentions
        if noun >= len(mentions.words) or mentions.words[noun].text.lower() != mentions.words[noun].singular:
            return False
        if noun in mentions.names or mentions.words[noun].singular in ("sale", "expense", "payment"):
            return True
        field = self._terms.identifier_at(noun)
        return field is not None and group.field not in mentions.columns[noun] and self._terms.is_unique(field)


def _is_a_level(field: Field | None) -> bool:
    """Tell whether a column is compared row by row, like a price or salary, rather than mounting up.

    >>> _is_a_level(Field.of("Unit price", "BIGINT")), _is_a_level(Field.of("Hours", "BIGINT"))
    (True, False)
    """
    return field is not None and bool(field.stems & (english.NOT_ADDITIVE | english.stems("salary wage")))
