"""What it takes to reduce in parts: how each output gathers its terms, and how two parts are merged."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from pyopt.dialects import linalg
from pyopt.ir import Builder, Value, VectorType
from pyopt.transforms.linalg.refusal import refuse
from pyopt.transforms.loops.reductions import Reduction, match_reduction


def output_reductions(op: linalg.StructuredOp, loops: Collection[int]) -> list[Reduction]:
    """One for each output. Refuses unless the terms along these loops may be gathered in any order."""
    if not op.results:
        raise refuse(op, "only a reduction on tensors can be done in parts")
    found = []
    for at, (old, new, map) in enumerate(zip(op.body.args[len(op.inputs) :], op.yielded, op.output_maps)):
        if not set(loops) <= set(map.unused_dims):
            raise refuse(op, f"output #{at} is indexed by a loop that is to be reduced in parts")
        reduction = match_reduction(old, new)
        if reduction is None or isinstance(old.type, VectorType):
            raise refuse(op, f"output #{at} is no plain reduction of scalars, so it has no identity to start from")
        found.append(reduction)
    return found


def allow_any_order(reductions: Sequence[Reduction]) -> None:
    for reduction in reductions:
        reduction.forget_overflow()


def merging_body(reduction: Reduction) -> linalg.BodyBuilder:
    """Takes a partial result into the whole one."""

    def merge(builder: Builder, args: Sequence[Value]) -> Value:
        combiner = builder.clone(reduction.combiner)
        combiner.set_operands(args)
        return combiner.result

    return merge
