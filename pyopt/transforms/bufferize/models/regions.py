"""The models of all ops that run one region or repeat one. They carry only the buffers that can differ."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.analysis.control_flow import exits, yields_results
from pyopt.define import RepeatsBody, RunsOneRegion, Sealed
from pyopt.dialects.common.structured import set_results
from pyopt.ir import Block, Operation, Value, is_tensor
from pyopt.ir.values import BlockArgument
from pyopt.transforms.bufferize.analysis import Analysis
from pyopt.transforms.bufferize.buffers import buffer_type, common_type, without_casts
from pyopt.transforms.bufferize.converter import Converter
from pyopt.transforms.bufferize.flow import Passing, entering, is_plain_loop, passed_to, positions
from pyopt.transforms.bufferize.model import bufferizes
from pyopt.transforms.bufferize.places import Place


def _place_choice(op: Operation, analysis: Analysis) -> None:
    for at in positions(op.results, is_tensor):
        yielded = [analysis.place_of(end.operands[at]) for end in exits(op)]
        analysis.define(op.results[at], Place.any_of(yielded or [analysis.fresh()]))


def _has_own_tensors(op: Operation, forwarded: int = 0) -> bool:
    """Whether a tensor is among its operands or its regions' arguments, apart from the last, which it hands on."""
    lists = [op.operands, *(region.entry.args for region in op.regions if region.blocks)]
    return any(is_tensor(value.type) for values in lists for value in values[: len(values) - forwarded])


@bufferizes(
    RunsOneRegion, Sealed, place=_place_choice, declines=lambda op: _has_own_tensors(op) or not yields_results(op)
)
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


def receive(b: Converter, values: Sequence[Value], inits: Sequence[Value], block: Block | None = None) -> list[Value]:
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


def receive_arguments(b: Converter, block: Block, inits: Sequence[Value] = ()) -> None:
    block.args = receive(b, block.args, inits, block)
    for at, arg in enumerate(block.args):
        arg.index = at


def send(b: Converter, passing: Passing, targets: Sequence[Value], values: Sequence[Value] | None = None) -> None:
    """Passes row-major buffers for the tensors among `targets` that are carried."""
    op, sent = passing.op, []
    b.move_to(op)
    for at, target in enumerate(targets):
        if target not in b.plan.stationary:
            value = b.operand(op, passing.start + at) if values is None else values[at]
            sent.append(b.coerce(value, buffer_type(target.type)) if is_tensor(target.type) else value)
    passing.set_values(sent)


def init_buffers(b: Converter, inits: Passing) -> list[Value]:
    return [b.operand(inits.op, inits.start + at) for at in range(len(inits.values))]


def _carried(op: RepeatsBody) -> tuple[Block, Sequence[Value], Passing]:
    """The body, its carried arguments, and what it hands to the next trip."""
    region = op.regions[0]
    return region.entry, op.successor_inputs(region), passed_to(op, region.entry.terminator, region)


def _place_loop(op: RepeatsBody, analysis: Analysis) -> None:
    body, args, end = _carried(op)
    analysis.visit_region(op.regions[0], carried=args)
    stationary = {
        at: [args[at], op.results[at]]
        for at in positions(args, is_tensor)
        if analysis.place_of(end.values[at]) is analysis.places[args[at]]
    }
    analysis.pass_on_from(body, end, stationary)
    analysis.enter_loop(entering(op), stationary)


def _is_beyond_loop_model(op: RepeatsBody) -> bool:
    return not is_plain_loop(op) or _has_own_tensors(op, len(op.results))


@bufferizes(RepeatsBody, place=_place_loop, visits_regions=True, declines=_is_beyond_loop_model)
def convert_loop(op: RepeatsBody, b: Converter) -> None:
    (body, args, end), start = _carried(op), entering(op)
    inits = init_buffers(b, start)
    send(b, start, args, inits)
    receive_arguments(b, body, inits)
    b.convert_regions(op)
    send(b, end, args)
    set_results(op, receive(b, op.results, inits))
