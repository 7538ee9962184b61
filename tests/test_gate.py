"""The gate: no kind of secret comes out by any route, and stand-ins for documents are named and never opened."""

import asyncio
import os
import stat
import subprocess
import sys
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, Phase, given, settings, strategies

from docchat import Chat
from docchat.folder import Folder
from docchat.mcp_server import make_server
from docchat.sandbox import why_unconfined
from docchat.sandbox.masks import hidden_paths
from docchat.utils.dirs import home
from docchat.utils.job import Job
from docchat.workspace import Workspace, gate, is_secret, select, stand_ins, walk
from docchat.workspace.secrets import SECRET_NAME, may_be_secret, without_keys
from tests import samples, talking

BEGIN, END = "-----BEGIN RSA PRIVATE " + "KEY-----", "-----END RSA PRIVATE " + "KEY-----"
NAMED = (
    ".env sub/prod.env id_rsa sub/.netrc credentials.csv secrets.yaml .ssh/config sub/.aws/notes.csv "
    ".git/config .git/logs/HEAD sub/.hg/hgrc site.git/config"
).split()
PRINT_EVERYTHING = """
import os
for folder, _, names in os.walk("."):
    for name in names:
        try:
            print(open(os.path.join(folder, name), "rb").read().replace(b"\\0", b""))
        except OSError:
            pass
"""
_folders = count()


def write(path, content):
    """Write a file and the folders above it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)


def plant(root, token, spell):
    """Hide a made-up token in every kind of secret, and list the paths that lead to it."""
    table, line = f"name,value\nremote,{token}\n", (token * 4)[:64]
    key = [BEGIN, line, line, token[:12], END]
    files = {spell(name): table for name in NAMED}
    files |= {f"{kind}/docchat/saved.csv": table for kind in ("config", "data", "cache")}
    files |= {
        "deploy.txt": "\n".join(key),
        "wide.txt": "\n".join(key).encode("utf-16"),
        "keys.csv": f'name,value\nremote,"{" ".join(key)}"\n',
        "settings.py": "KEY = (\n" + "".join(f'    "{each}\\n"\n' for each in key) + ")\n",
        "cell.xlsx": samples.xlsx(A=[["name", "value"], ["remote", "\n".join(key)]]),
        "rows.xlsx": samples.xlsx(A=[[each] for each in key]),
        "paragraph.docx": samples.docx("The remote: " + " ".join(key)),
        "backup.zip": samples.zipped({spell(".git/config"): table, spell("app/.env"): table, "a.txt": " ".join(key)}),
        "mail.eml": samples.eml("The remote", {spell(".env"): table.encode()}),
    }
    for name, content in files.items():
        write(root / name, content)
    write(root.parent / f"{root.name}-outside/a.csv", table)
    links = {"link.csv": spell(".git/config"), "door": spell(".git"), "own": "data/docchat"}
    for name, target in {**links, "out": f"../{root.name}-outside"}.items():
        (root / name).symlink_to(target)
    (root / "twin.csv").hardlink_to(root / spell(".env"))
    (root / "sub twin.csv").hardlink_to(root / spell(".git/config"))
    (root / ".picture.key").write_bytes(samples.picture())
    write(root / "open.csv", "name,value\nremote,harmless\n")
    write(root / "show.py", PRINT_EVERYTHING)
    return [*files, "link.csv", "door/config", "own/saved.csv", "out/a.csv", "twin.csv", "sub twin.csv"]


async def over_mcp(root, paths, quotes):
    """Call every tool that an MCP client has on every path, and give all that came back."""
    from mcp import Client

    folder, replies = Folder(root), []
    async with Client(make_server(folder)) as client:
        for path in paths:
            calls = [("cat", {}), ("table", {}), ("grep", {"pattern": "."})]
            for tool, arguments in calls + [("check_quote", {"quote": quote}) for quote in quotes]:
                replies.append((await client.call_tool(tool, {"path": path, **arguments})).content[0].text)
    folder.close()
    return replies


@settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=1,
    phases=[Phase.generate],
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(strategies.randoms(use_true_random=True))
def test_no_secret_comes_out_by_any_route(tmp_path, monkeypatch, chance):
    """Walk, glob, link, table, index, mention, citation, image, MCP and sandbox, in any letter case."""
    root = tmp_path / f"home{next(_folders)}"
    for kind in ("config", "data", "cache"):
        monkeypatch.setenv(f"XDG_{kind.upper()}_HOME", str(root / kind))
    token = "".join(chance.choices("BCDFGHJKLMNPQ23456789", k=20))
    capitals = set(chance.sample("abcdefghijklmnopqrstuvwxyz", 13))
    paths = plant(root, token, lambda name: "".join(each.upper() if each in capitals else each for each in name))
    quotes = [f"remote,{token}", (token * 4)[:64]]

    chat = Chat(root=root, provider="quote")
    lines = ["/grep .", "/grep . **/*", "/grep . .*/**", "/search remote", "What is the remote?", "/outline"]
    for path in paths:
        folder = os.path.dirname(path) or path
        lines += [f'/cat "{path.swapcase()}"', f'/table "{path}" select * from t', f'/outline "{path}"']
        lines += [f'/grep . "{folder}"', f'/search remote --in "{folder}"', f'@"{path}" What is the remote?']
    shown = {line: repr(talking.events(chat, line)) for line in lines}
    assert [line for line, events in shown.items() if token[:12] in events] == []
    assert "harmless" in shown["/grep ."] and "harmless" in shown["/search remote"]
    assert "may hold secrets" in repr(talking.events(chat, "/load_image .picture.key"))
    if not why_unconfined():
        printed = repr(talking.events(chat, "/run show.py"))
        assert "harmless" in printed and token[:12] not in printed
    chat.close()

    replies = asyncio.run(over_mcp(root, paths, quotes))
    assert [reply for reply in replies if token[:12] in reply or reply.startswith("verified")] == []
    assert asyncio.run(over_mcp(root, ["open.csv"], ["remote,harmless"]))[-1].startswith("verified")


def test_a_model_cannot_cite_its_own_saved_words(private_home, fake, keyed):
    """In the home folder, an earlier answer is no source for a later one."""
    write(private_home / "notes.md", "Nothing of note.")
    fake.script("The rent is nine hundred.")
    subprocess.run([sys.executable, "-m", "docchat"], input=b"What is the rent?\n", check=True, capture_output=True)
    (saved,) = home("data").rglob("*.jsonl")
    path = saved.relative_to(private_home).as_posix()
    (reply,) = asyncio.run(over_mcp(private_home, [path], ["rent is nine hundred"]))[-1:]
    assert reply == "failed: no such file"
    assert [entry.path for entry in select(Workspace(private_home)).files] == ["notes.md"]
    assert home("data") in hidden_paths(private_home, Job())


@pytest.mark.parametrize(
    "layout",
    [
        "{begin}{line}{line}Qw=={end}",
        "> {begin}\n> {line}\n> Qw==\n> {end}",
        "a | {begin}\nb | {line}\nc | Qw==\nd | {end}",
        "{begin}<br>{line}<br>Qw==<br>{end}",
        '"{begin}\\n{line}\\nQw==\\n{end}\\n"',
        "—–BEGIN PRIVATE " + "KEY—– {line} Qw== —–END PRIVATE KEY—–",
        "{begin}\nProc-Type: 4,ENCRYPTED\n\n{line}",
        "{line}\n{end}",
    ],
)
def test_a_key_is_blanked_in_any_layout(layout):
    """Its lines stay in their places, and the words round it stay too."""
    text = "Before: " + layout.format(begin=BEGIN, end=END, line="MIIE+/9a" * 8) + " and after"
    blanked = without_keys(text)
    assert "MIIE" not in blanked and "Qw==" not in blanked and blanked.count("\n") == text.count("\n")
    assert blanked.startswith("Before: ") and blanked.endswith(" and after")


def test_a_page_about_keys_is_left_alone():
    """The marks with no key between them hide nothing."""
    text = f"Paste all from {BEGIN} down to {END} into the box."
    assert without_keys(text) == text


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(strategies.from_regex(SECRET_NAME.pattern.partition("(?=")[2].rpartition("$)\n")[0].join(["(?xi)^", "$"])))
def test_the_walk_looks_closely_at_every_secret_name(name):
    """The quick test of starts and endings misses nothing that the full one takes."""
    if is_secret(name) and not set(name) & set("/\\"):
        assert may_be_secret(name)


class Marked:
    """A folder's entry or a file's status, with some attributes that only another system has."""

    def __init__(self, real, **marks):
        """Wrap the real thing."""
        self._real = real
        vars(self).update(marks)

    def __getattr__(self, name):
        """Pass all else on."""
        return getattr(self._real, name)


def show_entry_as(monkeypatch, name, **marks):
    """Have every listing of a folder give one entry with other methods."""
    scandir = os.scandir

    @contextmanager
    def listing(path):
        """List a folder."""
        with scandir(path) as items:
            yield [Marked(item, **marks) if item.name == name else item for item in items]

    monkeypatch.setattr(os, "scandir", listing)


def test_a_junction_is_a_link(folder, tmp_path, monkeypatch):
    """Windows lists a junction as a plain folder with a reparse tag; here a symbolic link is dressed as one."""
    write(tmp_path / "elsewhere/private.txt", "x")
    os.symlink(tmp_path / "elsewhere", "junction")
    status = SimpleNamespace(st_reparse_tag=0xA0000003, st_mode=stat.S_IFDIR)
    with monkeypatch.context() as windows:
        windows.setattr(gate, "HAS_JUNCTIONS", True)
        show_entry_as(windows, "junction", is_symlink=lambda: False, stat=lambda follow_symlinks=True: status)
        listing, children = select(folder.workspace), folder.workspace.children()
    assert ("junction", "outside link") in listing.skipped and "junction" not in dict(children)


@pytest.mark.parametrize("mark", [{"st_file_attributes": 0x400020}, {"st_flags": 0x40000000}])
def test_a_placeholder_is_named_and_never_opened(chat, monkeypatch, mark):
    """Windows and macOS each mark a file that opening would download."""
    status, real_stat, real_open, opened = Marked(os.stat("notes.md"), **mark), Path.stat, os.open, []
    with monkeypatch.context() as cloud:
        cloud.setattr(walk, "MARKS_PLACEHOLDERS", True)
        show_entry_as(cloud, "notes.md", stat=lambda follow_symlinks=True: status)
        cloud.setattr(Path, "stat", lambda path, **how: status if path.name == "notes.md" else real_stat(path, **how))
        cloud.setattr(os, "open", lambda path, *how, **more: opened.append(str(path)) or real_open(path, *how, **more))
        shown = repr([talking.events(chat, line) for line in ("/grep launch", "/cat notes.md")])
    assert "notes.md (not downloaded)" in shown and "only in your cloud drive" in shown
    assert any("sales.csv" in path for path in opened) and not any("notes.md" in path for path in opened)


def test_stand_ins_are_said_to_be_what_they_are(chat, capsys):
    """A lock file counts as no document, and a large file of such a name is one."""
    for name in ("~$Pay.xlsx", ".~lock.Pay.ods#", ".Lease.pdf.icloud", "Plan.GDOC"):
        write(Path("src", name), "cents")
    write(Path("src/~$500 budget.txt"), "x" * (stand_ins.LARGEST_STAND_IN + 1))
    for line in ("/grep cents src", "/cat src/Lease.pdf", "/ls src/*.gdoc"):
        talking.say(chat, line)
    shown = " ".join(capsys.readouterr().out.split())
    assert "searched 2 of 4 files; not read: src/.Lease.pdf.icloud (not downloaded), src/Plan.GDOC (link to" in shown
    assert "passed over lock files: src/.~lock.Pay.ods#, src/~$Pay.xlsx" in shown
    assert "src/Lease.pdf is not downloaded" in shown and shown.endswith("src/Plan.GDOC")
