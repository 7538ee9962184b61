"""Certificates, proxies, deadlines and caps, against servers and proxies that the tests start."""

import asyncio
import itertools
import select
import socket
import socketserver
import ssl
import threading
import time
from contextlib import contextmanager

import pytest
import trustme

from docchat import voice
from docchat.errors import DocchatError
from docchat.providers import connection
from docchat.providers.services.custom import OtherServer
from docchat.utils import http
from docchat.voice.account import connect, request
from tests.fake_server import KEY, FakeServer
from tests.talking import events

DONE = "data: [DONE]"


@contextmanager
def serving(server):
    """Stop a server at the end of a block."""
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()


@pytest.fixture
def secure(tmp_path):
    """The fake over HTTPS, with a certificate from an issuer of its own, which is in the file `issuer`."""
    issuer, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    issuer.issue_cert("127.0.0.1").configure_cert(context)
    with serving(FakeServer(context)) as server:
        server.always, server.issuer = "Hello.", str(tmp_path / "issuer.pem")
        issuer.cert_pem.write_to_path(server.issuer)
        yield server
    http._all_certificates.cache_clear()


@pytest.fixture
def socks(fake, monkeypatch):
    """A SOCKS5 proxy that notes the host asked for in `asked`, and connects to the fake whatever it was."""

    class Relay(socketserver.BaseRequestHandler):
        """One proxied connection."""

        def handle(self):
            """Greet, read the request for a name, and copy both ways."""
            self.request.recv(64)
            self.request.sendall(b"\5\0")
            self.server.asked.append(self.request.recv(300)[5:-2].decode())
            self.request.sendall(b"\5\0\0\1" + bytes(6))
            with socket.create_connection(fake.server_address) as far:
                other = {far: self.request, self.request: far}
                while data := (source := select.select(list(other), [], [])[0][0]).recv(65536):
                    other[source].sendall(data)

    with serving(socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay)) as proxy:
        proxy.asked, proxy.daemon_threads = [], True
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        for name in ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"):
            monkeypatch.delenv(name, raising=False)
            monkeypatch.delenv(name.lower(), raising=False)
        monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{proxy.server_address[1]}")
        yield proxy


@pytest.mark.parametrize("scheme, provider", [("https", None), ("HTTPS", None), ("Https", "groq")])
def test_an_unknown_certificate_is_refused_and_named(secure, new_chat, monkeypatch, scheme, provider):
    """Nothing reaches the server until the system trusts its issuer."""
    for name in ("GROQ_API_KEY", "DOCCHAT_API_KEY"):
        monkeypatch.setenv(name, KEY)
    chat = new_chat(provider=provider, base_url=secure.url.replace("https", scheme))
    error = events(chat, "Hi")[-1].error
    assert "certificate" in error and "unable to get local issuer" in error and secure.headers == []
    monkeypatch.setenv("SSL_CERT_FILE", secure.issuer)
    assert chat.send_message("/retry") == "Hello."


def test_voice_names_an_unknown_certificate_too(secure):
    """It has the same rules."""
    client = connect(voice.Account(KEY, secure.url, "", "", ""))
    with pytest.raises(DocchatError, match="certificate is not trusted"):
        asyncio.run(request(client.models.list, "whisper"))
    assert secure.headers == []


@pytest.mark.parametrize("host", ["127.0.0.1", "LocalHost"])
def test_loopback_never_goes_through_a_proxy(groq, fake, new_chat, monkeypatch, host):
    """For Groq's SDK and for other servers alike."""
    with serving(FakeServer()) as proxy:
        for name in ("NO_PROXY", "no_proxy", "http_proxy"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        fake.always, url = "Hello.", fake.url.replace("127.0.0.1", host)
        assert groq(provider="groq", base_url=url).send_message("Hi") == "Hello."
        assert new_chat(base_url=url + "/v1").send_message("Hi") == "Hello." and proxy.headers == []


def test_socks_works(groq, fake, new_chat, socks):
    """The name is the proxy's to resolve, so nothing leaves the machine."""
    fake.always = "Hello."
    assert groq(provider="groq", base_url="http://groq.invalid").send_message("Hi") == "Hello."
    assert new_chat(base_url="http://other.invalid/v1").send_message("Hi") == "Hello."
    assert set(socks.asked) == {"groq.invalid", "other.invalid"}


def test_a_proxy_of_an_unknown_kind_is_named(new_chat, monkeypatch):
    """No connection is tried."""
    monkeypatch.delenv("all_proxy", raising=False)
    monkeypatch.setenv("ALL_PROXY", "gopher://127.0.0.1")
    assert "ALL_PROXY" in events(new_chat(base_url="http://other.invalid/v1"), "Hi")[-1].error


@pytest.mark.parametrize("line", [": keep-alive", 'data: {"choices": [{"delta": {"content": ""}}]}'])
def test_keep_alives_do_not_hold_off_the_deadline(fake, new_chat, monkeypatch, line):
    """The server would send them for ever."""
    monkeypatch.setattr(OtherServer, "patience", 0.3)
    fake.script({"lines": (time.sleep(0.01) or line for _ in itertools.count())})
    assert "sent no answer for 0.3 seconds" in events(new_chat(base_url=fake.url + "/v1"), "Hi")[-1].error


def test_a_whole_reply_stands_though_the_server_keeps_the_stream_open(fake, new_chat):
    """Keep-alives follow its end."""
    reply = fake.stream({"choices": [{"delta": {"content": "Hello."}}]}, DONE)["lines"]
    fake.script({"lines": itertools.chain(reply, (time.sleep(0.01) or ": alive" for _ in itertools.count()))})
    assert new_chat(base_url=fake.url + "/v1").send_message("Hi") == "Hello."


def test_a_slow_reply_moves_the_deadline_on(fake, new_chat, monkeypatch):
    """It takes longer in all than the server may stay silent."""
    monkeypatch.setattr(OtherServer, "patience", 2)
    fake.script(fake.reply("a" * 24, piece=1, pause=0.1))
    assert new_chat(base_url=fake.url + "/v1").send_message("Hi") == "a" * 24


@pytest.mark.parametrize("is_error", [False, True])
def test_an_endless_line_is_cut_off(fake, new_chat, is_error):
    """In a reply or in an error's body."""
    line = "x" * (connection.MOST_BYTES + 1)
    fake.script(fake.error(400, line) if is_error else fake.stream(f"data: {line}"))
    assert events(new_chat(base_url=fake.url + "/v1"), "Hi")[-1].error.endswith("sent over 20 MB, which is no reply.")


@pytest.mark.parametrize("usage", ["lots", {"prompt_tokens": "many", "completion_tokens": [1]}, [7]])
def test_usage_that_makes_no_sense_costs_only_the_count(groq, fake, usage):
    """The answer stands."""
    chunk = {"choices": [{"delta": {"content": "Hello."}, "finish_reason": "stop"}], "usage": usage}
    ended = events(groq(fake.stream(chunk, DONE)), "Hi")[-1]
    assert (ended.text, ended.error, ended.usage["input_tokens"]) == ("Hello.", None, 0)
