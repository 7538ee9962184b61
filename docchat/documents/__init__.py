"""One text view of every file, shared by all tools, so that a page or line means the same everywhere."""

from docchat.documents.document import Block, Document, Unreadable
from docchat.documents.library import Library

__all__ = ["Block", "Document", "Library", "Unreadable"]
