"""Finding passages: a keyword index, optional vectors, and the choice of sentences to quote."""

from docchat.search.index import Found, Index
from docchat.search.passages import Hit

__all__ = ["Found", "Hit", "Index"]
