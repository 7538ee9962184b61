"""The examples in the README and the docs still hold, and their links lead somewhere."""

import doctest
import io
import re
import shlex
from pathlib import Path

import pytest

from docchat import sandbox
from docchat.cli import main
from docchat.commands.registry import ALL_NAMES

ROOT = Path(__file__).parent.parent
README = (ROOT / "README.md").read_text("utf-8")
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


def test_the_written_answer_in_the_readme(fake, capsys):
    """A scripted model makes the calls and writes the reply that are shown; the rest is docchat's."""
    arguments, shown = re.search(r"(?s)```text\n\$ chat (.*?)\n(.*?)```", README).groups()
    query, expression, reply = re.match(
        r"(?s)\[tool] /search (.*?)\n\[tool] /calculate (.*?)\n(.*?)\n\n", shown
    ).groups()
    fake.script(fake.call("search", query=query), fake.call("calculate", expression=expression), reply)
    assert run(f"{arguments} --base-url {fake.url}/v1") == 0
    assert capsys.readouterr().out == shown


def test_the_readme_links_every_page():
    """So that none is lost to a reader."""
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in README] == []


def test_the_reference_names_every_command():
    """A new one must be added to it."""
    reference = (ROOT / "docs/commands.md").read_text("utf-8")
    assert [name for name in ALL_NAMES if not re.search(f"`/{name}[ `]", reference)] == []


def test_the_readme_has_an_example_for_every_sample_project():
    """So a new project cannot be left out."""
    named = set(re.findall(r"\$ chat -C test_projects/(\w+)", README))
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
