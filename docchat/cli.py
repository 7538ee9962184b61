"""The command line: wiring the options to the engine and a front end. That is imported only once it is chosen."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from docchat.errors import explain
from docchat.options import app_arguments, is_terminal, opens_app, parse
from docchat.utils.slash import is_quit

if TYPE_CHECKING:
    from docchat.chat import Chat


def main(arguments: Sequence[str] | None = None) -> int:
    """Run docchat and return its exit status. No traceback gets past this.

    >>> main(["/ls .github"]), main(["--provider", "openai", "Hi"])
    workflows
    (0, 1)
    >>> typed("/calculate 2+2"); main([])
    {"result": 4}
    0
    >>> main(["--json", "--resume", "1999", "Hi"])
    {"text": "", "error": "No saved conversation of this folder has the id 1999; ...}
    1
    """
    for stream in (sys.stdin, sys.stdout, sys.stderr):
        _take_any_text(stream, sys.platform)
    options = parse(arguments)
    # httpx loads its own command line if it can, and with it click and pygments: 35 ms and 2 MB that nothing uses.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    try:
        return _run(options)
    except BrokenPipeError:
        # The reader has left, as `head` does. Python flushes stdout at exit, which must not fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (Exception, KeyboardInterrupt) as error:
        from docchat.console.printer import Printer
        from docchat.events import TurnEnded

        is_stop = isinstance(error, KeyboardInterrupt)
        Printer(as_json=options.json).draw(
            TurnEnded(error="Cancelled." if is_stop else explain(error), cancelled=is_stop)
        )
        return 1


def _take_any_text(stream: object, platform: str) -> None:
    r"""Have a stream carry any character. Windows would give a pipe or file a code page that has no ✓.

    >>> piped = io.TextIOWrapper(io.BytesIO(), "cp1252"); _take_any_text(piped, "win32")
    >>> print("✓ Ελλάδα", end="", file=piped, flush=True); piped.buffer.getvalue().decode()
    '✓ Ελλάδα'
    """
    if not isinstance(stream, io.TextIOWrapper) or stream.errors == "replace":
        return
    if platform == "win32" and not os.environ.get("PYTHONIOENCODING"):
        # PowerShell and Notepad may start their UTF-8 with a byte-order mark.
        stream.reconfigure(encoding="utf-8" if stream.writable() else "utf-8-sig")
    stream.reconfigure(errors="replace")


def _run(options: argparse.Namespace) -> int:
    """Start the front end that the options choose.

    >>> _run(parse(["--index"]))
    The index is up to date.
    0
    """
    if options.mcp:
        from docchat.mcp_server import serve_tools

        serve_tools(options.folder)
        return 0
    if options.index or options.clear_cache:
        from docchat.console.errands import clear_cache, update_index
        from docchat.console.printer import Printer

        errand = update_index if options.index else clear_cache
        errand(options.folder, Printer(as_json=options.json))
        return 0
    chat = open_chat(options)
    from docchat.config import is_served

    try:
        if options.setup:
            from docchat.console.repl import set_up

            if not set_up(chat):
                return 1
        if options.serve:
            from docchat.serve import serve

            serve(app_arguments(options), host=options.host, port=options.port, allow_changes=options.allow_changes)
        elif options.text is not None:
            return _run_once(chat, options)
        elif is_served() or opens_app(options):
            gc.disable()  # Start-up makes no garbage; the app collects again once it is on screen.
            from docchat.ui.launch import run_app

            return run_app(chat, speak=options.speak, file=options.file)
        else:
            from docchat.console.repl import repl

            prompt = "chat> " if is_terminal() and not options.json else ""
            repl(prompt, chat=chat, as_json=options.json, speak=options.speak)
        return 0
    finally:
        chat.close()


def _run_once(chat: "Chat", options: argparse.Namespace) -> int:
    """Carry out the one question or command that the command line gives.

    >>> _run_once(chat, parse(["/cat absent.txt"]))
    1
    """
    from docchat.console.printer import Printer
    from docchat.console.repl import LineMode

    with LineMode(chat, Printer(options.debug, options.json)) as line_mode:
        if options.speak:
            line_mode.start_speaking()
        has_succeeded = is_quit(options.text) or line_mode.send(options.text)
    return 0 if has_succeeded else 1


def open_chat(options: argparse.Namespace) -> "Chat":
    """Make the chat, saved as a new conversation or going on with an old one.

    >>> first = open_chat(parse([])); _ = first.send_message("/ls src"); first.close()
    >>> open_chat(parse(["--continue"])).messages[0]["again"]
    '/ls src'
    """
    gc.disable()  # Imports make no garbage, and collecting among them is a tenth of a short command's time.
    try:
        from docchat.chat import Chat
    finally:
        gc.freeze()
        gc.enable()
    chat = Chat(
        root=options.folder,
        provider=options.provider,
        model=options.model,
        base_url=options.base_url,
        debug=options.debug,
    )
    session = chat.session
    session.use_web(options.web)
    session.start_saving()
    if options.resume or options.go_on:
        from docchat.conversations import catalogue

        root = session.folder.workspace.root
        path = catalogue.find(root, options.resume) if options.resume else catalogue.latest(root)
        if path:
            session.switch(path)
        else:
            print("This folder has no saved conversation, so this is a new one.", file=sys.stderr)
    return chat
