"""What the ops on tensors and memrefs require of their operands' sizes."""

from __future__ import annotations

from functools import partial
from itertools import combinations

from pyopt.define import Elementwise
from pyopt.dialects import arith, bufferization, memref, tensor
from pyopt.dialects.arith.index_math import as_index
from pyopt.dialects.common.shaped.layouts import find_strides
from pyopt.dialects.common.shaped.reshapes import Collapse, Expand
from pyopt.dialects.common.shaped.sizes import Dim
from pyopt.dialects.common.shaped.slices import Slice, without
from pyopt.dialects.tensor.creation import SizedByOperands
from pyopt.ir import (
    DYNAMIC,
    AffineExpr,
    Builder,
    DenseElements,
    FloatType,
    IntegerAttr,
    IntegerLikeType,
    MemRefType,
    Mixed,
    Operation,
    ShapedType,
    Value,
    index,
    is_tensor,
)
from pyopt.ir.affine import Const
from pyopt.ir.dense import storage_bytes
from pyopt.transforms.checks.quantities import Unknown, multiplied, product, row_major_layout
from pyopt.transforms.checks.requirements import Needs, Size, at_most, checks, equal

# New shapes


@checks(SizedByOperands, memref.Allocation, memref.ReinterpretCastOp)
def sized(op: SizedByOperands | memref.Allocation | memref.ReinterpretCastOp, needs: Needs) -> None:
    needs.natural("size", map(needs.known.index, op.mixed_sizes))


@checks(bufferization.AllocTensorOp)
def alloc_tensor(op: bufferization.AllocTensorOp, needs: Needs) -> None:
    if op.dynamic_sizes:
        needs.natural("size", needs.known.sizes(op.result))


@checks(memref.ReallocOp)
def realloc(op: memref.ReallocOp, needs: Needs) -> None:
    needs.natural("size", map(needs.known.index, op.operands[1:]))


@checks(Dim)
def size_query(op: Dim, needs: Needs) -> None:
    needs.binds_producers = False
    if op.known_dim is None:
        at, rank = needs.known.index(op.index), needs.known.rank(op.source)
        message = "{op} asks for dimension {} of a value of rank {}"
        needs.require([at_most(0, at), at_most(at, rank - 1)], message, at, rank)


# Equal shapes


@checks(Elementwise)
def elementwise(op: Operation, needs: Needs) -> None:
    if tensors := [operand for operand in op.operands if is_tensor(operand.type)]:
        needs.same_shape(tensors)
        for type in op.result_types:
            if isinstance(type, ShapedType):
                needs.fits(tensors[0], type)


@checks(memref.CopyOp, bufferization.MaterializeInDestinationOp)
def copy(op: Operation, needs: Needs) -> None:
    needs.same_shape(op.operands)


@checks(tensor.CastOp, tensor.BitcastOp)
def cast(op: Operation, needs: Needs) -> None:
    if isinstance(op.result.type, ShapedType):
        needs.fits(op.operands[0], op.result.type)


@checks(memref.CastOp)
def layout_cast(op: memref.CastOp, needs: Needs) -> None:
    """A stride matters only along a dimension of several elements."""
    cast(op, needs)
    type = op.dest.type
    if not isinstance(type, MemRefType) or (static := find_strides(type)) is None:
        return
    sizes = [needs.known.size(op.source, dim) for dim in range(type.rank)]
    wanted = row_major_layout(sizes) if type.layout is None else list(map(Const, (static.offset, *static.strides)))
    is_empty = [equal(size, 0) for size in sizes]
    for at, (actual, number) in enumerate(zip(needs.known.layout(op.source, type.rank) or (), wanted)):
        if number is not Const(DYNAMIC):
            what = f"the stride of dimension {at - 1}" if at else "the offset"
            message = f"{what} is {{}}, but {{op}} needs it to be {{}}"
            is_single = [equal(sizes[at - 1], 1)] if at else []
            needs.require([equal(actual, number)], message, actual, number, unless=is_empty + is_single)


@checks(tensor.ScatterOp)
def scatter(op: tensor.ScatterOp, needs: Needs) -> None:
    """There is one slice for each row of indices. The indices themselves are data, and are not checked."""
    rows = [needs.size(op.indices, dim) for dim in range(op.indices.tensor_type.rank - 1)]
    dims = range(op.dest.tensor_type.rank)
    kept = without(dims, op.scatter_dims if op.source.tensor_type.rank < len(rows) + len(dims) else ())
    rest = [None if dim in op.scatter_dims else needs.size(op.dest, dim) for dim in kept]
    for dim, size in enumerate((*rows, *rest)):
        if size is not None:
            needs.agree([size, needs.size(op.source, dim)])


# Parts and wholes


def _box_inside(op: Slice, whole: Value, needs: Needs) -> None:
    """An empty box may lie anywhere."""
    offsets, sizes, strides = ([needs.known.index(item) for item in items] for items in op.box)
    needs.natural("size", sizes)
    is_empty = [equal(size, 0) for size in sizes]
    for dim, (offset, size, stride) in enumerate(zip(offsets, sizes, strides)):
        extent, name = needs.size(whole, dim)
        last = offset + (size - 1) * stride
        message = f"{name} is {{}}, but {{op}} takes {{}} elements from offset {{}} with stride {{}}"
        numbers = extent, size, offset, stride
        ends = [offset] if stride is Const(0) else [offset, last]
        inside = [bound for end in ends for bound in (at_most(0, end), at_most(end, extent - 1))]
        needs.require(inside, message, *numbers, unless=is_empty)
        if stride is not Const(1):  # Or the last position may have wrapped around into the dimension.
            small = [at_most(size, extent), at_most(stride, extent), at_most(-extent, stride)]
            needs.require(small, message, *numbers, unless=[*is_empty, equal(size, 1), equal(stride, 0)])


@checks(tensor.ExtractSliceOp, memref.SubViewOp)
def extraction(op: tensor.ExtractSliceOp | memref.SubViewOp, needs: Needs) -> None:
    needs.binds_producers = False
    _box_inside(op, op.source, needs)


@checks(tensor.SliceInsertion)
def insertion(op: tensor.SliceInsertion, needs: Needs) -> None:
    for dim, size in enumerate(without(op.mixed_sizes, op.dropped_dims)):
        needs.exactly(needs.size(op.source, dim), needs.known.index(size))
    _box_inside(op, op.dest, needs)


def _result_size(op: Operation, dim: int, size: AffineExpr, needs: Needs) -> None:
    """The size that the op computes is the one that its result's type states, if that states one."""
    if (static := op.result.shaped_type.shape[dim]) != DYNAMIC:
        needs.exactly(Size(size, f"dimension {dim} of the result"), Const(static))


@checks(tensor.PadOp)
def pad(op: tensor.PadOp, needs: Needs) -> None:
    lows, highs = ([needs.known.index(amount) for amount in side] for side in (op.mixed_low, op.mixed_high))
    for side in (lows, highs):
        needs.natural("padding", side)
    totals = [low + size + high for low, size, high in zip(lows, needs.known.sizes(op.source), highs)]
    for dim, total in enumerate(totals):
        _result_size(op, dim, total, needs)


@checks(tensor.ConcatOp)
def concat(op: tensor.ConcatOp, needs: Needs) -> None:
    for dim in range(op.result.tensor_type.rank):
        sizes = [needs.size(input, dim) for input in op.inputs]
        if dim != op.dim:
            needs.agree(sizes)
        if dim not in op.result.tensor_type.dynamic_dims:
            joined = [size.expr for size in (sizes if dim == op.dim else sizes[:1])]
            _result_size(op, dim, _total(joined), needs)


def _total(terms: list[AffineExpr]) -> AffineExpr:
    """As a balanced tree, since there may be thousands."""
    half = len(terms) // 2
    return _total(terms[:half]) + _total(terms[half:]) if half else terms[0]


@checks(memref.ViewOp)
def view(op: memref.ViewOp, needs: Needs) -> None:
    type, dynamic = op.result.memref_type, iter(op.sizes)
    sizes = [needs.known.index(next(dynamic) if size == DYNAMIC else size) for size in type.shape]
    needs.natural("size", sizes)
    width = storage_bytes(type.element) if isinstance(type.element, IntegerLikeType | FloatType) else 1
    (room, name), shift, taken = needs.size(op.source, 0), needs.known.index(op.byte_shift), product(sizes) * width
    conditions = [at_most(0, shift), at_most(taken, room - shift), *(at_most(size, room) for size in sizes)]
    message = f"{name} is {{}}, but {{op}} takes {{}} bytes from offset {{}}"
    needs.require(conditions, message, room, taken, shift, unless=[equal(size, 0) for size in sizes])


# Reshapes


def _splits(whole: Size, parts: list[AffineExpr], needs: Needs) -> None:
    message = f"{whole.name} is {{}}, but {{op}} makes {{}} elements of it"
    total = product(parts)
    needs.require([equal(whole.expr, total)], message, whole.expr, total)
    if whole.expr is not total:  # Or the product may have wrapped around.
        message = f"{whole.name} is {{}}, but {{op}} makes a larger dimension of it"
        small = [at_most(part, whole.expr) for part in parts if not isinstance(part, Const)]
        needs.require(small, message, whole.expr, unless=[equal(part, 0) for part in parts])


@checks(Expand)
def expand(op: Expand, needs: Needs) -> None:
    sizes = list(map(needs.known.index, op.mixed_output_shape))
    needs.natural("size", sizes)
    for dim, size in enumerate(sizes):
        _result_size(op, dim, size, needs)
    for dim, group in enumerate(op.reassociation):
        _splits(needs.size(op.src, dim), [sizes[each] for each in group], needs)
    if not op.reassociation:
        _splits(Size(Const(1), "the number of elements"), sizes, needs)


@checks(Collapse)
def collapse(op: Collapse, needs: Needs) -> None:
    """The dimensions of a memref that become one have no gaps between them."""
    type = op.src.shaped_type
    for dim in () if op.reassociation else range(type.rank):
        needs.exactly(needs.size(op.src, dim), Const(1))
    if not isinstance(type, MemRefType) or type.layout is None or not (layout := needs.known.layout(op.src, type.rank)):
        return
    sizes, strides = needs.known.sizes(op.src), layout[1:]
    for outer, inner in (pair for group in op.reassociation for pair in combinations(group, 2)):
        wanted = strides[inner] * product(sizes[outer + 1 : inner + 1])
        needs.require(
            [equal(strides[outer], wanted)],
            f"the stride of dimension {outer} is {{}}, but {{op}} needs it to be {{}}",
            strides[outer],
            wanted,
            unless=[equal(sizes[outer], 1), equal(sizes[inner], 1), *(equal(size, 0) for size in sizes)],
        )


@checks(tensor.ReshapeOp, memref.ReshapeOp)
def reshape(op: tensor.ReshapeOp | memref.ReshapeOp, needs: Needs) -> None:
    needs.reads_memory = isinstance(op, memref.ReshapeOp)
    whole, (length,) = Size(needs.known.count(op.source), "the number of elements"), op.shape.shaped_type.shape
    if length == DYNAMIC:
        _splits(whole, [needs.known.unknown(op, Unknown((op.shape,), _listed_count))], needs)
        return
    static = op.result.type.shape if isinstance(op.result.type, ShapedType) else (DYNAMIC,) * length
    sizes = [_listed_size(op, dim, needs) if size == DYNAMIC else Const(size) for dim, size in enumerate(static)]
    needs.natural("size", sizes)
    _splits(whole, sizes, needs)


def _listed_size(op: tensor.ReshapeOp | memref.ReshapeOp, dim: int, needs: Needs) -> AffineExpr:
    listed = op.shape.constant
    if isinstance(listed, DenseElements) and isinstance(size := listed.at(dim), IntegerAttr):
        return Const(size.signed)
    if elements := op.shape.producer(tensor.FromElementsOp):
        size_value = elements.operands[dim]
        if size_value.type is index or size_value.constant_int is not None:
            return needs.known.index(size_value)
        return needs.known.unknown((size_value, index), Unknown((size_value,), as_index))
    return needs.known.unknown((op, dim), Unknown((op.shape,), partial(_entry, at=dim)))


def _entry(builder: Builder, shape: Value, at: Mixed) -> Value:
    read = tensor.ExtractOp if is_tensor(shape.type) else memref.LoadOp
    return as_index(builder, builder(read(shape, [arith.as_value(builder, at)])))


def _listed_count(builder: Builder, shape: Value) -> Value:
    length = (tensor.size_of if is_tensor(shape.type) else memref.size_of)(builder, shape, 0)
    return multiplied(builder, length, partial(_entry, builder, shape))
