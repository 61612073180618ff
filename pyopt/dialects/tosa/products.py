"""Matrix products and Fourier transforms."""

from __future__ import annotations

from pyopt.define import BOOL_ATTR, FLOAT, Operand, Property, Pure, Result
from pyopt.dialects.quant import UniformQuantizedType
from pyopt.dialects.tosa.base import Inferred, TosaOp, known_size, shape_of, sizes_of
from pyopt.dialects.tosa.constants import verify_zero_point
from pyopt.dialects.tosa.types import TENSOR_3D, ZERO_POINT, tensor_of
from pyopt.ir import DYNAMIC, element_type


class MatMulOp(TosaOp, Pure, name="tosa.matmul"):
    """A batch of products of `[N, H, C]` and `[N, C, W]`, each less its zero point."""

    a = Operand(TENSOR_3D)
    b = Operand(TENSOR_3D)
    a_zp = Operand(ZERO_POINT)
    b_zp = Operand(ZERO_POINT)
    output = Result(TENSOR_3D)

    def infer_shapes(self) -> Inferred:
        a, b = sizes_of(self.a, 3), sizes_of(self.b, 3)
        return [(known_size(a[0], b[0]), a[1], b[2])]

    def verify_signature(self) -> None:
        a, b = element_type(self.a.type), element_type(self.b.type)
        if len({each.storage.width if isinstance(each, UniformQuantizedType) else None for each in (a, b)}) > 1:
            raise self.error(f"expects both factors to be quantized to one width or neither, but has '{a}' and '{b}'")

    def verify(self) -> None:
        verify_zero_point(self, "a_zp", self.a)
        verify_zero_point(self, "b_zp", self.b)


class FourierOp(TosaOp, Pure):
    """Transforms each `[H, W]` of a batch. Both sizes are powers of two."""

    input_real = Operand(TENSOR_3D)
    local_bound = Property(BOOL_ATTR, default=False, stores_default=False)
    output_real = Result(tensor_of(FLOAT, rank=3))
    output_imag = Result(tensor_of(FLOAT, rank=3))

    def verify_signature(self) -> None:
        self.require_same_elements(*self.operands, *self.results)
        self.require_same_shapes(*self.results)
        for size in (size for value in self.operands for size in sizes_of(value, 3)[1:]):
            if size != DYNAMIC and size.bit_count() != 1:
                raise self.error(f"expects its height and width to be powers of two, but has {size}")
        self.require_inferred_shapes()


class FFT2dOp(FourierOp, name="tosa.fft2d"):
    """The discrete Fourier transform of complex numbers, or its inverse, which is not scaled."""

    input_imag = Operand(TENSOR_3D)
    inverse = Property(BOOL_ATTR)

    def infer_shapes(self) -> Inferred:
        return [shape_of(self.input_real), shape_of(self.input_imag)]

    def verify_signature(self) -> None:
        self.require_same_shapes(*self.operands, *self.results)


class RFFT2dOp(FourierOp, name="tosa.rfft2d"):
    """The discrete Fourier transform of real numbers, without the columns that follow from symmetry."""

    def infer_shapes(self) -> Inferred:
        if (shape := shape_of(self.input_real)) is None:
            return None
        return [(*shape[:2], DYNAMIC if shape[2] == DYNAMIC else shape[2] // 2 + 1)] * 2
