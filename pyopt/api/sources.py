"""Checksums of the Python code that takes part in compiling: pyopt's own, and all that extends it."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from hashlib import sha256

from pyopt.api.entry import IMPORTED_AT
from pyopt.conversion.plugin_ops import LOWERINGS
from pyopt.define import registry
from pyopt.plugins.loading import PLUGIN_FOLDERS, PLUGIN_PACKAGES, load_installed
from pyopt.rewrite.rules import CANONICALIZATIONS, FOLDS

_SOURCES = (".py", ".ll", ".lark")


class UnknownCode(Exception):
    """Some code that runs cannot be told apart from another version of it. The message says why."""


@cache
def own_code() -> str:
    folder = os.path.dirname(os.path.dirname(__file__))
    return _checksum(folder, _files_under(folder))


def plugin_code() -> list[str]:
    """It takes in what a plugin could import from beside it, since it may do so only when it is used."""
    load_installed()  # The module may need one, which only reading it would show.
    found = []
    for folder in PLUGIN_FOLDERS:
        packages = [each for each in _entries(folder) if os.path.exists(os.path.join(each, "__init__.py"))]
        found.append(_checksum(folder, [file for package in packages for file in _files_under(package)]))
    for name in _extending_packages():
        module = sys.modules.get(name)
        file = getattr(module, "__file__", None)
        if folders := getattr(module, "__path__", ()):
            found += [name + _checksum(folder, _files_under(folder)) for folder in folders]
        elif file and os.path.isfile(file):
            folder = os.path.dirname(file := os.path.abspath(file))
            beside = [each for each in _entries(folder) if each.endswith(_SOURCES)]
            found.append(os.path.basename(file) + _checksum(folder, {file, *beside}))
        elif module or name not in PLUGIN_PACKAGES:  # Otherwise it has failed to load.
            raise UnknownCode(f"'{name}' extends pyopt and has no source file")
    return sorted(found)


def _extending_packages() -> set[str]:
    """Plugins, and all other code that has declared an op, a type, an attribute, a rewrite or a lowering."""
    declared: list[object] = [*registry.OPS.values(), *registry.TYPES.values(), *registry.ATTRIBUTES.values()]
    declared += LOWERINGS.entries.values()
    declared += [rule.function for rule in FOLDS.rules]
    declared += [rule.function for rule in CANONICALIZATIONS.rules]
    names = {str(getattr(each, "__module__", None)).partition(".")[0] for each in declared}
    return (names | PLUGIN_PACKAGES) - {"pyopt"}


def _entries(folder: str) -> list[str]:
    try:
        return [os.path.join(folder, name) for name in os.listdir(folder)]
    except OSError:
        return []


def _files_under(folder: str) -> Iterator[str]:
    if not os.path.isdir(folder):
        raise UnknownCode(f"'{folder}' is not a folder of source files")
    for inner, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name != "__pycache__"]
        yield from (os.path.join(inner, name) for name in names if name.endswith(_SOURCES))


def _checksum(folder: str, paths: Iterable[str]) -> str:
    checksum = sha256()
    for path in sorted(paths):
        try:
            with open(path, "rb", buffering=0) as file:
                contents, changed_at = file.read(), os.fstat(file.fileno()).st_mtime
        except OSError:  # Python cannot import it either.
            continue
        if changed_at > IMPORTED_AT:  # What runs may then be the old version.
            raise UnknownCode(f"'{path}' has changed since pyopt was imported")
        checksum.update(ascii((path.removeprefix(folder), len(contents))).encode() + contents)
    return checksum.hexdigest()
