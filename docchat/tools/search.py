"""The search tool."""

from typing import Annotated

from docchat.tools.base import Argument, Result, require_safe, tool
from docchat.tools.context import DEFAULT_ROOM, current
from docchat.utils.tokens import estimate

# On a small budget, the results take about 900 tokens.
SMALL_ROOM = 1_000
PUBLIC_KEYS = ("path", "page", "line", "end_line", "text")


@tool(mcp=True)
def search(
    query: Annotated[str, Argument("text")], path: Annotated[str | None, Argument("in", "file, folder or glob")] = None
) -> Result:
    """Find the most relevant passages.

    >>> print(search("termination notices"))
    contracts/Acme MSA.txt:1-3
      Master services agreement Either party may terminate on ninety days' written notice.
    >>> result = search("shipping", "src")
    >>> print(result.for_model)
    [src/cart.py:1-2] def shipping
    def shipping(cents):
        return 0 if cents >= 5000 else 499
    >>> list(result.data[0]), search("giraffe").for_model
    (['path', 'page', 'line', 'end_line', 'text'], 'no matches')
    """
    require_safe(path or ".")
    from docchat.search.format import for_model, for_user

    context = current()
    hits, notices, asked = context.folder.index.search(query, path or ".", job=context.job)
    room = context.room if context.room > 2 * DEFAULT_ROOM else min(context.room, SMALL_ROOM)
    text, places = for_user(asked, hits)
    return Result(
        text,
        for_model(asked, hits, room - 100 - estimate("\n".join(notices))),
        notices=tuple(notices),
        data=[{key: getattr(hit, key) for key in PUBLIC_KEYS} for hit in hits],
        places=places,
    )
