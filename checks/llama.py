"""docchat against llama.cpp's own server, which must be on the PATH.

make check-llama GGUF=model.gguf runs setup, streaming, a tool call and a context overflow. Any small chat model that
can call tools does. SMALL=model.gguf DESKS=folder, with or without GGUF, asks ten questions with tools turned off.
OLLAMA=model in place of SMALL asks them of a running Ollama's model that has no tools.
DESKS holds the folders contracts, papers and reports, each with a .jsonl of {"question", "pattern"} beside it.
"""

import argparse
import asyncio
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from docchat import Chat
from docchat.agent.passage_marks import without_citations
from docchat.citations import source_lines
from docchat.events import Event, Text
from docchat.setup.choices import local_names
from docchat.setup.dialog import Alternative

# A small context keeps the prompts short, and so the wait on a CPU.
CONTEXT = 2048
# Without its Jinja templates, the server refuses tools.
WITH_TOOLS, WITHOUT_TOOLS = ["--jinja"], ["--no-jinja", "--chat-template", "chatml"]
# Each folder's first questions, which have follow-ups, and its last, which it cannot answer.
QUESTIONS = {"contracts": (0, 1, 2, -1), "papers": (0, 1, -1), "reports": (0, 1, -1)}
ANSWER_TOKENS = 80


@contextmanager
def llama_server(model: str, options: list[str]) -> Iterator[str]:
    """Run the server on a free loopback port, and give its address."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = subprocess.Popen(
        ["llama-server", "-m", model, "--host", "127.0.0.1", "--port", str(port), "-c", str(CONTEXT), *options],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    try:
        while server.poll() is None:
            with suppress(httpx.HTTPError):
                if httpx.get(f"http://127.0.0.1:{port}/health").is_success:
                    break
            time.sleep(0.3)
        else:
            sys.exit(f"llama-server could not load {model}.")
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        server.terminate()
        server.wait()


def turn(chat: Chat, text: str, output_cap: int = 48) -> list[Event]:
    """List a turn's events. Replies are kept short and repeatable, since a tiny model rambles."""

    async def collect() -> list[Event]:
        """Run the turn."""
        return [event async for event in chat.stream(text, temperature=0)]

    chat.session.provider.budget().output_limit = output_cap
    return asyncio.run(collect())


def example(number: int, path: str, text: str) -> list[dict]:
    """Give a past turn with a call, which a tiny model will copy."""
    call = {
        "id": f"example{number}",
        "type": "function",
        "function": {"name": "cat", "arguments": json.dumps({"path": path})},
    }
    return [
        {"role": "user", "content": f"Read {path}"},
        {"role": "assistant", "content": "", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": call["id"], "content": text},
        {"role": "assistant", "content": text},
    ]


class PickLlama:
    """A user who sets up the local llama.cpp server with its first model, and gives up if that fails."""

    def __init__(self) -> None:
        """Prepare the picks."""
        self._picks = iter(["local", "llamacpp", ""])

    async def pick(self, title: str, rows: list[Alternative], note: str = "") -> str | None:
        """Make the next pick; an empty one is the first row."""
        wanted = next(self._picks, None)
        return rows[0].value if wanted == "" else wanted

    async def ask(self, title: str, note: str = "", is_secret: bool = False) -> None:
        """Type nothing."""


def check(url: str, root: Path) -> dict[str, bool]:
    """Run the checks, and say of each whether it held."""
    os.environ.update({f"{name.upper()}_BASE_URL": url for name in local_names()})
    chat = Chat(root=root, provider="quote")
    chat.session.talk_through(PickLlama())
    set_up = turn(chat, "/setup")[-1]
    chat = Chat(root=root)  # A restart remembers the choice.
    seen = turn(chat, "Say hello.")
    pieces, window = sum(isinstance(event, Text) for event in seen), chat.session.provider.budget().window
    results = {
        f"setup: {set_up.error or set_up.text.partition(' Saved')[0]}": chat.session.provider.name == "llamacpp",
        f"streaming: {pieces} pieces, context {window}, {seen[-1].usage}": pieces > 1
        and window == CONTEXT
        and not seen[-1].error,
    }

    chat.messages = [*example(1, "a.txt", "Apples."), *example(2, "b.txt", "Bananas.")]
    ended = turn(chat, "Read c.txt")[-1]
    results[f"tool call: {ended.tool_calls[:1]}, then {ended.text[:40]!r}"] = (
        any(call["output"] == "Cherries." for call in ended.tool_calls) and not ended.error
    )

    chat = Chat(root=root, base_url=url)
    asyncio.run(prepare(chat))
    chat.session.provider.budget().context = 32_000
    ended = turn(chat, "Count 1 2 3 4 5 6 7 8 9. " * 600 + "Say hello.")[-1]
    window = chat.session.provider.budget().window
    results[f"overflow: {ended.usage['requests']} requests, learned {window}, {ended.error or 'answered'}"] = (
        window == CONTEXT and ended.usage["requests"] > 1 and not ended.error
    )
    return results


async def prepare(chat: Chat) -> None:
    """Have the provider read the server's catalogue now, so that a wrong context size can be set after it."""
    await chat.session.provider.prepare()
    await chat.session.provider.close()


def check_without_tools(desks: Path, **server: str) -> Iterator[tuple[str, bool]]:
    """Ask the questions. A small model may be wrong, but it may not earn a tick for that, and nothing may fail."""
    for desk, numbers in QUESTIONS.items():
        rows = [json.loads(line) for line in (desks / f"{desk}.jsonl").read_text("utf-8").splitlines()]
        chat = Chat(root=desks / desk, **server)
        for number in numbers:
            question, pattern = rows[number]["question"], rows[number]["pattern"]
            ended = turn(chat, question, ANSWER_TOKENS)[-1]
            statuses = {citation.status for citation in ended.citations}
            has_tick = "verified" in statuses and ended.match != "unsure"
            # The patterns spell figures as the files do, so the answer's quotes count as well as its words.
            is_right = bool(re.search(pattern, ended.text)) if pattern else ended.match in ("none", "unsure")
            lines = [
                f"{question} ({'right' if is_right else 'wrong'}, {ended.usage})",
                ended.error or without_citations(ended.text),
                *source_lines(ended.citations),
                *(f"? {figure}" for figure in ended.unsupported),
                *ended.notices,
            ]
            has_worked = not (ended.error or "failed" in statuses or chat.session.provider.has_tools)
            yield "\n       ".join(lines), has_worked and (is_right or not has_tick)


def results(options: argparse.Namespace, scratch: str) -> Iterator[tuple[str, bool]]:
    """Run what was asked for. The user's cache stays in use, since it has the search models."""
    os.environ.update({f"XDG_{kind}_HOME": f"{scratch}/{kind}" for kind in ("CONFIG", "DATA")})
    if options.small:
        with llama_server(options.small, WITHOUT_TOOLS) as url:
            yield from check_without_tools(options.desks, provider="llamacpp", base_url=url)
    if options.ollama:
        yield from check_without_tools(options.desks, provider="ollama", model=options.ollama)
    if options.tools:
        os.environ["XDG_CACHE_HOME"] = f"{scratch}/CACHE"
        root = Path(scratch, "fruit")
        root.mkdir()
        (root / "c.txt").write_text("Cherries.")
        with llama_server(options.tools, WITH_TOOLS) as url:
            yield from check(url, root).items()


def main() -> int:
    """Print each result; the status is 1 if any failed."""
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--tools")
    parser.add_argument("--small")
    parser.add_argument("--ollama")
    parser.add_argument("--desks", type=Path, default="")
    options = parser.parse_args()
    needs_llama = options.tools or options.small
    if not (needs_llama or options.ollama) or (needs_llama and not shutil.which("llama-server")):
        sys.exit(__doc__)
    if (options.small or options.ollama) and not all((options.desks / f"{desk}.jsonl").is_file() for desk in QUESTIONS):
        sys.exit(f"DESKS must hold {', '.join(f'{desk}.jsonl' for desk in QUESTIONS)}.")
    failures = 0
    with tempfile.TemporaryDirectory() as scratch:
        for line, held in results(options, scratch):
            print("ok  " if held else "FAIL", line, flush=True)
            failures += not held
    return min(failures, 1)


if __name__ == "__main__":
    sys.exit(main())
