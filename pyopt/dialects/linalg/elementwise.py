"""Named ops that apply one scalar function to each element."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from pyopt.define import Enum, Property
from pyopt.define.layout import SEGMENTS
from pyopt.dialects.linalg.attributes import SIGNED, ElementwiseKindAttr, TypeFnAttr, arity
from pyopt.dialects.linalg.generic import MAPS
from pyopt.dialects.linalg.named import PointwiseOp
from pyopt.dialects.linalg.scalars import ScalarBuilder
from pyopt.ir import AffineMap, Value
from pyopt.syntax import Printer


class FunctionOp(PointwiseOp):
    """The family of `linalg.add`, `linalg.exp` and the like, which `table.py` lists."""

    function: ClassVar[str]

    def compute(self, scalars: ScalarBuilder, args: Sequence[Value]) -> Value:
        return scalars.apply(self.function, *args[:-1])


class CopyOp(PointwiseOp, name="linalg.copy"):
    """Copies each element, cast to the output's type."""

    cast = Property(Enum(TypeFnAttr), default=SIGNED, stores_default=False)

    arity = 1

    def compute(self, scalars: ScalarBuilder, args: Sequence[Value]) -> Value:
        return scalars.cast(args[0], args[1].type)


class ElementwiseOp(PointwiseOp, name="linalg.elementwise"):
    """Applies the function `kind`, with maps that may transpose and broadcast the operands."""

    kind = Property(Enum(ElementwiseKindAttr))
    indexing_maps = Property(MAPS).encoded_as("optional")

    rule = "linalg_kind linalg_maps? _linalg_named"

    @property
    def input_count(self) -> int:
        return arity(self.kind)

    @property
    def default_maps(self) -> Sequence[AffineMap]:
        return (AffineMap.identity(self.num_loops),) * len(self.operands)

    def complete(self) -> None:
        self.attrs.setdefault("indexing_maps", MAPS.wrap(self.default_maps))
        super().complete()

    def compute(self, scalars: ScalarBuilder, args: Sequence[Value]) -> Value:
        return scalars.apply(self.kind, *args[:-1])

    def print(self, printer: Printer) -> str:
        text = f" kind={printer.spell(self.attrs['kind'])}"
        if self.indexing_maps != self.default_maps:
            text += f" indexing_maps = {printer.spell(self.attrs['indexing_maps'])}"
        return text + self.spell_rest(printer, (SEGMENTS, "kind", "indexing_maps"))
