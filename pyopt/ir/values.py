"""SSA values and their uses."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from pyopt.ir.attributes import IntegerAttr
from pyopt.ir.interned import Attribute, Type
from pyopt.ir.locations import UNKNOWN, Origin
from pyopt.ir.types import MemRefType, ShapedType, TensorType, VectorType

if TYPE_CHECKING:
    from pyopt.ir.blocks import Block
    from pyopt.ir.operation import Operation

T = TypeVar("T")


class Value:
    """Result number `index` of `op`, or, where `op` is None, a `BlockArgument`."""

    __slots__ = ("index", "op", "type", "uses")

    def __init__(self, type: Type, op: Operation | None = None, index: int = 0) -> None:
        self.type = type
        self.op = op
        self.index = index
        self.uses: dict[Operation, int] = {}
        """Each op that uses the value, and how many times."""

    @property
    def block(self) -> Block | None:
        """The block that the value is defined in."""
        return self.op.parent if self.op else None

    @property
    def loc(self) -> Origin:
        return self.op.loc if self.op else UNKNOWN

    @property
    def users(self) -> list[Operation]:
        """A copy, so it is safe to change uses while going through it."""
        return list(self.uses)

    @property
    def has_one_use(self) -> bool:
        return len(self.uses) == 1 and next(iter(self.uses.values())) == 1

    def producer(self, kind: type[T]) -> T | None:
        """The defining op, if it is a `kind`."""
        op = self.op
        return op if isinstance(op, kind) else None

    @property
    def constant(self) -> Attribute | None:
        """The attribute that a constant op gives this value."""
        op = self.op
        return op.constant_value() if op is not None and op.is_constant else None

    @property
    def constant_int(self) -> int | None:
        """`IntegerAttr.value` of a scalar integer or index constant."""
        constant = self.constant
        return constant.value if isinstance(constant, IntegerAttr) else None

    def replace_uses(self, new: Value, where: Callable[[Operation], bool] | None = None) -> None:
        """Makes the users, or those that `where` accepts, use `new`."""
        if new is self:
            return
        for user in list(self.uses) if where is None else list(filter(where, self.uses)):
            count = self.uses.pop(user)
            new.uses[user] = new.uses.get(user, 0) + count
            operands, at = user.operands, -1
            for _ in range(count):
                at = operands.index(self, at + 1)
                operands[at] = new

    # The type, for code that knows its class from a declaration or a check.

    @property
    def shaped_type(self) -> ShapedType:
        assert isinstance(self.type, ShapedType)
        return self.type

    @property
    def vector_type(self) -> VectorType:
        assert isinstance(self.type, VectorType)
        return self.type

    @property
    def tensor_type(self) -> TensorType:
        assert isinstance(self.type, TensorType)
        return self.type

    @property
    def memref_type(self) -> MemRefType:
        assert isinstance(self.type, MemRefType)
        return self.type

    def __repr__(self) -> str:
        return f"<{self.op.name if self.op else 'argument'}#{self.index}: {self.type}>"


class BlockArgument(Value):
    __slots__ = ("origin", "owner")

    def __init__(self, type: Type, owner: Block, index: int, origin: Origin = UNKNOWN) -> None:
        self.type = type
        self.op = None
        self.index = index
        self.uses = {}
        self.owner = owner
        self.origin = origin

    @property
    def block(self) -> Block:
        return self.owner

    @property
    def loc(self) -> Origin:
        return self.origin


Mixed = int | Value
"""A size or index that is either known or computed at run time. MLIR: OpFoldResult."""
