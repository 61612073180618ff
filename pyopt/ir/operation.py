"""The op: the one unit of IR. What a given op means is up to its class, which `pyopt.define` helps to declare."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count, repeat
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar, overload

from pyopt.ir.blocks import Block, Region
from pyopt.ir.diagnostics import Error, about
from pyopt.ir.interned import Attribute, Type
from pyopt.ir.limits import DEEP_RECURSION
from pyopt.ir.locations import UNKNOWN, Origin
from pyopt.ir.memory_effect import Effect
from pyopt.ir.values import Value

if TYPE_CHECKING:
    from pyopt.ir.symbols import Symbols

T = TypeVar("T")


class Accessor(Generic[T]):
    """A named part of an op, read and written like an ordinary attribute."""

    @overload
    def __get__(self, op: None, owner: Any) -> Self: ...
    @overload
    def __get__(self, op: object, owner: Any) -> T: ...
    def __get__(self, op: Any, owner: Any) -> Any:
        return self if op is None else self.get(op)

    def __set__(self, op: Any, value: T) -> None:
        self.set(op, value)

    def get(self, op: Operation) -> T:
        raise NotImplementedError

    def set(self, op: Operation, value: T) -> None:
        raise AttributeError("this part of an op cannot be assigned to")


class _OnlyResult(Accessor[Value]):
    def get(self, op: Operation) -> Value:
        (result,) = op.results
        return result


class Operation:
    """Operands, results, attributes, regions and successors, under a name.

    Change `operands` and `successors` only through their setters, which keep the use lists.
    """

    __slots__ = ("attrs", "loc", "next", "operands", "order", "parent", "prev", "regions", "results", "successors")

    attrs: dict[str, Attribute]
    """Both the properties that the op declares and any other attributes."""
    loc: Origin
    operands: list[Value]
    results: tuple[Value, ...]
    regions: tuple[Region, ...]
    successors: tuple[Block, ...]
    parent: Block | None
    """None once the op is erased."""
    prev: Operation | None
    next: Operation | None
    order: int | None

    name: ClassVar[str]
    dialect: ClassVar[str]
    result: Accessor[Value] = _OnlyResult()

    # What generic code asks of an op. Traits set these.
    is_registered: ClassVar[bool] = True
    is_constant: ClassVar[bool] = False
    is_terminator: ClassVar[bool] = False
    is_commutative: ClassVar[bool] = False
    is_isolated: ClassVar[bool] = False
    is_symbol_table: ClassVar[bool] = False
    is_pure: ClassVar[bool] = False
    has_recursive_effects: ClassVar[bool] = False
    is_sealed: ClassVar[bool] = False
    has_graph_regions: ClassVar[bool] = False
    needs_terminators: ClassVar[bool] = True
    goes_by_signature: ClassVar[bool] = False
    """Whether `signature_of` decides its result types and all of `check` but `checks_beyond_signature`."""

    @classmethod
    def create(
        cls,
        operands: Iterable[Value] = (),
        types: Sequence[Type] = (),
        attrs: dict[str, Attribute] | None = None,
        regions: Sequence[Region] = (),
        successors: Sequence[Block] = (),
        loc: Origin = UNKNOWN,
    ) -> Self:
        """An op from its raw parts, as the generic form lists them. It keeps `attrs` itself, not a copy."""
        op = object.__new__(cls)
        op.assemble(operands, types, {} if attrs is None else attrs, regions, successors, loc)
        return op

    def assemble(
        self,
        operands: Iterable[Value],
        types: Sequence[Type],
        attrs: dict[str, Attribute],
        regions: Sequence[Region],
        successors: Sequence[Block],
        loc: Origin,
    ) -> None:
        self.parent = self.prev = self.next = self.order = None
        self.attrs = attrs
        self.loc = loc
        self.operands = operands = [*operands]
        for value in operands:
            uses = value.uses
            uses[self] = uses[self] + 1 if self in uses else 1
        self.results = self.regions = self.successors = ()
        if len(types) == 1:
            self.results = (Value(types[0], self, 0),)
        elif types:
            self.set_result_types(types)
        if regions:
            self.regions = tuple(regions)
            for region in regions:
                region.parent = self
        if successors:
            self.set_successors(successors)

    def set_result_types(self, types: Sequence[Type]) -> None:
        """Gives the op new results, so the old ones must be unused."""
        self.results = tuple(map(Value, types, repeat(self), count()))

    def set_results(self, results: Iterable[Value]) -> None:
        """Drops, reorders or adopts results. They keep their uses."""
        self.results = tuple(results)
        for at, result in enumerate(self.results):
            result.op, result.index = self, at

    # Hooks

    def check(self) -> None:
        """Raises an `Error` if the op itself is malformed. The ops in its regions are not yet verified."""

    def checks_beyond_signature(self) -> Sequence[Callable[[Any], None]]:
        """What is left of `check` to run on an op, once another of the same `signature_of` has passed."""
        return (type(self).check,)

    def check_regions(self) -> None:
        """As `check`, once the ops in its regions are verified."""

    def verify_symbols(self, symbols: Symbols) -> None:
        """Checks the symbols that the op refers to, once every op is verified."""

    def symbols_named_by_string(self) -> Sequence[str]:
        """Those that it uses although no symbol reference shows it."""
        return ()

    def constant_value(self) -> Attribute | None:
        return None

    def effects(self) -> Sequence[Effect] | None:
        """What the op does to memory, apart from the ops in its regions. None means anything."""
        return () if self.is_pure or self.has_recursive_effects else None

    def is_speculatable(self) -> bool:
        """Whether the op, apart from the ops in its regions, ends and is defined for all operands."""
        return self.is_pure

    def error(self, message: str) -> Error:
        return about(self, Error(f"'{self.name}' op {message}", self.loc))

    # Operands and successors

    @property
    def operand_types(self) -> list[Type]:
        return [value.type for value in self.operands]

    @property
    def result_types(self) -> list[Type]:
        return [value.type for value in self.results]

    @property
    def is_unused(self) -> bool:
        for result in self.results:  # noqa: SIM110 (a generator costs too much here)
            if result.uses:
                return False
        return True

    def set_operand(self, at: int, value: Value) -> None:
        old = self.operands[at]
        if old.uses[self] == 1:
            del old.uses[self]
        else:
            old.uses[self] -= 1
        self.operands[at] = value
        value.uses[self] = value.uses.get(self, 0) + 1

    def set_operands(self, values: Iterable[Value]) -> None:
        operands = list(values)
        for value in self.operands:
            value.uses.pop(self, None)
        self.operands = operands
        for value in operands:
            value.uses[self] = value.uses.get(self, 0) + 1

    def set_successors(self, blocks: Iterable[Block]) -> None:
        for block in self.successors:
            block.uses.pop(self, None)
        self.successors = tuple(blocks)
        for block in self.successors:
            block.uses[self] = block.uses.get(self, 0) + 1

    # Position

    @property
    def block(self) -> Block:
        """`parent`, for an op that is known to be in a block."""
        assert self.parent is not None
        return self.parent

    @property
    def parent_op(self) -> Operation | None:
        block = self.parent
        return block.parent.parent if block is not None and block.parent is not None else None

    def ancestors(self) -> Iterator[Operation]:
        """The ops around this one, innermost first."""
        op = self.parent_op
        while op is not None:
            yield op
            op = op.parent_op

    def enclosing(self, kind: type[T]) -> T | None:
        return next((op for op in self.ancestors() if isinstance(op, kind)), None)

    def contains(self, other: Operation) -> bool:
        """Whether `other` is this op or inside it."""
        return other is self or self in other.ancestors()

    def defines(self, value: Value) -> bool:
        """Whether `value` is defined inside one of the op's regions."""
        return any(region.defines(value) for region in self.regions)

    def ancestor_in(self, block: Block) -> Operation | None:
        """This op or the one around it that is directly in `block`."""
        op: Operation | None = self
        while op is not None and op.parent is not block:
            op = op.parent_op
        return op

    def is_before(self, other: Operation) -> bool:
        """For two ops of one block."""
        block = self.block
        block.order_of(other)  # First, because numbering one op may renumber the other.
        return block.order_of(self) < block.order_of(other)

    def walk(self, children_first: bool = False) -> list[Operation]:
        """This op and all inside it, as a list: skip those whose `parent` is None if you erase ops on the way."""
        found: list[Operation] = [] if children_first else [self]
        for region in self.regions:
            for block in region.blocks:
                block.collect(found, children_first)
        if children_first:
            found.append(self)
        return found

    def find(self, kind: type[T]) -> Iterator[T]:
        """The ops of one kind, parents first, without those erased on the way."""
        return (op for op in self.walk() if (op.parent is not None or op is self) and isinstance(op, kind))

    # Changes

    def detach(self) -> Self:
        if self.parent is not None:
            self.parent.remove(self)
        return self

    def move_before(self, other: Operation) -> None:
        if other is not self:
            other.block.insert(self.detach(), other)

    def move_after(self, other: Operation) -> None:
        if other is not self:
            self.detach()
            other.block.insert(self, other.next)

    def erase(self) -> None:
        """Removes the op and all inside it. Their `operands` stay readable, but no longer count as uses."""
        self.detach()
        for op in self.walk() if self.regions else (self,):
            op.parent = None
            for value in op.operands:
                value.uses.pop(op, None)
            for block in op.successors:
                block.uses.pop(op, None)

    def clone(self, mapping: dict[Value, Value] | None = None) -> Self:
        """A deep copy in no block. `mapping` replaces operands, and learns the copy of each value defined."""
        mapping = {} if mapping is None else mapping
        operands = [mapping.get(value, value) for value in self.operands]
        regions: list[Region] = []
        if self.regions:
            with DEEP_RECURSION:
                regions = [region.clone(mapping) for region in self.regions]
        copy = self.create(operands, self.result_types, dict(self.attrs), regions, self.successors, self.loc)
        mapping.update(zip(self.results, copy.results))
        return copy

    def __str__(self) -> str:
        from pyopt import print_ir  # The printer is a later layer, which only the package as a whole knows.

        return print_ir(self)

    def __repr__(self) -> str:
        return f"<{self.name}>"


Signature = tuple[object, ...]


def signature_of(op: Operation) -> Signature:
    """The op's class, attributes and types, how many successors and blocks it has, and its entry blocks' types.

    Large inputs have few signatures, so work that depends on nothing else is done once for each.
    """
    attrs = op.attrs
    parts: list[object] = [type(op), *attrs, *attrs.values()] if attrs else [type(op)]
    for value in op.operands:
        parts.append(value.type)
    parts.append(len(op.successors))
    for value in op.results:
        parts.append(value.type)
    for region in op.regions:
        parts.append(len(region.blocks))
        if region.blocks:
            for value in region.blocks[0].args:
                parts.append(value.type)
    return tuple(parts)
