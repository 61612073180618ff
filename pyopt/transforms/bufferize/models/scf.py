"""The models of the loops that do more than repeat a body."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import filterfalse

from pyopt.dialects import scf, tensor
from pyopt.dialects.scf.loops import trip_count
from pyopt.dialects.tensor.slices import SliceInsertion
from pyopt.ir import Value, is_tensor
from pyopt.transforms.bufferize.analysis import Analysis
from pyopt.transforms.bufferize.buffer_types import BufferTypes
from pyopt.transforms.bufferize.conventions import Conventions
from pyopt.transforms.bufferize.converter import Converter
from pyopt.transforms.bufferize.flow import Passing, entering, positions
from pyopt.transforms.bufferize.in_place.analysis import OneShotAnalysis
from pyopt.transforms.bufferize.model import bufferizes
from pyopt.transforms.bufferize.models.regions import (
    init_buffers,
    receive,
    receive_arguments,
    require_new_buffers_allowed,
    send,
)
from pyopt.transforms.bufferize.models.tensor.views import insert_slice
from pyopt.transforms.bufferize.places import Access, Place, Storage, Window
from pyopt.transforms.bufferize.sharing import (
    Alias,
    Sharing,
    Use,
    in_destinations,
    tensor_uses,
)


def _place_while(op: scf.WhileOp, analysis: Analysis) -> None:
    condition, end = Passing(op.before.terminator, 1), Passing(op.after.terminator)
    analysis.visit_region(op.regions[0], carried=op.before.args)
    sources = {analysis.places[op.before.args[at]]: at for at in positions(op.inits, is_tensor)}
    forwarded = {
        middle: sources.pop(place)
        for middle in positions(condition.values, is_tensor)
        if (place := analysis.place_of(condition.values[middle])) in sources
    }
    analysis.pass_on_from(op.before, condition, forwarded)
    analysis.visit_region(op.regions[1], carried=op.after.args)
    stationary = {
        at: [op.before.args[at], op.after.args[middle], op.results[middle]]
        for middle, at in forwarded.items()
        if analysis.place_of(end.values[at]) is analysis.places[op.after.args[middle]]
    }
    analysis.pass_on_from(op.after, end, stationary)
    analysis.enter_loop(entering(op), stationary)


def _is_inserted_into(arg: Value) -> bool:
    return any(isinstance(user, tensor.ParallelInsertSliceOp) and user.dest is arg for user in arg.uses)


def _place_forall(op: scf.ForallOp, analysis: Analysis) -> None:
    analysis.now = analysis.timeline.start[op]
    shared = []
    for arg in op.iter_args:
        place = Place(Storage(is_borrowed=True), analysis.timeline.scopes[op.body].start)
        analysis.now = place.born
        analysis.define(arg, place)
        if not _is_inserted_into(arg):
            place.storage.pending.append(Access(op, -1, analysis.timeline.end[op], place))
        place.storage.is_written = True
        shared.append(place)
    analysis.visit_region(op.regions[0])
    for insertion in op.combining_ops:
        assert isinstance(insertion, SliceInsertion)
        source = analysis.place_of(insertion.source)
        if source.steps_from(analysis.place_of(insertion.dest).view(Window.of(insertion))) == ():
            analysis.plan.in_position.add(insertion)
        elif any(map(source.overlaps, shared)):
            analysis.copy(insertion, 0)
    inits = Passing(op, op.init_span().start)
    analysis.enter_loop(inits, {at: [arg, op.results[at]] for at, arg in enumerate(op.iter_args)})


def _round_trip(op: scf.WhileOp, at: int) -> list[tuple[Value, Value]] | None:
    """The pairs that are equivalent if the loop keeps a value in one buffer. None if the types rule that out."""
    if at >= min(len(op.inits), len(op.results)) or op.inits[at].type is not op.results[at].type:
        return None
    condition, end = op.before.terminator, op.after.terminator
    return [(op.before.args[at], condition.operands[at + 1]), (op.after.args[at], end.operands[at])]


def _while_sharing(op: scf.WhileOp, conventions: Conventions) -> Sharing:
    carried = positions(op.inits, is_tensor)
    aliases = [Alias(Use(op, at), op.results[at], provided=pairs) for at in carried if (pairs := _round_trip(op, at))]
    return Sharing(aliases, carried)


def _copied_while_exits(op: scf.WhileOp, analysis: OneShotAnalysis) -> Iterator[Use]:
    """The condition copies all that is not kept, so what is yielded matters only if it is written before then."""
    condition, end, sets = op.before.terminator, op.after.terminator, analysis.sets
    kept = set()
    for at in positions(op.results, is_tensor):
        if (pairs := _round_trip(op, at)) and all(analysis.are_equivalent(*pair) for pair in pairs):
            kept.add(at)
        else:
            require_new_buffers_allowed(condition, at, analysis)
            yield Use(condition, at + 1)
    is_written = any(sets[op.before.args[at]].writes for at in positions(op.inits, is_tensor))
    start, stop = analysis.graph.timeline.start[op], analysis.graph.timeline.end[op]
    taken = {id(sets[end.operands[at]]) for at in kept}
    for use in tensor_uses(end):
        shared = sets[use.value]
        is_outside = shared.born <= start
        is_shared = is_outside or not shared.is_writable or id(shared) in taken
        if (
            use.at not in kept
            and is_shared
            and (is_written or (is_outside and shared.is_written_during(start + 1, stop)))
        ):
            yield use
        else:
            taken.add(id(shared))


def _infer_while(op: scf.WhileOp, types: BufferTypes) -> None:
    types.receive(op.before.args, op.inits)
    types.visit_region(op.regions[0])
    for at in positions(op.results, is_tensor):
        for value in (op.after.args[at], op.results[at]):
            types.define(value, types.of(op.before.terminator.operands[at + 1]))
    types.visit_region(op.regions[1])
    types.receive(op.before.args, op.after.terminator.operands)


@bufferizes(
    scf.WhileOp,
    sharing=_while_sharing,
    copied_exits=_copied_while_exits,
    infer=_infer_while,
    place=_place_while,
    visits_regions=True,
)
def convert_while(op: scf.WhileOp, b: Converter) -> None:
    before, after, inits = op.before.args, op.after.args, init_buffers(b, entering(op))
    send(b, entering(op), before, inits)
    receive_arguments(b, op.before, inits)
    receive_arguments(b, op.after, inits)
    b.convert_regions(op)
    send(b, Passing(op.before.terminator, 1), after)
    send(b, Passing(op.after.terminator), before)
    op.set_results(receive(b, op.results, inits))


def _forall_sharing(op: scf.ForallOp, conventions: Conventions) -> Sharing:
    """A shared tensor that nothing is inserted into must come out as it went in."""
    return in_destinations(op, conventions)._replace(read_only=list(filterfalse(_is_inserted_into, op.iter_args)))


def _has_one_thread(op: scf.ForallOp) -> bool:
    return all(trip_count(*bounds) in (0, 1) for bounds in zip(*op.bounds))


def _infer_forall(op: scf.ForallOp, types: BufferTypes) -> None:
    for init, arg, result in zip(op.outputs, op.iter_args, op.results):
        types.define(arg, types.of(init))
        types.define(result, types.of(init))
    types.visit_regions(op)


@bufferizes(
    scf.ForallOp,
    sharing=_forall_sharing,
    runs_once=_has_one_thread,
    infer=_infer_forall,
    place=_place_forall,
    visits_regions=True,
)
def convert_forall(op: scf.ForallOp, b: Converter) -> None:
    inits = init_buffers(b, Passing(op, op.init_span().start))
    insertions = [each for each in op.combining_ops if isinstance(each, SliceInsertion)]
    for values in (op.iter_args, op.results):
        b.plan.stationary.update((value, at) for at, value in enumerate(values))
    op.outputs = []
    receive_arguments(b, op.body, inits)
    b.convert_regions(op)
    b.move_to(op.body.terminator)
    for insertion, source in zip(insertions, [b.operand(insertion, 0) for insertion in insertions]):
        insert_slice(insertion, b, source, b.buffer(insertion.dest))
        insertion.erase()
    op.set_results(receive(b, op.results, inits))
