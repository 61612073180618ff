"""Making masks, and putting ops under them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from pyopt.define import (
    DENSE_I64,
    I1,
    INDEX,
    VECTOR,
    Body,
    Op,
    Operand,
    Operands,
    OptionalOperand,
    Property,
    Pure,
    RecursiveEffects,
    Result,
    Results,
    Sealed,
    Terminator,
)
from pyopt.dialects.vector.shapes import MASK
from pyopt.ir import TRUE, Block, Builder, DenseElements, IntegerAttr, Operation, Region, Value, VectorType
from pyopt.syntax import Node, Parser, Printer


class Maskable(Op):
    """May stand in a `vector.mask`, which switches off points of its iteration space. MLIR: MaskableOpInterface."""

    supports_passthru: ClassVar[bool] = False

    def expected_mask_type(self) -> VectorType:
        raise NotImplementedError

    @property
    def masking_op(self) -> MaskOp | None:
        parent = self.parent_op
        return parent if isinstance(parent, MaskOp) else None

    @property
    def is_masked(self) -> bool:
        """Whether it is in a `vector.mask`. A mask among its own operands does not count."""
        return isinstance(self.parent_op, MaskOp)

    @property
    def region_mask(self) -> Value | None:
        """The mask of the `vector.mask` around it."""
        masking = self.masking_op
        return masking.mask if masking else None

    @property
    def root(self) -> Operation:
        """What a rewrite must replace, and insert in front of: the `vector.mask` if there is one."""
        return self.masking_op or self


class ConstantMaskOp(Pure, name="vector.constant_mask"):
    """A mask that is set in a leading box of known size. A scalable dimension is all set or all clear."""

    mask_dim_sizes = Property(DENSE_I64)
    result = Result(VECTOR.of(I1))

    format = "$mask_dim_sizes attr-dict `:` type($result)"

    @classmethod
    def build(cls, sizes: Sequence[int], type: VectorType) -> ConstantMaskOp:
        """Takes any sizes, as `vector.create_mask` does."""
        clamped = [min(size, extent) if min(sizes) > 0 else 0 for size, extent in zip(sizes, type.shape or (1,))]
        return cls(mask_dim_sizes=clamped, type=type)

    @property
    def is_all_true(self) -> bool:
        return self.mask_dim_sizes == (self.result.vector_type.shape or (1,))

    def verify_signature(self) -> None:
        sizes, dims = self.mask_dim_sizes, self.result.vector_type.dims or [(1, False)]
        if len(sizes) != len(dims):
            raise self.error(f"must specify {len(dims)} mask dim sizes, but has {len(sizes)}")
        for size, (extent, scalable) in zip(sizes, dims):
            if not 0 <= size <= extent:
                raise self.error(f"mask dim size {size} is out of bounds of the result's dimension of {extent}")
            if scalable and size not in (0, extent):
                raise self.error("only supports 'none set' or 'all set' scalable dimensions")
        if 0 in sizes and any(sizes):
            raise self.error("expected all mask dim sizes to be zeros, as one of them is")


class CreateMaskOp(Pure, name="vector.create_mask"):
    """A mask that is set where every index is below its dimension's operand."""

    sizes = Operands(INDEX)
    result = Result(VECTOR.of(I1))

    format = "$sizes attr-dict `:` type($result)"

    def verify_signature(self) -> None:
        if len(self.operands) != max(1, self.result.vector_type.rank):
            raise self.error("must specify an operand for each result vector dimension, and one for a 0-D vector")


class YieldOp(Terminator, Pure, name="vector.yield"):
    """Gives the results of a `vector.mask`."""

    values = Operands()

    format = "attr-dict ($values^ `:` type($values))?"


class MaskOp(RecursiveEffects, Sealed, name="vector.mask"):
    """Runs one op on the lanes that are set. The others of its result come from `passthru`, if that is given."""

    mask = Operand(MASK)
    passthru = OptionalOperand()
    outputs = Results()
    mask_region = Body()

    rule = "_vector_mask"
    implicit_terminator = YieldOp

    @classmethod
    def build(cls, op: Operation, mask: Value, passthru: Value | None = None) -> MaskOp:
        """Takes an op that is in no block."""
        body = Block()
        body.insert(op)
        body.insert(YieldOp(op.results, loc=op.loc))
        return cls(mask, passthru, mask_region=body, types=op.result_types, loc=op.loc)

    @property
    def maskable_op(self) -> Maskable | None:
        """None if the region only yields."""
        first = self.mask_region.first
        return first if isinstance(first, Maskable) else None

    def is_speculatable(self) -> bool:
        return True

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> MaskOp:
        mask, *rest = node.tokens
        types = node["vector_mask_results"]
        if rest and not types:
            raise node.error("expects a result if passthru operand is provided")
        region: Region = node.regions[0]
        block = region.entry if region.blocks else region.insert(Block())
        if not isinstance(block.last, YieldOp):
            only = block.last if block.first is block.last else None
            block.insert(YieldOp(only.results if only else (), loc=only.loc if only else node))
        passthru = parser.value(rest[0], types[0]) if rest else None
        mask_value = parser.value(mask, node.get("vector_mask_type"))
        return cls(mask_value, passthru, mask_region=region, types=types, attrs=node.attrs)

    def print(self, printer: Printer) -> str:
        op = self.mask_region.first
        assert isinstance(op, Op)
        head = f" {printer.values(self.operands)} {{ {printer.inline(op)} }}{printer.dictionary(self)}"
        results = f" -> {printer.types_of(self.results)}" if self.results else ""
        return f"{head} : {printer.spell(self.mask.type)}{results}"

    def verify_regions(self) -> None:
        *ops, terminator = self.mask_region
        if len(ops) > 1:
            raise self.error("expects only one operation to mask")
        if self.mask_region.args:
            raise self.error("expects its region to have no arguments")
        if terminator.operand_types != self.result_types:
            raise self.error("expects its results to match the values that its region yields")
        if not ops:
            if self.passthru and [self.passthru.type] != self.result_types[:1]:
                raise self.error("expects passthru type to match result type")
            return
        op = self.maskable_op
        if op is None:
            raise self.error("expects a maskable operation within the mask region")
        if list(op.results) != terminator.operands:
            raise self.error("expects all the results of the maskable operation to be yielded")
        if self.mask.type is not op.expected_mask_type():
            raise self.error(f"expects a '{op.expected_mask_type()}' mask for the maskable operation")
        if self.passthru:
            if not op.supports_passthru:
                raise self.error("doesn't expect a passthru argument for this maskable operation")
            if [self.passthru.type] != self.result_types:
                raise self.error("expects passthru type to match result type")


def masked(builder: Builder, op: Operation, mask: Value | None, passthru: Value | None = None) -> Operation:
    """Inserts a new, unused op, inside a `vector.mask` if there is a mask. Gives the op whose results to use."""
    op.detach()
    return builder.insert(op if mask is None else MaskOp.build(op, mask, passthru))


def uniform_mask(mask: Value) -> bool | None:
    """True if every lane is known to be set, and False if none is."""
    op, constant = mask.op, mask.constant
    if isinstance(constant, DenseElements):
        return constant.splat is TRUE if constant.is_splat else None
    if isinstance(constant, IntegerAttr):
        return constant is TRUE
    if isinstance(op, ConstantMaskOp):
        return True if op.is_all_true else False if 0 in op.mask_dim_sizes else None
    if isinstance(op, CreateMaskOp) and any((n := size.constant_int) is not None and n <= 0 for size in op.sizes):
        return False
    return None
