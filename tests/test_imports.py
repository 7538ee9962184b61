"""The package has no import cycle and no class name used twice, and its architecture page names what exists."""

import re
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

ROOT = Path(__file__).parent.parent


def test_there_is_no_import_cycle():
    """Imports inside functions and for type checking count. A cycle raises an error that lists it."""
    graph = grimp.build_graph("docchat", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(TopologicalSorter(imports).static_order())
    assert order.index("docchat.agent.session") < order.index("docchat.agent.turn") < order.index("docchat.chat")


def in_the_package(pattern):
    """List what a pattern finds at the starts of the package's lines."""
    sources = (path.read_text("utf-8") for path in (ROOT / "docchat").rglob("*.py"))
    return [found for source in sources for found in re.findall(f"(?m)^ *{pattern}", source)]


def test_no_class_name_is_used_twice():
    """A search for a name then finds one class."""
    counts = Counter(in_the_package(r"class (\w+)[(:]"))
    assert counts["Chat"] == 1 and [name for name, count in counts.items() if count > 1] == []


def test_no_doctest_imports_from_the_tests():
    """A doctest reads as an example; conftest.py gives it the samples that it needs."""
    imported = in_the_package(r"(?:>>>|\.\.\.) .*\b(?:from|import) (docchat|tests)\b")
    assert set(imported) == {"docchat"}


def test_the_walk_through_the_architecture_names_real_files():
    """The recipes after it may name files that the reader is to make."""
    text = (ROOT / "docs/architecture.md").read_text("utf-8").partition("\n## Add a")[0]
    paths = re.findall(r"`([\w/]+(?:\.py|/))`", text)
    missing = [path for path in paths if not ((ROOT / "docchat" / path).exists() or (ROOT / path).exists())]
    assert paths and not missing
