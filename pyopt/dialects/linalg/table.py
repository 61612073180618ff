"""The table of named ops. A row becomes a class when its op is first named."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

from pyopt.define import Kind, OptionalProperty, registry
from pyopt.dialects.linalg.attributes import UnaryFnAttr, arity
from pyopt.dialects.linalg.bodies import ScalarBody, multiply_add, pooling, quantized_multiply_add, random_between
from pyopt.dialects.linalg.contractions import match_product
from pyopt.dialects.linalg.elementwise import FunctionOp
from pyopt.dialects.linalg.generic import MAPS
from pyopt.dialects.linalg.named import MEMOIZED_MAPS, NamedOp
from pyopt.dialects.linalg.scalars import ScalarBuilder
from pyopt.dialects.linalg.subscripts import Subscripts
from pyopt.ir import AffineMap, Attribute, DenseElements, TensorType, Value, i64


class Row(NamedTuple):
    summary: str
    subscripts: Subscripts
    body: ScalarBody
    has_strides: bool = False


def _product(loops: str, operands: str) -> Row:
    return Row("Adds a product to the output", Subscripts(loops, operands), multiply_add)


def _convolution(loops: str, operands: str, has_strides: bool = True) -> Row:
    return Row("Adds a convolution to the output", Subscripts(loops, operands), multiply_add, has_strides)


def _pooling(loops: str, layout: str, function: str) -> Row:
    subscripts = Subscripts(loops, f"{layout},{''.join(filter(str.isupper, loops))}->{layout}")
    return Row(f"Combines each window into the output with `{function}`", subscripts, pooling(function), True)


def _quantized(row: Row) -> Row:
    """The same, with the inputs' zero points as two more scalar inputs."""
    subscripts = Subscripts(row.subscripts.loops, row.subscripts.operands.replace("->", ",,->"))
    return Row(f"{row.summary}, less the inputs' zero points", subscripts, quantized_multiply_add, row.has_strides)


ROWS = {
    "dot": _product("k", "k,k->"),
    "matvec": _product("mk", "mk,k->m"),
    "vecmat": _product("nk", "k,kn->n"),
    "batch_matvec": _product("bmk", "bmk,bk->bm"),
    "batch_vecmat": _product("bnk", "bk,bkn->bn"),
    "mmt4d": _product("mnkijl", "mkil,nkjl->mnij"),
    "batch_mmt4d": _product("bmnkijl", "bmkil,bnkjl->bmnij"),
    "quantized_matmul": _quantized(_product("mnk", "mk,kn->mn")),
    "quantized_batch_matmul": _quantized(_product("bmnk", "bmk,bkn->bmn")),
    "conv_1d": _convolution("wW", "w,W->w", has_strides=False),
    "conv_2d": _convolution("hwHW", "hw,HW->hw", has_strides=False),
    "conv_3d": _convolution("dhwDHW", "dhw,DHW->dhw", has_strides=False),
    "conv_1d_nwc_wcf": _convolution("nwfWc", "nwc,Wcf->nwf"),
    "conv_1d_ncw_fcw": _convolution("nfwcW", "ncw,fcW->nfw"),
    "conv_2d_nhwc_hwcf": _convolution("nhwfHWc", "nhwc,HWcf->nhwf"),
    "conv_2d_nhwc_fhwc": _convolution("nhwfHWc", "nhwc,fHWc->nhwf"),
    "conv_2d_nchw_fchw": _convolution("nfhwcHW", "nchw,fcHW->nfhw"),
    "conv_2d_ngchw_fgchw": _convolution("ngfhwcHW", "ngchw,fgcHW->ngfhw"),
    "conv_2d_ngchw_gfchw": _convolution("ngfhwcHW", "ngchw,gfcHW->ngfhw"),
    "conv_2d_nhwgc_gfhwc": _convolution("nhwgfHWc", "nhwgc,gfHWc->nhwgf"),
    "conv_3d_ndhwc_dhwcf": _convolution("ndhwfDHWc", "ndhwc,DHWcf->ndhwf"),
    "conv_3d_ncdhw_fcdhw": _convolution("nfdhwcDHW", "ncdhw,fcDHW->nfdhw"),
    "depthwise_conv_1d_nwc_wc": _convolution("nwcW", "nwc,Wc->nwc"),
    "depthwise_conv_1d_ncw_cw": _convolution("nwcW", "ncw,cW->ncw"),
    "depthwise_conv_1d_nwc_wcm": _convolution("nwcmW", "nwc,Wcm->nwcm"),
    "depthwise_conv_2d_nhwc_hwc": _convolution("nhwcHW", "nhwc,HWc->nhwc"),
    "depthwise_conv_2d_nchw_chw": _convolution("nhwcHW", "nchw,cHW->nchw"),
    "depthwise_conv_2d_nhwc_hwcm": _convolution("nhwcmHW", "nhwc,HWcm->nhwcm"),
    "depthwise_conv_3d_ndhwc_dhwc": _convolution("ndhwDHWc", "ndhwc,DHWc->ndhwc"),
    "depthwise_conv_3d_ncdhw_cdhw": _convolution("ndhwDHWc", "ncdhw,cDHW->ncdhw"),
    "depthwise_conv_3d_ndhwc_dhwcm": _convolution("ndhwmDHWc", "ndhwc,DHWcm->ndhwcm"),
    "fill_rng_2d": Row(
        "Fills a matrix with pseudo-random numbers from a minimum, a maximum and a seed",
        Subscripts("mn", ",,->mn"),
        random_between,
    ),
}

_QUANTIZED = (
    "conv_2d_nhwc_hwcf", "conv_2d_nhwc_fhwc", "conv_2d_nchw_fchw", "conv_2d_ngchw_gfchw", "conv_2d_nhwgc_gfhwc",
    "conv_3d_ndhwc_dhwcf", "depthwise_conv_2d_nhwc_hwc", "depthwise_conv_2d_nhwc_hwcm",
)  # fmt: skip
ROWS |= {f"{name}_q": _quantized(ROWS[name]) for name in _QUANTIZED}

_FUNCTION_OF = {"sum": "add", "max": "max_signed", "min": "min_signed"}
_POOLINGS = {
    "nwc": ("nwcW", "sum max min max_unsigned min_unsigned"),
    "ncw": ("ncwW", "sum max"),
    "nhwc": ("nhwcHW", "sum max min max_unsigned min_unsigned"),
    "nchw": ("nchwHW", "sum max"),
    "ndhwc": ("ndhwcDHW", "sum max min"),
}
ROWS |= {
    f"pooling_{layout}_{kind}": _pooling(loops, layout, _FUNCTION_OF.get(kind, kind))
    for layout, (loops, kinds) in _POOLINGS.items()
    for kind in kinds.split()
}

FUNCTIONS = {
    name: _FUNCTION_OF.get(name, name)
    for name in (*UnaryFnAttr.cases, "add", "sub", "mul", "div", "div_unsigned", "max", "min", "powf", "select")
}
"""The pointwise ops, and the scalar function of each."""


class _Steps(Kind[tuple[int, ...]]):
    """Strides or dilations: one for each direction in which a window slides."""

    def __init__(self, count: int) -> None:
        self.count, self.description = count, f"64-bit signless int elements attribute of shape [{count}]"

    def accepts(self, attr: Attribute) -> bool:
        return isinstance(attr, DenseElements) and attr.type.shape == (self.count,) and attr.type.element is i64

    def unwrap(self, attr: DenseElements) -> tuple[int, ...]:
        return tuple(attr.integers())

    def wrap(self, value: Sequence[int]) -> Attribute:
        return DenseElements.of_raw(TensorType((self.count,), i64), value)


class TableOp(NamedOp):
    """The one implementation of every op in `ROWS`."""

    row: ClassVar[Row]
    strides: tuple[int, ...] | None = None
    dilations: tuple[int, ...] | None = None

    @property
    def indexing_maps(self) -> Sequence[AffineMap]:
        return self.row.subscripts.maps(self.strides or (), self.dilations or ())

    @property
    def iterator_types(self) -> Sequence[str]:
        return self.row.subscripts.iterators()

    def compute(self, scalars: ScalarBuilder, args: Sequence[Value]) -> Value:
        return self.row.body(scalars, args)

    def verify_form(self) -> None:
        super().verify_form()
        self.attrs[MEMOIZED_MAPS] = MAPS.wrap(self.indexing_maps)

    def verify_regions(self) -> None:
        is_contraction = self.row.body is multiply_add and not self.row.subscripts.windows
        if is_contraction and match_product(self.body) is None:
            raise self.error("expected add/mul op in the body")


def class_name(name: str) -> str:
    """`conv_2d_nhwc_hwcf` -> `Conv2DNhwcHwcfOp`"""
    words = "".join(word.capitalize() for word in name.split("_"))
    return re.sub(r"(?<=\d)d|(?<=Neg)f|(?<=Pow)f", lambda letter: letter[0].upper(), words) + "Op"


def declare_op(name: str) -> type[NamedOp] | None:
    """The class of an op in the tables, by its full name."""
    known = registry.OPS.get(name)
    if known is not None:
        return known if issubclass(known, NamedOp) else None
    short = name.removeprefix("linalg.")
    members: dict[str, Any] = {"__slots__": (), "__module__": __name__}
    if function := FUNCTIONS.get(short):
        members |= {"__doc__": f"Applies `{function}` to each element.", "function": function, "arity": arity(function)}
        return type(class_name(short), (FunctionOp,), members, name=name)
    if row := ROWS.get(short):
        operands = row.subscripts.operands
        members |= {"__doc__": f"{row.summary}: `{operands}`.", "row": row, "arity": operands.count(",") + 1}
        if row.has_strides:
            steps = _Steps(len(row.subscripts.windows))
            members |= {"strides": OptionalProperty(steps), "dilations": OptionalProperty(steps)}
        return type(class_name(short), (TableOp,), members, name=name)
    return None


def declare_all_ops() -> None:
    for short in (*FUNCTIONS, *ROWS):
        declare_op(f"linalg.{short}")


def class_named(wanted: str) -> type[NamedOp] | None:
    short = next((short for short in (*FUNCTIONS, *ROWS) if class_name(short) == wanted), None)
    return declare_op(f"linalg.{short}") if short else None


def variant_of(op: TableOp, name: str, inputs: Sequence[Value], output: Value) -> NamedOp:
    """A new op of another row, with the strides, dilations and discardable attributes of `op`."""
    kind, ones = declare_op(name), (1,) * len(op.row.subscripts.windows)
    assert kind is not None
    attrs = {key: attr for key, attr in op.discardable_attrs.items() if key != MEMOIZED_MAPS}
    return kind(inputs, output, strides=op.strides or ones, dilations=op.dilations or ones, attrs=attrs)
