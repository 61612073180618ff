"""Moves ops between linalg's three forms: named ops, the category op `linalg.elementwise`, and `linalg.generic`."""

from __future__ import annotations

from pyopt.dialects.linalg import ElementwiseOp, StructuredOp
from pyopt.dialects.linalg.table import FUNCTIONS
from pyopt.ir import Operation
from pyopt.passes.base import Option, UsageError, warn_unused
from pyopt.passes.greedy import GreedyPass
from pyopt.rewrite import Rewriter, pattern
from pyopt.transforms.linalg.generalize import generalize, named_to_generic
from pyopt.transforms.linalg.specialize import generic_to_named


@pattern(StructuredOp)
def named_to_elementwise(op: StructuredOp, rewriter: Rewriter) -> bool:
    """linalg.add -> linalg.elementwise kind=add, and likewise for the other pointwise functions"""
    kind = FUNCTIONS.get(op.name.removeprefix("linalg."))
    if kind is None:
        return False
    return rewriter.replace(op, ElementwiseOp(op.inputs, op.outputs, kind=kind, indexing_maps=op.indexing_maps))


@pattern(ElementwiseOp)
def elementwise_to_generic(op: ElementwiseOp, rewriter: Rewriter) -> bool:
    generalize(op, rewriter)
    return True


class MorphOps(GreedyPass, name="linalg-morph-ops"):
    """Turn linalg ops of one form into another."""

    named_to_category = Option(False, "Such as linalg.add to linalg.elementwise")
    category_to_generic = Option(False, "linalg.elementwise to linalg.generic")
    named_to_generic = Option(False, "Every named op to linalg.generic")
    generic_to_named = Option(False, "linalg.generic to a named op that computes the same")

    def run(self, op: Operation) -> None:
        if self.generic_to_named and (self.named_to_generic or (self.named_to_category and self.category_to_generic)):
            raise UsageError(f"-{self.name} would go in circles, to generic ops and back")
        choices = [
            (self.named_to_category, named_to_elementwise),
            (self.category_to_generic, elementwise_to_generic),
            (self.named_to_generic, named_to_generic),
            (self.generic_to_named, generic_to_named),
        ]
        if not (chosen := [rule for is_on, rule in choices if is_on]):
            warn_unused(f"-{self.name} morphs nothing without an option, such as named-to-generic")
        self.rewrite(op, chosen)
