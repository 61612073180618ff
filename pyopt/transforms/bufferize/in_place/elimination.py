"""insert_slice(f(empty), t, box) -> insert_slice(f(extract_slice(t, box)), t, box). MLIR: eliminateEmptyTensors."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.analysis.timeline import Timeline
from pyopt.define import AsksShape, ViewLike
from pyopt.dialects import bufferization, memref, tensor
from pyopt.dialects.common.shaped.casting import cast_to
from pyopt.dialects.tensor.slices import SliceInsertion
from pyopt.ir import Builder, MemRefType, Operation, TensorType, Value, is_tensor
from pyopt.ir.dominance import Dominance
from pyopt.transforms.bufferize.converter import Converter
from pyopt.transforms.bufferize.in_place.analysis import OneShotAnalysis
from pyopt.transforms.bufferize.in_place.graph import TensorGraph
from pyopt.transforms.bufferize.in_place.module import analyze
from pyopt.transforms.bufferize.options import Options
from pyopt.transforms.bufferize.sharing import Use, tensor_uses

Insertion = SliceInsertion | bufferization.MaterializeInDestinationOp


def eliminate_empty_tensors(root: Operation) -> None:
    converter, dominance = Converter(root, Options(function_boundaries=root.is_symbol_table)), Dominance()
    for scope in converter.scopes:
        graph = TensorGraph(scope, converter.conventions, converter.is_known)
        analysis, seen = analyze(graph, converter), set[Use]()
        assert analysis is not None
        for op in graph.ops:
            if not isinstance(op, Insertion):
                continue
            chain = _updates_before(Use(op, 0), analysis, seen)
            empties = {use.value: use for use in reversed(chain) if isinstance(use.value.op, tensor.EmptyOp)}
            if not empties:
                seen.update(chain)
            elif is_tensor(op.dest.type) or _ends_at(op, chain, graph):
                for use in reversed(empties.values()):
                    _replace(use, op, graph.timeline, dominance)


def _updates_before(source: Use, analysis: OneShotAnalysis, seen: set[Use]) -> list[Use]:
    """The uses by which a whole buffer comes to `source`, but not those that are known to lead to no empty tensor."""
    chain, pending = dict[Use, None](), [source]
    while pending:
        if (use := pending.pop()) in chain or use in seen:
            continue
        chain[use], value = None, use.value
        for alias in analysis.graph.aliases_to.get(value, ()) if value.op else ():
            is_alike = alias.operand.value.type is value.type or isinstance(value.op, tensor.CastOp)
            # What is not chosen may have other sizes.
            if analysis.is_whole(alias) and is_alike and (alias.is_definite or _is_static(value)):
                pending.append(alias.operand)
    return list(chain)


def _is_static(value: Value) -> bool:
    return isinstance(value.type, TensorType) and value.type.is_static


def _ends_at(op: Operation, chain: Sequence[Use], graph: TensorGraph) -> bool:
    """Whether its tensors are not needed after `op`, from when on others may write to the memref."""
    tensors, own, start = {use.value for use in chain}, set(chain), graph.timeline.start
    users = {user for value in tensors if not value.producer(tensor.EmptyOp) for user in value.uses if user in start}
    others = (use for user in users for use in tensor_uses(user) if use.value in tensors and use not in own)
    return all(not graph.reads(use) or (start[use.op] < start[op] and use not in graph.aliases_from) for use in others)


def _replace(use: Use, op: Insertion, timeline: Timeline, dominance: Dominance) -> None:
    empty, needed = use.value, op.operands[1:]
    candidates = [empty.op, *map(_just_after, needed)]
    usable = (
        point
        for point in filter(None, candidates)
        if all(dominance.is_available(value, point) for value in needed) and _comes_first(point, use.op, dominance)
    )
    point = next(usable, None)
    if point is None or empty is op.dest or not _is_sure_to_follow(op, use.op):
        return
    builder = Builder(point)
    if isinstance(op, SliceInsertion):
        part = builder(tensor.ExtractSliceOp.build(op.dest, *op.box, op.source.type))
    elif is_tensor(op.dest.type):
        part = op.dest
    elif op.restrict and not _is_used_between(op.dest, timeline.start[use.op], op, timeline):
        part = builder(bufferization.ToTensorOp(op.dest, restrict=True, writable=True, type=_tensor_of(op.dest)))
        op.restrict = False
    else:
        return
    use.op.set_operand(use.at, cast_to(builder, part, empty.type))


def _just_after(value: Value) -> Operation | None:
    return value.op.next if value.op else value.block.first if value.block else None


def _tensor_of(buffer: Value) -> TensorType:
    return TensorType(buffer.memref_type.shape, buffer.memref_type.element)


def _comes_first(point: Operation, user: Operation, dominance: Dominance) -> bool:
    return point.contains(user) or dominance.dominates(point, user)


def _is_sure_to_follow(op: Insertion, user: Operation) -> bool:
    """Only an insertion that runs shows that its box is in bounds and of the right size, and may change a memref."""
    anchor = op.parent_op if isinstance(op, tensor.ParallelInsertSliceOp) else op
    is_static = len(op.operands) == 2 and all(map(_is_static, op.operands))
    return is_static or (anchor is not None and user.ancestor_in(anchor.block) is not None)


def _is_used_between(buffer: Value, start: int, op: Operation, timeline: Timeline) -> bool:
    if not isinstance(buffer.type, MemRefType):
        return True
    views = [memref.underlying(buffer)]
    for view in views:
        for user in view.uses:
            if isinstance(user, ViewLike):
                views.append(user.results[0])
            elif not isinstance(user, AsksShape) and start <= timeline.start.get(user, start) < timeline.start[op]:
                return True
    return False
