"""What an op requires of its operands, as its *model* states it.

A model is a function `(op, needs)`. It builds no IR: it compares quantities, and what is not sure to hold is kept.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from pyopt.define import OpTable
from pyopt.ir import AffineExpr, Operation, ShapedType, Value
from pyopt.ir.affine import Const, Symbol, as_expr
from pyopt.support.loading import LazyModule
from pyopt.transforms.checks.quantities import Quantities

Model = Callable[[Any, "Needs"], None]

MODELS: OpTable[Model] = OpTable(LazyModule("pyopt.transforms.checks", __name__))
checks = MODELS.register


class Comparison(NamedTuple):
    left: AffineExpr
    predicate: str
    """`eq` or `sle`, as `arith.cmpi` has them."""
    right: AffineExpr


def equal(left: AffineExpr, right: AffineExpr | int) -> Comparison:
    return Comparison(left, "eq", as_expr(right))


def at_most(left: AffineExpr | int, right: AffineExpr | int) -> Comparison:
    return Comparison(as_expr(left), "sle", as_expr(right))


class Requirement(NamedTuple):
    """All `conditions` must hold, unless one of the `excuses` does."""

    conditions: tuple[Comparison, ...]
    excuses: tuple[Comparison, ...]
    message: str
    numbers: tuple[AffineExpr, ...]
    """One for each `{}` in the message."""

    @property
    def symbols(self) -> set[int]:
        sides = (side for each in (*self.conditions, *self.excuses) for side in (each.left, each.right))
        return {at for expr in (*sides, *self.numbers) for at in expr.symbols}


class Size(NamedTuple):
    """A quantity, and what a message calls it."""

    expr: AffineExpr
    name: str


class Needs:
    """The requirements of one op that are left for run time."""

    def __init__(self, op: Operation, known: Quantities) -> None:
        self.op, self.known = op, known
        self.requirements: list[Requirement] = []
        self.binds_producers = True
        """Whether a rewrite may apply what the op requires to the ops that compute its tensors, as for a cast."""
        self.reads_memory = False
        """Whether a quantity is loaded from memory, and so is valid only right at the op."""

    def require(
        self, conditions: Iterable[Comparison], message: str, *numbers: AffineExpr, unless: Iterable[Comparison] = ()
    ) -> None:
        """`{op}` in the message stands for the op's name."""
        open_conditions = tuple(dict.fromkeys(each for each in conditions if not self._truth(each)))
        if not open_conditions:
            return
        truths = {each: self._truth(each) for each in unless}
        if not any(truths.values()):
            excuses = tuple(each for each, truth in truths.items() if truth is None)
            message = message.replace("{op}", f"'{self.op.name}'")
            self.requirements.append(Requirement(open_conditions, excuses, message, numbers))

    def _truth(self, comparison: Comparison) -> bool | None:
        left, predicate, right = comparison
        if left is right:
            return True
        if isinstance(left, Const) and isinstance(right, Const):
            return predicate == "sle" and left.value < right.value
        low, high = self.known.range(right - left)
        if high is not None and high < 0:
            return False
        if low is None or low < 0:
            return None
        return True if predicate == "sle" or high == 0 else False if low > 0 else None

    # Requirements that many ops have

    def size(self, value: Value, dim: int) -> Size:
        """That of an operand. It is named after the function's argument if it is the size of one."""
        expr = self.known.size(value, dim)
        name = self.known.unknowns[expr.position].name if isinstance(expr, Symbol) else None
        return Size(expr, name or f"dimension {dim} of operand #{self.op.operands.index(value)}")

    def exactly(self, size: Size, wanted: AffineExpr, source: str = "") -> None:
        message = f"{size.name} is {{}}, but {{op}} needs it to be {{}}{source and f', as {source} is'}"
        self.require([equal(size.expr, wanted)], message, size.expr, wanted)

    def agree(self, sizes: Sequence[Size]) -> None:
        """They are equal. One that is a number is taken to be right, or else the first."""
        first = next((size for size in sizes if isinstance(size.expr, Const)), sizes[0])
        for size in sizes:
            if size.expr is not first.expr:
                self.exactly(size, first.expr, "" if isinstance(first.expr, Const) else first.name)

    def rank(self, value: Value, wanted: AffineExpr) -> None:
        rank = self.known.rank(value)
        message = f"operand #{self.op.operands.index(value)} has rank {{}}, but {{op}} needs rank {{}}"
        self.require([equal(rank, wanted)], message, rank, wanted)

    def fits(self, value: Value, type: ShapedType) -> None:
        """An operand has the rank and the static sizes of a type."""
        self.rank(value, Const(type.rank))
        for dim, size in enumerate(type.shape):
            if dim not in type.dynamic_dims:
                self.exactly(self.size(value, dim), Const(size))

    def same_shape(self, values: Sequence[Value]) -> None:
        ranked = next((value.type for value in values if isinstance(value.type, ShapedType)), None)
        for value in values:
            self.rank(value, Const(ranked.rank) if ranked else self.known.rank(values[0]))
        if ranked:
            for dim in range(ranked.rank):
                self.agree([self.size(value, dim) for value in values])
            return
        for value in values[1:]:
            are_same = equal(self.known.have_same_sizes(values[0], value), 1)
            message = "{op} needs operands of one shape, but their shapes differ and hold {} and {} elements"
            self.require([are_same], message, self.known.count(values[0]), self.known.count(value))

    def natural(self, what: str, numbers: Iterable[AffineExpr]) -> None:
        for dim, number in enumerate(numbers):
            self.require([at_most(0, number)], f"{{op}} has the negative {what} {{}} in dimension {dim}", number)
