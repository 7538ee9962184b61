"""A folder, the installed command and a small model server, none of which lean on docchat's private names."""

import json
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

CHAT = str(Path(sys.executable).with_name("chat"))
STORED = Path(__file__).with_name("stored")
# The stored conversation was held over these files.
FILES = {
    "notes.md": "# Notes\n\nThe launch is on 4 March. Maria owns the budget.\n",
    "sales.csv": "region,cost\nNorth,10.50\nSouth,4.25\n",
    "hello.py": 'print("hello from the script")\n',
}
ANSWER = 'Maria does [notes.md:3 "Maria owns the budget."].'


def run(*arguments, typed=""):
    """Run the installed command to its end."""
    return subprocess.run([CHAT, *arguments], input=typed, capture_output=True, text=True, timeout=120)


def run_json(*arguments):
    """Run one question or command, and give its one JSON object."""
    (line,) = run("--json", *arguments).stdout.splitlines()
    return json.loads(line)


@pytest.fixture
def root(tmp_path, monkeypatch, private_home):
    """The folder, made the current directory."""
    root = (tmp_path / "sample").resolve()
    root.mkdir()
    for name, text in FILES.items():
        (root / name).write_bytes(text.encode())
    monkeypatch.chdir(root)
    return root


class Model(BaseHTTPRequestHandler):
    """A model that reads notes.md and then answers from it."""

    def do_GET(self):
        """List one model."""
        self.reply("application/json", json.dumps({"data": [{"id": "small"}]}))

    def do_POST(self):
        """Call cat, or answer once its output is there."""
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not self.path.endswith("/chat/completions"):
            return self.send_error(404)
        if request["model"] == "forbidden":
            return self.send_error(401)
        self.server.requests.append(request)
        self.server.keys.append(self.headers["Authorization"])
        delta, reason = {"content": ANSWER}, "stop"
        if request.get("tools") and request["messages"][-1]["role"] == "user":
            function = {"name": "cat", "arguments": '{"path": "notes.md"}'}
            delta = {"tool_calls": [{"index": 0, "id": "call_1", "type": "function", "function": function}]}
            reason = "tool_calls"
        chunks = [
            {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]},
            {
                "choices": [{"index": 0, "delta": {}, "finish_reason": reason}],
                "usage": {"prompt_tokens": 700, "completion_tokens": 10},
            },
        ]
        events = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks)
        self.reply("text/event-stream", events + "data: [DONE]\n\n")

    def reply(self, kind, text):
        """Send a whole body."""
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *arguments):
        """Keep quiet."""


@pytest.fixture
def model():
    """The model's server, with its `url`, the `flags` that choose it, and the `requests` and `keys` that it got."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    server.requests, server.keys = [], []
    server.url = f"http://127.0.0.1:{server.server_port}/v1"
    server.flags = ["--base-url", server.url, "--model", "small"]
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()
