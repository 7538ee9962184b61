"""Events as the JSON records of format version 1. Released records must load for ever.

A field may be added to a record if its event has a default for it, which older records then get.
"""

from collections.abc import Iterable
from dataclasses import fields, replace
from typing import Any

from docchat.events import (
    Asked,
    CellAnswer,
    Event,
    Mark,
    Notice,
    Output,
    Replied,
    Text,
    ToolFinished,
    ToolStarted,
    TurnEnded,
    TypedTable,
)
from docchat.places import Citation, Place
from docchat.tables.plain_table import spell

MOST_SAVED_CHARACTERS = 100_000
"""Of a table's rows."""
_KINDS: dict[str, tuple[type[Event], tuple[str, ...]]] = {
    "asked": (Asked, ("text",)),
    "text": (Text, ("text",)),
    "replied": (Replied, ("text", "citations", "web", "match", "unsupported", "unsupported_spans", "stage")),
    "output": (Output, ("text", "style", "places", "source", "cells", "answers", "tables", "marks")),
    "tool_started": (ToolStarted, ("id", "name", "arguments", "by", "command", "is_quote_mode")),
    "tool_finished": (ToolFinished, ("id", "sent", "error", "seconds")),
    "notice": (Notice, ("text", "kind")),
    "ended": (TurnEnded, ("error", "cancelled", "is_error_shown")),
}


def to_record(event: Event) -> dict[str, Any] | None:
    """Give an event's record, if it is a kind that is saved; places and citations stay for `plain`.

    >>> to_record(Asked("Hi"))
    {'type': 'asked', 'text': 'Hi'}
    """
    for name, (kind, saved) in _KINDS.items():
        if type(event) is kind:
            return {"type": name} | {field: getattr(event, field) for field in saved}
    return None


def plain(value: Place | Citation | CellAnswer | TypedTable) -> dict[str, Any]:
    """Turn what JSON cannot hold into what it can.

    >>> plain(Place("a.pdf", 3))
    {'path': 'a.pdf', 'page': 3, 'line': None, 'end_line': None, 'quote': None}
    """
    if isinstance(value, TypedTable):
        value = _saved_part(value)
    saved = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, Citation) and not value.query:
        del saved["query"], saved["result"]  # Without them, the first release can still read the citation.
    return saved


def _saved_part(table: TypedTable) -> TypedTable:
    """Give a table's first rows, with their values as text.

    >>> saved = _saved_part(TypedTable(("n",), ("number",), [[10_000]] * 90_000)); saved.rows[0], saved.is_partial
    (['10000'], True)
    """
    rows: list[list[str]] = []
    size = 0
    for row in table.rows:
        spelled = [spell(value) for value in row]
        size += len(" ".join(spelled)) + 1
        if size > MOST_SAVED_CHARACTERS:
            return replace(table, rows=rows, is_partial=True)
        rows.append(spelled)
    return replace(table, rows=rows)


def _citations(saved: Iterable[Any]) -> tuple[Citation, ...]:
    """Rebuild citations.

    >>> _citations([{"place": {"path": "a.md"}, "status": "unquoted"}])[0].place.path
    'a.md'
    """
    return tuple(Citation(**each | {"place": Place(**each["place"])}) for each in saved)


def from_record(record: dict[str, Any]) -> Event:
    """Rebuild an event. A record that is none raises whatever error its shape leads to.

    >>> from_record({"type": "output", "text": "a.md", "places": {"0": {"path": "a.md"}}}).places[0].path
    'a.md'
    """
    kind, saved = _KINDS[record["type"]]
    values: dict[str, Any] = {
        field: tuple(value) if isinstance(value, list) else value for field, value in record.items() if field in saved
    }
    if "places" in values:
        values["places"] = {int(row): Place(**place) for row, place in values["places"].items()}
    if "marks" in values:
        values["marks"] = {int(row): tuple(Mark(*mark) for mark in marks) for row, marks in values["marks"].items()}
    if values.get("source"):
        values["source"] = Place(**values["source"])
    if "citations" in values:
        values["citations"] = _citations(values["citations"])
    if "answers" in values:
        values["answers"] = tuple(
            CellAnswer(**each | {"citations": _citations(each["citations"])}) for each in values["answers"]
        )
    if "tables" in values:
        values["tables"] = tuple(
            TypedTable(**each | {"columns": tuple(each["columns"]), "kinds": tuple(each["kinds"])})
            for each in values["tables"]
        )
    if "web" in values:
        values["web"] = tuple((title, url) for title, url in values["web"])
    if "unsupported_spans" in values:
        values["unsupported_spans"] = tuple((start, end) for start, end in values["unsupported_spans"])
    return kind(**values)
