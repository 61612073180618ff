"""Patterns that gather the vector ops of a sum of products into one `vector.contract` or `vector.outerproduct`."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import arith, vector
from pyopt.dialects.linalg.primitives import inverse
from pyopt.ir import AffineMap, Value, VectorType
from pyopt.rewrite import Rewriter, pattern
from pyopt.transforms.vector.building import reshape, under_mask


@pattern(vector.MultiDimReductionOp)
def sum_of_products(op: vector.MultiDimReductionOp, rewriter: Rewriter) -> bool:
    """multi_reduction<add>(a * b, acc) -> contract(a, b, acc)"""
    product = op.source.op
    if op.kind != "add" or not isinstance(product, arith.MulFOp | arith.MulIOp) or not op.reduction_dims:
        return False
    whole = AffineMap.identity(op.source.vector_type.rank)
    iterators = ["reduction" if dim in op.reduction_dims else "parallel" for dim in range(whole.num_dims)]
    maps = [whole, whole, whole.drop_results(op.reduction_dims)]
    return rewriter.replace(
        op, vector.ContractionOp.build(product.operands[0], product.operands[1], op.acc, maps, iterators)
    )


def _rebuilt(
    op: vector.ContractionOp, factors: Sequence[Value], maps: Sequence[AffineMap], kept: Sequence[int]
) -> vector.ContractionOp:
    """With other factors, and only the loops in `kept`."""
    dropped = [loop for loop in range(len(op.iterator_types)) if loop not in kept]
    maps = [map.project_dims(dropped) for map in maps]
    iterators = [op.iterator_types[loop] for loop in kept]
    return op.build(factors[0], factors[1], op.acc, maps, iterators, op.kind)


@pattern(vector.ContractionOp)
def contract_of_transpose(op: vector.ContractionOp, rewriter: Rewriter) -> bool:
    """contract(transpose(a), b) -> contract(a, b), with a permuted map."""
    factors, maps = [op.lhs, op.rhs], list(op.indexing_maps)
    for at, factor in enumerate(factors):
        if transpose := factor.producer(vector.TransposeOp):
            factors[at] = transpose.vector
            maps[at] = maps[at].with_results(maps[at].results[dim] for dim in inverse(transpose.permutation))
    return factors != [op.lhs, op.rhs] and rewriter.replace(op, _rebuilt(op, factors, maps, range(maps[0].num_dims)))


@pattern(vector.ContractionOp)
def contract_of_broadcast(op: vector.ContractionOp, rewriter: Rewriter) -> bool:
    """contract(broadcast(a), b) -> contract(a, b), with a map that lacks the new dimensions."""
    factors, maps = [op.lhs, op.rhs], list(op.indexing_maps)
    reductions = {loop for loop, kind in enumerate(op.iterator_types) if kind == "reduction"}
    for at, factor in enumerate(factors):
        broadcast = factor.producer(vector.BroadcastOp)
        if broadcast is None or not isinstance(broadcast.source.type, VectorType) or broadcast.stretched_dims:
            continue
        added = factor.vector_type.rank - broadcast.source.type.rank
        repeats = any(loop in reductions and op.loop_dims[loop] != (1, False) for loop in op.operand_loops[at][:added])
        if added and broadcast.source.type.rank and not repeats:
            factors[at], maps[at] = broadcast.source, maps[at].drop_results(range(added))
    loops = set(range(maps[0].num_dims))
    unused = maps[0].unused_dims & maps[1].unused_dims
    has_shared_reduction = reductions - maps[0].unused_dims - maps[1].unused_dims
    if factors == [op.lhs, op.rhs] or not has_shared_reduction or unused - reductions:
        return False
    new = _rebuilt(op, factors, maps, sorted(loops - unused))
    if not (unused and op.region_mask):
        return rewriter.replace(op, new)
    mask = reshape(rewriter.move_to(op.root), op.region_mask, new.expected_mask_type())
    return rewriter.replace(op.root, under_mask(rewriter, new, mask))


@pattern(vector.TransposeOp)
def transpose_of_contract(op: vector.TransposeOp, rewriter: Rewriter) -> bool:
    """transpose(contract(a, b, transpose(acc))) -> contract(a, b, acc), when the transposes undo each other."""
    contract = op.vector.producer(vector.ContractionOp)
    first = contract.acc.producer(vector.TransposeOp) if contract and op.vector.has_one_use else None
    if contract is None or first is None or inverse(first.permutation) != list(op.permutation):
        return False
    *maps, map = contract.indexing_maps
    maps.append(map.with_results(map.results[dim] for dim in op.permutation))
    new = contract.build(contract.lhs, contract.rhs, first.vector, maps, contract.iterator_types, contract.kind)
    return rewriter.replace(op, new)


@pattern(vector.ContractionOp)
def contract_of_extensions(op: vector.ContractionOp, rewriter: Rewriter) -> bool:
    """contract(ext(a), ext(b)) -> contract(a, b), since a contraction widens its factors, as signed numbers."""
    lhs, rhs = op.lhs.op, op.rhs.op
    if not isinstance(lhs, arith.ExtFOp | arith.ExtSIOp) or not isinstance(rhs, type(lhs)):
        return False
    factors = [lhs.operands[0], rhs.operands[0]]
    if factors[0].vector_type.element is not factors[1].vector_type.element:
        return False
    return rewriter.replace(op, _rebuilt(op, factors, op.indexing_maps, range(len(op.iterator_types))))


def _repeated_row(value: Value) -> Value | None:
    broadcast = value.producer(vector.BroadcastOp)
    is_row = broadcast and len(vector.dims_of(broadcast.source.type)) == 1 and not broadcast.stretched_dims
    return broadcast.source if broadcast and is_row else None


@pattern(arith.MulFOp, arith.MulIOp)
def product_to_outerproduct(op: arith.MulFOp | arith.MulIOp, rewriter: Rewriter) -> bool:
    """transpose(broadcast(a)) * broadcast(b) -> outerproduct(a, b)"""
    for columns, rows in (op.operands, op.operands[::-1]):
        turned = columns.producer(vector.TransposeOp)
        lhs = _repeated_row(turned.vector) if turned and turned.permutation == (1, 0) else None
        if lhs and (rhs := _repeated_row(rows)) and lhs.vector_type.is_scalable <= rhs.vector_type.is_scalable:
            return rewriter.replace(op, vector.OuterProductOp(lhs, rhs))
    return False


REDUCTION_TO_CONTRACT = [sum_of_products, contract_of_broadcast, contract_of_transpose, transpose_of_contract]
