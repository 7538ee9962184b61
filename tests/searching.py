"""Helpers for search's tests and doctests: a ready index, the real models, and a stand-in for their hub."""

import os
import shutil
import tempfile
import threading
from contextlib import contextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from unittest.mock import patch

import pytest
from filelock import FileLock

from docchat.agent.quote_mode import Findings
from docchat.answers.inquiry import Inquiry
from docchat.errors import DocchatError
from docchat.models import catalogue
from docchat.models.download import download
from docchat.search.scope import Scope
from docchat.search.store import Store
from docchat.utils.extras import turn_off_telemetry
from docchat.utils.job import Job
from docchat.workspace import select


def write(files):
    """Create files in the current folder from their text or bytes."""
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def paths(folder, query, path="."):
    """Search, and name the file of each hit."""
    return [hit.path for hit in folder.index.search(query, path).hits]


def scope_of(library, path="."):
    """Index the files at a path in memory."""
    return Scope(Store(None), select(library.workspace, path)).refreshed(library, Job())


def corpus_of(folder, path="."):
    """Give the indexed passages of the files at a path."""
    return folder.index.with_corpus([path], Job(), lambda corpus: corpus)


def evidence_for(folder, question):
    """Take a question through quote mode's steps, and give what was read, best first."""
    inquiry = Inquiry(folder, question)
    inquiry.find(Job())
    return inquiry.read(Job())


def findings_for(folder, question):
    """Take a question through quote mode's steps, and keep what each gave."""
    inquiry, job = Inquiry(folder, question), Job()
    return Findings(inquiry.understand(job), inquiry.find(job), inquiry.read(job), inquiry.judge(job))


def doctest_helpers(folder):
    """Name the helpers that search's doctests use."""
    return {
        "Job": Job,
        "corpus_of": partial(corpus_of, folder),
        "evidence_for": partial(evidence_for, folder),
        "findings_for": partial(findings_for, folder),
        "hub": hub,
        "local_models": lambda: folder.index.models(Job()),
        "tiny_weights": tiny_weights,
        "use_models": use_models,
    }


def shared_folder(model):
    """Return the folder of the one download of a model that all tests share; skip the test if there can be none."""
    turn_off_telemetry()
    for module in catalogue.EXTRA_MODULES:
        pytest.importorskip(module)
    cache = Path(tempfile.gettempdir(), f"docchat-test-models-{getattr(os, 'getuid', str)()}")
    cache.mkdir(exist_ok=True)
    with patch.dict(os.environ, XDG_CACHE_HOME=str(cache)), FileLock(cache / "lock"):
        try:
            if not model.is_here:
                download(model, Job())
        except DocchatError as error:
            pytest.skip(str(error))
        return model.folder


def use_models(*models):
    """Put some models, or else all three, in this test's private cache and turn them on. conftest.py resets both."""
    for model in models or (catalogue.ENGLISH_EMBEDDER, catalogue.RERANKER, catalogue.READER):
        shutil.copytree(shared_folder(model), model.folder, copy_function=os.link, dirs_exist_ok=True)
    os.environ["DOCCHAT_SEMANTIC"] = "1"


def tiny_weights(head=None, size=24):
    """Write a one-layer model of random numbers, perhaps with a head, and give its file."""
    import numpy
    from safetensors.numpy import save_file

    layer = "bert.encoder.layer.0"
    dense = [f"{layer}.attention.self.{part}" for part in ("query", "key", "value")]
    dense += [f"{layer}.{part}.dense" for part in ("attention.output", "intermediate", "output")]
    shapes = {f"bert.embeddings.{kind}_embeddings.weight": (8, size) for kind in ("word", "token_type", "position")}
    for name in [*dense, "bert.pooler.dense", *([head] if head else [])]:
        shapes |= {f"{name}.weight": (size, size), f"{name}.bias": (size,)}
    for name in ("bert.embeddings", f"{layer}.attention.output", f"{layer}.output"):
        shapes |= {f"{name}.LayerNorm.weight": (size,), f"{name}.LayerNorm.bias": (size,)}
    random = numpy.random.default_rng(0)
    save_file({name: random.normal(size=shape).astype("float32") for name, shape in shapes.items()}, "tiny.safetensors")
    return Path("tiny.safetensors")


@contextmanager
def hub(content=None):
    """Serve the English embedder, or `content` for each file, on loopback; yield the paths asked for."""
    asked, source = [], None if content else shared_folder(catalogue.ENGLISH_EMBEDDER)

    class Handler(BaseHTTPRequestHandler):
        """Answers as the hub does."""

        def do_GET(self):
            """Send one file."""
            asked.append(self.path)
            if source and catalogue.ENGLISH_EMBEDDER.name not in self.path:
                return self.send_error(404)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(content or (source / Path(self.path).name).read_bytes())

        def log_message(self, *arguments):
            """Keep quiet."""

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        with patch.dict(os.environ, HF_ENDPOINT=f"http://127.0.0.1:{server.server_port}", DOCCHAT_SEMANTIC="1"):
            try:
                yield asked
            finally:
                server.shutdown()
