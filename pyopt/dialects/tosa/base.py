"""What the ops of tosa share: their syntax, how they infer shapes, and the checks that most of them make."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from pyopt.define import Op, Pure, Result
from pyopt.dialects.quant import QuantizedType, UniformQuantizedType
from pyopt.dialects.tosa.types import SHAPE, MxInt8Type, ShapeType
from pyopt.ir import DYNAMIC, TensorType, Value, compatible_shapes, element_type
from pyopt.ir.types import spell_size

Shape = tuple[int, ...]
Inferred = Sequence[Shape | None] | None
"""For each result its shape, or None for an unknown rank. None for the whole where nothing can be said."""


def shape_of(value: Value) -> Shape | None:
    """None stands for an unknown rank."""
    return value.type.shape if isinstance(value.type, TensorType) else None


def sizes_of(value: Value, rank: int) -> Shape:
    """The shape of a tensor that is known to have this rank, whether or not its type says so."""
    return value.type.shape if isinstance(value.type, TensorType) else (DYNAMIC,) * rank


def known_size(*sizes: int) -> int:
    """The first that is not dynamic, among sizes that are equal at run time."""
    return next((size for size in sizes if size != DYNAMIC), DYNAMIC)


def may_be_equal(first: Shape | None, second: Shape | None) -> bool:
    return first is None or second is None or compatible_shapes(first, second)


def spell_shape(shape: Shape) -> str:
    return f"[{', '.join(map(spell_size, shape))}]"


class TosaOp(Op):
    """MLIR: TosaOp and InferShapedTypeOpInterface.

    The verifiers accept what MLIR's accept, which includes some results whose shapes cannot be right. Whatever
    computes with an op first calls `require_inferred_shapes`.
    """

    format: ClassVar[str | None] = "operands attr-dict `:` functional-type(operands, results)"

    def result_names(self) -> Sequence[str]:
        names = self.declaration.results.names
        return names if len(names) > 1 else ()

    def infer_shapes(self) -> Inferred:
        """What the operands and properties say of the results. It raises an error if they contradict each other."""
        return None

    def require_inferred_shapes(self) -> None:
        for result, shape in zip(self.results, self.infer_shapes() or ()):
            if shape is not None and not may_be_equal(shape, shape_of(result)):
                raise self.error(f"has a result of type '{result.type}', but its operands give {spell_shape(shape)}")

    def named_sizes(self, **layouts: str) -> dict[str, int]:
        """Takes a letter for each dimension of some fields, as in `values="NKC"`. Gives the size of each letter."""
        sizes: dict[str, int] = {}
        for field, letters in layouts.items():
            for dim, (letter, size) in enumerate(zip(letters, sizes_of(getattr(self, field), len(letters)))):
                sizes[letter] = known_size(sizes.get(letter, DYNAMIC), size)
                if size not in (DYNAMIC, sizes[letter]):
                    raise self.error(f"expects dimension {dim} of '{field}' to have size {sizes[letter]}, not {size}")
        return sizes

    def require_same_elements(self, *values: Value, strictly: bool = True) -> None:
        """If not `strictly`, quantized types with several scales match any, as rearranging changes which applies."""
        elements = [element_type(value.type) for value in values]
        if not strictly:
            loose = QuantizedType | MxInt8Type
            elements = [
                each for each in elements if isinstance(each, UniformQuantizedType) or not isinstance(each, loose)
            ]
        for element in elements:
            if element is not elements[0]:
                raise self.error(f"expects one type of element, but has '{elements[0]}' and '{element}'")

    def require_same_shapes(self, *values: Value) -> None:
        shapes = {shape_of(value): value.type for value in values}
        for first, second in ((a, b) for a in shapes for b in shapes if not may_be_equal(a, b)):
            raise self.error(f"expects one shape, but has '{shapes[first]}' and '{shapes[second]}'")

    def require_same_rank(self, *values: Value) -> int | None:
        """Gives it, if any of them says it."""
        ranks = sorted({len(shape) for value in values if (shape := shape_of(value)) is not None})
        if len(ranks) > 1:
            raise self.error(f"expects tensors of one rank, but has ranks {ranks[0]} and {ranks[-1]}")
        return ranks[0] if ranks else None

    def require_axis(self, axis: int, rank: int | None) -> None:
        if axis < 0 or (rank is not None and axis >= rank):
            raise self.error(f"has axis {axis}, which is no dimension of its tensor")


class ShapeOp(TosaOp, Pure):
    """Gives a `!tosa.shape`. MLIR: TosaShapeOperator."""

    output = Result(SHAPE)


class TakesShapes(TosaOp):
    """Has operands of `!tosa.shape`, which only shape ops may give. MLIR: TosaResolvableShapeOperands."""

    def verify(self) -> None:
        for at, value in enumerate(self.operands):
            if isinstance(value.type, ShapeType) and not isinstance(value.op, ShapeOp):
                raise self.error(f"needs operand #{at} when it is compiled, so one of tosa's shape ops must give it")
