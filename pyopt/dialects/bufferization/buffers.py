"""Ops that copy and free buffers whose owner is known only at run time."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import ANY_MEMREF, I1, Op, Operand, Operands, Result, Results
from pyopt.ir import ALLOCATE, READ, WRITE, Effect, Type, i1


class CloneOp(Op, name="bufferization.clone"):
    """A buffer with the same elements, to be freed on its own. Neither may be written afterwards."""

    input = Operand(ANY_MEMREF)
    output = Result(ANY_MEMREF)

    format = "$input attr-dict `:` type($input) `to` type($output)"

    def effects(self) -> Sequence[Effect]:
        return [Effect(READ, self.input), Effect(WRITE, self.output), Effect(ALLOCATE, self.output)]


class DeallocOp(Op, name="bufferization.dealloc"):
    """Frees each allocation whose condition holds, unless it is retained. Tells which retained ones it spared."""

    memrefs = Operands(ANY_MEMREF)
    conditions = Operands(I1)
    retained = Operands(ANY_MEMREF)
    updated_conditions = Results(I1)

    format = (
        "(` ` `(` $memrefs^ `:` type($memrefs) `)` `if` ` ` `(` $conditions `)`)? "
        "(`retain` ` ` `(` $retained^ `:` type($retained) `)`)? attr-dict"
    )

    def infer_types(self) -> Sequence[Type]:
        return [i1] * len(self.retained)

    def verify(self) -> None:
        if len(self.memrefs) != len(self.conditions):
            raise self.error("must have the same number of conditions as memrefs to deallocate")
