"""Fixtures for tests and doctests alike: a private home, and a small sample folder to work in."""

import os
from pathlib import Path

import pytest

from docchat.tools.context import Folder

SAMPLE = {
    "notes.md": "# Notes\n\nThe launch is on 4 March. Maria owns the budget.\nThe office closes at six.\n",
    "sales.csv": "region,cost\nNorth,10.50\nSouth,4.25\n",
    "contracts/Acme MSA.txt": "Master services agreement\n\n"
                              "Either party may terminate on ninety days' written notice.\n",
    "src/cart.py": "def shipping(cents):\n    return 0 if cents >= 5000 else 499\n",
    ".github/workflows/test.yml": "name: test\n",
    ".env": "DATABASE_PASSWORD=hunter2-sample\n",
}


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """Keep every test away from the user's folders, keys and proxies, and from model downloads."""
    home = tmp_path_factory.mktemp("home")
    for kind in ("config", "data", "cache"):
        monkeypatch.setenv(f"XDG_{kind.upper()}_HOME", str(home / kind))
    for name in list(os.environ):
        if name.startswith(("GROQ_", "OPENROUTER_", "DOCCHAT_")) or name == "NO_COLOR":
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1,localhost")
    monkeypatch.setenv("DOCCHAT_SEMANTIC", "0")
    monkeypatch.chdir(home)
    return home


@pytest.fixture
def folder(tmp_path, monkeypatch, private_home):
    """The sample folder, opened, and made the current directory."""
    root = tmp_path / "sample"
    for name, text in SAMPLE.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    monkeypatch.chdir(root)
    opened = Folder(root)
    yield opened
    opened.close()


@pytest.fixture(autouse=True)
def doctest_names(request, doctest_namespace):
    """Run each doctest in the sample folder, with `folder`, `workspace`, `library` and `Path` at hand."""
    if isinstance(request.node, pytest.DoctestItem):
        folder = request.getfixturevalue("folder")
        doctest_namespace.update(folder=folder, workspace=folder.workspace, library=folder.library, Path=Path)
