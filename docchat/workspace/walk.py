"""A walk under a folder, with everything left out accounted for."""

import os
import re
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, field
from operator import attrgetter

from docchat.utils.job import Job
from docchat.workspace.gate import SECRET, is_link
from docchat.workspace.ignore_rules import INSTALLED, NEVER_WALKED, Rules, is_ignored, rules_in
from docchat.workspace.paths import Entry, PathError, Workspace
from docchat.workspace.secrets import HISTORIES, SECRET_ENDINGS, SECRET_STARTS, is_secret, may_be_secret
from docchat.workspace.stand_ins import LOCK_FILE, MARKS_PLACEHOLDERS, STAND_IN_ENDINGS, STAND_IN_STARTS, is_placeholder

NAMES_IN_A_NOTICE = 6
Sieve = Callable[[Iterator[str]], Container[str]]
"""Takes the real paths of files that may be read, as the walk comes to them, and gives those that are to be listed."""

_TELLING_STARTS = SECRET_STARTS + STAND_IN_STARTS
_TELLING_ENDINGS = SECRET_ENDINGS + STAND_IN_ENDINGS
NOT_UTF8 = re.compile("[\ud800-\udfff]")  # Python reads such bytes in a name as lone surrogates.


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
            hint = "" if "**" in self.glob else "; **/ looks in subfolders too"
            notices.append(f"no file matches {self.glob}{hint}")
        return notices


def some(names: Sequence[str]) -> str:
    """List the first few names and count the rest.

    >>> some("abcdefgh")
    'a, b, c, d, e, f, and 2 more'
    """
    shown = list(names[:NAMES_IN_A_NOTICE])
    if rest := len(names) - len(shown):
        shown.append(f"and {rest:,} more")
    return ", ".join(shown)


class Walk:
    """One pass under a folder. Links are followed only while they stay inside, and no folder is seen twice.

    >>> os.mkdir("out"); os.mkfifo("src/pipe"); os.symlink("/", "src/top"); os.symlink("../out", "src/in")
    >>> os.symlink("cart.py", "src/alias.py"); _ = Path("out/a.txt").write_text("x")
    >>> listing = Walk(workspace, None, Job()).run(str(workspace.root / "src"), "src/")
    >>> [entry.path for entry in listing.files], listing.skipped
    (['src/alias.py', 'src/cart.py', 'src/in/a.txt'],
     [('src/pipe', 'not a file'), ('src/top', 'outside link')])
    >>> _ = Path(".gitignore").write_text("out/\\nnotes.md")
    >>> from docchat.workspace import select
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
        if self.sieve:
            self._sift(self.sieve, obey_rules)
        while self._pending:
            self._scan_next(obey_rules)
        self.listing.files.sort(key=attrgetter("path"))
        self.listing.skipped.sort()
        self.listing.ignored.sort()
        self.listing.lock_files.sort()
        return self.listing

    def _scan_next(self, obey_rules: bool) -> None:
        """Scan one of the folders that are still to be seen."""
        self.job.check()
        real, prefix, stack = self._pending.pop()
        try:
            if obey_rules:
                stack = stack + rules_in(real, prefix)
            self._scan(real, prefix, stack)
        except OSError:
            self.listing.skipped.append((prefix or ".", "no permission"))

    def _sift(self, sieve: Sieve, obey_rules: bool) -> None:
        """Scan every folder, and list those of the ordinary files that the sieve keeps."""
        offered: list[tuple[str, os.DirEntry[str]]] = []

        def reals() -> Iterator[str]:
            """Give each folder's files to the sieve, once all the secrets beside them are known."""
            while self._pending:
                self._scan_next(obey_rules)
                files, self._unsifted = self._unsifted, []
                # A sieve reads a file before its status is known, so it gets none that may be a secret's hard link.
                if self._has_linked_secret:
                    for path, item in files:
                        self._ordinary(path, item)
                else:
                    offered.extend(files)
                    yield from [item.path for _, item in files]

        wanted = sieve(reals())
        kept = [(path, item) for path, item in offered if item.path in wanted]
        self.listing.sifted_out = len(offered) - len(kept)
        for path, item in kept:
            self.job.check()
            self._ordinary(path, item)

    def _inherited(self, prefix: str) -> list[Rules]:
        """Gather the rules from above a named folder, unless they hide it: naming it overrules them."""
        parts = prefix.split("/")[:-1]
        above = ["".join(part + "/" for part in parts[:depth]) for depth in range(len(parts))]
        stack = [rules for folder in above for rules in rules_in(str(self.workspace.root / folder), folder)]
        any_file_inside = prefix + "\x01"  # Only a rule such as "out/*" matches a name that no real file has.
        if is_ignored(stack, prefix) or is_ignored(stack, any_file_inside):
            return []
        return stack

    def _scan(self, real: str, prefix: str, stack: list[Rules]) -> None:
        """Sort one folder's entries into files, refusals, ignored paths and folders still to see."""
        with os.scandir(real) as items:
            for item in items:
                path = prefix + item.name
                if not _is_plain_file(item):
                    self._sort_out(path, item, stack)
                elif self.wanted and not self.wanted(path, False):
                    continue
                elif stack and is_ignored(stack, path):
                    self.listing.ignored.append(path)
                elif self.sieve:
                    self._unsifted.append((path, item))
                else:
                    self._ordinary(path, item)

    def _sort_out(self, path: str, item: os.DirEntry[str], stack: list[Rules]) -> None:
        """Deal with a folder, a link, a special file or a name that needs a closer look."""
        if may_be_secret(item.name) and is_secret(item.name):
            self._has_linked_secret |= bool(self.workspace.gate.linked_secrets(os.path.dirname(item.path)))
        is_folder = os.path.isdir(item.path) if item.is_symlink() else item.is_dir()
        if item.name.lower() in HISTORIES or item.name in NEVER_WALKED:
            return
        if self.wanted and not self.wanted(path, is_folder):
            return
        if NOT_UTF8.search(item.name):
            self.listing.skipped.append((path.encode("utf-8", "replace").decode(), "name is not UTF-8"))
        elif is_folder:
            self._folder(item, path + "/", stack)
        elif is_ignored(stack, path):
            self.listing.ignored.append(path)
        else:
            self._unusual(path)

    def _folder(self, item: os.DirEntry[str], prefix: str, stack: list[Rules]) -> None:
        """Queue a subfolder, unless it is secret, ignored, outside or already covered."""
        real = item.path
        if is_link(item) or self.workspace.gate.closes_folder(item):
            try:
                real = str(self.workspace.locate(prefix)[1])
            except PathError as error:
                self.listing.skipped.append((prefix[:-1], error.reason))
                return
            if any((real + os.sep).startswith(entered) for entered in self._entered):
                return
            self._entered.append(real + os.sep)
        if item.name in INSTALLED or is_ignored(stack, prefix) or os.access(real + "/pyvenv.cfg", os.F_OK):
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


def _is_plain_file(item: os.DirEntry[str]) -> bool:
    """Tell quickly whether a folder's entry is a regular file that neither the gate nor a cloud drive could withhold.

    >>> Path("src/~$Pay.xlsx").touch()
    >>> [item.name for item in os.scandir("src") if _is_plain_file(item)]
    ['cart.py']
    """
    if not item.is_file(follow_symlinks=False):
        return False
    name = item.name.casefold()
    if not name.isascii() and (NOT_UTF8.search(name) or is_secret(item.name)):
        return False
    if name.startswith(_TELLING_STARTS) or name.endswith(_TELLING_ENDINGS):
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
