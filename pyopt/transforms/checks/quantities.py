"""Sizes and indices as affine expressions of the few values that they come from.

A size is followed back to an argument or an index, so a check does not use the tensors in between. They can still be
fused away, and a check that compares a size with itself is seen to hold.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import NamedTuple

from pyopt.analysis.value_bounds import ValueBounds
from pyopt.define import DestinationStyle, Elementwise, KnowsResultSizes
from pyopt.dialects import affine, arith, memref, tensor
from pyopt.dialects.common.shaped.layouts import find_strides
from pyopt.dialects.common.shaped.sizes import Dim, Rank
from pyopt.dialects.memref.casts import memory_space
from pyopt.dialects.scf import building
from pyopt.ir import (
    DYNAMIC,
    AffineExpr,
    Block,
    Builder,
    MemRefType,
    Mixed,
    ShapedType,
    StridedLayout,
    Value,
    element_type,
    index,
    is_tensor,
)
from pyopt.ir.affine import Binary, Const, Symbol
from pyopt.ir.affine_simplify import Range, constant_bounds, simplify_expr

_DEEPEST = 40
"""How many definitions one question follows."""
_LARGEST = 60
"""An expression of more nodes than this is not worth taking apart."""
_NATURAL: Range = (0, None)
_ARITHMETIC: dict[type, Callable[[AffineExpr, AffineExpr], AffineExpr]] = {
    arith.AddIOp: AffineExpr.__add__,
    arith.SubIOp: AffineExpr.__sub__,
    arith.MulIOp: AffineExpr.__mul__,
}


class Unknown(NamedTuple):
    """What a symbol stands for: `compute(builder, *inputs)`, or without that, its one input."""

    inputs: tuple[Value, ...]
    compute: Callable[..., Value] | None = None
    name: str | None = None
    """What a message calls it."""


class Quantities:
    def __init__(self) -> None:
        self.unknowns: list[Unknown] = []
        """By the position of the symbol."""
        self._ranges: list[Range] = []
        self._symbols: dict[Hashable, Symbol] = {}
        self._followed: dict[Hashable, AffineExpr | None] = {}
        self._depth = 0

    def unknown(self, key: Hashable, unknown: Unknown, range: Range = (None, None)) -> Symbol:
        if key not in self._symbols:
            self._symbols[key] = Symbol(len(self.unknowns))
            self.unknowns.append(unknown)
            self._ranges.append(range)
        return self._symbols[key]

    def range(self, expr: AffineExpr) -> Range:
        return constant_bounds(simplify_expr(expr), (), self._ranges)

    def _follow(self, key: Hashable, find: Callable[[], AffineExpr | None]) -> AffineExpr | None:
        if key not in self._followed:
            self._depth += 1
            found = find() if self._depth <= _DEEPEST else None
            self._depth -= 1
            self._followed[key] = simplify_expr(found) if found is not None and found.size <= _LARGEST else None
        return self._followed[key]

    # Indices

    def index(self, item: Mixed) -> AffineExpr:
        if isinstance(item, int):
            return Const(item)
        found = self.definition(item) or self._symbols.get(item)
        return found or self.unknown(item, Unknown((item,)), ValueBounds().of(item))

    def definition(self, value: Value) -> AffineExpr | None:
        """An index in terms of others, if its op is understood."""
        return self._follow(value, partial(self._definition, value))

    def _definition(self, value: Value) -> AffineExpr | None:
        op = value.op
        if op is None:
            return None
        if (number := value.constant_int) is not None:
            return Const(number)
        if isinstance(op, Dim) and op.known_dim is not None:
            return self.size(op.source, op.known_dim)
        if isinstance(op, Rank):
            return self.rank(op.operands[0])
        if type(op) in _ARITHMETIC:
            return _ARITHMETIC[type(op)](*map(self.index, op.operands))
        if isinstance(op, affine.AffineApplyOp) and is_always_defined(expr := op.map.results[0]):
            return expr.replace(list(map(self.index, op.applied.dims)), list(map(self.index, op.applied.symbols)))
        return None

    # Shapes

    def rank(self, value: Value) -> AffineExpr:
        value = _before_casts(value)
        if isinstance(value.type, ShapedType):
            return Const(value.type.rank)
        return self.unknown((value, "rank"), Unknown((value,), _rank), _NATURAL)

    def size(self, value: Value, dim: int) -> AffineExpr:
        """That of an unranked value is valid only after a check of its rank."""
        if isinstance(value.type, ShapedType) and (size := value.type.shape[dim]) != DYNAMIC:
            return Const(size)
        if found := self._follow((value, dim), partial(self._result_size, value, dim)):
            return found
        name = f"dimension {dim} of argument {value.index + 1}" if _is_argument(value) else None
        return self.unknown((value, dim), Unknown((value,), partial(_size, dim=dim), name), _NATURAL)

    def sizes(self, value: Value) -> list[AffineExpr]:
        return [self.size(value, dim) for dim in range(value.shaped_type.rank)]

    def _result_size(self, value: Value, dim: int) -> AffineExpr | None:
        op = value.op
        if isinstance(op, tensor.CastOp | tensor.BitcastOp | memref.CastOp):
            source = _before_casts(op.source)
            return self.size(source, dim) if isinstance(source.type, ShapedType) and dim < source.type.rank else None
        if not isinstance(value.type, ShapedType):
            return None
        if isinstance(op, DestinationStyle):
            return self.size(op.tied_init(value), dim)
        if isinstance(op, Elementwise):
            return next((self.size(each, dim) for each in op.operands if isinstance(each.type, ShapedType)), None)
        if isinstance(op, memref.Allocation):
            return self.index(op.mixed_sizes[dim])
        if isinstance(op, memref.SubViewOp):
            return self.index([size for at, size in enumerate(op.mixed_sizes) if at not in op.dropped_dims][dim])
        if isinstance(op, KnowsResultSizes):
            return self._reified(op, value.index, dim)
        return None

    def _reified(self, op: KnowsResultSizes, result: int, dim: int) -> AffineExpr | None:
        """Has the op build the size aside, and reads that."""
        aside = Block()
        expr = self.index(op.result_size(Builder(aside, op.loc), result, dim))
        stays_aside = any(value.block is aside for at in expr.symbols for value in self.unknowns[at].inputs)
        for built in reversed(aside.ops):
            built.erase()
        return None if stays_aside else expr

    def count(self, value: Value) -> AffineExpr:
        """The number of elements."""
        value = _before_casts(value)
        if isinstance(value.type, ShapedType):
            return product(self.sizes(value))
        return self.unknown((value, "count"), Unknown((value,), _count), _NATURAL)

    def have_same_sizes(self, first: Value, second: Value) -> AffineExpr:
        """1 or 0, for two unranked values. Valid only after a check that their ranks are equal."""
        return self.unknown((first, second), Unknown((first, second), _have_same_sizes), _NATURAL)

    def layout(self, value: Value, rank: int) -> list[AffineExpr] | None:
        """The offset and then the strides of a memref. None if it is not strided."""
        source = _before_casts(value)
        type, static = source.type, [DYNAMIC] * (1 + rank)
        if isinstance(type, MemRefType):
            if type.rank != rank or (found := find_strides(type)) is None:
                return None
            if type.layout is None:
                return row_major_layout(self.sizes(source))
            static = [found.offset, *found.strides]
        return [
            self.unknown((source, rank, at), Unknown((source,), partial(_layout_entry, rank=rank, at=at)))
            if number == DYNAMIC
            else Const(number)
            for at, number in enumerate(static)
        ]


def product(factors: list[AffineExpr]) -> AffineExpr:
    total: AffineExpr = Const(1)
    for factor in factors:
        total *= factor
    return total


def row_major_layout(sizes: list[AffineExpr]) -> list[AffineExpr]:
    return [Const(0), *(product(sizes[dim + 1 :]) for dim in range(len(sizes)))]


def is_always_defined(expr: AffineExpr) -> bool:
    """Whether each divisor is a positive number."""
    divisors = (part.rhs for part in expr.walk() if isinstance(part, Binary) and part.kind not in ("+", "*"))
    return all(isinstance(divisor, Const) and divisor.value > 0 for divisor in divisors)


def _is_argument(value: Value) -> bool:
    block = value.block if value.op is None else None
    return bool(block and block.is_entry and block.parent_op and block.parent_op.is_isolated)


def _before_casts(value: Value) -> Value:
    """The earliest ranked value in a chain of casts, or else the value itself."""
    best = value
    for _ in range(_DEEPEST):
        if not isinstance(value.op, tensor.CastOp | memref.CastOp):
            break
        value = value.op.source
        if isinstance(value.type, ShapedType) and getattr(best.type, "rank", value.type.rank) == value.type.rank:
            best = value
    return best


# How each kind of unknown is computed


def _rank(builder: Builder, value: Value) -> Value:
    return builder((tensor.RankOp if is_tensor(value.type) else memref.RankOp)(value))


def _size(builder: Builder, value: Value, dim: Mixed) -> Value:
    return builder((tensor.DimOp if is_tensor(value.type) else memref.DimOp)(value, arith.as_value(builder, dim)))


def multiplied(builder: Builder, count: Mixed, factor: Callable[[Mixed], Value]) -> Value:
    """The product of `factor(i)` for each i below `count`."""

    def step(at: Mixed, so_far: Sequence[Value]) -> list[Value]:
        return [builder(arith.MulIOp(so_far[0], factor(at)))]

    return building.count_to(builder, count, step, [arith.constant(builder, 1)])[0]


def _count(builder: Builder, value: Value) -> Value:
    return multiplied(builder, _rank(builder, value), partial(_size, builder, value))


def _have_same_sizes(builder: Builder, first: Value, second: Value) -> Value:
    def is_same(dim: Mixed) -> Value:
        same = builder(arith.CmpIOp(_size(builder, first, dim), _size(builder, second, dim), predicate="eq"))
        return builder(arith.IndexCastUIOp(same, type=index))

    return multiplied(builder, _rank(builder, first), is_same)


def _layout_entry(builder: Builder, value: Value, rank: int, at: int) -> Value:
    if not isinstance(value.type, MemRefType):
        unknown, space = (DYNAMIC,) * rank, memory_space(value.type)
        type = MemRefType(unknown, element_type(value.type), StridedLayout(unknown, DYNAMIC), space)
        value = builder(memref.CastOp(value, type=type))
    parts = builder.insert(memref.ExtractStridedMetadataOp(value))
    return [parts.offset, *parts.strides][at]
