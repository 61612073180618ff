"""Imports plugins: files that the user names, and the entry points of installed packages."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from types import ModuleType

from pyopt.ir.diagnostics import Error, emit

ENTRY_POINT_GROUP = "pyopt.plugins"

PLUGIN_PACKAGES: set[str] = set()
"""The top-level modules that plugins consist of."""
PLUGIN_FOLDERS: set[str] = set()
"""The folders of plugin files, from which they may import their neighbours."""


def load_plugin(path: str | os.PathLike[str]) -> ModuleType:
    """Runs a Python file, once, for the ops, types, attributes, rewrites and passes that it declares.

    The file can import the modules beside it. Raises `Error`, at the plugin's own line, if it fails.
    """
    path = os.fspath(path)
    try:
        with open(path, "rb") as file:
            text = file.read()
    except OSError as fault:
        raise Error(f"cannot open plugin '{path}': {fault.strerror}") from None
    if b"\0" in text or path.endswith((".so", ".dylib", ".dll")):
        raise Error(f"plugin '{path}' is not Python source; pyopt cannot load plugins that were built for mlir-opt")
    real_path = os.path.realpath(path)
    folder = os.path.dirname(real_path)
    PLUGIN_FOLDERS.add(folder)
    if folder not in sys.path:
        sys.path.append(folder)  # Last, so that a plugin called `math.py` hides nothing.
    name = _module_name(real_path)
    if name not in sys.modules:
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = real_path
        PLUGIN_PACKAGES.add(name)
        try:
            _blaming(lambda: exec(compile(text, real_path, "exec", dont_inherit=True), vars(module)), path)
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def _module_name(path: str) -> str:
    """The name under which another plugin's `import` finds this file, or else one of its own."""
    stem = os.path.splitext(os.path.basename(path))[0]
    if stem in sys.modules:
        origin = getattr(sys.modules[stem], "__file__", None)
    else:
        spec = find_spec(stem) if stem.isidentifier() else None
        origin = spec.origin if spec else None
    return stem if origin and os.path.realpath(origin) == path else f"<plugin {path.replace('.', ' ')}>"


def _blaming(load: Callable[[], object], name: str) -> None:
    try:
        load()
    except (Exception, SystemExit) as fault:
        from pyopt.plugins.faults import blame, describe

        raise blame(fault) or Error(f"cannot load plugin '{name}': {describe(fault)}") from fault


@cache
def load_installed() -> None:
    """Loads every installed plugin, whichever name was unknown: the input does not choose the code that runs."""
    if not any(map(_mentions_group, sys.path)):
        return
    from importlib.metadata import entry_points

    for entry in entry_points(group=ENTRY_POINT_GROUP):
        PLUGIN_PACKAGES.add(entry.module.partition(".")[0])
        try:
            _blaming(entry.load, entry.name)
        except Error as error:  # A broken package must not stop work that has no need of it.
            error.severity = "warning"
            emit(error.note(f"the installed plugin '{entry.name}' was not loaded"))


def _mentions_group(folder: str) -> bool:
    """A quick look, because importing `importlib.metadata` takes half as long as a whole small run."""
    try:
        packages = [name for name in os.listdir(folder or ".") if name.endswith((".dist-info", ".egg-info"))]
    except OSError:
        return False
    for package in packages:
        with suppress(OSError), open(os.path.join(folder, package, "entry_points.txt"), "rb") as file:
            if ENTRY_POINT_GROUP.encode() in file.read():
                return True
    return False
