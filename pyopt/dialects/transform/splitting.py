"""Ops that cut an op in parts along a loop, and that choose tile sizes which leave no partial tile."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pyopt.define import I64_ATTR, Flag, Operand, OptionalOperand, Property, Result
from pyopt.dialects.transform.base import Replacing, Rewriting, TransformOp
from pyopt.dialects.transform.types import OPS, SIZES
from pyopt.ir import DYNAMIC, Value
from pyopt.syntax import Directive, Node, Parser, Printer, read_mixed


class TransformChunkSizes(Directive):
    """`%sizes` or `4`."""

    rule = "(VALUE | integer)"

    @staticmethod
    def read(node: Node, parser: Parser) -> Sequence[Any]:
        names, (number,) = read_mixed(node.children)
        return names[0] if names else None, number

    @staticmethod
    def print(printer: Printer, handle: Value | None, number: int) -> str:
        return f"{printer.value(handle) if handle else number} "  # MLIR prints two spaces here.


class SplitOp(Rewriting, name="transform.structured.split"):
    """Cuts each target in two along a loop, or with `multiway` one target into a part for each size."""

    dynamic_chunk_sizes = OptionalOperand(SIZES)
    dimension = Property(I64_ATTR)
    static_chunk_sizes = Property(I64_ATTR)
    multiway = Flag()
    split_list = Result(OPS, like="target")

    format = (
        "$target `after` custom<TransformChunkSizes>($dynamic_chunk_sizes, $static_chunk_sizes) attr-dict "
        "`:` type($target) (`,` type($dynamic_chunk_sizes)^)?"
    )

    def verify(self) -> None:
        if (self.static_chunk_sizes == DYNAMIC) != (self.dynamic_chunk_sizes is not None):
            raise self.error("expected its split point as exactly one of a number and a handle")


class ChoosingSizes(TransformOp):
    """Gives parameters, or with results that are handles to ops, inserts ops that compute the sizes."""

    target = Operand(OPS)
    dimension = Property(I64_ATTR)
    target_size = Property(I64_ATTR)


class MultiTileSizesOp(ChoosingSizes, name="transform.structured.multitile_sizes"):
    """Two tile sizes, `divisor` apart and at most `target_size`, and the point at which to go from one to the other."""

    divisor = Property(I64_ATTR, default=1)
    low_size = Result(SIZES)
    high_size = Result(SIZES, like="low_size")
    split_point = Result(SIZES, like="low_size")

    format = "$target attr-dict `:` functional-type($target, $low_size)"


class ContinuousTileSizesOp(ChoosingSizes, name="transform.structured.continuous_tile_sizes"):
    """`target_size` and the powers of two below it, and how much of the loop each covers with whole tiles."""

    tile_sizes = Result(SIZES)
    chunk_sizes = Result(SIZES, like="tile_sizes")

    format = "$target attr-dict `:` functional-type($target, $tile_sizes)"


class ScalarizeOp(Replacing, name="transform.structured.scalarize"):
    """Tiles each loop of dynamic size by 1."""
