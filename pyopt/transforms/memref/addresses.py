"""Moves the address arithmetic of an access into a subview, where it can be hoisted and shared.

This undoes `-fold-memref-alias-ops`.
"""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import affine, arith, memref
from pyopt.dialects.common.mixed import known, simplified
from pyopt.dialects.common.shaped.slices import Box
from pyopt.ir import MemRefType, Mixed
from pyopt.ir.affine import Symbol
from pyopt.rewrite import Rewriter, pattern
from pyopt.transforms.memref.accesses import SCALAR, TRANSFERS, Access, Transfer, accessed, set_place, statement


@pattern(*SCALAR, *TRANSFERS)
def extract_address(op: Access, rewriter: Rewriter) -> bool:
    """load(m, i, j) -> load(subview(m, [i, j]), 0, 0)"""
    source, offsets = accessed(op), [simplified(index) for index in op.indices]
    type, ones = source.type, [1] * len(offsets)
    if not isinstance(type, MemRefType) or not memref.is_strided(type) or all(offset == 0 for offset in offsets):
        return False
    if any((known(offset) or 0) < 0 for offset in offsets) or Box(offsets, ones, ones).overrun(type.shape):
        return False
    rewriter.move_to(statement(op))
    sizes: Sequence[Mixed] = ones
    if isinstance(op, Transfer):  # The view ends where its source does, since that decides what is padding.
        whole = rewriter.insert(memref.ExtractStridedMetadataOp(source)).known_box.sizes
        sizes = [affine.composed_apply(rewriter, Symbol(0) - Symbol(1), pair) for pair in zip(whole, offsets)]
    view = rewriter(memref.SubViewOp.build(source, offsets, sizes, ones))
    set_place(op, view, [arith.constant(rewriter, 0)] * len(offsets))
    return True
