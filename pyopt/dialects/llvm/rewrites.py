"""Folds of the llvm dialect. They tidy what lowering leaves; LLVM itself does the rest."""

from pyopt.dialects import llvm
from pyopt.dialects.llvm.memory import DYNAMIC_INDEX
from pyopt.ir import IntegerAttr, Mixed, Value, bit_width
from pyopt.ir.attributes import to_signed
from pyopt.rewrite import Folded, folds

_LOOK_BACK = 64  # Inserts passed in one fold, so that a long chain is not walked again for each extraction.


@folds(llvm.ExtractValueOp)
def extract_of_insert(op: llvm.ExtractValueOp) -> Folded:
    """extract(insert(c, v, p), p) -> v, and extract(insert(c, v, p), q) -> extract(c, q) when p and q are apart."""
    container, position = op.container, tuple(op.position)
    for _ in range(_LOOK_BACK):
        insert = container.producer(llvm.InsertValueOp)
        if insert is None or not position:
            break
        place = tuple(insert.position)
        if position[: len(place)] == place:
            container, position = insert.value, position[len(place) :]
        elif place[: len(position)] == position:
            break
        else:
            container = insert.container
    if not position:
        return container
    if container is op.container:
        return None
    op.container, op.position = container, position
    return True


@folds(llvm.ExtractValueOp)
def extract_of_extract(op: llvm.ExtractValueOp) -> Folded:
    """extract(extract(c, p), q) -> extract(c, p ++ q)."""
    inner = op.container.producer(llvm.ExtractValueOp)
    if inner is None:
        return None
    op.container, op.position = inner.container, (*inner.position, *op.position)
    return True


@folds(llvm.BitcastOp, llvm.AddrSpaceCastOp)
def chain_of_casts(op: llvm.CastOp) -> Folded:
    """cast(x) -> x, when the type stays, and cast(cast(x)) -> cast(x)."""
    if op.arg.type is op.result.type:
        return op.arg
    inner = op.arg.producer(type(op))
    if inner is None:
        return None
    if inner.arg.type is op.result.type:
        return inner.arg
    op.arg = inner.arg
    return True


@folds(llvm.GEPOp)
def constant_indices(op: llvm.GEPOp) -> Folded:
    """gep(p, 0) -> p, and a constant operand becomes a constant index."""
    indices = [index if isinstance(index, int) else _small_constant(index) for index in op.indices]
    if indices == [0] and op.base.type is op.result.type:
        return op.base
    if indices == op.indices:
        return None
    op.dynamic_indices = [index for index in indices if isinstance(index, Value)]
    op.raw_constant_indices = [DYNAMIC_INDEX if isinstance(index, Value) else index for index in indices]
    return True


def _small_constant(index: Value) -> Mixed:
    constant = index.constant
    if not isinstance(constant, IntegerAttr):
        return index
    number = to_signed(constant.signed, bit_width(index.type))
    return number if abs(number) < 1 << 28 else index  # MLIR holds a constant index in 29 bits.
