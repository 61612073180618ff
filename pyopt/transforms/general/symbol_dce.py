"""Dead-code elimination for symbols: marks what the public ones refer to, and sweeps away the rest."""

from __future__ import annotations

from collections.abc import Iterator

from pyopt.ir import Operation, SymbolRef, Symbols
from pyopt.ir.symbols import references, symbol_name, visibility
from pyopt.passes.base import Pass, Statistic


class SymbolDeadCodeElimination(Pass, name="symbol-dce"):
    """Erase the symbols that cannot be reached from a public one."""

    erased = Statistic("num-dce'd", "Symbols erased")

    def run(self, op: Operation) -> None:
        if not op.is_symbol_table:
            raise op.error("was scheduled to run under SymbolDCE, but does not define a symbol table")
        self.erased.add(self, erase_dead_symbols(op))


def erase_dead_symbols(root: Operation) -> int:
    """Gives how many there were."""
    symbols = Symbols()
    live: set[Operation] = set()
    tables: list[Operation] = []
    pending = [(root, root.parent is not None and visibility(root) == "private")]
    while pending:
        owner, is_hidden = pending.pop()
        if owner in live:
            continue
        live.add(owner)
        for op in _own_ops(owner):
            # The attributes of a table name what is beside it, not what is inside.
            user = (op.parent_op or op) if op.is_symbol_table else op
            pending += [(found, is_hidden) for symbol in references(op) for found in _path(symbols, user, symbol)]
            if op.is_symbol_table and op is not owner:
                pending.append((op, is_hidden))
        if owner.is_symbol_table:
            tables.append(owner)
            is_hidden |= owner is not root and visibility(owner) == "private"
            pending += [(op, is_hidden) for op in owner.regions[0].entry if not _is_discardable(op, is_hidden)]
    dead = [op for table in tables for op in table.regions[0].entry if op not in live]
    for op in dead:
        op.erase()
    return len(dead)


def _is_discardable(op: Operation, is_hidden: bool) -> bool:
    return symbol_name(op) is not None and op.is_unused and (is_hidden or visibility(op) == "private")


def _own_ops(owner: Operation) -> Iterator[Operation]:
    """The op and those inside it, without looking into any symbol table."""
    pending = [owner]
    while pending:
        op = pending.pop()
        yield op
        if not op.is_symbol_table:
            pending += [inner for region in op.regions for block in region.blocks for inner in block]


def _path(symbols: Symbols, user: Operation, symbol: SymbolRef) -> Iterator[Operation]:
    """The symbol, and the tables on the way to it."""
    for depth in range(len(symbol.path) + 1):
        if found := symbols.lookup(user, SymbolRef(symbol.root, symbol.path[:depth])):
            yield found
