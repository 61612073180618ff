"""The linalg dialect: loop nests over whole tensors and buffers, described by maps and a scalar body."""

from pyopt.define.registry import OPS
from pyopt.dialects.linalg.attributes import PARALLEL, REDUCTION, SIGNED, UNSIGNED
from pyopt.dialects.linalg.composites import (
    SoftmaxOp,
    WinogradFilterTransformOp,
    WinogradInputTransformOp,
    WinogradOp,
    WinogradOutputTransformOp,
)
from pyopt.dialects.linalg.contractions import Contraction, Product, match_contraction, match_product
from pyopt.dialects.linalg.elementwise import CopyOp, ElementwiseOp, FunctionOp
from pyopt.dialects.linalg.generic import BodyBuilder, GenericOp, make_body
from pyopt.dialects.linalg.matmuls import BatchMatmulOp, BatchReduceMatmulOp, ContractOp, MatmulOp
from pyopt.dialects.linalg.named import FillOp, NamedOp
from pyopt.dialects.linalg.operands import MemRefLike, container, element_of, is_buffer, shape_of, size_of
from pyopt.dialects.linalg.packing import PackOp, Relayout, UnPackOp, packed_shape
from pyopt.dialects.linalg.primitives import BroadcastOp, MapOp, ReduceOp, TransposeOp
from pyopt.dialects.linalg.structured import IndexOp, StructuredOp, YieldOp, tensor_types
from pyopt.dialects.linalg.view_types import VIEW_OPS
from pyopt.support.loading import LazyModule

__all__ = [
    "PARALLEL",
    "REDUCTION",
    "SIGNED",
    "UNSIGNED",
    "BatchMatmulOp",
    "BatchReduceMatmulOp",
    "BodyBuilder",
    "BroadcastOp",
    "ContractOp",
    "Contraction",
    "CopyOp",
    "ElementwiseOp",
    "FillOp",
    "FunctionOp",
    "GenericOp",
    "IndexOp",
    "MapOp",
    "MatmulOp",
    "MemRefLike",
    "NamedOp",
    "PackOp",
    "Product",
    "ReduceOp",
    "Relayout",
    "SoftmaxOp",
    "StructuredOp",
    "TransposeOp",
    "UnPackOp",
    "WinogradFilterTransformOp",
    "WinogradInputTransformOp",
    "WinogradOp",
    "WinogradOutputTransformOp",
    "YieldOp",
    "container",
    "declare_all_ops",
    "declare_op",
    "element_of",
    "is_buffer",
    "make_body",
    "match_contraction",
    "match_product",
    "packed_shape",
    "shape_of",
    "size_of",
    "tensor_types",
]

_VIEWS, _TABLE = (LazyModule(f"{__name__}.{name}", __name__) for name in ("views", "table"))


def declare_op(name: str) -> None:
    if name in VIEW_OPS:
        _VIEWS.load()
    elif name not in OPS:
        _TABLE.load().declare_op(name)


def declare_all_ops() -> None:
    _VIEWS.load()
    _TABLE.load().declare_all_ops()


def __getattr__(name: str) -> type[NamedOp]:
    """The classes of the ops in `table.py`, such as `AddOp` and `Conv2DNhwcHwcfOp`."""
    kind: type[NamedOp] | None = _TABLE.load().class_named(name) if name.endswith("Op") else None
    if kind is None:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    globals()[name] = kind
    return kind
