"""The files that a folder, a glob or a single name stands for, with everything left out accounted for."""

import fnmatch
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import compress
from operator import attrgetter

from docchat.utils.job import Job
from docchat.workspace.gate import SECRET, is_link
from docchat.workspace.ignore_rules import INSTALLED, NEVER_WALKED, Rules, is_ignored, rules_in
from docchat.workspace.paths import Entry, PathError, Workspace, loosely
from docchat.workspace.stand_ins import LOCK_FILE, MARKS_PLACEHOLDERS, STAND_IN_NAME, is_placeholder

NAMES_IN_A_NOTICE = 6
Sieve = Callable[[list[str]], Iterable[bool]]
"""Given the real paths of files that may be read, says of each whether to list it."""


@dataclass
class Listing:
    """The files selected, those refused with the reason, and the paths that ignore rules hid.

    >>> listing = Listing(files=[workspace.file("notes.md")], skipped=[(".env", "secret")], ignored=["out/"])
    >>> print(*listing.coverage([("notes.md", "no text")]), sep="\\n")
    searched 0 of 2 files; not read: notes.md (no text), .env (secret)
    skipped ignored files: out/ (name one to search it)
    """

    files: list[Entry] = field(default_factory=list)
    skipped: list[tuple[str, str]] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    lock_files: list[str] = field(default_factory=list)
    is_one_file: bool = False
    sifted_out: int = 0
    """How many more files a sieve read and had no use for."""
    glob: str = ""

    def coverage(self, unread: Sequence[tuple[str, str]] = ()) -> list[str]:
        """Word the notices for a search of these files, given those of them that could not be read."""
        notices = []
        if missed := [f"{path} ({reason})" for path, reason in (*unread, *self.skipped)]:
            total = len(self.files) + len(self.skipped) + self.sifted_out
            notices.append(f"searched {total - len(missed):,} of {total:,} files; not read: {some(missed)}")
        if self.ignored:
            notices.append(f"skipped ignored files: {some(self.ignored)} (name one to search it)")
        if self.lock_files:
            notices.append(f"passed over lock files: {some(self.lock_files)}")
        if self.glob and not (self.files or self.skipped or self.sifted_out or self.lock_files):
            notices.append(f"no file matches {self.glob}" + "; **/ looks in subfolders too" * ("**" not in self.glob))
        return notices


def some(names: Sequence[str]) -> str:
    """List the first few names and count the rest.

    >>> some("abcdefgh")
    'a, b, c, d, e, f, and 2 more'
    """
    rest = len(names) - NAMES_IN_A_NOTICE
    return ", ".join(names[:NAMES_IN_A_NOTICE]) + (f", and {rest:,} more" if rest > 0 else "")


def is_glob(path: str) -> bool:
    """Tell whether a path has wildcards.

    >>> is_glob("*.pdf"), is_glob("a.pdf")
    (True, False)
    """
    return any(mark in path for mark in "*?[")


def matches(parts: Sequence[str], pattern: Sequence[str], partly: bool = False) -> bool:
    """Match a split path to a split glob; `partly` asks whether files under that folder could match.

    >>> matches(["a", "b", "c.py"], ["**", "*.py"]), matches(["a", "c.py"], ["*.py"])
    (True, False)
    >>> matches(["a"], ["*", "*.py"], partly=True), matches(["a"], ["*"], partly=True)
    (True, False)
    """
    if not parts or not pattern:
        return not parts and bool(pattern) == partly
    if pattern[0] == "**":
        return partly or len(pattern) == 1 or any(matches(parts[skip:], pattern[1:]) for skip in range(len(parts)))
    return fnmatch.fnmatchcase(parts[0], pattern[0]) and matches(parts[1:], pattern[1:], partly)


def select(workspace: Workspace, path: str = ".", job: Job | None = None, sieve: Sieve | None = None) -> Listing:
    """List the files that a name or glob stands for, in path order; a literal name wins over a glob.

    >>> [entry.path for entry in select(workspace, "**/*.PY").files]
    ['src/cart.py']
    >>> select(workspace, "notes.md").is_one_file, select(workspace).skipped
    (True, [('.env', 'secret')])
    >>> listing = select(workspace, sieve=lambda reals: [real.endswith(".md") for real in reals])
    >>> [entry.path for entry in listing.files], listing.sifted_out
    (['notes.md'], 4)
    >>> select(workspace, "*.py").coverage()
    ['no file matches *.py; **/ looks in subfolders too']
    """
    pattern: list[str] = []
    glob = ""
    if is_glob(path) and not workspace.exists(path):
        glob, parts = path, [part for part in path.replace("\\", "/").split("/") if part != "."]
        fixed = max(
            n for n in range(len(parts)) if not is_glob("/".join(parts[:n])) or workspace.exists("/".join(parts[:n]))
        )
        pattern = [loosely(part) for part in parts[fixed:] if part]
        path = path if path.startswith("/") or ".." in pattern else "/".join(parts[:fixed])
    spelled, real = workspace.locate(path)
    if not real.is_dir():
        return Listing([workspace.file(path)], is_one_file=True)
    prefix = "" if spelled == "." else spelled + "/"

    def wanted(found: str, is_folder: bool) -> bool:
        """Tell whether the glob takes a file, or may take files in a folder."""
        return matches(loosely(found[len(prefix) :]).split("/"), pattern, is_folder)

    walk = Walk(workspace, wanted if pattern else None, job or Job(), sieve)
    walk.listing.glob = glob
    return walk.run(str(real), prefix, obey_rules=not pattern or "**" in pattern)


class Walk:
    """One pass under a folder. Links are followed only while they stay inside, and no folder is seen twice.

    >>> os.mkdir("out"); os.mkfifo("src/pipe"); os.symlink("/", "src/top"); os.symlink("../out", "src/in")
    >>> os.symlink("cart.py", "src/alias.py"); _ = Path("out/a.txt").write_text("x")
    >>> listing = Walk(workspace, None, Job()).run(str(workspace.root / "src"), "src/")
    >>> [entry.path for entry in listing.files], listing.skipped
    (['src/alias.py', 'src/cart.py', 'src/in/a.txt'],
     [('src/pipe', 'not a file'), ('src/top', 'outside link')])
    >>> _ = Path(".gitignore").write_text("out/\\nnotes.md")
    >>> select(workspace).ignored, len(select(workspace, "out").files)
    (['notes.md', 'out/'], 1)
    """

    def __init__(
        self, workspace: Workspace, wanted: Callable[[str, bool], bool] | None, job: Job, sieve: Sieve | None = None
    ) -> None:
        """Prepare a walk that keeps the paths that are `wanted`, or all; a sieve then thins out the ordinary files."""
        self.workspace, self.wanted, self.job, self.sieve = workspace, wanted, job, sieve
        self.listing = Listing()
        self._pending: list[tuple[str, str, list[Rules]]] = []
        self._entered: list[str] = []
        self._unsifted: list[tuple[str, os.DirEntry[str]]] = []
        self._has_linked_secret = False

    def run(self, real: str, prefix: str, obey_rules: bool = True) -> Listing:
        """Walk from a folder whose path from the root is `prefix`."""
        self._has_linked_secret = bool(self.workspace.gate.linked_secrets(real))
        self._entered.append(real + os.sep)
        self._pending.append((real, prefix, self._inherited(prefix) if obey_rules else []))
        while self._pending:
            self.job.check()
            real, prefix, stack = self._pending.pop()
            try:
                self._scan(real, prefix, stack + rules_in(real, prefix) if obey_rules else stack)
            except OSError:
                self.listing.skipped.append((prefix or ".", "no permission"))
        kept = self._unsifted
        if self.sieve and not self._has_linked_secret:
            kept = list(compress(kept, self.sieve([item.path for _, item in kept])))
            self.listing.sifted_out = len(self._unsifted) - len(kept)
        for path, item in kept:
            self.job.check()
            self._ordinary(path, item)
        self.listing.files.sort(key=attrgetter("path"))
        self.listing.skipped.sort()
        self.listing.ignored.sort()
        self.listing.lock_files.sort()
        return self.listing

    def _inherited(self, prefix: str) -> list[Rules]:
        """Gather the rules from above a named folder, unless they hide it: naming it overrules them."""
        parts = prefix.split("/")[:-1]
        above = ["".join(part + "/" for part in parts[:depth]) for depth in range(len(parts))]
        stack = [rules for folder in above for rules in rules_in(str(self.workspace.root / folder), folder)]
        return [] if is_ignored(stack, prefix) or is_ignored(stack, prefix + "\x01") else stack

    def _scan(self, real: str, prefix: str, stack: list[Rules]) -> None:
        """Sort one folder's entries into files, refusals, ignored paths and folders still to see."""
        listing, wanted = self.listing, self.wanted
        with os.scandir(real) as items:
            for item in items:
                name = item.name
                path = prefix + name
                is_folder = os.path.isdir(item.path) if item.is_symlink() else item.is_dir()
                if may_be_closed := self.workspace.gate.may_close_file(name):
                    self._has_linked_secret |= bool(self.workspace.gate.linked_secrets(real))
                if name in NEVER_WALKED or (wanted and not wanted(path, is_folder)):
                    continue
                if not name.isascii() and any("\ud800" <= letter <= "\udfff" for letter in name):
                    listing.skipped.append((path.encode("utf-8", "replace").decode(), "name is not UTF-8"))
                elif is_folder:
                    self._folder(item, path + "/", stack)
                elif stack and is_ignored(stack, path):
                    listing.ignored.append(path)
                elif may_be_closed or not _is_ordinary(item):
                    self._unusual(path)
                elif self.sieve:
                    self._unsifted.append((path, item))
                else:
                    self._ordinary(path, item)

    def _folder(self, item: os.DirEntry[str], prefix: str, stack: list[Rules]) -> None:
        """Queue a subfolder, unless it is secret, ignored, outside or already covered."""
        real = item.path
        if is_link(item) or self.workspace.gate.may_close_folder(item):
            try:
                real = str(self.workspace.locate(prefix)[1])
            except PathError as error:
                self.listing.skipped.append((prefix[:-1], error.reason))
                return
            if any((real + os.sep).startswith(entered) for entered in self._entered):
                return
            self._entered.append(real + os.sep)
        if item.name in INSTALLED or is_ignored(stack, prefix) or os.path.exists(real + "/pyvenv.cfg"):
            self.listing.ignored.append(prefix)
        else:
            self._pending.append((real, prefix, stack))

    def _ordinary(self, path: str, item: os.DirEntry[str]) -> None:
        """List a regular file; one with several names may be a secret's second."""
        try:
            status = item.stat()
        except OSError:
            return self._unusual(path)
        if status.st_nlink > 1 and self.workspace.gate.is_second_name(item.path, status):
            self.listing.skipped.append((path, SECRET))
        else:
            self.listing.files.append(Entry(path, item.path, status.st_size, status.st_mtime_ns, status.st_ctime_ns))

    def _unusual(self, path: str) -> None:
        """Put a link, special file or possible secret through the full check."""
        try:
            self.listing.files.append(self.workspace.file(path))
        except PathError as error:
            if error.reason == LOCK_FILE:
                self.listing.lock_files.append(path)
            else:
                self.listing.skipped.append((path, error.reason))
        except OSError:
            self.listing.skipped.append((path, "no permission"))


def _is_ordinary(item: os.DirEntry[str]) -> bool:
    """Tell whether a folder's entry is a regular file whose content is on this disk.

    >>> Path("src/~$Pay.xlsx").touch()
    >>> [item.name for item in os.scandir("src") if _is_ordinary(item)]
    ['cart.py']
    """
    if not item.is_file(follow_symlinks=False) or STAND_IN_NAME.match(item.name):
        return False
    return not (MARKS_PLACEHOLDERS and is_placeholder(item.stat()))


def has_file_ending(workspace: Workspace, suffixes: tuple[str, ...]) -> bool:
    """Tell whether any searched file has one of these endings, walking no further than the first.

    >>> has_file_ending(workspace, (".csv",)), has_file_ending(workspace, (".pdf",))
    (True, False)
    """

    def wanted(path: str, is_folder: bool) -> bool:
        """Take matching files, and folders while none has been found."""
        return not walk.listing.files and (is_folder or path.lower().endswith(suffixes))

    walk: Walk = Walk(workspace, wanted, Job())
    return bool(walk.run(str(workspace.root), "").files)
