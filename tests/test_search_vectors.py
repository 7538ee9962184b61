"""The local models: their download from loopback, search by meaning, and what is said when one is missing."""

import queue
from functools import partial

import pytest

from docchat.models.catalogue import ENGLISH_EMBEDDER, GRAPH, READER, RERANKER
from docchat.search import vectors
from docchat.search.backlog import has_backlog, lacking, note_asked
from docchat.search.removal import bury
from docchat.search.store import FILE_SHIFT
from docchat.search.vectors import DIMENSIONS, VectorMaker
from docchat.utils.extras import turn_off_telemetry
from docchat.utils.job import Job
from tests.searching import corpus_of, hub, paths, tiny_weights, use_models, write

turn_off_telemetry()
onnxruntime = pytest.importorskip("onnxruntime")
numpy = pytest.importorskip("numpy")


def build(folder):
    """Run the background build to its end, and give its notices."""
    statuses, notices = queue.SimpleQueue(), []
    folder.index.start(statuses.put, notices.append)
    list(iter(statuses.get, ""))
    return notices


def test_says_so_then_downloads_and_finds_by_meaning(folder, private_home, monkeypatch):
    """A search alone fetches nothing. The build names the size, asks about the large model, and adds vectors."""
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    write({"a.txt": "The physician examined the patient.", "de.txt": "Der Arzt ist in der Klinik und hilft."})
    use_models(RERANKER)
    with hub() as asked:
        assert paths(folder, "doctor") == [] and asked == []
        downloading, offer = build(folder)
        assert "24 MB" in downloading and "327 MB" in offer and "/download" in offer
        assert len(asked) == 2 and not READER.is_here
        assert paths(folder, "doctor")[0] == "a.txt"
        assert "a.txt" not in paths(folder, "doctor", "contracts")
        assert paths(folder, "Wo ist der Arzt und die Klinik?") == ["de.txt"]
    assert not list(private_home.rglob(".onnxruntime"))


def test_the_first_search_gives_what_later_ones_do_or_says_why_not(folder, monkeypatch):
    """It makes the few vectors that it lacks, and owns up when they are too many."""
    use_models()
    write({"a.txt": "The physician examined the patient."})
    assert paths(folder, "doctor")[0] == "a.txt"
    write({"long.md": "".join(f"# Part {number}\n\nText {number}.\n\n" for number in range(320))})
    assert any("search by meaning has reached" in notice for notice in folder.index.search("doctor").notices)


def write_two_long_files():
    """Write a.md and z.md, each with more passages than a search will wait for, and a short m.txt."""
    for name in "az":
        write({f"{name}.md": "".join(f"# Part {number}\n\nText {name}{number}.\n\n" for number in range(310))})
    write({"m.txt": "The rent is due."})


def stub_maker(store, embedded):
    """Make vectors that are all alike, and note the name of each one's file."""

    def embed(text):
        """Note the text's first letter, which is its file's."""
        embedded.append(text[0])
        return numpy.ones(DIMENSIONS) / 20

    return VectorMaker(store, "english", embed, map)


def test_a_file_that_is_asked_about_goes_ahead_in_a_build_under_way(folder, monkeypatch):
    """The search need not match any of its words."""
    monkeypatch.setattr(vectors, "AT_ONCE", 16)
    write_two_long_files()
    store, asked, embedded = corpus_of(folder).store, corpus_of(folder, "z.md"), []

    def ask_once(*step):
        """Search z.md as the build starts on its first batch."""
        if not embedded:
            stub_maker(store, []).add_for_search(asked.clause, asked.passages, [], Job())

    stub_maker(store, embedded).add_all(Job(ask_once))
    assert embedded[16:326] == ["z"] * 310
    assert lacking(store, "true") == [] and not has_backlog(store)


def test_the_files_of_the_best_passages_get_vectors_past_the_limit(folder):
    """In a folder too large to be done unasked, the rest of it still waits."""
    write_two_long_files()
    corpus, embedded = corpus_of(folder), []
    maker = stub_maker(corpus.store, embedded)
    maker.add_for_search(corpus.clause, 1_000_000, corpus.keys('"z7"', 5), Job())
    maker.add_all(Job(), most=0)
    assert embedded == ["z"] * 310


def test_a_file_deleted_during_the_build_is_passed_over(folder):
    """Its passages stay in the index until they are purged, but get no vectors, even if it was asked about."""
    corpus, embedded = corpus_of(folder, "notes.md"), []
    note_asked(corpus.store, corpus.clause, corpus.passages, [], Job())
    bury(corpus.store, [key >> FILE_SHIFT for key in lacking(corpus.store, corpus.clause)])
    stub_maker(corpus.store, embedded).add_all(Job())
    assert embedded == [] and not has_backlog(corpus.store)


def test_a_search_starts_the_build_again_for_what_it_lacks(folder):
    """With the real model and workers, a file that the first build never reached comes to have all its vectors."""
    write_two_long_files()
    statuses = queue.SimpleQueue()
    folder.index.start(statuses.put, print)
    list(iter(statuses.get, ""))
    use_models()
    assert "search by meaning has reached" in folder.index.search("doctor", "z.md").notices[-1]
    assert any(status.startswith("adding vectors") for status in list(iter(partial(statuses.get, timeout=120), "")))
    assert folder.index.search("doctor", "z.md").notices == []


def test_a_missing_model_is_named_with_the_way_to_get_it(folder):
    """A download that fails is a notice, and search goes on by keywords."""
    with hub(b"an error page"):
        assert "could not be downloaded" in folder.index.update(Job(), vectors=True)[-1]
        found = folder.index.search("launch")
    assert found.hits[0].path == "notes.md" and "/download" in found.notices[-1]
    assert [path.name for path in ENGLISH_EMBEDDER.folder.iterdir()] == []


def test_a_damaged_model_is_dropped(folder):
    """So that the next build fetches it again."""
    use_models()
    (RERANKER.folder / GRAPH).unlink()
    (RERANKER.folder / GRAPH).write_bytes(b"torn")
    found = folder.index.search("launch")
    assert found.hits[0].path == "notes.md" and "damaged" in found.notices[-1] and not RERANKER.is_here


@pytest.mark.parametrize("head, shape", [(None, (1, 3, 24)), ("classifier", (1, 24)), ("qa_outputs", (1, 3, 24))])
def test_published_weights_become_a_graph_that_runs(head, shape):
    """With each kind of head."""
    from docchat.models.graph import INPUTS, Graph

    session = onnxruntime.InferenceSession(Graph(tiny_weights(head), 1e-12).build().SerializeToString())
    (output,) = session.run(None, {name: numpy.array([[1, 2, 3]]) for name in INPUTS})
    assert output.shape == shape and numpy.isfinite(output).all() and output.std() > 0
