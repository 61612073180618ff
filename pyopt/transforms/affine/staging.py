"""Works out the part of a memref that some accesses need in a faster buffer, and copies it there and back."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import prod
from typing import TYPE_CHECKING, NamedTuple

from pyopt.analysis.polyhedral.scope import Access, Scope
from pyopt.analysis.polyhedral.solver import UndecidedError, dim_kind, integer_set, point, question, relation
from pyopt.analysis.polyhedral.windows import Limits, Window, keep_inputs, keep_output, limits, union, window
from pyopt.dialects import affine
from pyopt.dialects.affine import AffineForOp, Applied
from pyopt.dialects.affine.compose import canonical, simplest
from pyopt.dialects.affine.memory import Access as Element
from pyopt.ir import DYNAMIC, READ, WRITE, AffineExpr, AffineMap, Builder, Operation, Value
from pyopt.ir.affine import Const, Dim
from pyopt.rewrite import Rewriter
from pyopt.transforms.loops.base import Obstacle
from pyopt.transforms.loops.nests import promote_single_trip
from pyopt.transforms.loops.redirect import outer_parts, over_values

if TYPE_CHECKING:
    from islpy import Set


class Part(NamedTuple):
    """MLIR: MemRefRegion."""

    memref: Value
    origin: Applied
    shape: list[int]
    """Of the buffer."""
    bounds: list[tuple[Applied, Applied]]
    """For a loop along each dimension. They leave out what a tile at the edge does not have."""
    is_written: bool
    needs_filling: bool
    """Whether it is read, or not all of it is sure to be written."""
    suits_transfer: bool
    """Whether one DMA may move the whole shape."""


def part_for(scope: Scope, buffer: Value, accesses: Sequence[Access], at: Operation) -> Part:
    """For the scope's block, in front of `at`."""
    try:
        return _least_part(scope, buffer, accesses, at)
    except UndecidedError:
        if not (type := buffer.memref_type).is_static:
            raise
    bounds = [(Applied(AffineMap.constant(0)), Applied(AffineMap.constant(size))) for size in type.shape]
    origin, is_written = Applied.of([Const(0)] * type.rank, []), any(each.kind == WRITE for each in accesses)
    return Part(buffer, origin, list(type.shape), bounds, is_written, True, type.layout is None)


def _least_part(scope: Scope, buffer: Value, accesses: Sequence[Access], at: Operation) -> Part:
    type = buffer.memref_type
    elements = point("e", type.rank)
    inside = [f"0 <= e{dim}" + f" < {size}" * (size != DYNAMIC) for dim, size in enumerate(type.shape)]
    with question():
        valid = integer_set(elements, *inside)
        touched = union(keep_inputs(each.elements(), 0) for each in accesses)
        reach = touched.intersect_range(valid)
        hints = outer_parts(scope, accesses[0].op, 0)
        windows, found = [], []
        for dim, size in enumerate(type.shape):
            if reach.is_empty() or not (each := window(scope, keep_output(reach, dim), hints[dim : dim + 1])):
                raise Obstacle("what it accesses of a memref has no constant size", accesses[0].op)
            windows.append(each)
            is_whole = size != DYNAMIC and each.size >= size
            found.append(_limits_of(each) if is_whole else limits(scope, keep_output(touched, dim), each))
        is_safe = _Safety(scope, accesses, valid, DYNAMIC in type.shape)
        if not is_safe(_points(scope, found)):
            if DYNAMIC in type.shape:
                raise Obstacle("a copy could reach beyond the end of a memref of dynamic size", accesses[0].op)
            found = [Limits([*x.starts, Const(0)], [*x.ends, Const(size)]) for x, size in zip(found, type.shape)]
        whole = _points(scope, list(map(_limits_of, windows)))
        stores = [each.elements().range() for each in accesses if each.kind == WRITE and each.is_exact]

        def is_stored(points: Set) -> bool:
            for each in stores:
                points = points.subtract(each)
            return scope.is_empty(points)

        needs_filling = any(each.kind == READ for each in accesses) or not is_stored(_points(scope, found))
        suits_transfer = type.layout is None and is_safe(whole) and (needs_filling or is_stored(whole))

    def applied(exprs: Sequence[AffineExpr]) -> Applied:
        if (result := over_values(scope, exprs, (), at)) is None:
            raise Obstacle("what it accesses depends on values that an affine loop cannot use", accesses[0].op)
        return result

    def bound(exprs: Sequence[AffineExpr]) -> Applied:
        return canonical(applied(sorted(set(exprs), key=lambda expr: (isinstance(expr, Const), str(expr)))))

    starts, bounds = [each.start for each in windows], [(bound(each.starts), bound(each.ends)) for each in found]
    is_written = any(each.kind == WRITE for each in accesses)
    return Part(buffer, applied(starts), [x.size for x in windows], bounds, is_written, needs_filling, suits_transfer)


def _limits_of(whole: Window) -> Limits:
    return Limits([whole.start], [whole.start + whole.size])


def _points(scope: Scope, dims: Sequence[Limits]) -> Set:
    constraints = (text for dim, each in enumerate(dims) for text in each.constraints(scope, f"e{dim}"))
    return integer_set(point("e", len(dims)), *constraints)


class _Safety:
    """Tells whether some elements exist, in every run in which the program's own accesses are in bounds."""

    def __init__(self, scope: Scope, accesses: Sequence[Access], valid: Set, is_dynamic: bool) -> None:
        self.scope, self.valid, self.is_dynamic = scope, valid, is_dynamic
        self.reached = [each.elements().range() for each in accesses if each.is_exact]

    def __call__(self, points: Set) -> bool:
        doubtful = points.subtract(self.valid)
        if self.is_dynamic:
            # An element exists if it is nowhere beyond one that is accessed.
            rank, beyond = points.dim(dim_kind("set")), points
            below = relation(point("i", rank), point("j", rank), *(f"j{dim} <= i{dim}" for dim in range(rank)))
            for each in self.reached:
                beyond = beyond.subtract(each.apply(below))
            doubtful = doubtful.union(beyond)
        runs = doubtful.params()
        for each in self.reached:
            runs = runs.subtract(each.subtract(self.valid).params())
        return self.scope.is_empty(runs)


def copy_by_loops(part: Part, buffer: Value, inwards: bool, builder: Builder) -> None:
    loops: list[AffineForOp] = []
    with builder.at():
        for bounds in part.bounds:
            loops.append(builder.insert(AffineForOp.build(*bounds)))
            builder.move_to(builder.move_to(loops[-1].body).insert(affine.AffineYieldOp()))
        counters, origin = [loop.induction_variable for loop in loops], part.origin
        offsets = (Dim(dim) - start.shift_dims(len(loops)) for dim, start in enumerate(origin.map.results))
        slow = Element(part.memref, Applied(AffineMap.identity(len(loops)), tuple(counters)))
        fast = Element(buffer, simplest(Applied.of(offsets, [*counters, *origin.dims], origin.symbols)))
        (source, read), (target, written) = (slow, fast) if inwards else (fast, slow)
        value = builder(affine.AffineLoadOp(source, read.operands, map=read.map))
        store = builder.insert(affine.AffineStoreOp(value, target, written.operands, map=written.map))
    for loop in reversed(loops):
        if promote_single_trip(loop, Rewriter()):
            for op in value.op, store:
                assert isinstance(op, affine.AffineLoadOp | affine.AffineStoreOp)
                op.set_subscripts(simplest(op.access.subscripts))


def transfer_strides(part: Part) -> list[int]:
    """Nothing if the part is contiguous; else how far apart its runs of elements are, and how long."""
    whole = part.memref.memref_type.shape
    gaps = [dim for dim in range(1, len(whole)) if part.shape[dim] != whole[dim] and prod(part.shape[:dim]) > 1]
    if len(gaps) > 1 or (gaps and DYNAMIC in whole[gaps[0] :]):
        raise Obstacle("one DMA cannot move a part with gaps in several dimensions, or of dynamic strides")
    return [prod(shape[dim:]) for dim in gaps for shape in (whole, part.shape)]


def copy_by_transfer(
    part: Part, buffer: Value, tag: Value, inwards: bool, constant: Callable[[int], Value], builder: Builder
) -> None:
    def at(place: Value, indices: Sequence[Value]) -> Element:
        return Element(place, Applied(AffineMap.identity(len(indices)), tuple(indices)))

    zero, starts = constant(0), part.origin.map.evaluate([], []) if not part.origin.operands else None
    if starts is None:
        slow = Element(part.memref, simplest(part.origin))
    else:
        slow = at(part.memref, [constant(start) if start else zero for start in starts])
    fast, sizes = at(buffer, [zero] * len(part.shape)), list(map(constant, (prod(part.shape), *transfer_strides(part))))
    builder.insert(
        affine.AffineDmaStartOp.build([*((slow, fast) if inwards else (fast, slow)), at(tag, [zero])], sizes)
    )
    builder.insert(affine.AffineDmaWaitOp.build([at(tag, [zero])], sizes[:1]))
