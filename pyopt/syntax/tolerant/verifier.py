"""Verifies what the tolerant parser has read, and finds every fault that does not follow from another."""

from __future__ import annotations

from pyopt.ir import Error, Operation, Value
from pyopt.ir.locations import SourceOffset
from pyopt.ir.symbols import Symbols, references, symbol_name
from pyopt.ir.verifier import Verifier
from pyopt.syntax.tolerant.parser import BrokenOp, TolerantParser


class TolerantVerifier(Verifier):
    """Hands each fault to the parser's `on_fault`."""

    def __init__(self, parser: TolerantParser) -> None:
        super().__init__()
        self.parser = parser
        self._faulty: set[Operation] = set()
        """The ops that have failed, and all around them."""
        self._faulty_symbols = set(parser.broken_symbols)

    def verify(self, root: Operation) -> None:
        for broken in root.find(BrokenOp):
            self._mark(broken)
        self.regions_of(root, set())
        symbols = Symbols()
        for op in self.symbol_users:
            try:
                op.verify_symbols(symbols)
            except (Exception, SystemExit) as fault:
                if all(self._faulty_symbols.isdisjoint((each.root, *each.path)) for each in references(op)):
                    self._report(op, fault)

    def regions_of(self, op: Operation, visible: set[Value]) -> None:
        self.parser.before_statement()
        try:
            super().regions_of(op, visible)
        except (Exception, SystemExit) as fault:
            self.tolerates(op, fault)

    def check_regions(self, op: Operation) -> None:
        """These checks count on sound ops inside, but for those of a symbol table."""
        if op.is_symbol_table or op not in self._faulty:
            super().check_regions(op)

    def tolerates(self, op: Operation, fault: BaseException) -> bool:
        if not self._touches_broken_text(op):
            self._report(op, fault)
        if (name := symbol_name(op)) is not None:
            self._faulty_symbols.add(name)
        self._mark(op)
        return True

    def _mark(self, op: Operation | None) -> None:
        while op is not None and op not in self._faulty:
            self._faulty.add(op)
            op = op.parent_op

    def _touches_broken_text(self, op: Operation) -> bool:
        inner = [block for region in op.regions for block in region.blocks]
        targets = [*op.successors, *(target for block in inner for target in block.successors)]
        return (
            isinstance(op, BrokenOp)
            or (op.is_terminator and isinstance(op.next, BrokenOp))
            or any(value.block is None for value in op.operands)
            or any(block.parent is None or block in self.parser.broken_blocks for block in (*targets, *inner))
        )

    def _report(self, op: Operation, fault: BaseException) -> None:
        if isinstance(fault, Error) or not self._faulty:  # A check may trip over what an earlier one has refused.
            places = (each.loc for each in (op, *op.ancestors()))
            self.parser.on_fault(fault, next((loc.offset for loc in places if isinstance(loc, SourceOffset)), 0))
