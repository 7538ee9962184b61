"""Fetching a local model once, checking it, and turning it into the form that runs."""

import hashlib
import os
import tempfile
from pathlib import Path

from docchat.errors import DocchatError
from docchat.models.catalogue import GRAPH, TOKENIZER, WEIGHTS, LocalModel
from docchat.utils.atomic import DRAFTS
from docchat.utils.dirs import make_private
from docchat.utils.job import Job
from docchat.utils.limits import MEGABYTE

HUB = "https://huggingface.co"


def download(model: LocalModel, job: Job) -> None:
    """Fetch a model from Hugging Face, or from the mirror in HF_ENDPOINT. It appears whole or not at all.

    >>> from docchat.models.catalogue import RERANKER
    >>> with hub(b"an error page"):
    ...     download(RERANKER, Job())
    Traceback (most recent call last):
    docchat.errors.DocchatError: cross-encoder/ms-marco-MiniLM-L6-v2 could not be downloaded (wrong checksum).
    """
    import httpx

    # Under such a name, the cache's upkeep deletes the folder if this process is killed.
    prefix, suffix = DRAFTS.split("*")
    try:
        with tempfile.TemporaryDirectory(suffix, prefix, make_private(model.folder)) as scratch:
            drafts = Path(scratch)
            for name in model.checksums:
                _fetch(model, name, drafts / Path(name).name, job)
            if WEIGHTS in model.checksums:
                from docchat.models.graph import Graph

                job.progress(f"preparing {model.folder.name}")
                (drafts / GRAPH).write_bytes(Graph(drafts / WEIGHTS, model.epsilon).build().SerializeToString())
            for name in (TOKENIZER, GRAPH):
                (drafts / name).replace(model.folder / name)
    except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError) as error:
        cause = str(error).partition("\n")[0] or type(error).__name__
        raise DocchatError(f"{model.name} could not be downloaded ({cause}).") from error


def _fetch(model: LocalModel, name: str, target: Path, job: Job) -> None:
    """Save one of a model's files, and raise ValueError unless it is the pinned one."""
    from docchat.utils.http import client

    url = f"{os.environ.get('HF_ENDPOINT', HUB).rstrip('/')}/{model.name}/resolve/{model.revision}/{name}"
    digest = hashlib.sha256()
    with client(url, follow_redirects=True) as http, http.stream("GET", url) as reply, target.open("wb") as file:
        for chunk in reply.raise_for_status().iter_bytes(MEGABYTE):
            digest.update(chunk)
            file.write(chunk)
            megabytes = file.tell() // MEGABYTE
            if megabytes > model.megabytes:
                raise ValueError("too large")
            job.progress(f"downloading {model.folder.name}, MB", megabytes, model.megabytes)
    if digest.hexdigest() != model.checksums[name]:
        raise ValueError("wrong checksum")
