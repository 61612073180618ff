"""A plugin's op that has no semantics of its own means what its lowering does."""

from __future__ import annotations

from pyopt.conversion.plugin_ops import LOWERINGS, lower_plugin_ops, needs_plugin_lowering
from pyopt.interpreter.machine import SEMANTICS
from pyopt.ir import Operation


def interpretable(root: Operation) -> Operation:
    """The op itself, or a copy with all plugins' ops lowered if one of them needs that."""
    if needs_plugin_lowering(root):
        kinds = {type(op) for op in root.walk()}
        if any(LOWERINGS.for_class(kind) and not SEMANTICS.find(kind) for kind in kinds):
            lower_plugin_ops(root := root.clone())
    return root
