"""Helpers for search's tests and doctests: a ready index, the real model, and a stand-in for its hub."""

import os
import shutil
import tempfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from unittest.mock import patch

import pytest

from docchat.errors import DocchatError
from docchat.models import embedder as model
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


def shared_model():
    """Return the folder of the one download that all tests share; skip the test if there can be none."""
    turn_off_telemetry()
    pytest.importorskip("onnxruntime")
    pytest.importorskip("tokenizers")
    cache = Path(tempfile.gettempdir(), f"docchat-test-model-{getattr(os, 'getuid', str)()}")
    with patch.dict(os.environ, XDG_CACHE_HOME=str(cache)):
        try:
            if not model.is_downloaded():
                model.download(Job())
        except DocchatError as error:
            pytest.skip(str(error))
        return model.stored("tokenizer.json").parent


def use_model():
    """Put the model in this test's private cache and turn vectors on, until conftest.py resets both."""
    shutil.copytree(shared_model(), model.stored("tokenizer.json").parent)
    os.environ["DOCCHAT_SEMANTIC"] = "1"


@contextmanager
def hub(content=None):
    """Serve the model, or `content` in place of each file, on loopback; yield the paths that are asked for."""
    asked, source = [], None if content else shared_model()

    class Handler(BaseHTTPRequestHandler):
        """Answers as the hub does."""

        def do_GET(self):
            """Send one file."""
            asked.append(self.path)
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
