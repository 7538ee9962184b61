"""The package as it is installed, and the house style."""

import ast
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from scripts.write_requirements import ROOT, requirements


def test_requirements_and_the_all_extra_are_in_step_with_pyproject():
    """Run scripts/write_requirements.py after changing a dependency."""
    assert (ROOT / "requirements.txt").read_text() == requirements()
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    assert set(extras["all"]) == {need for name in extras.keys() - {"all", "dev"} for need in extras[name]}


def test_a_built_wheel_is_whole_and_answers(tmp_path, folder):
    """It holds every file of the package, and works away from the checkout."""
    source, target = tmp_path / "source", tmp_path / "installed"
    shutil.copytree(ROOT / "docchat", source / "docchat", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    wanted = {path.relative_to(source) for path in (source / "docchat").rglob("*.*")}
    subprocess.run(
        [
            sys.executable,
            "-m",
            "pip",
            "install",
            "--quiet",
            "--no-deps",
            "--no-index",
            "--no-compile",
            "--no-build-isolation",
            "--target",
            target,
            source,
        ],
        check=True,
        capture_output=True,
    )
    assert wanted == {path.relative_to(target) for path in (target / "docchat").rglob("*.*")}
    program = f"import sys; sys.path[0] = {str(target)!r}; from docchat import cli; print(cli.__file__); cli.main()"
    out = subprocess.run([sys.executable, "-c", program, "Who owns the budget?"], capture_output=True, text=True).stdout
    assert out.startswith(str(target)) and "Maria owns the budget." in out


def test_every_file_class_and_function_has_a_docstring():
    """In the package, and in the tests, benchmarks and scripts too."""
    folders = ("docchat", "tests", "benchmarks", "checks", "scripts", "test_projects")
    kinds = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
    bare = [
        f"{path}:{getattr(node, 'lineno', 1)}"
        for folder in folders
        for path in Path(ROOT, folder).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, kinds) and not ast.get_docstring(node)
    ]
    assert bare == []
