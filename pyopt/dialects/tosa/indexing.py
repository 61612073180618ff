"""Ops that read or write at computed places."""

from __future__ import annotations

from pyopt.define import I32, I64, Enum, Operand, Property, Pure, Result
from pyopt.dialects.tosa.attributes import ResizeMode
from pyopt.dialects.tosa.base import Inferred, TakesShapes, TosaOp, shape_of, sizes_of
from pyopt.dialects.tosa.constants import constant_shape
from pyopt.dialects.tosa.syntax import WithEnum
from pyopt.dialects.tosa.types import TENSOR_3D, TENSOR_4D, shape_of_rank, tensor_of
from pyopt.ir import DYNAMIC

_INDICES = tensor_of(I32 | I64, rank=2)


class GatherOp(TosaOp, Pure, name="tosa.gather"):
    """`output[n, w, c] = values[n, indices[n, w], c]`."""

    values = Operand(TENSOR_3D)
    indices = Operand(_INDICES)
    output = Result(TENSOR_3D)

    def is_speculatable(self) -> bool:
        return False

    def infer_shapes(self) -> Inferred:
        size = self.named_sizes(values="NKC", indices="NW")
        return [(size["N"], size["W"], size["C"])]

    def verify_signature(self) -> None:
        self.require_same_elements(self.values, self.output, strictly=False)
        self.require_inferred_shapes()


class ScatterOp(TosaOp, Pure, name="tosa.scatter"):
    """`values_in`, but with `input[n, w, c]` at `[n, indices[n, w], c]`. No place may be written twice."""

    values_in = Operand(TENSOR_3D)
    indices = Operand(_INDICES)
    input = Operand(TENSOR_3D)
    values_out = Result(TENSOR_3D)

    def is_speculatable(self) -> bool:
        return False

    def infer_shapes(self) -> Inferred:
        size = self.named_sizes(values_in="NKC", indices="NW", input="NWC")
        return [(size["N"], size["K"], size["C"])]

    def verify_signature(self) -> None:
        self.require_same_elements(self.values_in, self.input, self.values_out, strictly=False)
        size = self.named_sizes(values_in="NKC", indices="NW", input="NWC", values_out="NKC")
        if DYNAMIC != size["K"] < size["W"]:
            raise self.error(f"writes {size['W']} distinct rows, but has only {size['K']}")


class ResizeOp(WithEnum, TakesShapes, Pure, name="tosa.resize"):
    """Samples an image. Row `y` of the result is at `(y * scale[1] + offset[0]) / scale[0]`, and so are the columns."""

    input = Operand(TENSOR_4D)
    scale = Operand(shape_of_rank(4))
    offset = Operand(shape_of_rank(2))
    border = Operand(shape_of_rank(2))
    mode = Property(Enum(ResizeMode))
    output = Result(TENSOR_4D)

    def travels(self) -> list[tuple[int, int]] | None:
        """For the height and the width: the distance from the first sample to the last, and that between two."""
        scale, offset, border = map(constant_shape, self.operands[1:])
        if scale is None or offset is None or border is None:
            return None
        if min(scale) < 1:
            raise self.error(f"expects a positive 'scale', but has {list(scale)}")
        return [
            (DYNAMIC if size == DYNAMIC else (size - 1) * scale[2 * at] - offset[at] + border[at], scale[2 * at + 1])
            for at, size in enumerate(sizes_of(self.input, 4)[1:3])
        ]

    def infer_shapes(self) -> Inferred:
        shape, travels = shape_of(self.input), self.travels()
        if shape is None or travels is None or DYNAMIC in shape[1:3]:
            return None
        return [(shape[0], *(travel // step + 1 for travel, step in travels), shape[3])]

    def verify(self) -> None:
        travels, given, result = self.travels(), shape_of(self.input), shape_of(self.output)
        if travels is None or given is None or result is None:
            return
        for dim, (travel, step) in enumerate(travels, 1):
            if given[dim] in (DYNAMIC, 1):  # A single row or column may be broadcast to any size.
                continue
            if travel % step:
                raise self.error(f"spans {travel} along dimension {dim}, which is no multiple of its step {step}")
            if result[dim] not in (DYNAMIC, size := travel // step + 1):
                raise self.error(f"expects dimension {dim} of its result to have size {size}, not {result[dim]}")
