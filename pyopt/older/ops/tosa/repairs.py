"""Older text of tosa, and what its verifiers once allowed."""

from __future__ import annotations

from pyopt.define import Op, registry
from pyopt.dialects import tosa
from pyopt.dialects.common.structured import arrow_types
from pyopt.dialects.tosa.syntax import WithEnum
from pyopt.ir import DYNAMIC, Operation, Region, StringAttr, TensorType, element_type, i1
from pyopt.older.catalog import OlderText, fails_only_own_rules, repairs, respells
from pyopt.rewrite import Rewriter
from pyopt.syntax import Node, Parser


def _names(family: type[Op]) -> str:
    return " ".join(name for name, kind in registry.OPS.items() if issubclass(kind, family))


class If(OlderText, names="tosa.cond_if"):
    """It had neither the type of its condition, nor inputs."""

    rule = 'VALUE arrow_types? region ("else" region)? dictionary?'

    @classmethod
    def read(cls, node: Node, parser: Parser) -> Operation:
        name = node.children[0]
        defined = parser.named_values.get(name.text.removesuffix("#0"))
        condition = parser.value(name, defined.type if defined else TensorType((), i1))
        return tosa.IfOp.create([condition], arrow_types(node), node.attrs, [*node.regions, Region()][:2])


def _respell_enums(kind: type[WithEnum]) -> None:
    @respells(kind.name)
    def quoted_case(node: Node) -> bool:
        """{nan_mode = "IGNORE"} -> {nan_mode = IGNORE}"""
        changed = False
        for entry in node.all("tosa_entry"):
            enum, value = kind.enums().get(entry.text), entry.children[-1]
            if enum and isinstance(value, StringAttr) and value.text in enum.attr.cases:
                entry.children[-1], changed = enum.wrap(value.text), True
        return changed


for _kind in registry.OPS.values():
    if issubclass(_kind, WithEnum):
        _respell_enums(_kind)


@repairs(_names(tosa.ElementwiseOp), doubtful=True)
def equal_ranks(op: tosa.ElementwiseOp, rewriter: Rewriter) -> bool:
    """An input of lower rank was broadcast as in NumPy."""
    if not fails_only_own_rules(op):
        return False
    shapes = [tosa.shape_of(value) for value in op.inputs]
    rank = max(len(shape or ()) for shape in shapes)
    lower = [
        at for at, shape in enumerate(shapes) if shape is not None and len(shape) < rank and shape.count(DYNAMIC) < 2
    ]
    for at in lower:
        op.set_operand(at, tosa.with_rank(rewriter, op.operands[at], rank))
    return bool(lower)


@repairs(f"{_names(tosa.ForwardConvolutionOp)} {_names(tosa.PoolOp)}", doubtful=True)
def whole_strides(op: tosa.ForwardConvolutionOp | tosa.PoolOp, rewriter: Rewriter) -> bool:
    """The last window could stop short of the end. What it leaves goes, first of the padding and then of the input."""
    if not fails_only_own_rules(op) or (shape := tosa.shape_of(op.input)) is None or min(op.stride) < 1:
        return False
    sizes, pad = list(shape), list(op.pad)
    for dim, (size, window) in enumerate(zip(shape[1:], op.window)):
        left = 0 if DYNAMIC in (size, window) else op.travel(dim, size, window) % op.stride[dim]
        of_padding = min(left, max(pad[2 * dim + 1], 0))
        if left - of_padding >= size > 0:
            return False
        pad[2 * dim + 1] -= of_padding
        sizes[dim + 1] -= left - of_padding
    changed = (tuple(sizes), tuple(pad)) != (shape, op.pad)
    op.pad = pad
    if tuple(sizes) != shape:
        box = tosa.const_shape(rewriter, [0] * len(sizes)), tosa.const_shape(rewriter, sizes)
        op.set_operand(0, tosa.inferred(rewriter, tosa.SliceOp, element_type(op.input.type), op.input, *box))
    return changed
