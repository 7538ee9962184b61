"""Scripts really run here, confined and not, against files and servers that each test sets up."""

import asyncio
import os
import shutil
import socket
import subprocess
import sys
import textwrap
import venv
from contextlib import aclosing
from functools import cache
from pathlib import Path

import psutil
import pytest

from docchat.errors import DocchatError
from docchat.sandbox import Finished, Printed, plan, run_script, traceback_places, why_unconfined
from docchat.sandbox.bubblewrap import find_bubblewrap
from docchat.workspace import Workspace
from tests.systems import needs_signals

ATTEMPT = """
import sys
for statement in sys.argv[1:]:
    try:
        exec(statement)
        print("done")
    except OSError:
        print("refused")
"""
SPAWN = """
import subprocess, sys, time
child = "import os, time; os.fork() and os._exit(0); os.setsid(); print('up'); time.sleep(600)"
subprocess.run([sys.executable, "-c", child, sys.argv[1]])
time.sleep(int(sys.argv[2]))
"""
probe = cache(why_unconfined)


@pytest.fixture
def bubblewrap():
    """Skip, with the reason, where scripts cannot be confined."""
    if reason := probe():
        pytest.skip(reason)


@pytest.fixture(params=[True, False], ids=["confined", "unconfined"])
def confined(request):
    """Run a test both ways."""
    if request.param:
        request.getfixturevalue("bubblewrap")
    return request.param


def start(folder, source, *arguments, confined=True, **options):
    """Save a script in the folder and give its stream of events."""
    (folder.workspace.root / "job.py").write_text(textwrap.dedent(source))
    return run_script(folder.workspace, "job.py", arguments, confined=confined, **options)


async def run(*arguments, **options):
    """Run a script to its end, and make sure that the pieces add up to the whole."""
    *pieces, end = [event async for event in start(*arguments, **options)]
    assert isinstance(end, Finished)
    assert "".join(piece.text for piece in pieces if not piece.is_error) == end.stdout
    assert "".join(piece.text for piece in pieces if piece.is_error) == end.stderr
    return end


async def allowed(folder, *statements):
    """Try statements in a confined script, and list those that the system let through."""
    end = await run(folder, ATTEMPT, *statements)
    assert (end.exit_code, end.stderr) == (0, "")
    verdicts = end.stdout.split()
    return [statement for statement, verdict in zip(statements, verdicts, strict=True) if verdict == "done"]


def survivors(tag):
    """List the live processes that were given a test's tag as an argument."""
    return [process for process in psutil.process_iter(["cmdline"]) if tag in (process.info["cmdline"] or [])]


@needs_signals
async def test_a_script_gets_its_arguments_and_folder_but_no_input_terminal_or_key(folder, confined, monkeypatch):
    """The run is plain Python in the folder, cut off from the user's terminal and keys."""
    for name in ("GROQ_API_KEY", "ANY_TOKEN", "LC_SMUGGLED"):
        monkeypatch.setenv(name, "sample-key")
    monkeypatch.setenv("HTTPS_PROXY", "http://user:sample-key@127.0.0.1:9")
    end = await run(
        folder,
        """
        import os, sys
        print(sys.argv[1:], os.getcwd(), repr(sys.stdin.read()), "sample-key" in str(os.environ))
        sys.stdout.buffer.write(b"\\xc3"); sys.stdout.buffer.write(b"\\xa9\\xff")
        open("/dev/tty")
    """,
        "a b",
        "$HOME",
        "--help",
        confined=confined,
    )
    assert end.stdout == f"['a b', '$HOME', '--help'] {folder.workspace.root} '' False\né�"
    assert (end.exit_code, end.confined, end.stopped) == (1, confined, None)
    assert "'/dev/tty'" in end.stderr.splitlines()[-1]


async def test_only_the_folder_is_read_and_scratch_written(folder, bubblewrap, tmp_path, private_home):
    """The folder can be read and the scratch folder written, and that is all."""
    (tmp_path / "outside.txt").write_text("private")
    (private_home / "diary.txt").write_text("private")
    os.symlink(tmp_path / "outside.txt", "link.txt")
    fine = [
        "open('notes.md').read()",
        "import tempfile; tempfile.mkstemp()",
        "import os; open(os.path.expanduser('~/a'), 'w')",
        "import multiprocessing; multiprocessing.Lock()",
    ]
    assert (
        await allowed(
            folder,
            *fine,
            "open('../outside.txt')",
            "open('link.txt')",
            f"open('{private_home}/diary.txt')",
            "open('new.txt', 'w')",
            "open('notes.md', 'a')",
            "os.remove('notes.md')",
            "os.chmod('notes.md', 0)",
            "open('/new.txt', 'w')",
            "open('/dev/new.txt', 'w')",
            f"open('/proc/{os.getpid()}/cmdline')",
        )
        == fine
    )
    assert not Path("new.txt").exists()


async def test_secrets_are_hidden_wherever_they_are(folder, bubblewrap):
    """Ignored, nested, linked and oddly named secrets are all out of reach."""
    secrets = ["node_modules/a/.env", "out/deep/id_rsa", ".aws/config", ".git/config", "settings.txt"]
    for name in secrets:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text("sample-key")
    Path(".gitignore").write_text("out/")
    Path(".env.example").write_text("KEY=")
    Path("src/deploy").write_text("-----BEGIN PRIVATE " + "KEY-----\nMIIEvQIBADAN")
    os.link(".aws/config", "src/hard.txt")
    os.symlink(".env", "soft.txt")
    os.symlink("settings.txt", "prod.env")
    names = [*secrets, ".env", "src/deploy", "src/hard.txt", "soft.txt", "prod.env", ".env.example"]
    assert await allowed(folder, *(f"open({name!r})" for name in names)) == ["open('.env.example')"]


async def test_only_an_unconfined_script_connects_and_writes(folder, confined):
    """A loopback port and a socket in the folder are both reachable unconfined, and neither is confined."""
    with socket.create_server(("127.0.0.1", 0)) as server, socket.socket(socket.AF_UNIX) as local:
        local.bind("src/app.sock")
        local.listen()
        end = await run(
            folder,
            ATTEMPT,
            f"import socket; socket.create_connection({server.getsockname()})",
            "socket.socket(socket.AF_UNIX).connect('src/app.sock')",
            "open('new.txt', 'w')",
            confined=confined,
        )
    assert end.stdout.split() == ["refused" if confined else "done"] * 3


async def test_a_confined_script_has_no_capabilities(folder, bubblewrap):
    """That holds for root too."""
    end = await run(folder, "print(*{row.split()[1] for row in open('/proc/self/status') if 'Cap' in row})")
    assert int(end.stdout, 16) == 0


async def test_an_old_bubblewrap_confines_too(folder, bubblewrap, monkeypatch):
    """Without the options of version 0.8, scratch files go to a folder that the guard watches."""
    monkeypatch.setattr(plan, "find_bubblewrap", lambda root: find_bubblewrap()._replace(is_recent=False))
    assert await allowed(folder, "open('/scratch/a', 'w')", "open('.env')") == ["open('/scratch/a', 'w')"]


@needs_signals
@pytest.mark.parametrize("ending", ["limit", "exit", "close", "cancel"])
async def test_no_child_outlives_the_run(folder, confined, ending, tmp_path):
    """Even one that is orphaned in a session of its own ends, however the run does."""
    tag = str(tmp_path / "tag")
    events = start(
        folder,
        SPAWN,
        tag,
        "0" if ending == "exit" else "600",
        confined=confined,
        seconds=0.5 if ending == "limit" else 600,
    )
    async with aclosing(events):
        if ending in ("limit", "exit"):
            end = [event async for event in events][-1]
            assert end.stopped == ("The script was stopped at its time limit of 0.5 s." if ending == "limit" else None)
        else:
            first = await anext(events)
            assert isinstance(first, Printed) and first.text.startswith("up") and survivors(tag)
        if ending == "cancel":
            waiting = asyncio.ensure_future(asyncio.wait_for(_drain(events), 0.05))
            with pytest.raises(TimeoutError):
                await waiting
    assert survivors(tag) == []


async def _drain(events):
    """Wait for the end of a stream."""
    return [event async for event in events]


@needs_signals
def test_the_script_dies_with_docchat(folder, confined, tmp_path):
    """Killing the process that started a run ends all its processes and clears the scratch folder."""
    Path("job.py").write_text(SPAWN)
    host = textwrap.dedent(f"""
        import asyncio
        from docchat.sandbox import run_script
        from docchat.workspace import Workspace
        async def main():
            async for event in run_script(Workspace(), "job.py", ["tag", "600"], confined={confined}):
                print(event.text.strip(), flush=True)
        asyncio.run(main())""")
    environment = {**os.environ, "TMPDIR": str(tmp_path), "PYTHONPATH": str(Path(__file__).parents[1])}
    with subprocess.Popen([sys.executable, "-c", host], stdout=subprocess.PIPE, env=environment) as process:
        assert process.stdout.readline() == b"up\n"
        family = psutil.Process(process.pid).children(recursive=True)
        process.kill()
    for _ in range(600):
        alive = psutil.wait_procs(family, timeout=0.05)[1]
        if not (family := [each for each in alive if each.status() != psutil.STATUS_ZOMBIE]):
            break
    assert (family, list(tmp_path.glob("docchat-run-*"))) == ([], [])


@pytest.mark.parametrize(
    "source, limit",
    [
        ("bytearray(1 << 40)", "memory limit of 100 MB"),
        ("import os, time; os.fork(); held = b'x' * (70 << 20); time.sleep(600)", "memory limit of 100 MB"),
        ("while True: print('x' * 999)", "limit of 1 MB of output"),
        (
            "import os, time; open(os.environ['TMPDIR'] + '/a', 'wb').write(bytes(3 << 20)); time.sleep(600)",
            "limit of 2 MB of scratch files",
        ),
        ("import os; os.system('sleep 600 & ' * 12 + 'wait')", "limit of 10 processes"),
    ],
    ids=["one allocation", "two processes", "output", "scratch", "processes"],
)
async def test_limits_end_a_script_and_are_named(folder, confined, monkeypatch, source, limit):
    """Each cap holds for the script and its children together."""
    monkeypatch.setattr(plan, "MEMORY_BYTES", 100 << 20)
    monkeypatch.setattr(plan, "SCRATCH_BYTES", 2 << 20)
    monkeypatch.setattr(plan, "MOST_PROCESSES", 10)
    end = await run(folder, source, confined=confined)
    assert end.stopped == f"The script was stopped at its {limit}."
    assert end.exit_code != 0 and len(end.stdout) <= 1 << 20


async def test_numpy_fits_under_the_memory_limit(folder, confined):
    """It reserves far more than it uses."""
    pytest.importorskip("numpy")
    end = await run(folder, "import numpy; print(numpy.ones(99) @ numpy.ones(99))", confined=confined)
    assert (end.stdout, end.stderr) == ("99.0\n", "")


@pytest.mark.parametrize("symlinks", [True, False], ids=["linked", "copied"])
async def test_the_folders_environment_is_used(folder, confined, symlinks):
    """Its packages import, and its start-up code runs nowhere but in the run."""
    venv.create(".venv", symlinks=symlinks)
    packages = next(Path(".venv").glob("lib/*/site-packages"))
    (packages / "local.py").write_text("NAME = 'from the folder'")
    (packages / "hook.pth").write_text("import os; os.access('.', os.W_OK) and open('hooked', 'w')")
    end = await run(folder, "import local; print(local.NAME)", confined=confined)
    assert (end.stdout, Path("hooked").exists()) == ("from the folder\n", not confined)


@pytest.mark.parametrize("trick", ["settings", "link", "library link"])
async def test_an_environment_cannot_bring_outside_folders_in(folder, bubblewrap, private_home, trick):
    """Neither pyvenv.cfg nor a link that points into the home folder gets any of it mounted."""
    venv.create("env", symlinks=True)
    for name in ("bin/python3", "lib/diary.txt", "diary.txt"):
        (private_home / name).parent.mkdir(exist_ok=True)
        (private_home / name).touch(0o755)
    if trick == "settings":
        Path("env/pyvenv.cfg").write_text(f"home = {private_home}/bin\n")
    elif trick == "link":
        os.remove("env/bin/python")
        os.symlink(private_home / "bin/python3", "env/bin/python")
    else:
        os.remove("env/bin/python")
        shutil.copy(sys.executable, "env/bin/python")
        os.remove("env/lib64")
        os.symlink(private_home, "env/lib64")
    end = await run(folder, f"import os; print(os.path.exists('{private_home}'))")
    assert end.stdout == "False\n"
    assert ("docchat's own is used" in end.stderr) == (trick == "link")


@pytest.mark.parametrize(
    "script, arguments, message",
    [
        ("gone.py", [], "no such file"),
        ("notes.md", [], "not a Python file"),
        ("src", [], "is a folder"),
        ("../a.py", [], "outside the folder"),
        (".env", [], "secrets"),
        ("src/cart.py", ["\0"], "NUL"),
    ],
)
async def test_bad_input_is_one_sentence(folder, script, arguments, message):
    """Nothing is started."""
    with pytest.raises(DocchatError, match=message):
        await anext(run_script(folder.workspace, script, arguments, confined=False))


@pytest.mark.skipif(sys.platform != "linux", reason="Bubblewrap is looked for only on Linux.")
async def test_a_confined_run_never_falls_back(folder, monkeypatch, tmp_path):
    """A missing or broken bubblewrap is an error, and one inside the folder is never tried."""
    for place in (tmp_path, Path.cwd()):
        (place / "bwrap").write_text(f"#!/bin/sh\necho >{place}/tried\necho no namespaces >&2")
        (place / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", f".:{Path.cwd()}")
    with pytest.raises(DocchatError, match="is not installed"):
        await run(folder, "open('ran', 'w')")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert why_unconfined().endswith("does not work here (no namespaces).")
    assert not Path("ran").exists() and not Path("tried").exists()


async def test_a_folder_reached_by_a_link_and_an_odd_name(folder, confined, tmp_path):
    """A name that looks like an option is still a script."""
    Path("-c é.py").write_text("print('ran')")
    os.symlink(Path.cwd(), tmp_path / "door")
    events = await _drain(run_script(Workspace(tmp_path / "door"), "-c é.py", [], confined=confined))
    assert events[-1].stdout == "ran\n"


@pytest.mark.parametrize(
    "source, places",
    [
        (
            "from src.cart import shipping\nshipping(None)",
            [("job.py:2", "shipping(None)"), ("src/cart.py:2", "TypeError: '>=' not supported")],
        ),
        ("x = 1\nif x\n", [("job.py:2", "SyntaxError: expected ':'")]),
        (
            "import json\ntry:\n    json.loads('')\nexcept ValueError:\n    {}[1]",
            [("job.py:3", "json.decoder.JSONDecodeError"), ("job.py:5", "KeyError: 1")],
        ),
        ("def f():\n    f()\nf()", [("job.py:3", "f()"), ("job.py:2", "f()"), ("job.py:2", "RecursionError")]),
        ("raise ExceptionGroup('two', [KeyError(1)])", [("job.py:1", "ExceptionGroup: two")]),
        ("import sys; sys.exit('no')", []),
    ],
    ids=["nested", "syntax", "chained", "recursive", "group", "none"],
)
async def test_traceback_places(folder, source, places):
    """Real tracebacks give the folder's own lines, innermost last."""
    found = traceback_places(folder.workspace, (await run(folder, source, confined=False)).stderr)
    assert [str(place) for place, _ in found] == [place for place, _ in places]
    assert all(text.startswith(opening) for (_, text), (_, opening) in zip(found, places))
