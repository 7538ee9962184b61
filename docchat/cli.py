"""The command line: arguments and wiring. A front end is imported only once it is chosen."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from docchat.errors import explain
from docchat.providers.services import PROVIDERS
from docchat.utils.slash import is_quit
from docchat.utils.text import clean
from docchat.version import __version__

if TYPE_CHECKING:
    from docchat.chat import Chat


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    """Read the command line; bad usage exits with status 2.

    >>> parse(["src"]).folder, parse(["--json", "/ls", "src"]).text
    ('src', '/ls src')
    >>> parse(["src", "Who wrote it?"]).folder
    'src'
    """
    parser = argparse.ArgumentParser(
        prog="chat",
        allow_abbrev=False,
        description="Question a folder of documents.",
        epilog="`chat --setup` saves a key; GROQ_API_KEY in the environment or a .env works too. "
        "With none, answers are quoted from the files. `chat /help` lists the slash commands.",
    )
    add = parser.add_argument
    add("words", nargs="*", metavar="TEXT", help="a question or /command to run once, or a folder or file to open")
    add("-C", dest="folder", metavar="DIR", help="work on DIR")
    add("--plain", action="store_true", help="line mode, not the full-screen app")
    add("--json", action="store_true", help="print one JSON object for each question or command")
    add("--debug", action="store_true", help="show the model's calls and requests")
    add(
        "--provider",
        type=str.lower,
        choices=PROVIDERS,
        help="where answers come from (default: groq, or quote with no key)",
    )
    add("--model", metavar="ID", help="another model of the provider")
    add("--base-url", metavar="URL", help="the provider's address, or any OpenAI-compatible server's")
    earlier = parser.add_mutually_exclusive_group().add_argument
    earlier("--continue", dest="go_on", action="store_true", help="go on with the last conversation")
    earlier("--resume", metavar="ID", help="go on with a saved conversation")
    add("--web", action="store_true", help="search the web with each question")
    add("--speak", action="store_true", help="read answers aloud")
    mode = parser.add_mutually_exclusive_group().add_argument
    mode("--index", action="store_true", help="read and index every file, report those unread, and exit")
    mode("--clear-cache", action="store_true", help="delete the folder's cache, and exit")
    mode("--setup", action="store_true", help="choose, test and save a provider, and go on in line mode")
    mode("--mcp", action="store_true", help="serve the tools to an MCP client over stdio")
    mode("--serve", action="store_true", help="serve the app to a browser")
    add("--host", default="127.0.0.1", help="with --serve: the address to listen on (default: loopback)")
    add("--port", type=int, default=8000, help="with --serve: the port (default: 8000)")
    add("--allow-changes", action="store_true", help="with --serve: allow /run, /setup, saving, /export and /delete")
    add("--version", action="version", version=f"docchat {__version__}")
    options = parser.parse_intermixed_args(arguments)
    options.text = " ".join(options.words) if options.words else None
    # A folder's name alone, or before one quoted question or command, stands for -C.
    first, *rest = options.words or [""]
    is_one_more = len(rest) == 1 and (rest[0].startswith("/") or " " in rest[0])
    if (not rest or is_one_more) and options.folder is None and _names_folder(first):
        options.folder = first
        options.text = rest[0] if rest else None
    options.file = None
    if not rest and _opens_app(options) and os.path.isfile(os.path.join(options.folder or "", first)):
        _choose_file(options, first)
    options.folder = os.path.expanduser(options.folder or ".")
    if not os.path.isdir(options.folder):
        parser.error(f"{clean(options.folder)} is not a folder")
    if options.text is not None and (options.index or options.mcp or options.serve or not options.text.strip()):
        parser.error("a question must not be empty, and does not go with --index, --mcp or --serve")
    if options.text is not None and options.clear_cache:
        parser.error("a question does not go with --clear-cache")
    if options.setup:
        if options.provider or options.model or options.base_url:
            parser.error("--setup asks for the provider, so it does not go with --provider, --model or --base-url")
        options.provider, options.plain = "quote", True  # The saved provider may be the very thing that is broken.
    return options


def _opens_app(options: argparse.Namespace) -> bool:
    """Tell whether the app would open, were there no question: it is a terminal, and no other mode is asked for.

    >>> _opens_app(parse(["--plain"]))
    False
    """
    is_terminal = bool(sys.stdin and sys.stdin.isatty() and sys.stdout.isatty())
    other_modes = (options.plain, options.json, options.index, options.mcp, options.serve, options.setup)
    return is_terminal and not any(other_modes)


def _choose_file(options: argparse.Namespace, path: str) -> None:
    """Have the app open on a file: in the folder that -C names, or else in the file's own.

    >>> options = parse([]); options.folder = None; _choose_file(options, "src/cart.py"); options.folder, options.file
    ('src', 'cart.py')
    """
    options.text = None
    if options.folder is None:
        options.folder, options.file = os.path.split(path)
    else:
        options.file = os.path.relpath(os.path.join(options.folder, path), options.folder).replace(os.sep, "/")


def _names_folder(word: str) -> bool:
    """Tell whether a lone argument is a folder. A command wins, though /run is a folder on Linux.

    >>> _names_folder("src"), _names_folder("/run")
    (True, False)
    """
    if not os.path.isdir(word):
        return False
    from docchat.commands.registry import ALL_NAMES

    return not (word.startswith("/") and word[1:].lower() in ALL_NAMES)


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
    if options.index:
        return _index(options)
    if options.clear_cache:
        return _clear_cache(options)
    chat = open_chat(options)
    try:
        is_terminal = bool(sys.stdin and sys.stdin.isatty() and sys.stdout.isatty())
        if options.setup:
            from docchat.console.repl import set_up

            if not set_up(chat):
                return 1
        if options.serve:
            from docchat.serve import serve

            serve(app_arguments(options), host=options.host, port=options.port, allow_changes=options.allow_changes)
        elif options.text is not None:
            return _run_once(chat, options)
        elif os.environ.get("DOCCHAT_SERVED") or _opens_app(options):
            gc.disable()  # Start-up makes no garbage; the app collects again once it is on screen.
            from docchat.ui.launch import run_app

            return run_app(chat, speak=options.speak, file=options.file)
        else:
            from docchat.console.repl import repl

            repl(
                "chat> " if is_terminal and not options.json else "",
                chat=chat,
                as_json=options.json,
                speak=options.speak,
            )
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


def app_arguments(options: argparse.Namespace) -> list[str]:
    """Give the arguments that start the same app for a browser.

    >>> app_arguments(parse(["--serve", "--web", "--provider", "quote"]))[2:]
    ['--provider=quote', '--web']
    """
    values = {
        "provider": options.provider,
        "model": options.model,
        "base-url": options.base_url,
        "resume": options.resume,
    }
    flags = {"web": options.web, "debug": options.debug, "continue": options.go_on}
    return [
        "-C",
        os.path.abspath(options.folder),
        *(f"--{name}={value}" for name, value in values.items() if value),
        *(f"--{name}" for name, is_on in flags.items() if is_on),
    ]


def _clear_cache(options: argparse.Namespace) -> int:
    """Delete the folder's cache, and say how much that freed.

    >>> _ = folder.index.search("launch"); _clear_cache(parse(["--clear-cache"]))
    Deleted this folder's cache, which freed ... MB.
    0
    """
    from docchat.cache.upkeep import clear
    from docchat.console.printer import Printer
    from docchat.events import Output, TurnEnded
    from docchat.utils.limits import MEGABYTE
    from docchat.workspace import Workspace

    text = "This folder has no cache, so nothing was freed (0 MB)."
    if freed := clear(Workspace(options.folder).root):
        text = f"Deleted this folder's cache, which freed {max(freed / MEGABYTE, 0.1):,.1f} MB."
    printer = Printer(as_json=options.json)
    printer.draw(Output(text))
    printer.draw(TurnEnded(text))
    return 0


def _index(options: argparse.Namespace) -> int:
    """Bring the index up to date with a progress bar, and report what could not be read.

    >>> _index(parse(["--index", "--json"]))
    {"text": "The index is up to date.", "error": null, "notices": [...secret...
    0
    """
    from docchat.console.printer import Printer
    from docchat.events import Notice, Output, Progress, TurnEnded
    from docchat.folder import Folder
    from docchat.utils.job import Job

    printer, folder = Printer(as_json=options.json), Folder(options.folder)
    try:
        notices = folder.index.update(
            Job(lambda *step: printer.draw(Progress(*step))), vectors=True, on_notice=printer.warn
        )
    finally:
        folder.close()
    text = "The index is up to date."
    for notice in notices:
        printer.draw(Notice(notice))
    printer.draw(Output(text))
    printer.draw(TurnEnded(text, notices=tuple(notices)))
    return 0
