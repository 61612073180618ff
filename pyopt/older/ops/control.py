"""Older modules, functions and loops."""

from __future__ import annotations

import re

from pyopt.define import AnyRegion, Op, Operand, registry
from pyopt.define.layout import SEGMENTS
from pyopt.dialects import func
from pyopt.ir import DYNAMIC, AffineMap, Builder, DenseArray, Operation, StringAttr, SymbolRef, Type, i32, i64
from pyopt.ir.symbols import Symbols, nearest_table
from pyopt.older.catalog import OlderOp, has_sound_fields, repairs, respells
from pyopt.older.names import FLOAT_EXTREMA, RUNTIME_FUNCTIONS
from pyopt.rewrite import Rewriter
from pyopt.syntax import Node, Parser

_VISIBILITY = re.compile(r'sym_visibility"?\s*=\s*"(public|private|nested)"')


def _today(name: str) -> type[Op]:
    """By name, so that a file without loops does not load their dialect."""
    kind = registry.find_op(name)
    assert kind is not None
    return kind


# Functions


@respells("func.func")
def visibility_as_attribute(node: Node) -> bool:
    """func @f() attributes {sym_visibility = "private"} -> func.func private @f()"""
    attributes = node.find("function_attributes")
    if node.text == "func.func" or attributes is None or "function_visibility" in node:
        return False
    word = _VISIBILITY.search(node.source.text, attributes.offset) if "sym_visibility" in attributes.attrs else None
    if word is None or attributes.attrs["sym_visibility"] is not StringAttr(word[1]):
        return False
    del attributes.children[0]["sym_visibility"]
    node.children.append(Node(node.source, word.start(1), "function_visibility", []))
    return True


@repairs("func.func", doubtful=True)
def public_declaration(op: func.FuncOp, rewriter: Rewriter) -> bool:
    """A function without a body must now be private."""
    if not has_sound_fields(op) or not op.is_declaration or "sym_visibility" in op.attrs:
        return False
    op.sym_visibility = "private"
    return True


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


# Loops


class Reduce(OlderOp, names="scf.reduce"):
    """One reduction, which could stand anywhere in the loop's body."""

    value = Operand()
    combiner = AnyRegion()

    rule = "_older_reduce"

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> Reduce:
        type = next(child for child in node.children if isinstance(child, Type))
        return cls(parser.value(node.tokens[0], type), combiner=node.regions[0])

    def upgrade(self, builder: Builder) -> Operation:
        return _today("scf.reduce").create([self.value], regions=[self.combiner.take()])


@repairs("scf.parallel")
def scattered_reductions(op: Op, rewriter: Rewriter) -> bool:
    """reduce(a); reduce(b); yield -> reduce(a, b)"""
    if not has_sound_fields(op) or (last := (body := op.regions[0].entry).last) is None:
        return False
    parts = [each for each in body if each.name == "scf.reduce"]
    ends_with_yield = last.name == "scf.yield" and not last.operands
    if not ends_with_yield and (len(parts) < 2 or last is not parts[-1]):
        return False
    values = [value for part in parts for value in part.operands]
    regions = [region.take() for part in parts for region in part.regions]
    for each in [*parts, last] if ends_with_yield else parts:
        each.erase()
    body.insert(_today("scf.reduce").create(values, regions=regions, loc=last.loc))
    return True


@respells("affine.parallel")
def float_extrema(node: Node) -> bool:
    """reduce ("maxf") -> reduce ("maximumf")"""
    reductions = node.find("affine_reductions")
    if reductions is None or FLOAT_EXTREMA.keys().isdisjoint(reductions.children):
        return False
    reductions.children = [FLOAT_EXTREMA.get(kind, kind) for kind in reductions.children]
    return True


@repairs("affine.for", doubtful=True)
def bounds_without_segments(op: Op, rewriter: Rewriter) -> bool:
    """The two maps used to tell which operands are whose."""
    lower, upper = op.attrs.get("lowerBoundMap"), op.attrs.get("upperBoundMap")
    if SEGMENTS in op.attrs or not (isinstance(lower, AffineMap) and isinstance(upper, AffineMap)):
        return False
    op.attrs[SEGMENTS] = DenseArray(i32, (lower.num_inputs, upper.num_inputs, len(op.results)))
    return True


@repairs("affine.delinearize_index")
def basis_of_operands(op: Op, rewriter: Rewriter) -> bool:
    """The whole basis was operands."""
    if "static_basis" in op.attrs:
        return False
    op.attrs["static_basis"] = DenseArray(i64, (DYNAMIC,) * (len(op.operands) - 1))
    return True
