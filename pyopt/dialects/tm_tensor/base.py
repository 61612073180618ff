"""What the ops of tm_tensor share: `ins` and `outs` that are all tensors or all memrefs, and a body on scalars."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import (
    MEMREF,
    RANKED_TENSOR,
    Body,
    DestinationStyle,
    HasParent,
    Operands,
    Pure,
    RecursiveEffects,
    Results,
    Terminator,
)
from pyopt.ir import READ, WRITE, Effect, ShapedType, Type, compatible_shapes

INS = "`ins` `(` $inputs `:` type($inputs) `)`"
OPTIONAL_INS = "(`ins` `(` $inputs^ `:` type($inputs) `)`)?"
OUTS = "`outs` `(` $outputs `:` type($outputs) `)`"
RESULTS = "(`->` type($result_tensors)^)?"


class YieldOp(Terminator, HasParent, Pure, name="tm_tensor.yield"):
    """Gives what the body of a scan, scatter, sort or top-k has computed."""

    values = Operands()

    format = "attr-dict ($values^ `:` type($values))?"
    parents = ("tm_tensor.scan", "tm_tensor.scatter", "tm_tensor.sort", "tm_tensor.topk")


class TMTensorOp(DestinationStyle, RecursiveEffects):
    """Reads its inputs and updates its outputs."""

    inputs = Operands(RANKED_TENSOR | MEMREF)
    outputs = Operands(RANKED_TENSOR | MEMREF)
    result_tensors = Results(RANKED_TENSOR)

    def init_span(self) -> range:
        return range(len(self.inputs), len(self.operands))

    def effects(self) -> Sequence[Effect]:
        if self.results:
            return []
        return [*(Effect(READ, value) for value in self.operands), *(Effect(WRITE, value) for value in self.outputs)]

    def is_speculatable(self) -> bool:
        return False

    def verify_signature(self) -> None:
        if self.operands and not (self.has_tensor_semantics or self.has_buffer_semantics):
            raise self.error("expects its operands to be all tensors or all memrefs")
        self.verify_inits()

    def require_counts(self, inputs: Sequence[int], outputs: int) -> None:
        if len(self.inputs) not in inputs or len(self.outputs) != outputs:
            raise self.error(f"expects {' or '.join(map(str, inputs))} operands in `ins` and {outputs} in `outs`")

    def require_dimension(self, dimension: int, type: ShapedType) -> None:
        if not 0 <= dimension < type.rank:
            raise self.error(f"has dimension {dimension}, which '{type}' lacks")

    def require_fit(self, what: str, type: ShapedType, shape: Sequence[int], element: Type | None = None) -> None:
        """An operand may have that shape at run time, and has that element type."""
        if element and type.element is not element:
            raise self.error(f"expects elements of '{element}' in {what}, which is '{type}'")
        if type.rank != len(shape) or not compatible_shapes(type.shape, shape):
            raise self.error(f"expects the shape of {what}, '{type}', to fit those of the other operands")


class OpWithBody(TMTensorOp):
    """Its body gives one scalar for some elements."""

    body = Body()

    implicit_terminator = YieldOp

    def body_signature(self) -> tuple[list[Type], Type]:
        """The types of the arguments, and of what is yielded."""
        raise NotImplementedError

    def verify_regions(self) -> None:
        arguments, yielded = self.body_signature()
        if self.body.arg_types != arguments:
            raise self.error(f"expects its body to take ({', '.join(map(str, arguments))})")
        if self.body.terminator.operand_types != [yielded]:
            raise self.error(f"expects its body to yield one '{yielded}'")
