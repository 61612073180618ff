"""Loops and conditionals whose bounds are affine."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, pairwise
from math import gcd
from typing import Self

from pyopt.define import (
    I64_ARRAY,
    INDEX,
    MAP_ATTR,
    SET_ATTR,
    ArrayOf,
    Attr,
    Body,
    Bounds,
    Counter,
    HasCounters,
    HasParent,
    InliningHost,
    Int,
    Operands,
    Property,
    Pure,
    Results,
    Terminator,
)
from pyopt.dialects.affine.applied import AffineOp, Applied, HasAffineOperands, read_applied, read_results
from pyopt.dialects.arith import ATOMIC_RMW_KIND, ATOMIC_RMW_KINDS
from pyopt.dialects.common.structured import (
    Conditional,
    CountedLoop,
    ParallelLoop,
    arrow_types,
    assigned_arguments,
    assigned_values,
    require_types,
)
from pyopt.ir import (
    AffineExpr,
    AffineMap,
    Block,
    DenseElements,
    FloatType,
    IntegerAttr,
    IntegerSet,
    IntegerType,
    Region,
    TensorType,
    Type,
    Value,
    i32,
    index,
)
from pyopt.ir.affine import Const, Dim, Symbol, fits_index
from pyopt.syntax import Argument, Node, Parser, Printer, Token

_SYMBOL_IDENTITY = AffineMap(0, 1, (Symbol(0),))


class AffineYieldOp(Terminator, HasParent, Pure, name="affine.yield"):
    """Ends a region, and hands values to the op around it."""

    values = Operands()

    format = "attr-dict ($values^ `:` type($values))?"
    parents = ("affine.for", "affine.if", "affine.parallel")


class AffineRegionOp(HasAffineOperands, InliningHost):
    def can_host(self, body: Region) -> bool:
        """Only what keeps every access inside affine."""
        return all(op.is_pure or (isinstance(op, AffineOp) and not op.regions) for op in body.entry)


class AffineForOp(CountedLoop, AffineRegionOp, HasCounters, name="affine.for"):
    """Counts from the greatest result of one map up to, but without, the least result of another."""

    lower_bound_operands = Operands(INDEX)
    upper_bound_operands = Operands(INDEX)
    init_args = Operands()
    lower_bound_map = Property(MAP_ATTR, "lowerBoundMap")
    upper_bound_map = Property(MAP_ATTR, "upperBoundMap")
    step = Property(Int(index, minimum=0))
    outputs = Results()
    body = Body()

    rule = "_affine_for"
    prints_by_signature = True
    implicit_terminator = AffineYieldOp

    @classmethod
    def build(cls, lower: Applied, upper: Applied, step: int = 1, inits: Sequence[Value] = ()) -> AffineForOp:
        """With an empty body, which the caller fills and ends with an `AffineYieldOp`."""
        types = [init.type for init in inits]
        op = cls(init_args=inits, step=step, body=Block([index, *types]), types=types)
        op.set_bounds(lower, upper)
        return op

    @property
    def lower_bound(self) -> Applied:
        return Applied(self.lower_bound_map, tuple(self.lower_bound_operands))

    @property
    def upper_bound(self) -> Applied:
        return Applied(self.upper_bound_map, tuple(self.upper_bound_operands))

    def set_bounds(self, lower: Applied, upper: Applied) -> None:
        self.lower_bound_map, self.lower_bound_operands = lower
        self.upper_bound_map, self.upper_bound_operands = upper

    @property
    def constant_bounds(self) -> tuple[int | None, int | None]:
        return _only_constant(self.lower_bound_map), _only_constant(self.upper_bound_map)

    @property
    def static_trip_count(self) -> int | None:
        low, high = self.constant_bounds
        return None if low is None or high is None or not self.step else max(0, -((low - high) // self.step))

    def applied_maps(self) -> Sequence[Applied]:
        return self.lower_bound, self.upper_bound

    def is_speculatable(self) -> bool:
        return self.step == 1  # A larger step may jump over the bound and wrap around.

    def verify(self) -> None:
        if self.body.arg_types[:1] != [index]:
            raise self.error("expected body to have an index argument for the induction variable")
        for bound in self.applied_maps():
            bound.require_operands(self)
            if not bound.map.results:
                raise self.error("expected each bound's map to have at least one result")
        require_types(self, "init value", self.init_args, "result", self.results)

    @classmethod
    def region_arguments(cls, node: Node, number: int) -> Sequence[Argument]:
        return [Argument(node.children[0], index), *assigned_arguments(node, arrow_types(node))]

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> AffineForOp:
        types, step = arrow_types(node), node.get("affine_step", 1)
        if step < 0 or not fits_index(step):
            raise node.error("expected step to be representable as a positive signed integer")
        inits, body = assigned_values(node, parser, types), cls.terminate(node.regions[0])
        op = cls(init_args=inits, step=step, body=body, types=types, attrs=node.attrs)
        op.set_bounds(_read_bound(node.children[1], "max", parser), _read_bound(node.children[2], "min", parser))
        return op

    def print(self, printer: Printer) -> str:
        bounds = f"{_spell_bound(self.lower_bound, 'max', printer)} to {_spell_bound(self.upper_bound, 'min', printer)}"
        step = f" step {self.step}" if self.step != 1 else ""
        counter = printer.value(self.induction_variable) + printer.argument_location(self.induction_variable)
        head = f" {counter} = {bounds}{step}{self.spell_iter_args(printer)}"
        return f"{head} {self.spell_body(printer)}{printer.dictionary(self, self.declaration.property_keys)}"

    def counter(self, value: Value, bounds: Bounds) -> Counter | None:
        if value is not self.induction_variable:
            return None
        start, end = self.lower_bound.extremum_range(False, bounds), self.upper_bound.extremum_range(True, bounds)
        return Counter(start, end, self.step)

    def index_divisor(self, value: Value, bounds: Bounds) -> int:
        starts = (start.largest_known_divisor for start in self.lower_bound_map.results)
        return gcd(self.step, *starts) if value is self.induction_variable else 1


def _only_constant(map: AffineMap) -> int | None:
    return map.results[0].value if len(map.results) == 1 and isinstance(map.results[0], Const) else None


def _read_bound(node: Node, keyword: str, parser: Parser) -> Applied:
    written = node.children[-1]
    if isinstance(written, Token):
        return Applied(_SYMBOL_IDENTITY, (parser.value(written, index),))
    if isinstance(written, IntegerAttr):
        return Applied(AffineMap.constant(written.signed))
    if not isinstance(written, Node):
        raise node.error("expected a value, an integer, or an affine map and its operands as a loop bound")
    bound = read_applied(written, parser)
    if len(bound.map.results) > 1 and len(node.children) == 1:
        raise node.error(f"a loop bound with multiple results requires the '{keyword}' prefix")
    return bound


def _spell_bound(bound: Applied, keyword: str, printer: Printer) -> str:
    if not bound.operands and _only_constant(bound.map) is not None:
        return str(bound.map.results[0])
    if bound.map is _SYMBOL_IDENTITY:
        return printer.value(bound.operands[0])
    prefix = f"{keyword} " if len(bound.map.results) > 1 else ""
    return f"{prefix}{printer.spell(bound.map)}{bound.spell_operands(printer)}"


class AffineIfOp(Conditional, AffineRegionOp, name="affine.if"):
    """Runs the first region if its operands are a point of the set, and else the second."""

    inputs = Operands(INDEX)
    condition = Property(SET_ATTR)

    rule = 'affine_applied arrow_types? region ("else" region)? dictionary?'
    implicit_terminator = AffineYieldOp

    @classmethod
    def build(cls, constraints: Applied, types: Sequence[Type] = (), with_else: bool = False) -> AffineIfOp:
        """On `constraint >= 0` for each. With empty blocks, which the caller ends with an `AffineYieldOp`."""
        map, operands = constraints
        equalities = (False,) * len(map.results) or (True,)
        condition = IntegerSet(map.num_dims, map.num_symbols, map.results or (Const(0),), equalities)
        otherwise = Block() if with_else or types else None
        return cls(operands, condition=condition, types=types, then_region=Block(), else_region=otherwise)

    @property
    def constraints(self) -> Applied:
        return Applied(self.condition.as_map(), tuple(self.operands))

    def applied_maps(self) -> Sequence[Applied]:
        return [self.constraints]

    def verify(self) -> None:
        self.constraints.require_operands(self)

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> AffineIfOp:
        written = node.children[0]
        operands = read_applied(written, parser, IntegerSet).operands
        return cls.parse_branches(node, operands, node.attrs | {"condition": written.children[0]})

    def print(self, printer: Printer) -> str:
        condition = printer.spell(self.condition) + self.constraints.spell_operands(printer)
        head = f" {condition}{printer.arrow(self.result_types)}"
        return f"{head} {self.spell_branches(printer)}{printer.dictionary(self, ('condition',))}"


_GROUPS = Attr(DenseElements, "32-bit integer elements attribute")


def can_reduce(kind: str, type: Type) -> bool:
    if kind == "assign":
        return True
    if kind.endswith("f"):
        return isinstance(type, FloatType)
    return isinstance(type, IntegerType) and (kind[:3] not in ("min", "max") or type.signedness == kind[-1])


class AffineParallelOp(ParallelLoop, AffineRegionOp, name="affine.parallel"):
    """Runs its body for each point of a grid, in any order, and reduces what the trips yield to its results."""

    map_operands = Operands(INDEX)
    reductions = Property(ArrayOf(ATOMIC_RMW_KIND))
    lower_bounds_map = Property(MAP_ATTR, "lowerBoundsMap")
    lower_bounds_groups = Property(_GROUPS, "lowerBoundsGroups")
    upper_bounds_map = Property(MAP_ATTR, "upperBoundsMap")
    upper_bounds_groups = Property(_GROUPS, "upperBoundsGroups")
    steps = Property(I64_ARRAY)
    outputs = Results()
    body = Body()

    rule = "_affine_parallel"
    implicit_terminator = AffineYieldOp

    @classmethod
    def build(cls, lower: Applied, upper: Applied, step: int, kinds: Sequence[str], types: Sequence[Type]) -> Self:
        """Of one counter. With an empty body, which the caller fills and ends with an `AffineYieldOp`."""
        lower_groups, upper_groups = (_group_sizes([len(bound.map.results)]) for bound in (lower, upper))
        op = cls(
            reductions=kinds,
            lower_bounds_groups=lower_groups,
            upper_bounds_groups=upper_groups,
            steps=[step],
            body=Block([index]),
            types=types,
        )
        op.set_bounds(lower, upper)
        return op

    def induction_variables(self) -> Sequence[Value]:
        return self.body.args

    def applied_maps(self) -> Sequence[Applied]:
        """All the lower bounds, and all the upper ones."""
        at, operands = self.lower_bounds_map.num_inputs, tuple(self.operands)
        return Applied(self.lower_bounds_map, operands[:at]), Applied(self.upper_bounds_map, operands[at:])

    def set_bounds(self, lower: Applied, upper: Applied) -> None:
        self.lower_bounds_map, self.upper_bounds_map = lower.map, upper.map
        self.set_operands(lower.operands + upper.operands)

    @property
    def lower_bounds(self) -> list[Applied]:
        """For each counter, the expressions whose greatest it starts at."""
        return _split_groups(self.applied_maps()[0], self.lower_bounds_groups)

    @property
    def upper_bounds(self) -> list[Applied]:
        """For each counter, the expressions whose least it stays below."""
        return _split_groups(self.applied_maps()[1], self.upper_bounds_groups)

    def verify(self) -> None:
        rank = len(self.steps)
        if self.body.arg_types != [index] * rank:
            raise self.error(f"expects {rank} induction variables of index type, one for each step")
        for bounds, groups in zip(self.applied_maps(), (self.lower_bounds_groups, self.upper_bounds_groups)):
            bounds.require_operands(self)
            if groups.type.element is not i32 or groups.type.count != rank:
                raise self.error(f"expects {rank} lower and upper bounds, one for each step")
            if min(groups.integers(), default=1) < 1 or sum(groups.integers()) != len(bounds.map.results):
                raise self.error("expects the groups of a bounds map to divide its results, and none to be empty")
        if len(self.reductions) != len(self.results):
            raise self.error("a reduction must be specified for each output")
        if not all(map(can_reduce, self.reductions, self.result_types)):
            raise self.error("result type cannot match reduction attribute")

    def verify_regions(self) -> None:
        require_types(self, "yielded value", self.body.terminator.operands, "result", self.results)

    @classmethod
    def region_arguments(cls, node: Node, number: int) -> Sequence[Argument]:
        return [Argument(token, index) for token in node["affine_counters"]]

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> AffineParallelOp:
        written = read_results(node["affine_steps"], parser).map.results
        steps = [step.value for step in written if isinstance(step, Const)]
        if len(steps) != len(written):
            raise node.error("steps must be constant integers")
        for kind in node["affine_reductions"]:
            if kind not in ATOMIC_RMW_KINDS:
                raise node.error(f"invalid reduction value: '{kind}'")
        lower, lower_groups = _read_groups(node["affine_lowers"], parser)
        upper, upper_groups = _read_groups(node["affine_uppers"], parser)
        op = cls(
            reductions=node["affine_reductions"],
            lower_bounds_groups=lower_groups,
            upper_bounds_groups=upper_groups,
            steps=steps if "affine_steps" in node else [1] * len(node["affine_counters"]),
            body=cls.terminate(node.regions[0]),
            types=arrow_types(node),
            attrs=node.attrs,
        )
        op.set_bounds(lower, upper)
        return op

    def print(self, printer: Printer) -> str:
        lower, upper = (
            _spell_groups(self.lower_bounds, "max", printer),
            _spell_groups(self.upper_bounds, "min", printer),
        )
        text = f" ({printer.values(self.body.args)}) = ({lower}) to ({upper})"
        if any(step != 1 for step in self.steps):
            text += f" step ({', '.join(map(str, self.steps))})"
        if self.results:
            kinds = ", ".join(f'"{kind}"' for kind in self.reductions)
            text += f" reduce ({kinds}) -> ({printer.types_of(self.results)})"
        body = printer.region(self.body, arguments=False, terminator=bool(self.results))
        return f"{text} {body}{printer.dictionary(self, self.declaration.property_keys)}"


def _split_groups(bounds: Applied, groups: DenseElements) -> list[Applied]:
    ends = pairwise(accumulate(groups.integers(), initial=0))
    return [bounds.with_results(bounds.map.results[start:stop]) for start, stop in ends]


def _read_groups(groups: Sequence[Node], parser: Parser) -> tuple[Applied, DenseElements]:
    """One map for the bounds of all counters, and how many of its results each has."""
    dims: dict[Value, AffineExpr] = {}
    symbols: dict[Value, AffineExpr] = {}
    results: list[AffineExpr] = []
    for group in groups:
        bound = read_results(group.children, parser)
        new_dims = [dims.setdefault(value, Dim(len(dims))) for value in bound.dims]
        new_symbols = [symbols.setdefault(value, Symbol(len(symbols))) for value in bound.symbols]
        results += [result.replace(new_dims, new_symbols) for result in bound.map.results]
    return Applied.of(results, list(dims), list(symbols)), _group_sizes([len(group.children) for group in groups])


def _group_sizes(sizes: Sequence[int]) -> DenseElements:
    return DenseElements.of_raw(TensorType((len(sizes),), i32), sizes)


def _spell_groups(groups: Sequence[Applied], keyword: str, printer: Printer) -> str:
    texts = [(group.spell_results(printer), len(group.map.results)) for group in groups]
    return ", ".join([text if count == 1 else f"{keyword}({text})" for text, count in texts])
