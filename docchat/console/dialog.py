"""Questions to the user in line mode: yes or no, numbered lists, and a key that is not echoed."""

import getpass
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from docchat.console.printer import CLEAR_LINE
from docchat.setup.dialog import Alternative
from docchat.utils.text import clean

MOST_ROWS = 30


class LineDialog:
    """Asks on stderr and reads stdin, past readline, so that no answer joins the input history.

    >>> typed("7", "2"); run(LineDialog().pick("Which?", [Alternative("a", "Groq"), Alternative("b", "Ollama")]))
    'b'
    >>> typed("gsk_sample"); run(LineDialog().ask("Your key", is_secret=True))
    'gsk_sample'
    """

    async def pick(self, title: str, rows: Sequence[Alternative], note: str = "") -> str | None:
        """Take a row's number or name. Enter takes the first, and q, Ctrl+C or Ctrl+D backs out."""
        shown = rows[:MOST_ROWS]
        width = max(len(row.label) for row in shown)
        _say(note, title, *(f"{at:3}. {row.label:{width}}  {row.remark}" for at, row in enumerate(shown, 1)))
        if len(rows) > len(shown):
            _say(f"     and {len(rows) - len(shown)} more; any name works")
        values = {"": rows[0].value}
        for number, row in enumerate(rows, 1):
            values |= dict.fromkeys((str(number), row.value.lower(), row.label.lower()), row.value)
        while True:
            line = _read("Number (Enter for 1, q to go back): ", is_secret=False)
            if line is None or line.lower() == "q":
                return None
            if line.lower() in values:
                return values[line.lower()]

    async def ask(self, title: str, note: str = "", is_secret: bool = False) -> str | None:
        """Take one line."""
        _say(note)
        return _read(f"{title} (not shown): " if is_secret else f"{title}: ", is_secret)


async def confirm(question: str) -> bool:
    """Ask yes or no on the terminal; anything but yes is no.

    >>> typed("y"); run(confirm("Replace a.md?"))
    True
    """
    _say()
    return (_read(f"{question} [y/N] ", is_secret=False) or "").lower() in ("y", "yes")


def _say(*lines: str) -> None:
    """Print the lines that are not empty, over any progress line."""
    if sys.stderr.isatty():
        print(CLEAR_LINE, end="", file=sys.stderr)
    for line in filter(None, lines):
        print(clean(line).rstrip(), file=sys.stderr, flush=True)


def _read(prompt: str, is_secret: bool) -> str | None:
    """Read a line, or None at Ctrl+C or the end of input."""
    try:
        with _interruptible():
            if is_secret and sys.stdin.isatty():
                return getpass.getpass(clean(prompt), sys.stderr).strip()
            print(clean(prompt), end="", file=sys.stderr, flush=True)
            if line := sys.stdin.readline():
                return line.strip()
    except (EOFError, KeyboardInterrupt):
        pass
    print(file=sys.stderr)
    return None


@contextmanager
def _interruptible() -> Iterator[None]:
    """Let Ctrl+C stop a blocking read. The event loop's own handler would wait until the read had ended."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
