"""Ops that update an operand."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define.op import Op
from pyopt.ir import Builder, Mixed, Value, is_memref, is_tensor


class DestinationStyle(Op):
    """Updates its *init* operands: a memref in place, and a tensor by giving the updated one as a result.

    MLIR: DestinationStyleOpInterface.
    """

    def init_span(self) -> range:
        """The positions of the inits in `operands`: by default the last one."""
        return range(len(self.operands) - 1, len(self.operands))

    @property
    def init_operands(self) -> list[Value]:
        span = self.init_span()
        return self.operands[span.start : span.stop]

    @property
    def has_tensor_semantics(self) -> bool:
        types = self.operand_types
        return any(map(is_tensor, types)) and not any(map(is_memref, types))

    @property
    def has_buffer_semantics(self) -> bool:
        types = self.operand_types
        return any(map(is_memref, types)) and not any(map(is_tensor, types))

    def tied_init(self, result: Value) -> Value:
        """The init that a result is the update of."""
        return self.operands[self.init_span()[result.index]]

    def verify_inits(self) -> None:
        """For `verify` to call: each tensor init has a result of its type."""
        if not all(is_tensor(init.type) or is_memref(init.type) for init in self.init_operands):
            raise self.error("expected each init to be a tensor or a memref")
        tensors = [init.type for init in self.init_operands if is_tensor(init.type)]
        if len(tensors) != len(self.results):
            raise self.error(
                f"expected the number of tensor results ({len(self.results)}) "
                f"to be equal to the number of output tensors ({len(tensors)})"
            )
        for init, result in zip(tensors, self.result_types):
            if init is not result:
                raise self.error(f"expected type of init ('{init}') to match type of corresponding result ('{result}')")


class Tileable(DestinationStyle):
    """Can compute any box of its one destination alone, as the same op on slices. MLIR: TilingInterface.

    Its loops are the dimensions of that destination. The built-in ops have external models instead, the `Tiler`s in
    `transforms/linalg`.
    """

    def can_split(self, loop: int) -> bool:
        return True

    def operand_box(
        self, builder: Builder, at: int, offsets: Sequence[Mixed], sizes: Sequence[Mixed]
    ) -> tuple[Sequence[Mixed], Sequence[Mixed]] | None:
        """The offsets and sizes of the part of a shaped input that a box needs, or None for all of it."""
        return offsets, sizes
