"""Ops that rewrite structured ops."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import (
    ANY_ATTR,
    ArrayOf,
    Flag,
    Operand,
    Operands,
    OptionalOperand,
    OptionalProperty,
    Property,
    Result,
    Results,
)
from pyopt.dialects.common.mixed import verify_mixed
from pyopt.dialects.transform.base import (
    SIGNATURE,
    DenseBools,
    Replacing,
    Rewriting,
    TransformOp,
    number_list,
    verify_permutation,
)
from pyopt.dialects.transform.types import OPS, SIZES
from pyopt.ir import DYNAMIC, Operation


def _verify_loop_count(op: Operation, sizes: Sequence[int], loops: int) -> None:
    if (wanted := len(sizes) - sizes.count(0)) != loops:
        raise op.error(f"expected number of loops to tile ({wanted}) to match number of `loops` results ({loops})")


class GeneralizeOp(Replacing, name="transform.structured.generalize"):
    """Turns each named op into a `linalg.generic`."""


class SpecializeOp(Replacing, name="transform.structured.specialize"):
    """Turns each `linalg.generic` into the named op that computes the same."""


class DecomposeOp(Replacing, name="transform.structured.decompose"):
    """Turns each 2-D convolution or pooling of one row or one column into the 1-D op."""


class DecomposeInterfaceOp(Replacing, name="transform.structured.decompose_interface"):
    """Spells out each `linalg.softmax` with structured ops, and gives the last."""


class InterchangeOp(Replacing, name="transform.structured.interchange"):
    """Reorders the loops of each `linalg.generic`."""

    iterator_interchange = number_list()

    format = f"$target (`iterator_interchange` `=` $iterator_interchange^)? {SIGNATURE}"

    def verify(self) -> None:
        verify_permutation(self, "iterator_interchange", self.iterator_interchange)


class ConvertToLoopsOp(Replacing, name="transform.structured.convert_to_loops"):
    """Turns each structured op on buffers into loops, and gives those."""


class TileUsingForOp(Rewriting, name="transform.structured.tile_using_for"):
    """Puts each target in `scf.for` loops over its tiles. A size of 0 leaves a loop whole."""

    dynamic_sizes = Operands(SIZES)
    static_sizes = number_list()
    interchange = number_list()
    scalable_sizes = Property(DenseBools(), default=(), stores_default=False)
    tiled_linalg_op = Result(OPS)
    loops = Results(OPS)

    format = (
        "$target `tile_sizes` custom<ScalableIndexList>($dynamic_sizes, $static_sizes, $scalable_sizes) "
        f"(`interchange` `=` $interchange^)? {SIGNATURE}"
    )

    def verify(self) -> None:
        verify_mixed(self, "size", self.static_sizes, self.dynamic_sizes)
        if len(self.scalable_sizes) != len(self.static_sizes):
            raise self.error("expected same number of sizes and scalable sizes")
        _verify_loop_count(self, self.static_sizes, len(self.loops))


class TileUsingForallOp(Rewriting, name="transform.structured.tile_using_forall"):
    """Puts each target in an `scf.forall` over its tiles, given by their size or their number."""

    num_threads = Operands(SIZES)
    tile_sizes = Operands(SIZES)
    packed_num_threads = OptionalOperand(SIZES)
    packed_tile_sizes = OptionalOperand(SIZES)
    static_num_threads = number_list()
    static_tile_sizes = number_list()
    mapping = OptionalProperty(ArrayOf(ANY_ATTR))
    tiled_op = Result(OPS)
    forall_op = Result(OPS)

    format = (
        "$target "
        "(`num_threads` custom<PackedOrDynamicIndexList>($packed_num_threads, $num_threads, $static_num_threads)^)? "
        "(`tile_sizes` custom<PackedOrDynamicIndexList>($packed_tile_sizes, $tile_sizes, $static_tile_sizes)^)? "
        f"(`(` `mapping` `=` $mapping^ `)`)? {SIGNATURE}"
    )

    def verify(self) -> None:
        verify_mixed(self, "num_threads", self.static_num_threads, self.num_threads)
        verify_mixed(self, "size", self.static_tile_sizes, self.tile_sizes)
        ways = (self.static_num_threads, self.packed_num_threads, self.static_tile_sizes, self.packed_tile_sizes)
        if sum(map(bool, ways)) != 1:
            raise self.error("expects exactly one of (packed_)num_threads and (packed_)tile_sizes")


class FuseOp(Rewriting, name="transform.structured.fuse"):
    """Tiles each target, and computes the tiles of its producers in the same loops."""

    tile_sizes = Operands(SIZES)
    tile_interchange = Operands(SIZES)
    static_tile_sizes = number_list()
    static_tile_interchange = number_list()
    apply_cleanup = Flag()
    use_forall = Flag()
    transformed = Result(OPS)
    loops = Results(OPS)

    format = (
        "$target (`tile_sizes` custom<DynamicIndexList>($tile_sizes, $static_tile_sizes)^)? "
        f"(`interchange` custom<DynamicIndexList>($tile_interchange, $static_tile_interchange)^)? {SIGNATURE}"
    )

    def verify(self) -> None:
        verify_mixed(self, "size", self.static_tile_sizes, self.tile_sizes)
        verify_mixed(self, "interchange", self.static_tile_interchange, self.tile_interchange)
        order = [loop for loop in self.static_tile_interchange if loop != DYNAMIC]
        if len(set(order)) != len(order) or not all(0 <= loop < len(self.static_tile_sizes) for loop in order):
            raise self.error(f"expects interchange values to be distinct and below {len(self.static_tile_sizes)}")
        _verify_loop_count(self, [1] if self.use_forall else self.static_tile_sizes, len(self.loops))


class FuseIntoContainingOp(TransformOp, name="transform.structured.fuse_into_containing_op"):
    """Computes, inside a loop, just the slices of the producers that the loop uses."""

    producer_op = Operand(OPS)
    containing_op = Operand(OPS)
    fused_op = Result(OPS)
    new_containing_op = Result(OPS)

    format = f"$producer_op `into` $containing_op {SIGNATURE}"
    consumes = ("producer_op",)
    allows_repeats = True
