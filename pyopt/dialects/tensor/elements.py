"""Ops that read and replace elements by their indices."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import (
    DENSE_I64,
    INDEX,
    RANKED_TENSOR,
    SIGNLESS_OR_INDEX,
    DestinationStyle,
    Flag,
    Op,
    Operand,
    Operands,
    Property,
    Pure,
    Result,
)
from pyopt.dialects.common.shaped.sizes import Named, verify_indices
from pyopt.dialects.common.shaped.slices import without
from pyopt.ir import Value, element_type


class ExtractOp(Pure, Named, name="tensor.extract"):
    """Reads one element."""

    tensor = Operand(RANKED_TENSOR)
    indices = Operands(INDEX)
    result = Result(like="tensor", via=element_type)

    format = "$tensor `[` $indices `]` attr-dict `:` type($tensor)"
    result_name = "extracted"

    def verify_signature(self) -> None:
        verify_indices(self, self.tensor, self.indices)

    def is_speculatable(self) -> bool:
        """An index may be in range only where the op stands, as in a loop that does not run for an empty tensor."""
        known = (index.constant_int for index in self.indices)
        return all(at is not None and 0 <= at < size for at, size in zip(known, self.tensor.tensor_type.shape))


class InsertOp(DestinationStyle, Pure, Named, name="tensor.insert"):
    """A tensor with one element replaced."""

    scalar = Operand(like="dest", via=element_type)
    dest = Operand(RANKED_TENSOR)
    indices = Operands(INDEX)
    result = Result(RANKED_TENSOR, like="dest")

    format = "$scalar `into` $dest `[` $indices `]` attr-dict `:` type($dest)"
    result_name = "inserted"

    def init_span(self) -> range:
        return range(1, 2)

    def verify_signature(self) -> None:
        verify_indices(self, self.dest, self.indices)


def _verify_picking(op: Op, whole: Value, indices: Value, dims: Sequence[int], picked: Value) -> None:
    """Each innermost row of `indices` has coordinates in `dims` of `whole`, and `picked` has one slice for each."""
    type, rows = whole.tensor_type, indices.tensor_type.shape
    if not dims or list(dims) != sorted(set(dims)) or dims[0] < 0 or dims[-1] >= type.rank:
        raise op.error(f"dims must be non-empty, strictly increasing, and dimensions of '{type}'")
    if rows[-1:] != (len(dims),):
        raise op.error("the number of dims must match the size of the last dimension of indices")
    full = type.with_shape([*rows[:-1], *(1 if dim in dims else size for dim, size in enumerate(type.shape))])
    reduced = type.with_shape([*rows[:-1], *without(type.shape, dims)])
    if picked.type not in (full, reduced):
        raise op.error(f"type mismatch: expected '{full}' or its rank-reduced variant '{reduced}', got '{picked.type}'")


class GatherOp(Pure, Named, name="tensor.gather"):
    """The slices of a tensor at the coordinates that another tensor lists."""

    source = Operand(RANKED_TENSOR)
    indices = Operand(RANKED_TENSOR.of(SIGNLESS_OR_INDEX))
    gather_dims = Property(DENSE_I64)
    unique = Flag()
    result = Result(RANKED_TENSOR)

    format = (
        "$source `[` $indices `]` `gather_dims` `(` $gather_dims `)` (`unique` $unique^)? attr-dict "
        "`:` functional-type(operands, results)"
    )
    result_name = "gather"

    def verify_signature(self) -> None:
        _verify_picking(self, self.source, self.indices, self.gather_dims, self.result)


class ScatterOp(Pure, Named, name="tensor.scatter"):
    """A tensor with slices replaced at the distinct coordinates that another tensor lists."""

    source = Operand(RANKED_TENSOR)
    dest = Operand(RANKED_TENSOR)
    indices = Operand(RANKED_TENSOR.of(SIGNLESS_OR_INDEX))
    scatter_dims = Property(DENSE_I64)
    unique = Flag()
    result = Result(RANKED_TENSOR)

    format = (
        "$source `into` $dest `[` $indices `]` `scatter_dims` `(` $scatter_dims `)` (`unique` $unique^)? attr-dict "
        "`:` functional-type(operands, results)"
    )
    result_name = "scatter"

    def verify_signature(self) -> None:
        _verify_picking(self, self.dest, self.indices, self.scatter_dims, self.source)
        if not self.unique:
            raise self.error("requires 'unique' attribute to be set")
