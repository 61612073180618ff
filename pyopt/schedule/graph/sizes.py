"""Sees through the arithmetic that exporters use for sizes that are unknown.

For those they write a reshape with a computed shape, and a broadcast as a gather that asks of each dimension whether
it is 1. Where the sizes can be compared, both become the ops that static shapes get.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from pyopt.analysis.value_bounds import stated_size
from pyopt.dialects import arith, cf, func, linalg, runtime, tensor
from pyopt.dialects.arith import index_math
from pyopt.dialects.common.shaped.casting import cast_to, replace_with_cast
from pyopt.dialects.common.shaped.reshapes import collapsed_shape, groups_of_lengths
from pyopt.ir import DYNAMIC, AffineMap, Mixed, Operation, TensorType, Value, i64, index
from pyopt.ir.affine import AffineExpr, Const, Dim
from pyopt.ir.effects import erase_dead_ops
from pyopt.passes.base import TuningPass
from pyopt.rewrite import Rewriter
from pyopt.transforms.linalg.operands import insert_inputs

_MOST_DEPTH = 200
"""How far back along its definitions a size is followed."""


class ResolveSizes(TuningPass, name="schedule-resolve-sizes"):
    """Make reshapes with computed shapes collapse or expand, and make operands of the gathers that only broadcast."""

    def run(self, op: Operation) -> None:
        sizes, changed = _Sizes(), False
        for each in op.walk():
            if isinstance(each, tensor.ReshapeOp):
                changed |= _regroup(each, sizes)
            elif isinstance(each, cf.AssertOp | runtime.CheckOp) and _always_comes_first(each):
                sizes.learn(each.operands[0])
            elif isinstance(each, tensor.ExtractOp) and isinstance(user := each.parent_op, linalg.GenericOp):
                changed |= _make_operand(each, user, sizes)
        if changed:
            erase_dead_ops(op)


def _always_comes_first(op: Operation) -> bool:
    """Whether it has run before any op that follows it in its function."""
    return isinstance(function := op.parent_op, func.FuncOp) and op.parent is function.entry


class _Product(NamedTuple):
    """A number times some unknowns. It counts elements that exist, so it is taken not to overflow."""

    number: int
    unknowns: frozenset[tuple[Hashable, int]] = frozenset()
    """Each with its power. A (tensor, dimension) is a size. A plain value may be anything."""

    @classmethod
    def unknown(cls, key: Hashable) -> _Product:
        return cls(1, frozenset([(key, 1)]))

    @classmethod
    def of_all(cls, factors: Sequence[_Product]) -> _Product:
        powers = sum((each.powers for each in factors), Counter[Hashable]())
        return cls(math.prod(each.number for each in factors), frozenset(powers.items()))

    @property
    def powers(self) -> Counter[Hashable]:
        return Counter(dict(self.unknowns))

    @property
    def is_natural(self) -> bool:
        return self.number >= 0 and all(isinstance(key, tuple) for key in self.powers)

    def over(self, divisor: _Product) -> _Product | None:
        """None unless nothing remains."""
        if not divisor.number or self.number % divisor.number or not divisor.powers <= self.powers:
            return None
        return _Product(self.number // divisor.number, frozenset((self.powers - divisor.powers).items()))


class _Sizes:
    def __init__(self) -> None:
        self.known: dict[Value, _Product] = {}
        self.equals: dict[Hashable, Hashable] = {}
        """For some dimensions, the one that stands for them."""

    def learn(self, condition: Value) -> None:
        """From a condition that holds."""
        test = condition.producer(arith.CmpIOp)
        if test is not None and test.predicate == "eq":
            sides = self.of(test.lhs), self.of(test.rhs)
            if sides[0] != sides[1] and sides[0].number == sides[1].number > 0:
                keys = [list(side.powers.elements()) for side in sides if side.is_natural]
                if [len(each) for each in keys] == [1, 1]:
                    (kept,), (dropped,) = keys
                    self.equals[dropped] = kept
                    self.known.clear()

    def unknown(self, key: Hashable) -> _Product:
        while key in self.equals:
            key = self.equals[key]
        return _Product.unknown(key)

    def of_dim(self, value: Value, dim: int, depth: int = 0) -> _Product:
        while True:
            op, size = value.op, value.tensor_type.shape[dim]
            if size != DYNAMIC:
                return _Product(size)
            if isinstance(op, linalg.StructuredOp):
                value = op.tied_init(value)
            elif isinstance(op, tensor.CastOp) and isinstance(op.source.type, TensorType):
                value = op.source
            elif isinstance(op, tensor.CollapseShapeOp):
                return _Product.of_all([self.of_dim(op.src, each, depth + 1) for each in op.reassociation[dim]])
            elif isinstance(op, tensor.ExpandShapeOp):
                return self.of(op.mixed_output_shape[dim], depth)
            elif isinstance(op, tensor.ReshapeOp) and isinstance(op.shape.op, tensor.FromElementsOp):
                return self.of(op.shape.op.operands[dim], depth)
            else:
                stated = stated_size(value, dim)
                return self.unknown((value, dim)) if stated is None else self.of(stated, depth)

    def of(self, item: Mixed, depth: int = 0) -> _Product:
        if isinstance(item, int):
            return _Product(item)
        if item not in self.known:
            is_followed = item.op is not None and item.type in (index, i64) and depth < _MOST_DEPTH
            self.known[item] = (self.computed(item, depth + 1) if is_followed else None) or _Product.unknown(item)
        return self.known[item]

    def computed(self, value: Value, depth: int) -> _Product | None:
        op = value.op
        if (number := value.constant_int) is not None:
            return _Product(number)
        if isinstance(op, tensor.DimOp) and isinstance(op.source.type, TensorType):
            dim = op.known_dim
            return self.of_dim(op.source, dim, depth) if dim is not None and 0 <= dim < op.source.type.rank else None
        if isinstance(op, arith.IndexCastOp):
            return self.of(op.operands[0], depth)
        if isinstance(op, arith.MulIOp):
            return _Product.of_all([self.of(each, depth) for each in op.operands])
        if isinstance(op, arith.DivSIOp):
            return self.of(op.lhs, depth).over(self.of(op.rhs, depth))
        if isinstance(op, arith.SelectOp) and isinstance(test := op.operands[0].op, arith.CmpIOp):
            # A negative size would stand for "whatever is left".
            is_never = test.predicate == "slt" and test.rhs.constant_int == 0 and self.of(test.lhs, depth).is_natural
            return self.of(op.operands[2], depth) if is_never else None
        return None


def _regroup(op: tensor.ReshapeOp, sizes: _Sizes) -> bool:
    """reshape(t, shape) -> collapse_shape(t) or expand_shape(t)"""
    source, result, shape = op.source.type, op.result.type, op.shape.producer(tensor.FromElementsOp)
    if not isinstance(source, TensorType) or not isinstance(result, TensorType) or shape is None:
        return False
    old = [sizes.of_dim(op.source, dim) for dim in range(source.rank)]
    new = [sizes.of_dim(op.result, dim) for dim in range(result.rank)]
    lengths = _run_lengths(*sorted((old, new), key=len, reverse=True))
    if lengths is None or source.encoding or result.encoding:
        return False
    rewriter, groups = Rewriter(op), groups_of_lengths(lengths)
    if source.rank == result.rank:
        return replace_with_cast(rewriter, op, op.source)
    if source.rank > result.rank:
        return replace_with_cast(rewriter, op, tensor.CollapseShapeOp.build(op.source, groups))
    wanted = [
        index_math.as_index(rewriter, value) if size == DYNAMIC else size
        for size, value in zip(result.shape, shape.operands)
    ]
    coarse = cast_to(rewriter, op.source, source.with_shape(collapsed_shape(result.shape, groups)))
    return rewriter.replace(op, tensor.ExpandShapeOp.build(coarse, groups, wanted, result))


def _run_lengths(fine: Sequence[_Product], coarse: Sequence[_Product]) -> list[int] | None:
    """How many of the fine sizes multiply to each coarse one."""
    lengths: list[int] = []
    for size in coarse:
        start = sum(lengths)
        ends = (
            range(start + 1, len(fine) + 1)
            if len(lengths) + 1 < len(coarse)
            else range(max(start + 1, len(fine)), len(fine) + 1)
        )
        end = next((end for end in ends if _Product.of_all(fine[start:end]) == size), None)
        if end is None:
            return None
        lengths.append(end - start)
    return lengths or None


def _make_operand(read: tensor.ExtractOp, op: linalg.GenericOp, sizes: _Sizes) -> bool:
    """generic { extract(t, i, j) } -> generic ins(t), if the loops go over the whole of t"""
    source = read.tensor
    if not op.results or op.defines(source):
        return False
    extents = [sizes.of_dim(op.operands[at], dim) for at, dim in op.loop_sources]
    subscripts: list[AffineExpr] = []
    for dim, subscript in enumerate(read.indices):
        size, loop = sizes.of_dim(source, dim), _loop_of(subscript, op, extents, sizes)
        if loop is not None and extents[loop] == size:
            subscripts.append(Dim(loop))
        elif subscript.constant_int == 0 and source.tensor_type.shape[dim] == 1:
            subscripts.append(Const(0))
        else:
            return False
    map = AffineMap(op.num_loops, 0, tuple(subscripts))
    Rewriter(read).replace(read, insert_inputs(op, len(op.inputs), [source], [map]))
    return True


def _loop_of(subscript: Value, op: linalg.GenericOp, extents: Sequence[_Product], sizes: _Sizes) -> int | None:
    """The loop whose position it is. So is `n == 1 ? 0 : position`, for a loop of n trips."""
    source = subscript.op
    if isinstance(source, linalg.IndexOp) and source.parent is op.body:
        return source.dim
    if isinstance(source, arith.SelectOp) and isinstance(test := source.operands[0].op, arith.CmpIOp):
        _, if_unit, otherwise = source.operands
        loop = _loop_of(otherwise, op, extents, sizes)
        is_unit_test = test.predicate == "eq" and test.rhs.constant_int == 1 and if_unit.constant_int == 0
        if loop is not None and is_unit_test and sizes.of(test.lhs) == extents[loop]:
            return loop
    return None
