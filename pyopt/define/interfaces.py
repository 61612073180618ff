"""Interfaces: questions that ops of several dialects answer, so that a pass need not know them by name."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define.op import Op
from pyopt.define.traits import Terminator
from pyopt.ir import Block, Builder, Mixed, Value, is_memref, is_tensor


class Branch(Terminator):
    """Goes to one of its successors, and passes it operands as block arguments."""

    def successor_span(self, at: int) -> range:
        """The positions in `operands` of what successor number `at` gets."""
        raise NotImplementedError

    def set_successor_operands(self, at: int, values: Sequence[Value]) -> None:
        raise NotImplementedError

    def successor_operands(self, at: int) -> list[Value]:
        span = self.successor_span(at)
        return self.operands[span.start : span.stop]

    def verify_edges(self) -> None:
        """For `verify` to call once it knows that `successor_span` can be trusted."""
        for at, block in enumerate(self.successors):
            passed = self.successor_operands(at)
            if len(passed) != len(block.args):
                raise self.error(
                    f"branch has {len(passed)} operands for successor #{at}, but target block has {len(block.args)}"
                )
            for value, arg in zip(passed, block.args):
                if value.type is not arg.type:
                    raise self.error(f"type mismatch for bb argument #{arg.index} of successor #{at}")


class LoopLike(Op):
    """Runs its regions any number of times. What does not depend on them may be moved in front of it."""

    def induction_variables(self) -> Sequence[Value]:
        return ()

    def loop_blocks(self) -> list[Block]:
        return [block for region in self.regions for block in region.blocks]


class ViewLike(Op):
    """Its first result refers to the memory of `view_source`."""

    @property
    def view_source(self) -> Value:
        return self.operands[0]


class SelectLike(Op):
    """Its result is one of several operands. MLIR: SelectLikeOpInterface."""

    def choice_span(self) -> range:
        """The positions of those in `operands`: by default all after the condition."""
        return range(1, len(self.operands))


class NamesGlobal(Op):
    """Its result refers to the memory of a symbol, which no other symbol shares."""

    @property
    def global_symbol(self) -> str:
        raise NotImplementedError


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


class KnowsResultSizes(Op):
    """Can compute the sizes of a shaped result from its operands alone."""

    def result_size(self, builder: Builder, result: int, dim: int) -> Mixed:
        raise NotImplementedError
