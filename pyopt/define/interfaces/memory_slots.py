"""Memory that `-mem2reg` can turn into values, and that `-sroa` can split. Such a piece of memory is a *slot*."""

from __future__ import annotations

from collections.abc import Hashable

from pyopt.define.op import Op
from pyopt.ir import Operation, Type, Value


class PromotableAllocation(Op):
    """Its one result is fresh memory that nothing frees, and it does nothing else.

    MLIR: PromotableAllocationOpInterface.
    """

    def slot_type(self) -> Type | None:
        """The type of the one value that the memory holds. None if it holds several."""
        raise NotImplementedError

    def default_value(self) -> Operation:
        """A new op without operands, whose result stands for what is there before the first store."""
        raise NotImplementedError


class PromotableAccess(Op):
    """Loads a value as its one result, or stores one, and does nothing else. MLIR: PromotableMemOpInterface."""

    def accessed_slot(self) -> Value | None:
        """The operand that is the memory. None if the access must stay, as a volatile one must."""
        raise NotImplementedError

    def stored_value(self) -> Value | None:
        """None for a load."""
        return None


class DestructurableAllocation(Op):
    """Its one result is fresh memory, made of parts that do not overlap. MLIR: DestructurableAllocationOpInterface."""

    def allocate_part(self, part: Hashable) -> Operation | None:
        """A new op that allocates just that part. None if there is no such part, or the memory should stay whole."""
        raise NotImplementedError

    def part_count(self) -> int:
        """How many parts there are, or 0 if it does not say. Only statistics ask."""
        return 0


class DestructurableAccess(Op):
    """Touches one part of some memory. MLIR: DestructurableAccessorOpInterface."""

    def accessed_part(self, slot: Value) -> Hashable | None:
        """A key, equal for accesses to the same part. None if the part is unknown, or `slot` is used in another way."""
        raise NotImplementedError

    def rewire(self, part: Value) -> None:
        """Makes the op touch all of `part` instead."""
        raise NotImplementedError
