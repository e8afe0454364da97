"""What is imported, what pyproject.toml declares and what the requirements files pin are the same."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def declared(*extras):
    found = [*map(Requirement, PROJECT["dependencies"])]
    for extra in extras:
        for wanted in map(Requirement, PROJECT["optional-dependencies"][extra]):
            found += declared(*wanted.extras) if wanted.name == PROJECT["name"] else [wanted]
    return found


@pytest.mark.parametrize("file", sorted(ROOT.glob("requirements*.txt")), ids=lambda file: file.name)
def test_the_pins_satisfy_pyproject(file):
    lines = [line for line in file.read_text().splitlines() if not line.startswith("#")]
    pins = dict(line.split()[0].split("==") for line in lines)
    assert set((ROOT / "requirements.txt").read_text().splitlines()[2:]) <= set(lines), "an extra changes a main pin"
    for requirement in declared(*file.stem.split("-")[1:]):
        version = pins.get(canonicalize_name(requirement.name))
        assert version and version in requirement.specifier, f"{requirement}: run the command atop {file.name}"


@pytest.mark.parametrize(("folder", "extras"), [("src", ["ocr", "postgres", "transformers"]), ("tests", ["test"])])
def test_everything_imported_is_declared(folder, extras):
    imported = set()
    for file in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.partition(".")[0])
    imported -= {"babyagi_local", "babyagi_loop", "benchmarks", "tests", *sys.stdlib_module_names}
    names, owners = {canonicalize_name(wanted.name) for wanted in declared(*extras)}, packages_distributions()
    sources = {module: {*map(canonicalize_name, owners.get(module, [module]))} for module in imported}
    assert [module for module in sorted(imported) if not sources[module] & names] == []
