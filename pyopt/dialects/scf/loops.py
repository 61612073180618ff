"""Sequential loops."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import (
    I1,
    SIGNLESS_OR_INDEX,
    Body,
    Bounds,
    Counter,
    Flag,
    HasCounters,
    HasParent,
    InliningHost,
    KnownInteger,
    Operand,
    Operands,
    Pure,
    RegionBranch,
    RegionSuccessor,
    Results,
    Terminator,
)
from pyopt.dialects.common.structured import (
    CountedLoop,
    WhileLoop,
    arrow_types,
    assigned_arguments,
    assigned_values,
    require_types,
)
from pyopt.dialects.scf.branching import YieldOp
from pyopt.ir import Block, IntegerAttr, Mixed, Operation, Type, Value, index
from pyopt.syntax import Argument, Node, Parser, Printer


def bound_value(bound: Mixed, unsigned: bool = False) -> int | None:
    """A constant bound or step, as a loop's comparison reads it."""
    if isinstance(bound, int):
        return bound
    constant = bound.constant
    if not isinstance(constant, IntegerAttr):
        return None
    return constant.unsigned if unsigned else constant.signed


def _distance(lower: Mixed, upper: Mixed, unsigned: bool) -> int | None:
    """`upper - lower`, for constants or for `upper = lower + constant` that cannot overflow."""
    low, high = bound_value(lower, unsigned), bound_value(upper, unsigned)
    if low is not None and high is not None:
        return high - low
    if lower is upper:
        return 0
    adder = upper.op if isinstance(upper, Value) else None
    if adder is None or adder.name != "arith.addi" or lower not in adder.operands:
        return None
    if ("nuw" if unsigned else "nsw") not in getattr(adder.attrs.get("overflowFlags"), "flags", ()):
        return None
    return bound_value(adder.operands[adder.operands[0] is lower], unsigned)


def trip_count(lower: Mixed, upper: Mixed, step: Mixed, unsigned: bool = False) -> int | None:
    """How many times a loop with these bounds runs, if that is known."""
    distance, stride = _distance(lower, upper, unsigned), bound_value(step, unsigned)
    # A step that is not positive is undefined behaviour, so it may as well be no trip.
    if stride == 0 or (distance is not None and distance <= 0):
        return 0
    if distance is None or stride is None:
        return None
    return max(0, -(-distance // stride))


class ForOp(CountedLoop, HasCounters, InliningHost, name="scf.for"):
    """Counts from the lower bound up to, but without, the upper one, and carries values from trip to trip."""

    lower_bound = Operand(SIGNLESS_OR_INDEX)
    upper_bound = Operand(SIGNLESS_OR_INDEX, like="lower_bound")
    step = Operand(SIGNLESS_OR_INDEX, like="lower_bound")
    init_args = Operands()
    unsigned_cmp = Flag("unsignedCmp")
    outputs = Results()
    body = Body()

    rule = "_scf_for"
    prints_by_signature = True
    implicit_terminator = YieldOp

    @classmethod
    def build(cls, lower: Value, upper: Value, step: Value, inits: Sequence[Value] = ()) -> ForOp:
        """With an empty body, which the caller fills and ends with a `YieldOp`."""
        types = [init.type for init in inits]
        return cls(lower, upper, step, inits, body=Block([lower.type, *types]), types=types)

    @property
    def static_trip_count(self) -> int | None:
        return trip_count(self.lower_bound, self.upper_bound, self.step, self.unsigned_cmp)

    def counter(self, value: Value, bounds: Bounds) -> Counter | None:
        """Between bounds that are not negative, an unsigned loop counts as a signed one does."""
        if self.unsigned_cmp and value is self.induction_variable:
            start, end = map(bounds.of, self.operands[:2])
            return Counter(start, end, None) if all(low is not None and low >= 0 for low, _ in (start, end)) else None
        return super().counter(value, bounds)

    def is_speculatable(self) -> bool:
        return self.step.constant_int == 1  # A larger step may jump over the bound and wrap around.

    def verify(self) -> None:
        require_types(self, "init value", self.init_args, "result", self.results)
        if self.body.arg_types[:1] != [self.step.type]:
            raise self.error("expected induction variable to be same type as bounds and step")

    @classmethod
    def region_arguments(cls, node: Node, number: int) -> Sequence[Argument]:
        counter = Argument(node.tokens[0], node.get("scf_counter_type", index))
        return [counter, *assigned_arguments(node, arrow_types(node))]

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> ForOp:
        types = arrow_types(node)
        bounds = parser.values(node.tokens[1:], node.get("scf_counter_type", index), node)
        op = cls.create([*bounds, *assigned_values(node, parser, types)], types, node.attrs, node.regions)
        op.unsigned_cmp |= "scf_unsigned" in node
        cls.terminate(op.regions[0])
        return op

    def print(self, printer: Printer) -> str:
        counter, lower, upper, step = map(printer.value, (self.induction_variable, *self.operands[:3]))
        head = f"{' unsigned' * self.unsigned_cmp} {counter} = {lower} to {upper} step {step}"
        type = "" if self.step.type is index else f" : {printer.spell(self.step.type)} "
        carried = self.spell_iter_args(printer)
        return f"{head}{carried} {type}{self.spell_body(printer)}{printer.dictionary(self, ('unsignedCmp',))}"

    def counter_operands(self, value: Value) -> Sequence[Mixed] | None:
        return self.operands[:3] if value is self.induction_variable and not self.unsigned_cmp else None


class ConditionOp(Terminator, HasParent, Pure, name="scf.condition"):
    """Hands values to the second region of a `while` if the condition is true, and else to its results."""

    condition = Operand(I1)
    args = Operands()

    format = "`(` $condition `)` attr-dict ($args^ `:` type($args))?"
    parents = ("scf.while",)


class WhileOp(WhileLoop, RegionBranch, InliningHost, name="scf.while"):
    """Runs its two regions in turn, until the condition that ends the first is false."""

    inits = Operands()
    outputs = Results()
    before = Body()
    after = Body()

    @classmethod
    def build(cls, inits: Sequence[Value], types: Sequence[Type]) -> WhileOp:
        """With empty blocks, which the caller ends with a `ConditionOp` and a `YieldOp`."""
        return cls(inits, before=Block(init.type for init in inits), after=Block(types), types=types)

    @property
    def condition_op(self) -> ConditionOp:
        assert isinstance(self.before.last, ConditionOp)
        return self.before.last

    @property
    def yielded(self) -> list[Value]:
        return self.after.terminator.operands

    def region_successors(self, sender: Operation) -> Sequence[RegionSuccessor]:
        return [self.regions[1], None] if sender is self.condition_op else [self.regions[0]]

    def feasible_successors(self, sender: Operation, known: KnownInteger) -> Sequence[RegionSuccessor]:
        successors = self.region_successors(sender)
        condition = known(self.condition_op.condition) if sender is self.condition_op else None
        return successors if condition is None else [successors[0 if condition else 1]]

    def verify_regions(self) -> None:
        if not isinstance(self.before.last, ConditionOp):
            raise self.error("expects the 'before' region to terminate with 'scf.condition'")
        if not isinstance(self.after.last, YieldOp):
            raise self.error("expects the 'after' region to terminate with 'scf.yield'")
        require_types(self, "init value", self.inits, "'before' argument", self.before.args)
        require_types(self, "yielded value", self.yielded, "'before' argument", self.before.args)
        require_types(self, "forwarded value", self.condition_op.args, "'after' argument", self.after.args)
        require_types(self, "forwarded value", self.condition_op.args, "result", self.results)
