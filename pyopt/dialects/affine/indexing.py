"""Ops that compute indices."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar, Self

from pyopt.define import (
    DENSE_I64,
    INDEX,
    MAP_ATTR,
    Bounds,
    HasValueBounds,
    InfersIntRange,
    IntRange,
    Kind,
    Operand,
    Operands,
    Property,
    Pure,
    Range,
    Result,
    Results,
)
from pyopt.dialects.affine.applied import AffineOp, Applied, read_applied
from pyopt.dialects.affine.int_ranges import expression_range
from pyopt.dialects.affine.roles import DIMENSION, roles_for
from pyopt.dialects.common.mixed import dynamic_part, join_mixed, static_part, verify_mixed
from pyopt.ir import DYNAMIC, FALSE, TRUE, UNIT, Attribute, Mixed, Speller, Symbols, Value, index
from pyopt.ir.affine import Dim, Symbol
from pyopt.syntax import Node, Parser, Printer


class MapOp(Pure, AffineOp, HasValueBounds):
    """Gives an index that depends on the results of one map."""

    map_operands = Operands(INDEX)
    map = Property(MAP_ATTR)
    result = Result(INDEX)

    rule = "affine_applied dictionary?"

    @classmethod
    def build(cls, applied: Applied) -> Self:
        return cls.create(applied.operands, [index], {"map": applied.map})

    @property
    def applied(self) -> Applied:
        return Applied(self.map, tuple(self.operands))

    def verify(self) -> None:
        self.applied.require_operands(self)
        if not self.map.results:
            raise self.error("expects its map to have a result")

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> Self:
        applied = read_applied(node.children[0], parser)
        return cls.create(applied.operands, [index], node.attrs | {"map": applied.map})

    def print(self, printer: Printer) -> str:
        return f" {printer.spell(self.map)}{self.applied.spell_operands(printer)}{printer.dictionary(self, ('map',))}"

    def settle_in(self, symbols: Symbols) -> None:
        """What was a symbol in the callee may be only a dimension here."""
        from pyopt.dialects.affine.compose import canonical  # That module builds these ops.

        self.map, self.map_operands = canonical(self.applied, roles_for(symbols))
        self.verify_symbols(symbols)


class AffineApplyOp(MapOp, InfersIntRange, name="affine.apply"):
    """The one result of a map."""

    def verify(self) -> None:
        if len(self.map.results) != 1:
            raise self.error("mapping must produce one value")

    def verify_symbols(self, symbols: Symbols) -> None:
        if DIMENSION in map(roles_for(symbols), self.applied.symbols):
            raise self.error("dimensional operand cannot be used as a symbol")

    def index_range(self, value: Value, bounds: Bounds) -> Range:
        return self.applied.ranges(bounds)[0]

    def int_ranges(self, operands: Sequence[IntRange]) -> Sequence[IntRange] | None:
        dims = self.map.num_dims
        return [expression_range(self.map.results[0], operands[:dims], operands[dims:])]

    def index_divisor(self, value: Value, bounds: Bounds) -> int:
        dims = [Dim(at) * bounds.divisor(each) for at, each in enumerate(self.applied.dims)]
        symbols = [Symbol(at) * bounds.divisor(each) for at, each in enumerate(self.applied.symbols)]
        return self.map.results[0].replace(dims, symbols).largest_known_divisor


class ExtremumOp(MapOp):
    is_min: ClassVar[bool]

    @classmethod
    def choose(cls, numbers: Sequence[int]) -> int:
        return min(numbers) if cls.is_min else max(numbers)

    def index_range(self, value: Value, bounds: Bounds) -> Range:
        return self.applied.extremum_range(self.is_min, bounds)


class AffineMinOp(ExtremumOp, name="affine.min"):
    """The least result of a map."""

    is_min = True


class AffineMaxOp(ExtremumOp, name="affine.max"):
    """The greatest result of a map."""

    is_min = False


class BasisOp(Pure, AffineOp):
    """Converts between a number and its digits, in a basis that has a size for each digit but perhaps the first."""

    static_basis = Property(DENSE_I64)

    @property
    def digits(self) -> Sequence[Value]:
        raise NotImplementedError

    @property
    def mixed_basis(self) -> list[Mixed]:
        return join_mixed(self.static_basis, self.operands[self.operand_span("dynamic_basis").start :])

    @property
    def has_outer_bound(self) -> bool:
        return len(self.static_basis) == len(self.digits)

    @property
    def effective_basis(self) -> list[Mixed]:
        """The sizes that the value depends on: those of all digits but the first."""
        return self.mixed_basis[self.has_outer_bound :]

    @property
    def padded_basis(self) -> list[Mixed | None]:
        """The size of each digit; None for a first one that has none."""
        return [*self.mixed_basis] if self.has_outer_bound else [None, *self.mixed_basis]

    def verify(self) -> None:
        if len(self.digits) - len(self.static_basis) not in (0, 1):
            raise self.error("should have a basis element for each index, except possibly the first")
        verify_mixed(self, "basis", self.static_basis, self.operands[self.operand_span("dynamic_basis").start :])


def _basis_fields(basis: Sequence[Mixed | None]) -> dict[str, Any]:
    sizes = [size for size in basis if size is not None]
    return {"dynamic_basis": dynamic_part(sizes), "static_basis": static_part(sizes)}


class AffineDelinearizeIndexOp(BasisOp, name="affine.delinearize_index"):
    """Splits an index into its digits in a basis, the most significant first."""

    linear_index = Operand(INDEX)
    dynamic_basis = Operands(INDEX)
    multi_index = Results(INDEX)

    format = (
        "$linear_index `into` custom<ParenthesizedIndexList>($dynamic_basis, $static_basis) "
        "attr-dict `:` type($multi_index)"
    )

    @classmethod
    def build(cls, linear_index: Value, basis: Sequence[Mixed | None]) -> Self:
        """Takes a size for each result. The first may be None."""
        return cls(linear_index, types=[index] * len(basis), **_basis_fields(basis))

    @property
    def digits(self) -> Sequence[Value]:
        return self.results

    def verify(self) -> None:
        if any(size <= 0 and size != DYNAMIC for size in self.static_basis):
            raise self.error("no basis element may be statically non-positive")


class _Disjoint(Kind[bool]):
    """A flag that the generic form shows as `disjoint` or as `disjoint = false`."""

    description = "unit or bool attribute"
    rule = '"disjoint"'

    def accepts(self, attr: Attribute) -> bool:
        return attr in (UNIT, TRUE, FALSE)

    def unwrap(self, attr: Attribute) -> bool:
        return attr is not FALSE

    def wrap(self, value: bool) -> Attribute:
        return UNIT if value else FALSE

    def read(self, node: Node) -> Attribute:
        return UNIT

    def spell(self, attr: Attribute, nested: Speller) -> str:
        return "disjoint"


class AffineLinearizeIndexOp(BasisOp, name="affine.linearize_index"):
    """Joins digits in a basis to one index. With `disjoint`, each digit is promised to be less than its size."""

    multi_index = Operands(INDEX)
    dynamic_basis = Operands(INDEX)
    disjoint = Property(_Disjoint(), default=False).encoded_as("flag")
    linear_index = Result(INDEX)

    format = (
        "($disjoint^)? ` ` `[` $multi_index `]` `by` "
        "custom<ParenthesizedIndexList>($dynamic_basis, $static_basis) attr-dict `:` type($linear_index)"
    )

    @classmethod
    def build(cls, digits: Sequence[Value], basis: Sequence[Mixed | None], disjoint: bool = False) -> Self:
        return cls(digits, disjoint=disjoint, **_basis_fields(basis))

    @property
    def digits(self) -> Sequence[Value]:
        return self.multi_index
