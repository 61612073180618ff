"""Moving a slice of a memref or a tensor to and from a vector."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pyopt.define import (
    BOOL_ATTR,
    INDEX,
    MAP_ATTR,
    MEMREF,
    RANKED_TENSOR,
    VECTOR,
    ArrayOf,
    DestinationStyle,
    Operand,
    Operands,
    OptionalOperand,
    OptionalResult,
    Property,
    Result,
)
from pyopt.define.layout import SEGMENTS
from pyopt.dialects.vector.masks import Maskable
from pyopt.dialects.vector.rearrange import row_bits
from pyopt.dialects.vector.shapes import MASK, UNIT_DIM, VectorDim, dims_of
from pyopt.ir import (
    READ,
    WRITE,
    AffineMap,
    Effect,
    MemRefType,
    ShapedType,
    TensorType,
    Type,
    Value,
    VectorType,
    i1,
    index,
)
from pyopt.ir.affine import Const
from pyopt.syntax import Node, Parser, Printer

MEMREF_OR_TENSOR = MEMREF | RANKED_TENSOR


def minor_identity_map(base: ShapedType, vector: VectorType) -> AffineMap:
    """The default permutation map: the vector runs along the last dimensions of the base."""
    return AffineMap.minor_identity(base.rank, vector.rank - len(dims_of(base.element)))


def transfer_mask_type(vector: VectorType, map: AffineMap) -> VectorType:
    """A transfer's mask has the dimensions that are not broadcast, in the order of the base's."""
    dims = {at: dim for at, dim in zip(map.dim_positions, vector.dims) if at is not None}
    return VectorType.of_dims([dims[at] for at in sorted(dims)] or [UNIT_DIM], i1)


class TransferOp(Maskable):
    """`permutation_map` gives, for each dimension of the vector, the dimension of the base that it runs along.

    Lanes beyond the end of the base are left out, unless `in_bounds` promises that the dimension has none.

    MLIR: VectorTransferOpInterface.
    """

    permutation_map = Property(MAP_ATTR)
    in_bounds = Property(ArrayOf(BOOL_ATTR))

    # Each op lists these in its own order.
    base: Operand
    indices: Operands
    mask: OptionalOperand

    @property
    def vector_type(self) -> VectorType:
        raise NotImplementedError

    @property
    def has_out_of_bounds_dim(self) -> bool:
        return not all(self.in_bounds)

    @property
    def has_broadcast_dim(self) -> bool:
        return None in self.permutation_map.dim_positions

    @property
    def has_any_mask(self) -> bool:
        return self.mask is not None or self.is_masked

    @property
    def is_on_tensor(self) -> bool:
        return isinstance(self.base.type, TensorType)

    def expected_mask_type(self) -> VectorType:
        return transfer_mask_type(self.vector_type, self.permutation_map)

    def is_speculatable(self) -> bool:
        return self.is_on_tensor

    def verify_signature(self) -> None:
        base, vector, map = self.base.shaped_type, self.vector_type, self.permutation_map
        if "masked" in self.attrs:
            raise self.error("masked attribute has been removed. Use in_bounds instead.")
        if len(self.indices) != base.rank:
            raise self.error(f"requires {base.rank} indices")
        element_bits = row_bits(base.element)
        if element_bits and row_bits(vector) % element_bits:
            raise self.error("requires the bitwidth of the minor 1-D vector to be a multiple of the source element's")
        if len(map.results) != vector.rank - len(dims_of(base.element)):
            raise self.error("requires a permutation_map with result dims of the same rank as the vector type")
        if map.num_symbols or map.num_dims != base.rank:
            raise self.error("requires a permutation_map with no symbols, and input dims of the source type's rank")
        used = [at for result, at in zip(map.results, map.dim_positions) if result is not Const(0)]
        if None in used or len(set(used)) != len(used):
            raise self.error("requires a projected permutation_map (each result a distinct dim or the constant 0)")
        if len(self.in_bounds) != len(map.results):
            raise self.error("expects the in_bounds attr of same rank as permutation_map results")
        if self.mask and isinstance(base.element, VectorType):
            raise self.error("does not support masks with vector element type")
        if self.mask and self.mask.type is not self.expected_mask_type():
            raise self.error(f"expects a mask of type '{self.expected_mask_type()}', but got '{self.mask.type}'")

    def print_tail(self, printer: Printer, first: Type, second: Type) -> str:
        """All that follows the operands that every transfer of its kind has."""
        hidden = [SEGMENTS]
        if self.permutation_map.is_minor_identity:
            hidden.append("permutation_map")
        if not any(self.in_bounds):
            hidden.append("in_bounds")
        mask = f", {printer.value(self.mask)}" if self.mask else ""
        return f"{mask}{printer.dictionary(self, hidden)} : {printer.spell(first)}, {printer.spell(second)}"


def _parse_shared(node: Node, parser: Parser, base: Type, vector: Type) -> dict[str, Any]:
    """The constructor's arguments for the indices, the mask and the attributes, with defaults filled in."""
    if not isinstance(base, MemRefType | TensorType):
        raise node.error("requires memref or ranked tensor type")
    if not isinstance(vector, VectorType):
        raise node.error("requires vector type")
    attrs = node.attrs
    if "permutation_map" not in attrs:
        if not 0 <= vector.rank - len(dims_of(base.element)) <= base.rank:
            raise node.error("expected a custom permutation_map when rank(source) != rank(destination)")
        attrs["permutation_map"] = minor_identity_map(base, vector)
    map = attrs["permutation_map"]
    if not isinstance(map, AffineMap):
        raise node.error("expected 'permutation_map' to be an affine map")
    mask = node.get("vector_transfer_mask")
    if mask and len(map.results) != vector.rank:
        raise node.error("expected the same rank for the vector and the results of the permutation map")
    return {
        "indices": parser.values(node["vector_indices"], index, node),
        "mask": parser.value(mask, transfer_mask_type(vector, map)) if mask else None,
        "in_bounds": attrs.pop("in_bounds", [False] * len(map.results)),
        "attrs": attrs,
    }


def _layout(base: Value, vector: VectorType, map: AffineMap | None, in_bounds: Sequence[bool] | None) -> dict[str, Any]:
    map = map or minor_identity_map(base.shaped_type, vector)
    return {"permutation_map": map, "in_bounds": [False] * len(map.results) if in_bounds is None else in_bounds}


class TransferReadOp(TransferOp, name="vector.transfer_read"):
    """Reads a slice into a vector. Lanes that are masked off or out of bounds get `padding`."""

    base = Operand(MEMREF_OR_TENSOR)
    indices = Operands(INDEX)
    padding = Operand()
    mask = OptionalOperand(MASK)
    vector = Result(VECTOR)

    rule = "_vector_transfer_read"
    supports_passthru = True

    @classmethod
    def build(
        cls,
        type: VectorType,
        base: Value,
        indices: Sequence[Value],
        padding: Value,
        permutation_map: AffineMap | None = None,
        in_bounds: Sequence[bool] | None = None,
        mask: Value | None = None,
    ) -> TransferReadOp:
        return cls(base, indices, padding, mask, type=type, **_layout(base, type, permutation_map, in_bounds))

    @property
    def vector_type(self) -> VectorType:
        return self.vector.vector_type

    def effects(self) -> Sequence[Effect]:
        return () if self.is_on_tensor else [Effect(READ, self.base)]

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> TransferReadOp:
        (base, padding), (base_type, type) = node.tokens, node.children[-2:]
        shared = _parse_shared(node, parser, base_type, type)
        return cls(parser.value(base, base_type), padding=parser.value(padding, base_type.element), type=type, **shared)

    def print(self, printer: Printer) -> str:
        head = f" {printer.value(self.base)}[{printer.values(self.indices)}], {printer.value(self.padding)}"
        return head + self.print_tail(printer, self.base.type, self.vector.type)

    def verify_signature(self) -> None:
        element = self.base.shaped_type.element
        if self.padding.type is not element:
            raise self.error("requires formal padding and source of the same elemental type")


class TransferWriteOp(TransferOp, DestinationStyle, name="vector.transfer_write"):
    """Writes a vector to a slice, but for lanes that are masked off or out of bounds."""

    value_to_store = Operand(VECTOR)
    base = Operand(MEMREF_OR_TENSOR)
    indices = Operands(INDEX)
    mask = OptionalOperand(MASK)
    outputs = OptionalResult(RANKED_TENSOR)

    rule = "_vector_transfer_write"

    @classmethod
    def build(
        cls,
        value: Value,
        base: Value,
        indices: Sequence[Value],
        permutation_map: AffineMap | None = None,
        in_bounds: Sequence[bool] | None = None,
        mask: Value | None = None,
    ) -> TransferWriteOp:
        return cls(value, base, indices, mask, **_layout(base, value.vector_type, permutation_map, in_bounds))

    @property
    def vector_type(self) -> VectorType:
        return self.value_to_store.vector_type

    def infer_types(self) -> Sequence[Type]:
        return [self.base.type] if self.is_on_tensor else []

    def init_span(self) -> range:
        return range(1, 2)

    def effects(self) -> Sequence[Effect]:
        return () if self.is_on_tensor else [Effect(WRITE, self.base)]

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> TransferWriteOp:
        type, base_type = node.children[-2:]
        shared = _parse_shared(node, parser, base_type, type)
        return cls(*map(parser.value, node.tokens, (type, base_type)), **shared)

    def print(self, printer: Printer) -> str:
        head = f" {printer.values(self.operands[:2])}[{printer.values(self.indices)}]"
        return head + self.print_tail(printer, self.value_to_store.type, self.base.type)

    def verify_signature(self) -> None:
        if self.has_broadcast_dim:
            raise self.error("should not have broadcast dimensions")


def extents(op: TransferOp) -> list[VectorDim]:
    """How far a transfer reaches along each dimension of its base."""
    along = dict(zip(op.permutation_map.dim_positions, op.vector_type.dims))
    return [along.get(dim, UNIT_DIM) for dim in range(op.base.shaped_type.rank)]
