"""The models of all ops that run one region or repeat one. In a whole program they carry only what can differ."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from pyopt.analysis.control_flow import exits, yields_results
from pyopt.define import RepeatsBody, RunsOneRegion, Sealed
from pyopt.dialects import scf
from pyopt.ir import Block, Operation, Value, is_tensor
from pyopt.ir.values import BlockArgument
from pyopt.transforms.bufferize.analysis import Analysis
from pyopt.transforms.bufferize.buffer_types import BufferTypes
from pyopt.transforms.bufferize.buffers import buffer_type, without_casts
from pyopt.transforms.bufferize.conventions import Conventions
from pyopt.transforms.bufferize.converter import Converter
from pyopt.transforms.bufferize.flow import Passing, entering, is_plain_loop, passed_to, positions
from pyopt.transforms.bufferize.in_place.analysis import OneShotAnalysis
from pyopt.transforms.bufferize.model import bufferizes
from pyopt.transforms.bufferize.sharing import (
    Alias,
    Sharing,
    Use,
    tensor_uses,
)


def _choice_sharing(op: Operation, conventions: Conventions) -> Sharing:
    ends = exits(op)
    return Sharing(
        [Alias(use, op.results[use.at], is_definite=len(ends) == 1) for end in ends for use in tensor_uses(end)]
    )


def _has_own_tensors(op: Operation, forwarded: int = 0) -> bool:
    """Whether a tensor is among its operands or its regions' arguments, apart from the last, which it hands on."""
    lists = [op.operands, *(region.entry.args for region in op.regions if region.blocks)]
    return any(is_tensor(value.type) for values in lists for value in values[: len(values) - forwarded])


@bufferizes(
    RunsOneRegion, Sealed, sharing=_choice_sharing, declines=lambda op: _has_own_tensors(op) or not yields_results(op)
)
def convert_choice(op: Operation, b: Converter) -> None:
    b.convert_regions(op)
    ends = exits(op)
    yielded: list[list[Value]] = [[] for _ in ends]
    results, shared, may_drop = [], {}, b.options.whole_program or op.is_sealed
    for result in op.results:
        values = [b.move_to(end).operand(end, result.index) for end in ends]
        if is_tensor(result.type):
            sources = set(map(without_casts, values) if b.options.whole_program else values)
            if may_drop and len(sources) == 1 and not op.defines(source := sources.pop()):
                shared[result] = source
                continue
            type = b.types.common([value.type for value in values] or [buffer_type(result.type)])
            values = [b.move_to(end).coerce(value, type) for end, value in zip(ends, values)]
            b.buffers[result] = Value(type)
        results.append(b.buffers.get(result, result))
        for operands, value in zip(yielded, values):
            operands.append(value)
    for end, operands in zip(ends, yielded):
        end.set_operands(operands)
    op.set_results(results)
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
            type = b.types.of(value)
            b.buffers[value] = BlockArgument(type, block, 0, value.loc) if block else Value(type)
        received.append(b.buffers.get(value, value))
    return received


def receive_arguments(b: Converter, block: Block, inits: Sequence[Value] = ()) -> None:
    old = block.args
    block.args = receive(b, old, inits, block)
    for at, arg in enumerate(block.args):
        arg.index = at
    b.keep_for_unknown_users(old, block.first or block)


def send(b: Converter, passing: Passing, targets: Sequence[Value], values: Sequence[Value] | None = None) -> None:
    """Passes buffers for the tensors among `targets` that are carried."""
    op, sent = passing.op, []
    b.move_to(op)
    for at, target in enumerate(targets):
        if target not in b.plan.stationary:
            value = b.operand(op, passing.start + at) if values is None else values[at]
            sent.append(b.coerce(value, b.types.of(target)) if is_tensor(target.type) else value)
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


def _loop_sharing(op: RepeatsBody, conventions: Conventions) -> Sharing:
    """The loop counts as writing every init, and each result lies in the buffer of its init or in a new one."""
    (_, args, end), start = _carried(op), entering(op).start
    carried = positions(args, is_tensor)
    aliases = [Alias(Use(op, start + at), op.results[at], provided=[(args[at], end.values[at])]) for at in carried]
    has_a_trip = isinstance(op, scf.ForOp) and op.static_trip_count
    return Sharing(
        aliases, [start + at for at in carried], read_via={start + at: args[at] for at in carried if has_a_trip}
    )


def _copied_yields(op: RepeatsBody, analysis: OneShotAnalysis) -> Iterator[Use]:
    """A trip hands on no buffer from outside or of another argument, and a shared or read-only one only to be read."""
    (_, args, end), sets = _carried(op), analysis.sets
    carried, taken = positions(args, is_tensor), dict[int, int]()
    owners = Counter(id(sets[args[at]]) for at in carried)

    def is_written(at: int) -> bool:
        return any(analysis.is_written_after(value, op) for value in (args[at], op.results[at]))

    for at in carried:
        if not analysis.are_equivalent(args[at], end.values[at]):
            require_new_buffers_allowed(end.op, at, analysis)
        shared = sets[end.values[at]]
        is_inside = shared.born > analysis.graph.timeline.start[op] and owners[id(shared)] == (shared is sets[args[at]])
        holders = {at, taken.get(id(shared), at)}
        is_private = shared.is_writable and len(holders) == 1
        if not is_inside or (not is_private and any(map(is_written, holders))):
            yield Use(end.op, end.start + at)
            continue
        taken[id(shared)] = at
        for holder in holders:
            sets[op.results[holder]].is_writable &= is_private


def require_new_buffers_allowed(end: Operation, at: int, analysis: OneShotAnalysis) -> None:
    if not analysis.options.loops_may_yield_allocs:
        raise end.error(
            f"may pass value #{at} on in another buffer than it came in, which needs allow-return-allocs-from-loops"
        )


def _infer_loop(op: RepeatsBody, types: BufferTypes) -> None:
    _, args, end = _carried(op)
    types.receive(args, entering(op).values)
    types.visit_regions(op)
    types.receive(args, end.values)
    for at in positions(args, is_tensor):
        types.define(op.results[at], types.of(args[at]))


@bufferizes(
    RepeatsBody,
    sharing=_loop_sharing,
    declines=_is_beyond_loop_model,
    copied_exits=_copied_yields,
    infer=_infer_loop,
    place=_place_loop,
    visits_regions=True,
)
def convert_loop(op: RepeatsBody, b: Converter) -> None:
    (body, args, end), start = _carried(op), entering(op)
    inits = init_buffers(b, start)
    send(b, start, args, inits)
    receive_arguments(b, body, inits)
    b.convert_regions(op)
    send(b, end, args)
    op.set_results(receive(b, op.results, inits))
