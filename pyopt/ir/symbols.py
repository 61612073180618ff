"""Symbols: ops that are found by name, not through SSA values."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from pyopt.ir.attributes import ArrayAttr, DictAttr, StringAttr, SymbolRef
from pyopt.ir.interned import Attribute
from pyopt.ir.operation import Operation


def symbol_name(op: Operation) -> str | None:
    name = op.attrs.get("sym_name")
    return name.text if isinstance(name, StringAttr) else None


def visibility(op: Operation) -> str:
    attr = op.attrs.get("sym_visibility")
    return attr.text if isinstance(attr, StringAttr) else "public"


def nearest_table(op: Operation) -> Operation | None:
    """The op whose symbols `op` can name."""
    return op if op.is_symbol_table else next((outer for outer in op.ancestors() if outer.is_symbol_table), None)


def references(op: Operation) -> Iterator[SymbolRef]:
    """The symbols that the op's own attributes name."""
    yield from (SymbolRef(name) for name in op.symbols_named_by_string())
    pending: list[Attribute] = list(op.attrs.values())
    while pending:
        attr = pending.pop()
        if isinstance(attr, SymbolRef):
            yield attr
        elif isinstance(attr, ArrayAttr):
            pending += attr.items
        elif isinstance(attr, DictAttr):
            pending += [value for _, value in attr.entries]


class Symbols:
    """Looks symbols up, indexing each table once. Keep one for a whole pass. MLIR: SymbolTableCollection."""

    def __init__(self) -> None:
        self._tables: dict[Operation, dict[str, Operation]] = {}
        self._suffixes: dict[str, int] = {}

    def table(self, owner: Operation) -> dict[str, Operation]:
        if owner not in self._tables:
            ops = (op for block in owner.regions[0].blocks for op in block)
            self._tables[owner] = {name: op for op in ops if (name := symbol_name(op)) is not None}
        return self._tables[owner]

    def lookup(self, user: Operation, symbol: SymbolRef | str) -> Operation | None:
        found = nearest_table(user)
        for name in (symbol,) if isinstance(symbol, str) else (symbol.root, *symbol.path):
            if found is None or not found.is_symbol_table:
                return None
            found = self.table(found).get(name)
        return found

    def insert(self, user: Operation, symbol: Operation) -> str:
        """Puts `symbol` first in the table nearest to `user`, renamed if its name is taken. Returns the name."""
        owner, wanted = nearest_table(user), symbol_name(symbol)
        assert owner is not None and wanted is not None
        table, name = self.table(owner), wanted
        while name in table:
            suffix = self._suffixes[wanted] = self._suffixes.get(wanted, -1) + 1
            name = f"{wanted}_{suffix}"
        symbol.attrs["sym_name"] = StringAttr(name)
        table[name] = symbol
        body = owner.regions[0].entry
        body.insert(symbol, body.first)
        return name


def redirect_references(root: Operation, names: Mapping[Operation, str]) -> None:
    """Makes whatever names one of these symbols name another of the same table. MLIR: replaceAllSymbolUses."""
    symbols = Symbols()

    def redirected(attr: Attribute, user: Operation) -> Attribute:
        if isinstance(attr, SymbolRef) and (found := symbols.lookup(user, attr)) and found in names:
            first, *rest = *(attr.root, *attr.path)[:-1], names[found]
            return SymbolRef(first, tuple(rest))
        if isinstance(attr, ArrayAttr):
            return ArrayAttr(tuple(redirected(item, user) for item in attr.items))
        if isinstance(attr, DictAttr):
            return DictAttr(tuple((key, redirected(value, user)) for key, value in attr.entries))
        return attr

    for op in root.walk()[1:]:
        if any(references(op)):
            user = (op.parent_op or op) if op.is_symbol_table else op
            op.attrs.update({key: redirected(attr, user) for key, attr in op.attrs.items()})
