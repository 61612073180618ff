"""The models of the loops that do more than repeat a body."""

from __future__ import annotations

from pyopt.dialects import scf, tensor
from pyopt.dialects.common.structured import set_results
from pyopt.dialects.tensor.slices import SliceInsertion
from pyopt.ir import is_tensor
from pyopt.transforms.bufferize.analysis import Analysis
from pyopt.transforms.bufferize.converter import Converter
from pyopt.transforms.bufferize.flow import Passing, entering, positions
from pyopt.transforms.bufferize.model import bufferizes
from pyopt.transforms.bufferize.models.regions import init_buffers, receive, receive_arguments, send
from pyopt.transforms.bufferize.models.tensor.views import insert_slice
from pyopt.transforms.bufferize.places import Access, Place, Storage, Window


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


def _place_forall(op: scf.ForallOp, analysis: Analysis) -> None:
    analysis.now = analysis.timeline.start[op]
    shared = []
    for arg in op.iter_args:
        place = Place(Storage(is_borrowed=True), analysis.timeline.scopes[op.body].start)
        analysis.now = place.born
        analysis.define(arg, place)
        if not any(isinstance(user, tensor.ParallelInsertSliceOp) and user.dest is arg for user in arg.uses):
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


@bufferizes(scf.WhileOp, place=_place_while, visits_regions=True)
def convert_while(op: scf.WhileOp, b: Converter) -> None:
    before, after, inits = op.before.args, op.after.args, init_buffers(b, entering(op))
    send(b, entering(op), before, inits)
    receive_arguments(b, op.before, inits)
    receive_arguments(b, op.after, inits)
    b.convert_regions(op)
    send(b, Passing(op.before.terminator, 1), after)
    send(b, Passing(op.after.terminator), before)
    set_results(op, receive(b, op.results, inits))


@bufferizes(scf.ForallOp, place=_place_forall, visits_regions=True)
def convert_forall(op: scf.ForallOp, b: Converter) -> None:
    inits = init_buffers(b, Passing(op, op.init_span().start))
    insertions = [each for each in op.combining_ops if isinstance(each, SliceInsertion)]
    op.outputs = []
    receive_arguments(b, op.body, inits)
    b.convert_regions(op)
    b.move_to(op.body.terminator)
    for insertion, source in zip(insertions, [b.operand(insertion, 0) for insertion in insertions]):
        insert_slice(insertion, b, source, b.buffer(insertion.dest))
        insertion.erase()
    set_results(op, receive(b, op.results, inits))
