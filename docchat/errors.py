"""The errors that docchat expects and explains."""


class DocchatError(Exception):
    """A failure whose message is one sentence fit to show. It names the cause and, if there is one, the cure.

    >>> print(DocchatError("notes.md: no such file."))
    notes.md: no such file.
    """


class Cancelled(Exception):
    """The user stopped the work. It is no DocchatError, so that handlers of failures let it pass.

    >>> isinstance(Cancelled(), DocchatError)
    False
    """


def explain(error: BaseException) -> str:
    """Turn any error into one line for the user.

    >>> explain(PermissionError(13, "Permission denied", "/home/a/notes.md"))
    'Permission denied.'
    >>> explain(KeyError("x"))
    "Unexpected KeyError: 'x'"
    """
    if isinstance(error, DocchatError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}."
    return f"Unexpected {type(error).__name__}: {error}"
