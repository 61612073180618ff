"""Takes the whole vector dialect down to ops on single rows, each of which is an instruction or two for LLVM."""

from __future__ import annotations

from collections.abc import Iterable

from pyopt.ir import Operation
from pyopt.ir.effects import is_dead
from pyopt.passes.base import Pass
from pyopt.passes.target import Target
from pyopt.rewrite import Pattern, Rewriter, apply_once
from pyopt.rewrite.constants import hoist_constants
from pyopt.transforms.vector import (
    accesses,
    broadcast,
    contract_kernels,
    mask,
    mask_creation,
    multi_reduction,
    outerproduct,
    parts,
    printing,
    scan,
    shape_cast,
    slices,
    to_scf,
    transfer_permutation,
    transfer_to_loads,
    transpose,
    unroll,
)
from pyopt.transforms.vector.limits import refuse_large_vectors
from pyopt.transforms.vector.scalable import fix_vscale, uses_scalable_vectors

TO_ROWS = [
    *mask.LOWER_MASKED_TRANSFERS,
    mask.empty_mask,
    *mask_creation.LOWER_MASKS,
    mask_creation.create_mask_of_constants,
    mask_creation.select_mask_or_nothing,
    transfer_permutation.rows_along_memory,
    to_scf.transfer_by_masked_rows,
    transfer_to_loads.row_to_load_or_store,
    transfer_to_loads.transfer_of_one_vector_element,
    to_scf.strided_row_to_loop,
    *accesses.LOWER_ACCESSES,
    *unroll.LOWER_GATHER,
    unroll.unroll_scatter,
    *outerproduct.LOWER_OUTERPRODUCT,
    multi_reduction.unroll_multi_reduction,
    multi_reduction.unmask_reduction,
    *scan.LOWER_SCAN,
    scan.scan_of_scalable_row,
    *broadcast.LOWER_BROADCAST,
    broadcast.repeat_one_row,
    *shape_cast.LOWER_SHAPE_CAST,
    shape_cast.shape_cast_by_shuffles,
    *slices.LOWER_STRIDED_SLICES,
    slices.unroll_shuffle,
    slices.interleave_to_shuffle,
    slices.deinterleave_to_shuffles,
    *unroll.UNROLL_ELEMENTWISE,
    *unroll.LOWER_BITCAST,
    *unroll.LOWER_INTERLEAVE,
    *unroll.UNROLL_FROM_ELEMENTS,
    unroll.to_elements_by_extracts,
    parts.simplify_extract,
    parts.simplify_insert,
    printing.print_from_memory,
    printing.print_by_extracts,
]


def lower_to_rows(root: Operation, contractions: Iterable[Pattern], transposes: str = "planes") -> None:
    """Visits each op once, in order, so an op finds its operands already in rows."""
    apply_once(root, [*contractions, *transpose.lower_transpose(transposes), *TO_ROWS, parts.Forwarder().pattern])
    for op in reversed(root.walk(children_first=True)):
        if op.dialect in ("vector", "arith", "ub", "memref") and op.parent and is_dead(op):
            op.erase()
    hoist_constants(root.walk()[1:], Rewriter())


class LowerVectors(Pass, name="lower-vectors"):
    """Lower all of the vector dialect on memrefs to the 1-D ops that -convert-vector-to-llvm has instructions for."""

    reads_target = True

    def run(self, op: Operation) -> None:
        refuse_large_vectors(op)
        settings = self.settings
        if uses_scalable_vectors(op) and not Target.of(settings).has_scalable_vectors:
            fix_vscale(op, settings.vscale or 1)
        fused = settings.optimization > 0 and not settings.exact_floats
        lower_to_rows(op, contract_kernels.lower_contraction_for_kernels(fused))
