"""Spells indices in isl's notation, over the counters of loops and over parameters."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable, Sequence

from pyopt.analysis.polyhedral.models import DEFINITIONS, DOMAINS, Condition, Counting, Definition, Formula
from pyopt.analysis.polyhedral.solver import parameters_in
from pyopt.analysis.value_bounds import ValueBounds
from pyopt.ir import AffineExpr, AffineMap, Block, Mixed, Value, index
from pyopt.ir.affine import Binary, Const, Dim, Kind, Symbol, calculate

Term = int | str
"""A number, or text over counters `i0`, parameters `p0` and unknowns `u0`."""

_DEEPEST, _LONGEST = 40, 2000
"""A definition that is further away, or longer in isl's notation, is not looked into."""
_MOST_CASES = 6
"""Divisions, minima and maxima in one index. isl's time can grow exponentially with them."""
_MOST_FACTS = 64
_VARYING = re.compile(r"\b[iu]\d")


def is_fixed(term: Term) -> bool:
    """Whether it is the same in every trip of the loops that are being looked at."""
    return isinstance(term, int) or _VARYING.search(term) is None


def _is_small(text: str) -> bool:
    return len(text) < _LONGEST and sum(map(text.count, (" / ", " mod ", "min(", "max("))) <= _MOST_CASES


class Terms:
    """For one run of a block. A value that stays the same in that run is a *parameter*, and may come with facts."""

    def __init__(self, block: Block) -> None:
        self.block = block
        self.values: dict[str, Value] = {}
        """A value that each parameter stands for, if there is one."""
        self._known: dict[Value, Term] = {}
        self._parameters: dict[Hashable, str] = {}
        self._facts: dict[str, list[str]] = {}
        self._inner_blocks: dict[Block, bool] = {}
        self._unknowns = self._depth = 0

    def name_counter(self, counter: Value, depth: int) -> str:
        self._known[counter] = name = f"i{depth}"
        return name

    def forget(self, values: Iterable[Value]) -> None:
        for value in values:
            self._known.pop(value, None)

    def is_inner(self, value: Value) -> bool:
        """Whether the value is defined inside one of the block's ops."""
        path: list[Block] = []
        block, region = value.block, self.block.parent
        while block is not None and block.parent is not region and block not in self._inner_blocks:
            path.append(block)
            block = block.parent_op.parent if block.parent_op else None
        is_below = block is not None and self._inner_blocks.get(block, True)
        self._inner_blocks.update(dict.fromkeys(path, is_below))
        return value.block is not None and self._inner_blocks.get(value.block, False)

    def of(self, item: Mixed) -> Term:
        if isinstance(item, int):
            return item
        if item not in self._known:
            self._depth += 1
            self._known[item] = self._spell(item)
            self._depth -= 1
        return self._known[item]

    def _spell(self, value: Value) -> Term:
        if value.type is index and (number := value.constant_int) is not None:
            return number
        is_near, op = self._depth < _DEEPEST, value.op
        if is_near and (definition := _definition(value)):
            terms = self.results(definition.formula)
            numbers = [term for term in terms if isinstance(term, int)]
            if len(numbers) == len(terms):
                return min(numbers) if definition.choice == "min" else max(numbers)
            text = str(terms[0]) if len(terms) == 1 else f"{definition.choice}({', '.join(map(str, terms))})"
            # A minimum has cases, which isl pays for in every question. As a parameter it has only its limits.
            if _is_small(text) and (len(terms) == 1 or not is_fixed(text)):
                return text
        if is_near and op is not None and op.is_pure and not op.regions:
            operands = [self.of(operand) for operand in op.operands]
            if all(map(is_fixed, operands)):
                return self._parameter((op.name, value.index, value.type, *op.attrs.items(), *operands), value)
        return self.unknown() if self.is_inner(value) else self._parameter(value, value)

    def _parameter(self, key: Hashable, value: Value | None = None) -> str:
        name = self._parameters.setdefault(key, f"p{len(self._parameters)}")
        if value is not None and (name not in self.values or self.is_inner(self.values[name])):
            self.values[name] = value
        return name

    def unknown(self) -> str:
        self._unknowns += 1
        return f"u{self._unknowns}"

    def results(self, formula: Formula) -> list[Term]:
        map, operands = formula
        return self.apply(map, [self.of(operand) for operand in operands])

    def apply(self, map: AffineMap, inputs: Sequence[Term]) -> list[Term]:
        return [self._expression(expr, inputs[: map.num_dims], inputs[map.num_dims :]) for expr in map.results]

    def _expression(self, expr: AffineExpr, dims: Sequence[Term], symbols: Sequence[Term]) -> Term:
        terms: dict[AffineExpr, Term] = {}
        for part in expr.walk():
            if isinstance(part, Binary):
                terms[part] = self._combine(part.kind, terms[part.lhs], terms[part.rhs])
            elif isinstance(part, Dim | Symbol):
                terms[part] = (dims if isinstance(part, Dim) else symbols)[part.position]
            elif isinstance(part, Const):
                terms[part] = part.value
        return terms[expr]

    def _combine(self, kind: Kind, lhs: Term, rhs: Term) -> Term:
        if isinstance(lhs, int) and isinstance(rhs, int) and (number := calculate(kind, lhs, rhs)) is not None:
            return number
        if kind == "*" and isinstance(lhs, int):
            lhs, rhs = rhs, lhs
        if _is_small(f"{lhs} {rhs}"):
            if kind == "+":
                return f"({lhs} + {rhs})"
            if kind == "*" and isinstance(rhs, int):
                return f"({rhs} * ({lhs}))"
            if isinstance(rhs, int) and rhs > 0:
                return f"(({lhs}) mod {rhs})" if kind == "mod" else f"{kind.removesuffix('div')}(({lhs}) / {rhs})"
        return self._parameter((kind, lhs, rhs)) if is_fixed(lhs) and is_fixed(rhs) else self.unknown()

    def counting(self, counter: Term, counting: Counting) -> list[str]:
        """The constraints on a counter."""
        starts, step = self.results(counting.starts), self.of(counting.step)
        constraints = [f"{counter} >= {start}" for start in starts]
        constraints += [f"{counter} < {end}" for end in self.results(counting.ends)]
        if isinstance(step, str) or step < 1:
            constraints.append(f"{counter} = {self.unknown()}")  # It says only that the set is not exact.
        elif step > 1:
            first = starts[0] if len(starts) == 1 else f"max({', '.join(map(str, starts))})"
            constraints.append(f"({counter} - ({first})) mod {step} = 0")
        return constraints

    def condition(self, condition: Condition) -> list[str]:
        points = condition.points
        sides = zip(self.results((points.as_map(), condition.operands)), points.equalities)
        if condition.holds:
            return [f"{term} {'=' if is_equality else '>='} 0" for term, is_equality in sides]
        broken = [f"{term} < 0 or {term} > 0" if is_equality else f"{term} < 0" for term, is_equality in sides]
        return [f"({' or '.join(broken) or 'false'})"]

    def facts(self, parameters: Iterable[str]) -> list[str]:
        """What is known of some parameters, and of those that this mentions, the nearest first."""
        found: list[str] = []
        names = list(parameters)
        for name in names:
            if name not in self._facts:
                self._facts[name] = self._facts_of(name, self.values[name]) if name in self.values else []
            found += self._facts[name]
            if len(found) > _MOST_FACTS:
                break
            names += [each for each in parameters_in(" ".join(self._facts[name])) if each not in names]
        return found

    def _facts_of(self, name: str, value: Value) -> list[str]:
        if value.type is not index:
            return []
        low, high = ValueBounds().of(value)
        facts = [f"{name} >= {low}"] * (low is not None) + [f"{name} <= {high}"] * (high is not None)
        if definition := _definition(value):
            relation = "<=" if definition.choice == "min" else ">="
            facts += [f"{name} {relation} {term}" for term in self.results(definition.formula)]
        elif counting := counting_of(value):
            facts += self.counting(name, counting)
        return [fact for fact in facts if is_fixed(fact)]


def _definition(value: Value) -> Definition | None:
    describe = DEFINITIONS.find(type(value.op)) if value.op is not None and value.type is index else None
    return describe(value.op, value) if describe else None


def domain_of(block: Block) -> Sequence[Counting] | Condition | None:
    describe = DOMAINS.find(type(block.parent_op)) if block.parent_op else None
    return describe(block.parent_op, block) if describe else None


def counting_of(value: Value) -> Counting | None:
    """If the value is the counter of a loop."""
    domain = domain_of(value.block) if value.op is None and value.block else None
    if domain is None or isinstance(domain, Condition):
        return None
    return next((each for each in domain if each.counter is value), None)
