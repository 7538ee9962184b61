"""DuckDB connections, and text made safe to put in a statement."""

import os
from collections.abc import Iterable

import duckdb

Connection = duckdb.DuckDBPyConnection
MOST_THREADS = 4
GIGABYTES = 2


def connect(spill_folder: str = "") -> Connection:
    """Open an empty database that never fetches an extension, and has no user's path among its settings.

    >>> connect().sql("select current_setting('secret_directory')").fetchall()
    [('none',)]
    """
    return duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "home_directory": "none",
            "secret_directory": "none",
            "temp_directory": spill_folder,
            "memory_limit": f"{GIGABYTES}GB",
            "threads": min(MOST_THREADS, os.cpu_count() or 1),
        }
    )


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


def matching(cell: str, patterns: Iterable[str]) -> str:
    """Write the test of whether all of a cell matches one of some patterns.

    >>> print(matching("c0", ["a+", "b"]))
    regexp_full_match(c0, 'a+|b')
    """
    return f"regexp_full_match({cell}, {literal('|'.join(patterns))})"
