"""Ops that run patterns and passes, and the ops that name sets of patterns."""

from __future__ import annotations

from collections.abc import Mapping

from pyopt.define import (
    DICT_ATTR,
    I64_ATTR,
    STRING_ATTR,
    AnyRegion,
    Flag,
    Op,
    Operand,
    Operands,
    Property,
)
from pyopt.dialects.transform.base import SIGNATURE, Replacing, TransformOp, parameter_position
from pyopt.dialects.transform.types import OPS, PARAMS
from pyopt.ir import DictAttr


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


def declare_pattern_sets(summaries: Mapping[str, str]) -> None:
    """Declares an op for each set that takes no options."""
    for name, summary in summaries.items():
        class_name = "Apply" + "".join(map(str.title, name.replace(".", "_").split("_"))) + "PatternsOp"
        type(class_name, (PatternsOp,), {"__doc__": summary}, name=f"transform.apply_patterns.{name}")


declare_pattern_sets(
    {
        "canonicalization": "The patterns of `-canonicalize`.",
        "scf.for_loop_canonicalization": "The patterns of `-scf-for-loop-canonicalization`.",
    }
)
