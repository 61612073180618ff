"""The ops around which no cast may be put."""

from __future__ import annotations

from pyopt.dialects.linalg.contractions import match_product
from pyopt.dialects.linalg.named import NamedOp
from pyopt.ir import Operation


def is_in_named_contraction(op: Operation) -> bool:
    """The body of an op such as `linalg.matmul` must stay one product and one sum."""
    return isinstance(op.parent_op, NamedOp) and match_product(op.block) is not None
