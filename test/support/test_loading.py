import tomllib
from pathlib import Path

from pyopt.support.loading import NAMED_IMPORTS, LazyModule

SETTINGS = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())
LAYERS = SETTINGS["tool"]["importlinter"]["contracts"][0]["layers"]


def test_imports_by_name_keep_to_the_layers():
    for layer in LAYERS:
        LazyModule(f"pyopt.{layer}", "pyopt.cli").load_all()
    assert len(NAMED_IMPORTS) > 80
    for importer, imported in NAMED_IMPORTS:
        if importer != "pyopt":
            assert LAYERS.index(importer.split(".")[1]) <= LAYERS.index(imported.split(".")[1]), (importer, imported)
        LazyModule(imported, importer).load()
