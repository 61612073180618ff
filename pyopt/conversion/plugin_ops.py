"""`-lower-plugin-ops`: replaces the ops and types of plugins with built-in ones, as each plugin says."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

from pyopt.define import DialectType
from pyopt.define.registry import TYPES, is_built_in
from pyopt.dialects.builtin import UnrealizedConversionCastOp
from pyopt.ir import Builder, FunctionType, Operation, ShapedType, Type, TypeAttr, UnrankedType, Value, with_element
from pyopt.passes.base import Pass
from pyopt.rewrite import Rewriter
from pyopt.rewrite.rules import Rule, RuleSet, require_classes

Lowering = Callable[..., Value | Sequence[Value] | None]
LoweringT = TypeVar("LoweringT", bound=Lowering)

LOWERINGS: RuleSet[Lowering] = RuleSet()

_DEEPEST = 100
"""How many times a lowering may give ops that need lowering in their turn."""


def lowers(*roots: type) -> Callable[[LoweringT], LoweringT]:
    """Registers `function(op, builder, *operands)`, which builds the op's work from other ops and gives its results.

    The operands come, and the results may go, in the types that `DialectType.lowered` gives. `op` keeps its own.
    """
    require_classes(roots)

    def register(function: LoweringT) -> LoweringT:
        LOWERINGS.add(Rule(roots, function))
        return function

    return register


class LowerPluginOps(Pass, name="lower-plugin-ops"):
    """Replace the ops and types of plugins with built-in ones, as each plugin says."""

    def run(self, op: Operation) -> None:
        lower_plugin_ops(op)


def needs_plugin_lowering(root: Operation) -> bool:
    if not LOWERINGS.rules and all(map(is_built_in, TYPES.values())):
        return False
    return any(
        LOWERINGS.for_class(type(op)) or any(lowered_type(each) is not each for each in _types_in(op))
        for op in root.walk()
    )


def lower_plugin_ops(root: Operation) -> None:
    earlier_casts = set(root.find(UnrealizedConversionCastOp))
    for _ in range(_DEEPEST):
        pending = [op for op in root.walk()[1:] if LOWERINGS.for_class(type(op))]
        if not pending:
            break
        # An op's lowering may take care of the ops inside it, such as its terminator, so those wait.
        waiting = {inner for op in pending if op.regions for inner in op.walk()[1:]}
        for op in pending:
            if op.parent is not None and op not in waiting:
                _lower(op, LOWERINGS.for_class(type(op))[0])
    else:
        raise pending[0].error("cannot be lowered: its lowering keeps giving ops that need lowering")
    _retype(root)
    for cast in root.find(UnrealizedConversionCastOp):
        if cast not in earlier_casts and cast.operand_types == cast.result_types:
            Rewriter().replace(cast, cast.operands)


def _lower(op: Operation, rule: Rule[Lowering]) -> None:
    def as_type(value: Value, type: Type) -> Value:
        return value if value.type is type else Builder(op)(UnrealizedConversionCastOp([value], types=[type]))

    given = rule.function(op, Builder(op), *[as_type(value, lowered_type(value.type)) for value in op.operands])
    values = [given] if isinstance(given, Value) else list(given or ())
    if not all(isinstance(value, Value) for value in values):
        raise TypeError("a lowering must give values, as `builder(op)` does")
    found, wanted = ([lowered_type(value.type) for value in each] for each in (values, op.results))
    if found != wanted:
        raise TypeError(f"the lowering gave values of the types {found}, where {wanted} are needed")
    Rewriter().replace(op, [as_type(value, result.type) for value, result in zip(values, op.results)])


def lowered_type(type: Type) -> Type:
    if isinstance(type, DialectType):
        lowered = type.lowered()
        return type if lowered is type else lowered_type(lowered)
    if isinstance(type, FunctionType):
        return FunctionType(tuple(map(lowered_type, type.inputs)), tuple(map(lowered_type, type.results)))
    if isinstance(type, ShapedType | UnrankedType) and isinstance(type.element, DialectType):
        return with_element(type, lowered_type(type.element))
    return type


def _values_of(op: Operation) -> list[Value]:
    return [*op.results, *(arg for region in op.regions for block in region.blocks for arg in block.args)]


def _types_in(op: Operation) -> list[Type]:
    signatures = [attr.type for attr in op.attrs.values() if isinstance(attr, TypeAttr)]
    return [*(value.type for value in _values_of(op)), *signatures]


def _retype(root: Operation) -> None:
    """Functions, calls, loops and branches only hand values on, so they take the lowered types as they are."""
    ops = root.walk()
    for op in ops:
        is_stuck = any(lowered_type(value.type) is not value.type for value in (*op.operands, *op.results))
        if is_stuck and not (op.is_registered and is_built_in(type(op))):
            raise op.error("cannot be lowered: no function is registered for it with @lowers")
    for op in ops:
        for value in _values_of(op):
            value.type = lowered_type(value.type)
        for key, attr in op.attrs.items():
            if isinstance(attr, TypeAttr):
                op.attrs[key] = TypeAttr(lowered_type(attr.type))
