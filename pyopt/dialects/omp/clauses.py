"""The clauses that `omp.parallel` and `omp.wsloop` share: `allocate`, `private` and `reduction`."""

from __future__ import annotations

from collections.abc import Container, Sequence
from typing import Any

from pyopt.define import (
    FLAT_SYMBOL,
    INDEX,
    INTEGER,
    ArrayOf,
    Enum,
    EnumAttr,
    Flag,
    OptionalProperty,
    RecursiveEffects,
)
from pyopt.define.kinds import DenseInts
from pyopt.define.layout import SEGMENTS
from pyopt.dialects.omp.attributes import ReductionModifierAttr
from pyopt.dialects.omp.reductions import DeclareReductionOp
from pyopt.ir import READ, WRITE, Effect, Symbols, Value, i1
from pyopt.ir.attributes import spell_name
from pyopt.syntax import Argument, Node, Parser, Printer

INTEGER_LIKE = INTEGER | INDEX

_SHOWN = (SEGMENTS, "private_syms", "private_needs_barrier", "reduction_mod", "reduction_byref", "reduction_syms")


def keyword(word: str, kind: type[EnumAttr], at: Node) -> str:
    if word not in kind.cases:
        raise at.error(f"expected one of {', '.join(kind.cases)}, but found '{word}'")
    return word


def clause(node: Node, name: str) -> Node | None:
    """The clause of that name, which may be written once."""
    first, *others = [*node.all(f"omp_{name}"), None]
    if others and others[0]:
        raise others[0].error(f"the '{name}' clause may appear only once")
    return first


def spell_typed(printer: Printer, value: Value) -> str:
    return printer.typed_values([value])


def _copies(node: Node | None) -> list[tuple[Node, Any]]:
    """Each `@name %outer -> %inner` of a clause, with its type."""
    if node is None:
        return []
    copies, types = node.all("omp_copy"), node["omp_types"]
    if len(copies) != len(types):
        raise node.error(f"expected {len(copies)} types, one for each variable")
    return list(zip(copies, types))


class Construct(RecursiveEffects):
    """Gives each thread its own copy of some variables, as the arguments of its region.

    At the end, the copies of a reduction's variable are combined into it. Subclasses declare the operands, whose
    order differs.
    """

    allocate_vars: Sequence[Value]
    allocator_vars: Sequence[Value]
    private_vars: Sequence[Value]
    reduction_vars: Sequence[Value]
    private_syms = OptionalProperty(ArrayOf(FLAT_SYMBOL))
    private_needs_barrier = Flag()
    reduction_mod = OptionalProperty(Enum(ReductionModifierAttr))
    reduction_byref = OptionalProperty(DenseInts(i1))
    reduction_syms = OptionalProperty(ArrayOf(FLAT_SYMBOL))

    def updated_variables(self) -> Sequence[Value]:
        return self.reduction_vars

    def effects(self) -> Sequence[Effect]:
        return [Effect(kind, variable) for variable in self.updated_variables() for kind in (READ, WRITE)]

    def reductions(self, symbols: Symbols) -> list[DeclareReductionOp]:
        """The declaration for each of `reduction_vars`."""
        found = [symbols.lookup(self, name) for name in self.reduction_syms or ()]
        return [each for each in found if isinstance(each, DeclareReductionOp)]

    def verify(self) -> None:
        count = len(self.reduction_vars)
        if len(self.allocate_vars) != len(self.allocator_vars):
            raise self.error("expects an allocator for each variable that it allocates")
        if len(self.private_syms or ()) != len(self.private_vars):
            raise self.error("expects a symbol for each private variable")
        if len(self.reduction_syms or ()) != count or len(self.reduction_byref or [0] * count) != count:
            raise self.error("expects a symbol for each reduction variable, and a 'reduction_byref' for all or none")
        if len(set(self.reduction_vars)) != count:
            raise self.error("reduces into the same variable more than once")
        types, region = [each.type for each in (*self.private_vars, *self.reduction_vars)], self.regions[0]
        if (region.entry.arg_types if region.blocks else []) != types:
            raise self.error(f"expects its region to take its variables' types, ({', '.join(map(str, types))})")

    def verify_symbols(self, symbols: Symbols) -> None:
        for name, variable in zip(self.reduction_syms or (), self.reduction_vars):
            found = symbols.lookup(self, name)
            if not isinstance(found, DeclareReductionOp):
                raise self.error(f"expects '@{name}' to be an 'omp.declare_reduction'")
            if found.atomic.blocks and (type := found.atomic.entry.arg_types[0]) is not variable.type:
                raise self.error(f"reduces into a '{variable.type}', but the atomic region of '@{name}' takes '{type}'")

    @classmethod
    def region_arguments(cls, node: Node, index: int) -> Sequence[Argument]:
        copies = _copies(node.find("omp_private")) + _copies(node.find("omp_reduction"))
        return [Argument(copy.children[-1], type) for copy, type in copies]

    @staticmethod
    def read_shared(node: Node, parser: Parser) -> dict[str, Any]:
        """The fields for the shared clauses."""
        fields: dict[str, Any] = {"attrs": node.attrs, "private_needs_barrier": "omp_private_barrier" in node or None}
        if allocate := clause(node, "allocate"):
            values = list(map(parser.value, allocate.children[::2], allocate.children[1::2]))
            fields |= {"allocator_vars": values[::2], "allocate_vars": values[1::2]}
        for name in ("private", "reduction"):
            if copies := _copies(node.find(f"omp_{name}")):
                fields[f"{name}_syms"] = [copy.children[-3] for copy, _ in copies]
                fields[f"{name}_vars"] = [parser.value(copy.children[-2], type) for copy, type in copies]
        if any("omp_byref" in copy for copy, _ in _copies(node.find("omp_private"))):
            raise node.error("only a reduction's variable may be 'byref'")
        if reduction := node.find("omp_reduction"):
            fields["reduction_byref"] = [int("omp_byref" in copy) for copy in reduction.all("omp_copy")]
            if modifier := reduction.get("omp_modifier"):
                fields["reduction_mod"] = keyword(modifier, ReductionModifierAttr, reduction)
        return fields

    def print_around(self, printer: Printer, clauses: dict[str, str | None], shown: Container[str]) -> str:
        """The op's text, given what is in the brackets of each clause of its own. None leaves a clause out."""
        pairs = zip(self.allocator_vars, self.allocate_vars)
        allocate = ", ".join(f"{spell_typed(printer, by)} -> {spell_typed(printer, each)}" for by, each in pairs)
        region, count = self.regions[0], len(self.private_vars)
        inner = region.entry.args if region.blocks else []
        private = _spell_copies(printer, self.private_syms, self.private_vars, inner[:count])
        reduction = _spell_copies(
            printer, self.reduction_syms, self.reduction_vars, inner[count:], self.reduction_byref
        )
        clauses = {
            "allocate": allocate or None,
            **clauses,
            "private": private,
            "private_barrier": "" if private and self.private_needs_barrier else None,
            "reduction": f"mod: {self.reduction_mod}, {reduction}" if reduction and self.reduction_mod else reduction,
        }
        head = "".join(f" {name}({text})" if text else f" {name}" for name, text in clauses.items() if text is not None)
        rest = {key: attr for key, attr in self.attrs.items() if key not in _SHOWN and key not in shown}
        return f"{head} {printer.region(region, arguments=False)}{printer.entries(rest)}"


def _spell_copies(
    printer: Printer,
    names: Sequence[str] | None,
    outer: Sequence[Value],
    inner: Sequence[Value],
    by_reference: Sequence[int] | None = None,
) -> str | None:
    copies = [
        f"{'byref ' if flag else ''}@{spell_name(name)} {printer.value(variable)} -> {printer.value(copy)}"
        for name, variable, copy, flag in zip(names or (), outer, inner, by_reference or [0] * len(outer))
    ]
    return f"{', '.join(copies)} : {printer.types_of(outer)}" if copies else None
