"""The compact tool."""

from docchat.tools.base import Result, tool


@tool(mcp=False, can_overlap=False)
def compact() -> Result:
    """Replace the chat history with a summary.

    It only asks for that. The turn that called it has the summary written, and puts it in place.

    >>> chat = groq("Hello.", "The user said hi.")
    >>> _ = chat.send_message("Hi")
    >>> chat.send_message("/compact"), len(chat.messages)
    ('The user said hi.', 1)
    """
    return Result(compacts=True)
