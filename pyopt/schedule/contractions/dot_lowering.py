"""Lowers each `vector.contract` that has the shape of one of the target's dot products to that instruction.

    sums[n]    += wide(left[k])    * wide(right[n, k])
    sums[m, n] += wide(left[m, k]) * wide(right[n, k])     for those that pair rows

MLIR: the patterns of -convert-vector-to-llvm's enable-x86vector, enable-arm-i8mm and enable-arm-bf16.
"""

from __future__ import annotations

from pyopt.dialects import arith, linalg, llvm, vector
from pyopt.ir import AffineMap, Builder, IntegerType, Operation, Value, VectorType, bit_width
from pyopt.passes.base import TuningPass
from pyopt.passes.target import Target
from pyopt.rewrite import Rewriter
from pyopt.schedule.contractions.dot_products import BF16, DotProduct, Factor, dot_products_of

_ROW_MAPS = [AffineMap.of_dims(2, loops) for loops in ((1,), (0, 1), (0,))]
_PAIR_MAPS = [AffineMap.of_dims(3, loops) for loops in ((0, 2), (1, 2), (0, 1))]


def contract_groups(builder: Builder, left: Value, right: Value, sums: Value) -> Value:
    """The contraction in the form that this pass looks for."""
    maps = _PAIR_MAPS if left.vector_type.rank == 2 else _ROW_MAPS
    iterators = [linalg.PARALLEL] * sums.vector_type.rank + [linalg.REDUCTION]
    return builder(vector.ContractionOp.build(left, right, sums, maps, iterators))


def reshaped(builder: Builder, value: Value, *shape: int) -> Value:
    while cast := value.producer(vector.ShapeCastOp):
        value = cast.source
    type = VectorType(shape, value.vector_type.element)
    return value if value.type is type else builder(vector.ShapeCastOp(value, type=type))


class ContractToDotProducts(TuningPass, name="vector-contract-to-dot-products"):
    """Replace each contraction of widened i8, i16 or bf16 that the target has an instruction for with a call of it."""

    def run(self, op: Operation) -> None:
        dots = dot_products_of(Target.of(self.settings))
        if self.settings.exact_floats:  # These flush subnormals, and round in a way of their own.
            dots = [dot for dot in dots if dot.left != BF16]
        for contraction in op.find(vector.ContractionOp):
            factors = [Factor.widened_by(value.op) for value in (contraction.lhs, contraction.rhs)]
            for dot in dots:
                if factors in ([dot.left, dot.right], [dot.right, dot.left]) and _has_shape_of(contraction, dot):
                    _replace(contraction, dot, is_swapped=factors[0] != dot.left)
                    break


def _has_shape_of(op: vector.ContractionOp, dot: DotProduct) -> bool:
    maps, sizes = (_PAIR_MAPS, [2, 2, dot.group]) if dot.pairs_rows else (_ROW_MAPS, [dot.lanes, dot.group])
    return (
        op.kind == "add"
        and list(op.indexing_maps) == maps
        and list(op.iterator_types).count(linalg.REDUCTION) == 1
        and op.loop_dims == [(size, False) for size in sizes]
        and op.acc.vector_type.element is op.lhs.vector_type.element
        and not isinstance(op.parent_op, vector.MaskOp)
    )


def _replace(op: vector.ContractionOp, dot: DotProduct, is_swapped: bool) -> None:
    rewriter = Rewriter(op)
    narrow = [value.op.operands[0] for value in (op.lhs, op.rhs) if value.op]
    factors = [reshaped(rewriter, value, value.vector_type.count) for value in narrow]
    sums = reshaped(rewriter, op.acc, dot.lanes)
    if not dot.pairs_rows:
        factors[0] = _repeated(rewriter, factors[0], dot.lanes)

    def turned(matrix: Value) -> Value:
        """With the factors swapped, so are the rows and the columns of the result."""
        is_turned = is_swapped and dot.pairs_rows
        return rewriter(vector.ShuffleOp(matrix, matrix, mask=[0, 2, 1, 3])) if is_turned else matrix

    arguments = [turned(sums)] * dot.accumulates + (factors[::-1] if is_swapped else factors)
    result = turned(rewriter(llvm.CallIntrinsicOp(arguments, intrin=dot.intrinsic, types=[sums.type])))
    if not dot.accumulates:
        result = rewriter(arith.AddIOp(sums, result))
    rewriter.replace(op, reshaped(rewriter, result, *op.acc.vector_type.shape))


def _repeated(builder: Builder, group: Value, count: int) -> Value:
    """As one integer, so that a load and this become a single instruction."""
    type = group.vector_type
    word = IntegerType(type.count * bit_width(type.element))
    one = builder(vector.BitCastOp(group, type=VectorType((1,), word)))
    many = builder(vector.BroadcastOp(builder(vector.ExtractOp.build(one, [0])), type=VectorType((count,), word)))
    return builder(vector.BitCastOp(many, type=type.with_shape([count * type.count])))
