"""Refuses a `to_tensor` whose buffer is written while the tensor is still needed.

Some front ends mean the elements at the time of the op, and others those at the time of each use. MLIR refuses every
`to_tensor` without `restrict`. pyopt takes the ones for which both readings agree, and those whose buffer is freed
before the last use, which can only mean the first.
"""

from __future__ import annotations

from bisect import bisect

from pyopt.analysis.alias import AliasAnalysis
from pyopt.analysis.timeline import Timeline
from pyopt.define import AsksShape
from pyopt.dialects import bufferization, func
from pyopt.ir import FREE, WRITE, Operation, Symbols, Value, is_memref
from pyopt.transforms.bufferize.conventions import is_library_reader
from pyopt.transforms.bufferize.model import viewed_operand


def refuse_later_writes(root: Operation) -> None:
    writes = _Writes()
    for function in root.find(func.FuncOp):
        if loose := [op for op in function.find(bufferization.ToTensorOp) if not op.restrict]:
            _check(function, loose, writes)


def _check(function: func.FuncOp, loose: list[bufferization.ToTensorOp], writes: _Writes) -> None:
    timeline, aliases = Timeline(function), AliasAnalysis(function)
    writers = sorted((op for op in timeline.end if writes.of(op)), key=timeline.end.__getitem__)
    times = [timeline.end[op] for op in writers]
    for op in loose:
        if op not in timeline.end:
            continue
        now = timeline.end[op]
        readers = [user for user in readers_of(op.result) if user in timeline.end]
        until = max((timeline.needed_until(user, now) for user in readers), default=now)
        if any(now < timeline.end.get(user, until) < until and frees(user, op.buffer) for user in op.buffer.uses):
            continue
        for writer in writers[bisect(times, now) : bisect(times, until - 1)]:
            if any(aliases.share_origin(buffer, op.buffer) for buffer in writes.of(writer)):
                raise op.error(
                    "gives a tensor that is still used after its buffer is written; move it after the writes, or copy "
                    "the tensor with 'bufferization.alloc_tensor' before them"
                ).note("the buffer is written here", writer.loc)


def frees(op: Operation, buffer: Value) -> bool:
    return (FREE, buffer) in (op.effects() or ())


def readers_of(tensor: Value) -> list[Operation]:
    views, found = [tensor], []
    for view in views:
        for user in view.uses:
            if viewed_operand(user) is not None:
                views.append(user.result)
            elif not isinstance(user, AsksShape):
                found.append(user)
    return found


class _Writes:
    """Finds the memrefs that an op writes, also by way of the functions that it calls."""

    def __init__(self) -> None:
        self.symbols = Symbols()
        self.arguments: dict[func.FuncOp, list[int]] = {}

    def of(self, op: Operation) -> list[Value]:
        callee = self.symbols.lookup(op, op.callee) if isinstance(op, func.CallOp) else None
        if isinstance(callee, func.FuncOp):
            return [op.operands[at] for at in self._written_arguments(callee)]
        return [value for kind, value in op.effects() or () if kind == WRITE and value and is_memref(value.type)]

    def _written_arguments(self, function: func.FuncOp) -> list[int]:
        if function not in self.arguments:
            memrefs = [at for at, type in enumerate(function.argument_types) if is_memref(type)]
            self.arguments[function] = [] if is_library_reader(function) else memrefs
            if memrefs and not function.is_declaration:
                aliases, args = AliasAnalysis(function), function.entry.args
                written = {buffer for op in function.walk() for buffer in self.of(op)}
                self.arguments[function] = [
                    at for at in memrefs if any(aliases.share_origin(args[at], buffer) for buffer in written)
                ]
        return self.arguments[function]
