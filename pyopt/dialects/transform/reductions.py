"""Ops that tile and split reductions."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import ANY_ATTR, DENSE_I64, I64_ATTR, ArrayOf, Flag, OptionalProperty, Property, Result, Results
from pyopt.dialects.transform.base import SIGNATURE, Rewriting
from pyopt.dialects.transform.types import OPS

_REDUCTION_DIMS = "$target (`reduction_dims` `=` $reduction_dims^)? `by`"


class _TilingReduction(Rewriting):
    def result_names(self) -> Sequence[str]:
        """The fills are one group, however many there are."""
        fills, *others = (field.name for field in self.declaration.results.fields)
        return [*("" if at else fills for at in range(len(self.results) - len(others))), *others]


class TileReductionUsingForOp(_TilingReduction, name="transform.structured.tile_reduction_using_for"):
    """Tiles reduction loops with `scf.for`, into a partial result for each position in a tile, and merges those."""

    reduction_dims = Property(ArrayOf(I64_ATTR), default=())
    tile_sizes = Property(ArrayOf(I64_ATTR), default=())
    fill_op = Results(OPS)
    split_op = Result(OPS)
    combining_op = Result(OPS)
    for_op = Result(OPS)

    format = f"{_REDUCTION_DIMS} `tile_sizes` `=` $tile_sizes {SIGNATURE}"


class TileReductionUsingForallOp(_TilingReduction, name="transform.structured.tile_reduction_using_forall"):
    """Tiles reduction loops with `scf.forall`, into a partial result for each thread, and merges those."""

    reduction_dims = Property(ArrayOf(I64_ATTR), default=())
    num_threads = Property(DENSE_I64, default=())
    tile_sizes = Property(DENSE_I64, default=())
    mapping = OptionalProperty(ArrayOf(ANY_ATTR))
    fill_op = Results(OPS)
    split_op = Result(OPS)
    combining_op = Result(OPS)
    forall_op = Result(OPS)

    format = (
        f"{_REDUCTION_DIMS} (`num_threads` `=` $num_threads^)? (`tile_sizes` `=` $tile_sizes^)? "
        f"(`mapping` `=` $mapping^)? {SIGNATURE}"
    )


class SplitReductionOp(Rewriting, name="transform.structured.split_reduction"):
    """Makes two ops of a reduction: one with an extra parallel loop, and one that reduces along that."""

    split_factor = Property(I64_ATTR, default=0)
    insert_split_dimension = Property(I64_ATTR, default=0)
    inner_parallel = Flag()
    use_scaling_algorithm = Flag()
    use_alloc = Flag()
    init_or_alloc_op = Result(OPS)
    fill_op = Result(OPS)
    split_linalg_op = Result(OPS)
    combining_linalg_op = Result(OPS)

    format = f"$target {SIGNATURE}"
