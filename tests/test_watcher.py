"""The watcher lists a folder exactly as a walk would, whatever is done to it."""

import errno
import os
import random
import shutil
import sys
from contextlib import closing, suppress
from pathlib import Path
from unittest.mock import Mock

import pytest

from docchat.errors import Cancelled
from docchat.utils.job import Job
from docchat.workspace import select, watches
from docchat.workspace import watcher as watcher_module
from docchat.workspace.watcher import Watcher
from tests.searching import paths, write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux is watched")
FOLDERS = [".", "src", "a", "a/b", "a.b", "out", "node_modules", ".ssh"]
NAMES = ["x.txt", "y.md", "a", "b", ".env", "~$z.docx", "bad\udcff"]


@pytest.fixture
def walks(folder, monkeypatch):
    """Have even the sample folder watched, and count the whole walks."""
    monkeypatch.setattr(watcher_module, "FEWEST_FILES", 0)
    monkeypatch.setattr(watches, "_file_system_of", lambda real: "ext4")
    made, real = [], Watcher._walk
    monkeypatch.setattr(Watcher, "_walk", lambda *given: made.append(1) or real(*given))
    return made


@pytest.fixture
def watcher(folder, walks):
    """A watcher that has listed the sample folder once."""
    with closing(Watcher(folder.workspace)) as opened:
        opened.listing(Job())
        yield opened


@pytest.mark.parametrize("seed", range(3))
def test_any_changes_give_what_a_walk_gives(folder, watcher, walks, seed):
    """Files and folders are written, linked, moved, ignored and deleted at random."""
    choose = random.Random(seed).choice

    def somewhere():
        """Name a place, which may or may not exist."""
        return Path(choose(FOLDERS), choose(NAMES))

    changes = [
        *[lambda: somewhere().write_text("x" * choose(range(99)))] * 6,
        *[lambda: os.makedirs(choose(FOLDERS))] * 2,
        lambda: os.remove(somewhere()),
        lambda: shutil.rmtree(choose(FOLDERS[1:])),
        lambda: os.rename(somewhere(), somewhere()),
        lambda: os.rename(choose(FOLDERS[1:]), choose(FOLDERS[1:])),
        lambda: os.symlink(somewhere().absolute(), somewhere()),
        lambda: os.link(somewhere(), f"hard{choose(range(3))}.txt"),
        lambda: Path(f"hard{choose(range(3))}.txt").write_text("y" * choose(range(99))),
        lambda: Path(choose(FOLDERS), "pyvenv.cfg").touch(),
        lambda: Path(choose(FOLDERS), "pyvenv.cfg").unlink(),
        lambda: Path(choose(FOLDERS), ".gitignore").write_text(choose(["out/", "*.md", "b", ""])),
    ]
    for _ in range(120):
        for _ in range(choose([1, 1, 4])):
            with suppress(OSError):
                choose(changes)()
        assert watcher.listing(Job()) == select(folder.workspace)
    assert len(walks) < 100


def test_an_edit_through_a_link_from_outside_is_seen(folder, walks, tmp_path):
    """No watch reports it."""
    os.link("notes.md", tmp_path / "outside.md")
    with closing(Watcher(folder.workspace)) as watcher:
        watcher.listing(Job())
        (tmp_path / "outside.md").write_text("Changed.")
        assert watcher.listing(Job()) == select(folder.workspace) and len(walks) == 1


def test_too_many_events_or_a_cancelled_listing_lose_no_change(folder, watcher):
    """Either makes the next listing a walk."""
    with open("notes.md", "ab", 0) as one, open("sales.csv", "ab", 0) as two:
        for _ in range(min(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text()) // 2 + 1, 50_000)):
            one.write(b"x"), two.write(b"x")
    write({"src/late.txt": "Its event did not fit in the queue."})
    assert watcher.listing(Job()) == select(folder.workspace)
    write({"src/later.txt": ""})
    job = Job()
    job.check = Mock(side_effect=[None, Cancelled])  # It is cancelled once the events have been read.
    with pytest.raises(Cancelled):
        watcher.listing(job)
    assert watcher.listing(Job()) == select(folder.workspace)


@pytest.mark.parametrize("trouble", ["a network drive", "no watches left"])
def test_where_watching_cannot_be_trusted_each_listing_is_a_walk(folder, walks, monkeypatch, trouble):
    """Another machine's edit makes no event."""

    def refuse(*arguments):
        """Fail as the kernel does."""
        raise OSError(errno.ENOSPC, "No space left on device")

    if trouble == "a network drive":
        monkeypatch.setattr(watches, "_file_system_of", lambda real: "nfs4")
    else:
        monkeypatch.setattr("inotify_simple.INotify.add_watch", refuse)
    with closing(Watcher(folder.workspace)) as watcher:
        assert [watcher.listing(Job()) for _ in range(3)] == [select(folder.workspace)] * 3 and len(walks) == 3


def test_searches_see_each_edit_without_a_walk(folder, walks):
    """Even one that keeps the size and the time, made the moment before."""
    for number in range(20):
        before = os.stat("src/cart.py")
        write({"src/cart.py": f"walrus{number:02}", f"new/{number}/a.txt": f"mango{number}"})
        os.utime("src/cart.py", ns=(before.st_atime_ns, before.st_mtime_ns))
        assert f"walrus{number:02}" in folder.index.search(f"walrus{number:02}").hits[0].text
        shutil.rmtree("new")
        assert paths(folder, f"mango{number}") == []
    assert len(walks) == 1


def test_a_later_grep_needs_no_walk_and_sees_every_change(chat, walks, tmp_path_factory):
    """New, edited and deleted files, and it still keeps to the folder and away from secrets."""
    outside = tmp_path_factory.mktemp("outside") / "far.txt"
    outside.write_text("walrus outside")
    assert "notes.md:3" in chat.send_message("/grep budget") and not walks
    chat.send_message("/grep budget")
    Path("src/new.txt").write_text("a walrus")
    Path("sales.csv").write_text("walrus,1")
    Path("notes.md").unlink()
    found = "sales.csv:1:walrus,1\nsrc/new.txt:1:a walrus"
    assert chat.send_message("/grep walrus|budget") == found and len(walks) == 1
    Path(".env.local").write_text("walrus secret")
    os.symlink(outside, "far.txt")
    assert chat.send_message("/grep walrus|budget") == found
