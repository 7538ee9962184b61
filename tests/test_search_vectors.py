"""Search by meaning, with the real model served from loopback."""

import queue

import pytest

from docchat.models import embedder as model
from docchat.search import background
from docchat.utils.extras import turn_off_telemetry
from docchat.utils.job import Job
from tests.searching import hub, paths, use_model, write

turn_off_telemetry()
pytest.importorskip("onnxruntime")
pytest.importorskip("tokenizers")


def test_says_so_then_downloads_and_finds_by_meaning(folder, private_home, monkeypatch):
    """A search alone fetches nothing; the build announces the download, adds vectors, and starts no telemetry."""
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    monkeypatch.setattr(background, "PATIENCE_FOR_VECTORS", 120)
    write({"a.txt": "The physician examined the patient.", "de.txt": "Der Arzt ist in der Klinik und hilft."})
    with hub() as asked:
        assert paths(folder, "doctor") == [] and asked == []
        statuses, notices = queue.SimpleQueue(), []
        folder.index.start(statuses.put, notices.append)
        list(iter(statuses.get, ""))
        assert notices == [model.DOWNLOADING] and len(asked) == 2
        assert paths(folder, "doctor")[0] == "a.txt"
        assert "a.txt" not in paths(folder, "doctor", "contracts")
        assert paths(folder, "Wo ist der Arzt und die Klinik?") == ["de.txt"]
    assert not list(private_home.rglob(".onnxruntime"))


def test_falls_back_to_keywords_without_the_model(folder):
    """A download that fails is a notice, not an error."""
    with hub(b"an error page"):
        assert "keywords alone" in folder.index.update(Job(), vectors=True)[-1]
        assert paths(folder, "launch") == ["notes.md"]


def test_a_damaged_model_is_dropped(folder):
    """So that the next build fetches it again."""
    use_model()
    model.stored("model_quantized.onnx").write_bytes(b"torn")
    assert "damaged" in folder.index.update(Job(), vectors=True)[-1]
    assert not model.is_downloaded()
