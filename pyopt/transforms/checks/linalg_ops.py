"""What the ops of linalg require of their operands' sizes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice, product

from pyopt.dialects import linalg
from pyopt.ir import AffineExpr, ShapedType
from pyopt.ir.affine import Binary, Const, Dim, is_binary
from pyopt.ir.affine_simplify import linear_coefficients, simplify_expr
from pyopt.transforms.checks.quantities import is_always_defined
from pyopt.transforms.checks.requirements import Comparison, Needs, Size, at_most, checks, equal

_MOST_POINTS = 32
_LONGEST_PERIOD = 4096


@checks(linalg.StructuredOp)
def structured(op: linalg.StructuredOp, needs: Needs) -> None:
    """The dimensions that one loop runs through are equal, and any other subscript stays inside its dimension."""
    along: dict[int, list[Size]] = defaultdict(list)
    others: list[tuple[AffineExpr, Size]] = []
    for operand, map in zip(op.operands, op.indexing_maps):
        for dim, subscript in enumerate(map.results if isinstance(operand.type, ShapedType) else ()):
            if isinstance(subscript, Dim):
                along[subscript.position].append(needs.size(operand, dim))
            elif is_always_defined(subscript):
                others.append((subscript, needs.size(operand, dim)))
    for sizes in along.values():
        needs.agree(sizes)
    trips = trip_counts(op, needs)
    for subscript, size in others:
        for reached, excuses in farthest_reaches(subscript, trips):
            message = f"{size.name} is {{}}, but {{op}} uses its element {{}}"
            inside = [at_most(0, reached), at_most(reached + 1, size.expr)]
            needs.require(inside, message, size.expr, reached, unless=excuses)


def trip_counts(op: linalg.StructuredOp, needs: Needs) -> list[AffineExpr]:
    """That of each loop is the first size that it runs through."""
    first: dict[int, AffineExpr] = {}
    for operand, map in zip(op.operands, op.indexing_maps):
        for dim, subscript in enumerate(map.results if isinstance(operand.type, ShapedType) else ()):
            if isinstance(subscript, Dim) and subscript.position not in first:
                first[subscript.position] = needs.known.size(operand, dim)
    return [first[loop] for loop in range(op.num_loops)]


def farthest_reaches(
    subscript: AffineExpr, trips: Sequence[AffineExpr]
) -> Iterator[tuple[AffineExpr, list[Comparison]]]:
    """The extreme values of a subscript, each with the cases in which the loops do not get there."""
    for point in islice(_extreme_points(subscript, trips), _MOST_POINTS):
        is_no_point = [at_most(at, -1) for at in point] + [at_most(*pair) for pair in zip(trips, point)]
        excuses = [*(at_most(trip, 0) for trip in trips), *is_no_point * (not _is_linear(subscript, trips))]
        yield simplify_expr(subscript.replace(point)), excuses


def _is_linear(subscript: AffineExpr, trips: Sequence[AffineExpr]) -> bool:
    return linear_coefficients(subscript, len(trips), 0) is not None


def _extreme_points(subscript: AffineExpr, trips: Sequence[AffineExpr]) -> Iterator[Sequence[AffineExpr]]:
    """The points of the loops at which a subscript is greatest and least. Some of a nonlinear one may lie outside."""
    zero: AffineExpr = Const(0)
    if (factors := linear_coefficients(subscript, len(trips), 0)) is not None:
        yield [trip - 1 if factor > 0 else zero for factor, trip in zip(factors, trips)]
        yield [trip - 1 if factor < 0 else zero for factor, trip in zip(factors, trips)]
        return
    remainders = [part for part in subscript.walk() if is_binary(part, "mod")]
    choices = []
    for loop, trip in enumerate(trips):
        peaks = [peak for part in remainders if loop in part.dims for peak in _peaks(part, loop, trips)]
        choices.append([trip - 1, *peaks, zero] if loop in subscript.dims else [zero])
    yield from product(*choices)


def _peaks(remainder: Binary, loop: int, trips: Sequence[AffineExpr]) -> list[AffineExpr]:
    """The first and the last position in a loop at which a remainder is about to wrap around."""
    period = remainder.rhs.evaluate(()) or 1
    values = [
        remainder.evaluate([at * (each == loop) for each in range(len(trips))]) or 0
        for at in range(min(period, _LONGEST_PERIOD))
    ]
    first = values.index(max(values)) if period <= _LONGEST_PERIOD else period - 1
    return [Const(first), trips[loop] - 1 - (trips[loop] - 1 - first) % period]


@checks(linalg.SoftmaxOp)
def softmax(op: linalg.SoftmaxOp, needs: Needs) -> None:
    needs.same_shape(op.operands)


@checks(linalg.Relayout)
def relayout(op: linalg.Relayout, needs: Needs) -> None:
    """There are just enough tiles. Only padding, or an unpack, lets the last one be partial."""
    rank = op.plain.tensor_type.rank
    packed = [needs.size(op.packed, dim) for dim in range(op.packed.tensor_type.rank)]
    tiles = dict(zip(op.inner_dims_pos, map(needs.known.index, op.mixed_tiles)))
    for size, tile in zip(packed[rank:], tiles.values()):
        needs.require([at_most(1, tile)], "{op} has a tile of size {}", tile)
        needs.exactly(size, tile)
    is_whole = isinstance(op, linalg.PackOp) and op.padding_value is None
    for dim, count in enumerate(op.in_plain_order(packed)):
        size = needs.size(op.plain, dim)
        if dim not in tiles:
            needs.agree([size, count])
            continue
        room = count.expr * tiles[dim]
        needs.require(
            [equal(size.expr, room)]
            if is_whole
            else [at_most(size.expr, room), at_most(room - tiles[dim] + 1, size.expr)],
            f"{size.name} is {{}}, but {{op}} has {{}} tiles of {{}} for it",
            size.expr,
            count.expr,
            tiles[dim],
        )


@checks(linalg.WinogradFilterTransformOp)
def winograd_filter(op: linalg.WinogradFilterTransformOp, needs: Needs) -> None:
    for source, output in ((0, 3), (3, 2)):
        needs.agree([needs.size(op.filter, source), needs.size(op.output, output)])
    for dim, size in enumerate(op.filter.tensor_type.shape[1:3]):
        needs.exactly(needs.size(op.output, dim), Const(1 if size == 1 else op.alpha))


@checks(linalg.WinogradInputTransformOp, linalg.WinogradOutputTransformOp)
def winograd_images(op: linalg.WinogradInputTransformOp | linalg.WinogradOutputTransformOp, needs: Needs) -> None:
    """The tiles lie inside the images. Those of an input overlap."""
    is_input = isinstance(op, linalg.WinogradInputTransformOp)
    images, tiles = op.operands if is_input else op.operands[::-1]
    for in_images, in_tiles in ((0, 4), (3, 5)):
        needs.agree([needs.size(images, in_images), needs.size(tiles, in_tiles)])
    for dim, tile in enumerate(tiles.tensor_type.shape[:2]):
        needs.exactly(needs.size(tiles, dim), Const(1 if tile == 1 else op.alpha))
        size, count = needs.size(images, 1 + dim), needs.known.size(tiles, 2 + dim)
        least = count if tile == 1 else count * op.m + (op.r - 1) * is_input
        message = f"{size.name} is {{}}, but {{op}} needs it to be at least {{}}"
        needs.require([at_most(least, size.expr)], message, size.expr, least, unless=[equal(count, 0)])
