"""Sort and top-k on memrefs, as loops."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import arith, memref, scf
from pyopt.dialects.arith import index_math
from pyopt.dialects.scf.building import Carried, count_to, enter_loops, for_loop, when
from pyopt.dialects.tm_tensor import SortOp, TopkOp
from pyopt.ir import Builder, Mixed, Value, i32, index
from pyopt.rewrite import Rewriter, pattern


class _Lines:
    """Loops over the lines of some memrefs along one dimension. The builder is left inside them."""

    def __init__(self, builder: Builder, buffer: Value, dimension: int) -> None:
        others = [memref.size_of(builder, buffer, dim) for dim in range(buffer.shaped_type.rank) if dim != dimension]
        self.builder, self.dimension = builder, dimension
        self.point = [loop.induction_variable for loop in enter_loops(builder, others)]

    def _indices(self, at: Value) -> list[Value]:
        return [*self.point[: self.dimension], at, *self.point[self.dimension :]]

    def load(self, buffers: Sequence[Value], at: Value) -> list[Value]:
        return _load(self.builder, buffers, self._indices(at))

    def store(self, values: Sequence[Value], buffers: Sequence[Value], at: Value) -> Carried:
        return _store(self.builder, values, buffers, self._indices(at))


def _load(b: Builder, buffers: Sequence[Value], indices: Sequence[Value]) -> list[Value]:
    return [b(memref.LoadOp(buffer, indices)) for buffer in buffers]


def _store(b: Builder, values: Sequence[Value], buffers: Sequence[Value], indices: Sequence[Value]) -> Carried:
    for value, buffer in zip(values, buffers):
        b.insert(memref.StoreOp(value, buffer, indices))
    return ()


def _select(b: Builder, condition: Value, firsts: Sequence[Value], seconds: Sequence[Value]) -> list[Value]:
    return [b(arith.SelectOp(condition, first, second)) for first, second in zip(firsts, seconds)]


def _comes_first(b: Builder, op: SortOp, first: Sequence[Value], second: Sequence[Value]) -> Value:
    """Asks both ways round, so that a tie gives false whether the body is strict or not."""
    (forward,), (backward,) = (
        b.clone_body(op.body, [value for pair in zip(*order) for value in pair])
        for order in ((first, second), (second, first))
    )
    return b(arith.CmpIOp(forward, backward, predicate="ugt"))


def _merge_runs(b: Builder, op: SortOp, scratch: Sequence[Value], length: Mixed, width: Value, row: Value) -> Value:
    """Merges each two runs of `width` in one row of the scratch buffers into the other row, which it gives."""
    one = arith.constant(b, 1)
    other_row = b(arith.SubIOp(one, row))

    def end_of_run(start: Value) -> Value:
        return arith.as_value(b, index_math.minimum(b, b(arith.AddIOp(start, width)), length))

    def merge(start: Value, _: Carried) -> Carried:
        middle = end_of_run(start)
        end = end_of_run(middle)

        def take_next(at: Value, heads: Carried) -> Carried:
            left, right = heads
            has_right = index_math.compare(b, "slt", right, end)
            lefts = _load(b, scratch, [row, left])
            rights = _load(b, scratch, [row, b(arith.SelectOp(has_right, right, left))])
            wins = b(arith.OrIOp(index_math.compare(b, "eq", left, middle), _comes_first(b, op, rights, lefts)))
            takes_right = b(arith.AndIOp(has_right, wins))
            _store(b, _select(b, takes_right, rights, lefts), scratch, [other_row, at])
            return _select(b, takes_right, [left, b(arith.AddIOp(right, one))], [b(arith.AddIOp(left, one)), right])

        for_loop(b, start, end, 1, [start, middle], take_next)
        return ()

    for_loop(b, 0, length, b(arith.AddIOp(width, width)), (), merge)
    return other_row


@pattern(SortOp)
def sort_to_loops(op: SortOp, b: Rewriter) -> bool:
    """A merge sort from the bottom up. Each line is copied into the first of two rows, between which it then moves."""
    if op.results:
        return False
    length, zero = memref.size_of(b, op.outputs[0], op.dimension), arith.constant(b, 0)
    scratch = [b(memref.AllocOp.build([2, length], value.shaped_type.element)) for value in op.outputs]
    with b.at():
        lines = _Lines(b, op.outputs[0], op.dimension)
        count_to(b, length, lambda at, _: _store(b, lines.load(op.outputs, at), scratch, [zero, at]))
        rounds = b.insert(scf.WhileOp.build([arith.constant(b, 1), zero], [index, index]))
        with b.at(rounds.before):
            b.insert(scf.ConditionOp(index_math.compare(b, "slt", rounds.before.args[0], length), rounds.before.args))
        with b.at(rounds.after):
            width, row = rounds.after.args
            b.insert(scf.YieldOp([b(arith.AddIOp(width, width)), _merge_runs(b, op, scratch, length, width, row)]))
        count_to(b, length, lambda at, _: lines.store(_load(b, scratch, [rounds.results[1], at]), op.outputs, at))
    for buffer in scratch:
        b.insert(memref.DeallocOp(buffer))
    return b.erase(op)


@pattern(TopkOp)
def topk_to_loops(op: TopkOp, b: Rewriter) -> bool:
    """Each element goes down the list of the best. It takes the first place that it wins, and the loser goes on.

    Most elements of a long line lose to the last of the list, and so to all of it: they need no more than one test.
    """
    if op.results:
        return False
    length, places = (memref.size_of(b, value, op.dimension) for value in (op.inputs[0], op.outputs[0]))

    def both_ways(first: Value, second: Value) -> list[Value]:
        return [b.clone_body(op.body, pair)[0] for pair in ([first, second], [second, first])]

    def contest(place: Value, challenger: Carried) -> Carried:
        holder = lines.load(op.outputs, place)
        wins, loses = both_ways(challenger[0], holder[0])
        is_earlier = b(arith.CmpIOp(challenger[1], holder[1], predicate="slt"))
        takes = b(arith.SelectOp(b(arith.XOrIOp(wins, loses)), wins, is_earlier))
        lines.store(_select(b, takes, challenger, holder), op.outputs, place)
        return _select(b, takes, holder, challenger)

    def enter(at: Value, _: Carried) -> Carried:
        value, *given = lines.load(op.inputs, at)
        wins, loses = both_ways(value, *lines.load(op.outputs[:1], last))
        with when(b, b(arith.CmpIOp(wins, loses, predicate="uge"))):
            count_to(b, places, contest, [value, *(given or [b(arith.IndexCastOp(at, type=i32))])])
        return ()

    last = arith.as_value(b, index_math.subtract(b, places, 1))
    with when(b, index_math.compare(b, "sge", last, 0)), b.at():
        lines = _Lines(b, op.inputs[0], op.dimension)
        count_to(b, length, enter)
    return b.erase(op)
