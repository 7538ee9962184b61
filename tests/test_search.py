"""Keyword search as a user meets it: what it finds, that it is current, and what it says it left out."""

import os
import queue
import subprocess
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings, strategies

from docchat.answers.inquiry import Inquiry
from docchat.documents import Document
from docchat.errors import Cancelled
from docchat.search import Index, builder
from docchat.search.passages import passages
from docchat.search.store import FILE_NAME
from docchat.tools.context import ACTIVE, Context
from docchat.tools.search import search
from docchat.utils.dirs import home_of
from docchat.utils.job import Job
from docchat.utils.tokens import estimate
from tests import samples
from tests.searching import paths, write
from tests.systems import needs_unix_modes

SEEDED = settings(
    derandomize=True, database=None, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)


@pytest.mark.parametrize(
    "text, query",
    [
        ("The tenant renewed it.", "renewals renewing"),
        ("She taught here.", "teach"),
        ("Un café crème", "CAFE"),
        ("Muller Strasse", "Müller straße"),
        ("a conﬁdential memo", "confidential"),
        ("upon dissol-\nution of it", "dissolution"),
        ("合同提前九十天解除", "九十天"),
        ("東京で会議を開く", "会議"),
        ("계약을 해지합니다", "계약"),
        ("def load_user(): pass", "loadUser"),
        ("fetchHTTPHeader()", "http header"),
        ("fetchHTTPHeader()", "fetchhttpheader"),
        ("Written in C++.", "c++"),
        ("To be, or not to be", "to be"),
        ("Die Kündigungsfristen sind lang.", "Wie ist es mit der Kündigung?"),
        ("Sales in 2018", "FY2018"),
    ],
)
def test_finds_other_forms_of_a_word(folder, text, query):
    """Stems, accents, ligatures, hyphens, unspaced scripts and identifiers all match."""
    write({"x.txt": text})
    assert paths(folder, query)[0] == "x.txt"


def test_one_foreign_file_does_not_change_the_language(folder):
    """Each file has a vote, however many common words it holds."""
    write({"staff.txt": "Maria taught pottery.", "de.txt": "Das ist die Frist, und der Vertrag ist von uns. " * 20})
    assert paths(folder, "teach") == paths(folder, "teaching") == ["staff.txt"]


def test_names_headings_and_visible_html(folder):
    """A file's name and a heading lead to passages that lack the word; markup does not."""
    write(
        {
            "Zebra plan.txt": "Stripes.",
            "long.md": "# Warranty\n\n" + "It is so.\n" * 400,
            "page.html": "<html><style>.walrus {}</style>\n<p>Fresh <b>b</b>read</p></html>",
        }
    )
    assert paths(folder, "zebra") == ["Zebra plan.txt"]
    assert set(paths(folder, "warranty")) == {"long.md"} and len(paths(folder, "warranty")) > 1
    assert paths(folder, "walrus") == []
    assert [(hit.line, hit.text) for hit in folder.index.search("bread").hits] == [(2, "Fresh bread")]


def test_encodings_give_the_same_hits(folder):
    """Encoding, line ends and Unicode form make no difference."""
    text = "Première ligne\nLe café coûte très cher à Besançon"
    write({"t/a.txt": text, "t/b.txt": unicodedata.normalize("NFD", text).replace("\n", "\r").encode("utf-16")})
    assert [(hit.text, hit.copies) for hit in folder.index.search("coûte", "t").hits] == [(text, ("t/b.txt",))]


def test_is_current_after_an_edit_and_a_deletion(folder):
    """A same-size edit that restores the time is seen, and a deleted file's text leaves the index."""
    write({"a.txt": "apple", "b.txt": "apple pie"})
    assert paths(folder, "apple") == ["a.txt", "b.txt"]
    before = os.stat("a.txt")
    write({"a.txt": "mango"})
    os.utime("a.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    os.remove("b.txt")
    assert (paths(folder, "apple"), paths(folder, "mango")) == ([], ["a.txt"])
    assert folder.index._keeper._store.rows("SELECT 1 FROM passages WHERE text = 'apple'") == []


def test_an_ignored_folder_is_searched_only_by_name(folder):
    """Its files do not leak into a later search of everything."""
    write({".gitignore": "out/", "out/a.txt": "walrus"})
    assert paths(folder, "walrus", "out") == ["out/a.txt"]
    found = folder.index.search("walrus")
    assert found.hits == [] and "skipped ignored files: out/" in found.notices[-1]
    write({"z.txt": "walrus"})
    assert paths(folder, "walrus") == paths(folder, "walrus", "*.txt") == ["z.txt"]


@needs_unix_modes
def test_secrets_and_outside_links_stay_out(folder, tmp_path):
    """Neither reaches a result or the files of the index, which only their owner can read."""
    (tmp_path / "outside.txt").write_text("hunter2")
    os.symlink(tmp_path / "outside.txt", "link.txt")
    os.symlink(".env", "memo.txt")
    assert paths(folder, "hunter2") == []
    assert "outside" in search("hunter2", "link.txt").error and "outside" in search("x", "../").error
    for file in home_of(folder.workspace.root, "cache").glob("index*"):
        assert b"hunter2" not in file.read_bytes() and not file.stat().st_mode & 0o077


def test_says_what_it_could_not_read(folder):
    """Search names a few, and update names them all."""
    write({f"{number}.bin": b"\0\1" for number in range(9)} | {"a.pdf": samples.pdf("one", "walrus")})
    found = folder.index.search("walrus")
    assert found.hits[0].page == 2
    assert found.notices[0].startswith("searched 6 of 16 files; not read: 0.bin (binary), ")
    assert len(folder.index.update(Job())) == 10


@pytest.mark.parametrize("keep", [0, 20_000])
def test_a_damaged_index_is_rebuilt(folder, keep):
    """Whether the damage is in the header or further in."""
    with closing(Index(folder.library)) as index:
        index.update(Job())
    file = home_of(folder.workspace.root, "cache") / FILE_NAME
    file.write_bytes(file.read_bytes()[:keep].ljust(file.stat().st_size, b"\xff"))
    assert paths(folder, "launch") == ["notes.md"]
    assert file.read_bytes().startswith(b"SQLite")


def test_works_without_a_cache_folder(folder, monkeypatch):
    """The index is kept in memory, and update says so."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("notes.md").resolve()))
    assert paths(folder, "launch") == ["notes.md"]
    assert "not saved" in folder.index.update(Job())[-1]


def test_processes_and_threads_share_one_folder(folder):
    """Two background builds and several searches at once index each file exactly once."""
    write({f"many/{number}.txt": f"walrus {number}" for number in range(200)})
    statuses = [queue.SimpleQueue(), queue.SimpleQueue()]
    with closing(Index(folder.library)) as one, closing(Index(folder.library)) as two:
        one.start(statuses[0].put, print)
        two.start(statuses[1].put, print)
        with ThreadPoolExecutor(3) as threads:
            counts = list(threads.map(lambda _: len(folder.index.search("walrus", limit=300).hits), range(3)))
        for each in statuses:
            list(iter(each.get, ""))
        assert counts + [len(one.search("walrus", limit=300).hits)] == [200] * 4


def test_answers_from_what_is_there_during_a_long_build(folder, monkeypatch):
    """A notice names what is missing, and a file named alone is indexed at once."""
    monkeypatch.setattr(builder, "PATIENCE_FOR_KEYWORDS", 0)
    monkeypatch.setattr(builder.Builder.__init__, "__defaults__", ("tests.tasks:stall",))
    folder.index.update(Job())
    write({"new.txt": "launch"})
    folder.index.start(print, print)
    found = folder.index.search("launch")
    assert [hit.path for hit in found.hits] == ["notes.md"]
    assert found.notices[-1] == "the index is still being built: 1 of 7 files not searched yet (new.txt)"
    assert paths(folder, "launch", "new.txt") == ["new.txt"]


def test_an_unguarded_script_builds_without_importing_from_the_folder(folder):
    """The child neither runs the script again nor takes a module of the user's."""
    write({"sqlite3.py": "open('ran', 'w')", "json.py": "open('ran', 'w')"})
    script = (
        "import queue; from docchat.tools.context import Folder; said = queue.SimpleQueue();"
        "Folder('.').index.start(said.put, print); print(*iter(said.get, ''))"
    )
    done = subprocess.run([sys.executable, "-P", "-c", script], capture_output=True, text=True, timeout=120)
    assert "indexing 7/7" in done.stdout and not Path("ran").exists()


def test_a_cancelled_search_leaves_a_sound_index(folder):
    """The next one finishes the work."""
    job = Job(lambda *step: job.cancel())
    with pytest.raises(Cancelled):
        folder.index.search("launch", job=job)
    assert paths(folder, "launch") == ["notes.md"]


def test_a_streamed_file_keeps_its_line_numbers(folder):
    """A match far into a file of many blocks is at the right line."""
    write({"big.log": "all is well\n" * 60_000 + "walrus\n"})
    (hit,) = folder.index.search("walrus").hits
    assert hit.end_line == 60_001 and hit.text.endswith("walrus")


@pytest.mark.parametrize("room, most, fewest", [(300, 200, 1), (1_700, 900, 5), (20_000, 5_000, 10)])
def test_the_models_copy_fits_its_room(folder, room, most, fewest):
    """Passages are trimmed to the part that matters."""
    filler = "Nothing much happens in this line.\n" * 19
    write({f"t/{number}.txt": f"{filler}The walrus sleeps.\nIt is {number}.\n{filler}" for number in range(12)})
    token = ACTIVE.set(Context(folder, room=room))
    result = search("walrus", "t")
    ACTIVE.reset(token)
    assert estimate(result.for_model) <= most and result.for_model.count("The walrus sleeps.") >= fewest
    assert all(str(result.places[row]) == line for row, line in list(enumerate(result.text.split("\n")))[::3])


@SEEDED
@given(strategies.text(strategies.sampled_from('"*^:()-+ \n\0\ud800²é知aNEAR OR launch') | strategies.characters()))
def test_any_query_is_safe(folder, query):
    """No text is syntax, and none makes the index fail."""
    folder.index.update(Job())
    paths(folder, "launch")
    store = folder.index._keeper._store
    hits = folder.index.search(query).hits
    assert len(hits) <= 10 and Inquiry(folder, query).answer(Job()).match and folder.index._keeper._store is store


@SEEDED
@given(strategies.lists(strategies.sampled_from(["word " * 90, ". ", "\n", "\n\n", "# H", "字" * 900]), max_size=30))
def test_passages_are_verbatim_and_lose_nothing(folder, parts):
    """Each is short enough, and starts on the line that it names."""
    text = "".join(parts)
    cut = list(passages(Document(folder.workspace.file("notes.md"), "text", [text])))
    assert "".join("".join(body for *_, body in cut).split()) == "".join(text.split())
    for _, line, _, body in cut:
        assert len(body) <= 1_500 and body in "\n".join(text.split("\n")[line - 1 : line + body.count("\n")])
