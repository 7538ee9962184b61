"""A server that lets anyone play the model: it writes each request to a file, and waits for a file with the reply.

Usage: python -m checks.relay FOLDER [PORT], then chat --base-url http://127.0.0.1:PORT/NAME/v1. It needs the package
bpe-openai, and counts tokens with gpt-oss's vocabulary.

Request N of the conversation NAME is FOLDER/NAME.N.json. Put the reply in NAME.N.reply: the answer's text, or one call
as {"name": "search", "arguments": {"query": "rent"}}. FOLDER/tokens.tsv gets each request's tokens in and out.
"""

import json
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

CONTEXT = 8_000
"""What a free Groq key allows one request."""
USUAL_PORT = 18_090
POLL_SECONDS = 0.3


def count_tokens(*parts: object) -> int:
    """Count texts as they are, and anything else as JSON. A chat template's own tokens are left out."""
    import bpe_openai

    tokenizer = bpe_openai.get_encoding("o200k_base")
    texts = [part if isinstance(part, str) else json.dumps(part, ensure_ascii=False) for part in parts if part]
    return sum(len(tokenizer.encode(text)) for text in texts)


def tokens_of(message: dict) -> int:
    """Count a message's text and calls."""
    functions = [call["function"] for call in message.get("tool_calls", ())]
    return count_tokens(message.get("content"), *(each["name"] + each["arguments"] for each in functions))


def as_message(reply: str, call_id: str) -> dict:
    """Turn the text of a reply file into the assistant's message."""
    if not reply.startswith("{"):
        return {"role": "assistant", "content": reply}
    call = json.loads(reply)
    function = {"name": call["name"], "arguments": json.dumps(call["arguments"])}
    return {"role": "assistant", "tool_calls": [{"index": 0, "id": call_id, "type": "function", "function": function}]}


class RelayHandler(BaseHTTPRequestHandler):
    """Lists one model, and relays its requests."""

    folder: Path

    def do_GET(self) -> None:
        """List the model."""
        self._send("application/json", json.dumps({"data": [{"id": "relay", "max_model_len": CONTEXT}]}))

    def do_POST(self) -> None:
        """Write the request down, wait for its reply, and stream that back."""
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        conversation = self.path.split("/")[1]
        name = f"{conversation}.{len(list(self.folder.glob(f'{conversation}.*.json'))) + 1}"
        (self.folder / f"{name}.json").write_text(json.dumps(body, ensure_ascii=False, indent=1), "utf-8")
        reply = self.folder / f"{name}.reply"
        while not (reply.exists() and reply.stat().st_size):
            time.sleep(POLL_SECONDS)
        message = as_message(reply.read_text("utf-8").strip(), f"call_{name}")
        tokens_in = count_tokens(body.get("tools")) + sum(map(tokens_of, body["messages"]))
        with (self.folder / "tokens.tsv").open("a") as table:
            print(name, tokens_in, tokens_of(message), sep="\t", file=table)
        chunk = {
            "choices": [{"delta": message, "finish_reason": "tool_calls" if "tool_calls" in message else "stop"}],
            "usage": {"prompt_tokens": tokens_in, "completion_tokens": tokens_of(message)},
        }
        self._send("text/event-stream", f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n")

    def _send(self, content_type: str, text: str) -> None:
        """Send a whole response."""
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.end_headers()
        self.wfile.write(text.encode())


def main(folder: str, port: int | str = USUAL_PORT) -> None:
    """Serve on loopback until interrupted."""
    count_tokens("Fail now if the tokenizer is missing.")
    RelayHandler.folder = Path(folder)
    RelayHandler.folder.mkdir(parents=True, exist_ok=True)
    ThreadingHTTPServer(("127.0.0.1", int(port)), RelayHandler).serve_forever()


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(*sys.argv[1:])
