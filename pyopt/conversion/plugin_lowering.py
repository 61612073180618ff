"""`-lower-plugin-ops`: replaces the ops and types of plugins with built-in ones, as each plugin says."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import Any

from pyopt.conversion.plugin_ops import LOWERINGS
from pyopt.define import Branch, Bufferizable, CallableLike, CallLike, ReturnLike
from pyopt.define.registry import DIALECTS, dialect_of, is_built_in, load_dialect
from pyopt.dialects.builtin import UnrealizedConversionCastOp
from pyopt.ir import Builder, Operation, Type, Value, is_tensor
from pyopt.ir.diagnostics import suggestion
from pyopt.passes.base import Option, Pass, UsageError
from pyopt.rewrite.conversion import (
    ConversionPattern,
    ConversionRewriter,
    ConversionTarget,
    apply_full_conversion,
    apply_partial_conversion,
)
from pyopt.rewrite.retyping import has_legal_types, retype, retype_root, types_in
from pyopt.rewrite.type_converter import lowered_types


class LowerPluginOps(Pass, name="lower-plugin-ops"):
    """Replace the ops and types of plugins with built-in ones, as each plugin says."""

    dialects = Option[tuple[str, ...]]((), "Lower only these, and leave casts where they meet others")

    def run(self, op: Operation) -> None:
        for name in self.dialects:
            if not load_dialect(name):
                raise UsageError(f"-{self.name}: there is no dialect '{name}'{suggestion(name, DIALECTS)}")
        is_full = not self.dialects and not any(map(_awaits_bufferization, op.walk()))
        PluginLowering(self.dialects).run(op, is_full)


def _awaits_bufferization(op: Operation) -> bool:
    """Such an op may hold on to a plugin's types, for the ops that take its place to be lowered later."""
    return isinstance(op, Bufferizable) and not LOWERINGS.find(type(op)) and any(map(is_tensor, types_in(op)))


class PluginLowering:
    """Of some dialects, or of all. The ops that `spares` names keep their place, with casts around them."""

    def __init__(self, dialects: Collection[str] = (), spares: Callable[[Operation], bool] = lambda op: False) -> None:
        self.dialects, self.spares = dialects, spares
        self.types = lowered_types(
            lambda each: not is_built_in(type(each)) and self._is_chosen(dialect_of(each.type_name))
        )

    def _is_chosen(self, dialect: str) -> bool:
        return not self.dialects or dialect in self.dialects

    def _lowering_of(self, op: Operation) -> Callable[..., Any] | None:
        return LOWERINGS.find(type(op)) if self._is_chosen(op.dialect) and not self.spares(op) else None

    def is_legal(self, op: Operation) -> bool:
        return not self._lowering_of(op) and has_legal_types(op, self.types)

    def _pattern_for(self, op: Operation) -> ConversionPattern | None:
        return self._lower if self._lowering_of(op) else retype if _can_retype(op) else None

    def run(self, root: Operation, is_full: bool) -> None:
        rewriter = ConversionRewriter(self.types, UnrealizedConversionCastOp)
        target = ConversionTarget(self.is_legal, self._pattern_for)
        retype_root(root, rewriter)
        if is_full:
            apply_full_conversion(root, target, rewriter, "no function is registered for it with @lowers")
        else:
            apply_partial_conversion(root, target, rewriter)

    def _lower(self, op: Operation, rewriter: ConversionRewriter) -> list[tuple[Value, ...]]:
        lowering = self._lowering_of(op)
        assert lowering is not None
        operands = [parts[0] if len(parts) == 1 else tuple(parts) for parts in map(rewriter.remapped, op.operands)]
        given = _as_tuple(lowering(op, Builder(op), *operands))
        is_one_group = len(op.results) == 1 and all(isinstance(each, Value) for each in given)
        groups = [given] if is_one_group else list(map(_as_tuple, given))
        if not all(isinstance(value, Value) for group in groups for value in group):
            raise TypeError("a lowering must give values, as `builder(op)` does")
        found = [self.types.convert_all(value.type for value in group) for group in groups]
        wanted = list(map(self.types.convert, op.result_types))
        if found != wanted:
            found_text, wanted_text = ([type for types in each for type in types] for each in (found, wanted))
            raise TypeError(f"the lowering gave values of the types {found_text}, where {wanted_text} are needed")
        return groups


def _as_tuple(given: Any) -> tuple[Any, ...]:
    return (given,) if isinstance(given, Value | Type | Operation) else tuple(given or ())


def _can_retype(op: Operation) -> bool:
    """Built-in ops only hold or hand on a plugin's values. A plugin's op may have to follow what it calls."""
    if op.is_terminator and not op.successors and (parent := op.parent_op) and not _can_retype(parent):
        return False
    return op.is_registered and (is_built_in(type(op)) or isinstance(op, Branch | CallLike | CallableLike | ReturnLike))
