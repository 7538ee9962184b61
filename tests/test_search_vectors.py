"""The local models: their download from loopback, search by meaning, and what is said when one is missing."""

import queue

import pytest

from docchat.models.catalogue import ENGLISH_EMBEDDER, GRAPH, READER, RERANKER
from docchat.utils.extras import turn_off_telemetry
from docchat.utils.job import Job
from tests.searching import hub, paths, tiny_weights, use_models, write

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
