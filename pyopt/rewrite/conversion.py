"""Dialect conversion: replaces the ops that are not legal, each after those that define its operands.

A *conversion pattern* is a function `(op, rewriter)`. The rewriter stands just before the op: the pattern asks it what
stands for the operands, inserts new ops, and gives what stands for each result. The original operands keep their types
and producers until the end. A cast is left only where converted code meets code that is not, so that converting any
set of ops takes valid IR to valid IR. Unlike MLIR's, this driver never rolls a pattern back.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from pyopt.ir import Block, Builder, Operation, Type, Value
from pyopt.ir.dominance import reverse_postorder
from pyopt.rewrite.type_converter import TypeConverter, Unconvertible

StandIn = Any
"""What stands for one original value: a value, a sequence of them, or whatever a subclass can `spread`."""
ConversionPattern = Callable[[Any, Any], "Operation | Sequence[StandIn] | None"]
"""Gives a stand-in for each result, or an op for its results. None if it has kept the op, or erased it itself."""

_MOST_ROUNDS = 100
"""How many times patterns may give ops that need converting in their turn."""


class ConversionTarget(NamedTuple):
    """What a conversion is to reach, and by which patterns. MLIR: ConversionTarget and RewritePatternSet."""

    is_legal: Callable[[Operation], bool]
    pattern_for: Callable[[Operation], ConversionPattern | None]


class ConversionRewriter(Builder):
    """Remembers what stands for each value. MLIR: ConversionPatternRewriter.

    `cast` is the class of op that claims any values to be of any other types.
    """

    def __init__(self, types: TypeConverter, cast: type[Operation]) -> None:
        super().__init__()
        self.types, self.cast_kind = types, cast
        self.refusals: dict[Operation, str] = {}
        """Why each op was left as it is."""
        self._converted: dict[Value, StandIn] = {}
        # These no longer count as users, but stay until the end, to mark the place for any cast of their results.
        self._replaced: dict[Operation, None] = {}
        self._casts: dict[Operation, None] = {}

    # What stands for an original value

    def lookup(self, original: Value) -> StandIn:
        found = self._converted.get(original)
        if found is None:
            found = self._converted[original] = self._cast_in(original)
        return found

    def spread(self, stand_in: StandIn) -> Sequence[Value]:
        return (stand_in,) if isinstance(stand_in, Value) else stand_in

    def remapped(self, original: Value) -> list[Value]:
        """Values of the converted types. A stand-in may have been replaced in its turn."""
        parts = self.spread(self.lookup(original))
        return [each for part in parts for each in ([part] if part is original else self.remapped(part))]

    def _cast_in(self, original: Value) -> StandIn:
        types = self.types.convert(original.type)
        if types == (original.type,):
            return original
        cast = original.producer(self.cast_kind)
        if cast and len(cast.results) == 1 and self._converts_to(cast.operand_types, types):
            values = [each for operand in cast.operands for each in self.remapped(operand)]
        else:
            with self.at():
                self.move_after_definition(original)
                values = list(self.materialize([original], types))
        return values[0] if len(values) == 1 else values

    def _converts_to(self, types: Sequence[Type], wanted: Sequence[Type]) -> bool:
        try:
            return self.types.convert_all(types) == wanted
        except Unconvertible:
            return False

    def materialize(self, values: Sequence[Value], types: Sequence[Type]) -> Sequence[Value]:
        """Inserts a cast, which `finish` erases if nothing needs it."""
        if not types:
            return ()
        cast = self.insert(self.cast_kind.create(values, types))
        self._casts[cast] = None
        return cast.results

    # Changes

    def is_pending(self, op: Operation) -> bool:
        """Whether the op is still part of the program, and was not refused or made to bridge two types."""
        return op.parent is not None and not (op in self._replaced or op in self._casts or op in self.refusals)

    def apply(self, op: Operation, pattern: ConversionPattern) -> None:
        """A pattern may call this for an op that it has put just before its own."""
        saved = self.block, self.before, self.loc
        self.move_to(op)
        try:
            given = pattern(op, self)
            if given is not None and op.parent is not None:
                self.replace_op(op, given)
        except Unconvertible as reason:
            self.refusals[op] = str(reason)
        self.block, self.before, self.loc = saved

    def replace_op(self, op: Operation, given: Operation | Sequence[StandIn]) -> None:
        if isinstance(given, Operation):
            given = (given if given.parent else self.insert(given)).results
        for result, new in zip(op.results, given, strict=True):
            self._converted[result] = new
        if not op.results:
            op.erase()
            return
        for region in op.regions:
            for inner in [inner for block in region.blocks for inner in block]:
                inner.erase()
        for value in op.operands:
            value.uses.pop(op, None)
        self._replaced[op] = None

    def stand_in(self, type: Type, new: StandIn) -> Value:
        """A value of an original type that is already converted to `new`."""
        op = self.insert(self.cast_kind.create((), [type]))
        self.replace_op(op, [new])
        return op.result

    def replace_argument(self, original: Value, new: StandIn) -> None:
        """For an argument that its block has lost."""
        original.replace_uses(self.stand_in(original.type, new))

    def convert_arguments(self, block: Block) -> None:
        """Gives a block arguments of the converted types. MLIR: applySignatureConversion."""
        if self.types.are_legal(block.args):
            return
        originals, block.args = block.args, []
        with self.at():
            for original in originals:
                if self.types.is_legal(original.type):
                    original.index = len(block.args)
                    block.args.append(original)
                    continue
                parts = [block.add_argument(type, original.loc) for type in self.types.convert(original.type)]
                self.move_to_start(block).replace_argument(original, parts[0] if len(parts) == 1 else parts)

    def finish(self) -> None:
        """Gives the ops that were not converted values of the types they expect."""
        for op in self._replaced:
            for original in op.results:
                if original.uses:
                    original.replace_uses(self.move_to(op).restored(original))
        for op in self._replaced:
            op.erase()
        for cast in self._casts:
            source = cast.operands[0].op if len(cast.operands) == 1 else None
            if source in self._casts and source.operand_types == cast.result_types and len(source.results) == 1:
                for result, value in zip(cast.results, source.operands):
                    result.replace_uses(value)
        unused = list(self._casts)
        while unused:
            if (cast := unused.pop()).parent is not None and cast.is_unused:
                cast.erase()
                unused += [value.op for value in cast.operands if value.op in self._casts]

    def restored(self, original: Value) -> Value:
        """A value of the original type, made from what stands for it."""
        parts = self.spread(self.lookup(original))
        is_same = len(parts) == 1 and parts[0].type is original.type
        if is_same:
            return self.restored(parts[0]) if parts[0].op in self._replaced else parts[0]
        return self.materialize(self.remapped(original), [original.type])[0]


def apply_partial_conversion(
    root: Operation, target: ConversionTarget, rewriter: ConversionRewriter, *, is_one_round: bool = False
) -> None:
    """Converts what it can inside `root`, and then what the patterns have made. MLIR: applyPartialConversion."""
    for _ in range(_MOST_ROUNDS):
        ops = [op for op in definitions_first(root) if rewriter.is_pending(op) and not target.is_legal(op)]
        converted = None
        for op in ops:
            if rewriter.is_pending(op) and (pattern := target.pattern_for(op)):
                rewriter.apply(converted := op, pattern)
        if converted is None or is_one_round:
            rewriter.finish()
            return
    raise ops[0].error("cannot be lowered: its lowering keeps giving ops that need lowering")


def apply_full_conversion(
    root: Operation, target: ConversionTarget, rewriter: ConversionRewriter, no_pattern: str
) -> None:
    """Raises an error at an op that is still not legal, with `no_pattern` as the reason if none refused it.

    MLIR: applyFullConversion.
    """
    apply_partial_conversion(root, target, rewriter)
    left = [op for op in root.walk()[1:] if not target.is_legal(op)]
    if op := min(left, key=lambda op: isinstance(op, rewriter.cast_kind), default=None):
        raise op.error(f"cannot be lowered: {rewriter.refusals.get(op, no_pattern)}")


def definitions_first(root: Operation) -> list[Operation]:
    found: list[Operation] = []
    for region in root.regions:
        for block in dict.fromkeys([*reverse_postorder(region), *region.blocks]):
            for op in block:
                found.append(op)
                if op.regions:
                    found += definitions_first(op)
    return found
