"""A warm answer with no key, beside its own model calls run bare: python -m benchmarks.warm_answer [FOLDER].

FOLDER is asked what one asks of annual reports. Without it, part of Python's standard library is asked about its code.
The questions make one conversation. The bare models get the very same texts, in one process and on as many cores.
"""

import os
import shutil
import sys
import sysconfig
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from unittest.mock import patch

import psutil

from benchmarks.index import report
from docchat import Chat
from docchat.models.catalogue import ENGLISH_EMBEDDER, READER, RERANKER, are_wanted, missing
from docchat.search.local_models import LocalModels
from docchat.utils.job import Job
from tests.talking import events

TARGET, RUNS = 1.3, 3
PACKAGES = ("json", "logging", "http")
OF_CODE = (
    "how is a log file rotated",
    "what is the default port for https",
    "when does a cookie expire",
    "what happens to NaN in json",
    "how many headers can a response have",
    "and how long can they be?",
)
OF_REPORTS = (
    "total assets",
    "and the year before?",
    "how many people work there",
    "which risks could harm the business",
    "why did operating income change",
    "who is the auditor",
)


def cpu_seconds():
    """Give the CPU time so far of this process and its workers."""
    return time.process_time() + sum(sum(each.cpu_times()[:2]) for each in psutil.Process().children())


def timed(work):
    """Give the CPU time and the time by the clock of some work."""
    cpu, clock = cpu_seconds(), time.perf_counter()
    work()
    return cpu_seconds() - cpu, time.perf_counter() - clock


def converse(chat, questions):
    """Ask some questions in a new conversation."""
    chat.session.switch(None)
    for question in questions:
        if error := events(chat, question)[-1].error:
            sys.exit(error)


def bare_calls(chat, questions):
    """Hold the conversation once, and give a function that makes its model calls again with nothing round them."""
    from docchat.models.runtime import Embedder, Reader, Reranker

    def spy(name):
        """Note the calls of one method, which still does its work."""
        return patch.object(LocalModels, name, autospec=True, side_effect=getattr(LocalModels, name))

    with spy("nearness") as embedded, spy("rerank") as reranked, spy("read") as read:
        converse(chat, questions)
    embedder, reranker, reader = Embedder(ENGLISH_EMBEDDER), Reranker(RERANKER), Reader(READER)

    def replay():
        """Embed each query, and give the other two models each of their texts."""
        for call in embedded.call_args_list:
            embedder.embed(call.args[1])
        with ThreadPoolExecutor(min(os.cpu_count(), 4)) as cores:
            for model, calls in ((reranker.score, reranked), (reader.spans, read)):
                for (_, question, texts), _ in calls.call_args_list:
                    list(cores.map(partial(model, question), texts))

    return replay


def measure(root, questions):
    """Index a folder, and then time its answers and their bare calls in turns."""
    with closing(Chat(root=root, provider="quote")) as chat:
        chat.session.folder.index.update(Job(), vectors=True)
        replay = bare_calls(chat, questions)
        runs = [(*timed(partial(converse, chat, questions)), *timed(replay)) for _ in range(RUNS)]
    cpu, clock, bare_cpu, bare_clock = (min(seconds) / len(questions) for seconds in zip(*runs))
    report("a warm answer, CPU", cpu, "its bare model calls", bare_cpu, TARGET)
    report("a warm answer, by the clock", clock, "its bare model calls", bare_clock, TARGET)


def main(folder=None):
    """Measure with the user's own copy of the models, and a scratch cache for all else."""
    if not are_wanted() or missing("english"):
        print("benchmarks.warm_answer was left out: the local models are not here. chat --index downloads them.")
        return
    with tempfile.TemporaryDirectory() as scratch:
        own_copies = [(model, model.folder) for model in (ENGLISH_EMBEDDER, RERANKER, READER)]
        os.environ.update({f"XDG_{kind}_HOME": f"{scratch}/{kind}" for kind in ("CONFIG", "DATA", "CACHE")})
        for model, own_copy in own_copies:
            shutil.copytree(own_copy, model.folder)
        if folder:
            measure(folder, OF_REPORTS)
            return
        for package in PACKAGES:
            source = Path(sysconfig.get_path("stdlib"), package)
            shutil.copytree(source, Path(scratch, "code", package), ignore=shutil.ignore_patterns("__pycache__"))
        measure(Path(scratch, "code"), OF_CODE)


if __name__ == "__main__":
    main(*sys.argv[1:])
