"""Typed tables kept on disk: one zip for each file, replaced whole, whose checksums reveal any damage."""

import hashlib
import json
import os
import tempfile
import time
import zipfile
from contextlib import suppress
from pathlib import Path

from docchat.tables.records import Sheet
from docchat.utils.dirs import make_private
from docchat.workspace import Entry

FORMAT = 3
"""Raise this whenever the same file would be read differently."""
KEPT_SECONDS = 30 * 86_400


class TableCache:
    """The kept tables of one file. A cache that is stale, damaged or read-only only costs time.

    >>> from docchat.tables.load.loader import convert
    >>> cache = TableCache(Path("cache"), entry := workspace.file("sales.csv"))
    >>> cache.store(convert(entry, Path()), Path())
    >>> cache.restore(Path("out"))[0].row_count, Path("out/t.parquet").exists()
    (2, True)
    >>> _ = cache.file.write_bytes(cache.file.read_bytes().replace(b"North", b"Forth"))
    >>> cache.restore(Path("out"))
    []
    """

    def __init__(self, folder: Path, entry: Entry) -> None:
        """Name the zip, and the stamp that it must bear."""
        self.file = folder / f"{hashlib.sha256(os.fsencode(entry.path)).hexdigest()[:32]}.zip"
        self._stamp = f"{FORMAT} {entry.version}".encode()

    def restore(self, scratch: Path) -> list[Sheet]:
        """Unpack the Parquet files and describe them, or return nothing."""
        with suppress(Exception), zipfile.ZipFile(self.file) as kept:  # Damage raises errors of many kinds.
            if kept.comment == self._stamp:
                sheets = [Sheet(*fields) for fields in json.loads(kept.read("sheets.json"))]
                kept.extractall(scratch, [f"{sheet.table}.parquet" for sheet in sheets])
                return sheets
        return []

    def store(self, sheets: list[Sheet], scratch: Path) -> None:
        """Keep the Parquet files of a scratch folder, and drop whatever was kept long ago."""
        with suppress(OSError):
            handle, draft = tempfile.mkstemp(".part", dir=make_private(self.file.parent))
            try:
                with open(handle, "wb") as file, zipfile.ZipFile(file, "w") as kept:
                    kept.comment = self._stamp
                    kept.writestr("sheets.json", json.dumps(sheets))
                    for sheet in sheets:
                        kept.write(scratch / f"{sheet.table}.parquet", f"{sheet.table}.parquet")
                os.replace(draft, self.file)
            finally:
                Path(draft).unlink(missing_ok=True)
            for other in self.file.parent.iterdir():
                if other.stat().st_mtime < time.time() - KEPT_SECONDS:
                    other.unlink()
