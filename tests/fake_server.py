"""A scripted chat server on loopback: Groq under /openai/v1, and under any other path the profile being played."""

import asyncio
import itertools
import json
import math
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests import fake_profiles, fake_rules

KEY = "gsk_only_the_fake_accepts_this"


class Clock:
    """Simulated time, on which waiting costs nothing."""

    def __init__(self):
        """Start at zero."""
        self.time = 0.0

    def now(self):
        """Tell the time."""
        return self.time

    async def sleep(self, seconds):
        """Move the time on."""
        self.time += seconds
        await asyncio.sleep(0)


class FakeServer(ThreadingHTTPServer):
    """Plays a script of replies. A step is text, one of the builders' dicts, or a function of the request."""

    daemon_threads = True
    _ids = itertools.count()

    def __init__(self, tls=None):
        """Listen on a free port, with HTTPS if given a context for it, and serve from a thread."""
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        if tls:
            self.socket, self.url = tls.wrap_socket(self.socket, server_side=True), self.url.replace("http", "https")
        self.reset()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def reset(self):
        """Forget everything."""
        self.clock, self.allowance = Clock(), None
        self.steps, self.always = [], None
        self.requests, self.headers, self.sizes, self.refusals, self.faults = [], [], [], [], []
        self.spent = 0
        self.paths = []
        self.play("plain")

    def play(self, name):
        """Behave as one of the servers in fake_profiles."""
        self.profile = fake_profiles.PROFILES[name]()
        self.catalogue = list(self.profile.catalogue)

    def script(self, *steps):
        """Add replies to play in order; when they run out, `always` is used."""
        self.steps += steps

    def limit(self, tokens=8000, requests=30):
        """Enforce a key's limits."""
        self.allowance = fake_rules.Allowance(self.clock, tokens, requests)

    def handle_error(self, request, address):
        """Stay quiet when a client hangs up."""

    @staticmethod
    def reply(text="", **options):
        """Build a reply; options are calls, thinking, finish, prompt_tokens, piece, pause and gate."""
        return {"text": text, **options}

    @classmethod
    def call(cls, name, raw=None, text="", **arguments):
        """Build a reply that calls a tool, with arguments as keywords or `raw` text."""
        function = {"name": name, "arguments": json.dumps(arguments) if raw is None else raw}
        return cls.reply(text, calls=[{"id": f"call_{next(cls._ids)}", "type": "function", "function": function}])

    @staticmethod
    def error(status, message, headers=None, **fields):
        """Build an HTTP error."""
        return {"status": status, "body": {"error": {"message": message, **fields}}, "headers": headers or {}}

    @staticmethod
    def cut(text):
        """Build a reply whose connection drops after some text."""
        return {"text": text, "cut": True}

    @staticmethod
    def stream(*lines):
        """Build a 200 from raw lines; a dict becomes a data line."""
        return {"lines": [f"data: {json.dumps(line)}" if isinstance(line, dict) else line for line in lines]}


class Handler(BaseHTTPRequestHandler):
    """Answers one request as the script and the rules say."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *arguments):
        """Log nothing."""

    def do_GET(self):
        """List the models."""
        fake = self.server
        fake.headers.append(dict(self.headers))
        fake.paths.append(self.path)
        if refused := self.key_refusal():
            self.send_error_step(refused)
        elif self.is_groq:
            self.send_json(200, {"data": [{"id": name} for name in fake_rules.MODELS]})
        elif self.path.partition("?")[0].endswith("/models") and fake.catalogue is not None:
            self.send_json(200, {"data": fake.catalogue})
        else:
            self.send_json(*fake.profile.native(self.path, None))

    @property
    def is_groq(self):
        """Tell whether the request is for Groq."""
        return self.path.startswith("/openai/v1/")

    def key_refusal(self):
        """Give the error for a missing or wrong key, if any."""
        if not self.is_groq:
            return self.server.profile.key_refusal(self.path, self.headers)
        if self.headers["authorization"] != f"Bearer {KEY}":
            return self.server.error(401, "Invalid API Key", code="invalid_api_key")
        return None

    def send_error_step(self, step):
        """Send an error that was built as a step."""
        self.send_json(step["status"], step["body"], step["headers"])

    def do_POST(self):
        """Check a chat request, and play the next step."""
        fake, data = self.server, self.rfile.read(int(self.headers["content-length"]))
        body = json.loads(data)
        fake.paths.append(self.path)
        if not self.path.partition("?")[0].endswith("/chat/completions"):
            return self.send_json(*fake.profile.native(self.path, body))
        fake.requests.append(body)
        fake.sizes.append(len(data))
        fake.headers.append(dict(self.headers))
        step = self.refusal(body) or (fake.steps.pop(0) if fake.steps else fake.always)
        step = step(body) if callable(step) else step
        step = fake.error(400, "The script has run out.") if step is None else step
        step = fake.reply(step) if isinstance(step, str) else step
        if "status" in step:
            self.send_error_step(step)
        else:
            with suppress(ConnectionError):
                self.send_stream(step, body)

    def refusal(self, body):
        """Give the error that the real server would, or its reply when thinking uses up the cap, if either."""
        fake, is_groq = self.server, self.is_groq
        if refused := self.key_refusal():
            return refused
        if is_groq and body["model"] not in fake_rules.MODELS:
            return fake.error(404, f"The model `{body['model']}` does not exist", code="model_not_found")
        if fault := fake_rules.history_fault(body["messages"]) or is_groq and fake_rules.groq_fault(body):
            fake.faults.append(fault)
            return fake.error(400, fault, type="invalid_request_error")
        if refused := not is_groq and fake.profile.refusal(body):
            fake.refusals.append(json.dumps(refused))
            return refused
        if refused := fake.allowance and fake.allowance.refusal(body):
            status, message, wait = refused
            fake.refusals.append(message)
            headers = fake.allowance.headers | ({"retry-after": math.ceil(wait)} if wait else {})
            return fake.error(status, message, headers, code="rate_limit_exceeded")
        return None

    def send_head(self, status, headers):
        """Send the status line and headers."""
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def send_json(self, status, body, headers=None):
        """Send a whole JSON body."""
        data = json.dumps(body).encode()
        self.send_head(status, {"content-type": "application/json", "content-length": len(data), **(headers or {})})
        self.wfile.write(data)

    def send_stream(self, step, body):
        """Send a reply as chunked server-sent events."""
        fake, text, calls = self.server, step.get("text", ""), step.get("calls", [])
        usage = {
            "prompt_tokens": step.get("prompt_tokens", fake_rules.count_tokens(body)),
            "completion_tokens": 20 + len((text + json.dumps(calls)).encode()) // 4,
        }
        fake.spent += sum(usage.values())
        if fake.allowance:
            fake.allowance.charge(sum(usage.values()))
        self.send_head(
            200,
            {
                "content-type": "text/event-stream",
                "transfer-encoding": "chunked",
                **(fake.allowance.headers if fake.allowance else {}),
            },
        )
        for line in step.get("lines", ()):
            self.send_line(line)
        if "lines" not in step:
            profile = fake_profiles.Plain() if self.is_groq else fake.profile
            self.send_delta({"role": "assistant"})
            for delta in profile.thinking(step, body):
                self.send_delta(delta)
            piece, started = step.get("piece", 12), time.monotonic()
            for count, at in enumerate(range(0, len(text), piece)):
                time.sleep(max(0, started + count * step.get("pause", 0) - time.monotonic()))
                self.send_delta({"content": profile.content(text[at : at + piece])})
            if "gate" in step:
                step["gate"].wait(30)
            if step.get("cut"):
                self.close_connection = True
                return
            for index, call in enumerate(calls):
                for fragment in profile.fragments(call, index):
                    self.send_delta({"tool_calls": [fragment]})
            finish = step.get("finish", profile.finish_of_calls if calls else "stop")
            if self.is_groq:
                self.send_delta({}, finish, x_groq={"usage": usage})
            else:
                self.send_delta({}, finish)
                self.send_line(f"data: {json.dumps({'choices': [], 'usage': usage})}")
            self.send_line("data: [DONE]")
        self.wfile.write(b"0\r\n\r\n")

    def send_delta(self, delta, finish=None, **more):
        """Send one chunk of a reply."""
        chunk = {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}], **more}
        self.send_line(f"data: {json.dumps(chunk, ensure_ascii=False)}")

    def send_line(self, line):
        """Send one event as one HTTP chunk."""
        data = f"{line}\n\n".encode()
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
