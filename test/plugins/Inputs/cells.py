"""A row of cells that `-sroa` and `-mem2reg` know only through their interfaces."""

from pyopt import (
    I64_ATTR,
    DestructurableAccess,
    DestructurableAllocation,
    Op,
    Operand,
    PromotableAccess,
    PromotableAllocation,
    Property,
    Result,
)


class FreshOp(Op, name="cells.fresh"):
    result = Result()


class NewOp(PromotableAllocation, DestructurableAllocation, name="cells.new"):
    """Its result has the type of the values that the cells hold."""

    count = Property(I64_ATTR)
    result = Result()

    def slot_type(self):
        return self.result.type if self.count == 1 else None

    def default_value(self):
        return FreshOp(type=self.result.type)

    def allocate_part(self, part):
        return NewOp(count=1, type=self.result.type) if self.count > 1 else None


class Access(PromotableAccess, DestructurableAccess):
    cells = Operand()
    at = Property(I64_ATTR)

    def accessed_slot(self):
        return self.cells

    def accessed_part(self, slot):
        return self.at

    def rewire(self, part):
        self.cells, self.at = part, 0


class GetOp(Access, name="cells.get"):
    result = Result()


class SetOp(Access, name="cells.set"):
    value = Operand()

    def stored_value(self):
        return self.value
