"""The processes in which readers run, so that a crash or a hang costs one file and never the app."""

import json
import queue
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, cast

from docchat.documents.records import Record
from docchat.utils import children
from docchat.utils.job import Job
from docchat.workspace import Entry

TIME_LIMIT = 120
IDLE_SECONDS = 10.0


class Worker:
    """One child process. It sees none of the user's keys, and nothing in the opened folder is on its path.

    >>> worker = Worker(workspace.root)
    >>> worker.ask({"file": workspace.file("notes.md").real}, "notes.md", Job())[1][:7]
    b'# Notes'
    >>> worker.stop()
    """

    def __init__(self, root: Path) -> None:
        """Start the process, and a thread that listens to it."""
        self.process = children.start("docchat.documents.process", root)
        self._requests = cast(IO[bytes], self.process.stdin)
        self._replies: queue.SimpleQueue[tuple[dict[str, Any], bytes] | None] = queue.SimpleQueue()
        threading.Thread(target=self._listen, name="docchat-worker", daemon=True).start()

    def ask(self, request: dict[str, Any], name: str, job: Job) -> tuple[Record, bytes]:
        """Send a request and wait for its record; raise EOFError on a crash and TimeoutError on a hang."""
        with suppress(OSError):
            self._requests.write(json.dumps(request).encode() + b"\n")
            self._requests.flush()
        deadline = time.monotonic() + TIME_LIMIT
        while time.monotonic() < deadline:
            job.check()
            try:
                reply = self._replies.get(timeout=0.05)
            except queue.Empty:
                continue
            if reply is None:
                raise EOFError
            message, body = reply
            if "record" in message:
                return Record(*message["record"]), body
            if message["ocr"]:
                deadline = time.monotonic() + TIME_LIMIT
            job.progress(f"{'running OCR on' if message['ocr'] else 'reading'} {name}", *message["progress"])
        raise TimeoutError

    def stop(self) -> None:
        """End the process."""
        children.stop(self.process)

    def _listen(self) -> None:
        """Queue each message with its body, and None when the process has gone."""
        with suppress(OSError, ValueError), cast(IO[bytes], self.process.stdout) as pipe:
            for line in pipe:
                message = json.loads(line)
                if len(body := pipe.read(message["size"])) == message["size"]:
                    self._replies.put((message, body))
        self._replies.put(None)


class Workers:
    """Lends a worker to each caller, starting one if none is free. A worker left idle is stopped.

    >>> workers = Workers(workspace.root)
    >>> workers.extract(workspace.file("notes.md"), Job(), ocr=False)[0].kind
    'text'
    >>> workers.close()
    """

    def __init__(self, root: Path) -> None:
        """Start with no process."""
        self._root = root
        self._idle: dict[Worker, threading.Timer] = {}
        self._busy: dict[Worker, Job] = {}
        self._lock = threading.Lock()

    def extract(self, entry: Entry, job: Job, ocr: bool, page: int | None = None) -> tuple[Record, bytes]:
        """Extract a file, or just one page of a PDF."""
        worker = self._borrow(job)
        is_sound = False
        try:
            outcome = worker.ask({"file": entry.real, "ocr": ocr, "page": page}, entry.path, job)
            is_sound = True
            return outcome
        except TimeoutError:
            reason, message = "timed out", f"took over {TIME_LIMIT} s to read, so docchat gave up."
        except EOFError:
            job.check()
            reason, message = "damaged", "crashed its reader: it is damaged, or too large for memory."
        finally:
            self._take_back(worker, is_sound)
        return Record(reason=reason, message=message, is_fluke=True), b""

    def close(self) -> None:
        """Stop every worker, and cancel the jobs that wait for one."""
        with self._lock:
            idle, busy = list(self._idle), dict(self._busy)
        for worker, job in busy.items():
            job.cancel()
            worker.process.kill()
        for worker in idle:
            self._retire(worker)

    def _borrow(self, job: Job) -> Worker:
        """Take the worker that was last used, if it still lives, or start one."""
        with self._lock:
            worker = next((each for each in reversed(self._idle) if each.process.poll() is None), None)
            if worker:
                self._idle.pop(worker).cancel()
            worker = worker or Worker(self._root)
            self._busy[worker] = job
            return worker

    def _take_back(self, worker: Worker, is_sound: bool) -> None:
        """Keep a worker that finished its request for a while, and stop any other."""
        with self._lock:
            del self._busy[worker]
            if is_sound:
                timer = self._idle[worker] = threading.Timer(IDLE_SECONDS, self._retire, [worker])
                timer.daemon = True
                timer.start()
                return
        worker.stop()

    def _retire(self, worker: Worker) -> None:
        """Stop a worker unless it has been borrowed again."""
        with self._lock:
            timer = self._idle.pop(worker, None)
        if timer:
            timer.cancel()
            worker.stop()
