"""The one way to import a module of pyopt by its name, for what most runs do without."""

from __future__ import annotations

from importlib import import_module  # noqa: TID251
from importlib.util import find_spec
from types import ModuleType

NAMED_IMPORTS: set[tuple[str, str]] = set()
"""Each importer with a module that it names. import-linter cannot see these, so a test holds them to its layers."""


class LazyModule:
    def __init__(self, name: str, importer: str) -> None:
        self.name = name
        NAMED_IMPORTS.add((importer, name))

    def load(self) -> ModuleType:
        return import_module(self.name)

    def load_child(self, child: str) -> ModuleType | None:
        """A module of this package, if it has one of that name."""
        name = f"{self.name}.{child}"
        exists = child.isidentifier() and hasattr(self.load(), "__path__") and find_spec(name)
        return import_module(name) if exists else None

    def load_all(self) -> None:
        """A package, with every module in it."""
        from pkgutil import walk_packages

        for module in walk_packages(self.load().__path__, f"{self.name}."):
            import_module(module.name)
