"""What the specification forbids, but the ops' verifiers allow. MLIR: the ERROR_IF checks."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from pyopt.define import OpTable
from pyopt.dialects import tosa
from pyopt.ir import DYNAMIC, bit_width, element_type, i32

FAULTS: OpTable[Callable[[Any], Iterator[str]]] = OpTable()


@FAULTS.register(tosa.MulOp)
def _shift(op: tosa.MulOp) -> Iterator[str]:
    most = 63 if element_type(op.input1.type) is i32 else 0
    if not 0 <= (shift := tosa.constant_scalar(op.shift) or 0) <= most:
        yield f"has a shift of {shift}, but '{element_type(op.input1.type)}' allows only 0 to {most}"


@FAULTS.register(tosa.TableOp)
def _table_length(op: tosa.TableOp) -> Iterator[str]:
    wanted = 256 if str(element_type(op.input1.type)) == "i8" else 513
    if (found := tosa.sizes_of(op.table, 1)[0]) not in (DYNAMIC, wanted):
        yield f"needs a table of {wanted} values, not {found}"


@FAULTS.register(tosa.RescaleOp)
def _rescale_modes(op: tosa.RescaleOp) -> Iterator[str]:
    source, target = bit_width(op.input.type), bit_width(op.output.type)
    if op.scale32 and source == 48:
        yield "cannot scale 48 bits by 32"
    if not op.scale32 and op.rounding_mode == "DOUBLE_ROUND":
        yield "can round twice only with 'scale32'"
    if op.input_unsigned and op.output_unsigned:
        yield "cannot be unsigned on both sides"
    if (op.input_unsigned or op.output_unsigned) and max(source, target) >= 32:
        yield "can have an unsigned side only if neither has more than 16 bits"


@FAULTS.register(tosa.PadOp)
def _known_padding(op: tosa.PadOp) -> Iterator[str]:
    if min(tosa.constant_shape(op.padding) or (0,)) < 0:
        yield "cannot pad by a negative amount"


@FAULTS.register(tosa.ControlFlowOp)
def _isolated_regions(op: tosa.ControlFlowOp) -> Iterator[str]:
    if any(region.captures() for region in op.regions):
        yield "uses a value from outside in its regions, which must get all that they use as inputs"


@FAULTS.register(tosa.ScatterOp)
def _distinct_rows(op: tosa.ScatterOp) -> Iterator[str]:
    if (indices := tosa.constant_elements(op.indices)) is None:
        return
    rows, width = indices.stored(), indices.type.shape[1]
    if any(len(set(rows[at : at + width])) < width for at in range(0, len(rows), width)):
        yield "writes one row more than once"


@FAULTS.register(tosa.ResizeOp)
def _resize_ranges(op: tosa.ResizeOp) -> Iterator[str]:
    scale, offset, border = map(tosa.constant_shape, op.operands[1:])
    given, result, travels = tosa.shape_of(op.input), tosa.shape_of(op.output), op.travels()
    if not (scale and offset and border and given and result and travels):
        yield "needs tensors of known rank, and constants for its scale, offset and border"
        return
    if max(given[1:3] + result[1:3]) >= 1 << 14:
        yield f"needs a height and width below {1 << 14}"
    for at, (up, (travel, down)) in enumerate(zip(scale[::2], travels)):
        if up > 1 << 11 or down >= 16 * up:
            yield f"has a scale of {up}/{down}, but needs one above 1/16 whose numerator is at most {1 << 11}"
        if not (-up <= offset[at] < 16 * up and -16 * up <= border[at] < up):
            yield f"has an offset of {offset[at]} and a border of {border[at]}, which reach too far for {up}/{down}"
        if travel != DYNAMIC and (travel % down or result[at + 1] not in (DYNAMIC, travel // down + 1)):
            yield f"broadcasts along dimension {at + 1}, which the specification does not allow"
