"""Files that only stand in for a document: a cloud drive's placeholders and links, and an editor's lock files."""

import os
import re
import sys

MARKS_PLACEHOLDERS = sys.platform in ("win32", "darwin")
"""Whether any file here may be a placeholder, which only its status tells and which opening it would download."""
LOCK_FILE = "lock file"
NOT_DOWNLOADED = "not downloaded"
CLOUD_LINK = "link to a cloud document"
LARGEST_STAND_IN = 4_096
_LINKS = ("gdoc", "gsheet", "gslides", "gdraw", "gform", "gtable", "gsite", "gmap", "gjam", "paper", "papert")
STAND_IN_STARTS = ("~$", ".")
STAND_IN_ENDINGS = tuple(f".{kind}" for kind in _LINKS)
_NAME = re.compile(
    rf"""(?P<lock> ~\$.+ | \.~lock\..+\# )$
      | \.(?P<icloud>.+)\.icloud$
      | .+\.(?P<link>{"|".join(_LINKS)})$""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)

_WINDOWS_OFFLINE, _WINDOWS_RECALL_ON_OPEN, _WINDOWS_RECALL_ON_ACCESS = 0x1000, 0x40000, 0x400000
_MACOS_DATALESS = 0x40000000


def is_placeholder(status: os.stat_result) -> bool:
    """Tell whether Windows or macOS marks a file's content as being only in OneDrive, iCloud, Dropbox or the like.

    >>> is_placeholder(os.stat("notes.md"))
    False
    """
    elsewhere = _WINDOWS_OFFLINE | _WINDOWS_RECALL_ON_OPEN | _WINDOWS_RECALL_ON_ACCESS
    return bool(
        getattr(status, "st_file_attributes", 0) & elsewhere or getattr(status, "st_flags", 0) & _MACOS_DATALESS
    )


def stand_in(name: str, status: os.stat_result) -> str | None:
    """Say what a file is, if it only stands in for a document. Nothing is opened.

    >>> [stand_in(name, os.stat("notes.md")) for name in ("~$Pay.xlsx", ".Lease.pdf.icloud", "Plan.gdoc", "a.pdf")]
    ['lock file', 'not downloaded', 'link to a cloud document', None]
    """
    found = _NAME.match(name)
    # A large file is a real document that happens to have such a name.
    if found and status.st_size <= LARGEST_STAND_IN:
        return {"lock": LOCK_FILE, "icloud": NOT_DOWNLOADED, "link": CLOUD_LINK}[str(found.lastgroup)]
    if is_placeholder(status):
        return NOT_DOWNLOADED
    return None
