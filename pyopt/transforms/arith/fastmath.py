"""Takes back the liberties that fast-math flags give."""

from __future__ import annotations

from pyopt.define import FlagsAttr
from pyopt.ir import Operation

_KEYS = ("fastmath", "fastmathFlags")


def drop_fastmath(root: Operation) -> None:
    """How far LLVM uses a flag depends on the -O level, and on the code around the op."""
    for op in root.walk():
        for key in _KEYS:
            if isinstance(flags := op.attrs.get(key), FlagsAttr):
                op.attrs[key] = type(flags)(frozenset())
