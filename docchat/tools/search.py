"""The search tool."""

from dataclasses import asdict
from typing import Annotated

from docchat.tokens import head
from docchat.tools.context import current
from docchat.tools.declare import Argument, require_safe, tool
from docchat.tools.result import Result


@tool
def search(query: Annotated[str, Argument("text")],
           path: Annotated[str | None, Argument("in", "file, folder or glob")] = None) -> Result:
    """Find the passages most relevant to some words.

    >>> print(search("termination notice").places[0])
    contracts/Acme MSA.txt:1-3
    """
    require_safe(path or ".")
    context = current()
    hits, notices = context.folder.index.search(query, path or ".", job=context.job)
    text = "\n".join(f"{hit.place} {' '.join(hit.text.split())}" for hit in hits)
    return Result(text, head(text, context.room - 100) or "no matches", notices=tuple(notices),
                  data=[asdict(hit) for hit in hits], places=dict(enumerate(hit.place for hit in hits)))
