"""The compact tool."""

from docchat.tools.base import tool
from docchat.tools.context import current
from docchat.tools.result import Result


@tool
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
