"""Repeats a pipeline."""

from __future__ import annotations

from pyopt.ir import Operation
from pyopt.passes.base import Option, Pass
from pyopt.transforms.general.equivalence import structure_key


class CompositeFixedPoint(Pass, name="composite-fixed-point-pass"):
    """Run a pipeline again and again, until it changes nothing."""

    name_ = Option("CompositeFixedPointPass", "What to call it in the warning")
    pipeline = Option("", "The passes, as in -pass-pipeline")
    max_iterations = Option(10, "The most repeats after the first run", least=0)

    def run(self, op: Operation) -> None:
        before = structure_key(op)
        for _ in range(self.max_iterations + 1):
            self.run_pipeline(op, self.pipeline)
            if (after := structure_key(op)) == before:
                return
            before = after
        self.warn(op, f'composite pass "{self.name_}" didn\'t converge in {self.max_iterations} iterations')
