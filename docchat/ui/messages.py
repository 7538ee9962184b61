"""The messages that panes and screens post up to the app, and the things that a user can open."""

from collections.abc import Sequence
from dataclasses import dataclass

from textual.message import Message

from docchat.events import Output
from docchat.places import Citation, Place


@dataclass(frozen=True)
class Printout:
    """Text that opens in the pager: a command's whole output, or a trace row's detail."""

    title: str
    output: Output
    query: str = ""
    """For a search's passages: the words to highlight."""
    rows: Sequence[Output] = ()
    """For a table that comes a row at a time: its heading and rows so far."""


@dataclass(frozen=True)
class Finding:
    """A place that /diagnose wants changed, which opens in the editor."""

    place: Place


@dataclass(frozen=True)
class UnsavedEdit:
    """An editor's text that is not on disk. `base` is the digest of the file that it was made from."""

    path: str
    text: str
    line: int
    base: str


Target = Place | Citation | Printout | Finding | UnsavedEdit


@dataclass
class SendAsked(Message):
    """The user wants this question or command carried out."""

    text: str


@dataclass
class OpenAsked(Message):
    """The user wants to see this."""

    target: Target


@dataclass
class CopyAsked(Message):
    """The user wants this text on the clipboard. `what` names it, as in "4 cells"."""

    text: str
    what: str


@dataclass
class SourceMarked(Message):
    """The user stepped to this source, so a viewer that is open beside the chat should follow."""

    target: Place | Citation


@dataclass
class EditAsked(Message):
    """The user wants to edit a file, from this line."""

    path: str
    line: int


def command_for(name: str, path: str) -> SendAsked:
    """Ask for a command on a file. A command's line would lose spaces at the path's ends, so such a path is quoted.

    >>> command_for("cat", "Bob's [final].txt").text, command_for("run", "draft ").text
    ("/cat Bob's [final].txt", '/run "draft "')
    """
    if path != path.strip():
        path = f'"{path}"'
    return SendAsked(f"/{name} {path}")
