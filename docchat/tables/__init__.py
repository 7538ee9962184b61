"""Tables as people save them, turned into typed columns, and read-only SQL over those."""

from docchat.tables.records import TABLE_SUFFIXES
from docchat.tables.service import Tables

__all__ = ["TABLE_SUFFIXES", "Tables"]
