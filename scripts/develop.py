"""Set up .venv without a compiler, then run the app or its tests. It needs only Python, so it serves Windows too.

python scripts/develop.py run|test [--install-only]
"""

import argparse
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
LEFT_OUT = VENV / "left-out"
"""Lists the extras that could not be installed. The Makefile reads it."""
OPTIONAL = {"run": ["semantic"], "test": ["semantic", "ocr", "voice", "serve", "mcp"]}
NEEDED = {"run": [], "test": ["dev"]}
COMMANDS = {
    "run": ["docchat", "-C", "test_projects"],
    "test": ["pytest", "-q", "-n", "3", "--dist", "worksteal", "tests"],
}
PIP = ["pip", "install", "--quiet", "--disable-pip-version-check", "--only-binary", ":all:"]
UV = ["uv", "pip", "install", "--quiet", "--python", str(PYTHON), "--only-binary", ":all:", "--no-binary", "docchat"]
NO_WHEEL = ("No matching distribution", "ResolutionImpossible", "No solution found")
"""What pip and uv say when a package has no ready-built form that fits."""


def run_module(*arguments, **options):
    """Run a module with the environment's Python."""
    return subprocess.run([str(PYTHON), "-m", *arguments], cwd=ROOT, **options)


def make_environment():
    """Create .venv unless it is there, and leave no half of one behind."""
    if PYTHON.exists():
        return
    try:
        venv.create(VENV, with_pip=True, symlinks=sys.platform != "win32")
    except BaseException:
        shutil.rmtree(VENV, ignore_errors=True)
        raise


def try_extras(installer, extras):
    """Install docchat with some extras, and give the installer's complaint, or nothing if it worked."""
    wanted = f".[{','.join(extras)}]" if extras else "."
    result = run_module(*installer, "-e", wanted, capture_output=True, text=True, errors="replace")
    return (result.stderr or "The installer failed.") if result.returncode else ""


def install(task, attempt):
    """Install what a task needs by `attempt(extras)`, and name the optional extras that have no wheel here."""
    if not attempt(NEEDED[task] + OPTIONAL[task]):
        return []
    if complaint := attempt(NEEDED[task]):
        sys.exit(f"{complaint}\ndocchat could not be installed. docs/install.md lists the systems that it fits.")
    left_out = []
    for extra in OPTIONAL[task]:
        complaint = attempt([extra])
        if any(words in complaint for words in NO_WHEEL):
            left_out.append(extra)
        elif complaint:
            sys.exit(complaint)
    return left_out


def choose_installer(task):
    """Take uv for the tests' many packages, as it is several times faster, unless it needs pip's settings."""
    if task == "run":
        return PIP
    run_module(*PIP, "uv", capture_output=True)
    return PIP if try_extras(UV, []) else UV


def set_up(task):
    """Bring .venv up to date for a task, unless pyproject.toml is as it was the last time."""
    stamp = VENV / f"{task}.stamp"
    if stamp.exists() and stamp.stat().st_mtime >= (ROOT / "pyproject.toml").stat().st_mtime:
        return
    print("Installing docchat into .venv", flush=True)
    make_environment()
    installer = choose_installer(task)
    left_out = install(task, lambda extras: try_extras(installer, extras))
    for extra in left_out:
        print(f"The {extra} extra is left out: it has no wheel for this Python on {sysconfig.get_platform()}.")
    if task == "test":
        LEFT_OUT.write_text(" ".join(left_out))
        (VENV / "run.stamp").touch()
    stamp.touch()


def main():
    """Set up, and run the task."""
    parser = argparse.ArgumentParser(description="Set up .venv, then open the app on the samples or run the tests.")
    parser.add_argument("task", choices=COMMANDS)
    parser.add_argument("--install-only", action="store_true", help="stop after setting up")
    options = parser.parse_args()
    if sys.version_info < (3, 11):
        sys.exit("docchat needs Python 3.11 or later. Run this with one, or name one: make PYTHON=python3.13")
    set_up(options.task)
    if not options.install_only:
        if options.task == "test":
            os.environ["PYTHONUTF8"] = "1"  # The tests' files are UTF-8, which is not the default on Windows.
        sys.stdout.flush()
        sys.exit(run_module(*COMMANDS[options.task]).returncode)


if __name__ == "__main__":
    main()
