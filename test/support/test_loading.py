import re
import tomllib
from pathlib import Path

import grimp
import pytest

from pyopt.cli import start
from pyopt.define.registry import DIALECTS
from pyopt.support.loading import NAMED_IMPORTS, LazyModule

SETTINGS = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())
LAYERS = SETTINGS["tool"]["importlinter"]["contracts"][0]["layers"]


@pytest.fixture(autouse=True)
def everything_loaded():
    for layer in LAYERS:
        if layer != "frontends":  # These need extras, and import nothing by name.
            LazyModule(f"pyopt.{layer}", "pyopt.cli").load_all()


def test_imports_by_name_keep_to_the_layers():
    assert len(NAMED_IMPORTS) > 80
    for importer, imported in NAMED_IMPORTS:
        if importer != "pyopt":
            assert LAYERS.index(importer.split(".")[1]) <= LAYERS.index(imported.split(".")[1]), (importer, imported)
        LazyModule(imported, importer).load()


def test_no_module_is_an_orphan():
    """One that only registers something would still work here, where all is loaded, but in no user's process."""
    graph = grimp.build_graph("pyopt", exclude_type_checking_imports=True, cache_dir=None)
    named = {imported for _, imported in NAMED_IMPORTS}
    named |= set(re.findall(r'start\("([\w.]+)"', Path(start.__file__).read_text()))  # The commands.
    found_by_name = {*DIALECTS, "std", "rewrites", "annotations", "bytecode"}

    def is_reached(module):
        package, _, name = module.rpartition(".")
        is_imported = graph.find_modules_that_directly_import(module) or graph.find_children(module)
        return is_imported or module in named or (package in named and name in found_by_name)

    entry_points = {"pyopt.__main__", "pyopt.older.inventory", "pyopt.syntax.inventory"}  # Two for the wheel's build.
    assert {module for module in graph.modules if not is_reached(module)} == entry_points
