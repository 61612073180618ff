"""Older modules."""

from __future__ import annotations

from pyopt.dialects import func
from pyopt.dialects.dlti import DataLayoutSpecAttr
from pyopt.ir import Attribute, Builder, DenseElements, Operation, StringAttr, SymbolRef, i32, i64
from pyopt.ir.symbols import Symbols, nearest_table
from pyopt.older.catalog import OlderOp, repairs
from pyopt.older.names import RUNTIME_FUNCTIONS
from pyopt.rewrite import Rewriter


@repairs("builtin.module", doubtful=True)
def runtime_names(module: Operation, rewriter: Rewriter) -> bool:
    """@print_memref_f32 -> @printMemrefF32, unless the module defines the one or has the other."""
    table = Symbols().table(module) if len(module.regions) == 1 else {}
    renamed = {
        SymbolRef(old): SymbolRef(new)
        for old, new in RUNTIME_FUNCTIONS.items()
        if isinstance(declared := table.get(old), func.FuncOp)
        and not any(region.blocks for region in declared.regions)
        and new not in table
    }
    for old, new in renamed.items():
        table[old.root].attrs["sym_name"] = StringAttr(new.root)
    for op in module.walk() if renamed else ():
        if nearest_table(op) is module:
            op.attrs.update({key: renamed[attr] for key, attr in op.attrs.items() if attr in renamed})
    return bool(renamed)


@repairs("builtin.module")
def narrow_alignments(module: Operation, rewriter: Rewriter) -> bool:
    """A data layout gave sizes and alignments as i32."""
    spec = module.attrs.get("dlti.dl_spec")
    if not isinstance(spec, DataLayoutSpecAttr):
        return False
    new = DataLayoutSpecAttr(tuple((key, _widened(value)) for key, value in spec.entries))
    module.attrs["dlti.dl_spec"] = new
    return new is not spec


def _widened(value: Attribute) -> Attribute:
    if isinstance(value, DenseElements) and value.type.element is i32 and value.type.count <= 4:
        return DenseElements.of_raw(value.type.with_element(i64), value.raw())
    return value


@repairs("builtin.module")
def module_terminator(module: Operation, rewriter: Rewriter) -> bool:
    """A module's block had to end with a terminator."""
    last = module.regions[0].entry.last if module.regions and module.regions[0].blocks else None
    return isinstance(last, ModuleEnd) and rewriter.erase(last)


class ModuleEnd(Operation):
    """Holds the place of `module_terminator` until its module is repaired."""

    name, dialect = "module_terminator", "builtin"

    def check(self) -> None:
        raise self.error("must be the last op of a module")


class ModuleTerminator(OlderOp, names="module_terminator"):
    format = "attr-dict"

    def upgrade(self, builder: Builder) -> Operation:
        return ModuleEnd.create()
