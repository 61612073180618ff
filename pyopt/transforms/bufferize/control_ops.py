"""The buffer code for loops, conditionals and branches. They carry only the buffers that can differ."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import cf, memref, scf, tensor, vector
from pyopt.dialects.common.structured import Conditional, CountedLoop, set_results
from pyopt.dialects.tensor.slices import SliceInsertion
from pyopt.ir import Block, Operation, Value, is_tensor
from pyopt.ir.values import BlockArgument
from pyopt.transforms.bufferize.buffers import buffer_type, common_type, without_casts
from pyopt.transforms.bufferize.converter import Converter, converts
from pyopt.transforms.bufferize.flow import Passing, entering, exits, positions
from pyopt.transforms.bufferize.tensor_ops import insert_slice


@converts(Conditional, scf.IndexSwitchOp, scf.ExecuteRegionOp, memref.AllocaScopeOp, vector.MaskOp)
def convert_choice(op: Operation, b: Converter) -> None:
    b.convert_regions(op)
    ends = exits(op)
    yielded: list[list[Value]] = [[] for _ in ends]
    results, shared = [], {}
    for result in op.results:
        values = [b.move_to(end).operand(end, result.index) for end in ends]
        if is_tensor(result.type):
            sources = set(map(without_casts, values))
            if len(sources) == 1 and not op.defines(source := sources.pop()):
                shared[result] = source
                continue
            type = common_type([value.type for value in values] or [buffer_type(result.type)])
            values = [b.move_to(end).coerce(value, type) for end, value in zip(ends, values)]
            b.buffers[result] = Value(type)
        results.append(b.buffers.get(result, result))
        for operands, value in zip(yielded, values):
            operands.append(value)
    for end, operands in zip(ends, yielded):
        end.set_operands(operands)
    set_results(op, results)
    for result, buffer in shared.items():
        b.move_after(op).define(result, buffer)


def _receive(b: Converter, values: Sequence[Value], inits: Sequence[Value], block: Block | None = None) -> list[Value]:
    """What stands for a block's arguments or a loop's results, without those that stay in an init's buffer."""
    received = []
    for value in values:
        if value in b.plan.stationary:
            b.buffers[value] = inits[b.plan.stationary[value]]
            continue
        if is_tensor(value.type):
            type = buffer_type(value.type)
            b.buffers[value] = BlockArgument(type, block, 0, value.loc) if block else Value(type)
        received.append(b.buffers.get(value, value))
    return received


def _receive_arguments(b: Converter, block: Block, inits: Sequence[Value] = ()) -> None:
    block.args = _receive(b, block.args, inits, block)
    for at, arg in enumerate(block.args):
        arg.index = at


def _send(b: Converter, passing: Passing, targets: Sequence[Value], values: Sequence[Value] | None = None) -> None:
    """Passes row-major buffers for the tensors among `targets` that are carried."""
    op, sent = passing.op, []
    b.move_to(op)
    for at, target in enumerate(targets):
        if target not in b.plan.stationary:
            value = b.operand(op, passing.start + at) if values is None else values[at]
            sent.append(b.coerce(value, buffer_type(target.type)) if is_tensor(target.type) else value)
    passing.set_values(sent)


def _init_buffers(b: Converter, inits: Passing) -> list[Value]:
    return [b.operand(inits.op, inits.start + at) for at in range(len(inits.values))]


@converts(CountedLoop)
def convert_counted_loop(op: CountedLoop, b: Converter) -> None:
    args, inits = op.iter_args, _init_buffers(b, entering(op))
    _send(b, entering(op), args, inits)
    _receive_arguments(b, op.loop_body, inits)
    b.convert_regions(op)
    _send(b, Passing(op.loop_body.terminator), args)
    set_results(op, _receive(b, op.results, inits))


@converts(scf.WhileOp)
def convert_while(op: scf.WhileOp, b: Converter) -> None:
    before, after, inits = op.before.args, op.after.args, _init_buffers(b, entering(op))
    _send(b, entering(op), before, inits)
    _receive_arguments(b, op.before, inits)
    _receive_arguments(b, op.after, inits)
    b.convert_regions(op)
    _send(b, Passing(op.before.terminator, 1), after)
    _send(b, Passing(op.after.terminator), before)
    set_results(op, _receive(b, op.results, inits))


@converts(tensor.ParallelInsertSliceOp)
def leave_to_forall(op: tensor.ParallelInsertSliceOp, b: Converter) -> None:
    """All sources must be safe before the first is written, so `convert_forall` takes these together."""


@converts(scf.ForallOp)
def convert_forall(op: scf.ForallOp, b: Converter) -> None:
    inits = _init_buffers(b, Passing(op, op.init_span().start))
    insertions = [each for each in op.combining_ops if isinstance(each, SliceInsertion)]
    op.outputs = []
    _receive_arguments(b, op.body, inits)
    b.convert_regions(op)
    b.move_to(op.body.terminator)
    for insertion, source in zip(insertions, [b.operand(insertion, 0) for insertion in insertions]):
        insert_slice(insertion, b, source, b.buffer(insertion.dest))
        insertion.erase()
    set_results(op, _receive(b, op.results, inits))


@converts(cf.BranchOp)
def convert_branch(op: cf.BranchOp, b: Converter) -> None:
    """The first branch to a block changes its arguments."""
    targets = [Value(type) for type in op.operand_types]
    if positions(op.dest.args, is_tensor):
        _receive_arguments(b, op.dest)
    _send(b, Passing(op), targets)
