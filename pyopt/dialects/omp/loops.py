"""Loops whose trips a team of threads shares out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pyopt.define import (
    ANY_ATTR,
    DENSE_I64,
    AnyRegion,
    ArrayOf,
    Body,
    Enum,
    Flag,
    Operands,
    OptionalOperand,
    OptionalProperty,
    RecursiveEffects,
    exactly,
)
from pyopt.define.kinds import Int
from pyopt.dialects.omp.attributes import OrderKindAttr, OrderModifierAttr, ScheduleKindAttr, ScheduleModifierAttr
from pyopt.dialects.omp.clauses import INTEGER_LIKE, Construct, clause, keyword, spell_typed
from pyopt.dialects.omp.reductions import POINTER_LIKE
from pyopt.ir import Block, Effect, Value, i32, i64
from pyopt.ir.affine import fits_index
from pyopt.syntax import Argument, Node, Parser, Printer

_WRAPPERS = ("omp.wsloop", "omp.simd", "omp.distribute", "omp.loop", "omp.taskloop", "omp.workshare.loop_wrapper")
"""The ops that say how a nest of loops is run. pyopt has only the first."""
_COMPOSITE = "omp.composite"


def _numbers(node: Node | None) -> list[int]:
    if node and not all(map(fits_index, node.children)):
        raise node.error("integer value too large for i64")
    return node.children if node else []


class LoopNestOp(RecursiveEffects, name="omp.loop_nest"):
    """A rectangular nest of loops. The op around it shares out the trips of the first `collapse_num_loops`."""

    lower_bounds = Operands(INTEGER_LIKE)
    upper_bounds = Operands(INTEGER_LIKE)
    steps = Operands(INTEGER_LIKE)
    collapse_num_loops = OptionalProperty(Int(i64, minimum=1))
    loop_inclusive = Flag()
    tile_sizes = OptionalProperty(DENSE_I64)
    region = AnyRegion()

    rule = "_omp_loop_nest"
    equal_segments = True

    @property
    def collapsed(self) -> int:
        return self.collapse_num_loops or 1

    def effects(self) -> Sequence[Effect]:
        """It touches no memory of its own, but must not be erased, since the op around it cannot be empty."""
        return [Effect("iterate", step) for step in self.steps]

    def verify(self) -> None:
        types = [step.type for step in self.steps]
        if not types or self.operand_types != types * 3:
            raise self.error("expects at least one loop, each with bounds and a step of one type")
        if not self.region.blocks or self.region.entry.arg_types != types:
            raise self.error("expects a counter for each loop, of the type of its bounds")
        if max(self.collapsed, len(self.tile_sizes or ())) > len(types):
            raise self.error(f"collapses or tiles more than its {len(types)} loops")
        if self.parent_op is None or self.parent_op.name not in _WRAPPERS:
            raise self.error("expects to stand directly in a loop wrapper, such as 'omp.wsloop'")

    @classmethod
    def region_arguments(cls, node: Node, index: int) -> Sequence[Argument]:
        return [Argument(token, node.children[1]) for token in node["omp_counters"]]

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> LoopNestOp:
        types = [node.children[1]] * len(node["omp_counters"])
        lower, upper, steps = (parser.values(each.children, types, each) for each in node.all("omp_list"))
        return cls(
            lower,
            upper,
            steps,
            collapse_num_loops=next((count for count in _numbers(node.find("omp_collapse")) if count != 1), None),
            loop_inclusive="omp_inclusive" in node or None,
            tile_sizes=_numbers(node.find("omp_tiles")) or None,
            region=node.regions[0],
            attrs=node.attrs,
        )

    def print(self, printer: Printer) -> str:
        counters, lower, upper, steps = map(
            printer.values, (self.region.entry.args, self.lower_bounds, self.upper_bounds, self.steps)
        )
        text = f" ({counters}) : {printer.types_of(self.steps[:1])} = ({lower}) to ({upper})"
        text += f"{' inclusive' * self.loop_inclusive} step ({steps})"
        if self.collapsed > 1:
            text += f" collapse({self.collapsed})"
        if self.tile_sizes:
            text += f" tiles({', '.join(map(str, self.tile_sizes))})"
        return f"{text} {printer.region(self.region, arguments=False)}{printer.entries(self.discardable_attrs)}"


class WsloopOp(Construct, name="omp.wsloop"):
    """Shares out the trips of its one loop nest among the team. Without `nowait`, all then wait for each other."""

    allocate_vars = Operands()
    allocator_vars = Operands()
    linear_vars = Operands()
    linear_step_vars = Operands(exactly(i32))
    private_vars = Operands()
    reduction_vars = Operands(POINTER_LIKE)
    schedule_chunk = OptionalOperand()
    linear_var_types = OptionalProperty(ArrayOf(ANY_ATTR))
    nowait = Flag()
    order_kind = OptionalProperty(Enum(OrderKindAttr), key="order")
    order_mod = OptionalProperty(Enum(OrderModifierAttr))
    ordered = OptionalProperty(Int(i64, minimum=0))
    schedule_kind = OptionalProperty(Enum(ScheduleKindAttr))
    schedule_mod = OptionalProperty(Enum(ScheduleModifierAttr))
    schedule_simd = Flag()
    body = Body()

    rule = "_omp_wsloop"
    needs_terminators = False

    def updated_variables(self) -> Sequence[Value]:
        return [*self.reduction_vars, *self.linear_vars]

    def verify(self) -> None:
        if not len(self.linear_vars) == len(self.linear_step_vars) == len(self.linear_var_types or ()):
            raise self.error("expects a step, and a type in 'linear_var_types', for each linear variable")
        inner, outer = self.body.first, self.parent_op
        if inner is None or inner is not self.body.last or inner.name not in (LoopNestOp.name, "omp.simd"):
            raise self.error("expects its region to hold just one 'omp.loop_nest' or 'omp.simd'")
        is_composite = inner.name in _WRAPPERS or (outer is not None and outer.name in _WRAPPERS)
        if is_composite != (_COMPOSITE in self.attrs):
            raise self.error(
                f"expects the attribute '{_COMPOSITE}' if, and only if, it is one of several loop wrappers"
            )

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> WsloopOp:
        fields = cls.read_shared(node, parser)
        if linear := clause(node, "linear"):
            parts = linear.children
            fields["linear_vars"] = parser.values(parts[::3], parts[2::3], linear)
            fields["linear_step_vars"] = parser.values(parts[1::3], i32, linear)
        if order := clause(node, "order"):
            *modifiers, kind = order.children
            fields["order_kind"] = keyword(kind, OrderKindAttr, order)
            fields["order_mod"] = keyword(modifiers[0], OrderModifierAttr, order) if modifiers else None
        if schedule := clause(node, "schedule"):
            fields |= _read_schedule(schedule, parser)
        (region,) = node.regions
        return cls(
            nowait=clause(node, "nowait") and True,
            ordered=next(iter(_numbers(clause(node, "ordered"))), None),
            body=region if region.blocks else Block(),
            **fields,
        )

    def print(self, printer: Printer) -> str:
        pairs = zip(self.linear_vars, self.linear_step_vars)
        linear = [f"{printer.value(each)} = {printer.value(step)} : {printer.types_of([each])}" for each, step in pairs]
        chunk = f" = {spell_typed(printer, self.schedule_chunk)}" if self.schedule_chunk else ""
        schedule = [f"{self.schedule_kind}{chunk}", self.schedule_mod, "simd" * self.schedule_simd]
        clauses = {
            "linear": ", ".join(linear) or None,
            "nowait": "" if self.nowait else None,
            "order": ":".join(filter(None, (self.order_mod, self.order_kind))) or None,
            "ordered": None if self.ordered is None else str(self.ordered),
            "schedule": ", ".join(filter(None, schedule)) if self.schedule_kind else None,
        }
        return self.print_around(printer, clauses, self.declaration.property_keys - {"linear_var_types"})


def _read_schedule(node: Node, parser: Parser) -> dict[str, Any]:
    kind, *modifiers = (child for child in node.children if isinstance(child, str))
    fields: dict[str, Any] = {"schedule_kind": keyword(kind, ScheduleKindAttr, node)}
    if chunk := node.find("omp_chunk"):
        if kind not in ("static", "dynamic", "guided"):
            raise chunk.error(f"a schedule of kind '{kind}' takes no chunk size")
        fields["schedule_chunk"] = parser.value(*chunk.children)
    if modifiers[-1:] == ["simd"]:
        fields["schedule_simd"], modifiers = True, modifiers[:-1] or ["none"]
    if len(modifiers) > 1 or "simd" in modifiers:
        raise node.error("expected at most one modifier of the schedule, and then perhaps 'simd'")
    return fields | {"schedule_mod": keyword(modifiers[0], ScheduleModifierAttr, node) if modifiers else None}
