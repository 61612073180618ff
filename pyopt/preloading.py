"""In a program that has several threads, pyopt loads at once what it would otherwise load on demand.

A module registers its ops, rules and passes while it runs, so another thread could use one before the rest is there.
And Python's imports can fail when two threads enter a package by different modules.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from typing import ParamSpec, TypeVar

from pyopt.define.registry import all_ops
from pyopt.ir.locks import new_lock

P = ParamSpec("P")
T = TypeVar("T")

_CORE = ("ir", "define", "syntax", "rewrite", "dialects", "older", "passes", "schedule", "plugins")
_loaded: set[str] = set()
_lock = new_lock()


def for_any_thread(function: Callable[P, T], *more_packages: str) -> Callable[P, T]:
    """`function`, which first loads all that it may need unless its thread is the only one."""
    packages = (*_CORE, *more_packages)

    @wraps(function)
    def call(*arguments: P.args, **named: P.kwargs) -> T:
        if not _loaded.issuperset(packages) and len(sys._current_frames()) > 1:
            _load(packages)
        return function(*arguments, **named)

    call.__module__ = "pyopt"  # Where pickle finds it.
    return call


def _load(packages: tuple[str, ...]) -> None:
    with _lock:
        from pkgutil import walk_packages

        for package in packages:
            if package not in _loaded:
                for module in walk_packages(import_module(f"pyopt.{package}").__path__, f"pyopt.{package}."):
                    import_module(module.name)
        all_ops()
        _loaded.update(packages)
