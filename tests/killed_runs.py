"""Runs line mode 50 times, each with a data folder of its own and a SIGKILL at a random step."""

import io
import os
import random
import signal
import sys

from docchat.agent.turn import Turn
from docchat.cli import main
from docchat.conversations.journal import Journal
from docchat.providers.stream import StreamParser


def die_after(steps):
    """Kill this process after so many events, writes and lines of a reply."""

    def counted(method):
        """Count a method's calls."""

        def wrapper(*arguments):
            """Die, or go on."""
            nonlocal steps
            if (steps := steps - 1) == 0:
                os.kill(os.getpid(), signal.SIGKILL)
            return method(*arguments)

        return wrapper

    Turn.emit, Journal._write, StreamParser.feed = map(counted, (Turn.emit, Journal._write, StreamParser.feed))


def ask(folder, name, questions):
    """Pipe questions into line mode."""
    os.environ["XDG_DATA_HOME"] = f"{folder}/{name}"
    sys.stdin = io.StringIO("".join(f"question {name}.{turn}\n" for turn in range(questions)))
    with open(f"{folder}/{name}.out", "w") as sys.stdout:
        main(["--json"])


if __name__ == "__main__":
    chance = random.Random(7)
    ask(sys.argv[1], "imports", 1)
    for number in range(50):
        steps = chance.randrange(1, 130)
        if not (child := os.fork()):
            die_after(steps)
            ask(sys.argv[1], number, 9)
            os._exit(0)
        print(os.waitpid(child, 0)[1], file=sys.__stdout__, flush=True)
