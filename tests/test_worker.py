"""The one worker behind every child process: its protocol, its limits and its end."""

import os
import select
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from pathlib import Path

import psutil
import pytest

from docchat.errors import Cancelled, DocchatError
from docchat.utils import deadline
from docchat.utils.job import Job
from docchat.utils.worker import Worker, WorkerLost

ECHO = "docchat.utils.task:echo"


@pytest.fixture
def new_worker(folder):
    """Make workers, and stop them afterwards."""
    made = []

    def make(**options):
        """Make one, and start its process."""
        made.append(Worker(folder.workspace.root, **options))
        made[-1].call(ECHO, None, seconds=60)
        return made[-1]

    yield make
    for worker in made:
        worker.stop()


def cause(worker, task, *arguments, seconds=60, **options):
    """Run a task that loses its worker, and give the cause."""
    with pytest.raises(WorkerLost) as lost:
        worker.call(f"tests.tasks:{task}", *arguments, seconds=seconds, **options)
    assert worker.pid is None
    return lost.value.cause


def test_data_progress_and_errors_cross_and_the_process_stays(new_worker):
    """Neither printing nor reading stdin disturbs the pipes, and messages put the deadline off."""
    worker, steps, messages = new_worker(), [], []
    pid = worker.pid
    data = {"name": "bad\udcffname", "body": bytes(3_000_000), 7: [Decimal("0.10"), -(10**30), None]}
    assert worker.call(ECHO, data, seconds=60) == data
    assert worker.call("tests.tasks:meddle", seconds=60)[0] == ""
    job = Job(lambda *step: steps.append(step))
    worker.call("tests.tasks:beat", 2, 0, seconds=60, job=job, on_message=messages.append)
    assert (messages, steps) == ([0, 1], [("beating", 0, 2), ("beating", 1, 2)])
    with pytest.raises(DocchatError, match="^No such sheet.$"):
        worker.call("tests.tasks:refuse", seconds=60)
    assert worker.pid == pid


def test_a_worker_gets_no_key_and_no_code_from_the_folder(new_worker, monkeypatch):
    """Though the folder is on the parent's path."""
    monkeypatch.setenv("GROQ_API_KEY", "sample-key")
    monkeypatch.syspath_prepend(Path.cwd())
    _, variables, path = new_worker().call("tests.tasks:meddle", seconds=60)
    assert "sample-key" not in variables.values() and os.getcwd() not in path


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no signals")
def test_each_loss_has_its_cause_and_costs_one_call(new_worker):
    """The next call starts another process."""
    worker = new_worker()
    assert cause(worker, "spin", seconds=0.1) == "timed out"
    assert cause(worker, "abort") == "crashed"
    assert cause(worker, "spin", on_message=lambda pid: os.kill(pid, signal.SIGKILL)) == "killed"
    assert cause(worker, "hold", 120, 60, most_bytes=100 << 20) == "too large"
    assert worker.call(ECHO, 1, seconds=60) == 1


def test_cancelling_or_stopping_ends_the_process(new_worker):
    """Either raises Cancelled in the caller."""
    worker, job = new_worker(), Job()
    for end in (job.cancel, worker.stop):
        with pytest.raises(Cancelled):
            worker.call("tests.tasks:spin", seconds=60, job=job, on_message=lambda pid: end())
        assert worker.pid is None
        job.cancelled.clear()


def test_workers_share_one_budget(new_worker, monkeypatch):
    """An idle worker gives way first, and then the largest busy one."""
    monkeypatch.setenv("DOCCHAT_MEMORY_MB", "210")
    idle, small, large, holding = new_worker(), new_worker(), new_worker(), threading.Event()
    idle.call("tests.tasks:hold", 80, seconds=60)
    with ThreadPoolExecutor() as pool:
        pool.submit(small.call, "tests.tasks:hold", 70, 60, seconds=60, on_message=lambda _: holding.set())
        holding.wait(60)
        try:
            assert cause(large, "hold", 120, 60) == "crowded out"
            assert idle.pid is None and small.pid
        finally:
            small.stop()


def test_an_idle_worker_exits(new_worker):
    """Nobody has to stop it."""
    worker = new_worker(idle_seconds=0.3)
    assert not psutil.wait_procs([psutil.Process(worker.pid)], timeout=60)[1]


def test_a_suspension_does_not_use_up_a_deadline(monkeypatch):
    """Two minutes between two looks count as one second."""
    times = iter([0, 121, 121.5, 122.5])
    monkeypatch.setattr(deadline, "time", type("Clock", (), {"monotonic": times.__next__}))
    limit = deadline.Deadline(2)
    assert [limit.has_passed() for _ in range(3)] == [False, False, True]


@pytest.mark.skipif(not hasattr(os, "pidfd_open"), reason="it needs Linux, and a Python that has pidfd_open")
def test_a_worker_dies_with_its_parent_even_inside_native_code(folder):
    """The parent is killed, so it can tidy nothing."""
    script = (
        "import pathlib; from docchat.utils.worker import Worker\n"
        "Worker(pathlib.Path.cwd()).call('tests.tasks:spin', seconds=60, on_message=print)"
    )
    variables = {**os.environ, "PYTHONPATH": str(Path(__file__).parents[1])}
    with subprocess.Popen([sys.executable, "-uc", script], env=variables, stdout=subprocess.PIPE) as parent:
        ended = os.pidfd_open(int(parent.stdout.readline()))
        parent.kill()
    assert select.select([ended], [], [], 60)[0]
    os.close(ended)
