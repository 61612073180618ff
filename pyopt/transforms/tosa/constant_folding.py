"""Computes some ops on whole constant tensors, which `-canonicalize` does only for splats."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from functools import reduce

from pyopt.dialects import tosa
from pyopt.dialects.tosa.rewrites.matching import is_plain, is_static
from pyopt.ir import DenseElements, FloatType, IntegerType, Operation, element_type, i1
from pyopt.ir.dense import storage_bytes
from pyopt.ir.resources import DenseResource, dense_form
from pyopt.passes import Option
from pyopt.passes.greedy import GreedyPass
from pyopt.rewrite import Pattern, Rewriter, pattern
from pyopt.rewrite.rules import CANONICALIZATIONS, load_rewrites

_COMBINERS: dict[type[tosa.ReduceOp], Callable[[int, int], int]] = {
    tosa.ReduceAllOp: operator.and_,
    tosa.ReduceAnyOp: operator.or_,
    tosa.ReduceMaxOp: max,
    tosa.ReduceMinOp: min,
    tosa.ReduceProductOp: operator.mul,
    tosa.ReduceSumOp: operator.add,
}


def _replace(op: Operation, values: DenseElements, rewriter: Rewriter) -> bool:
    return rewriter.replace(op, tosa.ConstOp.of(values))


@pattern(tosa.ReciprocalOp)
def reciprocal_of_constant(op: tosa.ReciprocalOp, rewriter: Rewriter) -> bool:
    """If the old constant then goes."""
    values, element = tosa.constant_elements(op.input1), element_type(op.output.type)
    if values is None or not isinstance(op.input1.op, tosa.ConstOp) or not isinstance(element, FloatType):
        return False
    if not (op.input1.has_one_use and is_static(op.output)):
        return False
    floats, one = element.format, element.format.from_int(1)
    return _replace(
        op, DenseElements.of_raw(op.output.type, [floats.divide(one, x) for x in values.stored()]), rewriter
    )


@pattern(tosa.TransposeOp)
def transpose_of_constant(op: tosa.TransposeOp, rewriter: Rewriter) -> bool:
    """If the old constant then goes. It may be a resource, as weights often are."""
    source = op.input1.constant
    if not isinstance(source, DenseElements | DenseResource) or len(op.input1.uses) != 1:
        return False
    if not (is_plain(op.output) and is_static(op.output)) or (values := dense_form(source)) is None:
        return False
    data, shape = values.data, values.type.shape
    if not values.is_splat:
        import numpy as np  # Only programs with weights pay for it.

        kept = [dim for dim, size in enumerate(shape) if size != 1]  # NumPy has a limit on the rank.
        array = np.frombuffer(data, f"V{storage_bytes(values.type.element)}").reshape([shape[dim] for dim in kept])
        data = array.transpose([kept.index(dim) for dim in op.perms if dim in kept]).tobytes()
    return _replace(op, DenseElements(op.output.tensor_type, data), rewriter)


@pattern(tosa.ReduceOp)
def reduction_of_constant(op: tosa.ReduceOp, rewriter: Rewriter) -> bool:
    """For integers, whose sums and products wrap."""
    values, element = tosa.constant_elements(op.input), element_type(op.output.type)
    if values is None or not isinstance(op.input.op, tosa.ConstOp) or not isinstance(element, IntegerType):
        return False
    if not is_static(op.output) or (element is i1 and not isinstance(op, tosa.ReduceAllOp | tosa.ReduceAnyOp)):
        return False
    length, step = values.type.shape[op.axis], math.prod(values.type.shape[op.axis + 1 :])
    least, modulus, combine = tosa.integer_range(element).start, 1 << element.width, _COMBINERS[type(op)]

    def wrapped(number: int) -> int:
        return (number - least) % modulus + least

    numbers = list(map(wrapped, values.stored()))
    if not values.is_splat:
        rows = (
            numbers[start + offset : start + length * step : step]
            for start in range(0, len(numbers), length * step)
            for offset in range(step)
        )
        numbers = [reduce(lambda a, b: wrapped(combine(a, b)), row) for row in rows]
    elif isinstance(op, tosa.ReduceSumOp | tosa.ReduceProductOp):
        numbers = [numbers[0] * length if isinstance(op, tosa.ReduceSumOp) else pow(numbers[0], length, modulus)]
    return _replace(op, DenseElements.of_raw(op.output.type, numbers), rewriter)


@pattern(tosa.ReduceOp)
def reduction_of_unshared_constant(op: tosa.ReduceOp, rewriter: Rewriter) -> bool:
    """As `reduction_of_constant`, if the old constant then goes."""
    return op.input.has_one_use and reduction_of_constant.function(op, rewriter)


def constant_folds(aggressive: bool = False) -> list[Pattern]:
    reduction = reduction_of_constant if aggressive else reduction_of_unshared_constant
    return [reciprocal_of_constant, transpose_of_constant, reduction]


def tosa_canonicalizations() -> list[Pattern]:
    load_rewrites("tosa")
    return [rule for rule in CANONICALIZATIONS.rules if getattr(rule.roots[0], "dialect", None) == "tosa"]


class LayerwiseConstantFold(GreedyPass, name="tosa-layerwise-constant-fold"):
    """Compute transposes, reciprocals and integer reductions of constants, and canonicalize tosa's ops."""

    aggressive_reduce_constant = Option(False, "Reduce a constant even if it has other uses, and so stays")

    def run(self, op: Operation) -> None:
        self.rewrite(op, [*constant_folds(self.aggressive_reduce_constant), *tosa_canonicalizations()])
