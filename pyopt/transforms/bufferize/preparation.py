"""Rewrites the ops and branches that have no buffer code of their own into those that do."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.analysis.control_flow import is_join
from pyopt.define import Elementwise
from pyopt.dialects import arith, builtin, cf, linalg, scf, tensor
from pyopt.dialects.common.shaped.casting import cast_to
from pyopt.ir import (
    DYNAMIC,
    AffineMap,
    Block,
    Builder,
    Operation,
    Region,
    TensorType,
    Type,
    UnrankedTensorType,
    Value,
    element_type,
    index,
    is_tensor,
)
from pyopt.ir.dominance import reverse_postorder
from pyopt.ir.types import signless
from pyopt.rewrite import Rewriter, apply_once, pattern
from pyopt.rewrite.regions import erase_unreachable_blocks
from pyopt.transforms.bufferize.flow import positions, split_edges, touches_tensors
from pyopt.transforms.bufferize.options import Options
from pyopt.transforms.linalg.decompose import DECOMPOSITIONS, decompose_softmax
from pyopt.transforms.linalg.elementwise_to_linalg import elementwise_to_generic
from pyopt.transforms.scf.forall_to_for import parallel_to_for


@pattern(Elementwise, tensor.BitcastOp)
def flatten_unranked(op: Operation, rewriter: Rewriter) -> bool:
    """f(unranked) -> reshape(f(reshape(unranked, [count])), shape)"""
    if not any(isinstance(type, UnrankedTensorType) for type in op.operand_types):
        return False
    model = next(value for value in op.operands if isinstance(value.type, UnrankedTensorType))
    rank, zero, one = rewriter(tensor.RankOp(model)), arith.constant(rewriter, 0), arith.constant(rewriter, 1)
    loop = scf.ForOp.build(zero, rank, one, [one, rewriter(tensor.EmptyOp.build([rank], index))])
    inner, (count, shape) = Builder(loop.body), loop.iter_args
    size = inner(tensor.DimOp(model, loop.induction_variable))
    updated = inner(arith.MulIOp(count, size)), inner(tensor.InsertOp(size, shape, [loop.induction_variable]))
    inner.insert(scf.YieldOp(updated))
    count, shape = rewriter.insert(loop).results
    length = rewriter(tensor.FromElementsOp([count], type=TensorType((1,), index)))

    def flat(type: Type) -> Type:
        return TensorType((DYNAMIC,), element_type(type))

    operands = [
        rewriter(tensor.ReshapeOp(value, length, type=flat(value.type))) if is_tensor(value.type) else value
        for value in op.operands
    ]
    results = rewriter.insert(op.create(operands, list(map(flat, op.result_types)), dict(op.attrs))).results
    wholes = [
        rewriter(tensor.ReshapeOp(new, shape, type=UnrankedTensorType(element_type(new.type)))) for new in results
    ]
    return rewriter.replace(op, [cast_to(rewriter, new, old.type) for new, old in zip(wholes, op.results)])


@pattern(builtin.UnrealizedConversionCastOp)
def sign_cast_to_bitcast(op: builtin.UnrealizedConversionCastOp, rewriter: Rewriter) -> bool:
    """cast(tensor<ui8> to tensor<i8>) -> bitcast. The lowerings of tosa leave these."""
    types = (*op.operand_types, *op.result_types)
    if (len(op.operands), len(op.results)) != (1, 1) or not all(map(is_tensor, types)):
        return False
    if types[0] is types[1] or signless(types[0]) is not signless(types[1]):
        return False
    return rewriter.replace(op, tensor.BitcastOp(op.operands[0], type=types[1]))


@pattern(tensor.BitcastOp)
def bitcast_elements(op: tensor.BitcastOp, rewriter: Rewriter) -> bool:
    """bitcast(t) -> generic { bitcast(element) }"""
    source, element = op.source, element_type(op.result.type)

    def retyped(builder: Builder, value: Value, type: Type) -> Value:
        return value if value.type is type else builder(builtin.UnrealizedConversionCastOp([value], types=[type]))

    def compute(builder: Builder, args: Sequence[Value]) -> Value:
        bits = retyped(builder, args[0], signless(args[0].type))
        return retyped(builder, builder(arith.BitcastOp(bits, type=signless(element))), element)

    rank = source.tensor_type.rank
    empty = rewriter(tensor.EmptyOp.build(tensor.sizes_of(rewriter, source), element))
    generic = linalg.GenericOp.build(
        [source], [empty], [AffineMap.identity(rank)] * 2, [linalg.PARALLEL] * rank, compute
    )
    return rewriter.replace(op, cast_to(rewriter, rewriter(generic), op.result.type))


@pattern(scf.ParallelOp)
def reduce_tensors_in_order(op: scf.ParallelOp, rewriter: Rewriter) -> bool:
    """parallel { reduce(tensors) } -> for { combine(tensors) }"""
    if not positions(op.results, is_tensor):
        return False
    parallel_to_for(op, rewriter)
    return True


PREPARATIONS = [*DECOMPOSITIONS, sign_cast_to_bitcast, flatten_unranked, bitcast_elements, reduce_tensors_in_order]


@pattern(Elementwise)
def arithmetic_to_generic(op: Operation, rewriter: Rewriter) -> bool:
    """As `elementwise_to_generic`, but a choice between two whole tensors becomes one between their buffers."""
    is_choice = isinstance(op, arith.SelectOp) and not is_tensor(op.operands[0].type)
    return not is_choice and elementwise_to_generic.function(op, rewriter)


@pattern(arith.IndexCastOp)
def index_cast_to_generic(op: Operation, rewriter: Rewriter) -> bool:
    return flatten_unranked.function(op, rewriter) or elementwise_to_generic.function(op, rewriter)


def prepare_unknown_ops(root: Operation, options: Options) -> None:
    """Rewrites what MLIR's pass would refuse, or would leave in a form that cannot be lowered."""
    if not options.is_partial:
        apply_once(root, [*(rule for rule in PREPARATIONS if rule is not decompose_softmax), arithmetic_to_generic])
    elif all(map(options.allows, ("arith", "linalg", "tensor"))):
        apply_once(root, [index_cast_to_generic])


def erase_unreachable_tensors(root: Operation) -> None:
    """Nothing says which buffers the arguments of a block get that no branch leads to."""
    for region in [region for op in root.walk() for region in op.regions if len(region.blocks) > 1]:
        reached = set(reverse_postorder(region))
        others = [block for block in region.blocks if block not in reached]
        ops = (op for block in others for outer in block for op in outer.walk())
        if any(positions(block.args, is_tensor) for block in others) or any(map(touches_tensors, ops)):
            erase_unreachable_blocks(region, Rewriter())


def prepare(root: Operation) -> dict[Region, list[Block]]:
    """Leaves `cf.br` to a join as the only branch that passes tensors. Gives the blocks that it put on edges."""
    apply_once(root, [*PREPARATIONS, arithmetic_to_generic])
    edges = {}
    for region in [region for op in root.walk() for region in op.regions if len(region.blocks) > 1]:
        erase_unreachable_blocks(region, Rewriter())
        edges[region] = split_edges(region, lambda block: bool(positions(block.args, is_tensor)))
        for block in region.blocks[1:]:
            if not is_join(block) and isinstance(branch := next(iter(block.uses)), cf.BranchOp):
                _forward_tensors(branch)
    return edges


def _forward_tensors(branch: cf.BranchOp) -> None:
    """The tensor arguments of a block that only this branch leads to are the tensors that it passes."""
    tensors = positions(branch.operands, is_tensor)
    for at in tensors:
        branch.dest.args[at].replace_uses(branch.operands[at])
    branch.dest.erase_arguments(tensors)
    branch.set_operands([value for value in branch.operands if not is_tensor(value.type)])
