"""How an op on tensors becomes one on buffers."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define.op import Op
from pyopt.ir import Builder, Value


class Bufferizable(Op):
    """Says what it does with the memory of its tensors, and builds that from memrefs. MLIR: BufferizableOpInterface.

    Bufferization copies an operand first wherever a write would be seen by others, so `bufferize` never has to. The op
    promises to read and write no operand but as it says here. Operands go by their position.

    The built-in ops have external models instead, in `transforms/bufferize/models`. So do all that are `RunsOneRegion`,
    `RepeatsBody` or `CallLike`.
    """

    def reads_operand(self, at: int) -> bool:
        """Whether the old elements matter. They do if the op updates only some, or gives a view of them."""
        return True

    def writes_operand(self, at: int) -> bool:
        return False

    def shared_operand(self, result: int) -> int | None:
        """The operand in whose buffer a tensor result lies: all of it if that is written, or else any view of it.

        None stands for a `memref.alloc` that `bufferize` makes, or a view of one.
        """
        return None

    def bufferize(self, builder: Builder, *operands: Value) -> Value | Sequence[Value] | None:
        """Gives what stands for each result. Tensors come and go as memrefs of their shape, with any strides."""
        raise NotImplementedError
