"""Ops on vectors, arrays and structs."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import (
    DENSE_I32,
    DENSE_I64,
    I1,
    I32_ATTR,
    I64_ATTR,
    SIGNLESS,
    Op,
    Operand,
    Property,
    Pure,
    Result,
)
from pyopt.dialects.llvm.attributes import HasFastmath
from pyopt.dialects.llvm.intrinsics import CALL_FORMAT, IntrinsicOp
from pyopt.dialects.llvm.types import (
    AGGREGATE,
    LLVM_FLOAT,
    LLVM_VECTOR,
    LLVMStructType,
    member_type,
    scalar_count,
)
from pyopt.ir import Type, Value, VectorType, bit_width, element_type
from pyopt.syntax import Node, Parser, Printer


def _type_at(op: Op, aggregate: Type, position: Sequence[int]) -> Type:
    for at in position:
        if (member := member_type(aggregate, at)) is None:
            raise op.error(f"position {at} is out of bounds of '{aggregate}'")
        aggregate = member
    return aggregate


class ExtractValueOp(Pure, name="llvm.extractvalue"):
    """A member of an array or a struct, at any depth."""

    container = Operand(AGGREGATE)
    position = Property(DENSE_I64)
    result = Result()

    format = "$container `` $position attr-dict `:` type($container) ` `"

    def infer_types(self) -> Sequence[Type]:
        return [_type_at(self, self.container.type, self.position)]


class InsertValueOp(Pure, name="llvm.insertvalue"):
    """An array or a struct with one member replaced."""

    container = Operand(AGGREGATE)
    value = Operand()
    position = Property(DENSE_I64)
    result = Result(like="container")

    rule = 'VALUE "," VALUE "[" _integers? "]" dictionary? ":" type'

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> InsertValueOp:
        (value, container), type = node.tokens, node.children[-1]
        position = [child for child in node.children if isinstance(child, int)]
        member = parser.value(value, _type_at(cls.create(), type, position))
        return cls(parser.value(container, type), member, position=position, type=type, attrs=node.attrs)

    def print(self, printer: Printer) -> str:
        place = f"{printer.value(self.container)}{list(self.position)}{printer.dictionary(self, ('position',))}"
        return f" {printer.value(self.value)}, {place} : {printer.spell(self.container.type)} "

    def verify_signature(self) -> None:
        if (member := _type_at(self, self.container.type, self.position)) is not self.value.type:
            raise self.error(f"cannot insert '{self.value.type}' in the place of '{member}'")


class ExtractElementOp(Pure, name="llvm.extractelement"):
    """One lane of a vector."""

    vector = Operand(LLVM_VECTOR)
    position = Operand(SIGNLESS)
    result = Result(like="vector", via=element_type)

    format = "$vector `[` $position `:` type($position) `]` attr-dict `:` type($vector)"


class InsertElementOp(Pure, name="llvm.insertelement"):
    """A vector with one lane replaced."""

    vector = Operand(LLVM_VECTOR)
    value = Operand(like="vector", via=element_type)
    position = Operand(SIGNLESS)
    result = Result(like="vector")

    format = "$value `,` $vector `[` $position `:` type($position) `]` attr-dict `:` type($vector)"


class ShuffleVectorOp(Pure, name="llvm.shufflevector"):
    """Lanes picked from two vectors set end to end. -1 picks poison."""

    v1 = Operand(LLVM_VECTOR)
    v2 = Operand(like="v1")
    mask = Property(DENSE_I32)
    result = Result()

    format = "$v1 `,` $v2 $mask attr-dict `:` type($v1) ` `"

    def infer_types(self) -> Sequence[Type]:
        source = self.v1.vector_type
        if not self.mask or min(self.mask) < -1 or max(self.mask) >= 2 * source.count:
            raise self.error("requires a mask of one or more lanes of its operands")
        if source.is_scalable and any(self.mask):
            raise self.error("expected a splat operation for scalable vectors")
        return [source.with_shape([len(self.mask)])]


class _IntegerReduction(IntrinsicOp, Pure):
    input = Operand(LLVM_VECTOR.of(SIGNLESS))
    result = Result(like="input", via=element_type)


class _FloatReduction(IntrinsicOp, Pure, HasFastmath):
    input = Operand(LLVM_VECTOR.of(LLVM_FLOAT))
    result = Result(like="input", via=element_type)

    format = CALL_FORMAT


class _OrderedReduction(IntrinsicOp, Pure, HasFastmath):
    """Goes through the lanes in order, unless the flag `reassoc` is set."""

    start_value = Operand(like="input", via=element_type)
    input = Operand(LLVM_VECTOR.of(LLVM_FLOAT))
    result = Result(like="input", via=element_type)


# fmt: off
class VectorReduceAddOp(_IntegerReduction, name="llvm.intr.vector.reduce.add"): ...
class VectorReduceMulOp(_IntegerReduction, name="llvm.intr.vector.reduce.mul"): ...
class VectorReduceAndOp(_IntegerReduction, name="llvm.intr.vector.reduce.and"): ...
class VectorReduceOrOp(_IntegerReduction, name="llvm.intr.vector.reduce.or"): ...
class VectorReduceXorOp(_IntegerReduction, name="llvm.intr.vector.reduce.xor"): ...
class VectorReduceSMaxOp(_IntegerReduction, name="llvm.intr.vector.reduce.smax"): ...
class VectorReduceSMinOp(_IntegerReduction, name="llvm.intr.vector.reduce.smin"): ...
class VectorReduceUMaxOp(_IntegerReduction, name="llvm.intr.vector.reduce.umax"): ...
class VectorReduceUMinOp(_IntegerReduction, name="llvm.intr.vector.reduce.umin"): ...

class VectorReduceFMaxOp(_FloatReduction, name="llvm.intr.vector.reduce.fmax"): ...
class VectorReduceFMinOp(_FloatReduction, name="llvm.intr.vector.reduce.fmin"): ...
class VectorReduceFMaximumOp(_FloatReduction, name="llvm.intr.vector.reduce.fmaximum"): ...
class VectorReduceFMinimumOp(_FloatReduction, name="llvm.intr.vector.reduce.fminimum"): ...

class VectorReduceFAddOp(_OrderedReduction, name="llvm.intr.vector.reduce.fadd"): ...
class VectorReduceFMulOp(_OrderedReduction, name="llvm.intr.vector.reduce.fmul"): ...
# fmt: on


class VScaleOp(IntrinsicOp, Pure, name="llvm.intr.vscale"):
    """The factor by which a scalable vector is longer than its type says."""

    result = Result(SIGNLESS)


class StepVectorOp(IntrinsicOp, Pure, name="llvm.intr.stepvector"):
    """0, 1, 2, ..."""

    result = Result(LLVM_VECTOR.of(SIGNLESS.where("integer of 8 bits or more", lambda type: bit_width(type) >= 8)))

    format = "attr-dict `:` type($result)"


class GetActiveLaneMaskOp(IntrinsicOp, Pure, name="llvm.intr.get.active.lane.mask"):
    """Lane `i` is whether `base + i < n`, unsigned."""

    base = Operand(SIGNLESS)
    n = Operand(like="base")
    result = Result(LLVM_VECTOR.of(I1))

    format = "$base `,` $n attr-dict `:` type($base) `,` type($n) `to` type($result)"


class _Subvector(IntrinsicOp, Pure):
    pos = Property(I64_ATTR)

    immediates = ("pos",)

    def require_part(self, part: VectorType, whole: VectorType) -> None:
        if part.element is not whole.element or (part.is_scalable and not whole.is_scalable):
            raise self.error(f"'{part}' cannot be a part of '{whole}'")
        if self.pos < 0 or self.pos % part.count:
            raise self.error("requires the position to be a multiple of the length of the part")


class VectorInsertOp(_Subvector, name="llvm.intr.vector.insert"):
    """A vector with a run of its lanes replaced."""

    dstvec = Operand(LLVM_VECTOR)
    srcvec = Operand(LLVM_VECTOR)
    result = Result(like="dstvec")

    format = "$srcvec `,` $dstvec `[` $pos `]` attr-dict `:` type($srcvec) `into` type($result)"

    def verify_signature(self) -> None:
        self.require_part(self.srcvec.vector_type, self.dstvec.vector_type)


class VectorExtractOp(_Subvector, name="llvm.intr.vector.extract"):
    """A run of the lanes of a vector."""

    srcvec = Operand(LLVM_VECTOR)
    result = Result(LLVM_VECTOR)

    format = "$srcvec `[` $pos `]` attr-dict `:` type($result) `from` type($srcvec)"

    def verify_signature(self) -> None:
        self.require_part(self.result.vector_type, self.srcvec.vector_type)


class VectorInterleave2Op(IntrinsicOp, Pure, name="llvm.intr.vector.interleave2"):
    """The lanes of two vectors in turn."""

    vec1 = Operand(LLVM_VECTOR)
    vec2 = Operand(like="vec1")
    result = Result(like="vec1", via=lambda type: type.with_shape([2 * type.count]))


class VectorDeinterleave2Op(IntrinsicOp, Pure, name="llvm.intr.vector.deinterleave2"):
    """A struct of the even lanes and the odd ones."""

    vec = Operand(LLVM_VECTOR.where("vector of an even length", lambda type: scalar_count(type) % 2 == 0))
    result = Result(like="vec", via=lambda type: LLVMStructType((type.with_shape([type.count // 2]),) * 2))


class _MatrixOp(IntrinsicOp, Pure):
    """A matrix is a flat vector, column after column."""

    def require_size(self, matrix: Value, rows: int, columns: int) -> None:
        if min(rows, columns) < 1 or matrix.vector_type.dims != [(rows * columns, False)]:
            raise self.error(f"requires '{matrix.type}' to hold a matrix of {rows} by {columns}")


class MatrixMultiplyOp(_MatrixOp, name="llvm.intr.matrix.multiply"):
    lhs = Operand(LLVM_VECTOR)
    rhs = Operand(LLVM_VECTOR)
    lhs_rows = Property(I32_ATTR)
    lhs_columns = Property(I32_ATTR)
    rhs_columns = Property(I32_ATTR)
    result = Result(LLVM_VECTOR)

    format = "$lhs `,` $rhs attr-dict `:` functional-type(operands, results)"
    immediates = ("lhs_rows", "lhs_columns", "rhs_columns")

    def verify_signature(self) -> None:
        self.require_size(self.lhs, self.lhs_rows, self.lhs_columns)
        self.require_size(self.rhs, self.lhs_columns, self.rhs_columns)
        self.require_size(self.result, self.lhs_rows, self.rhs_columns)


class MatrixTransposeOp(_MatrixOp, name="llvm.intr.matrix.transpose"):
    matrix = Operand(LLVM_VECTOR)
    rows = Property(I32_ATTR)
    columns = Property(I32_ATTR)
    result = Result(like="matrix")

    format = "$matrix attr-dict `:` type($matrix) `into` type($result)"
    immediates = ("rows", "columns")

    def verify_signature(self) -> None:
        self.require_size(self.matrix, self.rows, self.columns)
