"""The order of the tuning passes. `-convert-to-llvm` runs one half before bufferization, and one after."""

from __future__ import annotations

from pyopt.dialects import linalg
from pyopt.ir import UNIT, Operation
from pyopt.passes import Pass
from pyopt.passes.base import TuningPass
from pyopt.schedule.contractions.plan import PLAN
from pyopt.schedule.kernels import EPILOGUE, MAIN, PROLOGUE, WINDOW
from pyopt.schedule.overlap import FROM_TENSORS
from pyopt.transforms.arith.fastmath import drop_fastmath


def _run_steps(outer: Pass, op: Operation, steps: str) -> None:
    outer.run_pipeline(op, ",".join(f"schedule-{step}" for step in steps.split()))


def _forget_plans(root: Operation) -> None:
    """IR that was kept from halfway through is scheduled afresh. Its marks would mislead the steps that it has had."""
    for op in root.walk():
        for mark in (MAIN, PROLOGUE, EPILOGUE, WINDOW, PLAN) if op.attrs else ():
            op.attrs.pop(mark, None)


class ScheduleTensors(TuningPass, name="schedule-tensors"):
    """Fuse linalg ops on tensors, and choose where their results go, as -O2 and -O3 do."""

    def run(self, op: Operation) -> None:
        if any(each.dialect == "linalg" and each.results and each.regions for each in op.walk()):
            self.run_pipeline(op, "linalg-generalize")
            _run_steps(self, op, "resolve-sizes trim-results split-zero-points fold-constants move-biases fold-scales")
            _run_steps(self, op, "fuse-producers choose-layouts split-phases own-inits fold-reshapes defer-views")
            _run_steps(self, op, "reuse-maxima bound-exponents recompute invert-sums tile-products fuse-rows")
            _run_steps(self, op, "tile-strips update-in-place pad-planes pad-in-place")
            for each in op.find(linalg.StructuredOp):
                if each.results:
                    each.attrs[FROM_TENSORS] = UNIT


class ScheduleBuffers(TuningPass, name="schedule-buffers"):
    """Tile, pack and vectorize linalg ops on buffers for the target, as -O2 and -O3 do."""

    def run(self, op: Operation) -> None:
        if any(each.dialect == "linalg" for each in op.walk()):
            if self.settings.exact_floats:
                drop_fastmath(op)
            _forget_plans(op)
            _run_steps(self, op, "select-kernels enclose-kernels winograd plan-windows")
            _run_steps(self, op, "simplify-views plan-contractions distribute")
            _run_steps(self, op, "tile-contractions pack-contractions hoist-packing outline-kernels")
            _run_steps(self, op, "vectorize-contractions vectorize-windows vectorize-loops hoist-scratch")
            _run_steps(self, op, "share-arena")
            self.run_pipeline(op, "cse")
