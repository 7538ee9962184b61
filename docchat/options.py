"""The command line's options, and what its words stand for: a folder, a file, a question or a command."""

import argparse
import os
import sys
from collections.abc import Sequence

from docchat.providers.services import PROVIDERS
from docchat.utils.slash import is_command, split_command
from docchat.utils.text import clean
from docchat.version import __version__


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    """Read the command line; bad usage exits with status 2.

    >>> parse(["src"]).folder, parse(["--json", "/ls", "src"]).text
    ('src', '/ls src')
    >>> parse(["src", "Who wrote it?"]).folder
    'src'
    """
    parser = _parser()
    options = parser.parse_intermixed_args(arguments)
    _read_words(options)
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


def _parser() -> argparse.ArgumentParser:
    """Declare the options."""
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
    return parser


def _read_words(options: argparse.Namespace) -> None:
    """Share the words that are no option among the `folder`, the `file` and the `text`."""
    options.text = " ".join(options.words) if options.words else None
    # A folder's name alone, or before one quoted question or command, stands for -C.
    first, *rest = options.words or [""]
    is_one_more = len(rest) == 1 and (rest[0].startswith("/") or " " in rest[0])
    if (not rest or is_one_more) and options.folder is None and _names_folder(first):
        options.folder = first
        options.text = rest[0] if rest else None
    options.file = None
    if not rest and opens_app(options) and os.path.isfile(os.path.join(options.folder or "", first)):
        _choose_file(options, first)


def is_terminal() -> bool:
    """Tell whether a person is both typing and reading."""
    return bool(sys.stdin and sys.stdin.isatty() and sys.stdout.isatty())


def opens_app(options: argparse.Namespace) -> bool:
    """Tell whether the app would open, were there no question: it is a terminal, and no other mode is asked for.

    >>> opens_app(parse(["--plain"]))
    False
    """
    other_modes = ("plain", "json", "index", "clear_cache", "mcp", "serve", "setup")
    return is_terminal() and not any(getattr(options, mode) for mode in other_modes)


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
    if not is_command(word):
        return True
    from docchat.commands.registry import ALL_NAMES

    return split_command(word)[0] not in ALL_NAMES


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
