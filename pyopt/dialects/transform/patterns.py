"""Ops that run patterns and passes, and the ops that name sets of patterns."""

from __future__ import annotations

from pyopt.define import (
    BOOL_ATTR,
    DICT_ATTR,
    I64_ATTR,
    STRING_ATTR,
    AnyRegion,
    Flag,
    IntEnum,
    Op,
    Operand,
    Operands,
    Property,
)
from pyopt.dialects.transform.base import SIGNATURE, Replacing, TransformOp, parameter_position
from pyopt.dialects.transform.types import OPS, PARAMS
from pyopt.ir import DictAttr, i32


class Applying(TransformOp):
    """Simplifies what is inside each target."""

    target = Operand(OPS)

    format = "`to` $target attr-dict `:` type($target)"


class ApplyCommonSubexpressionEliminationOp(Applying, name="transform.apply_cse"):
    """Eliminates common subexpressions."""


class ApplyDeadCodeEliminationOp(Applying, name="transform.apply_dce"):
    """Erases dead ops."""


class ApplyLoopInvariantCodeMotionOp(Applying, name="transform.apply_licm"):
    """Moves what does not change out of each target loop."""


class ApplyPatternsOp(Applying, name="transform.apply_patterns"):
    """Applies the sets of patterns in its region, with folding, until nothing changes."""

    apply_cse = Flag()
    max_iterations = Property(I64_ATTR, default=-1)
    max_num_rewrites = Property(I64_ATTR, default=-1)
    patterns = AnyRegion(max_blocks=1)

    format = "`to` $target $patterns attr-dict `:` type($target)"
    needs_terminators = False
    has_graph_regions = True

    def verify(self) -> None:
        for op in self.patterns.walk():
            if not isinstance(op, PatternsOp):
                raise self.error("expected children ops to name sets of patterns").note("this one does not", op.loc)


class ApplyRegisteredPassOp(Replacing, name="transform.apply_registered_pass"):
    """Runs a pass on each target."""

    pass_name = Property(STRING_ATTR)
    options = Property(DICT_ATTR, default=DictAttr(()))
    dynamic_options = Operands(PARAMS)

    format = (
        "$pass_name (`with` `options` `=` custom<TransformPassOptions>($options, $dynamic_options)^)? "
        f"`to` $target {SIGNATURE}"
    )

    def verify(self) -> None:
        positions = [at for _, value in self.options.entries if (at := parameter_position(value)) is not None]
        if sorted(positions) != list(range(len(self.dynamic_options))):
            raise self.error("expects each dynamic option to be referred to once in the options")


class PatternsOp(Op):
    """Names a set of patterns."""

    format = "attr-dict"


_STRATEGY = "(`lowering_strategy` `=` $lowering_strategy^)?"
_RANK = "(`max_transfer_rank` `=` $max_transfer_rank^)?"


class ApplyLowerContractionPatternsOp(PatternsOp, name="transform.apply_patterns.vector.lower_contraction"):
    """Lowers `vector.contract`."""

    lowering_strategy = Property(
        IntEnum(["dot", "llvmintr", "outerproduct", "parallelarith"], i32), default="outerproduct"
    )

    format = f"{_STRATEGY} attr-dict"


class ApplyLowerMultiReductionPatternsOp(PatternsOp, name="transform.apply_patterns.vector.lower_multi_reduction"):
    """Lowers `vector.multi_reduction`."""

    lowering_strategy = Property(IntEnum(["innerparallel", "innerreduction"], i32), default="innerparallel")

    format = f"{_STRATEGY} attr-dict"


class ApplyLowerTransposePatternsOp(PatternsOp, name="transform.apply_patterns.vector.lower_transpose"):
    """Lowers `vector.transpose`."""

    lowering_strategy = Property(
        IntEnum(["eltwise", "llvmintr", "shuffle_1d", "shuffle_16x16"], i32), default="eltwise"
    )
    avx2_lowering_strategy = Property(BOOL_ATTR, default=False)

    format = f"{_STRATEGY} (`avx2_lowering_strategy` `=` $avx2_lowering_strategy^)? attr-dict"


class ApplyLowerTransferPatternsOp(PatternsOp, name="transform.apply_patterns.vector.lower_transfer"):
    """Turns transfers of low rank into loads and stores."""

    max_transfer_rank = Property(I64_ATTR, default=1)

    format = f"{_RANK} attr-dict"


class ApplyTransferToScfPatternsOp(PatternsOp, name="transform.apply_patterns.vector.transfer_to_scf"):
    """Turns transfers of high rank into loops over smaller ones."""

    max_transfer_rank = Property(I64_ATTR, default=1)
    full_unroll = Property(BOOL_ATTR, default=False)

    format = f"{_RANK} (`full_unroll` `=` $full_unroll^)? attr-dict"


PLAIN_PATTERN_SETS = {
    "canonicalization": "The patterns of `-canonicalize`.",
    "linalg.erase_unnecessary_inputs": "Drops the inputs that a generic does not read.",
    "linalg.tiling_canonicalization": "The canonicalizations that tidy up after tiling.",
    "scf.for_loop_canonicalization": "The patterns of `-scf-for-loop-canonicalization`.",
    "tensor.bubble_up_extract_slice": "Moves slices in front of reshapes.",
    "tensor.fold_tensor_subset_ops_into_vector_transfers": "Makes transfers skip the slices that they go through.",
    "tensor.merge_consecutive_insert_extract_slice": "Makes one slice of a slice of a slice.",
    "vector.fold_arith_extension": "Lets `vector.contract` widen its factors itself.",
    "vector.interleave_to_shuffle": "Turns `vector.interleave` into `vector.shuffle`.",
    "vector.lower_bitcast": "Unrolls `vector.bitcast` to rows.",
    "vector.lower_broadcast": "Lowers `vector.broadcast`.",
    "vector.lower_create_mask": "Unrolls the making of masks to rows.",
    "vector.lower_gather": "Lowers `vector.gather`.",
    "vector.lower_interleave": "Unrolls `vector.interleave` and `vector.deinterleave` to rows.",
    "vector.lower_masked_transfers": "Makes the `vector.mask` around a transfer an operand of it.",
    "vector.lower_masks": "Unrolls the making of masks to rows.",
    "vector.lower_outerproduct": "Lowers `vector.outerproduct`.",
    "vector.lower_scan": "Lowers `vector.scan`.",
    "vector.lower_shape_cast": "Lowers `vector.shape_cast`.",
    "vector.reduction_to_contract": "Makes `vector.contract` of a sum of products.",
    "vector.sink_ops": "Moves broadcasts and transposes after elementwise ops.",
    "vector.transfer_permutation_patterns": "Takes transposes and broadcasts out of the maps of transfers.",
    "vector.unroll_from_elements": "Unrolls `vector.from_elements` to rows.",
    "vector.unroll_to_elements": "Unrolls `vector.to_elements` to rows.",
}
"""The sets that take no options, by what follows `transform.apply_patterns.`."""

for _name, _summary in PLAIN_PATTERN_SETS.items():
    _class_name = "Apply" + "".join(map(str.title, _name.replace(".", "_").split("_"))) + "PatternsOp"
    type(_class_name, (PatternsOp,), {"__doc__": _summary}, name=f"transform.apply_patterns.{_name}")
