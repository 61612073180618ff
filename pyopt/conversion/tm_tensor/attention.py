"""Spells out attention with structured ops: two products and a softmax, which the schedule then runs as one."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf

from pyopt.dialects import arith, linalg, math, memref, tensor
from pyopt.dialects.arith import index_math
from pyopt.dialects.arith.casts import convert
from pyopt.dialects.tm_tensor import AttentionOp
from pyopt.ir import AffineMap, Builder, Mixed, Operation, Value, f64, i1, i64
from pyopt.ir.affine import Dim
from pyopt.passes.base import Pass
from pyopt.rewrite import Rewriter, apply_once, pattern

Indexed = tuple[Value, Sequence[int]]
"""A tensor or memref, and the loop that runs through each of its dimensions."""


class _Steps:
    """Builds structured ops from subscripts, as `einsum` has them."""

    def __init__(self, op: AttentionOp, builder: Builder) -> None:
        self.builder, self.type, self.on_buffers = builder, op.working_type, not op.results
        self.operands: list[Indexed] = list(zip(op.operands, op.subscripts()))
        self.scratch: list[Value] = []
        self.sizes: dict[int, Mixed] = {}
        for value, loops in self.operands:
            for dim, loop in enumerate(loops):
                if loop not in self.sizes or dim not in value.shaped_type.dynamic_dims:
                    self.sizes[loop] = linalg.size_of(builder, value, dim)

    def blank(self, loops: Sequence[int]) -> Indexed:
        kind = memref.AllocOp if self.on_buffers else tensor.EmptyOp
        self.scratch.append(self.builder(kind.build([self.sizes[loop] for loop in loops], self.type)))
        return self.scratch[-1], loops

    def filled(self, loops: Sequence[int], number: float) -> Indexed:
        return self._run(linalg.FillOp(self.number(number), self.blank(loops)[0])), loops

    def number(self, number: float) -> Value:
        return arith.constant(self.builder, number, self.type)

    def compute(self, inputs: Sequence[Indexed], output: Indexed, body: linalg.BodyBuilder) -> Indexed:
        """The loops that the output lacks are reduced."""
        reduced = sorted({loop for _, loops in inputs for loop in loops}.difference(output[1]))
        order = [*output[1], *reduced]
        maps = [AffineMap(len(order), 0, tuple(Dim(order.index(at)) for at in loops)) for _, loops in (*inputs, output)]
        iterators = [linalg.PARALLEL] * len(output[1]) + [linalg.REDUCTION] * len(reduced)
        step = linalg.GenericOp.build([value for value, _ in inputs], [output[0]], maps, iterators, body)
        return self._run(step), output[1]

    def product(self, left: Indexed, right: Indexed, loops: Sequence[int]) -> Indexed:
        def multiply_add(b: Builder, x: Sequence[Value]) -> Value:
            return b(arith.AddFOp(x[2], b(arith.MulFOp(convert(b, x[0], self.type), convert(b, x[1], self.type)))))

        return self.compute([left, right], self.filled(loops, 0.0), multiply_add)

    def _run(self, step: linalg.StructuredOp) -> Value:
        self.builder.insert(step)
        return step.outputs[0] if self.on_buffers else step.result


def _scale(op: AttentionOp, steps: _Steps, depth: Mixed) -> Value:
    b = steps.builder
    if op.scale is not None:
        return steps.number(op.scale)
    count = arith.as_value(b, index_math.maximum(b, depth, 1))
    length = b(arith.SIToFPOp(b(arith.IndexCastOp(count, type=i64)), type=f64))
    return convert(b, b(math.RsqrtOp(length)), steps.type)


def _scores(op: AttentionOp, steps: _Steps) -> Indexed:
    query, key, _, *mask, _ = steps.operands
    loops = [*query[1][:-1], key[1][-2]]
    scale, lowest = _scale(op, steps, steps.sizes[query[1][-1]]), steps.number(-inf)

    def scale_and_mask(b: Builder, x: Sequence[Value]) -> Value:
        score = b(arith.MulFOp(x[0], scale))
        if not mask:
            return score
        bias = b(arith.SelectOp(x[1], steps.number(0.0), lowest)) if x[1].type is i1 else convert(b, x[1], steps.type)
        return b(arith.AddFOp(score, bias))

    return steps.compute([steps.product(query, key, loops), *mask], steps.blank(loops), scale_and_mask)


def _softmax(steps: _Steps, scores: Indexed) -> Indexed:
    loops, zero, lowest = scores[1], steps.number(0.0), steps.number(-inf)

    def power(b: Builder, x: Sequence[Value]) -> Value:
        return b(math.ExpOp(b(arith.SubFOp(x[0], x[1]))))

    def share(b: Builder, x: Sequence[Value]) -> Value:
        is_all_masked = b(arith.CmpFOp(x[2], lowest, predicate="oeq"))
        return b(arith.SelectOp(is_all_masked, zero, b(arith.DivFOp(x[0], x[1]))))

    largest = steps.compute([scores], steps.filled(loops[:-1], -inf), lambda b, x: b(arith.MaximumFOp(*x)))
    powers = steps.compute([scores, largest], steps.blank(loops), power)
    sums = steps.compute([powers], steps.filled(loops[:-1], 0.0), lambda b, x: b(arith.AddFOp(*x)))
    return steps.compute([powers, sums, largest], steps.blank(loops), share)


@pattern(AttentionOp)
def decompose_attention(op: AttentionOp, rewriter: Rewriter) -> bool:
    steps = _Steps(op, rewriter)
    value, output = steps.operands[2], steps.operands[-1]
    mixed = steps.product(_softmax(steps, _scores(op, steps)), value, output[1])
    result, _ = steps.compute([mixed], output, lambda b, x: convert(b, x[0], x[1].type))
    if not steps.on_buffers:
        return rewriter.replace(op, result)
    for buffer in steps.scratch:
        rewriter.insert(memref.DeallocOp(buffer))
    return rewriter.erase(op)


class DecomposeAttention(Pass, name="tm-tensor-decompose"):
    """Rewrite tm_tensor.attention as structured ops."""

    rounds_differently = True

    def run(self, op: Operation) -> None:
        apply_once(op, [decompose_attention])
