"""Lays out the operands of matrix products block by block."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import linalg
from pyopt.dialects.linalg.primitives import is_permutation
from pyopt.dialects.linalg.subscripts import Subscripts
from pyopt.ir import DYNAMIC, Operation
from pyopt.passes.base import Option, UsageError, warn_unused
from pyopt.passes.greedy import GreedyPass
from pyopt.rewrite import Rewriter, pattern
from pyopt.transforms.linalg.layouts import transpose_pack
from pyopt.transforms.linalg.pack_matmul import Blocking, matmul_loops, pack_matmul
from pyopt.transforms.linalg.refusal import Refusal

_GENERIC_MAPS = [Subscripts("mnk", f"{inputs}->mn").maps() for inputs in ("mk,kn", "km,kn", "mk,nk")]
_M, _N, _K = range(3)


def _is_matmul(op: Operation) -> bool:
    if isinstance(op, linalg.GenericOp):
        return tuple(op.indexing_maps) in _GENERIC_MAPS and linalg.match_contraction(op) is not None
    if isinstance(op, linalg.BatchMatmulOp):
        return op.indexing_maps == op.default_maps
    return isinstance(op, linalg.MatmulOp)


class BlockPackMatmul(GreedyPass, name="linalg-block-pack-matmul"):
    """Pack the operands of matmuls into blocks, multiply those, and unpack the result."""

    block_factors = Option[tuple[int, ...]]((), "The block's size in M, N and K", item=int, least=0)
    allow_padding = Option(True, "Pack also where the blocks may not divide the sizes")
    mnk_padded_multiples = Option[tuple[int, ...]](
        (), "Make one block of M, N or K, padded to a multiple of this", item=int, least=0
    )
    mnk_order = Option[tuple[int, ...]]((), "The places of M, N and K in the nest of loops", item=int)
    lhs_transpose_outer_blocks = Option(False, "Order the blocks of the left operand as [K][M]")
    lhs_transpose_inner_blocks = Option(False, "Lay out a block of the left operand as [k][m]")
    rhs_transpose_outer_blocks = Option(True, "Order the blocks of the right operand as [N][K]")
    rhs_transpose_inner_blocks = Option(True, "Lay out a block of the right operand as [n][k]")

    @property
    def blocking(self) -> Blocking:
        return Blocking(self.block_factors, self.mnk_padded_multiples or (0, 0, 0), self.mnk_order or (_M, _N, _K))

    def run(self, op: Operation) -> None:
        _, multiples, order = self.blocking
        if len(order) != 3 or not is_permutation(order):
            raise UsageError(f"'mnk-order' of -{self.name} must be a permutation of 0,1,2")
        if len(multiples) != 3:
            raise UsageError(f"'mnk-padded-multiples' of -{self.name} must have three numbers")
        can_pack = len(self.block_factors) == 3 and any((*self.block_factors, *multiples))
        if not can_pack and any(map(_is_matmul, op.walk())):
            warn_unused(f"-{self.name} packs nothing without three 'block-factors'")
        self.rewrite(op, [pattern(linalg.StructuredOp)(self.block_pack)] if can_pack else [])

    def has_full_blocks(self, op: linalg.StructuredOp, loops: Sequence[int]) -> bool:
        extents = (op.static_loop_ranges[loop] for loop in loops)
        return all(
            not size or (extent != DYNAMIC and extent % size == 0) for extent, size in zip(extents, self.block_factors)
        )

    def block_pack(self, op: linalg.StructuredOp, rewriter: Rewriter) -> bool:
        loops = matmul_loops(op) if _is_matmul(op) else None
        if not loops or not (self.allow_padding or self.has_full_blocks(op, loops)):
            return False
        ranks = [len(shape) for shape in op.operand_shapes]
        try:
            packed = pack_matmul(op, loops, self.blocking, rewriter)
        except Refusal:
            return False
        requests = (
            ((_M, _K), self.lhs_transpose_outer_blocks, self.lhs_transpose_inner_blocks),
            ((_K, _N), self.rhs_transpose_outer_blocks, self.rhs_transpose_inner_blocks),
        )
        for at, request in enumerate(requests):
            if len(packed.operand_shapes[at]) == ranks[at] + 2:
                self.arrange(packed, at, *request, rewriter)
        return True

    def arrange(
        self, op: linalg.GenericOp, at: int, roles: Sequence[int], outer: bool, inner: bool, rewriter: Rewriter
    ) -> None:
        """Gives an input its rows first or, where `outer` or `inner` says so, its columns, however it came."""
        pack = op.operands[at].producer(linalg.PackOp)
        assert pack is not None
        row, column = (self.blocking.order[role] for role in roles)
        # The tiles are in the order of their loops.
        row_dim, column_dim = pack.inner_dims_pos if row < column else reversed(pack.inner_dims_pos)
        outer_perm = list(pack.outer_order)
        if (row_dim > column_dim) != outer:
            outer_perm[-2:] = reversed(outer_perm[-2:])
        transpose_pack(pack, op, outer_perm, (1, 0) if (row > column) != inner else (0, 1), rewriter)
