"""Drops the dimensions of size 1 from vectors with shape casts, and from the memrefs of transfers with subviews."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from pyopt.define import Elementwise
from pyopt.dialects import arith, memref, scf, vector
from pyopt.dialects.common.shaped.layouts import layout_map, row_major_strides
from pyopt.dialects.common.shaped.slices import Box, without
from pyopt.dialects.vector.shapes import UNIT_DIM
from pyopt.ir import DYNAMIC, Builder, MemRefType, Operation, Type, Value, VectorType
from pyopt.ir.affine_simplify import simplify_expr
from pyopt.rewrite import Rewriter, pattern
from pyopt.transforms.vector.building import maskable_pattern, reshape, transpose
from pyopt.transforms.vector.transfer import Transfer


def _unit_dims(type: Type) -> list[int]:
    return [at for at, dim in enumerate(vector.dims_of(type)) if dim == UNIT_DIM]


def _squeezed(type: VectorType) -> VectorType:
    """One dimension stays if all have size 1."""
    return VectorType.of_dims(without(type.dims, _unit_dims(type)) or type.dims[:1], type.element)


def _can_squeeze(type: Type) -> bool:
    return isinstance(type, VectorType) and _squeezed(type) is not type


def _squeeze(builder: Builder, value: Value) -> Value:
    return reshape(builder, value, _squeezed(value.vector_type))


@pattern(Elementwise)
def squeeze_elementwise(op: Operation, rewriter: Rewriter) -> bool:
    """f(a, b) -> shape_cast(f(shape_cast(a), shape_cast(b)))"""
    if len(op.results) != 1 or op.regions or not all(map(_can_squeeze, (*op.operand_types, op.result.type))):
        return False
    type = op.result.vector_type
    new = op.create([_squeeze(rewriter, value) for value in op.operands], [_squeezed(type)], dict(op.attrs))
    return rewriter.replace(op, reshape(rewriter, rewriter(new), type))


@pattern(vector.TransposeOp)
def squeeze_transpose(op: vector.TransposeOp, rewriter: Rewriter) -> bool:
    """transpose(v) -> shape_cast(transpose(shape_cast(v)))"""
    if not _can_squeeze(op.vector.type):
        return False
    kept = without(range(len(op.permutation)), _unit_dims(op.vector.type))
    order = [kept.index(dim) for dim in op.permutation if dim in kept]
    return rewriter.replace(
        op, reshape(rewriter, transpose(rewriter, _squeeze(rewriter, op.vector), order), op.result.type)
    )


def _retype(rewriter: Rewriter, value: Value, type: Type) -> None:
    """The users of the value get a cast back."""
    cast = rewriter.insert(vector.ShapeCastOp(value, type=value.type))
    rewriter.replace_uses(value, cast.result, lambda user: user is not cast)
    value.type = type


@pattern(scf.ForOp)
def squeeze_carried_vector(op: scf.ForOp, rewriter: Rewriter) -> bool:
    """for iter_args(v) -> shape_cast(for iter_args(shape_cast(v)))"""
    at = next((at for at, type in enumerate(op.result_types) if _can_squeeze(type)), None)
    if at is None:
        return False
    init, end = _squeeze(rewriter, op.init_args[at]), op.body.terminator
    op.set_operand(op.operand_span("init_args")[at], init)
    _retype(rewriter.move_to_start(op.body), op.iter_args[at], init.type)
    end.set_operand(at, _squeeze(rewriter.move_to(end), end.operands[at]))
    _retype(rewriter.move_after(op), op.results[at], init.type)
    return True


def _minor_transfer(op: vector.TransferOp) -> Transfer | None:
    transfer = Transfer.of(op)
    if not transfer.is_on_memref or not transfer.has_same_elements or not op.permutation_map.is_minor_identity:
        return None
    return transfer if memref.is_strided(op.base.memref_type) and 0 not in op.base.memref_type.shape else None


def _simplest_layout(view: MemRefType, source: MemRefType) -> MemRefType:
    """No layout if the view is known to be dense, and else a map, as MLIR writes it."""
    strides, offset = memref.strides_and_offset(view)
    is_dense = offset == 0 and DYNAMIC not in strides and strides == row_major_strides(view.shape)
    map = layout_map(view)
    map = map.with_results([simplify_expr(map.results[0], map.num_dims, map.num_symbols)])
    return MemRefType(view.shape, view.element, None if is_dense or source.layout is None else map, view.memory_space)


def _on_view(builder: Builder, whole: Transfer, dropped: Collection[int], simplify_layout: bool) -> Transfer:
    """The transfer without some dimensions of size 1 of its memref, and of its vector where that runs along them."""
    source = whole.base.memref_type
    box = Box([0] * source.rank, memref.sizes_of(builder, whole.base), [1] * source.rank)
    view_type = memref.subview_type(source, box, dropped)
    view = builder(
        memref.SubViewOp.build(whole.base, *box, _simplest_layout(view_type, source) if simplify_layout else view_type)
    )
    units = [at for at, dim in enumerate(whole.along) if dim in dropped]
    type = VectorType.of_dims(without(whole.type.dims, units), whole.type.element)
    return whole._replace(
        base=view,
        indices=without(whole.indices, dropped),
        type=type,
        along=range(view_type.rank - type.rank, view_type.rank),
        in_bounds=without(whole.in_bounds, units),
        data=whole.data if whole.is_read else reshape(builder, whole.data, type),
    )


def _emit_for(builder: Builder, op: vector.TransferOp, part: Transfer) -> Sequence[Value]:
    """Emits a transfer of the same lanes as `op` in another shape, under its `vector.mask` if it has one."""
    new, masking = part.build(), op.masking_op
    if masking:
        passthru = masking.passthru and reshape(builder, masking.passthru, part.type)
        new = vector.MaskOp.build(new, reshape(builder, masking.mask, part.mask_type), passthru)
    return [reshape(builder, result, op.vector_type) for result in builder.insert(new).results]


@maskable_pattern(vector.TransferOp)
def transfer_on_squeezed_memref(op: vector.TransferOp, rewriter: Rewriter) -> Sequence[Value] | None:
    """transfer(m[0, 0] : 1 x n) -> transfer(subview(m)[0] : n), if the vector runs along all that is left."""
    whole = _minor_transfer(op)
    if whole is None or op.has_out_of_bounds_dim or any(index.constant_int != 0 for index in op.indices):
        return None
    dropped = [dim for dim, size in enumerate(op.base.memref_type.shape) if size == 1]
    units = _unit_dims(whole.type)
    kept = without(whole.along, units)
    if not dropped or kept != without(range(len(op.indices)), dropped) or (op.has_any_mask and not kept):
        return None
    if op.mask:
        maker = op.mask.producer(vector.CreateMaskOp)
        if maker is None or not units or any(maker.sizes[at].constant_int != 1 for at in units):
            return None
        mask = vector.CreateMaskOp(without(maker.sizes, units), type=_squeezed(op.mask.vector_type))
        whole = whole._replace(mask=rewriter(mask))
    whole = whole._replace(indices=[arith.constant(rewriter, 0)] * len(op.indices))
    return _emit_for(rewriter, op, _on_view(rewriter, whole, dropped, simplify_layout=True))


@pattern(vector.TransferOp)
def transfer_without_inner_unit_dims(op: vector.TransferOp, rewriter: Rewriter) -> bool:
    """transfer(m[i, j] : n x 1) -> transfer(subview(m)[i] : n), if the last dimensions are in bounds and dense."""
    whole = _minor_transfer(op)
    if whole is None or op.has_any_mask or whole.type.rank <= 1:
        return False
    type, dropped = op.base.memref_type, []
    strides = memref.strides_and_offset(type).strides
    for dim, size in zip(reversed(whole.base_dims), reversed(whole.type.dims)):
        if (size, type.shape[dim], strides[dim]) != (UNIT_DIM, 1, 1):
            break
        dropped.append(dim)
    if not dropped or not all(whole.in_bounds[-len(dropped) :]):
        return False
    return rewriter.replace(op, _emit_for(rewriter, op, _on_view(rewriter, whole, dropped, simplify_layout=False)))


DROP_UNIT_DIMS = [squeeze_elementwise, squeeze_transpose, squeeze_carried_vector]
