"""Finds passes by name. The table of built-in ones is handed in from above, by `pipelines/catalog.py`."""

from __future__ import annotations

from pyopt.define.registry import look_further
from pyopt.passes.base import PASSES, Pass, UsageError
from pyopt.support.loading import LazyModule

DECLARED_IN: dict[str, LazyModule] = {}
"""For each built-in pass, the module to import when it is first named."""


def pass_names() -> list[str]:
    """Of the built-in passes and those that plugins have declared."""
    return sorted({*DECLARED_IN, *PASSES})


def load_builtin_pass(name: str) -> None:
    if name not in PASSES and name in DECLARED_IN:
        DECLARED_IN[name].load()


def find_pass(name: str) -> type[Pass] | None:
    load_builtin_pass(name)
    if name not in PASSES:
        look_further()
    return PASSES.get(name)


def title_of(kind: type[Pass]) -> str:
    """What dumps and reports call a pass."""
    from pyopt.support.upstream_passes import TITLES

    return TITLES.get(kind.name, kind.__name__) if kind.name in DECLARED_IN else kind.__name__


def refuse_if_only_upstream(name: str) -> None:
    """For a name that is no pass here."""
    from pyopt.support.upstream import MLIR_PASSES

    if name in MLIR_PASSES:
        raise UsageError(f"'-{name}' is a pass of MLIR 22 that pyopt does not have")
