"""Typed tables kept on disk: one zip of Parquet files for each file, whose checksums reveal any damage."""

import zipfile
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from docchat.cache.store import DiskStore
from docchat.tables.records import Sheet
from docchat.workspace import Entry

FORMAT = 5
"""Raise this whenever the same file would be read differently."""


class TableCache:
    """The kept tables of one file. A cache that is stale, damaged or read-only only costs time.

    >>> from docchat.tables.load.loader import convert
    >>> cache = TableCache(workspace.root, entry := workspace.file("sales.csv"))
    >>> cache.store(convert(entry, Path()), Path())
    >>> cache.restore(Path("out"))[0].row_count, Path("out/t.parquet").exists()
    (2, True)
    """

    def __init__(self, root: Path, entry: Entry) -> None:
        """Name the store and the file."""
        self._store, self._entry = DiskStore(root, "tables", FORMAT), entry

    def restore(self, scratch: Path) -> list[Sheet]:
        """Unpack the Parquet files and describe them, or return nothing."""
        if item := self._store.get(self._entry):
            with suppress(Exception), zipfile.ZipFile(item.file) as kept:  # Damage raises errors of many kinds.
                sheets = [Sheet(*fields) for fields in item.facts]
                kept.extractall(scratch, [f"{sheet.table}.parquet" for sheet in sheets])
                return sheets
        return []

    def store(self, sheets: list[Sheet], scratch: Path) -> None:
        """Keep the Parquet files of a scratch folder."""

        def write_zip(file: BinaryIO) -> None:
            """Add each table. A zip is read from its end, so the item's header before it does no harm."""
            with zipfile.ZipFile(file, "w") as kept:
                for sheet in sheets:
                    kept.write(scratch / f"{sheet.table}.parquet", f"{sheet.table}.parquet")

        self._store.put(self._entry, sheets, write_zip)
