"""The command in a real terminal, beside the floor: python -m benchmarks.app [launch | answer | stream | models]."""

import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import pexpect
import psutil

from benchmarks.corpora import copy_sources, write_files
from benchmarks.grep import seconds
from docchat.conversations import catalogue
from docchat.conversations.journal import Journal
from docchat.events import Asked, Replied, Text, TurnEnded
from docchat.models.catalogue import missing
from docchat.utils.dirs import home
from tests.fake_server import KEY, FakeServer
from tests.terminal import CHAT

ROUNDS = 7
CLEAR_INPUT = "\x15"
EARLIER = 200
MODELS = home("cache") / "models"
"""The user's own, which `chat --index` fetches."""
QUESTIONS = (
    "What happens when a lock is released twice?",
    "How is the size of a queue limited?",
    "Which error is raised for a bad archive?",
    "How long does a cached entry last?",
    "What is the default encoding of a message?",
)
FLOOR = (sys.executable, str(Path(__file__).with_name("floor.py")))
SECTION = """## Section {n}

Clause **{n}** sets the *fee* at `{n} * 12` and gives notice in writing.

- First point of {n}
- Second, with `code`
  - and a nested one

| Item | Cost | Note |
|---|--:|---|
| Part {n} | {n}.50 | due monthly |

```python
def fee_{n}(cents):
    return cents * {n}  # a year
```

"""


class Running:
    """A program in a terminal of 120x40. Its bytes are searched as they come, since an emulator would lag."""

    def __init__(self, *command):
        """Start the program and the clock."""
        self.began, self.arrivals = time.perf_counter(), []
        self.child = pexpect.spawn(command[0], list(command[1:]), dimensions=(40, 120), echo=False)
        self.child.delaybeforesend = None

    def __enter__(self):
        """Give the program."""
        return self

    def __exit__(self, *error):
        """Quit it."""
        self.child.send("\x11")
        with suppress(pexpect.TIMEOUT):
            self.child.expect(pexpect.EOF, 10)
        self.child.close(force=True)

    def until(self, text, poke="", limit=60):
        """Read until text comes or time is up, typing `poke` at each lull; give the seconds since launch."""
        seen, deadline = b"", time.perf_counter() + limit
        while text.encode() not in seen and time.perf_counter() < deadline:
            try:
                seen = seen[-40:] + self.child.read_nonblocking(1 << 20, 0.01)
                self.arrivals.append(time.perf_counter())
            except pexpect.TIMEOUT:
                self.child.send(poke)
        return time.perf_counter() - self.began

    def echoes(self):
        """Give the seconds from launch until typing shows."""
        self.until("\x1b[?1049h")
        return self.until("§", poke="§")

    def lags(self, keys, is_over=lambda: False):
        """Type keys ten a second, and list how long each took to show."""
        lags = []
        for number in itertools.takewhile(lambda number: not is_over(), range(keys)):
            key, sent = chr(0x3B1 + number % 24), time.perf_counter() - self.began
            self.child.send("\x7f" + key)
            lags.append(self.until(key) - sent)
            self.until("\0", limit=0.1 - lags[-1])
        return lags


def launch(*command):
    """Time one launch until typing echoes."""
    with Running(*command) as running:
        return running.echoes()


def beside_floor(work, measure, target):
    """Print the median of a measurement beside the floor's, taken in turns."""
    measure()
    ours, floor = map(statistics.median, zip(*[(measure(), launch(*FLOOR)) for _ in range(ROUNDS)]))
    print(f"{work}: {ours:.3f} s, floor {floor:.3f} s, {ours / floor:.2f}x (target {target}x)", flush=True)


def print_lags(work, lags):
    """Print how long keys took to show."""
    median = statistics.median(lags)
    print(f"typing while {work}: median {median:.3f} s, worst {max(lags):.3f} s, of {len(lags)} keys", flush=True)


def measure_launch(small, scratch, fake):
    """Launch on a small folder and a huge one, type while the huge one is indexed, and run one command."""
    large = Path(tempfile.mkdtemp(dir=scratch))
    write_files(large, 100_000)
    beside_floor("launch until typing echoes, 10 files", lambda: launch(CHAT, small), 1.5)
    beside_floor("launch until typing echoes, 100,000 files", lambda: launch(CHAT, str(large)), 1.5)
    beside_floor("chat /ls", lambda: seconds(subprocess.run, [CHAT, "-C", small, "/ls"], capture_output=True), 0.5)
    with Running(CHAT, str(large)) as running:
        running.echoes()
        lags = running.lags(100)
    print_lags("100,000 files are indexed", lags)


def measure_answer(small, scratch, fake):
    """Time the first answer, and weigh all of docchat's processes once they are at rest."""
    fake.always, memory = "The answer is forty-two.", []

    def first_answer():
        """Ask as soon as typing shows."""
        with Running(CHAT, small) as running:
            running.echoes()
            running.child.send("Hi\r")
            took = running.until("forty-two")
            if not memory:
                running.until("\0", limit=8)
                main = psutil.Process(running.child.pid)
                memory.extend(each.memory_info().rss for each in (main, *main.children(recursive=True)))
            return took

    beside_floor("launch to a first answer", first_answer, 3.4)
    print(f"memory at rest: {sum(memory) / 1e6:.0f} MB in {len(memory)} process(es) (target 100 MB)")


def measure_stream(small, scratch, fake):
    """Stream 20 KB of dense Markdown over 5 s, after a conversation of such answers, and one ten times as long."""
    answer = "".join(SECTION.format(n=n) for n in range(20_000 // len(SECTION) + 1))
    for earlier in (EARLIER, 10 * EARLIER):
        journal = Journal(Path(small).resolve())
        for event in [Asked("Explain"), Text(answer), Replied(answer), TurnEnded()] * earlier:
            journal.add_event(event)
        journal.close()
        began = []
        fake.always = lambda body: (
            began.append(time.perf_counter()) or fake.reply(answer + "FINIS", piece=20, pause=5 / (len(answer) / 20))
        )
        with Running(CHAT, small, "--continue") as running:
            opened = running.echoes()
            running.until("\0", limit=3)
            running.child.send("Again\r")
            took = running.began + running.until("FINIS") - began[0]
            stall = max(b - a for a, b in itertools.pairwise(running.arrivals) if a > began[0])
            memory = psutil.Process(running.child.pid).memory_info().rss / 1e6
        print(
            f"20 KB over 5 s after {earlier:,} such answers: on screen in {took:.2f} s, {took / 5:.2f}x (target "
            f"1.1x); longest gap between frames {stall:.3f} s (target 0.1 s); resumed in {opened:.2f} s, "
            f"{memory:.0f} MB",
            flush=True,
        )


def measure_models(small, scratch, fake):
    """Type while the local models load and answer questions with no key, on source files that are being embedded."""
    home("cache").mkdir(parents=True, exist_ok=True)
    (home("cache") / "models").symlink_to(MODELS, target_is_directory=True)
    if missing("english"):
        print("typing while the local models answer was left out: chat --index fetches them.")
        return
    sources = Path(tempfile.mkdtemp(dir=scratch)).resolve()
    copy_sources(sources, 300)

    def answered():
        """Count the turns that the saved conversation has ended."""
        return sum(path.read_bytes().count(b'"ended"') for path in catalogue.saved(sources))

    lags = []
    with patch.dict(os.environ, DOCCHAT_SEMANTIC="1"), Running(CHAT, str(sources), "--provider", "quote") as running:
        running.echoes()
        for done, question in enumerate(QUESTIONS):
            running.child.send(f"{CLEAR_INPUT}{question}\r")
            lags += running.lags(600, lambda: answered() > done)
    print_lags(f"the local models answer {answered()} questions", lags)


def main(*names):
    """Take the named measurements, or all."""
    fake = FakeServer()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(
            {f"XDG_{kind}_HOME": f"{scratch}/{kind}" for kind in ("CONFIG", "DATA", "CACHE")},
            GROQ_API_KEY=KEY,
            GROQ_BASE_URL=fake.url,
            DOCCHAT_SEMANTIC="0",
            TERM="xterm-256color",
            COLORTERM="truecolor",
        )
        small = tempfile.mkdtemp(dir=scratch)
        write_files(Path(small), 10)
        for name in names or ("launch", "answer", "stream", "models"):
            globals()[f"measure_{name}"](small, scratch, fake)


if __name__ == "__main__":
    main(*sys.argv[1:])
