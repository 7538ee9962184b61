"""Stand-ins for voice: a strict fake of Groq's two audio endpoints, and a sound card made of files."""

import email
import io
import json
import os
import tempfile
import threading
import wave
from array import array
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from docchat.utils import clock
from docchat.voice import Account
from docchat.voice.sound import BLOCK_BYTES, RATE

KEY = "gsk_fake_speech"
SPEECH_MODEL, TRANSCRIPTION_MODEL = "canopylabs/orpheus-v1-english", "whisper-large-v3-turbo"
VOICES = ("autumn", "diana", "hannah", "austin", "daniel", "troy")
SPEECH_RATE = 24_000
LIMITS = (("RPD", 86_400, 100), ("TPD", 86_400, 3_600), ("RPM", 60, 10), ("TPM", 60, 1_200))


def silence(seconds):
    """Make silent samples at the microphone's rate."""
    return bytes(2 * round(RATE * seconds))


def blocks(samples):
    """Cut samples into the microphone's blocks."""
    return [samples[at : at + BLOCK_BYTES] for at in range(0, len(samples) - BLOCK_BYTES + 1, BLOCK_BYTES)]


def samples_of(wav):
    """Read a WAV with the standard library, and refuse one whose header miscounts its samples."""
    with wave.open(io.BytesIO(wav)) as file:
        samples = file.readframes(file.getnframes())
        if len(samples) != file.getnframes() * file.getnchannels() * file.getsampwidth() or not samples:
            raise wave.Error("wrong size")
        return samples


# Flite's synthetic voice "slt". The question is the same sound backwards: speech, but not the phrase.
WAKE_PHRASE = samples_of((Path(__file__).parent / "wake_phrase.wav").read_bytes())
QUESTION = array("h", WAKE_PHRASE)[::-1].tobytes()


class Refusal(Exception):
    """An error reply: its status, code and message."""


class FakeSpeech:
    """Groq's speech and transcription on loopback, for the length of a `with` block.

    `spoken` and `uploads` hold what it accepted, and `refusals` what it did not. Unless `synthesise` is
    given, the "sound" of a text is its own UTF-16 bytes, so a test can read what was played.
    """

    def __init__(self, transcript="Who owns the budget?", synthesise=lambda text: text.encode("utf-16-le")):
        """Bind a free port."""
        self.transcript, self.synthesise, self.terms_accepted = transcript, synthesise, True
        self.spoken, self.uploads, self.refusals, self.faults, self.used = [], [], [], [], []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.fake = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.account = Account(KEY, self.url, SPEECH_MODEL, "hannah", TRANSCRIPTION_MODEL)

    def __enter__(self):
        """Start serving."""
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        """Stop serving."""
        self._server.shutdown()
        self._server.server_close()

    def answer(self, path, headers, body):
        """Give a request's content type and body; `faults` are used up first."""
        if headers["Authorization"] != f"Bearer {KEY}":
            raise Refusal(401, "invalid_api_key", "Invalid API Key")
        if self.faults:
            if isinstance(fault := self.faults.pop(0), Refusal):
                raise fault
            return fault
        if path == "/openai/v1/audio/speech":
            return "audio/wav", self._speech(json.loads(body))
        if path == "/openai/v1/audio/transcriptions":
            return "application/json", self._transcription(headers["Content-Type"], body)
        raise Refusal(404, "unknown_url", "Unknown request URL")

    def _speech(self, request):
        """Check a request for speech, and answer with a WAV whose sizes are placeholders."""
        text = request.get("input", "")
        if request.get("model") != SPEECH_MODEL:
            raise Refusal(404, "model_not_found", "The model does not exist")
        if not self.terms_accepted:
            raise Refusal(400, "model_terms_required", "The model requires terms acceptance")
        if request.get("voice") not in VOICES:
            raise Refusal(400, None, f"voice must be one of the following voices: {' '.join(VOICES)}")
        if request.get("response_format") != "wav" or not 0 < len(text.strip()) <= len(text) <= 200:
            raise Refusal(400, None, "response_format must be wav, and input 1 to 200 characters")
        self._charge(len(text))
        self.spoken.append(text)
        buffer = io.BytesIO()
        with wave.open(buffer, "wb") as file:
            file.setparams((1, 2, SPEECH_RATE, 0, "NONE", ""))
            file.writeframes(self.synthesise(text))
        wav, unknown = buffer.getvalue(), b"\xff" * 4
        return wav[:4] + unknown + wav[8:36] + b"LIST\x03\0\0\0abc\0data" + unknown + wav[44:]

    def _charge(self, tokens):
        """Count a request against the limits, by docchat's replaceable clock."""
        now = clock.now()
        for unit, span, limit in LIMITS:
            recent = [(at, spent if unit[0] == "T" else 1) for at, spent in self.used if now - at < span]
            used, wanted = sum(cost for _, cost in recent), tokens if unit[0] == "T" else 1
            if used + wanted > limit:
                raise Refusal(
                    429,
                    "rate_limit_exceeded",
                    (
                        f"Rate limit reached for model `{SPEECH_MODEL}` ({unit}): Limit {limit}, Used {used}, "
                        f"Requested {wanted}. Please try again in {recent[0][0] + span - now + 0.01:.2f}s."
                    ),
                )
        self.used.append((now, tokens))

    def _transcription(self, content_type, body):
        """Check an upload, and answer with the set transcript."""
        if len(body) > 25_000_000:
            raise Refusal(413, "request_too_large", "Request Entity Too Large")
        form = email.message_from_bytes(f"Content-Type: {content_type}\r\n\r\n".encode() + body)
        parts = {part.get_param("name", header="content-disposition"): part for part in form.get_payload()}
        if parts["model"].get_payload() != TRANSCRIPTION_MODEL:
            raise Refusal(404, "model_not_found", "The model does not exist")
        try:
            samples_of(wav := parts["file"].get_payload(decode=True))
        except (wave.Error, EOFError):
            raise Refusal(400, None, "could not process file - is it a valid media file?") from None
        if not parts["file"].get_filename("").endswith(".wav"):
            raise Refusal(400, None, "file must be one of the allowed types")
        self.uploads.append(wav)
        return json.dumps({"text": self.transcript}).encode()


class Handler(BaseHTTPRequestHandler):
    """Hands each request to the fake."""

    def do_POST(self):
        """Send the fake's answer or its refusal."""
        fake, status = self.server.fake, 200
        try:
            kind, body = fake.answer(self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"] or 0)))
        except Refusal as refusal:
            status, code, message = refusal.args
            fake.refusals.append(message)
            error = {"message": message, "type": "invalid_request_error", "code": code}
            kind, body = "application/json", json.dumps({"error": error}).encode()
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        with suppress(ConnectionError):
            self.end_headers()
            self.wfile.write(body)

    do_GET = do_POST

    def log_message(self, *arguments):
        """Keep quiet."""


_SOUNDDEVICE = """
import io, os, pathlib, time
HERE = pathlib.Path(__file__).parent
MISSING = (HERE / "missing").read_text()
with open(HERE / "pids", "a") as pids:
    print(os.getpid(), file=pids)
for descriptor in (1, 2):
    os.write(descriptor, b"ALSA lib confmisc.c: cannot find card 0\\n")
if MISSING == "library":
    raise OSError("PortAudio library not found")

class PortAudioError(Exception):
    pass

def query_devices(kind):
    if kind == MISSING:
        raise PortAudioError("Error querying device -1")

class RawInputStream(io.BytesIO):
    latency = 0

    def __init__(self, **options):
        if MISSING == "access":
            raise PortAudioError("Device unavailable")
        super().__init__((HERE / "heard").read_bytes())

    def read(self, frames):
        if not (samples := super().read(2 * frames)):
            time.sleep(0.002)
        return samples.ljust(2 * frames, b"\\0"), False

    def write(self, samples):
        with open(HERE / "played", "ab") as played:
            played.write(samples)
        while (HERE / "held").exists():
            time.sleep(0.01)

RawOutputStream = RawInputStream
"""


class SoundCard:
    """Takes the place of `sounddevice` in device processes, and prints native noise as ALSA does.

    The microphone gives `hears` and then silence. `missing` is "input", "output", "library" or "access".
    """

    def __init__(self, monkeypatch, hears=b"", missing=""):
        """Write the module into the test's private home, and put it first on the children's path."""
        self._folder = Path(tempfile.mkdtemp(dir=os.environ["HOME"]))
        self.hold = self._folder / "held"
        files = {"sounddevice.py": _SOUNDDEVICE.encode(), "heard": hears, "missing": missing.encode()}
        for name, data in (files | {"played": b"", "pids": b""}).items():
            (self._folder / name).write_bytes(data)
        monkeypatch.setenv("PYTHONPATH", str(self._folder), prepend=os.pathsep)

    def played(self):
        """List the texts whose sound, as FakeSpeech makes it, reached the speaker."""
        return list(filter(None, (self._folder / "played").read_bytes().decode("utf-16-le").split("\0")))

    def pids(self):
        """List the processes that loaded the card."""
        return [int(pid) for pid in (self._folder / "pids").read_text().split()]
