"""Converts ops to the llvm dialect in one walk, each after those that define its operands.

A *lowering* is a function `(op, converter)`. The converter stands just before the op: the lowering asks it for the
converted operands, inserts llvm ops, and gives what stands for each result. The op is then erased. A cast is made only
where converted code meets code that is not, so converting any set of dialects takes valid IR to valid IR.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple, TypeVar

from pyopt.conversion.to_llvm.builder import LLVMBuilder, Position
from pyopt.conversion.to_llvm.descriptor import Descriptor
from pyopt.conversion.to_llvm.types import Unconvertible, has_llvm_type, llvm_type, member_type
from pyopt.define import OpTable
from pyopt.define.registry import DIALECTS
from pyopt.dialects.builtin import UnrealizedConversionCastOp
from pyopt.ir import Block, BlockArgument, Mixed, Operation, Type, Value, VectorType, index
from pyopt.ir.dominance import reverse_postorder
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


class Converter(LLVMBuilder):
    """Remembers what stands for each value. The original operands keep their types and producers until the end."""

    def __init__(self, dialects: Collection[str], options: Options) -> None:
        super().__init__()
        self.dialects, self.options = dialects, options
        self.refusals: dict[Operation, str] = {}
        """Why each op was left as it is."""
        self._converted: dict[Value, Converted] = {}
        self._unpacked: dict[Value, Descriptor] = {}
        # These no longer count as users, but stay until the end, to mark the place for any cast of their results.
        self._replaced: dict[Operation, None] = {}

    # What stands for an original value

    def _lookup(self, original: Value) -> Converted:
        found = self._converted.get(original)
        if found is None:
            found = self._converted[original] = self._cast_in(original)
        return found

    def _cast_in(self, original: Value) -> Value:
        type = llvm_type(original.type)
        if type is original.type:
            return original
        cast = original.producer(UnrealizedConversionCastOp)
        if cast and len(cast.results) == 1 and len(cast.operands) == 1 and has_llvm_type(cast.operands[0].type, type):
            return self.value(cast.operands[0])
        with self.at():
            self.move_after_definition(original)
            return self.auxiliary(UnrealizedConversionCastOp([original], types=[type]))

    def value(self, original: Value) -> Value:
        """As one value of its LLVM type."""
        found = self._lookup(original)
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
        found = self._unpacked.get(original) or self._lookup(original)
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
        """Replaces one op. A lowering may call this for an op that it has put just before its own."""
        lowering = LOWERINGS.find(type(op))
        if lowering is None or op.parent is None or op in self._replaced:
            return
        saved = self.block, self.before, self.loc
        self.move_to(op)
        try:
            for value in (*op.operands, *op.results):
                llvm_type(value.type)
            lowered = lowering(op, self)
            if op.parent is not None:  # Unless the lowering has seen to that itself.
                self._replace(op, lowered)
        except Unconvertible as reason:
            self.refusals[op] = str(reason)
        self.block, self.before, self.loc = saved

    def lowered(self, op: Operation) -> Value:
        """The result of a new op of another dialect, which is inserted and lowered at once."""
        self.lower(self.insert(op))
        return self.value(op.results[0])

    def _replace(self, op: Operation, lowered: Lowered) -> None:
        if isinstance(lowered, Operation):
            lowered = (lowered if lowered.parent else self.insert(lowered)).results
        elif isinstance(lowered, Value | Descriptor):
            lowered = (lowered,)
        for result, new in zip(op.results, lowered or (), strict=True):
            self._converted[result] = new
        if not op.results:
            op.erase()
            return
        for value in op.operands:
            value.uses.pop(op, None)
        self._replaced[op] = None

    def stand_in(self, type: Type, new: Converted) -> Value:
        """A value of an original type that is already converted to `new`."""
        op = self.insert(UnrealizedConversionCastOp(types=[type]))
        self._replace(op, new)
        return op.result

    def replace_argument(self, original: Value, new: Converted) -> None:
        """For an argument that its block has lost."""
        original.replace_uses(self.stand_in(original.type, new))

    def convert_arguments(self, block: Block) -> None:
        """Gives a block arguments of LLVM types."""
        for original in block.args:
            type = llvm_type(original.type)
            if type is not original.type:
                new = block.args[original.index] = BlockArgument(type, block, original.index, original.loc)
                with self.at():
                    self.move_to_start(block)
                    self.replace_argument(original, new)

    def finish(self) -> None:
        """Gives the ops that were not converted values of the types they expect."""
        for op in self._replaced:
            for original in op.results:
                if original.uses:
                    self._recent.clear()
                    new = self.move_to(op).value(original)
                    if new.type is not original.type:
                        new = self(UnrealizedConversionCastOp([new], types=[original.type]))
                    original.replace_uses(new)
        for op in self._replaced:
            op.erase()
        super().finish()


def convert(root: Operation, dialects: Collection[str], options: Options | None = None) -> dict[Operation, str]:
    """Lowers the ops of some dialects inside `root`. Gives the reason for each that a lowering refused."""
    everything = _definitions_first(root)
    # The body of a linalg op says what kind of op it is, so it stays arithmetic until it is a loop.
    bodies = {inner for op in everything if op.dialect == "linalg" for inner in op.walk() if inner.dialect != "func"}
    spared = bodies | _feeding_affine_ops(everything)
    ops = [op for op in everything if op.dialect in dialects and op not in spared]
    converter = Converter(dialects, options or Options())
    for op in ops:
        converter.lower(op)
    converter.finish()
    return converter.refusals


def _feeding_affine_ops(ops: list[Operation]) -> set[Operation]:
    """Inside a loop, a subscript that came through a cast would no longer be affine, so these must wait."""
    found: set[Operation] = set()
    pending = [value for op in ops if op.dialect == "affine" for value in op.operands if value.type is index]
    while pending:
        op = pending.pop().op
        if op is not None and op not in found and op.is_pure:
            found.add(op)
            pending += op.operands
    return found


def _definitions_first(root: Operation) -> list[Operation]:
    found: list[Operation] = []
    for region in root.regions:
        for block in dict.fromkeys([*reverse_postorder(region), *region.blocks]):
            for op in block:
                found.append(op)
                if op.regions and not op.is_sealed:
                    found += _definitions_first(op)
    return found
