"""Bounded work and storage: nothing holds up a question, and the cache neither grows for ever nor remembers."""

import os
import shutil
import sqlite3
import sys
import time
from contextlib import closing, contextmanager

import pytest

from docchat.cache.store import LABEL, DiskStore
from docchat.cache.upkeep import tidy
from docchat.cli import main
from docchat.errors import Cancelled, DocchatError
from docchat.folder import Folder
from docchat.search import builder, keeper, long_text, removal, scope, store, writer
from docchat.search.passages import Layout
from docchat.utils.dirs import home, home_of
from docchat.utils.job import Job
from tests import samples
from tests.searching import paths, scope_of, write


def log(lines, first=0):
    """Make the text of a log."""
    return "".join(
        f"worker {number} finished its batch and all is well here\n" for number in range(first, first + lines)
    )


def cached_bytes():
    """Give all that is in the cache."""
    return b"".join(file.read_bytes() for file in home("cache").rglob("*") if file.is_file())


def index_file(folder):
    """Name a folder's index."""
    return home_of(folder.workspace.root, "cache") / store.FILE_NAME


@contextmanager
def held(folder):
    """Hold the index as a docchat does that was suspended while it wrote."""
    store.Store(index_file(folder).parent).close()
    with closing(sqlite3.connect(index_file(folder), isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


@pytest.fixture
def small_limits(monkeypatch):
    """Make a file of 20 KB a long one, with windows of 2 KB."""
    for module in ("documents.textfile", "documents.library", "search.long_text"):
        monkeypatch.setattr(f"docchat.{module}.BLOCK_SIZE", 2_000)
    monkeypatch.setattr(long_text, "LONG_BYTES", 20_000)
    for module in (long_text, removal):
        monkeypatch.setattr(module, "FEW_PASSAGES", 20)


@pytest.fixture
def windows_cut(monkeypatch):
    """Record each window that is cut into passages."""
    cut, real = [], Layout.passages
    monkeypatch.setattr(Layout, "passages", lambda layout, window: cut.append(window) or real(layout, window))
    return cut


def passages_of(folder):
    """Give app.log's passages in the saved index and in one made afresh, having checked that its keywords agree."""
    sql = "SELECT line, labels, text FROM passages, files WHERE key >> 24 = number AND path = ? ORDER BY key"
    with closing(store.Store(index_file(folder).parent)) as saved:
        assert saved.rows("SELECT rowid FROM keywords('app')") == saved.rows(
            "SELECT key FROM passages WHERE labels LIKE 'app%'"
        )
        return saved.rows(sql, b"app.log"), scope_of(folder.library, "app.log").store.rows(sql, b"app.log")


@pytest.mark.parametrize(
    "later, most_windows",
    [
        (log(2_000) + "walrus\n", 3),
        (log(2_000) + "walrus with no line end", 3),
        (log(1_950) + "walrus\n", 3),
        (log(1_900) + "walrus\n" + log(100, 1_900), 6),
        ("walrus\n" + log(2_000), 99),
        ("walrus\n", 1),
    ],
    ids=["appended", "half a line", "cut short", "edited late", "edited early", "rotated"],
)
def test_a_changed_log_is_indexed_only_from_the_change(folder, small_limits, windows_cut, later, most_windows):
    """The index is then just what a first build would make."""
    write({"app.log": log(2_000)})
    assert paths(folder, "walrus") == [] and len(windows_cut) > 50
    windows_cut.clear()
    write({"app.log": later})
    assert paths(folder, "walrus") == ["app.log"] and len(windows_cut) <= most_windows
    saved, fresh = passages_of(folder)
    assert saved == fresh


def test_an_interrupted_log_goes_on_where_it_stopped(folder, small_limits, windows_cut, monkeypatch):
    """Meanwhile its half is not taken for the whole."""
    write({"app.log": log(2_000) + "walrus\n"})
    monkeypatch.setattr(long_text, "WINDOWS_BETWEEN_REPORTS", 40)
    with pytest.raises(Cancelled):
        folder.index.search("walrus", job=(job := Job(lambda text, *steps: "line" in text and job.cancel())))
    windows_cut.clear()
    assert paths(folder, "walrus") == ["app.log"] and len(windows_cut) < 25
    saved, fresh = passages_of(folder)
    assert saved == fresh


def test_a_huge_file_holds_up_no_question_about_another(folder, small_limits, monkeypatch):
    """It is searched when it is named, and from then on with the rest, even after it has grown."""
    for module in (writer, scope, keeper):
        monkeypatch.setattr(module, "HUGE_BYTES", 50_000)
    write({"app.log": log(2_000) + "The launch failed.\n"})
    found = folder.index.search("launch")
    assert [hit.path for hit in found.hits] == ["notes.md"]
    assert "not searched yet (app.log)" in found.notices[-2] and "name it" in found.notices[-1]
    assert paths(folder, "launch", "app.log") == ["app.log"]
    write({"app.log": log(2_000) + "The launch failed.\nwalrus\n"})
    assert paths(folder, "walrus") == ["app.log"]


@pytest.mark.parametrize("in_the_app", [False, True])
def test_a_suspended_docchat_holds_up_no_question(folder, monkeypatch, in_the_app):
    """The answer comes from memory, with a notice; afterwards the saved index is used again."""
    monkeypatch.setattr(keeper, "PATIENCE", 0.1)
    with held(folder):
        if in_the_app:
            statuses = []
            folder.index.start(statuses.append, print)
            while store.WAITING not in statuses and "" not in statuses:
                time.sleep(0.05)
            monkeypatch.setattr(builder, "PATIENCE_FOR_KEYWORDS", 0)
        found = folder.index.search("launch")
        assert found.hits[0].path == "notes.md" and keeper.BUSY in found.notices[-1]
        monkeypatch.setattr(keeper, "UPDATE_PATIENCE", 0.1)
        with pytest.raises(DocchatError, match=keeper.BUSY):
            folder.index.update(Job())
    folder.index.update(Job())
    found = folder.index.search("launch")
    assert found.hits[0].path == "notes.md" and keeper.BUSY not in found.notices[-1]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on a file's size")
@pytest.mark.parametrize("is_open", [False, True])
def test_a_full_disk_keeps_a_good_index(folder, is_open):
    """A limit on the size of files stands for the disk. The search sees the new file all the same."""
    import resource

    folder.index.update(Job())
    inode = index_file(folder).stat().st_ino
    if is_open:
        paths(folder, "launch")
    write({"new.txt": "walrus"})
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1, before[1]))
    try:
        found = folder.index.search("walrus")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert found.hits[0].path == "new.txt" and keeper.FULL in found.notices[-1]
    assert index_file(folder).stat().st_ino == inode and b"Maria owns" in cached_bytes()


@pytest.mark.parametrize("others", [0, 60])
def test_a_deleted_document_leaves_no_word_in_the_cache(folder, monkeypatch, others):
    """Not in its text, its tables, its passages or the keywords, whichever way the index is purged."""
    monkeypatch.setattr(keeper, "UPKEEP_SECONDS", 60)
    pages = ["Xylophone zzqwalrus"] * 8
    write({f"more/{number}.txt": f"other {number}" for number in range(others)})
    write({"a.pdf": samples.pdf(*pages), "b.csv": "name\nzzqwalrus\n"})
    assert set(paths(folder, "zzqwalrus")) == {"a.pdf", "b.csv"} and folder.tables.ask("b.csv")
    os.remove("a.pdf"), os.remove("b.csv")
    assert paths(folder, "zzqwalrus") == [] and paths(folder, "launch") == ["notes.md"]
    folder.close()
    assert b"qwalru" not in cached_bytes() and b"ylophon" not in cached_bytes()
    assert not list(home("cache").rglob("*.item"))


def test_a_renamed_or_deleted_folders_cache_goes(folder, tmp_path):
    """At the end of the next run, on any folder."""
    for name in ("renamed", "deleted", "kept"):
        write({tmp_path / name / "a.txt": f"zzq{name}"})
        with closing(Folder(tmp_path / name)) as other:
            other.index.update(Job())
    os.rename(tmp_path / "renamed", tmp_path / "elsewhere")
    shutil.rmtree(tmp_path / "deleted")
    folder.close()
    assert [b"zzq" + name in cached_bytes() for name in (b"renamed", b"deleted", b"kept")] == [False, False, True]


def test_the_cache_keeps_to_its_cap(folder, tmp_path, monkeypatch):
    """The folder that was unused longest goes first, and the open folder's oldest items last."""
    monkeypatch.setenv("DOCCHAT_CACHE_MB", "1")
    entry, own = folder.workspace.file("notes.md"), folder.workspace.root
    roots = [own / "src", own / "contracts", own]

    def keep(root, key):
        """Store 400 KB, and age it."""
        kept = DiskStore(root, "text", 1)
        kept.put(entry, None, lambda file: file.write(bytes(400_000)), key)
        for file in (kept.get(entry, key).file, kept.folder.parent / LABEL):
            os.utime(file, (0, int(key)))

    for age, root in enumerate(roots, 1):
        keep(root, str(age))
    tidy(own)
    assert [home_of(root, "cache").exists() for root in roots] == [False, True, True]
    keep(own, "4"), keep(own, "5"), tidy(own)
    assert [key for key in "345" if DiskStore(own, "text", 1).get(entry, key)] == ["4", "5"]
    assert len(cached_bytes()) <= 1_000_000


def test_an_index_stops_at_the_cap(folder, monkeypatch):
    """The search still answers, and says why its work was not saved."""
    monkeypatch.setenv("DOCCHAT_CACHE_MB", "1")
    write({"a.txt": log(15_000), "b.txt": log(15_000) + "walrus"})
    found = folder.index.search("walrus")
    assert found.hits[0].path == "b.txt" and keeper.FULL in found.notices[-1]
    assert index_file(folder).stat().st_size <= 1_000_000


def test_clearing_the_cache_frees_this_folders_alone(folder, capsys):
    """It says how much, and a docchat that is running goes on with a new index."""
    paths(folder, "launch")
    DiskStore(folder.workspace.root / "src", "text", 1).put(folder.workspace.file("notes.md"), "another folder's")
    assert main(["--clear-cache"]) == 0 and "freed 0." in capsys.readouterr().out
    assert b"Maria" not in cached_bytes() and b"another folder's" in cached_bytes()
    assert main(["--clear-cache"]) == 0 and "no cache" in capsys.readouterr().out
    assert paths(folder, "launch") == ["notes.md"] and index_file(folder).exists()


def test_a_file_that_another_docchat_took_out_is_indexed_again(folder):
    """Its listing was older than this one's, so it took the file for deleted."""
    paths(folder, "launch")
    with closing(store.Store(index_file(folder).parent)) as other:
        for remove in (removal.forget, lambda index, number: removal.bury(index, [number])):
            with other.writing(Job()):
                remove(other, other.rows("SELECT number FROM files WHERE path = ?", b"notes.md")[0][0])
            assert paths(folder, "launch") == ["notes.md"]
