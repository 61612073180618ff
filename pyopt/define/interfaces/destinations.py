"""Ops that update an operand."""

from __future__ import annotations

from pyopt.define.op import Op
from pyopt.ir import Value, is_memref, is_tensor


class DestinationStyle(Op):
    """Updates its *init* operands: a memref in place, and a tensor by giving the updated one as a result."""

    def init_span(self) -> range:
        """The positions of the inits in `operands`."""
        raise NotImplementedError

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
