"""Column: how the cells of one column are read, and the pieces of SQL that every kind of column is made of."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from docchat.tables.infer.numbers import BLANKS, NARROW, TO_NARROW, WIDE
from docchat.tables.infer.shapes import Shape
from docchat.tables.sql import NUMERIC_TYPES, literal, matching


@dataclass
class Column:
    """How one column is read. If it `may_misfit`, some cells could come out as NULL though they are filled.

    >>> cost = table_samples.column("cost", "1,5", "2,25")
    >>> cost.type, cost.sql, cost.may_misfit
    ('DECIMAL(38,2)', "try_cast(replace(c0, ',', '.') as DECIMAL(38,2))", False)
    """

    type: str
    sql: str
    notices: list[str] = field(default_factory=list)
    may_misfit: bool = False
    order: str = ""
    """The order of day and month, if the column's own dates settle it."""

    @property
    def is_numeric(self) -> bool:
        """Whether it can be added up."""
        return self.type.startswith(NUMERIC_TYPES)


def as_text(cell: str) -> str:
    r"""Write the SQL that trims a cell and gives its accents and spaces one form.

    >>> table_samples.grid("name", " Zoe\u0308\xa0B ").compute(as_text("c0"))
    ['Zoë B']
    """
    tidy = f"nullif(trim(nfc_normalize(replace({cell}, '\xa0', ' ')), {literal(BLANKS)}), '')"
    # Tidying is slow, and ASCII with no space at either end needs none.
    is_tidy = [
        f"strlen({cell}) = length({cell})",
        f"{cell} >= '!'",
        *(f"not suffix({cell}, '{blank}')" for blank in " \t\n"),
    ]
    return f"case when {' and '.join(is_tidy)} then {cell} else {tidy} end"


def converted(type: str, cell: str, shapes: list[Shape], readings: Iterable[tuple[Shape, str]]) -> Column:
    """Join the SQL for each shape into one expression, which tests no pattern if all are read alike.

    >>> print(converted("BIGINT", "c0", shapes := [Shape("1"), Shape("x")], [(shapes[0], "c0")]).sql)
    try_cast(case when regexp_full_match(c0, '[1-9]') then c0 end as BIGINT)
    """
    patterns: dict[str, list[str]] = {}
    for shape, sql in readings:
        patterns.setdefault(sql, []).append(shape.pattern)
    read = sum(map(len, patterns.values()))
    cases = [f"when {matching(cell, alike)} then {sql}" for sql, alike in patterns.items()]
    if read < len(shapes):
        sql = f"case {' '.join(cases)} end"
    elif len(cases) > 1:
        sql = f"case {' '.join(cases[1:])} else {next(iter(patterns))} end"  # The commonest needs no test.
    else:
        sql = next(iter(patterns))
    filled = sum(shape.kind != "blank" for shape in shapes)
    return Column(type, f"try_cast({sql} as {type})", may_misfit=read < filled)


def narrowed(cell: str, shape: Shape) -> str:
    """Write the SQL that gives a cell ASCII digits and signs, if its shape has others.

    >>> narrowed("c0", Shape("12")), narrowed("c0", Shape("−12"))[:12]
    ('c0', 'translate(c0')
    """
    is_narrow = shape.example.translate(TO_NARROW) == shape.example
    return cell if is_narrow else f"translate({cell}, '{WIDE}', '{NARROW}')"
