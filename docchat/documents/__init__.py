"""One text view of every file, shared by all tools, so that a page or line means the same everywhere."""

from docchat.documents.document import Document, Unreadable, Window
from docchat.documents.library import Library

__all__ = ["Window", "Document", "Library", "Unreadable"]
