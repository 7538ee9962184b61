"""Worker processes and the cache, through the library."""

import os
import signal
import struct
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from docchat.documents import Library, Unreadable, batches, extractor, workers
from docchat.documents.readers import extract
from docchat.documents.readers.base import Reading
from docchat.errors import Cancelled, DocchatError
from docchat.utils.child import Child
from docchat.utils.dirs import home_of
from docchat.utils.job import Job
from docchat.utils.worker import Worker, WorkerLost
from tests import pdf_samples as pdfs
from tests import samples
from tests.systems import needs_signals, needs_unix_modes


@pytest.fixture
def library(folder, monkeypatch):
    """The sample folder's library, with a PDF of two pages and no OCR."""
    monkeypatch.setenv("DOCCHAT_OCR", "0")
    Path("a.pdf").write_bytes(samples.pdf("one", "two"))
    return folder.library


@pytest.fixture
def asked(monkeypatch):
    """Record each worker as it is sent a request, and send it the next of `asked.signals` first."""

    class Asked(list):
        """The workers, in order."""

        signals = []

    def ask(worker, *arguments, real=Child.send):
        """Note the worker, and carry on."""
        record.append(worker)
        if record.signals:
            worker.process.send_signal(record.signals.pop())
        return real(worker, *arguments)

    record = Asked()
    monkeypatch.setattr(Child, "send", ask)
    return record


def texts(document):
    """List a document's pages."""
    return [block.text for block in document.blocks()]


@needs_unix_modes
def test_one_extraction_serves_all_threads_and_later_sessions(library, asked):
    """And the cache is its owner's alone."""
    with ThreadPoolExecutor() as threads:
        assert [texts(each) for each in threads.map(library.open, ["a.pdf"] * 4)] == [["one", "two"]] * 4
    assert Library(library.workspace).peek("a.pdf", 2) == (2, "two")
    assert len(asked) == 1
    cache = home_of(library.workspace.root, "cache") / "text"
    assert [path.stat().st_mode & 0o077 for path in (cache, *cache.iterdir())] == [0, 0]


def test_text_needs_no_worker_and_no_cache(library, asked):
    """Only documents cost a process."""
    assert library.open("notes.md").kind == "text"
    assert not asked and not (home_of(library.workspace.root, "cache") / "text").exists()


def test_a_damaged_cache_is_rebuilt(library, asked):
    """Whether its header or its text is hit."""
    library.open("a.pdf")
    [file] = (home_of(library.workspace.root, "cache") / "text").iterdir()
    whole = file.read_bytes()
    for damaged in (b"", whole[:30], whole[:-2], whole.replace(b"true", b"null"), bytes(len(whole))):
        file.write_bytes(damaged)
        assert texts(library.open("a.pdf")) == ["one", "two"]
        assert file.read_bytes() == whole


def test_without_a_cache_folder_reading_still_works(library, monkeypatch):
    """A file stands where the folder should be."""
    monkeypatch.setenv("XDG_CACHE_HOME", os.path.abspath("notes.md"))
    assert texts(library.open("a.pdf")) == ["one", "two"]
    assert library.unreadable() == {}


def test_failures_are_known_to_a_later_session_until_the_file_changes(library):
    """The tree can mark them without reading anything."""
    Path("b.pdf").write_bytes(b"%PDF-1.4")
    with pytest.raises(Unreadable):
        library.open("b.pdf")
    assert Library(library.workspace).unreadable() == {"b.pdf": "damaged"}
    Path("b.pdf").write_bytes(samples.pdf("mended"))
    assert library.unreadable() == {}


@needs_signals
@pytest.mark.parametrize("fault, reason", [("SIGSEGV", "damaged"), ("SIGSTOP", "timed out")])
def test_a_crash_or_a_hang_costs_one_file(library, asked, monkeypatch, fault, reason):
    """Searches pass over the file for the rest of the run, and naming it tries again."""
    entry = library.workspace.file("a.pdf")
    asked.signals.append(signal.Signals[fault])
    with monkeypatch.context() as patch:
        patch.setattr(workers, "TIME_LIMIT", 0.1 if fault == "SIGSTOP" else 120)
        assert [error.reason for _ in range(2) for _, error in library.read_all([entry])] == [reason] * 2
    assert len(asked) == 1 and asked[0].process.poll() is not None
    assert texts(library.open("a.pdf")) == ["one", "two"]


def test_cancelling_stops_the_worker_and_blames_no_file(library, asked):
    """The job is cancelled at the first page's progress."""
    job = Job(lambda text, done, total: total and job.cancel())
    with pytest.raises(Cancelled):
        library.open("a.pdf", job)
    assert asked[0].process.poll() is not None and library.unreadable() == {}


def test_an_idle_worker_exits(library, asked, monkeypatch):
    """Nobody has to close the library."""
    monkeypatch.setattr(workers, "IDLE_SECONDS", 0)
    library.open("a.pdf")
    assert asked[0].process.wait(60) != 0


def outcomes(library, *names):
    """Read files as a search in a new run would, and give each one's kind or the reason why it was not read."""
    with closing(Library(library.workspace)) as later:
        read = later.read_all(map(library.workspace.file, names))
        return [getattr(outcome, "reason", None) or outcome.kind for _, outcome in read]


@needs_signals
def test_a_reader_killed_from_outside_is_tried_again(library, asked):
    """At once, and however often it happens the file is not blamed in a later run."""
    asked.signals += [signal.SIGKILL, signal.SIGTERM] * 2 + [signal.SIGKILL]
    assert [outcomes(library, "a.pdf") for _ in range(2)] == [["interrupted"]] * 2
    assert library.unreadable() == {} and outcomes(library, "a.pdf") == ["pdf"]


@needs_signals
def test_a_crash_is_tried_again_in_one_later_run(library, asked):
    """A file that crashes its reader in two runs is left alone."""
    Path("b.pdf").write_bytes(samples.pdf("three"))
    asked.signals += [signal.SIGSEGV] * 3
    assert [outcomes(library, "b.pdf") for _ in range(3)] == [["damaged"]] * 3 and len(asked) == 2
    assert [outcomes(library, "a.pdf") for _ in range(2)] == [["damaged"], ["pdf"]]


def test_a_small_file_cannot_take_the_whole_budget(library, monkeypatch):
    """The reader is stopped at its share, and the file is called too large."""
    monkeypatch.setattr(workers, "BASE_BYTES", 1_000_000)
    monkeypatch.setattr(Child, "send", lambda child, request, real=Child.send: real(child, ["tests.tasks:stall", []]))
    assert outcomes(library, "a.pdf") == ["too large"]


def test_a_reader_that_was_crowded_out_reads_again_alone(library, asked, monkeypatch):
    """The file is not blamed, and fewer readers run at once from then on."""
    real, losses = Worker._outcome, [WorkerLost("crowded out")]

    def outcome(*arguments):
        """Lose the first worker."""
        if losses:
            raise losses.pop()
        return real(*arguments)

    monkeypatch.setattr(Worker, "_outcome", outcome)
    assert texts(library.open("a.pdf")) == ["one", "two"]
    assert len(asked) == 2 and library._extractor.workers._most_busy == 1


@pytest.fixture
def long_pdf(library, monkeypatch):
    """A PDF that is read in three batches, as on two cores, with headings, a table, a scan and an attachment."""
    monkeypatch.setattr(batches, "CORES", 2)
    prose = pdfs.text(f"{pdfs.PROSE}\n" * 20, y=650)
    pages = [pdfs.text(f"{number}. Terms", size=16) + prose for number in range(1, 51)]
    pages[30:32] = [pdfs.photo(), pdfs.table([["Site", "Staff"], ["Selby", "17"]])]
    Path("long.pdf").write_bytes(samples.pdf_with_files(pdfs.drawn(*pages), {"b.pdf": samples.pdf("Annex")}))
    monkeypatch.setattr(batches, "SMALLEST_FILE", 0)
    return library.workspace.file("long.pdf")


def test_a_long_pdf_is_shared_among_workers_and_reads_the_same(library, long_pdf, asked):
    """As if one worker had read it from end to end."""
    document, (alone, body) = library.read(long_pdf), extract("long.pdf", Reading())
    assert "".join(texts(document)).encode() == body and body.endswith(b"Annex")
    assert (document.structure.sections, list(document.gaps)) == (alone.structure.sections, alone.gaps)
    assert document.structure.tables == alone.structure.tables != []
    assert len(set(asked)) == 2


def test_a_long_pdf_leaves_other_files_their_cores(library, long_pdf, asked):
    """Its batches then take turns in one worker."""
    with library._extraction().workers.batches.claim(library.workspace.file("a.pdf")):
        assert library.read(long_pdf).page_count == 50
    assert len(set(asked)) == 1 and len(asked) == 5


def test_a_long_pdf_is_read_whole_while_as_much_else_waits(library, long_pdf, asked):
    """No core would come free for it."""
    with library._extraction().workers.batches.claim(long_pdf._replace(path="copy.pdf")):
        assert library.read(long_pdf).page_count == 50
    assert len(asked) == 1


@needs_signals
@pytest.mark.parametrize("fault, reason", [("SIGSEGV", "damaged"), ("SIGSTOP", "timed out")])
def test_a_lost_batch_costs_its_file_and_its_worker(library, long_pdf, asked, monkeypatch, fault, reason):
    """The pages are counted, and then the first batch's worker is hit."""
    library.open("a.pdf")
    monkeypatch.setattr(workers, "TIME_LIMIT", 2 if fault == "SIGSTOP" else 120)
    asked.signals += [signal.Signals[fault], signal.SIGCONT]
    assert [error.reason for _, error in library.read_all([long_pdf])] == [reason]
    assert asked[2].process.wait(60) != 0


def test_a_vast_picture_is_refused_without_being_decoded(library, monkeypatch):
    """Its header is enough to tell."""
    header = b"IHDR" + struct.pack(">IIBBBBB", 13_000, 13_000, 1, 0, 0, 0, 0)
    chunk = struct.pack(">I", 13) + header + struct.pack(">I", zlib.crc32(header))
    Path("vast.png").write_bytes(b"\x89PNG\r\n\x1a\n" + chunk + b"\0\0\0\0IDAT")
    with pytest.raises(DocchatError, match="too many pixels"):
        library.picture(library.workspace.file("vast.png"), Job())
    monkeypatch.delenv("DOCCHAT_OCR")
    if extractor.has_ocr():
        with pytest.raises(Unreadable, match="too many pixels"):
            library.open("vast.png")


@pytest.mark.parametrize("ending", [".jpg", ".jfif", ""])
def test_many_images_are_left_to_be_named(library, asked, monkeypatch, ending):
    """With OCR installed, a search of a folder of photos starts no worker."""
    monkeypatch.setattr(extractor, "has_ocr", lambda: True)
    names = [f"{number}{ending}" for number in range(21)]
    for name in names:
        Path(name).write_bytes(samples.picture(size=(8, 8), form="JPEG"))
    assert {error.reason for _, error in library.read_all(map(library.workspace.file, names))} == {"image"}
    assert not asked


def test_a_refused_scan_is_read_once_ocr_is_there(library, monkeypatch):
    """This runs the real models."""
    Path("scan.pdf").write_bytes(samples.picture("Invoice total 4870", size=(1800, 96), form="PDF"))
    with pytest.raises(Unreadable, match="p.1.*ocr extra"):
        library.open("scan.pdf")
    monkeypatch.delenv("DOCCHAT_OCR")
    if not extractor.has_ocr():
        pytest.skip("the ocr extra is not installed")
    progress = []
    assert texts(library.open("scan.pdf", Job(lambda *step: progress.append(step)))) == ["Invoice total 4870"]
    assert ("running OCR on scan.pdf", 0, 1) in progress
