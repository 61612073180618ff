"""Ops on narrow numbers that share one scale for each block along their last dimension."""

from __future__ import annotations

from pyopt.define import Enum, Operand, Property, Pure, Result
from pyopt.dialects.tosa.attributes import BlockSize
from pyopt.dialects.tosa.base import Inferred, Shape, known_size, may_be_equal, shape_of, spell_shape
from pyopt.dialects.tosa.syntax import WithEnum
from pyopt.dialects.tosa.types import AT_LEAST_1D, BLOCK_DATA, BLOCK_SCALE, TENSOR_3D, tensor_of
from pyopt.ir import DYNAMIC, Value


class BlockScaledOp(WithEnum, Pure):
    block_size = Property(Enum(BlockSize))

    @property
    def block_length(self) -> int:
        return int(self.block_size.rpartition("_")[2])

    def shape_of_scales(self, data: Shape | None) -> Shape | None:
        if data is None or data[-1] == DYNAMIC:
            return data
        if data[-1] % self.block_length:
            raise self.error(f"cannot cut a last dimension of {data[-1]} into blocks of {self.block_length}")
        return *data[:-1], data[-1] // self.block_length

    def require_scales(self, data: Shape | None, scales: Value) -> None:
        if (wanted := self.shape_of_scales(data)) and not may_be_equal(wanted, shape_of(scales)):
            raise self.error(f"expects scales of shape {spell_shape(wanted)}, not '{scales.type}'")


class CastFromBlockScaledOp(BlockScaledOp, name="tosa.cast_from_block_scaled"):
    """Multiplies each element by the scale of its block."""

    input_data = Operand(tensor_of(BLOCK_DATA, least_rank=1))
    input_scale = Operand(tensor_of(BLOCK_SCALE, least_rank=1))
    output_data = Result(AT_LEAST_1D)

    def infer_shapes(self) -> Inferred:
        return [shape_of(self.input_data)]

    def verify_signature(self) -> None:
        self.require_inferred_shapes()
        self.require_scales(shape_of(self.input_data), self.input_scale)


class CastToBlockScaledOp(BlockScaledOp, name="tosa.cast_to_block_scaled"):
    """Finds a scale for each block, and divides its elements by that."""

    input_data = Operand(AT_LEAST_1D)
    output_data = Result(tensor_of(BLOCK_DATA, least_rank=1))
    output_scale = Result(tensor_of(BLOCK_SCALE, least_rank=1))

    def infer_shapes(self) -> Inferred:
        return [shape := shape_of(self.input_data), self.shape_of_scales(shape)]

    def verify_signature(self) -> None:
        self.require_inferred_shapes()
        self.require_scales(shape_of(self.output_data), self.output_scale)


class MatmulTBlockScaledOp(BlockScaledOp, name="tosa.matmul_t_block_scaled"):
    """A batch of products of one block-scaled matrix with the transpose of another, whose batch may be 1."""

    a_data = Operand(tensor_of(BLOCK_DATA, rank=3))
    a_scale = Operand(tensor_of(BLOCK_SCALE, rank=3))
    b_data = Operand(tensor_of(BLOCK_DATA, rank=3))
    b_scale = Operand(tensor_of(BLOCK_SCALE, rank=3))
    output_data = Result(TENSOR_3D)

    def infer_shapes(self) -> Inferred:
        size = self.named_sizes(a_data="NHC", a_scale="NHB", b_data="DWC", b_scale="DWB")
        if size["D"] not in (DYNAMIC, 1) and size["N"] not in (DYNAMIC, size["D"]):
            raise self.error(f"cannot broadcast a batch of {size['D']} to one of {size['N']}")
        if not may_be_equal(self.shape_of_scales((size["C"],)), (size["B"],)):
            raise self.error(f"has {size['B']} scales for each row of {size['C']} elements")
        return [(size["N"] if size["D"] == 1 else known_size(size["N"], size["D"]), size["H"], size["W"])]

    def verify_signature(self) -> None:
        self.require_same_elements(self.a_data, self.b_data, strictly=False)
        self.require_inferred_shapes()
