"""`tosa.resize`. Output position `o` lies at `(o * denominator + offset) / numerator` in the image."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pyopt.conversion.tosa_common.elements import Scalars, is_float, is_unsigned
from pyopt.conversion.tosa_common.lowering import TosaBuilder, refuse
from pyopt.conversion.tosa_common.shapes import Shape
from pyopt.conversion.tosa_to_linalg.tables import lowers
from pyopt.dialects import arith, tensor, tosa
from pyopt.dialects.arith import index_math
from pyopt.dialects.common.mixed import static_part
from pyopt.dialects.common.shaped.reshapes import groups_of_lengths
from pyopt.ir import DYNAMIC, AffineMap, Mixed, Type, Value, bit_width, i32, index


class _Axis(NamedTuple):
    size: Mixed
    numerator: Mixed
    denominator: Mixed
    offset: Mixed
    border: Mixed

    def resized(self, b: TosaBuilder) -> Mixed:
        span = index_math.multiply(b, index_math.subtract(b, self.size, 1), self.numerator)
        span = index_math.add(b, index_math.subtract(b, span, self.offset), self.border)
        return index_math.add(b, index_math.divide(b, span, self.denominator), 1)


class _Place(NamedTuple):
    """Where an output falls along one axis: `rest / unit` of the way from element `before` to the next."""

    before: Value
    rest: Value
    unit: Value
    last: Value


@lowers(tosa.ResizeOp)
def resize(op: tosa.ResizeOp, b: TosaBuilder, input: Value, scale: Shape, offset: Shape, border: Shape) -> Value:
    """An axis of one element is not sampled, but broadcast afterwards."""
    type = b.type_of(op.result)
    if any(isinstance(each, int) and each < 1 for each in scale):
        raise refuse(op, "its scale must be positive")
    if is_float(input) != is_float(op.result):
        raise refuse(op, "its input and result must both be floats, or both integers")
    image = [tensor.size_of(b, input, dim) for dim in (1, 2)]

    def empty(sizes: Sequence[Mixed]) -> Value:
        return b(tensor.EmptyOp.build([tensor.size_of(b, input, 0), *sizes, tensor.size_of(b, input, 3)], type.element))

    axes = [_Axis(size, scale[2 * at], scale[2 * at + 1], offset[at], border[at]) for at, size in enumerate(image)]
    stated = zip(axes, type.shape[1:3])
    resized = [size if size != DYNAMIC and isinstance(axis.size, int) else axis.resized(b) for axis, size in stated]
    sampled = [1 if axis.size == 1 else size for axis, size in zip(axes, resized)]
    if image == [1, 1]:
        result = _scaled(op, b, input, axes, type.element)
    else:
        result = b.map([], empty(sampled), lambda f: _Sampler(op, f, input, axes, type.element).element())
    if sampled == resized:
        return result
    loops = [0, *(at for at, size in enumerate(image, 1) if size != 1), 3]
    groups = groups_of_lengths(last - first for first, last in zip([-1, *loops], loops))
    squeezed = b(tensor.CollapseShapeOp.build(result, groups))
    return b.copy(squeezed, empty(resized), AffineMap.of_dims(4, loops))


def _scaled(op: tosa.ResizeOp, b: TosaBuilder, input: Value, axes: Sequence[_Axis], element: Type) -> Value:
    """A single pixel, with the weight that interpolation gives an integer."""
    is_weighted = op.mode == "BILINEAR" and not is_float(input)
    if not is_weighted and input.tensor_type.element is element:
        return input

    def body(f: Scalars, x: Value) -> Value:
        x = f.convert(x, element, is_unsigned(op.input))
        for axis in axes if is_weighted else ():
            x = f.multiply(x, _number(f, axis.numerator, element))
        return x

    groups = [[0], [1, 2, 3]]
    pixels = b(tensor.CollapseShapeOp.build(input, groups))
    batch, channels = tensor.sizes_of(b, pixels)
    scaled = b.map([pixels], b(tensor.EmptyOp.build([batch, channels], element)), body)
    sizes = [batch, 1, 1, channels]
    return b(tensor.ExpandShapeOp.build(scaled, groups, sizes, scaled.tensor_type.with_shape(static_part(sizes))))


def _number(f: Scalars, size: Mixed, type: Type = i32) -> Value:
    return f.constant(size, type) if isinstance(size, int) else f.convert(size, type)


class _Sampler:
    """Builds the body. Floats of fewer than 16 bits are too coarse to weigh with, so they count as integers do."""

    def __init__(self, op: tosa.ResizeOp, f: Scalars, input: Value, axes: Sequence[_Axis], element: Type) -> None:
        self.f, self.input, self.axes, self.type = f, input, axes, element
        self.is_bilinear, self.unsigned = op.mode == "BILINEAR", is_unsigned(op.input)
        self.has_fractions = is_float(input) and (self.is_bilinear or bit_width(element) >= 16)
        self.batch, *positions, self.channel = map(f.position, range(4))
        self.zero, no_fraction = f.constant(0, i32), f.constant(0, element)
        self.no_rest = no_fraction if self.has_fractions else self.zero
        lasts = [_number(f, index_math.subtract(f.builder, axis.size, 1)) for axis in axes]
        positions = [f.convert(position, i32) for position in positions]
        scales = [(_number(f, axis.numerator), _number(f, axis.denominator)) for axis in axes]
        offsets = [_number(f, axis.offset) for axis in axes]
        for axis in axes:
            _number(f, axis.border)  # MLIR's output has this dead constant, and users' CHECK lines match it.
        self.places = [self._place(*each) for each in zip(axes, positions, scales, offsets, lasts)]

    def _place(self, axis: _Axis, position: Value, scale: tuple[Value, Value], offset: Value, last: Value) -> _Place:
        f, (unit, step) = self.f, scale
        if axis.size == 1:
            return _Place(self.zero, self.no_rest, unit, last)
        distance = f.add(f.multiply(position, step), offset)
        if self.has_fractions:  # Before the first element, both neighbours are that, so the sign of the rest is moot.
            before, rest = f(arith.FloorDivSIOp, distance, unit), f.convert(f(arith.RemSIOp, distance, unit), self.type)
            return _Place(before, f(arith.DivFOp, rest, f.convert(unit, self.type, unsigned=True)), unit, last)
        must_floor = self.is_bilinear and not (isinstance(axis.offset, int) and axis.offset >= 0)
        before = f(arith.FloorDivSIOp if must_floor else arith.DivSIOp, distance, unit)
        rest = f.subtract(distance, f.multiply(before, unit))
        return _Place(before, rest, unit, last)

    def element(self) -> Value:
        f, one = self.f, self.f.constant(1, i32)
        if not self.is_bilinear:
            row, column = (self._nearest(axis, place, one) for axis, place in zip(self.axes, self.places))
            return self._widened(f.extract(self.input, [self.batch, row, column, self.channel]))
        rows, columns = (self._neighbours(place, one) for place in self.places)
        corners = [f.extract(self.input, [self.batch, row, column, self.channel]) for row in rows for column in columns]
        corners, (down, across) = list(map(self._widened, corners)), self._weights()
        top, bottom = (self._blend(self.axes[1], *across, *corners[at : at + 2]) for at in (0, 2))
        return self._blend(self.axes[0], *down, top, bottom)

    def _widened(self, element: Value) -> Value:
        return self.f.convert(element, self.type, self.unsigned)

    def _nearest(self, axis: _Axis, place: _Place, one: Value) -> Value:
        f = self.f
        if axis.size == 1:
            return f.constant(0, index)
        if self.has_fractions:
            is_past_middle = f.compare(place.rest, "oge", 0.5)
        else:
            is_past_middle = f.compare(f(arith.ShLIOp, place.rest, one), "sge", place.unit)
        nearest = f.add(place.before, f.select(is_past_middle, one, self.zero))
        return f.convert(f.clamp(nearest, self.zero, place.last), index)

    def _neighbours(self, place: _Place, one: Value) -> list[Value]:
        both = [self.f.clamp(each, self.zero, place.last) for each in (place.before, self.f.add(place.before, one))]
        return [self.f.convert(each, index) for each in both]

    def _weights(self) -> list[tuple[Value, Value]]:
        """For each axis, the weight of the later neighbour, and that of both together."""
        if self.has_fractions:
            one = self.f.constant(1.0, self.type)
            return [(place.rest, one) for place in self.places]
        rests = [self.f.convert(place.rest, self.type) for place in reversed(self.places)]
        return [(rest, self.f.convert(place.unit, self.type)) for rest, place in zip(reversed(rests), self.places)]

    def _blend(self, axis: _Axis, weight: Value, whole: Value, first: Value, second: Value) -> Value:
        f = self.f
        if axis.size == 1:
            return first if self.has_fractions else f.multiply(first, whole)
        return f.add(f.multiply(first, f.subtract(whole, weight)), f.multiply(second, weight))
