"""Where a memref changes its name, a flag must go with it. This finds the ops that can take one more value."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from pyopt.define import Branch, CallLike, Op, RegionBranch
from pyopt.define.fields import MANY
from pyopt.dialects import cf
from pyopt.dialects.common.functions import Function
from pyopt.dialects.common.structured import set_results
from pyopt.ir import Block, Builder, DictAttr, FunctionType, Operation, Region, Symbols, Value, i1, is_memref
from pyopt.ir.symbols import references


def memrefs_in(values: Sequence[Value]) -> list[Value]:
    return [value for value in values if is_memref(value.type)]


def append_operands(op: Operation, values: Sequence[Value]) -> None:
    assert isinstance(op, Op)
    if values:
        layout = op.declaration.operands
        layout.assign(op, len(layout.fields) - 1, [*layout.split(op)[-1], *values])


def append_flags(op: Operation, count: int) -> list[Value]:
    flags = [Value(i1) for _ in range(count)]
    set_results(op, [*op.results, *flags])
    return flags


def _takes_more(op: Operation, group: str) -> bool:
    fields = getattr(op.declaration, group).fields if isinstance(op, Op) else []
    return bool(fields) and fields[-1].arity == MANY


class Channels:
    """The ways through the regions of one function. A memref on any other way is never owned by its receiver."""

    def __init__(self, function: Operation) -> None:
        self.sent: dict[Operation, range] = {}
        """For a region op or one of its exits, the positions of the operands that it hands on."""
        self.received: set[Value] = set()
        """The memrefs among block arguments and results that get a flag."""
        for op in function.walk():
            if isinstance(op, RegionBranch):
                self._connect(op)
            for block in (block for region in op.regions for block in region.blocks[1:]):
                if all(isinstance(user, Branch) for user in block.uses):
                    self.received.update(memrefs_in(block.args))

    def _connect(self, op: RegionBranch) -> None:
        sent: dict[Operation, range] = {}
        received: list[Value] = []
        for edge in op.region_edges():
            buffers = memrefs_in(edge.inputs)
            span = edge.span if buffers else range(0)
            if sent.setdefault(edge.sender, span) != span:
                return
            if buffers:
                last = op.results[-1] if edge.target is None else edge.target.entry.args[-1]
                can_send = span.stop == len(edge.sender.operands) and _takes_more(edge.sender, "operands")
                if not (can_send and edge.inputs[-1] is last and (edge.target or _takes_more(op, "results"))):
                    return
                received += buffers
        self.sent.update(sent)
        self.received.update(received)

    def sent_by(self, op: Operation) -> list[Value]:
        return memrefs_in([op.operands[at] for at in self.sent.get(op, ())])


def give_blocks_to_edges(region: Region) -> list[list[Block]]:
    """Only the conditions of `cf.cond_br` are known, so the edges of any other choice free in blocks of their own.

    Gives the new blocks of each such branch.
    """
    groups = []
    for branch in [block.last for block in region.blocks]:
        if isinstance(branch, Branch) and len(branch.successors) > 1 and not isinstance(branch, cf.CondBranchOp):
            edges = [region.insert(Block()) for _ in branch.successors]
            for at, (edge, target) in enumerate(zip(edges, branch.successors)):
                Builder(edge, branch.loc).insert(cf.BranchOp.build(target, branch.successor_operands(at)))
                if target.args:
                    branch.set_successor_operands(at, [])
            branch.set_successors(edges)
            groups.append(edges)
    return groups


class Boundaries:
    """Says which functions return a flag with each memref. All others give up the ownership of their results."""

    def __init__(self, root: Operation, is_dynamic: bool) -> None:
        self._root, self._is_dynamic, self._symbols = root, is_dynamic, Symbols()

    @cached_property
    def _with_fixed_type(self) -> set[Operation | None]:
        """The functions that are named by something other than a call that can take more results."""
        ops = [self._root, *self._root.ancestors()][-1].walk()
        others = (op for op in ops if not (isinstance(op, CallLike) and _takes_more(op, "results")))
        return {self._symbols.lookup(op, symbol) for op in others for symbol in references(op)}

    def returns_flags(self, function: Operation | None) -> bool:
        if not (self._is_dynamic and isinstance(function, Function) and any(map(is_memref, function.return_types))):
            return False
        is_hidden = function.sym_visibility == "private" and not function.is_declaration
        return is_hidden and function not in self._with_fixed_type

    def gets_flags(self, call: CallLike) -> bool:
        return self._is_dynamic and self.returns_flags(call.resolve_callee(self._symbols))

    def update_signature(self, function: Operation) -> None:
        if isinstance(function, Function) and self.returns_flags(function):
            flags = [i1 for type in function.return_types if is_memref(type)]
            function.function_type = FunctionType(function.function_type.inputs, (*function.return_types, *flags))
            if function.res_attrs:
                function.res_attrs = [*function.res_attrs, *[DictAttr.of({})] * len(flags)]
