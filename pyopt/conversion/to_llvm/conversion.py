"""The conversion to the llvm dialect, on the driver in `rewrite/conversion.py`.

A *lowering* is a function `(op, converter)`. A memref is kept as the separate fields of its `Descriptor`.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple, TypeVar

from pyopt.conversion.to_llvm.builder import LLVMBuilder, Position
from pyopt.conversion.to_llvm.descriptor import Descriptor
from pyopt.conversion.to_llvm.types import llvm_type, member_type
from pyopt.define import OpTable
from pyopt.define.registry import DIALECTS
from pyopt.dialects.builtin import UnrealizedConversionCastOp
from pyopt.ir import Mixed, Operation, Type, Value, VectorType, index
from pyopt.rewrite.conversion import ConversionPattern, ConversionRewriter, ConversionTarget, apply_partial_conversion
from pyopt.rewrite.type_converter import TypeConverter
from pyopt.support.loading import LazyModule

LLVM_READY = {name: each.lowered_by for name, each in DIALECTS.items() if (each.lowered_by or "").endswith("-to-llvm")}
"""The dialects that have lowerings here, and the pass for each."""

Converted = Value | Descriptor
Lowered = Converted | Operation | Sequence[Converted] | None
"""What stands for the result or for each. An op stands for its results, and is inserted if it is in no block."""

LoweringT = TypeVar("LoweringT", bound=Callable[[Any, "Converter"], Lowered])
LaneT = TypeVar("LaneT", bound=Callable[..., Value | Sequence[Value]])

LOWERINGS: OpTable[Callable[[Any, Converter], Lowered]] = OpTable(LazyModule("pyopt.conversion.to_llvm", __name__))


class Options(NamedTuple):
    bare_pointers: bool = False
    """Pass a memref of static shape to a function as one pointer."""
    aligned_alloc: bool = False
    generic_allocator: bool = False
    reassociate_reductions: bool = False
    check_allocations: bool = False
    divides_plainly: bool = False
    """Divide complex numbers by the textbook's formula, which overflows early."""


def lowers(*kinds: type[Operation]) -> Callable[[LoweringT], LoweringT]:
    """Registers `function(op, converter)` as the lowering of some ops."""
    return LOWERINGS.register(*kinds)


def lowers_elementwise(*kinds: type[Operation]) -> Callable[[LaneT], LaneT]:
    """Registers `function(op, converter, result_type, *operands)`, which sees only scalars and 1-D vectors."""

    def register(function: LaneT) -> LaneT:
        lowers(*kinds)(lambda op, converter: converter.unrolled(op, lambda *args: function(op, converter, *args)))
        return function

    return register


def row_positions(type: Type) -> Iterator[Position]:
    """Where the 1-D vectors lie in the LLVM form of a vector. Just `()`, unless it has several dimensions."""
    return product(*map(range, type.shape[:-1] if isinstance(type, VectorType) else ()))


class Converter(ConversionRewriter, LLVMBuilder):
    def __init__(self, dialects: Collection[str], options: Options) -> None:
        super().__init__(TypeConverter(llvm_type), UnrealizedConversionCastOp)
        self.dialects, self.options = dialects, options
        self._unpacked: dict[Value, Descriptor] = {}

    # What stands for an original value

    def remapped(self, original: Value) -> list[Value]:
        return [self.value(original)]

    def materialize(self, values: Sequence[Value], types: Sequence[Type]) -> Sequence[Value]:
        return [self.auxiliary(UnrealizedConversionCastOp(values, types=types))]

    def restored(self, original: Value) -> Value:
        self._recent.clear()
        new = self.value(original)
        return new if new.type is original.type else self(UnrealizedConversionCastOp([new], types=[original.type]))

    def value(self, original: Value) -> Value:
        """As one value of its LLVM type."""
        found: Converted = self.lookup(original)
        return found.pack(self) if isinstance(found, Descriptor) else found

    def values(self, originals: Sequence[Value]) -> list[Value]:
        return [self.value(original) for original in originals]

    def mixed(self, item: Mixed) -> Mixed:
        """An index, as its number if that is known."""
        if isinstance(item, int):
            return item
        value = self.value(item)
        number = value.constant_int
        return value if number is None else number

    def memref(self, original: Value) -> Descriptor:
        """The fields of a ranked memref."""
        found = self._unpacked.get(original) or self.lookup(original)
        if not isinstance(found, Descriptor):
            with self.at():
                self.move_after_definition(found)
                found = self._unpacked[original] = Descriptor.unpack(self, original.memref_type, found)
        return found

    def address(self, memref: Value, indices: Sequence[Mixed] = (), in_bounds: bool = False) -> Value:
        """Of an element, from the original memref and indices."""
        return self.memref(memref).address(self, [self.mixed(item) for item in indices], in_bounds)

    # Lowering

    def unrolled(self, op: Operation, lower_row: Callable[..., Value | Sequence[Value]]) -> list[Value]:
        """The results of an elementwise op, from `lower_row(result_type, *operands)` on each 1-D vector."""
        operands = self.values(op.operands)
        types = [llvm_type(type) for type in op.result_types]
        rows: dict[Position, Sequence[Value]] = {}
        for position in row_positions(op.results[0].type):
            parts = [
                self.extract(value, *position) if isinstance(original.type, VectorType) else value
                for original, value in zip(op.operands, operands)
            ]
            row = lower_row(member_type(types[0], position), *parts)
            rows[position] = (row,) if isinstance(row, Value) else row
        return [self.aggregate(type, {at: row[n] for at, row in rows.items()}) for n, type in enumerate(types)]

    def lower(self, op: Operation) -> None:
        """Replaces an op that a lowering has put just before its own."""
        if self.is_pending(op) and (pattern := lowering_for(op)):
            self.apply(op, pattern)

    def lowered(self, op: Operation) -> Value:
        """The result of a new op of another dialect, which is inserted and lowered at once."""
        self.lower(self.insert(op))
        return self.value(op.results[0])

    def finish(self) -> None:
        ConversionRewriter.finish(self)
        LLVMBuilder.finish(self)


def lowering_for(op: Operation) -> ConversionPattern | None:
    return _lower if LOWERINGS.find(type(op)) else None


def _lower(op: Operation, converter: Converter) -> Operation | Sequence[Converted]:
    for value in (*op.operands, *op.results):
        llvm_type(value.type)
    lowering = LOWERINGS.find(type(op))
    assert lowering is not None
    lowered = lowering(op, converter)
    return (lowered,) if isinstance(lowered, Value | Descriptor) else lowered or ()


def convert(root: Operation, dialects: Collection[str], options: Options | None = None) -> dict[Operation, str]:
    """Lowers the ops of some dialects inside `root`. Gives the reason for each that a lowering refused."""
    if root.is_symbol_table and (spec := root.attrs.get("dlti.dl_spec")):
        from pyopt.conversion.to_llvm.data_layout import warn_of_other_layout  # Few modules state a layout.

        warn_of_other_layout(root, spec)
    spared = spared_ops(root)
    target = ConversionTarget(lambda op: op.dialect not in dialects or op in spared, lowering_for)
    converter = Converter(dialects, options or Options())
    apply_partial_conversion(root, target, converter, is_one_round=True)
    return converter.refusals


_WRITTEN_BODIES = ("linalg.generic", "linalg.map", "linalg.reduce")


def spared_ops(root: Operation) -> set[Operation]:
    """Those that must keep their dialect for as long as some other op keeps its own."""
    everything = root.walk()[1:]
    # The arithmetic in the body of a named op is part of what that op is.
    named = (op for op in everything if op.dialect == "linalg" and op.name not in _WRITTEN_BODIES)
    bodies = {inner for op in named for inner in op.walk() if inner.dialect in ("arith", "complex")}
    sealed = {inner for op in everything if op.is_sealed for inner in op.walk()[1:]}  # Lowered with the op around them.
    return bodies | sealed | _feeding_affine_ops(everything)


def _feeding_affine_ops(ops: list[Operation]) -> set[Operation]:
    """Inside a loop, a subscript that came through a cast would no longer be affine, so these must wait.

    At the top of a function, a cast is a valid symbol.
    """
    found: set[Operation] = set()
    pending = [value for op in ops if op.dialect == "affine" for value in op.operands if value.type is index]
    while pending:
        op = pending.pop().op
        if op is not None and op not in found and op.is_pure and not (op.parent_op and op.parent_op.is_isolated):
            found.add(op)
            pending += op.operands
    return found
