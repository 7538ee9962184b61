"""Which Python runs a script, and which of its files a sandbox needs. Nothing is run to find that out."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

USUAL_NAMES = (".venv", "venv", "env")
LONGEST_LINK_CHAIN = 20
LONGEST_SETTINGS = 1 << 16

_PROGRAM = "Scripts/python.exe" if os.name == "nt" else "bin/python"
_PYTHON_NAME = re.compile(r"(?:python|pypy)[\d.]*[dmt]?")


class Interpreter(NamedTuple):
    """A Python, with the outside paths it needs to read and the links it is reached by, as (target, name).

    `notice` tells the user of a virtual environment that could not be used.

    >>> own_interpreter().program == sys.executable
    True
    """

    program: str
    reads: tuple[str, ...] = ()
    links: tuple[tuple[str, str], ...] = ()
    notice: str = ""


def own_interpreter() -> Interpreter:
    """Describe the Python that runs docchat, with its installed packages.

    >>> os.path.join(sys.prefix, "lib") in own_interpreter().reads
    True
    """
    program = Path(sys.executable)
    real = os.path.realpath(program)
    prefixes = {sys.prefix, sys.base_prefix, os.path.realpath(sys.base_prefix)}
    reads = {os.path.join(prefix, name) for prefix in prefixes for name in ("lib", "lib64")} | {real}
    if sys.prefix != sys.base_prefix:
        reads |= {os.path.join(sys.prefix, name) for name in ("bin", "pyvenv.cfg")}
    return Interpreter(str(program), tuple(sorted(reads)), tuple((real, str(hop)) for hop in _hops(program)))


def choose_interpreter(root: Path, script: str) -> Interpreter:
    """Take the virtual environment nearest to a script, or docchat's own Python if there is none that works.

    >>> import venv
    >>> venv.create("src/env", symlinks=True)
    >>> os.path.relpath(choose_interpreter(workspace.root, "src/cart.py").program)
    'src/env/bin/python'
    >>> os.remove("src/env/bin/python")
    >>> choose_interpreter(workspace.root, "src/cart.py").notice
    "src/env has no Python that works here, so docchat's own is used."
    """
    notice = ""
    for environment in _environments(root, script):
        if interpreter := _inspect(root, environment):
            return interpreter
        name = environment.relative_to(root).as_posix()
        notice = notice or f"{name} has no Python that works here, so docchat's own is used."
    return own_interpreter()._replace(notice=notice)


def _environments(root: Path, script: str) -> Iterator[Path]:
    """Yield the virtual environments beside a script and above it, those with the usual names first.

    >>> for name in ("tools", "venv"):
    ...     os.mkdir(name); Path(name, "pyvenv.cfg").touch()
    >>> [path.name for path in _environments(workspace.root, "src/cart.py")]
    ['venv', 'tools']
    """
    for parent in Path(script).parents:
        with os.scandir(root / parent) as items:
            others = sorted(item.name for item in items if item.is_dir(follow_symlinks=False))
        for name in dict.fromkeys([*USUAL_NAMES, *others]):
            settings = root / parent / name / "pyvenv.cfg"
            if os.path.isfile(settings) and Path(os.path.realpath(settings)).is_relative_to(root):
                yield settings.parent


def _inspect(root: Path, environment: Path) -> Interpreter | None:
    """Describe an environment's Python. The folder wrote its links and settings, so they only give leads.

    >>> os.makedirs("env/bin"); os.symlink("/bin/sh", "env/bin/python"); Path("env/pyvenv.cfg").touch()
    >>> print(_inspect(workspace.root, workspace.root / "env"))
    None
    """
    program = environment / _PROGRAM
    if not (os.path.isfile(program) and os.access(program, os.X_OK) and os.access(environment / "pyvenv.cfg", os.R_OK)):
        return None
    if sys.platform != "linux":
        return Interpreter(str(program))
    real = Path(os.path.realpath(program))
    if not real.is_relative_to(root) and not _is_installed_python(real):
        return None
    with open(environment / "pyvenv.cfg", encoding="utf-8", errors="replace") as settings:
        home = re.search(r"^home *= *(/[^\0\n]*?) *$", settings.read(LONGEST_SETTINGS), re.MULTILINE)
    leads = [*_hops(program), real]
    if home:
        leads.append(Path(home[1], "python3"))
    reads, links = set(), set()
    for named in (Path("/", os.path.normpath(lead).lstrip("/")) for lead in leads):
        base = Path(os.path.realpath(named))
        # A name under /proc or /dev means one place here and another while the sandbox is being built.
        if named.parts[1:2] in (("proc",), ("dev",)) or base.is_relative_to(root):
            continue
        if not _is_installed_python(base):
            continue
        prefix = base.parent.parent
        spellings = {prefix}
        if named.parent.parent.resolve() == prefix:  # The installation is reached through a link to its folder.
            spellings.add(named.parent.parent)
        reads |= {str(base), *(str(each / name) for each in spellings for name in _libraries(prefix))}
        if named != base and not named.is_relative_to(root):
            links.add((str(base), str(named)))
    return Interpreter(str(program), tuple(sorted(reads)), tuple(sorted(links)))


def _hops(path: Path) -> Iterator[Path]:
    """Yield each name on the way from a path to the file that it leads to, but that file's real one.

    >>> os.symlink("notes.md", "b"); os.symlink("b", "a")
    >>> [hop.name for hop in _hops(workspace.root / "a")]
    ['a', 'b']
    """
    real = Path(os.path.realpath(path))
    for _ in range(LONGEST_LINK_CHAIN):
        if path != real:
            yield path
        if not os.path.islink(path):
            return
        path = Path(os.path.normpath(path.parent / os.readlink(path)))


def _libraries(prefix: Path) -> list[str]:
    """Name an installation's library folders, leaving out any that is a link to somewhere else.

    >>> os.mkdir("lib"); os.symlink("/", "lib64")
    >>> _libraries(workspace.root)
    ['lib']
    """
    return [name for name in ("lib", "lib64") if os.path.isdir(prefix / name) and not os.path.islink(prefix / name)]


def _is_installed_python(real: Path) -> bool:
    """Tell whether a real path is a Python in a `bin` folder with a standard library beside it.

    >>> _is_installed_python(Path(sys.executable).resolve()), _is_installed_python(Path("/bin/sh"))
    (True, False)
    """
    prefix = real.parent.parent
    return bool(
        _PYTHON_NAME.fullmatch(real.name)
        and real.parent.name == "bin"
        and os.path.isfile(real)
        and any(next(prefix.glob(f"{name}/py*/os.py"), None) for name in _libraries(prefix))
    )
