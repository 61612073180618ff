"""`-flatten-memref`: allocates, loads and stores through memrefs of one dimension."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import affine, arith, memref
from pyopt.dialects.affine.compose import composed_max
from pyopt.dialects.affine.index_math import IndexMath
from pyopt.dialects.common.mixed import dynamic_part, static_part
from pyopt.dialects.common.shaped.layouts import has_identity_layout, with_strides
from pyopt.dialects.common.shaped.slices import Box
from pyopt.ir import DYNAMIC, AffineMap, MemRefType, Mixed, Operation, Type, VectorType
from pyopt.ir.affine import Symbol, as_expr
from pyopt.passes.base import Pass
from pyopt.rewrite import GreedyOptions, Rewriter, apply_greedily, pattern
from pyopt.transforms.memref.accesses import (
    CONTIGUOUS,
    SCALAR,
    TRANSFERS,
    Access,
    ScalarAccess,
    Transfer,
    accessed,
    set_place,
    statement,
)


def _can_flatten(type: Type) -> bool:
    """With a negative stride, elements lie before the offset."""
    found = memref.find_strides(type) if isinstance(type, MemRefType) and type.rank > 1 else None
    return found is not None and all(stride >= 0 or stride == DYNAMIC for stride in found.strides)


def _length(builder: Rewriter, sizes: Sequence[Mixed], strides: Sequence[Mixed]) -> Mixed:
    """How many elements a flat memref needs."""
    pairs = list(zip(static_part(sizes), static_part(strides)))
    if not any(DYNAMIC in pair for pair in pairs):
        last = sum((size - 1) * stride for size, stride in pairs)  # Further only where the dimensions interleave.
        return max(last + 1, *(size * stride for size, stride in pairs)) if all(sizes) else 0
    rank = len(sizes)
    extents = [Symbol(2 * dim) * Symbol(2 * dim + 1) for dim in range(rank)]
    if not builder.match_upstream:  # MLIR's bound is too small for strides that are 0 or interleave.
        extents.append(sum((Symbol(2 * dim) * (Symbol(2 * dim + 1) - 1) for dim in range(rank)), as_expr(1)))
    return composed_max(
        builder, AffineMap(0, 2 * rank, tuple(extents)), [item for pair in zip(strides, sizes) for item in pair]
    )


def _reaches_along_one_row(op: Access) -> bool:
    if isinstance(op, ScalarAccess):
        return True
    type = accessed(op).memref_type
    if not isinstance(op, Transfer):
        return op.vector_type.rank <= 1
    # Where a row ends decides what is padding.
    if op.has_out_of_bounds_dim or not op.permutation_map.is_minor_identity or isinstance(type.element, VectorType):
        return False
    return op.vector_type.rank == 0 or (op.vector_type.rank == 1 and memref.has_unit_inner_stride(type))


@pattern(*SCALAR, *CONTIGUOUS, *TRANSFERS)
def flatten_access(op: Access, rewriter: Rewriter) -> bool:
    """load(m, i, j) -> load(reinterpret_cast(m), i * stride0 + j * stride1)"""
    source = accessed(op)
    if not _can_flatten(source.type) or not _reaches_along_one_row(op):
        return False
    rewriter.move_to(statement(op))
    box: Box = rewriter.insert(memref.ExtractStridedMetadataOp(source)).known_box
    terms = (Symbol(2 * dim) * Symbol(2 * dim + 1) for dim in range(len(box.sizes)))
    operands = [item for pair in zip(op.indices, box.strides) for item in pair]
    position = arith.as_value(rewriter, affine.composed_apply(rewriter, sum(terms, as_expr(0)), operands))
    length = _length(rewriter, box.sizes, box.strides)
    set_place(op, rewriter(memref.ReinterpretCastOp.build(source, box.offsets[0], [length], [1])), [position])
    if isinstance(op, Transfer):
        op.permutation_map = AffineMap.minor_identity(1, op.vector_type.rank)
    return True


@pattern(memref.AllocOp, memref.AllocaOp)
def flatten_allocation(op: memref.Allocation, rewriter: Rewriter) -> bool:
    """alloc() : memref<4x8> -> reinterpret_cast(alloc() : memref<32>)"""
    type, sizes, math = op.memref.memref_type, op.mixed_sizes, IndexMath(rewriter)
    if not _can_flatten(type) or op.symbol_operands:
        return False
    known_strides, offset = memref.strides_and_offset(type)
    strides: Sequence[Mixed] = known_strides
    if has_identity_layout(type):
        strides = [math.product(sizes[dim + 1 :]) if at == DYNAMIC else at for dim, at in enumerate(known_strides)]
        length = math.product(sizes)
    elif type.is_static:
        length = math.add(_length(rewriter, sizes, strides), offset)
    else:
        return False
    flat_type = with_strides(type, static_part([length]), [1], 0)
    flat = op.__class__(dynamic_part([length]), alignment=op.alignment, type=flat_type)
    flat.attrs = op.attrs | flat.attrs
    return rewriter.replace(op, memref.ReinterpretCastOp.build(rewriter(flat), offset, sizes, strides, type))


class FlattenMemRefs(Pass, name="flatten-memref"):
    """Make allocations, loads and stores use memrefs of one dimension, with the strides in their indices."""

    def run(self, op: Operation) -> None:
        options = GreedyOptions(match_upstream=self.settings.match_upstream)
        apply_greedily(op, [flatten_access, flatten_allocation], options)
