"""Vectorizes a 1-D convolution or pooling: reads each operand whole, and does one step for each tap of the window."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from pyopt.dialects import arith, linalg, vector
from pyopt.dialects.linalg.contractions import match_product
from pyopt.dialects.linalg.loop_roles import infer_convolution_dims
from pyopt.dialects.linalg.primitives import inverse
from pyopt.dialects.vector.shapes import VectorDim
from pyopt.ir import AffineMap, Builder, Operation, Value, VectorType, i1
from pyopt.rewrite import Rewriter
from pyopt.transforms.linalg.vectorization import can_vectorize_body, read_whole, reduction_kind, spread, write_whole

# A letter for each dimension of the image, the filter and the output: n is the batch, w the position, k the tap,
# c a channel of the image and f one of the output alone. Each form gives the layout that it is computed in.
_PLAIN, _DENSE = ("w", "k", "w"), ("nwc", "kcf", "nwf")
_DEPTHWISE, _POOLING = ("nwc", "kc", "nwc"), ("nwc", "k", "nwc")
_FORMS: dict[tuple[str, ...], tuple[str, ...]] = {
    _PLAIN: _PLAIN,
    _DENSE: _DENSE,
    ("ncw", "fck", "nfw"): _DENSE,
    _DEPTHWISE: _DEPTHWISE,
    ("ncw", "ck", "ncw"): _DEPTHWISE,
    _POOLING: _POOLING,
    ("ncw", "k", "ncw"): _POOLING,
}

_CONTRACTION_MAPS = [AffineMap.of_dims(4, ["nwfc".index(dim) for dim in dims]) for dims in ("nwc", "cf", "nwf")]


class _Body(NamedTuple):
    image_casts: Sequence[Operation]
    filter_casts: Sequence[Operation]
    multiply: Operation | None
    """None for a pooling."""
    combine: Operation
    kind: str


class Window(NamedTuple):
    """A structured op, seen as a window that slides along one dimension."""

    op: linalg.StructuredOp
    layouts: tuple[str, ...]
    form: tuple[str, ...]
    loops: dict[str, int]
    stride: int
    dilation: int
    body: _Body

    @property
    def is_static(self) -> bool:
        return all(value.shaped_type.is_static for value in self.op.operands)

    @property
    def can_mask(self) -> bool:
        """Whether only the channels of a depthwise convolution are dynamic."""
        layouts = zip(self.op.operands, self.layouts)
        dynamic = {layout[dim] for value, layout in layouts for dim in value.shaped_type.dynamic_dims}
        return self.form == _DEPTHWISE and dynamic == {"c"}


def _match_body(op: linalg.StructuredOp, is_pooling: bool) -> _Body | None:
    kind, combine = reduction_kind(op, 0), op.yielded[0].op
    if kind is None or combine is None or not can_vectorize_body(op):
        return None
    image, _, accumulator = op.body.args
    body = None
    if is_pooling:
        *casts, last, _ = op.body
        chain = [image, *(cast.results[0] for cast in casts)]
        if last is combine and all(value in user.operands for value, user in zip(chain, [*casts, combine])):
            body = _Body(casts, (), None, combine, kind)
    elif (product := match_product(op.body)) and (kind == "add" or accumulator.type is i1):  # Where `and` multiplies.
        body = _Body(product.lhs_casts, product.rhs_casts, product.multiply, combine, kind)
    has_casts = body and all(isinstance(cast, arith.CastOp) for cast in (*body.image_casts, *body.filter_casts))
    return body if has_casts else None


def match_window(op: linalg.StructuredOp) -> Window | None:
    """As in MLIR, only for a named op."""
    roles = None if isinstance(op, linalg.GenericOp) else infer_convolution_dims(op)
    if roles is None or len(roles.output_image) != 1 or len(roles.filter_loop) != 1:
        return None
    # The channels of a pooling are a second batch.
    batch = sorted(roles.batch, key=op.output_maps[0].dim_positions.index)
    channels = [*batch[1:], *roles.input_channel, *roles.depth]
    groups = batch[:1], roles.output_image, roles.filter_loop, channels, roles.output_channel
    letters: dict[int | None, str] = {loop: letter for letter, group in zip("nwkcf", groups) for loop in group}
    loops = {letter: loop for loop, letter in letters.items() if loop is not None}
    sliding = {loops["w"], loops["k"]}
    layouts = tuple(
        "".join(
            "w" if expr.dims == sliding else letters.get(loop, "?")
            for expr, loop in zip(map.results, map.dim_positions)
        )
        for map in op.indexing_maps
    )
    form, (stride,), (dilation,) = _FORMS.get(layouts), roles.strides, roles.dilations
    if form is None or len(loops) != op.num_loops or min(stride, dilation) < 1:
        return None
    body = _match_body(op, form == _POOLING)
    return body and Window(op, layouts, form, loops, stride, dilation, body)


def _cast(builder: Builder, value: Value, casts: Sequence[Operation]) -> Value:
    for cast in casts:
        type = value.type.with_element(cast.result.type) if isinstance(value.type, VectorType) else cast.result.type
        value = builder(cast.create([value], [type], dict(cast.attrs)))
    return value


def _like(builder: Builder, op: Operation, first: Value, second: Value) -> Value:
    return builder(op.create([first, second], [first.type], dict(op.attrs)))


def _transposed(builder: Builder, value: Value, order: Sequence[int]) -> Value:
    return value if list(order) == sorted(order) else builder(vector.TransposeOp.build(value, order))


def _depthwise_step(builder: Builder, body: _Body, image: Value, tap: Value, acc: Value, flatten: bool) -> Value:
    """With `flatten`, a row holds the channels of all positions, which helps when there are few channels."""
    type = acc.vector_type
    batch, width, channels = type.shape

    def flat(value: Value) -> Value:
        rows = VectorType((batch, width * channels), value.vector_type.element)
        return builder(vector.ShapeCastOp(value, type=rows)) if flatten else value

    image, acc = flat(image), flat(acc)
    image = _cast(builder, image, body.image_casts)
    if flatten:
        tap = builder(vector.ShuffleOp(tap, tap, mask=tuple(range(channels)) * width))
    tap = _cast(builder, spread(builder, tap, acc.vector_type), body.filter_casts)
    assert body.multiply is not None
    if isinstance(body.multiply, arith.MulFOp):
        total = builder(vector.FMAOp(image, tap, acc))
    else:
        total = _like(builder, body.combine, _like(builder, body.multiply, image, tap), acc)
    return builder(vector.ShapeCastOp(total, type=type)) if flatten else total


def _step(builder: Builder, window: Window, image: Value, tap: Value | None, acc: Value, flatten: bool) -> Value:
    """Adds to some positions of the output what one tap of the filter makes of the image."""
    body = window.body
    if tap is None:
        return _like(builder, body.combine, _cast(builder, image, body.image_casts), acc)
    if window.form == _DEPTHWISE:
        return _depthwise_step(builder, body, image, tap, acc, flatten)
    image, tap = _cast(builder, image, body.image_casts), _cast(builder, tap, body.filter_casts)
    if window.form == _PLAIN:
        return builder(vector.OuterProductOp(image, tap, acc, kind=body.kind))
    iterators = ["parallel", "parallel", "parallel", "reduction"]
    return builder(vector.ContractionOp.build(image, tap, acc, _CONTRACTION_MAPS, iterators, body.kind))


def _slide(builder: Builder, window: Window, image: Value, filter: Value | None, acc: Value, flatten: bool) -> Value:
    """Without a stride, all positions move together. With one, they are apart in the image, and each goes alone."""
    dim = window.form[2].index("w")
    width, taps = acc.vector_type.shape[dim], range(window.op.static_loop_ranges[window.loops["k"]])
    run = width if window.stride == 1 else 1
    starts = range(0, width, run)

    def corner(start: int) -> list[int]:
        return [start * (at == dim) for at in range(acc.vector_type.rank)]

    def cut(whole: Value, start: int) -> Value:
        sizes = [run if at == dim else size for at, size in enumerate(whole.vector_type.shape)]
        return builder(vector.ExtractStridedSliceOp.build(whole, corner(start), sizes))

    inputs = [[cut(image, start * window.stride + tap * window.dilation) for start in starts] for tap in taps]
    weights = [filter and builder(vector.ExtractOp.build(filter, [tap])) for tap in taps]
    sums = [cut(acc, start) for start in starts]
    for parts, weight in zip(inputs, weights):
        sums = [_step(builder, window, part, weight, old, flatten) for part, old in zip(parts, sums)]
    for start, part in zip(starts, sums):
        acc = builder(vector.InsertStridedSliceOp.build(part, acc, corner(start)))
    return acc


def vectorize_window(window: Window, dims: Sequence[VectorDim], flatten: bool, rewriter: Rewriter) -> None:
    """`dims` has a size for each loop. Only that of dynamic channels is used: other vectors fit their operands."""
    op, is_masked = window.op, not window.is_static
    sizes = {
        letter: dims[loop] if is_masked and letter == "c" else (op.static_loop_ranges[loop], False)
        for letter, loop in window.loops.items()
    }
    reach = (sizes["w"][0] - 1) * window.stride + (sizes["k"][0] - 1) * window.dilation + 1
    origin = arith.constant(rewriter, 0)

    def read(at: int) -> Value:
        base, layout = op.operands[at], window.layouts[at]
        shape = [(reach, False) if (at, letter) == (0, "w") else sizes[letter] for letter in layout]
        type = VectorType.of_dims(shape, base.shaped_type.element)
        padding = arith.constant(rewriter, 0, type.element)
        return read_whole(rewriter, base, type, origin, padding, [is_masked] * type.rank, is_masked)

    orders = [[layout.index(letter) for letter in form] for layout, form in zip(window.layouts, window.form)]
    vectors = {at: read(at) for at in ((0, 2) if window.form == _POOLING else (0, 1, 2))}
    vectors = {at: _transposed(rewriter, value, orders[at]) for at, value in vectors.items()}
    result = _slide(rewriter, window, vectors[0], vectors.get(1), vectors[2], flatten)
    result, rank = _transposed(rewriter, result, inverse(orders[2])), len(orders[2])
    rewriter.replace(op, write_whole(rewriter, result, op.outputs[0], origin, [is_masked] * rank, is_masked))
