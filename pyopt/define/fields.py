"""The named parts that an op class declares: operands, results, properties, regions and successors."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Literal, Self, TypeVar

from pyopt.define.constraints import ANY, Constraint, instance_of
from pyopt.define.kinds import UNIT_ATTR, Kind
from pyopt.define.registry import DialectAttr, DialectType
from pyopt.define.stripped import StrippedAttr, can_be_stripped
from pyopt.ir import UNIT, Attribute, Block, Operation, Region, Type, Value
from pyopt.ir.operation import Accessor

T = TypeVar("T")

ONE, OPTIONAL, MANY = "one", "optional", "many"

Encoding = Literal["required", "optional", "number", "flag", "discardable"]
"""How bytecode holds a property: as an attribute, as one that may be absent, as the plain value of an i32 or of a unit
attribute, or among the op's other attributes."""


class Field(Accessor[T]):
    name: str
    group: ClassVar[str]
    """The attribute of `Operation` that holds the part."""
    arity: ClassVar[str] = ONE

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    # Declaring the op's class puts the accessor in this field's place, so these run at most once.

    def get(self, op: Any) -> T:
        value: T = op.declaration.accessors[self.name].__get__(op)
        return value

    def set(self, op: Any, value: T) -> None:
        op.declaration.accessors[self.name].__set__(op, value)


class Typed(Field[T]):
    """Operands or results.

    `like` names another field (operand, result or typed property) whose type this one has, after `via` if that is
    given. The verifier checks the relation; the parser and the constructor use it to find types that are not given.
    """

    def __init__(
        self,
        constraint: Constraint | type[DialectType] = ANY,
        *,
        like: str | None = None,
        via: Callable[[Any], Type] | None = None,
    ) -> None:
        self.like, self.via = like, via
        self.stripped: type[DialectType] | None = None
        """The class whose name a format leaves out."""
        if isinstance(constraint, type):
            self.stripped = constraint if can_be_stripped(constraint) else None
            constraint = instance_of(f"!{constraint.type_name}", constraint)
        self.constraint = constraint


class Operand(Typed[Value]):
    group = "operands"


class OptionalOperand(Typed[Value | None]):
    group, arity = "operands", OPTIONAL


class Operands(Typed[Sequence[Value]]):
    """MLIR: Variadic."""

    group, arity = "operands", MANY


class Result(Typed[Value]):
    group = "results"


class OptionalResult(Typed[Value | None]):
    group, arity = "results", OPTIONAL


class Results(Typed[Sequence[Value]]):
    group, arity = "results", MANY


class Nested(Field[T]):
    group = "regions"
    is_block: ClassVar[bool] = False


class Body(Nested[Block]):
    """A region of exactly one block, seen as that block. MLIR: SizedRegion<1>."""

    is_block = True


class AnyRegion(Nested[Region]):
    def __init__(self, max_blocks: int | None = None) -> None:
        self.max_blocks = max_blocks


class Regions(Nested[Sequence[Region]]):
    arity = MANY


class Successor(Field[Block]):
    group = "successors"


class Successors(Field[Sequence[Block]]):
    group, arity = "successors", MANY


class Stored(Field[T]):
    """A property. In the IR it is called `key`, which is the field's own name unless given."""

    group = "attrs"
    default: Attribute | None = None
    is_required = False
    stores_default = False
    encoding: Encoding = "optional"

    def __init__(self, kind: Kind[Any] | type[DialectAttr], key: str | None = None) -> None:
        self.kind: Kind[Any] = StrippedAttr(kind) if isinstance(kind, type) else kind
        self.key = key or ""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name, self.key = name, self.key or name

    def encoded_as(self, encoding: Encoding) -> Self:
        """For a property that MLIR declares in another way."""
        self.encoding = encoding
        return self

    def get(self, op: Operation) -> T:
        attr = op.attrs.get(self.key, self.default)
        value: Any = None if attr is None else self.kind.unwrap(attr)
        return value  # type: ignore[no-any-return]

    def set(self, op: Operation, value: T) -> None:
        self.store(op.attrs, value)

    def store(self, attrs: dict[str, Attribute], value: Any) -> None:
        """Takes a Python value, an attribute, or None to leave the property out."""
        if value is None:
            attrs.pop(self.key, None)
        else:
            attrs[self.key] = value if isinstance(value, Attribute) else self._wrap(value)

    def _wrap(self, value: Any) -> Attribute:
        try:
            if isinstance(attr := self.kind.wrap(value), Attribute):
                return attr
        except (TypeError, KeyError, AssertionError):
            pass
        raise ValueError(f"'{self.name}' must be {self.kind.description}, not {value!r}")


class Property(Stored[T]):
    """Required, unless it has a default. The generic form shows a default, unless `stores_default` is false."""

    def __init__(
        self,
        kind: Kind[T] | type[DialectAttr],
        key: str | None = None,
        *,
        default: T | None = None,
        stores_default: bool = True,
    ) -> None:
        super().__init__(kind, key)
        self.is_required = default is None
        self.encoding = "required" if self.is_required else "optional"
        if default is not None:
            self.default, self.stores_default = self.kind.wrap(default), stores_default


class OptionalProperty(Stored[T | None]):
    def __init__(self, kind: Kind[T] | type[DialectAttr], key: str | None = None) -> None:
        super().__init__(kind, key)


class Flag(Stored[bool]):
    """A unit attribute, seen as whether it is there."""

    def __init__(self, key: str | None = None) -> None:
        super().__init__(UNIT_ATTR, key)

    def get(self, op: Operation) -> bool:
        return self.key in op.attrs

    def store(self, attrs: dict[str, Attribute], value: Any) -> None:
        super().store(attrs, UNIT if value else None)


class Carried(Field[None]):
    """Optional properties of MLIR's op that pyopt keeps, and neither checks nor acts on."""

    group = "carried"

    def __init__(self, keys: str) -> None:
        self.keys = keys.split()
