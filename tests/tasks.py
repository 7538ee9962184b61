"""Tasks that misbehave in a worker, for the tests of its limits."""

import os
import re
import sys
import time

from docchat.errors import DocchatError

held = []


def hold(task, megabytes, seconds=0):
    """Keep memory in use, say so, and wait."""
    held.append(b"x" * (megabytes << 20))
    task.send("holding")
    time.sleep(seconds)


def beat(task, times, seconds):
    """Send a message and progress now and then."""
    for done in range(times):
        time.sleep(seconds)
        task.send(done)
        task.progress("beating", done, times)


def spin(task):
    """Stay inside native code for ever, where no other thread of the process can run."""
    task.send(os.getpid())
    re.match("(a+)+b", "a" * 100)


def meddle(task):
    """Print, read stdin, and tell what the process can see."""
    print("noise", flush=True)
    return sys.stdin.read(), dict(os.environ), sys.path


def abort(task):
    """Fall over as a native library does."""
    os.abort()


def refuse(task):
    """Fail with a sentence."""
    raise DocchatError("No such sheet.")


def stall(task, *arguments):
    """Do nothing for a long time."""
    time.sleep(600)
