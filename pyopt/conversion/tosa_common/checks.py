"""What tosa's ops need of the sizes and indices that their types leave open, where linalg would not notice.

These are for the JIT. `-insert-runtime-checks` covers the rest, once the ops are lowered.
"""

from __future__ import annotations

from typing import Any

from pyopt.conversion.tosa_common.elements import Scalars
from pyopt.conversion.tosa_common.lowering import Checks, TosaBuilder
from pyopt.dialects import runtime, tensor, tosa
from pyopt.dialects.arith import index_math
from pyopt.dialects.quant import QuantizedType
from pyopt.dialects.quant.ops import DequantizeCastOp, QuantizeCastOp, QuantizedCast
from pyopt.ir import DYNAMIC, AffineMap, Mixed, Operation, TensorType, Value, bit_width, element_type, index

CHECKS = Checks()

TABLE_ENTRIES = {8: 256, 16: 513}
"""By the width of the input."""


def _require(op: Operation, b: TosaBuilder, found: Mixed, predicate: str, wanted: Mixed, message: str) -> None:
    """The message has a `{}` for each of the two numbers. What is static has been verified."""
    if not (isinstance(found, int) and isinstance(wanted, int)):
        numbers = index_math.values(b, [found, wanted])
        holds = index_math.compare(b, predicate, *numbers)
        b.insert(runtime.CheckOp(holds, numbers, message=f"'{op.name}' {message}"))


@CHECKS.register(tosa.GatherOp, tosa.ScatterOp)
def rows(op: Operation, b: TosaBuilder, values: Value, indices: Value, *input: Value) -> None:
    (batch, count, channels), places = tensor.sizes_of(b, values), tensor.sizes_of(b, indices)
    _require(op, b, places[0], "eq", batch, "has indices for a batch of {}, but values for one of {}")
    moved = tensor.sizes_of(b, *input) if input else op.result.tensor_type.shape
    for dim, (size, wanted) in enumerate(zip(moved, [*places, channels])):
        if size != DYNAMIC:
            _require(op, b, size, "eq", wanted, f"moves rows whose dimension {dim} is {{}}, but should be {{}}")

    def take_in(f: Scalars, row: Value, greatest: Value) -> Value:
        """Without its sign, a negative index is the greatest of all."""
        return f.maximum(row, greatest, unsigned=True)

    start = b.fill(0, b.empty(TensorType((), indices.tensor_type.element)))
    (greatest,) = b.structured([indices], [start], [AffineMap.identity(2), AffineMap.of_dims(2, ())], take_in)
    row = Scalars(b).convert(b.only_element(greatest), index)
    _require(op, b, row, "ult", count, "has the index {}, but only {} rows")


@CHECKS.register(tosa.TableOp)
def table(op: tosa.TableOp, b: TosaBuilder, input: Value, entries: Value) -> None:
    needed = TABLE_ENTRIES.get(bit_width(input.type), 0)
    _require(op, b, tensor.size_of(b, entries, 0), "sge", needed, "has a table of {} entries, but needs {}")


@CHECKS.register(tosa.PoolOp, tosa.ForwardConvolutionOp)
def windows(op: Any, b: TosaBuilder, image: Value, *others: Value) -> None:
    """A stride that leaves a rest at the end is let pass, as in MLIR, unless that would miscount a mean."""
    first_tap = 0 if isinstance(op, tosa.DepthwiseConv2DOp) else 1
    for at, (stride, dilation) in enumerate(zip(op.stride, getattr(op, "dilation", (1, 1)))):
        taps = op.kernel[at] if isinstance(op, tosa.PoolOp) else tensor.size_of(b, others[0], first_tap + at)
        extent = index_math.add(b, index_math.multiply(b, index_math.subtract(b, taps, 1), dilation), 1)
        size = index_math.add(b, tensor.size_of(b, image, at + 1), sum(op.pad[2 * at : 2 * at + 2]))
        _require(op, b, size, "sge", extent, f"has a padded size of {{}} in dimension {at + 1}, for a window of {{}}")
        steps, rest = index_math.divide_with_rest(b, index_math.subtract(b, size, extent), stride)
        if (stated := op.result.tensor_type.shape[at + 1]) != DYNAMIC:
            count = index_math.add(b, steps, 1)
            _require(op, b, count, "eq", stated, f"has {{}} windows in dimension {at + 1}, but a result for {{}}")
        if isinstance(op, tosa.AvgPool2dOp) and op.pad[2 * at + 1]:
            _require(op, b, rest, "eq", 0, f"leaves a rest of {{}} in dimension {at + 1}, which must be {{}}")


@CHECKS.register(QuantizeCastOp, DequantizeCastOp)
def scales(op: QuantizedCast, b: TosaBuilder, input: Value) -> None:
    quantized = element_type(op.sides[0])
    if isinstance(quantized, QuantizedType) and (grid := quantized.scaling_grid()):
        for dim, size, count in grid.blocks:
            found = tensor.size_of(b, input, dim)
            _require(op, b, found, "eq", size * count, f"has size {{}} in dimension {dim}, but scales for {{}}")
