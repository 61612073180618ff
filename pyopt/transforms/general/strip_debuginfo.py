"""Forgets where in the source each op and block argument came from."""

from __future__ import annotations

from pyopt.ir import UNKNOWN, BlockArgument, Operation
from pyopt.passes.base import Pass


class StripDebugInfo(Pass, name="strip-debuginfo"):
    """Forget the location of every op and block argument."""

    def run(self, op: Operation) -> None:
        for inner in op.walk():
            inner.loc = UNKNOWN
            for arg in (arg for region in inner.regions for block in region.blocks for arg in block.args):
                assert isinstance(arg, BlockArgument)
                arg.origin = UNKNOWN
