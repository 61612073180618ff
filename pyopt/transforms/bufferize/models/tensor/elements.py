"""The models of the ops that ask for sizes, and read or write single elements."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import arith, memref, tensor
from pyopt.dialects.arith.index_math import as_index
from pyopt.ir import (
    Value,
)
from pyopt.transforms.bufferize.converter import Converter
from pyopt.transforms.bufferize.model import bufferizes
from pyopt.transforms.bufferize.sharing import (
    nothing_shared,
    updating,
)


@bufferizes(tensor.DimOp, sharing=nothing_shared)
def convert_dim(op: tensor.DimOp, b: Converter) -> None:
    if not b.options.whole_program:
        b.replace(op, memref.DimOp(b.buffer(op.source), op.index))
    elif op.known_dim is not None and isinstance(op.source.op, tensor.EmptyOp):
        b.replace(op, arith.as_value(b, op.source.op.mixed_sizes[op.known_dim]))
    else:
        b.replace(op, b.folded(memref.DimOp(b.buffer(op.source), op.index)))


@bufferizes(tensor.RankOp, sharing=nothing_shared)
def convert_rank(op: tensor.RankOp, b: Converter) -> None:
    rank = memref.RankOp(b.buffer(op.tensor))
    b.replace(op, b.folded(rank) if b.options.whole_program else rank)


@bufferizes(tensor.ExtractOp, sharing=nothing_shared)
def convert_extract(op: tensor.ExtractOp, b: Converter) -> None:
    b.replace(op, memref.LoadOp(b.buffer(op.tensor), op.indices))


@bufferizes(tensor.InsertOp, sharing=updating(1))
def convert_insert(op: tensor.InsertOp, b: Converter) -> None:
    buffer = b.operand(op, 1)
    b.insert(memref.StoreOp(op.scalar, buffer, op.indices))
    b.finish(op, buffer)


def _picked_indices(b: Converter, at: Sequence[Value], table: Value, dims: Sequence[int], rank: int) -> list[Value]:
    """Where element `at` of a gather's result, or of a scatter's source, lies in the whole tensor of `rank`."""
    batch = table.memref_type.rank - 1
    row, rest = at[:batch], list(at[batch:])
    if len(rest) == rank:
        rest = [index for dim, index in enumerate(rest) if dim not in dims]
    for column, dim in enumerate(dims):
        rest.insert(dim, as_index(b, b(memref.LoadOp(table, [*row, arith.constant(b, column)]))))
    return rest


@bufferizes(tensor.GatherOp, sharing=nothing_shared)
def convert_gather(op: tensor.GatherOp, b: Converter) -> None:
    source, table = b.operands(op)
    type, rank = op.result.tensor_type, source.memref_type.rank
    batch = memref.sizes_of(b, table)[:-1]
    sizes = memref.sizes_of(b, source)
    for dim in reversed(op.gather_dims):
        sizes[dim : dim + 1] = [1] if type.rank == len(batch) + rank else []
    buffer = b.allocate_sized(type, batch + sizes)
    with b.each_index(buffer) as at:
        element = b(memref.LoadOp(source, _picked_indices(b, at, table, op.gather_dims, rank)))
        b.insert(memref.StoreOp(element, buffer, at))
    b.finish(op, buffer)


@bufferizes(tensor.ScatterOp, sharing=updating(1))
def convert_scatter(op: tensor.ScatterOp, b: Converter) -> None:
    source, dest, table = b.operands(op)
    with b.each_index(source) as at:
        indices = _picked_indices(b, at, table, op.scatter_dims, dest.memref_type.rank)
        b.insert(memref.StoreOp(b(memref.LoadOp(source, at)), dest, indices))
    b.finish(op, dest)
