"""Functions and calls, and where a function's body may take the place of a call."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import ClassVar

from pyopt.define.op import Op
from pyopt.define.traits import IsolatedFromAbove, Symbol, Terminator
from pyopt.ir import ArrayAttr, Block, DictAttr, Operation, Region, SymbolRef, Symbols, Type, TypeAttr, Value


def _erase_attribute_entries(op: Op, arguments: Collection[int], results: Collection[int]) -> None:
    """Functions and calls alike may list a dictionary of attributes for each argument and result."""
    for key, positions in (("arg_attrs", arguments), ("res_attrs", results)):
        if isinstance(entries := op.attrs.get(key), ArrayAttr):
            op.attrs[key] = left = ArrayAttr(
                tuple(each for at, each in enumerate(entries.items) if at not in positions)
            )
            if all(each is DictAttr(()) for each in left.items):
                del op.attrs[key]


class CallableLike(Symbol, IsolatedFromAbove):
    """A function. MLIR: CallableOpInterface.

    Its first region is its body, which a declaration lacks. A call runs that with the call's arguments as those of the
    entry block, until a `ReturnLike` op gives the call's results. It runs at no other time, unless something other than
    a call names it, or it is visible outside its module.
    """

    @property
    def is_declaration(self) -> bool:
        return not self.regions[0].blocks

    @property
    def entry(self) -> Block:
        return self.regions[0].entry

    @property
    def argument_types(self) -> Sequence[Type]:
        """By default this and `return_types` are read off the body, so one that may be a declaration overrides them."""
        return self.entry.arg_types if self.regions[0].blocks else ()

    @property
    def return_types(self) -> Sequence[Type]:
        return next((end.operand_types for end in self.returns()), ())

    def returns(self) -> list[ReturnLike]:
        return [block.last for block in self.regions[0].blocks if isinstance(block.last, ReturnLike)]

    def may_inline(self) -> bool:
        """Whether a copy of the body may stand for a call."""
        return True

    def may_change_signature(self) -> bool:
        """Whether `erase_from_signature` leaves it valid. By default it does if only the body states its types."""
        is_read_off_body = all(
            getattr(type(self), name) is getattr(CallableLike, name) for name in ("argument_types", "return_types")
        )
        return is_read_off_body and not any(isinstance(attr, TypeAttr) for attr in self.attrs.values())

    def erase_from_signature(self, arguments: Collection[int], results: Collection[int]) -> None:
        """By position, once the arguments are unused and the results are no longer returned."""
        self.entry.erase_arguments(arguments)
        _erase_attribute_entries(self, arguments, results)


class ReturnLike(Terminator):
    """Ends the function right around it, whose results are its operands. MLIR: ReturnLike."""

    branch_name: ClassVar[str | None] = None
    """The branch that it becomes when a body of several blocks is inlined. Without one, no such body is."""


class CallLike(Op):
    """Calls a function, and does nothing else. Its results are the function's. MLIR: CallOpInterface.

    By default the function is the one that the property `callee` names, and all operands are its arguments.
    """

    @property
    def callee_symbol(self) -> SymbolRef | None:
        """None for a call of a value."""
        symbol = self.attrs.get("callee")
        return symbol if isinstance(symbol, SymbolRef) else None

    def argument_span(self) -> range:
        """The positions of the arguments in `operands`."""
        return range(len(self.operands))

    def may_inline(self) -> bool:
        return True

    @property
    def call_arguments(self) -> list[Value]:
        span = self.argument_span()
        return self.operands[span.start : span.stop]

    def erase_from_signature(self, arguments: Collection[int], results: Collection[int]) -> None:
        """Follows the same change to the function."""
        span = self.argument_span()
        self.declaration.operands.erase(self, {span[at] for at in arguments})
        self.set_results([result for result in self.results if result.index not in results])
        _erase_attribute_entries(self, arguments, results)

    def resolve_callee(self, symbols: Symbols) -> CallableLike | None:
        found = symbols.lookup(self, symbol) if (symbol := self.callee_symbol) else None
        return found if isinstance(found, CallableLike) else None

    def verify_symbols(self, symbols: Symbols) -> None:
        if callee := self.resolve_callee(symbols):
            self.require_signature(callee.argument_types, callee.return_types)
        elif self.callee_symbol:
            raise self.error(f"'{self.callee_symbol}' does not reference a valid function")

    def require_signature(self, inputs: Sequence[Type], results: Sequence[Type]) -> None:
        """For a verifier: the arguments and results have these types."""
        arguments = [value.type for value in self.call_arguments]
        for what, found, wanted in (("operand", arguments, inputs), ("result", self.result_types, results)):
            if len(found) != len(wanted):
                raise self.error(f"incorrect number of {what}s for callee")
            for at, (type, expected) in enumerate(zip(found, wanted)):
                if type is not expected:
                    raise self.error(
                        f"{what} type mismatch: expected '{expected}', but got '{type}' for {what} number {at}"
                    )


class InliningHost(Op):
    """A call directly in one of its regions may be replaced by its callee's body. MLIR: DialectInlinerInterface.

    No other op is inlined into, since it may restrict what it holds. A function takes part in `-inline`, as a callee
    too, only if it is a host.
    """

    takes_several_blocks: ClassVar[bool] = False

    def can_host(self, body: Region) -> bool:
        """Whether the ops of this body may stand here."""
        return True


class DependsOnScope(Op):
    """Is valid only in some places, so the inliner asks before it copies the op. MLIR: isLegalToInline."""

    def can_inline_into(self, host: Operation) -> bool:
        """`host` is the op right around the call. This one may be at any depth in the callee."""
        raise NotImplementedError

    def settle_in(self, symbols: Symbols) -> None:
        """Adapts the copy, once it is in a host that is not a function. An `Error` calls the inlining off."""
