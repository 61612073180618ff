"""What each loop of a structured op is for, if its maps are those of a contraction or a convolution.

The body plays no part, and a loop that fits no role has none.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from pyopt.dialects.linalg.structured import StructuredOp
from pyopt.ir import AffineMap
from pyopt.ir.affine import AffineExpr, Dim, is_binary, split_constant

Loops = tuple[int, ...]


class ContractionDimensions(NamedTuple):
    """`out[batch, m, n] += lhs[batch, m, k] * rhs[batch, k, n]`, each in loop order."""

    batch: Loops
    m: Loops
    n: Loops
    k: Loops


class ConvolutionDimensions(NamedTuple):
    """The image is read at `output_image * stride + filter_loop * dilation`."""

    batch: Loops
    output_image: Loops
    output_channel: Loops
    filter_loop: Loops
    input_channel: Loops
    depth: Loops
    """The channels of a depthwise convolution, which all three operands have."""
    strides: tuple[int, ...]
    """For each of `output_image`."""
    dilations: tuple[int, ...]
    """For each of `filter_loop`."""


def _in_order(loops: Iterable[int]) -> Loops:
    return tuple(sorted(loops))


def _single_subscripts(map: AffineMap) -> list[AffineExpr]:
    """Those whose loops are in no other."""
    uses = Counter(loop for expr in map.results for loop in expr.dims)
    return [expr for expr in map.results if all(uses[loop] == 1 for loop in expr.dims)]


def _plain_loops(map: AffineMap) -> set[int]:
    """Those that are a whole subscript, and are in no other."""
    return {expr.position for expr in _single_subscripts(map) if isinstance(expr, Dim)}


def infer_contraction_dims(op: StructuredOp) -> ContractionDimensions | None:
    """For any op of two inputs and one output. MLIR: inferContractionDims."""
    if (len(op.inputs), len(op.outputs)) != (2, 1):
        return None
    lhs, rhs, out = map(_plain_loops, op.indexing_maps)
    out &= set(op.parallel_loops)
    roles = out & lhs & rhs, out & lhs - rhs, out & rhs - lhs, set(op.reduction_loops) & lhs & rhs
    return ContractionDimensions(*map(_in_order, roles))


def _sliding_loops(image: AffineMap) -> dict[int, int]:
    """The loops of the subscripts `a * i + b * j`, each with its factor."""
    factors: dict[int, int] = {}
    for expr in _single_subscripts(image):
        terms = [split_constant(term, "*") for term in (expr.lhs, expr.rhs)] if is_binary(expr, "+") else []
        found = {loop.position: 1 if factor is None else factor for loop, factor in terms if isinstance(loop, Dim)}
        if len(found) == 2:
            factors |= found
    return factors


def infer_convolution_dims(op: StructuredOp) -> ConvolutionDimensions | None:
    """For an op of an image, a filter and an output, whose window slides. MLIR: inferConvolutionDims."""
    if (len(op.inputs), len(op.outputs)) != (2, 1):
        return None
    sliding = _sliding_loops(op.indexing_maps[0])
    image, filter, out = map(_plain_loops, op.indexing_maps)
    out &= set(op.parallel_loops)
    reduced = filter & set(op.reduction_loops)
    positions, window = _in_order(out & sliding.keys()), _in_order(reduced & sliding.keys())
    if not positions:
        return None
    return ConvolutionDimensions(
        batch=_in_order(out & image - filter),
        output_image=positions,
        output_channel=_in_order(out & filter - image),
        filter_loop=window,
        input_channel=_in_order(reduced & image),
        depth=_in_order(out & filter & image),
        strides=tuple(sliding[loop] for loop in positions),
        dilations=tuple(sliding[loop] for loop in window),
    )
