"""What comes of trying a question on a sheet."""

from typing import NamedTuple


class SheetPlan(NamedTuple):
    """The query that answers a question, for the `table` tool, and a few words for what it computes.

    >>> from docchat.answers.sheets import plan_question
    >>> plan_question(folder, "total cost in the north").words
    'total cost, where region is North'
    """

    path: str
    sql: str
    words: str


class Unclear(NamedTuple):
    """A file that a question seems to be about, and a sentence on why no query can be written without guessing.

    >>> from docchat.answers.sheets import plan_question
    >>> plan_question(folder, "total cost in the west")
    Unclear(path='sales.csv', reason='No column, value or period matches "west".')
    """

    path: str
    reason: str


class Doubt(Exception):
    """Raised with a sentence wherever going on would be a guess.

    >>> str(Doubt("It has no column of dates."))
    'It has no column of dates.'
    """


class NoSum(Exception):
    """The question has a word such as "by" or "number", but asks for no figure to be worked out.

    >>> from docchat.answers.sheets import plan_question
    >>> plan_question(folder, "which sales were made by North?") is None
    True
    """


class NoRows(Doubt):
    """The sheet has no row of the kind asked about, so another sheet may answer instead.

    >>> isinstance(NoRows("No row matches."), Doubt)
    True
    """
