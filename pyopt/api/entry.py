"""What happens on the way into each function of the API.

In a program that has several threads, pyopt loads at once what it would otherwise load on demand. A module registers
its ops, rules and passes while it runs, so another thread could use one before the rest is there.
And Python's imports can fail when two threads enter a package by different modules.
"""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from pyopt.define.registry import all_ops
from pyopt.ir.limits import DEEP_RECURSION
from pyopt.support.loading import LazyModule
from pyopt.support.locks import new_lock

P = ParamSpec("P")
T = TypeVar("T")

IMPORTED_AT = time.time()

_CORE = (
    "ir define syntax bytecode rewrite passes dialects older analysis transforms conversion schedule script "
    "pipelines plugins"
)
_loaded: set[str] = set()
_lock = new_lock()


def entry_point(function: Callable[P, T], *more_packages: str) -> Callable[P, T]:
    """`function`, with room to recurse. It first loads all that it may need, unless its thread is the only one."""
    packages = (*_CORE.split(), *more_packages)

    @wraps(function)
    def call(*arguments: P.args, **named: P.kwargs) -> T:
        if not _loaded.issuperset(packages) and len(sys._current_frames()) > 1:
            _load(packages)
        with DEEP_RECURSION:
            return function(*arguments, **named)

    call.__module__ = "pyopt"  # Where pickle finds it.
    return call


def _load(packages: tuple[str, ...]) -> None:
    with _lock:
        for package in packages:
            if package not in _loaded:
                LazyModule(f"pyopt.{package}", __name__).load_all()
        all_ops()
        _loaded.update(packages)
