"""Ops that take each element from a place that they compute."""

from __future__ import annotations

from pyopt.conversion.tosa_common.checks import TABLE_ENTRIES
from pyopt.conversion.tosa_common.elements import Scalars, integer_limits, is_float, is_unsigned
from pyopt.conversion.tosa_common.lowering import TosaBuilder, refuse
from pyopt.conversion.tosa_common.shapes import Shape
from pyopt.conversion.tosa_to_linalg.tables import lowers, lowers_to_named
from pyopt.dialects import arith, linalg, tensor, tosa
from pyopt.dialects.common.shaped.reshapes import groups_of_lengths
from pyopt.ir import DYNAMIC, AffineMap, Mixed, Value, bit_width, i32, index

_FRACTION_BITS = 7
"""Of a 16-bit input, which interpolate between two entries of a table."""


@lowers_to_named(tosa.TransposeOp)
def transpose(op: tosa.TransposeOp, b: TosaBuilder, input: Value) -> Value:
    sizes = tensor.sizes_of(b, input)
    output = b(tensor.EmptyOp.build([sizes[dim] for dim in op.perms], input.tensor_type.element))
    return b(linalg.TransposeOp.build(input, output, op.perms))


@lowers(tosa.ReverseOp)
def lower_reverse(op: tosa.ReverseOp, b: TosaBuilder, input: Value) -> Value:
    return reverse(b, input, op.axis)


def reverse(b: TosaBuilder, input: Value, axis: int) -> Value:
    type = input.tensor_type
    sizes, length = b.sizes_like(type, input), b.dim(input, axis)

    def place(f: Scalars, dim: int) -> Value:
        at = f.position(dim)
        return f.subtract(f.subtract(length, 1), at) if dim == axis else at

    return b.map([], b.empty(type, sizes), lambda f: f.extract(input, [place(f, dim) for dim in range(type.rank)]))


@lowers(tosa.TileOp)
def tile(op: tosa.TileOp, b: TosaBuilder, input: Value, multiples: Shape) -> Value:
    """Each dimension gets a new one before it, for the repeats, and is then merged with that."""
    sizes, type = tensor.sizes_of(b, input), b.type_of(op.result)
    split: list[Mixed] = []
    for multiple, size, whole in zip(multiples, sizes, type.shape):
        if multiple == -1 and (whole == DYNAMIC or not isinstance(size, int)):
            raise refuse(op, "a multiple is -1, and the types do not say what it stands for")
        split += [whole // size if multiple == -1 and isinstance(size, int) else multiple, size]
    groups = groups_of_lengths([2] * type.rank)
    map = AffineMap.of_dims(len(split), range(1, len(split), 2))
    repeated = b.copy(input, b(tensor.EmptyOp.build(split, type.element)), map)
    if b.is_tuned or len(type.dynamic_dims) > 1:
        return b(tensor.CollapseShapeOp.build(repeated, groups))
    shape = b(tosa.ConstShapeOp.of([-1 if size == DYNAMIC else size for size in type.shape]))
    return b.step(tosa.ReshapeOp(repeated, shape, type=type))


@lowers(tosa.GatherOp)
def gather(op: tosa.GatherOp, b: TosaBuilder, values: Value, indices: Value) -> Value:
    type = b.type_of(op.result)
    output = b.empty(type, b.open_sizes(type, lambda dim: b.dim(indices if dim == 1 else values, dim)))

    def body(f: Scalars, row: Value) -> Value:
        return f.extract(values, [f.position(0), f.convert(row, index), f.position(2)])

    return b.map([indices], output, body, [AffineMap.of_dims(3, (0, 1))])


@lowers(tosa.TableOp)
def table(op: tosa.TableOp, b: TosaBuilder, input: Value, entries: Value) -> Value:
    """The first entry is for the least input."""
    type, width, unsigned = b.type_of(op.result), bit_width(input.type), is_unsigned(op.input1)
    if width not in TABLE_ENTRIES or any(map(is_float, (input, entries, op.result))):
        raise refuse(op, "TOSA defines it only for integers of 8 and 16 bits")
    if 0 <= entries.tensor_type.shape[0] < TABLE_ENTRIES[width]:
        raise refuse(op, f"its table needs {TABLE_ENTRIES[width]} entries")
    offset = -integer_limits(input.type, unsigned)[0]

    def look_up(f: Scalars, x: Value) -> Value:
        entry = f.extract(entries, [f.add(f.convert(x, index, unsigned), offset)])
        return f.convert(entry, type.element, is_unsigned(op.table))

    def interpolate(f: Scalars, x: Value) -> Value:
        x = f.convert(x, i32, unsigned)
        start, bits, one, mask = f.constants((offset, _FRACTION_BITS, 1, (1 << _FRACTION_BITS) - 1), i32)
        x = f.add(x, start)
        place, fraction = f(arith.ShRUIOp, x, bits), f(arith.AndIOp, x, mask)
        places = [f.convert(each, index) for each in (place, f.add(place, one))]
        low, high = [
            f.convert(each, i32, is_unsigned(op.table)) for each in [f.extract(entries, [at]) for at in places]
        ]
        return f.convert(f.add(f(arith.ShLIOp, low, bits), f.multiply(f.subtract(high, low), fraction)), type.element)

    return b.map([input], b.empty(type, b.sizes_like(type, input)), look_up if width == 8 else interpolate)
