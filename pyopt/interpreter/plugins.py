"""A plugin's op that has no semantics of its own means what its lowering does."""

from __future__ import annotations

from pyopt.conversion.plugin_lowering import PluginLowering
from pyopt.conversion.plugin_ops import LOWERINGS, needs_plugin_lowering
from pyopt.interpreter.machine import SEMANTICS
from pyopt.ir import Operation


def _has_semantics(op: Operation) -> bool:
    """A terminator's are those of the op around it."""
    owner = op.parent_op if op.is_terminator and not op.successors else None
    is_in_own_op = owner is not None and owner.dialect == op.dialect and _has_semantics(owner)
    return is_in_own_op or SEMANTICS.find(type(op)) is not None


def interpretable(root: Operation) -> Operation:
    """The op itself, or a copy in which the plugins' ops that need it are lowered."""
    if needs_plugin_lowering(root) and any(LOWERINGS.find(type(op)) and not _has_semantics(op) for op in root.walk()):
        PluginLowering(spares=_has_semantics).run(root := root.clone(), is_full=False)
    return root
