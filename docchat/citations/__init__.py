"""Citations: finding them in an answer, checking them against the files, and listing them."""

from docchat.citations.checker import check, check_all
from docchat.citations.sources import SYMBOLS, mark, number, source_lines
from docchat.citations.syntax import Mention, find, write

__all__ = ["SYMBOLS", "Mention", "check", "check_all", "find", "mark", "number", "source_lines", "write"]
