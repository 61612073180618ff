"""Loops whose trips may run in any order, or at once."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import (
    ANY_ATTR,
    DENSE_I64,
    INDEX,
    RANKED_TENSOR,
    ArrayOf,
    Body,
    DestinationStyle,
    HasCounters,
    HasParent,
    InliningHost,
    Operand,
    Operands,
    OptionalProperty,
    Property,
    Pure,
    RecursiveEffects,
    Regions,
    Results,
    Terminator,
)
from pyopt.define.layout import SEGMENTS
from pyopt.dialects.common.mixed import dynamic_part, join_mixed, known, static_part, verify_mixed
from pyopt.dialects.common.structured import (
    ParallelLoop,
    arrow_types,
    assigned_arguments,
    assigned_values,
    require_types,
    spell_assignments,
)
from pyopt.ir import Block, Mixed, OpaqueAttr, Operation, Region, Value, index
from pyopt.ir.affine import fits_index
from pyopt.syntax import Argument, Node, Parser, Printer, Token

INDEPENDENT = "schedule.parallel"
"""Marks an `scf.for` whose trips are independent, so that threads may share them out."""


def is_parallel_loop(op: Operation) -> bool:
    return isinstance(op, ParallelOp | ForallOp) or INDEPENDENT in op.attrs


def _counters(node: Node) -> list[Argument]:
    return [Argument(token, index) for token in node["scf_counters"]]


def _read_bounds(node: Node, parser: Parser) -> list[list[Mixed]]:
    lists = node.all("scf_list")
    for each in lists:
        if len(each.children) != len(node["scf_counters"]):
            raise each.error(f"expected {len(node['scf_counters'])} values, one for each induction variable")
        if not all(isinstance(item, Token) or fits_index(item) for item in each.children):
            raise each.error("integer value too large for index")
    return [[parser.value(x, index) if isinstance(x, Token) else x for x in each.children] for each in lists]


def _spell_list(printer: Printer, items: Sequence[Mixed]) -> str:
    return f"({', '.join([str(item) if isinstance(item, int) else printer.value(item) for item in items])})"


def _spell_bounds(printer: Printer, *bounds: Sequence[Mixed]) -> str:
    return "= {} to {} step {}".format(*(_spell_list(printer, each) for each in bounds))


class ReduceReturnOp(Terminator, HasParent, Pure, name="scf.reduce.return"):
    """Gives the combination of a reduction's two arguments."""

    value = Operand()

    format = "$value attr-dict `:` type($value)"
    parents = ("scf.reduce",)


class ReduceOp(Terminator, HasParent, RecursiveEffects, InliningHost, name="scf.reduce"):
    """Ends a trip of `scf.parallel`. Each operand is combined, by its region, with those of the other trips."""

    values = Operands()
    reductions = Regions()

    rule = '("(" typed_values ")" region ("," region)*)? dictionary?'
    parents = ("scf.parallel",)

    def verify_regions(self) -> None:
        if len(self.regions) != len(self.operands):
            raise self.error(f"expects a region for each of its {len(self.operands)} operands")
        for at, (region, type) in enumerate(zip(self.regions, self.operand_types)):
            if len(region.blocks) != 1 or region.entry.arg_types != [type, type]:
                raise self.error(f"expected two block arguments with type '{type}' in the {at}-th reduction region")
            end = region.entry.terminator
            if not isinstance(end, ReduceReturnOp):
                raise self.error("reduction bodies must be terminated with an 'scf.reduce.return' op")
            if end.value.type is not type:
                raise end.error(f"must have type '{type}' (the type of the reduction inputs)")

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> ReduceOp:
        return cls.create(parser.typed_values(node.find("typed_values")), (), node.attrs, node.regions)

    def print(self, printer: Printer) -> str:
        values = f"({printer.typed_values(self.operands)})" if self.operands else ""
        return f"{values} {', '.join([printer.region(region) for region in self.regions])}{printer.dictionary(self)}"


class ParallelOp(ParallelLoop, HasCounters, InliningHost, name="scf.parallel"):
    """Runs its body for each point of a grid, and reduces what the trips give to its results."""

    lower_bound = Operands(INDEX)
    upper_bound = Operands(INDEX)
    step = Operands(INDEX)
    init_vals = Operands()
    outputs = Results()
    body = Body()

    rule = "_scf_parallel"
    implicit_terminator = ReduceOp

    @classmethod
    def build(
        cls, lower: Sequence[Value], upper: Sequence[Value], steps: Sequence[Value], inits: Sequence[Value] = ()
    ) -> ParallelOp:
        """With an empty body, which the caller fills and ends with a `ReduceOp`."""
        return cls(lower, upper, steps, inits, body=Block([index] * len(steps)), types=[init.type for init in inits])

    def counter_operands(self, value: Value) -> Sequence[Mixed] | None:
        at = value.index
        return None if value.op else (self.lower_bound[at], self.upper_bound[at], self.step[at])

    @property
    def bounds(self) -> list[Sequence[Mixed]]:
        """The lower bounds, the upper bounds and the steps."""
        return [self.lower_bound, self.upper_bound, self.step]

    def induction_variables(self) -> Sequence[Value]:
        return self.body.args

    def verify(self) -> None:
        rank = len(self.step)
        if rank == 0 or len(self.lower_bound) != rank or len(self.upper_bound) != rank:
            raise self.error("needs as many lower bounds as upper bounds and steps, and at least one")
        if any(step.constant_int is not None and step.constant_int <= 0 for step in self.step):
            raise self.error("constant step operand must be positive")
        if self.body.arg_types != [index] * rank:
            raise self.error(f"expects {rank} induction variables of index type, one for each step")
        require_types(self, "init value", self.init_vals, "result", self.results)

    def verify_regions(self) -> None:
        require_types(self, "reduced value", self.body.terminator.operands, "result", self.results)

    @classmethod
    def region_arguments(cls, node: Node, number: int) -> Sequence[Argument]:
        return _counters(node)

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> ParallelOp:
        bounds, types = _read_bounds(node, parser), arrow_types(node)
        if any(isinstance(item, int) for each in bounds for item in each):
            raise node.error("expected SSA values as the bounds and steps")
        inits = parser.values(node["scf_inits"], types, node)
        body = cls.terminate(node.regions[0])
        return cls(*map(dynamic_part, bounds), inits, body=body, types=types, attrs=node.attrs)

    def print(self, printer: Printer) -> str:
        bounds = _spell_bounds(printer, self.lower_bound, self.upper_bound, self.step)
        inits = f" init ({printer.values(self.init_vals)})" if self.results else ""
        head = f" ({printer.values(self.body.args)}) {bounds}{inits}{printer.arrow(self.result_types)}"
        return f"{head} {printer.region(self.body, arguments=False)}{printer.dictionary(self)}"


class InParallelOp(Terminator, HasParent, Pure, InliningHost, name="scf.forall.in_parallel"):
    """Ends a trip of `scf.forall`. The ops inside say which parts of the shared outputs the trip gives."""

    body = Body()

    rule = "region dictionary?"
    parents = ("scf.forall",)
    needs_terminators = False
    has_graph_regions = True

    @classmethod
    def build(cls) -> InParallelOp:
        return cls(body=Block())

    def verify_regions(self) -> None:
        loop = self.parent_op
        assert isinstance(loop, ForallOp)
        shared = set(loop.iter_args)
        for op in self.body:
            if op.name != "tensor.parallel_insert_slice":
                raise self.error("expected only tensor.parallel_insert_slice ops")
            if op.operands[1] not in shared:
                raise op.error("may only insert into an output block argument")

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> InParallelOp:
        (region,) = node.regions
        return cls(body=region if region.blocks else Block(), attrs=node.attrs)

    def print(self, printer: Printer) -> str:
        return f" {printer.region(self.body, arguments=False)}{printer.dictionary(self)}"


class ForallOp(ParallelLoop, DestinationStyle, HasCounters, InliningHost, name="scf.forall"):
    """Runs its body for each point of a grid. The trips write parts of shared tensors, which are its results."""

    dynamic_lower_bound = Operands(INDEX)
    dynamic_upper_bound = Operands(INDEX)
    dynamic_step = Operands(INDEX)
    outputs = Operands(RANKED_TENSOR)
    static_lower_bound = Property(DENSE_I64, "staticLowerBound")
    static_upper_bound = Property(DENSE_I64, "staticUpperBound")
    static_step = Property(DENSE_I64, "staticStep")
    mapping = OptionalProperty(ArrayOf(ANY_ATTR))
    updated = Results()
    body = Body()

    rule = "_scf_forall"
    implicit_terminator = InParallelOp

    @classmethod
    def build(
        cls, lower: Sequence[Mixed], upper: Sequence[Mixed], steps: Sequence[Mixed], outputs: Sequence[Value] = ()
    ) -> ForallOp:
        """With an empty body, which the caller fills and ends with `InParallelOp.build()`."""
        types = [output.type for output in outputs]
        op = cls(outputs=outputs, body=Block([index] * len(steps) + types), types=types)
        op.set_bounds(lower, upper, steps)
        return op

    def set_bounds(self, lower: Sequence[Mixed], upper: Sequence[Mixed], steps: Sequence[Mixed]) -> None:
        bounds = lower, upper, steps
        self.dynamic_lower_bound, self.dynamic_upper_bound, self.dynamic_step = map(dynamic_part, bounds)
        self.static_lower_bound, self.static_upper_bound, self.static_step = map(static_part, bounds)

    @property
    def rank(self) -> int:
        return len(self.static_step)

    @property
    def mixed_lower_bound(self) -> list[Mixed]:
        return join_mixed(self.static_lower_bound, self.dynamic_lower_bound)

    @property
    def mixed_upper_bound(self) -> list[Mixed]:
        return join_mixed(self.static_upper_bound, self.dynamic_upper_bound)

    @property
    def mixed_step(self) -> list[Mixed]:
        return join_mixed(self.static_step, self.dynamic_step)

    @property
    def bounds(self) -> list[Sequence[Mixed]]:
        """The lower bounds, the upper bounds and the steps."""
        return [self.mixed_lower_bound, self.mixed_upper_bound, self.mixed_step]

    @property
    def is_normalized(self) -> bool:
        """Whether every counter starts at 0 and steps by 1."""
        return all(known(low) == 0 and known(step) == 1 for low, step in zip(self.mixed_lower_bound, self.mixed_step))

    @property
    def iter_args(self) -> list[Value]:
        """The shared outputs, as the body sees them."""
        return self.body.args[self.rank :]

    @property
    def combining_ops(self) -> list[Operation]:
        return self.body.terminator.regions[0].entry.ops

    def induction_variables(self) -> Sequence[Value]:
        return self.body.args[: self.rank]

    def init_span(self) -> range:
        return self.operand_span("outputs")

    def verify(self) -> None:
        for what, static, dynamic in (
            ("lower bound", self.static_lower_bound, self.dynamic_lower_bound),
            ("upper bound", self.static_upper_bound, self.dynamic_upper_bound),
            ("step", self.static_step, self.dynamic_step),
        ):
            if len(static) != self.rank:
                raise self.error(f"expected {self.rank} {what} values, got {len(static)}")
            verify_mixed(self, what, static, dynamic)
        require_types(self, "output", self.outputs, "result", self.results)
        if self.body.arg_types != [index] * self.rank + self.result_types:
            raise self.error(f"region expects {self.rank} arguments of index type, and then one for each output")
        # Devices are described by dialects that pyopt passes through.
        if not all(isinstance(device, OpaqueAttr) for device in self.mapping or ()):
            raise self.error("expects 'mapping' to hold device mapping attributes")
        devices = [device for device in self.mapping or () if "mask<" not in str(device)]
        if devices and len(devices) != self.rank:
            raise self.error("mapping attribute size must match op rank")

    @classmethod
    def terminate(cls, region: Region) -> Region:
        block = region.blocks[-1] if region.blocks else region.insert(Block())
        if block.last is None or not block.last.is_terminator:
            block.insert(InParallelOp.build())
        return region

    @classmethod
    def region_arguments(cls, node: Node, number: int) -> Sequence[Argument]:
        return _counters(node) + assigned_arguments(node, arrow_types(node))

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> ForallOp:
        bounds, types = _read_bounds(node, parser), arrow_types(node)
        outputs = assigned_values(node, parser, types)
        op = cls(outputs=outputs, body=cls.terminate(node.regions[0]), types=types, attrs=node.attrs)
        if len(bounds) == 1:
            op.set_bounds([0] * len(bounds[0]), bounds[0], [1] * len(bounds[0]))
        else:
            op.set_bounds(*bounds)
        return op

    def print(self, printer: Printer) -> str:
        if self.is_normalized:
            bounds = f"in {_spell_list(printer, self.mixed_upper_bound)}"
        else:
            bounds = _spell_bounds(printer, self.mixed_lower_bound, self.mixed_upper_bound, self.mixed_step)
        if self.results:
            shared = spell_assignments(printer, self.iter_args, self.outputs)
            bounds += f" shared_outs{shared} -> ({printer.types_of(self.results)})"
        body = printer.region(self.body, arguments=False, terminator=bool(self.results))
        attrs = printer.dictionary(self, (SEGMENTS, "staticLowerBound", "staticUpperBound", "staticStep"))
        return f" ({printer.values(self.induction_variables())}) {bounds} {body}{attrs}"

    def counter_operands(self, value: Value) -> Sequence[Mixed] | None:
        if value.op is not None or (at := value.index) >= self.rank:
            return None
        return self.mixed_lower_bound[at], self.mixed_upper_bound[at], self.mixed_step[at]
