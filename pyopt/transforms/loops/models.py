"""How the ops of each dialect describe themselves to `analysis/polyhedral`."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod

from pyopt.analysis.polyhedral.models import (
    DEFINITIONS,
    DOMAINS,
    TOUCHES,
    VIEWS,
    Condition,
    Counting,
    Definition,
    Formula,
    Touch,
)
from pyopt.dialects import affine, arith, memref, scf, tensor, vector
from pyopt.dialects.affine.indexing import ExtremumOp, MapOp
from pyopt.dialects.affine.memory import ReadOp, WriteOp
from pyopt.dialects.common.mixed import known
from pyopt.dialects.vector.transfers import TransferOp, extents
from pyopt.ir import (
    DYNAMIC,
    READ,
    WRITE,
    AffineExpr,
    AffineMap,
    Block,
    MemRefType,
    Mixed,
    Operation,
    Value,
    VectorType,
    index,
    is_memref,
)
from pyopt.ir.affine import Const, Dim, Symbol


def _listed(items: Sequence[Mixed]) -> Formula:
    return AffineMap.identity(len(items)), items


def _joined(digits: Sequence[AffineExpr], inner_sizes: Sequence[int]) -> AffineExpr:
    return sum((digit * prod(inner_sizes[at:]) for at, digit in enumerate(digits)), Const(0))


def _digit(whole: AffineExpr, inner_sizes: Sequence[int], at: int) -> AffineExpr:
    """`inner_sizes` are those of all digits but the first."""
    shifted = whole // prod(inner_sizes[at:])
    return shifted % inner_sizes[at - 1] if at else shifted


def _positive(sizes: Sequence[Mixed]) -> list[int] | None:
    numbers = [number for number in map(known, sizes) if number is not None and number > 0]
    return numbers if len(numbers) == len(sizes) else None


# Indices

_ARITHMETIC: dict[type, AffineExpr] = {
    arith.AddIOp: Dim(0) + Dim(1),
    arith.SubIOp: Dim(0) - Dim(1),
    arith.MulIOp: Dim(0) * Dim(1),
    arith.FloorDivSIOp: Dim(0) // Dim(1),
    arith.CeilDivSIOp: Dim(0).ceildiv(Dim(1)),
}


@DEFINITIONS.register(*_ARITHMETIC)
def arithmetic(op: Operation, value: Value) -> Definition:
    return Definition((AffineMap(2, 0, (_ARITHMETIC[type(op)],)), op.operands))


@DEFINITIONS.register(arith.MinSIOp, arith.MaxSIOp)
def signed_extremum(op: Operation, value: Value) -> Definition:
    return Definition(_listed(op.operands), "min" if isinstance(op, arith.MinSIOp) else "max")


@DEFINITIONS.register(MapOp)
def applied_map(op: MapOp, value: Value) -> Definition:
    return Definition(op.applied, "max" if isinstance(op, ExtremumOp) and not op.is_min else "min")


@DEFINITIONS.register(affine.AffineDelinearizeIndexOp)
def delinearized(op: affine.AffineDelinearizeIndexOp, value: Value) -> Definition | None:
    if (sizes := _positive(op.effective_basis)) is None:
        return None
    return Definition((AffineMap(1, 0, (_digit(Dim(0), sizes, value.index),)), [op.linear_index]))


@DEFINITIONS.register(affine.AffineLinearizeIndexOp)
def linearized(op: affine.AffineLinearizeIndexOp, value: Value) -> Definition | None:
    if (sizes := _positive(op.effective_basis)) is None:
        return None
    digits = AffineMap.identity(len(op.multi_index))
    return Definition((digits.with_results([_joined(digits.results, sizes)]), op.multi_index))


# Loops and conditionals


@DOMAINS.register(affine.AffineForOp)
def affine_for(op: affine.AffineForOp, block: Block) -> list[Counting]:
    return [Counting(op.induction_variable, op.lower_bound, op.upper_bound, op.step)]


@DOMAINS.register(affine.AffineParallelOp)
def affine_parallel(op: affine.AffineParallelOp, block: Block) -> list[Counting]:
    return list(map(Counting, block.args, op.lower_bounds, op.upper_bounds, op.steps))


@DOMAINS.register(affine.AffineIfOp)
def affine_if(op: affine.AffineIfOp, block: Block) -> Condition:
    return Condition(op.condition, op.operands, block is op.then_block)


@DOMAINS.register(scf.ForOp)
def scf_for(op: scf.ForOp, block: Block) -> list[Counting] | None:
    if op.unsigned_cmp or op.step.type is not index:
        return None
    return [Counting(op.induction_variable, _listed([op.lower_bound]), _listed([op.upper_bound]), op.step)]


@DOMAINS.register(scf.ParallelOp, scf.ForallOp)
def scf_parallel(op: scf.ParallelOp | scf.ForallOp, block: Block) -> list[Counting]:
    loops = zip(op.induction_variables(), *op.bounds)
    return [Counting(counter, _listed([start]), _listed([end]), step) for counter, start, end, step in loops]


# Accesses


def _contiguous(kind: str, base: Value, subscripts: Formula, data: Value, is_certain: bool = True) -> list[Touch]:
    type = base.memref_type
    if data.type is type.element:
        return [Touch(kind, base, subscripts, (), is_certain)]
    lanes = data.type
    if not isinstance(lanes, VectorType) or lanes.is_scalable or isinstance(type.element, VectorType):
        return [Touch(kind, base, None)]
    return [
        Touch(kind, base, subscripts, lanes.shape, is_certain) if lanes.rank <= type.rank else Touch(kind, base, None)
    ]


@TOUCHES.register(ReadOp)
def affine_load(op: ReadOp) -> list[Touch]:
    return _contiguous(READ, *op.access, op.result)


@TOUCHES.register(WriteOp)
def affine_store(op: WriteOp) -> list[Touch]:
    return _contiguous(WRITE, *op.access, op.value)


@TOUCHES.register(affine.AffinePrefetchOp, memref.PrefetchOp, tensor.ParallelInsertSliceOp)
def no_memory(op: Operation) -> list[Touch]:
    return []


@TOUCHES.register(affine.AffineDmaWaitOp, memref.DmaWaitOp)
def end_of_transfer(op: Operation) -> list[Touch] | None:
    """A transfer may go on until here, so this does again what each one with the same tag does."""
    tag = op.operands[0]
    starts = [user for user in tag.uses if isinstance(user, affine.AffineDmaStartOp | memref.DmaStartOp)]
    effects = [(WRITE, tag), *(effect for start in starts for effect in start.effects())]
    return [Touch(kind, value, None) for kind, value in dict.fromkeys(effects) if value] if starts else None


@TOUCHES.register(memref.LoadOp)
def load(op: memref.LoadOp) -> list[Touch]:
    return [Touch(READ, op.memref, _listed(op.indices))]


@TOUCHES.register(memref.StoreOp)
def store(op: memref.StoreOp) -> list[Touch]:
    return [Touch(WRITE, op.memref, _listed(op.indices))]


@TOUCHES.register(memref.AtomicRMWOp, memref.GenericAtomicRMWOp)
def update(op: memref.AtomicRMWOp | memref.GenericAtomicRMWOp) -> list[Touch]:
    return [Touch(kind, op.memref, _listed(op.indices)) for kind in (READ, WRITE)]


@TOUCHES.register(vector.LoadOp, vector.MaskedLoadOp)
def vector_load(op: vector.LoadOp | vector.MaskedLoadOp) -> list[Touch]:
    return _contiguous(READ, op.base, _listed(op.indices), op.result, isinstance(op, vector.LoadOp))


@TOUCHES.register(vector.StoreOp, vector.MaskedStoreOp)
def vector_store(op: vector.StoreOp | vector.MaskedStoreOp) -> list[Touch]:
    return _contiguous(WRITE, op.base, _listed(op.indices), op.value_to_store, isinstance(op, vector.StoreOp))


@TOUCHES.register(vector.TransferReadOp, vector.TransferWriteOp)
def transfer(op: TransferOp) -> list[Touch] | None:
    if not is_memref(op.base.type) or op.vector_type.is_scalable:
        return None
    sizes = [size for size, _ in extents(op)]
    kind = READ if isinstance(op, vector.TransferReadOp) else WRITE
    return [Touch(kind, op.base, _listed(op.indices), sizes, not (op.has_any_mask or op.has_out_of_bounds_dim))]


# Views


@VIEWS.register(memref.CastOp, memref.MemorySpaceCastOp, memref.AssumeAlignmentOp)
def same_subscripts(op: Operation) -> Formula | None:
    source, view = op.operands[0].type, op.result.type
    is_ranked = isinstance(source, MemRefType) and isinstance(view, MemRefType)
    return (AffineMap.identity(op.result.memref_type.rank), ()) if is_ranked else None


@VIEWS.register(memref.SubViewOp)
def subview(op: memref.SubViewOp) -> Formula | None:
    if (strides := _positive(op.mixed_strides)) is None:
        return None
    rank, dropped = op.result.memref_type.rank, op.dropped_dims
    dims = map(Dim, range(rank))
    results = [Symbol(at) + (0 if at in dropped else next(dims) * stride) for at, stride in enumerate(strides)]
    return AffineMap(rank, len(strides), tuple(results)), op.mixed_offsets


@VIEWS.register(memref.TransposeOp)
def transposed(op: memref.TransposeOp) -> Formula | None:
    inverse = op.permutation.inverse_permutation()
    return (inverse, ()) if inverse else None


def _inner_sizes(expanded: Value, groups: Sequence[Sequence[int]]) -> list[list[int]] | None:
    shape = expanded.memref_type.shape
    sizes = [[shape[dim] for dim in group[1:]] for group in groups]
    return None if not groups or any(size in (0, DYNAMIC) for each in sizes for size in each) else sizes


@VIEWS.register(memref.ExpandShapeOp)
def expanded(op: memref.ExpandShapeOp) -> Formula | None:
    if (sizes := _inner_sizes(op.result, op.reassociation)) is None:
        return None
    results = [_joined(list(map(Dim, group)), each) for group, each in zip(op.reassociation, sizes)]
    return AffineMap(op.result.memref_type.rank, 0, tuple(results)), ()


@VIEWS.register(memref.CollapseShapeOp)
def collapsed(op: memref.CollapseShapeOp) -> Formula | None:
    if (sizes := _inner_sizes(op.src, op.reassociation)) is None:
        return None
    results = [_digit(Dim(dim), each, at) for dim, each in enumerate(sizes) for at in range(len(each) + 1)]
    return AffineMap(len(sizes), 0, tuple(results)), ()
