"""Text made safe to put in a statement."""

from collections.abc import Iterable

NUMERIC_TYPES = ("BIGINT", "DECIMAL", "DOUBLE")


def literal(text: object) -> str:
    """Quote a string.

    >>> print(literal("O'Brien"))
    'O''Brien'
    """
    return "'" + str(text).replace("'", "''") + "'"


def identifier(name: str) -> str:
    """Quote a name.

    >>> print(identifier('5" pipe'))
    "5"" pipe"
    """
    return '"' + name.replace('"', '""') + '"'


def as_typed(name: str) -> str:
    """Write a name as a person would type it, in quotation marks only if it needs them.

    >>> print(as_typed("cost"), as_typed("unit cost"))
    cost "unit cost"
    """
    return name if name.isidentifier() else identifier(name)


def matching(cell: str, patterns: Iterable[str]) -> str:
    """Write the test of whether all of a cell matches one of some patterns.

    >>> print(matching("c0", ["a+", "b"]))
    regexp_full_match(c0, 'a+|b')
    """
    return f"regexp_full_match({cell}, {literal('|'.join(patterns))})"
