"""The web_search tool, the only place that reaches the search library."""

from typing import Annotated

from docchat.tools.base import Argument, Result, tool
from docchat.tools.context import current
from docchat.utils.text import one_line
from docchat.utils.tokens import head

RESULTS = 5
LONGEST_QUERY = 400
LONGEST_FIELD = 400
LONGEST_ERROR = 120
MOST_TOKENS = 700


@tool(mcp=False)
def web_search(query: Annotated[str, Argument("text")]) -> Result:
    """Search the web.

    >>> web.results = [{"title": "Tides", "href": "https://example.org/tides", "body": "Twice a day."}]
    >>> print(web_search("tides"))
    Tides
    https://example.org/tides
    Twice a day.
    >>> web.results = []
    >>> print(web_search("tides"))
    The web search found nothing or was throttled (No results found.)
    """
    from ddgs import DDGS
    from ddgs.exceptions import DDGSException

    try:
        found = DDGS().text(query[:LONGEST_QUERY], max_results=RESULTS)
    except DDGSException as error:
        return Result(error=f"The web search found nothing or was throttled ({one_line(str(error), LONGEST_ERROR)})")
    pages = [{key: one_line(page.get(key) or "", LONGEST_FIELD) for key in ("title", "href", "body")} for page in found]
    text = "\n\n".join("\n".join(page.values()) for page in pages)
    titles = {page["href"]: page["title"] for page in pages}
    return Result(text, head(text, min(MOST_TOKENS, current().room)), data=pages, web_pages=titles)
