"""Ops that rewrite memrefs."""

from __future__ import annotations

from pyopt.define import I64_ATTR, Flag, Int, Operand, OptionalProperty, Property, Result
from pyopt.dialects.transform.base import SIGNATURE, Replacing, Rewriting, TransformOp
from pyopt.dialects.transform.patterns import PatternsOp, declare_pattern_sets
from pyopt.dialects.transform.types import OPS
from pyopt.ir import i64


class MemRefEraseDeadAllocAndStoresOp(TransformOp, name="transform.memref.erase_dead_alloc_and_stores"):
    """Forwards vector transfers inside each target, and erases the writes and buffers that nothing reads."""

    target = Operand(OPS)

    format = f"$target {SIGNATURE}"


class MemRefAllocaToGlobalOp(Rewriting, name="transform.memref.alloca_to_global"):
    """Replaces each `memref.alloca` by a new global, which all its runs share."""

    get_global = Result(OPS)
    global_ = Result(OPS)

    format = f"$target {SIGNATURE}"

    def result_names(self) -> list[str]:
        return ["getGlobal", "global"]


class MemRefMultiBufferOp(Replacing, name="transform.memref.multibuffer"):
    """Makes each `memref.alloc` hold `factor` copies, which the trips of the loop that uses it take in turn."""

    factor = Property(Int(i64, 1))
    skip_analysis = Flag()


class ApplyAllocToAllocaOp(PatternsOp, name="transform.apply_patterns.memref.alloc_to_alloca"):
    """Puts on the stack each buffer that its own block frees, if it has fewer bytes than any `size_limit`."""

    size_limit = OptionalProperty(I64_ATTR)

    format = "(`size_limit` `(` $size_limit^ `)`)? attr-dict"


declare_pattern_sets(
    {
        "memref.expand_ops": "The patterns of `-memref-expand`.",
        "memref.expand_strided_metadata": "The patterns of `-expand-strided-metadata`.",
        "memref.extract_address_computations": "Moves the indices of loads, stores and transfers into subviews.",
        "memref.fold_memref_alias_ops": "The patterns of `-fold-memref-alias-ops`.",
        "memref.resolve_ranked_shaped_type_result_dims": "Computes each dim of a result from its op's operands.",
    }
)
