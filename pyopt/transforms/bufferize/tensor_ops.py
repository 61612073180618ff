"""The buffer code for ops that make, view and update tensors."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import arith, linalg, memref, scf, tensor, ub, vector
from pyopt.dialects.common.mixed import simplified
from pyopt.dialects.common.shaped.sizes import as_index
from pyopt.dialects.memref.casts import memory_space
from pyopt.dialects.tensor.slices import SliceInsertion, TensorSlice
from pyopt.ir import (
    Block,
    Builder,
    ComplexType,
    DenseElements,
    MemRefType,
    Mixed,
    Operation,
    TensorType,
    Value,
    element_type,
    i1,
    is_tensor,
)
from pyopt.ir.symbols import nearest_table
from pyopt.transforms.bufferize.buffers import buffer_type, common_type
from pyopt.transforms.bufferize.converter import Converter, converts
from pyopt.transforms.bufferize.uses import updated_operands

_LARGEST_STORED_SPLAT = 1024
"""In elements. A larger splat is filled in at run time, and takes no room in the object file."""

# New tensors


@converts(tensor.EmptyOp)
def convert_empty(op: tensor.EmptyOp, b: Converter) -> None:
    b.postpone(op.result, lambda: b.allocate(op.result.type, op.dynamic_sizes))


@converts(ub.PoisonOp)
def convert_poison(op: ub.PoisonOp, b: Converter) -> None:
    """Any tensor will do, so the sizes that the type leaves open are 0."""
    type = op.result.type
    ranked = type if isinstance(type, TensorType) else TensorType((0,), element_type(type))
    b.postpone(op.result, lambda: b.with_shape_of(type, b.allocate_sized(ranked, [0] * ranked.rank)))


def _filled(b: Converter, buffer: Value, value: Value) -> Value:
    if linalg.container(value.type):
        with b.each_index(buffer) as indices:
            b.insert(memref.StoreOp(value, buffer, indices))
    else:
        b.insert(linalg.FillOp(value, buffer))
    return buffer


@converts(arith.ConstantOp)
def convert_constant(op: arith.ConstantOp, b: Converter) -> None:
    value, type = op.value, op.result.tensor_type
    splat = value.splat if isinstance(value, DenseElements) and not isinstance(type.element, ComplexType) else None

    def fill() -> Value:
        assert splat is not None
        return _filled(b, b.allocate(type), b(arith.ConstantOp(value=splat, type=type.element)))

    def load() -> Value:
        b.move_to(op)
        return b(memref.GetGlobalOp(global_name=_global_for(op, b), type=buffer_type(type)))

    if splat is not None and type.count > _LARGEST_STORED_SPLAT:
        b.postpone(op.result, fill)
        return
    b.postponed[op.result] = load
    if splat is not None:
        b.recipes[op.result] = fill


def _global_for(op: arith.ConstantOp, b: Converter) -> str:
    key, type = (nearest_table(op), op.value), op.result.tensor_type
    if key[0] is None:
        raise op.error("needs a module around it to hold its elements")
    if key not in b.globals:
        name = f"__constant_{'x'.join(map(str, type.shape))}x{type.element}"
        definition = memref.GlobalOp(
            sym_name="".join(letter if letter.isalnum() else "_" for letter in name),
            sym_visibility="private",
            global_type=buffer_type(type),
            initial_value=op.value,
            constant=True,
            alignment=b.alignment,
            loc=op.loc,
        )
        b.globals[key] = b.conventions.symbols.insert(op, definition)
    return b.globals[key]


@converts(tensor.SplatOp)
def convert_splat(op: tensor.SplatOp, b: Converter) -> None:
    b.finish(op, _filled(b, b.allocate(op.result.type, op.dynamic_sizes), op.input))


@converts(tensor.FromElementsOp)
def convert_from_elements(op: tensor.FromElementsOp, b: Converter) -> None:
    shape = op.result.tensor_type.shape
    buffer = b.allocate(op.result.type)
    numbers = [arith.constant(b, number) for number in range(max(shape, default=0) if op.elements else 0)]
    for position, element in enumerate(op.elements):
        indices: list[Value] = []
        for size in reversed(shape):
            position, number = divmod(position, size)
            indices.insert(0, numbers[number])
        b.insert(memref.StoreOp(element, buffer, indices))
    b.finish(op, buffer)


def _store_computed(b: Converter, body: Block, buffer: Value, indices: Sequence[Value]) -> None:
    (element,) = b.move_body(body, indices)
    b.insert(memref.StoreOp(element, buffer, indices))


@converts(tensor.GenerateOp)
def convert_generate(op: tensor.GenerateOp, b: Converter) -> None:
    b.convert_regions(op)
    buffer = b.allocate(op.result.type, op.dynamic_extents)
    with b.each_index(buffer) as indices:
        _store_computed(b, op.body, buffer, indices)
    b.finish(op, buffer)


def _sum(b: Converter, first: Mixed, second: Mixed) -> Mixed:
    if isinstance(first, int) and isinstance(second, int):
        return first + second
    return simplified(b.folded(arith.AddIOp(arith.as_value(b, first), arith.as_value(b, second))))


def _copy_to(b: Converter, source: Value, target: Value, offsets: Sequence[Mixed]) -> None:
    if 0 not in source.memref_type.shape:
        sizes = memref.sizes_of(b, source)
        b.copy(source, b(memref.SubViewOp.build(target, offsets, sizes, [1] * len(sizes))))


@converts(tensor.PadOp)
def convert_pad(op: tensor.PadOp, b: Converter) -> None:
    b.convert_regions(op)
    source, low = b.buffer(op.source), op.mixed_low
    ends = [_sum(b, start, size) for start, size in zip(low, memref.sizes_of(b, source))]
    buffer = b.allocate_sized(op.result.tensor_type, [_sum(b, end, high) for end, high in zip(ends, op.mixed_high)])
    if (padding := op.constant_padding) is not None:
        _filled(b, buffer, b(padding.op.clone()) if padding.op and padding.block is op.body else padding)
    else:
        with b.each_index(buffer) as indices:
            # The body may be undefined for the elements that are not padding.
            is_border = arith.constant(b, 0, i1)
            for at, start, end in zip(indices, low, ends):
                for predicate, bound in (("slt", start), ("sge", end)):
                    is_outside = b(arith.CmpIOp(at, arith.as_value(b, bound), predicate=predicate))
                    is_border = b.folded(arith.OrIOp(is_border, is_outside))
            b.move_to(b.insert(scf.IfOp.build(is_border)).then_block)
            _store_computed(b, op.body, buffer, indices)
            b.insert(scf.YieldOp())
    _copy_to(b, source, buffer, low)
    b.finish(op, buffer)


@converts(tensor.ConcatOp)
def convert_concat(op: tensor.ConcatOp, b: Converter) -> None:
    parts = b.operands(op)
    starts: list[Mixed] = [0]
    for part in parts:
        starts.append(_sum(b, starts[-1], memref.size_of(b, part, op.dim)))
    sizes = memref.sizes_of(b, parts[0])
    sizes[op.dim] = starts[-1]
    buffer = b.allocate_sized(op.result.tensor_type, sizes)
    for part, start in zip(parts, starts):
        _copy_to(b, part, buffer, [start if dim == op.dim else 0 for dim in range(len(sizes))])
    b.finish(op, buffer)


# Questions and elements


@converts(tensor.DimOp)
def convert_dim(op: tensor.DimOp, b: Converter) -> None:
    if op.known_dim is not None and isinstance(op.source.op, tensor.EmptyOp):
        b.replace(op, arith.as_value(b, op.source.op.mixed_sizes[op.known_dim]))
    else:
        b.replace(op, b.folded(memref.DimOp(b.buffer(op.source), op.index)))


@converts(tensor.RankOp)
def convert_rank(op: tensor.RankOp, b: Converter) -> None:
    b.replace(op, b.folded(memref.RankOp(b.buffer(op.tensor))))


@converts(tensor.ExtractOp)
def convert_extract(op: tensor.ExtractOp, b: Converter) -> None:
    b.replace(op, memref.LoadOp(b.buffer(op.tensor), op.indices))


@converts(tensor.InsertOp)
def convert_insert(op: tensor.InsertOp, b: Converter) -> None:
    buffer = b.operand(op, 1)
    b.insert(memref.StoreOp(op.scalar, buffer, op.indices))
    b.finish(op, buffer)


def _picked_indices(b: Converter, at: Sequence[Value], table: Value, dims: Sequence[int], rank: int) -> list[Value]:
    """Where element `at` of a gather's result, or of a scatter's source, lies in the whole tensor of `rank`."""
    batch = table.memref_type.rank - 1
    row, rest = at[:batch], list(at[batch:])
    if len(rest) == rank:
        rest = [index for dim, index in enumerate(rest) if dim not in dims]
    for column, dim in enumerate(dims):
        rest.insert(dim, as_index(b, b(memref.LoadOp(table, [*row, arith.constant(b, column)]))))
    return rest


@converts(tensor.GatherOp)
def convert_gather(op: tensor.GatherOp, b: Converter) -> None:
    source, table = b.operands(op)
    type, rank = op.result.tensor_type, source.memref_type.rank
    batch = memref.sizes_of(b, table)[:-1]
    sizes = memref.sizes_of(b, source)
    for dim in reversed(op.gather_dims):
        sizes[dim : dim + 1] = [1] if type.rank == len(batch) + rank else []
    buffer = b.allocate_sized(type, batch + sizes)
    with b.each_index(buffer) as at:
        element = b(memref.LoadOp(source, _picked_indices(b, at, table, op.gather_dims, rank)))
        b.insert(memref.StoreOp(element, buffer, at))
    b.finish(op, buffer)


@converts(tensor.ScatterOp)
def convert_scatter(op: tensor.ScatterOp, b: Converter) -> None:
    source, dest, table = b.operands(op)
    with b.each_index(source) as at:
        indices = _picked_indices(b, at, table, op.scatter_dims, dest.memref_type.rank)
        b.insert(memref.StoreOp(b(memref.LoadOp(source, at)), dest, indices))
    b.finish(op, dest)


# Views


@converts(tensor.CastOp)
def convert_cast(op: tensor.CastOp, b: Converter) -> None:
    b.finish(op, b.buffer(op.source))


def _subview(b: Converter, op: TensorSlice, whole: Value) -> Value:
    box = op.box
    return b(memref.SubViewOp.build(whole, *box, memref.subview_type(whole.memref_type, box, op.dropped_dims)))


@converts(tensor.ExtractSliceOp)
def convert_extract_slice(op: tensor.ExtractSliceOp, b: Converter) -> None:
    b.finish(op, _subview(b, op, b.buffer(op.source)))


def insert_slice(op: SliceInsertion, b: Converter, source: Value, dest: Value) -> None:
    if op not in b.plan.in_position:
        b.copy(source, _subview(b, op, dest))


@converts(tensor.InsertSliceOp)
def convert_insert_slice(op: tensor.InsertSliceOp, b: Converter) -> None:
    source, dest = b.operand(op, 0), b.operand(op, 1)
    insert_slice(op, b, source, dest)
    b.finish(op, dest)


@converts(tensor.ExpandShapeOp)
def convert_expand_shape(op: tensor.ExpandShapeOp, b: Converter) -> None:
    source, groups, shape = b.buffer(op.src), op.reassociation, op.result.tensor_type.shape
    sizes = [op.result_size(b, 0, dim) if groups else 1 for dim in range(len(shape))]
    type = memref.ExpandShapeOp.expanded_type(source.memref_type, shape if groups else [1] * len(shape), groups)
    b.finish(op, b(memref.ExpandShapeOp.build(source, groups, sizes, type)))


@converts(tensor.CollapseShapeOp)
def convert_collapse_shape(op: tensor.CollapseShapeOp, b: Converter) -> None:
    source, groups = b.buffer(op.src), op.reassociation
    if not groups:
        source = b.cast(source, source.memref_type.with_shape([1] * source.memref_type.rank))
    if not _merges_without_gaps(source.memref_type, groups):
        source = b.row_major(source)
    b.finish(op, b(memref.CollapseShapeOp.build(source, groups)))


def _merges_without_gaps(type: MemRefType, groups: Sequence[Sequence[int]]) -> bool:
    is_trivial = all(sum(type.shape[dim] != 1 for dim in group) <= 1 for group in groups)
    return memref.CollapseShapeOp.collapsed_type(type, groups, proven=not is_trivial) is not None


@converts(tensor.ReshapeOp)
def convert_reshape(op: tensor.ReshapeOp, b: Converter) -> None:
    source, shape = map(b.row_major, b.operands(op))
    space = memory_space(source.type)
    b.finish(op, b(memref.ReshapeOp(source, shape, type=buffer_type(op.result.type, True, space))))


@converts(arith.SelectOp)
def convert_select(op: arith.SelectOp, b: Converter) -> None:
    condition, *choices = b.operands(op)
    type = common_type([choice.type for choice in choices])
    choices = [b.coerce(choice, type) for choice in choices]
    if not b.options.whole_program:
        b.finish(op, b(arith.SelectOp(condition, *choices)))
        return
    # Each side of a conditional can free the buffer that it does not choose.
    conditional = b.insert(scf.IfOp.build(condition, [type]))
    for region, choice in zip(conditional.regions, choices):
        Builder(region.entry, op.loc).insert(scf.YieldOp([choice]))
    b.finish(op, conditional.result)


# Ops that take buffers as they take tensors


@converts(linalg.StructuredOp, vector.TransferReadOp, vector.TransferWriteOp)
def convert_in_place(op: Operation, b: Converter) -> None:
    b.convert_regions(op)
    operands = b.operands(op)
    for result, at in zip(op.results, updated_operands(op)):
        b.buffers[result] = operands[at]
    op.set_operands(operands)
    if any(map(is_tensor, op.result_types)):
        op.set_result_types([])


@converts(vector.GatherOp)
def convert_vector_gather(op: vector.GatherOp, b: Converter) -> None:
    """Its index vector counts elements in row-major order."""
    op.set_operand(0, b.row_major(b.buffer(op.base)))


@converts(vector.ScatterOp)
def convert_vector_scatter(op: vector.ScatterOp, b: Converter) -> None:
    buffer = b.operand(op, 0)
    dense = b.row_major(buffer)
    for result in op.results:
        b.buffers[result] = buffer
    op.set_operand(0, dense)
    op.set_result_types([])
    if not b.fits(buffer, dense.type):
        b.move_after(op).copy(dense, buffer)
