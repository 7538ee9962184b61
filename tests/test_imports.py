"""No modules import each other in a circle, and the architecture page names only what exists."""

import re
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


def test_the_walk_through_the_architecture_names_real_files():
    """The recipes after it may name files that the reader is to make."""
    text = (ROOT / "docs/architecture.md").read_text("utf-8").partition("\n## Add a")[0]
    paths = re.findall(r"`([\w/]+(?:\.py|/))`", text)
    missing = [path for path in paths if not ((ROOT / "docchat" / path).exists() or (ROOT / path).exists())]
    assert paths and not missing
