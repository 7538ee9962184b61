"""How setup puts questions to the user. Line mode and the app each supply one."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol


class Alternative(NamedTuple):
    """One row of a list to pick from."""

    value: str
    label: str
    remark: str = ""


class Dialog(Protocol):
    """Two kinds of question. Each gives None when the user backs out, and shows its `note` first."""

    async def pick(self, title: str, rows: Sequence[Alternative], note: str = "") -> str | None:
        """Give the value of the row that the user picks."""

    async def ask(self, title: str, note: str = "", is_secret: bool = False) -> str | None:
        """Give the line that the user types. A secret is never shown, and never kept in a history."""
