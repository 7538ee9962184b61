"""Drive the app with random input for many seeds: python -m checks.random_input --seeds 50 --seconds 60."""

import argparse
import asyncio
import os
import traceback
from pathlib import Path
from unittest.mock import patch

from checks.common import private_home
from conftest import SAMPLE
from docchat import Chat
from tests.fake_server import FakeServer
from tests.random_input import ANSWER, add_files, hurry

REPLIES_A_SECOND = 20


def try_seed(seed, seconds, server):
    """Run one seed in a folder and home of its own: an even one with a scripted model, an odd one in quote mode."""
    with private_home() as home, patch("pyperclip.copy"):
        root = Path(home, "sample")
        for name, text in SAMPLE.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
        os.chdir(root)
        add_files()
        server.reset()
        server.script(*[ANSWER] * (seconds * REPLIES_A_SECOND))
        chat = Chat(provider="quote") if seed % 2 else Chat(base_url=f"{server.url}/v1")
        try:
            return asyncio.run(hurry(chat, seed, seconds=seconds))
        finally:
            chat.close()
            os.chdir(os.sep)


def main():
    """Try each seed, and fail if any did."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=50, help="how many seeds")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--seconds", type=int, default=60, help="how long each runs")
    options, server, failed = parser.parse_args(), FakeServer(), []
    for seed in range(options.first, options.first + options.seeds):
        try:
            print(f"ok     seed {seed}: {try_seed(seed, options.seconds, server):,} inputs", flush=True)
        except (Exception, asyncio.CancelledError):
            failed.append(seed)
            print(f"FAILED seed {seed}\n{traceback.format_exc(limit=-2)}", flush=True)
    raise SystemExit(f"Failed: {failed}" if failed else 0)


if __name__ == "__main__":
    main()
