"""Sparse conditional constant propagation.

The analysis is optimistic: a block is dead and a value unknown until shown otherwise. So it finds constants that go
round loops, and those that only dead branches would spoil.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from pyopt.define import Branch
from pyopt.define.registry import materialize_constant
from pyopt.dialects import cf, func, scf
from pyopt.dialects.common.structured import CountedLoop
from pyopt.ir import Attribute, Block, IntegerAttr, Operation, Symbols, Value, bit_width
from pyopt.ir.attributes import to_unsigned
from pyopt.ir.effects import is_dead
from pyopt.ir.symbols import references
from pyopt.passes.base import Pass
from pyopt.rewrite import Rewriter
from pyopt.rewrite.constants import hoist_constants
from pyopt.transforms.general.equivalence import is_sealed

Fact = Attribute | None
"""The one constant that a value has been seen to have, or None if it varies."""


class SparseConditionalConstantPropagation(Pass, name="sccp"):
    """Replace each value that is the same constant on every path that can be taken."""

    def run(self, op: Operation) -> None:
        propagate_constants(op)


def propagate_constants(root: Operation) -> None:
    facts = _Analysis(root).facts
    for value, constant in facts.items():
        block, op = value.block, value.op
        if constant is None or block is None or (op and op.is_constant) or not value.uses:
            continue
        if made := _constant_op(constant, value):
            made.loc = value.loc
            block.insert(made, op or block.first)
            value.replace_uses(made.result)
    for op in root.walk()[:0:-1]:
        if op.results and not op.is_constant and all(map(facts.get, op.results)) and is_dead(op):
            op.erase()
    hoist_constants(root.walk()[1:], Rewriter())


def _constant_op(constant: Attribute, value: Value) -> Operation | None:
    dialects = [value.op.dialect] if value.op and value.op.is_registered else []
    made = (materialize_constant(dialect, constant, value.type) for dialect in (*dialects, "arith", "func"))
    return next(filter(None, made), None)


class _Analysis:
    def __init__(self, root: Operation) -> None:
        self.facts: dict[Value, Fact] = {}
        self.live: set[Block] = set()
        self.pending: list[Operation] = []
        self.symbols = Symbols()
        self.calls: dict[Operation, list[func.CallOp]] = defaultdict(list)
        uses: Counter[Operation | None] = Counter()
        for op in root.walk()[1:] if root.is_symbol_table else ():
            uses.update(self.symbols.lookup(op, symbol) for symbol in references(op))
            if isinstance(op, func.CallOp) and isinstance(callee := self.symbols.lookup(op, op.callee), func.FuncOp):
                self.calls[callee].append(op)
        self.internal = {
            callee for callee, calls in self.calls.items() if _is_private(callee) and uses[callee] == len(calls)
        }
        """The functions whose every caller is known."""
        self.enter_all(root)
        while self.pending:
            op = self.pending.pop()
            if op.parent in self.live:
                self.visit(op)

    def learn(self, value: Value, fact: Fact) -> None:
        if value in self.facts:
            if self.facts[value] in (fact, None):
                return
            fact = None
        self.facts[value] = fact
        self.pending += value.uses

    def vary(self, values: Iterable[Value]) -> None:
        for value in values:
            self.learn(value, None)

    def flow(self, sources: Sequence[Value], targets: Sequence[Value]) -> None:
        for source, target in zip(sources, targets):
            if source in self.facts:
                self.learn(target, self.facts[source])

    def enter(self, block: Block, arguments: Sequence[Value] = ()) -> None:
        """`arguments` are for the last of the block's own. Any others, such as an induction variable, vary."""
        skipped = len(block.args) - len(arguments)
        self.vary(block.args[:skipped])
        self.flow(arguments, block.args[skipped:])
        if block not in self.live:
            self.live.add(block)
            self.pending += reversed(block.ops)

    def enter_all(self, op: Operation) -> None:
        for region in op.regions:
            if region.blocks:
                self.enter(region.entry)

    def number(self, value: Value) -> int | None:
        fact = self.facts.get(value)
        return fact.value if isinstance(fact, IntegerAttr) else None

    def visit(self, op: Operation) -> None:
        if isinstance(op, Branch):
            for at in self.taken_edges(op):
                self.enter(op.successors[at], op.successor_operands(at))
        elif op.successors:
            for block in op.successors:
                self.enter(block)
            self.vary(op.results)
        elif op.is_terminator:
            self.leave(op)
            self.enter_all(op)  # Such as the combiners of an `scf.reduce`.
        elif op.regions:
            self.descend(op)
        elif isinstance(op, func.CallOp):
            callee = self.symbols.lookup(op, op.callee)
            if not isinstance(callee, func.FuncOp) or callee.is_declaration or callee not in self.calls:
                self.vary(op.results)
            elif callee in self.internal:
                self.enter(callee.entry, op.operands)
        elif op.results and all(operand in self.facts for operand in op.operands):
            for result, fact in zip(op.results, self.fold(op)):
                self.learn(result, fact)

    def taken_edges(self, op: Branch) -> Sequence[int]:
        if isinstance(op, cf.CondBranchOp | cf.SwitchOp):
            if op.operands[0] not in self.facts:
                return ()
            number = self.number(op.operands[0])
            if number is not None and isinstance(op, cf.SwitchOp):
                flag = to_unsigned(number, bit_width(op.flag.type))
                return [next((at for at, (case, _) in enumerate(op.cases, 1) if case == flag), 0)]
            if number is not None:
                return [0 if number else 1]
        return range(len(op.successors))

    def descend(self, op: Operation) -> None:
        if isinstance(op, scf.IfOp):
            if op.condition in self.facts:
                for region, skipped_for in zip(op.regions, (0, 1)):
                    if region.blocks and self.number(op.condition) != skipped_for:
                        self.enter(region.entry)
        elif isinstance(op, CountedLoop):
            self.enter(op.loop_body, op.inits)
            self.flow(op.inits, op.results)
        elif isinstance(op, scf.WhileOp):
            self.enter(op.regions[0].entry, op.operands)
        elif is_sealed(op):
            self.vary(op.results)
        elif op not in self.internal:
            self.enter_all(op)
            if not _yields_results(op):
                self.vary(op.results)

    def leave(self, terminator: Operation) -> None:
        owner, values = terminator.parent_op, terminator.operands
        assert owner is not None
        if isinstance(terminator, func.ReturnOp):
            for call in self.calls.get(owner, ()):
                self.flow(values, call.results)
        elif isinstance(terminator, scf.ConditionOp):
            if values[0] in self.facts and self.number(values[0]) != 0:
                self.enter(owner.regions[1].entry, values[1:])
            if values[0] in self.facts and self.number(values[0]) != 1:
                self.flow(values[1:], owner.results)
        elif isinstance(owner, scf.WhileOp):
            self.enter(owner.regions[0].entry, values)
        elif isinstance(owner, CountedLoop):
            self.flow(values, owner.iter_args)
            self.flow(values, owner.results)
        elif _yields_results(owner):
            self.flow(values, owner.results)

    def fold(self, op: Operation) -> Sequence[Fact]:
        """Folds a copy of the op, whose operands are the constants known so far."""
        if op.is_constant:
            return [op.constant_value()]
        if not op.is_pure:
            return [None] * len(op.results)
        scratch = Rewriter(Block())
        mapping: dict[Value, Value] = {}
        for operand in op.operands:
            fact = self.facts[operand]
            made = None if fact is None else _constant_op(fact, operand)
            mapping[operand] = scratch(made) if made else Value(operand.type)
        return [value.constant for value in scratch.folded_results(op.clone(mapping))]


def _is_private(function: Operation) -> bool:
    return isinstance(function, func.FuncOp) and function.sym_visibility == "private" and not function.is_declaration


def _yields_results(op: Operation) -> bool:
    """Whether the op runs one of its regions once, and gives what that yields."""
    return op.name in ("scf.if", "scf.index_switch", "scf.execute_region", "affine.if", "memref.alloca_scope")
