"""When the points of a linalg op on buffers may run in any order, and a test at run time where that is not known.

They may if no point uses an element that another writes: each output has an address for each of its elements, and lies
apart from the other operands. An elementwise op may also use the very same view twice.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache, reduce
from typing import NamedTuple

from pyopt.analysis.alias import AliasAnalysis
from pyopt.dialects import arith, linalg, memref, scf
from pyopt.dialects.arith import index_math
from pyopt.ir import DYNAMIC, Builder, MemRefType, Mixed, Value, bit_width
from pyopt.schedule.lookups import tables_of

FROM_TENSORS = "schedule.from_tensors"
"""Marks an op that was on tensors. Bufferization gives such an op only operands that allow any order."""

_MOST_VIEWS = 8
"""How far back along a chain of views to look for a layout that is known to be injective."""
_SELECTING_VIEWS = memref.SubViewOp, memref.CastOp, memref.TransposeOp, memref.ExpandShapeOp, memref.CollapseShapeOp
"""They show no element of their source twice, unless by a step of 0."""


class Doubts(NamedTuple):
    """What is left to test before an op's points are reordered. Operands go by position, and tables follow them."""

    layouts: list[int]
    """The outputs in which two subscripts may name one element."""
    pairs: list[tuple[int, int]]
    """Each output and other operand that may overlap."""


def doubts_about(op: linalg.StructuredOp, aliases: AliasAnalysis) -> Doubts | None:
    """None if the order is known to show, or if a test would hardly ever find otherwise."""
    outputs, operands = op.init_span(), op.operands
    if any(_repeats_elements(operands[at].memref_type) for at in outputs):
        return None
    if FROM_TENSORS in op.attrs:
        return Doubts([], [])
    pairs = []
    for at in outputs:
        for other, operand in enumerate(operands[:at]):
            if not isinstance(operand.type, MemRefType) or not (other in outputs or op.reads(other)):
                continue
            if operand is operands[at]:
                if not _are_in_step(op, at, other):
                    return None
            elif aliases.may_overlap(operands[at], operand):
                pairs.append((at, other))
        tables = enumerate(tables_of(op), len(operands))
        pairs += [(at, other) for other, table in tables if aliases.may_overlap(operands[at], table)]
    return Doubts([at for at in outputs if not _is_injective(operands[at])], pairs)


def _are_in_step(op: linalg.StructuredOp, a: int, b: int) -> bool:
    """Whether, if two operands were the same view, each of its elements would be used at a single point."""
    if b >= len(op.operands):
        return False
    is_alike = op.operands[a].memref_type.element is op.operands[b].memref_type.element
    return is_alike and op.is_all_parallel and op.indexing_maps[a] is op.indexing_maps[b]


def _dimensions(type: MemRefType) -> list[tuple[int, int]]:
    """The stride and size of each dimension that may have several elements."""
    return [(stride, size) for stride, size in zip(memref.strides_and_offset(type).strides, type.shape) if size != 1]


def _repeats_elements(type: MemRefType) -> bool:
    """Whether some static stride fails to step over the smaller ones, with sizes that are unknown taken as 2."""
    reach = 0
    for stride, size in sorted((abs(stride), size) for stride, size in _dimensions(type) if stride != DYNAMIC):
        if stride <= reach:
            return True
        reach += stride * (size - 1 if size != DYNAMIC else 1)
    return False


def _has_injective_layout(type: MemRefType) -> bool:
    if type.layout is None:
        return True
    if not memref.is_strided(type) or any(stride == DYNAMIC for stride, _ in _dimensions(type)):
        return False
    inner = sorted(_dimensions(type), key=lambda dimension: abs(dimension[0]))[:-1]
    return all(size != DYNAMIC for _, size in inner) and not _repeats_elements(type)


def _is_injective(view: Value) -> bool:
    """Whether no two subscripts can name one element."""
    for _ in range(_MOST_VIEWS):
        if isinstance(view.type, MemRefType) and _has_injective_layout(view.type):
            return True
        op = view.op
        if not isinstance(op, _SELECTING_VIEWS):
            break
        if isinstance(op, memref.SubViewOp) and not all(isinstance(step, int) and step for step in op.mixed_strides):
            break
        view = op.view_source
    return False


def guard(op: linalg.GenericOp, doubts: Doubts) -> None:
    """op -> if (the doubts are unfounded) { op } else { a copy of op }"""
    builder = Builder(op)
    footprint = cache(lambda at: _Footprint(builder, [*op.operands, *tables_of(op)][at]))
    tests = [footprint(at).is_injective() for at in doubts.layouts]
    for at, other in doubts.pairs:
        test = footprint(at).is_apart_from(footprint(other))
        if _are_in_step(op, at, other):
            test = builder(arith.OrIOp(test, footprint(at).coincides_with(footprint(other))))
        tests.append(test)
    choice = builder.insert(scf.IfOp.build(_all(builder, tests), with_else=True))
    for region, version in zip(choice.regions, (op.detach(), op.clone())):
        builder.move_to(region.entry).insert(version)
        builder.insert(scf.YieldOp())


def _all(builder: Builder, tests: Iterable[Value]) -> Value:
    return reduce(lambda a, b: index_math.both(builder, a, b), tests)


class _Footprint:
    """Where a strided memref lies. For an empty one the answers mean nothing, and nothing depends on them."""

    def __init__(self, builder: Builder, view: Value) -> None:
        self.builder = builder
        (offset,), self.sizes, self.strides = builder.insert(memref.ExtractStridedMetadataOp(view)).known_box
        base, width = builder(memref.ExtractAlignedPointerAsIndexOp(view)), -(-bit_width(view.type) // 8)

        def address(position: Mixed) -> Mixed:
            return index_math.add(builder, base, index_math.multiply(builder, position, width))

        lowest = highest = offset
        self.reaches: list[Mixed] = []
        """For each dimension, how many elements its last one lies after its first."""
        for size, stride in zip(self.sizes, self.strides):
            reach = index_math.multiply(builder, index_math.subtract(builder, size, 1), stride)
            is_forward = isinstance(stride, int) and stride >= 0
            lowest = index_math.add(builder, lowest, 0 if is_forward else index_math.minimum(builder, reach, 0))
            highest = index_math.add(builder, highest, reach if is_forward else index_math.maximum(builder, reach, 0))
            self.reaches.append(reach)
        self.first, self.start, self.end = map(address, (offset, lowest, index_math.add(builder, highest, 1)))

    def is_apart_from(self, other: _Footprint) -> Value:
        below, above = (
            index_math.compare(self.builder, "ule", a.end, b.start) for a, b in ((self, other), (other, self))
        )
        return self.builder(arith.OrIOp(below, above))

    def coincides_with(self, other: _Footprint) -> Value:
        """For two of one rank and element type: whether the same subscripts name the same element."""
        pairs = [(self.first, other.first), *((a, b) for a, b in zip(self.strides, other.strides) if a != b)]
        return _all(self.builder, (index_math.compare(self.builder, "eq", a, b) for a, b in pairs))

    def is_injective(self) -> Value:
        """Whether each stride steps over all that the dimensions with no larger stride reach together."""
        builder = self.builder
        steps, reaches = ([self._magnitude(each) for each in numbers] for numbers in (self.strides, self.reaches))
        tests = []
        for dim, (size, step) in enumerate(zip(self.sizes, steps)):
            covered: Mixed = 0
            for other in range(len(steps)):
                if other != dim:
                    is_inner = index_math.compare(builder, "sle", steps[other], step)
                    share = builder(arith.SelectOp(is_inner, *index_math.values(builder, [reaches[other], 0])))
                    covered = index_math.add(builder, covered, share)
            is_single, clears = (
                index_math.compare(builder, "sle", size, 1),
                index_math.compare(builder, "sgt", step, covered),
            )
            tests.append(builder(arith.OrIOp(is_single, clears)))
        return _all(builder, tests)

    def _magnitude(self, number: Mixed) -> Mixed:
        return index_math.maximum(self.builder, number, index_math.subtract(self.builder, 0, number))
