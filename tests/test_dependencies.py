"""pyproject.toml declares what the package imports, and constraints.txt pins it."""

import ast
import sys
import tomllib
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
EXTRAS = PROJECT["optional-dependencies"]
INSTALLED_AS = {
    "backports": "backports.zstd",
    "yaml": "pyyaml",
    "dateutil": "python-dateutil",
    "docx": "python-docx",
    "distributed": "dask",
    "sklearn": "scikit-learn",
    "webvtt": "webvtt-py",
}
NEVER_IMPORTED = {
    "ipykernel",  # papermill runs the stages in it
    "openpyxl",  # pandas reads .xlsx with it
    "python-calamine",  # and .xls with this
}


def requirements(*lists):
    parsed = [Requirement(line) for lines in lists for line in lines]
    return {canonicalize_name(each.name): each.specifier for each in parsed}


def imported():
    """The packages behind every `import` and `require_extra` of the exported code."""
    modules = set()
    for path in (ROOT / "embias").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            match node:
                case ast.Import(names=names):
                    modules |= {alias.name for alias in names}
                case ast.ImportFrom(module=module, level=0):
                    modules.add(module)
                case ast.Call(func=ast.Name("require_extra"), args=[ast.Constant(module), _]):
                    modules.add(module)
    tops = {module.partition(".")[0] for module in modules} - sys.stdlib_module_names - {"embias"}
    return {canonicalize_name(INSTALLED_AS.get(top, top)) for top in tops}


def test_what_is_declared_is_what_is_imported():
    extras = (lines for name, lines in EXTRAS.items() if name != "dev")
    declared = requirements(PROJECT["dependencies"], *extras)
    assert imported() | NEVER_IMPORTED == set(declared)
    assert [name for name, allowed in declared.items() if ">=" not in str(allowed)] == []


def test_every_dependency_is_pinned_within_its_range():
    lines = (ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines()
    pairs = (line.split("==") for line in lines if not line.startswith("#"))
    pinned = {canonicalize_name(name): version for name, version in pairs}
    declared = requirements(PROJECT["dependencies"], *EXTRAS.values())
    del declared["embias"]
    assert declared.keys() - pinned.keys() == set()
    assert [name for name, allowed in declared.items() if pinned[name] not in allowed] == []
