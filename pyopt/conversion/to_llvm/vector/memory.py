"""Lowers the loads and stores of single rows."""

from __future__ import annotations

from pyopt.conversion.to_llvm.conversion import Converter, Lowered, lowers
from pyopt.conversion.to_llvm.descriptor import Descriptor
from pyopt.conversion.to_llvm.vector.lanes import NOT_A_ROW, lane_numbers, row_of, splat
from pyopt.dialects import llvm, vector
from pyopt.dialects.vector.memory import Access
from pyopt.dialects.vector.rearrange import row_bits
from pyopt.ir import FloatType, IntegerType, MemRefType, Value, bit_width, i64, with_element
from pyopt.rewrite.type_converter import Unconvertible


class _Row:
    """A row in a memref. LLVM packs a vector's lanes bit to bit, so they are widened to the size of an element."""

    def __init__(self, op: Access, b: Converter) -> None:
        self.b, self.type = (
            b,
            row_of(op.results[0] if op.results else op.operands[op.operand_span("value_to_store")[0]]),
        )
        if not isinstance(op.base.type, MemRefType):
            raise Unconvertible("it works on a tensor, which has to be bufferized first")
        if op.base.type.element is not op.vector_type.element or isinstance(op.parent_op, vector.MaskOp):
            raise Unconvertible(NOT_A_ROW)
        element = self.type.element
        width = element.width if isinstance(element, IntegerType | FloatType) else 64
        padded = 1 << (max(width, 8) - 1).bit_length() if width <= 128 else -(-width // 128) * 128
        self.stored = self.type if padded == width else self.type.with_element(IntegerType(padded))
        self.alignment = op.alignment or min(padded // 8, 8)
        self.start = b.address(op.base, op.operands[op.operand_span("base").stop :][: op.base.type.rank])
        self.stride = (b.memref(op.base).strides or (1,))[-1]

    @property
    def is_contiguous(self) -> bool:
        return self.stride == 1 or self.type.dims == [(1, False)]

    def to_memory(self, original: Value) -> Value:
        value = self.b.value(original)
        if self.stored is self.type:
            return value
        bits = self.b.bitcast(value, with_element(self.type, IntegerType(bit_width(self.type))))
        return self.b.resize(bits, self.stored, signed=False)

    def from_memory(self, value: Value) -> Value:
        if self.stored is self.type:
            return value
        bits = self.b.resize(value, with_element(self.type, IntegerType(bit_width(self.type))), signed=False)
        return self.b.bitcast(bits, self.type)

    def addresses(self, steps: Value | None = None) -> Value:
        """A pointer for each lane, `steps` elements along the last dimension. By default the lanes are in order."""
        b, words = self.b, self.type.with_element(i64)
        steps = steps or lane_numbers(b, words)
        if self.stride != 1:
            steps = b.binary(llvm.MulOp, b.resize(steps, words, signed=True), splat(b, b.index(self.stride), words))
        return b(llvm.GEPOp.of(self.start, self.stored.element, [steps]))

    def gather(self, addresses: Value, mask: Value, pass_thru: Value) -> Value:
        rest = self.to_memory(pass_thru)
        gather = llvm.MaskedGatherOp(addresses, self.b.value(mask), rest, alignment=self.alignment, type=self.stored)
        return self.from_memory(self.b(gather))

    def scatter(self, addresses: Value, mask: Value, value: Value) -> Lowered:
        return llvm.MaskedScatterOp(self.to_memory(value), addresses, self.b.value(mask), alignment=self.alignment)

    def packed_addresses(self, mask: Value) -> Value:
        """Each lane that is set gets the element after that of the last lane that was."""
        b, count = self.b, self.type.count
        words = self.type.with_element(i64)
        own = total = b.resize(b.value(mask), words, signed=False)
        for shift in (1 << power for power in range((count - 1).bit_length())):
            picks = [lane - shift if lane >= shift else count for lane in range(count)]
            total = b.binary(llvm.AddOp, total, b(llvm.ShuffleVectorOp(total, b.zero(words), mask=picks)))
        return self.addresses(b.binary(llvm.SubOp, total, own))


@lowers(vector.LoadOp)
def lower_load(op: vector.LoadOp, b: Converter) -> Value:
    row = _Row(op, b)
    return row.from_memory(
        b(llvm.LoadOp(row.start, alignment=row.alignment, nontemporal=op.nontemporal, type=row.stored))
    )


@lowers(vector.StoreOp)
def lower_store(op: vector.StoreOp, b: Converter) -> Lowered:
    row = _Row(op, b)
    return llvm.StoreOp(
        row.to_memory(op.value_to_store), row.start, alignment=row.alignment, nontemporal=op.nontemporal
    )


@lowers(vector.MaskedLoadOp)
def lower_masked_load(op: vector.MaskedLoadOp, b: Converter) -> Value:
    row = _Row(op, b)
    if not row.is_contiguous:
        return row.gather(row.addresses(), op.mask, op.pass_thru)
    rest = row.to_memory(op.pass_thru)
    return row.from_memory(
        b(llvm.MaskedLoadOp(row.start, b.value(op.mask), rest, alignment=row.alignment, type=row.stored))
    )


@lowers(vector.MaskedStoreOp)
def lower_masked_store(op: vector.MaskedStoreOp, b: Converter) -> Lowered:
    row = _Row(op, b)
    if not row.is_contiguous:
        return row.scatter(row.addresses(), op.mask, op.value_to_store)
    return llvm.MaskedStoreOp(row.to_memory(op.value_to_store), row.start, b.value(op.mask), alignment=row.alignment)


@lowers(vector.GatherOp)
def lower_gather(op: vector.GatherOp, b: Converter) -> Value:
    row = _Row(op, b)
    return row.gather(row.addresses(b.value(op.indices)), op.mask, op.pass_thru)


@lowers(vector.ScatterOp)
def lower_scatter(op: vector.ScatterOp, b: Converter) -> Lowered:
    row = _Row(op, b)
    return row.scatter(row.addresses(b.value(op.indices)), op.mask, op.value_to_store)


@lowers(vector.ExpandLoadOp)
def lower_expand_load(op: vector.ExpandLoadOp, b: Converter) -> Value:
    row = _Row(op, b)
    if not row.is_contiguous:
        return row.gather(row.packed_addresses(op.mask), op.mask, op.pass_thru)
    rest = row.to_memory(op.pass_thru)
    return row.from_memory(b(llvm.MaskedExpandLoadOp(row.start, b.value(op.mask), rest, type=row.stored)))


@lowers(vector.CompressStoreOp)
def lower_compress_store(op: vector.CompressStoreOp, b: Converter) -> Lowered:
    row = _Row(op, b)
    if not row.is_contiguous:
        return row.scatter(row.packed_addresses(op.mask), op.mask, op.value_to_store)
    return llvm.MaskedCompressStoreOp(row.to_memory(op.value_to_store), row.start, b.value(op.mask))


@lowers(vector.TypeCastOp)
def lower_type_cast(op: vector.TypeCastOp, b: Converter) -> Lowered:
    source, type = b.memref(op.memref), op.result.memref_type
    rows = [each.element for each in (op.memref.memref_type, type) if vector.dims_of(each.element)]
    if len(rows) == 1 and row_bits(rows[0]).bit_count() != 1:
        raise Unconvertible(f"the rows of '{rows[0]}' are padded in memory, and the scalars are not")
    return Descriptor.row_major(b, type, source.allocated, source.address(b), type.shape)
