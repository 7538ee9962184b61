"""Write requirements.txt from pyproject.toml: `python scripts/write_requirements.py`."""

import tomllib
from pathlib import Path

ROOT = Path(__file__).parent.parent


def requirements() -> str:
    """List every dependency once, under the first group that needs it."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    lines = ["# Every dependency, written from pyproject.toml by scripts/write_requirements.py."]
    for group, needs in {"core": project["dependencies"], **project["optional-dependencies"]}.items():
        if new := [need for need in needs if need not in lines]:
            lines += ["", f"# {group}", *new]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    (ROOT / "requirements.txt").write_text(requirements())
