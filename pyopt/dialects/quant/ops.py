"""Casts to and from quantized types."""

from __future__ import annotations

from pyopt.define import FLOAT, SIGNLESS, TENSOR, Constraint, Operand, Pure, Result, instance_of
from pyopt.dialects.quant.types import QuantizedType, UniformQuantizedPerAxisType, UniformQuantizedSubChannelType
from pyopt.ir import DYNAMIC, TensorType, Type, element_type, is_tensor

QUANTIZED = instance_of("quantized type", QuantizedType)


def _scalar_or_tensor(element: Constraint) -> Constraint:
    return element | TENSOR.of(element)


class QuantizedCast(Pure):
    """Changes the elements of a scalar or tensor, one side of which is quantized."""

    input = Operand(_scalar_or_tensor(QUANTIZED))
    result = Result(_scalar_or_tensor(QUANTIZED))

    format = "$input attr-dict `:` type($input) `to` type($result)"

    @property
    def sides(self) -> tuple[Type, Type]:
        """The quantized type, and then the other."""
        source, target = self.input.type, self.result.type
        return (source, target) if QUANTIZED(element_type(source)) else (target, source)

    def matching_element(self, quantized: QuantizedType) -> Type | None:
        """What the elements of the other side must be."""
        return quantized.expressed

    def verify_signature(self) -> None:
        container, other = self.sides
        quantized = element_type(container)
        if not isinstance(quantized, QuantizedType) or QUANTIZED(element_type(other)):
            raise self.error("must have a quantized type on exactly one side")
        if is_tensor(container) != is_tensor(other) or getattr(container, "shape", 0) != getattr(other, "shape", 0):
            raise self.error("casts between two scalars, or two tensors of one shape")
        if element_type(other) is not (wanted := self.matching_element(quantized)):
            raise self.error(f"expects elements of '{wanted}' to go with '{quantized}', not '{element_type(other)}'")
        if isinstance(quantized, UniformQuantizedPerAxisType):
            self._verify_per_axis(container, quantized)
        elif isinstance(quantized, UniformQuantizedSubChannelType):
            self._verify_sub_channel(container, quantized)

    def _verify_per_axis(self, container: Type, quantized: UniformQuantizedPerAxisType) -> None:
        if not is_tensor(container):
            raise self.error("cannot quantize a scalar along an axis")
        if isinstance(container, TensorType):
            if quantized.axis >= container.rank:
                raise self.error(f"is quantized along dimension {quantized.axis} of a tensor of rank {container.rank}")
            if (size := container.shape[quantized.axis]) not in (DYNAMIC, len(quantized.scalings)):
                raise self.error(f"has {len(quantized.scalings)} scales for a dimension of size {size}")

    def _verify_sub_channel(self, container: Type, quantized: UniformQuantizedSubChannelType) -> None:
        if not isinstance(container, TensorType) or container.rank != len(quantized.grid) or 0 in container.shape:
            raise self.error(f"can cut only a tensor of rank {len(quantized.grid)} that is not empty into these blocks")
        blocks = dict(quantized.blocks)
        if max(blocks, default=0) >= container.rank:
            raise self.error(f"is quantized along dimension {max(blocks)} of a tensor of rank {container.rank}")
        for dim, (size, count) in enumerate(zip(container.shape, quantized.grid)):
            if dim not in blocks and count != 1:
                raise self.error(f"has {count} scales along dimension {dim}, which is not cut into blocks")
            if dim in blocks and size not in (DYNAMIC, count * blocks[dim]):
                raise self.error(f"has {count} blocks of {blocks[dim]} along dimension {dim}, whose size is {size}")


class QuantizeCastOp(QuantizedCast, name="quant.qcast"):
    """Rounds floats to a quantized type."""

    input = Operand(_scalar_or_tensor(FLOAT))


class DequantizeCastOp(QuantizedCast, name="quant.dcast"):
    """The floats that quantized values stand for."""

    result = Result(_scalar_or_tensor(FLOAT))


class StorageCastOp(QuantizedCast, name="quant.scast"):
    """Takes quantized values as the integers that hold them, or the other way round."""

    input = Operand(_scalar_or_tensor(SIGNLESS | QUANTIZED))
    result = Result(_scalar_or_tensor(SIGNLESS | QUANTIZED))

    def matching_element(self, quantized: QuantizedType) -> Type:
        return quantized.storage_type
