"""The ops that torch-mlir gets. Most also have a decomposition, which leaves it only their plain cases."""

from collections.abc import Sequence
from typing import Any

from torch import Tensor
from torch.utils._python_dispatch import _pop_mode_temporarily
from torch.utils._pytree import tree_leaves

from pyopt.frontends.pytorch.decompositions.table import aten
from pyopt.frontends.pytorch.refusal import Unsupported
from pyopt.frontends.pytorch.scalar_ops import SCALAR_OPS


def named_ops(names: str) -> list[Any]:
    """`add.Tensor` is an overload, and `abs` the default one."""
    return [getattr(getattr(aten, op), kind or "default") for op, _, kind in (n.partition(".") for n in names.split())]


FLOAT_FUNCTIONS = named_ops(
    "acos acosh asin asinh atan atanh cos cosh erf exp expm1 log log10 log1p log2 rsqrt sigmoid sin sinh sqrt tan tanh"
)
COMPARISONS = named_ops("eq.Tensor ne.Tensor lt.Tensor le.Tensor gt.Tensor ge.Tensor")
_ON_ANY_TYPE = named_ops(
    "alias view permute transpose.int expand unsqueeze squeeze.dim slice.Tensor select.int cat clone lift_fresh_copy "
    "view_as_complex view_as_real"
)
_ON_REAL_NUMBERS = named_ops(
    "full arange.start_step _to_copy flip slice_scatter constant_pad_nd "
    "add.Tensor sub.Tensor mul.Tensor div.Tensor neg abs ceil floor round "
    "atan2 relu gelu where.self "
    "bitwise_and.Tensor bitwise_or.Tensor bitwise_xor.Tensor bitwise_not "
    "sum.dim_IntList prod.dim_int amax amin all.dim any.dim sort _softmax "
    "mm bmm convolution max_pool2d max_pool3d avg_pool2d avg_pool3d "
    "index_select gather embedding"
)
_QUESTIONS = named_ops("sym_size.int sym_numel")

PRIMITIVES = {*FLOAT_FUNCTIONS, *COMPARISONS, *_ON_ANY_TYPE, *_ON_REAL_NUMBERS, *_QUESTIONS, *SCALAR_OPS}


def require_primitive(op: Any, arguments: Sequence[Any]) -> None:
    if op not in PRIMITIVES:
        raise Unsupported(f"{op.overloadpacket} has no lowering")
    if op not in _ON_ANY_TYPE and any(isinstance(x, Tensor) and x.is_complex() for x in tree_leaves(arguments)):
        raise Unsupported(f"{op.overloadpacket} has no lowering for complex numbers")


def emit(op: Any, *arguments: Any, **named: Any) -> Any:
    """Records a primitive as it is, where a call would decompose it."""
    require_primitive(op, arguments)
    with _pop_mode_temporarily():
        return op(*arguments, **named)
