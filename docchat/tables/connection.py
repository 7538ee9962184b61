"""DuckDB connections. Only the table worker imports this, because DuckDB is slow to load."""

import duckdb

from docchat.utils.limits import CORES

Connection = duckdb.DuckDBPyConnection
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
            "threads": CORES,
        }
    )
