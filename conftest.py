"""Fixtures for tests and doctests alike: a private home, a sample folder, and fake services."""

import asyncio
import gc
import io
import os
import socket
from pathlib import Path
from types import SimpleNamespace

import pytest

from docchat import Chat
from docchat.folder import Folder
from docchat.providers.services import NAMES
from docchat.utils import clock
from tests import samples, searching, systems, talking
from tests.fake_server import KEY, FakeServer

OBJECTS_A_COLLECTION = 20_000
SAMPLE = {
    "notes.md": "# Notes\n\nThe launch is on 4 March. Maria owns the budget.\nThe office closes at six.\n",
    "sales.csv": "region,cost\nNorth,10.50\nSouth,4.25\n",
    "contracts/Acme MSA.txt": "Master services agreement\n\n"
    "Either party may terminate on ninety days' written notice.\n",
    "src/cart.py": "def shipping(cents):\n    return 0 if cents >= 5000 else 499\n",
    ".github/workflows/test.yml": "name: test\n",
    ".env": "DATABASE_PASSWORD=hunter2-sample\n",
}


def pytest_collection_modifyitems(items):
    """Skip what this system cannot run."""
    systems.skip_what_cannot_run(items)


def pytest_collection_finish():
    """Keep the garbage collector off the modules and tests, which it would otherwise go through again and again."""
    gc.freeze()
    gc.set_threshold(OBJECTS_A_COLLECTION)


@pytest.fixture(scope="session")
def dead_address():
    """An address that refuses every connection: the tests hold its port, and never listen on it."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch, dead_address):
    """Keep every test away from the user's folders, keys, proxies and servers, and from model downloads."""
    home = tmp_path_factory.mktemp("home")
    for kind in ("config", "data", "cache"):
        monkeypatch.setenv(f"XDG_{kind.upper()}_HOME", str(home / kind))
    for name in list(os.environ):
        if name.startswith(("GROQ_", "OLLAMA_", "DOCCHAT_")) or name.endswith("_API_KEY") or name == "NO_COLOR":
            monkeypatch.delenv(name)
    # readline hands pytest's workers a size, which the app would take over that of a test's own terminal.
    for name in ("COLUMNS", "LINES"):
        monkeypatch.delenv(name, raising=False)
    for name in NAMES:
        monkeypatch.setenv(f"{name.upper()}_BASE_URL", dead_address)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1,localhost")
    monkeypatch.setenv("DOCCHAT_SEMANTIC", "0")
    monkeypatch.setenv("DOCCHAT_OCR", "0")
    monkeypatch.chdir(home)
    return home


@pytest.fixture(autouse=True)
def clipboard(monkeypatch):
    """Stand in for the system's clipboard, which is the user's; this lists what was copied to it."""
    copied = []
    monkeypatch.setattr("pyperclip.copy", copied.append)
    return copied


@pytest.fixture
def folder(tmp_path, monkeypatch, private_home):
    """The sample folder, opened, and made the current directory."""
    root = tmp_path / "sample"
    for name, text in SAMPLE.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    monkeypatch.chdir(root)
    opened = Folder(root)
    yield opened
    opened.close()


@pytest.fixture(scope="session")
def fake_server():
    """One fake chat server for all the tests of a process."""
    server = FakeServer()
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def fake(fake_server, monkeypatch):
    """The fake chat server with an empty script. It shares a simulated clock with docchat."""
    fake_server.reset()
    monkeypatch.setattr(clock, "now", fake_server.clock.now)
    monkeypatch.setattr(clock, "sleep", fake_server.clock.sleep)
    yield fake_server
    assert not fake_server.faults, "docchat sent a request that the real server would refuse"


@pytest.fixture
def keyed(fake, monkeypatch):
    """Put a key and the fake's address in the environment."""
    monkeypatch.setenv("GROQ_API_KEY", KEY)
    monkeypatch.setenv("GROQ_BASE_URL", fake.url)


@pytest.fixture
def groq_audio(monkeypatch):
    """The fake of Groq's speech and transcription, with a sound card made of files."""
    from tests.fake_speech import FakeSpeech, SoundCard

    SoundCard(monkeypatch)
    with FakeSpeech() as fake:
        yield fake


@pytest.fixture
def new_chat(folder):
    """Make chats, on the sample folder unless told otherwise, and close them afterwards."""
    made = []

    def make(**options):
        """Make one."""
        made.append(Chat(**options))
        return made[-1]

    yield make
    for each in made:
        each.close()


@pytest.fixture
def chat(new_chat):
    """A chat in quote mode, which has already said so."""
    chat = new_chat(provider="quote")
    chat.session.greeting()
    return chat


@pytest.fixture
def groq(request, fake, new_chat):
    """Make a chat with Groq, played by the fake from the given script."""

    def make(*script, **options):
        """Make one."""
        request.getfixturevalue("keyed")
        fake.script(*script)
        return new_chat(**options)

    return make


@pytest.fixture
def web(monkeypatch):
    """Stand in for the search library, which has no address to redirect; `queries` lists what reached it."""
    from ddgs import DDGS
    from ddgs.exceptions import DDGSException

    web = SimpleNamespace(results=[], queries=[])

    def text(self, query, max_results):
        """Answer as the library does."""
        web.queries.append(query)
        if not web.results:
            raise DDGSException("No results found.")
        return web.results[:max_results]

    monkeypatch.setattr(type(DDGS()), "text", text)
    return web


@pytest.fixture(autouse=True)
def doctest_names(request, doctest_namespace, monkeypatch):
    """Run each doctest in the sample folder, with these fixtures and helpers at hand."""
    if not isinstance(request.node, pytest.DoctestItem):
        return
    source = "".join(example.source for example in request.node.dtest.examples)
    folder = request.getfixturevalue("folder")
    doctest_namespace.update(
        {
            name: request.getfixturevalue(name)
            for name in ("chat", "clipboard", "fake", "groq", "web")
            if name in source
        },
        folder=folder,
        workspace=folder.workspace,
        library=folder.library,
        Path=Path,
        indexed=lambda path=".": searching.scope_of(folder.library, path),
        samples=samples,
        run=asyncio.run,
        events=talking.events,
        say=talking.say,
        provider_for=talking.provider_for,
        answers=talking.ScriptedDialog,
        perform=talking.perform,
        typed=lambda *lines: monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(lines) + "\n")),
    )
    if "table_samples" in source:
        from tests import table_samples

        doctest_namespace["table_samples"] = table_samples
    if "words_in" in source:
        from tests import contract_pairs

        doctest_namespace["words_in"] = contract_pairs.words_in
    if "pdfs." in source:
        from tests import pdf_samples

        doctest_namespace["pdfs"] = pdf_samples
    doctest_namespace.update(searching.doctest_helpers(folder))
    if request.node.name.startswith("docchat.voice"):
        from tests import fake_speech

        doctest_namespace.update(
            {name: getattr(fake_speech, name) for name in ("QUESTION", "WAKE_PHRASE", "blocks", "silence")},
            sound_card=lambda **options: fake_speech.SoundCard(monkeypatch, **options),
        )
    if "groq_audio" in source:
        doctest_namespace["groq_audio"] = request.getfixturevalue("groq_audio")
    if "groq" in source:
        doctest_namespace["fake"] = request.getfixturevalue("fake")
