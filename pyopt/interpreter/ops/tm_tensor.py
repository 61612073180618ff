"""The ops of tm_tensor. Each works on copies of its operands, which are then the results or are written back."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from pyopt.dialects import arith, math
from pyopt.dialects.arith.scalar import ScalarOp
from pyopt.dialects.tm_tensor import AttentionOp, ScanOp, ScatterOp, SortOp, TMTensorOp, TopkOp
from pyopt.interpreter.data import Array, Datum, as_array, check_box, defined, require, spell_shape, spread, to_numbers
from pyopt.interpreter.elementwise import compute
from pyopt.interpreter.machine import Machine, interprets
from pyopt.interpreter.ops.memref.access import contents
from pyopt.ir import FloatType, Type, bit_width, f64, i1
from pyopt.ir.attributes import to_signed


def _arrays(machine: Machine, op: TMTensorOp) -> list[Array]:
    arrays = [machine.array(value) if op.results else contents(machine, value) for value in op.operands]
    if any(array.ndim != value.shaped_type.rank for array, value in zip(arrays, op.operands)):
        raise machine.cannot("does not work on scalars")
    machine.spend(sum(array.size for array in arrays))
    return [array.copy() for array in arrays]


def _finish(machine: Machine, op: TMTensorOp, outputs: Sequence[Array]) -> list[Array]:
    if op.results:
        return list(outputs)
    for value, array in zip(op.outputs, outputs):
        machine.memref(value).assign(array)
    return []


def _require_shape(array: Array, shape: Sequence[int]) -> None:
    require(array.shape == tuple(shape), f"an operand is {spell_shape(array.shape)}, not {spell_shape(shape)}")


def _lines(array: Array, dimension: int) -> list[Array]:
    """Views of it, along one dimension."""
    turned = np.moveaxis(array, dimension, -1)
    return [turned[at] for at in np.ndindex(*turned.shape[:-1])]


@interprets(ScanOp)
def scan(op: ScanOp, machine: Machine) -> list[Array]:
    source, totals, accumulator = _arrays(machine, op)
    _require_shape(totals, source.shape)
    _require_shape(accumulator, op.across(source.shape))
    for at, line, running in zip(np.ndindex(*accumulator.shape), *(_lines(x, op.dimension) for x in (source, totals))):
        if len(line):
            running[0], rest = (line[0], line[1:]) if op.inclusive else (accumulator[at], line[:-1])
            for step, element in enumerate(rest):
                (running[step + 1],) = machine.run(op.body, [running[step], element])
            accumulator[at] = running[-1]
    return _finish(machine, op, [totals, accumulator])


@interprets(ScatterOp)
def scatter(op: ScatterOp, machine: Machine) -> list[Array]:
    updates, indices, target = _arrays(machine, op)
    _require_shape(indices, [len(updates), len(op.dimension_map)])
    for slice, row in enumerate(to_numbers(indices, "an index", bit_width(op.inputs[1].shaped_type.element)).tolist()):
        offsets = [dict(zip(op.dimension_map, row)).get(dim, 0) for dim in range(target.ndim)]
        check_box(offsets, op.padded(updates.shape, 1), [1] * target.ndim, target.shape)
        for within in np.ndindex(*updates.shape[1:]):
            point = (slice, *within)
            place = tuple(offset + step for offset, step in zip(offsets, op.padded(point, 0)))
            (target[place],) = machine.run(op.body, [updates[point], target[place]])
    return _finish(machine, op, [target])


def _merge_sorted(count: int, comes_first: Callable[[int, int], bool]) -> list[int]:
    """Merges as the lowering does, so that the two agree even if the body is no order, as with a NaN."""
    runs = [[at] for at in range(count)]
    while len(runs) > 1:
        pairs, runs = zip(runs[::2], [*runs[1::2], []]), []
        for left, right in pairs:
            left, right, merged = left[::-1], right[::-1], []
            while left and right:
                merged.append((right if comes_first(right[-1], left[-1]) else left).pop())
            runs.append(merged + left[::-1] + right[::-1])
    return runs[0] if runs else []


def _holds(machine: Machine, op: SortOp | TopkOp, arguments: Sequence[Datum]) -> bool:
    return bool(defined(machine.run(op.body, arguments)[0], "the order"))


@interprets(SortOp)
def sort(op: SortOp, machine: Machine) -> list[Array]:
    arrays = _arrays(machine, op)
    for array in arrays:
        _require_shape(array, arrays[0].shape)

    def sort_lines(lines: Sequence[Array]) -> None:
        def in_order(*pair: int) -> bool:
            return _holds(machine, op, [line[at] for line in lines for at in pair])

        order = _merge_sorted(len(lines[0]), lambda first, second: in_order(first, second) > in_order(second, first))
        for line in lines:
            line[:] = line[order]

    for lines in zip(*(_lines(array, op.dimension) for array in arrays)):
        sort_lines(lines)
    return _finish(machine, op, arrays)


@interprets(TopkOp)
def topk(op: TopkOp, machine: Machine) -> list[Array]:
    source, *given, best, indices = _arrays(machine, op)
    labels = given[0] if given else np.indices(source.shape)[op.dimension].astype(object)
    _require_shape(labels, source.shape)
    _require_shape(indices, best.shape)
    _require_shape(best, [best.shape[dim] if dim == op.dimension else size for dim, size in enumerate(source.shape)])
    for line, numbers, holders, held in zip(*(_lines(x, op.dimension) for x in (source, labels, best, indices))):
        for value, number in zip(line, numbers):
            for place, holder in enumerate(holders):
                wins = _holds(machine, op, [value, holder])
                if wins == _holds(machine, op, [holder, value]):
                    wins = to_signed(defined(number, "the order"), 32) < to_signed(
                        defined(held[place], "the order"), 32
                    )
                if wins:
                    (holders[place], held[place]), (value, number) = (value, number), (holder, held[place])
    return _finish(machine, op, [best, indices])


def _converted(machine: Machine, array: Array, source: Type, target: Type) -> Array:
    wide = array if source is f64 else compute(machine, arith.ExtFOp, source, array, to=f64)
    return as_array(wide if target is f64 else compute(machine, arith.TruncFOp, f64, wide, to=target))


@interprets(AttentionOp)
def attention(op: AttentionOp, machine: Machine) -> list[Array]:
    arrays, working, sizes = _arrays(machine, op), op.working_type, dict[int, int]()
    assert isinstance(working, FloatType)
    if any(bit_width(value.shaped_type.element) > 64 for value in op.operands):
        raise machine.cannot("has floats of more than 64 bits")
    for array, loops in zip(arrays, op.subscripts()):
        _require_shape(array, [sizes.setdefault(loop, size) for loop, size in zip(loops, array.shape)])
    machine.may_round_differently = True
    zero, lowest = working.format.encode(0.0), working.format.encode(-np.inf)

    def widened(at: int) -> Array:
        if (element := op.inputs[at].shaped_type.element) is i1:
            return np.where(defined(arrays[at], "the mask").astype(bool), as_array(zero), as_array(lowest))
        return _converted(machine, arrays[at], element, working)

    def apply(kind: type[ScalarOp], *operands: Datum) -> Array:
        return as_array(compute(machine, kind, working, *np.broadcast_arrays(*map(as_array, operands))))

    def reduce(kind: type[ScalarOp], terms: Array, start: int) -> Array:
        total = spread(start, (*terms.shape[:-1], 1))
        for at in range(terms.shape[-1]):
            total = apply(kind, total, terms[..., at : at + 1])
        return total

    def times_transposed(left: Array, right: Array) -> Array:
        machine.reserve([*left.shape, right.shape[-2]])
        return reduce(arith.AddFOp, apply(arith.MulFOp, left[..., None, :], right[..., None, :, :]), zero)[..., 0]

    query, key, value, *mask = map(widened, range(len(op.inputs)))
    scale = op.scale if op.scale is not None else max(query.shape[-1], 1) ** -0.5
    scores = apply(arith.MulFOp, times_transposed(query, key), working.format.encode(scale))
    scores = apply(arith.AddFOp, scores, *mask) if mask else scores
    largest = reduce(arith.MaximumFOp, scores, lowest)
    powers = apply(math.ExpOp, apply(arith.SubFOp, scores, largest))
    shares = np.where(
        largest == lowest, as_array(zero), apply(arith.DivFOp, powers, reduce(arith.AddFOp, powers, zero))
    )
    mixed = times_transposed(shares, value.swapaxes(-1, -2))
    return _finish(machine, op, [_converted(machine, mixed, working, op.outputs[0].shaped_type.element)])
