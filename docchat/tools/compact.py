"""The compact tool."""

from docchat.tools.base import Result, tool
from docchat.tools.context import current


@tool(mcp=False, can_overlap=False)
def compact() -> Result:
    """Replace the chat history with a summary.

    >>> chat = groq("Hello.", "The user said hi.")
    >>> _ = chat.send_message("Hi")
    >>> chat.send_message("/compact"), len(chat.messages)
    ('The user said hi.', 1)
    >>> print(compact())
    There is no conversation to compact.
    """
    summarise = current().summarise
    if summarise is None:
        return Result(error="There is no conversation to compact.")
    summary = summarise()
    return Result(summary, summary=summary)
