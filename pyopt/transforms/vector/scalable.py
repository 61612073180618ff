"""Gives scalable vectors a fixed length, for a machine that has none."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pyopt.dialects import arith, vector
from pyopt.ir import Error, Operation, Value, VectorType
from pyopt.ir.interned import Spelled
from pyopt.passes.base import Option, Pass
from pyopt.rewrite import Rewriter
from pyopt.transforms.vector.building import poison


class _Fixer:
    """Replaces the scalable vector types inside any type or attribute."""

    def __init__(self, vscale: int) -> None:
        self.vscale = vscale
        self._fixed: dict[Spelled, Any] = {}

    def scaled(self, sizes: Sequence[int], type: VectorType) -> tuple[int, ...]:
        return tuple(size * self.vscale if scalable else size for size, scalable in zip(sizes, type.scalable))

    def __call__(self, item: Any) -> Any:
        if isinstance(item, tuple):
            return tuple(map(self, item))
        if not isinstance(item, Spelled):
            return item
        if item not in self._fixed:
            if isinstance(item, VectorType):
                self._fixed[item] = VectorType(self.scaled(item.shape, item), item.element)
            else:
                old = tuple(getattr(item, name) for name in item.field_names)
                self._fixed[item] = item if (new := self(old)) == old else type(item)(*new)
        return self._fixed[item]


def _values(ops: Sequence[Operation]) -> list[Value]:
    arguments = [arg for op in ops for region in op.regions for block in region.blocks for arg in block.args]
    return [*arguments, *(result for op in ops for result in op.results)]


def uses_scalable_vectors(root: Operation) -> bool:
    ops, fix = root.walk(), _Fixer(1)
    types = {value.type for value in _values(ops)}
    return any(fix(type) is not type for type in types) or any(isinstance(op, vector.VectorScaleOp) for op in ops)


def fix_vscale(root: Operation, vscale: int) -> None:
    fix, ops = _Fixer(vscale), root.walk()
    for op in ops:  # First, while the types still tell which numbers `vscale` multiplies.
        if isinstance(op, vector.ConstantMaskOp) and op.result.vector_type.rank:
            op.mask_dim_sizes = fix.scaled(op.mask_dim_sizes, op.result.vector_type)
        elif isinstance(op, vector.ExtractStridedSliceOp):
            op.sizes = fix.scaled(op.sizes, op.source.vector_type)
        elif isinstance(op, vector.ScalableExtractOp):
            (op.pos,) = fix.scaled([op.pos], op.result.vector_type)
        elif isinstance(op, vector.ScalableInsertOp):
            (op.pos,) = fix.scaled([op.pos], op.value_to_store.vector_type)
    for value in _values(ops):
        value.type = fix(value.type)
    rewriter = Rewriter()
    for op in ops:
        op.attrs = {key: fix(attr) for key, attr in op.attrs.items()}
        if isinstance(op, vector.VectorScaleOp):
            rewriter.replace(op, arith.constant(rewriter.move_to(op), vscale))
        elif isinstance(op, vector.ScalableExtractOp | vector.ScalableInsertOp):
            rewriter.replace(op, _fixed_slice(op, rewriter.move_to(op)))


def _fixed_slice(op: vector.ScalableExtractOp | vector.ScalableInsertOp, rewriter: Rewriter) -> Value:
    """A run that is not all inside the vector gives poison."""
    is_insert = isinstance(op, vector.ScalableInsertOp)
    part, whole = op.operands if is_insert else (op.result, op.operands[0])
    length = part.vector_type.count
    if not 0 <= op.pos <= whole.vector_type.count - length:
        return poison(rewriter, op.result.type)
    if is_insert:
        return rewriter(vector.InsertStridedSliceOp.build(part, whole, [op.pos]))
    return rewriter(vector.ExtractStridedSliceOp.build(whole, [op.pos], [length]))


class FixVscale(Pass, name="fix-vscale"):
    """Turn scalable vectors into vectors of a fixed length."""

    reads_target = True

    vscale = Option(0, "The factor; 0 for that of --vscale, which is 1 by default")

    def run(self, op: Operation) -> None:
        vscale = self.vscale or self.settings.vscale or 1
        if vscale < 1:
            raise Error(f"vscale must be positive, but is {vscale}", op.loc)
        fix_vscale(op, vscale)
