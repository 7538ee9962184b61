"""The examples in the README and the docs still hold, and their links lead somewhere."""

import doctest
import io
import re
import shlex
from pathlib import Path

import pytest

from docchat import sandbox
from docchat.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = [
    example
    for page in PAGES
    for example in re.findall(r"(?s)```console\n\$ chat (.*?)\n(.*?)```", page.read_text("utf-8"))
]
TYPED_LINE = re.compile(r"(?m)^chat> (.*\n)")


def run(arguments):
    """Run chat on the samples from an empty folder, so that a key in the checkout's .env is never used."""
    return main(shlex.split(arguments.replace("test_projects", shlex.quote(str(ROOT / "test_projects")))))


@pytest.mark.parametrize("arguments, shown", EXAMPLES, ids=[arguments for arguments, _ in EXAMPLES])
def test_a_console_example(arguments, shown, capsys, monkeypatch):
    """The lines after a prompt are typed, and the rest is what must be printed."""
    if "/run" in arguments and (problem := sandbox.why_unconfined()):
        pytest.skip(problem)
    monkeypatch.setattr("sys.stdin", io.StringIO("".join(TYPED_LINE.findall(shown))))
    assert run(arguments) == 0
    assert capsys.readouterr().out == TYPED_LINE.sub("", shown)


def test_every_sample_project_has_an_example():
    """So a new project cannot be left out."""
    named = {re.search(r"test_projects/(\w+)", arguments)[1] for arguments, _ in EXAMPLES}
    assert named == {path.name for path in (ROOT / "test_projects").iterdir() if path.is_dir()}


def test_the_python_example():
    """It is run as a doctest."""
    Path("test_projects").symlink_to(ROOT / "test_projects")
    text = re.search(r"(?s)```pycon\n(.*?)```", (ROOT / "docs/scripting.md").read_text("utf-8"))[1]
    failed, tried = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, {}, "scripting", None, 0))
    assert tried and not failed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages(page):
    """Each names a file, and a heading in it."""
    for name, anchor in re.findall(r"\]\((?!http|\.\./\.\./)([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8")) if anchor else []
        assert target.exists() and anchor in ["", *(each.lower().replace(" ", "-") for each in headings)], name
