"""Which values may be the dimensions and the symbols of an affine op.

A *symbol* is fixed while the loops of a function run. A *dimension* is a symbol, the counter of an affine loop, or an
affine function of dimensions.
"""

from __future__ import annotations

from collections.abc import Sequence
from weakref import WeakKeyDictionary

from pyopt.define import Op
from pyopt.ir import DYNAMIC, MemRefType, Operation, Symbols, Value, index
from pyopt.ir.effects import can_run_anywhere

NEITHER, DIMENSION, SYMBOL = range(3)
"""Each role includes those before it."""

_AFFINE_FUNCTIONS = ("affine.apply", "affine.delinearize_index", "affine.linearize_index")


def is_top_level(value: Value) -> bool:
    """Whether the value is defined directly in a function or a module."""
    owner = value.block.parent_op if value.block else None
    return owner is not None and owner.is_isolated


class Roles:
    """Remembers its answers, so make a new one after changing the IR. MLIR: isValidDim and isValidSymbol."""

    def __init__(self) -> None:
        self._known: dict[Value, int] = {}

    def __call__(self, value: Value) -> int:
        known, pending = self._known, [value]
        open_values: dict[Value, tuple[int, Sequence[Value]]] = {}
        while pending:
            current = pending.pop()
            if current in open_values:
                ceiling, inputs = open_values.pop(current)
                role = min([ceiling, *(known[each] for each in inputs)])
                known[current] = role if role == SYMBOL else _lesser_role(current, role)
            elif current not in known:
                known[current] = NEITHER  # For a value that depends on itself, as in an unreachable block.
                open_values[current] = _depends_on(current)
                pending += current, *(each for each in open_values[current][1] if each not in known)
        return known[value]


def _lesser_role(value: Value, of_inputs: int) -> int:
    """The role of a value that is not a symbol: only affine functions pass on that of a dimension."""
    return of_inputs if value.op is None or value.op.name in _AFFINE_FUNCTIONS else NEITHER


def _depends_on(value: Value) -> tuple[int, Sequence[Value]]:
    """The highest role that a value may have, and the values that must have it too."""
    op = value.op
    if value.type is not index:
        return NEITHER, ()
    if is_top_level(value):
        return SYMBOL, ()
    if op is None:
        owner = value.block.parent_op if value.block else None
        name = owner.name if owner else None
        return DIMENSION if name == "affine.parallel" or (name == "affine.for" and not value.index) else NEITHER, ()
    if getattr(op, "is_shaped_dim", False):
        return _size_depends_on(*op.operands)
    return (SYMBOL, op.operands) if can_run_anywhere(op) else (NEITHER, ())


def _size_depends_on(shaped: Value, dim: Value) -> tuple[int, Sequence[Value]]:
    if is_top_level(shaped):
        return SYMBOL, ()
    while shaped.op and shaped.op.name == "memref.cast" and isinstance(shaped.op.operands[0].type, MemRefType):
        shaped = shaped.op.operands[0]
    maker, position = shaped.op, dim.constant_int
    if not isinstance(maker, Op) or maker.name not in ("memref.alloc", "memref.view", "memref.subview"):
        return NEITHER, ()
    shape = shaped.memref_type.shape
    if position is None or not 0 <= position < len(shape):
        return NEITHER, ()
    if shape[position] != DYNAMIC:
        return SYMBOL, ()
    sizes = maker.operand_span("dynamic_sizes" if maker.name == "memref.alloc" else "sizes")
    return SYMBOL, [maker.operands[sizes[shape[:position].count(DYNAMIC)]]]


_VERIFYING: WeakKeyDictionary[Symbols, Roles] = WeakKeyDictionary()


def roles_for(symbols: Symbols) -> Roles:
    """One `Roles` for a whole run of the verifier, so that a long chain of ops is followed once."""
    if symbols not in _VERIFYING:
        _VERIFYING[symbols] = Roles()
    return _VERIFYING[symbols]


def require_roles(op: Operation, dims: Sequence[Value], symbols: Sequence[Value], roles: Roles) -> None:
    if any(roles(value) < DIMENSION for value in dims):
        raise op.error("operand cannot be used as a dimension id")
    if any(roles(value) < SYMBOL for value in symbols):
        raise op.error("operand cannot be used as a symbol")
