"""Ops that run other steps: in order, by name, for each payload op, or until one succeeds."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import (
    DICT_ATTR,
    SYMBOL_REF,
    ArrayOf,
    Body,
    Flag,
    IntEnum,
    Op,
    Operand,
    Operands,
    OptionalOperand,
    OptionalProperty,
    Property,
    Regions,
    Results,
    Terminator,
)
from pyopt.dialects.common.functions import Function
from pyopt.dialects.transform.base import Matching, TransformOp, is_consumed
from pyopt.dialects.transform.types import HANDLE, OPS, HandleType
from pyopt.ir import Block, SymbolRef, Symbols, Type, Value, i32
from pyopt.ir.symbols import nearest_table

FAILURE_MODE = IntEnum({"propagate": 1, "suppress": 2}, i32)


class YieldOp(Terminator, name="transform.yield"):
    """Ends a block of steps with the handles that it gives."""

    handles = Operands(HANDLE)

    format = "$handles attr-dict (`:` type($handles)^)?"


def same_kinds(first: Sequence[Type], second: Sequence[Type]) -> bool:
    """Whether the handles are pairwise both to ops, both to values, or both parameters."""
    return len(first) == len(second) and all(
        isinstance(a, HandleType) and isinstance(b, HandleType) and a.kind is b.kind for a, b in zip(first, second)
    )


def _verify_steps(op: Op, block: Block, results: Sequence[Type]) -> None:
    if not isinstance(block.last, YieldOp):
        raise op.error("expected 'transform.yield' as terminator")
    if not all(map(HANDLE, block.arg_types)):
        raise op.error("expects the arguments of its body to be handles or parameters")
    for step in block.ops[:-1]:
        if not isinstance(step, TransformOp):
            raise op.error("expected children ops to implement TransformOpInterface").note("this one", step.loc)
    if block.last.operand_types != list(results):
        raise block.last.error("expects the types of its operands to match the results of the op around it")


class NamedSequenceOp(Function, TransformOp, name="transform.named_sequence"):
    """Steps that can be run by name. `-transform-interpreter` starts at `@__transform_main`."""

    def consumes_argument(self, at: int) -> bool:
        return "transform.consumed" in self.argument_attrs(at)

    def is_annotated(self, at: int) -> bool:
        return self.consumes_argument(at) or "transform.readonly" in self.argument_attrs(at)

    def require_annotations(self) -> None:
        """A caller must know which of its handles stay valid."""
        if not all(map(self.is_annotated, range(len(self.argument_types)))):
            raise self.error("must provide consumed/readonly status for arguments of external or called ops")

    def verify_regions(self) -> None:
        table = nearest_table(self)
        if table is not None and "transform.with_named_sequence" not in table.attrs:
            raise self.error("expects the parent symbol table to have the 'transform.with_named_sequence' attribute")
        if any(isinstance(outer, TransformOp) for outer in self.ancestors()):
            raise self.error("cannot be defined inside another transform op")
        if self.is_declaration:
            return
        _verify_steps(self, self.entry, self.return_types)
        for at, argument in enumerate(self.entry.args):
            if "transform.readonly" in self.argument_attrs(at):
                if self.consumes_argument(at):
                    raise self.error(f"argument #{at} cannot be both readonly and consumed")
                if is_consumed(argument):
                    raise self.error(f"argument #{at} is consumed in the body but is not marked as such")


class Calling(TransformOp):
    def sequence_named(self, name: SymbolRef, symbols: Symbols) -> NamedSequenceOp:
        sequence = symbols.lookup(self, name)
        if not isinstance(sequence, NamedSequenceOp):
            raise self.error("does not reference a named transform sequence")
        return sequence


class IncludeOp(Calling, Matching, name="transform.include"):
    """Runs a named sequence."""

    target = Property(SYMBOL_REF)
    failure_propagation_mode = Property(FAILURE_MODE)
    handles = Operands(HANDLE)
    outputs = Results(HANDLE)
    arg_attrs = OptionalProperty(ArrayOf(DICT_ATTR))
    res_attrs = OptionalProperty(ArrayOf(DICT_ATTR))

    format = (
        "$target `failures` `(` $failure_propagation_mode `)` `(` $handles `)` attr-dict `:` "
        "functional-type($handles, $outputs)"
    )

    def consumed_handles(self) -> list[Value]:
        callee = Symbols().lookup(self, self.target)
        if not isinstance(callee, NamedSequenceOp) or len(callee.arg_attrs or ()) != len(self.handles):
            return []
        return [handle for at, handle in enumerate(self.handles) if callee.consumes_argument(at)]

    def verify_symbols(self, symbols: Symbols) -> None:
        callee = self.sequence_named(self.target, symbols)
        if self.operand_types != list(callee.argument_types):
            raise self.error("operand types do not match the arguments of the callee")
        if not same_kinds(self.result_types, callee.return_types):
            raise self.error("result types do not match the results of the callee")
        callee.require_annotations()


class CollectMatchingOp(Calling, Matching, name="transform.collect_matching"):
    """Runs a named sequence on each op inside `root`, and joins what it yields where it does not fail."""

    root = Operand(OPS)
    matcher = Property(SYMBOL_REF)
    outputs = Results(HANDLE)

    format = "$matcher `in` $root attr-dict `:` functional-type($root, $outputs)"

    def verify_symbols(self, symbols: Symbols) -> None:
        matcher = self.sequence_named(self.matcher, symbols)
        if not same_kinds(self.operand_types, matcher.argument_types) or matcher.consumes_argument(0):
            raise self.error("expected the matcher to take one operation handle argument, and not to consume it")
        if not same_kinds(self.result_types, matcher.return_types):
            raise self.error("result types do not match the results of the matcher")


class Binding(Matching):
    """Its operands become the arguments of its body."""

    implicit_terminator = YieldOp

    def consumed_handles(self) -> list[Value]:
        arguments = self.regions[0].entry.args if self.regions[0].blocks else []
        return [handle for handle, argument in zip(self.operands, arguments) if is_consumed(argument)]


class SequenceOp(Binding, name="transform.sequence"):
    """Runs steps in order. With `failures(suppress)` it goes on after a silenceable failure."""

    failure_propagation_mode = Property(FAILURE_MODE)
    root = OptionalOperand(OPS)
    extra_bindings = Operands(HANDLE)
    outputs = Results(OPS)
    body = Body()

    format = (
        "custom<TransformBindings>($root, type($root), $extra_bindings, type($extra_bindings)) "
        "(`->` type($outputs)^)? `failures` `(` $failure_propagation_mode `)` attr-dict-with-keyword $body"
    )

    def verify_regions(self) -> None:
        types = self.body.arg_types
        if not types or not OPS(types[0]):
            raise self.error("expects the first entry block argument to be a handle to ops")
        if self.operands and self.operand_types != types:
            raise self.error("expects the types of its block arguments to match those of its operands")
        if not self.operands and any(isinstance(outer, TransformOp) for outer in self.ancestors()):
            raise self.error("expects operands to be provided for a nested op")
        _verify_steps(self, self.body, self.result_types)
        for handle in [*self.body.args, *(result for step in self.body for result in step.results)]:
            if sum(user.consumed_handles().count(handle) for user in handle.uses if isinstance(user, TransformOp)) > 1:
                raise (handle.op or self).error("gives a handle that has more than one potential consumer")


class ForeachOp(Binding, name="transform.foreach"):
    """Runs its body once for each position in its operands, and joins what it yields."""

    targets = Operands(HANDLE)
    with_zip_shortest = Flag()
    outputs = Results(HANDLE)
    body = Body()

    format = (
        "$targets (`with_zip_shortest` $with_zip_shortest^)? `:` type($targets) (`->` type($outputs)^)? $body attr-dict"
    )

    def verify_regions(self) -> None:
        if not self.operands or self.operand_types != self.body.arg_types:
            raise self.error("expects at least one target, and block arguments of the targets' types")
        _verify_steps(self, self.body, self.result_types)


class AlternativesOp(TransformOp, name="transform.alternatives"):
    """Tries each region on a copy of `scope`, and keeps the work of the first that does not fail."""

    scope = OptionalOperand(OPS)
    outputs = Results(OPS)
    alternatives = Regions()

    format = "($scope^ `:` type($scope))? (`->` type($outputs)^)? attr-dict-with-keyword $alternatives"
    implicit_terminator = YieldOp
    consumes = ("scope",)

    def verify_regions(self) -> None:
        for region in self.alternatives:
            if not region.blocks or len(region.entry.args) != 1 or not OPS(region.entry.args[0].type):
                raise self.error("expects each region to take one handle to ops")
            _verify_steps(self, region.entry, self.result_types)
