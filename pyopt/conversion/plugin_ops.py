"""The lowerings that plugins register. `plugin_lowering.py` applies them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

from pyopt.define import OpTable
from pyopt.define.registry import TYPES, is_built_in
from pyopt.ir import Operation

LoweringT = TypeVar("LoweringT", bound=Callable[..., Any])

LOWERINGS: OpTable[Callable[..., Any]] = OpTable()


def lowers(*roots: type) -> Callable[[LoweringT], LoweringT]:
    """Registers `function(op, builder, *operands)`, which builds the op's work from other ops and gives its results.

    The operands come, and the results may go, in the types that `DialectType.lowered` gives. `op` keeps its own. A
    value whose type becomes none or several is a tuple.
    """
    return LOWERINGS.register(*roots)


def needs_plugin_lowering(root: Operation) -> bool:
    if not LOWERINGS.entries and all(map(is_built_in, TYPES.values())):
        return False
    from pyopt.conversion.plugin_lowering import PluginLowering  # A run without plugins does not pay for it.

    return not all(map(PluginLowering().is_legal, root.walk()))
