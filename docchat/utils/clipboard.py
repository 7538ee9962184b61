"""The system's clipboard."""


def copy_to_system(text: str) -> bool:
    """Put text on this machine's clipboard, and tell whether it has one.

    >>> copy_to_system("ninety days"), clipboard
    (True, ['ninety days'])
    """
    import pyperclip

    try:
        pyperclip.copy(text)
    except (pyperclip.PyperclipException, OSError):
        return False
    return True
