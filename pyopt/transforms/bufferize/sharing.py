"""Which tensors of an op may lie in one buffer, and which buffers it writes. These are the facts of its model."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from pyopt.define import DestinationStyle
from pyopt.ir import Operation, Value, is_tensor

if TYPE_CHECKING:
    from pyopt.transforms.bufferize.conventions import Conventions


class Use(NamedTuple):
    """Operand number `at` of `op`. MLIR: OpOperand."""

    op: Operation
    at: int

    @property
    def value(self) -> Value:
        return self.op.operands[self.at]


def tensor_uses(op: Operation) -> list[Use]:
    return [Use(op, at) for at, value in enumerate(op.operands) if is_tensor(value.type)]


class Alias(NamedTuple):
    """`value` lies in the buffer of `operand`, unless that gets a copy. MLIR: AliasingValue."""

    operand: Use
    """Of the op, or of a terminator in its regions."""
    value: Value
    is_equivalent: bool = True
    """Whether it is all of that buffer, and not any view of it."""
    is_definite: bool = True
    """Whether it always lies there, and not only on some runs."""
    provided: Sequence[tuple[Value, Value]] = ()
    """It is equivalent and definite only if each of these pairs is equivalent."""


class Sharing(NamedTuple):
    """By default an op reads its operands, and gives each result a new buffer. Operands go by their position."""

    aliases: Sequence[Alias] = ()
    written: Collection[int] = ()
    unread: Collection[int] = ()
    """Besides those that the model `ignores`."""
    read_via: Mapping[int, Value] = {}
    """The operands that count as read only if another value is."""
    pinned: Collection[int] = ()
    """The operands whose copy would defeat the op's purpose. They are decided first. MLIR: mustBufferizeInPlace."""
    exposed: Collection[int] = ()
    """The operands whose buffer may be used at any later time."""
    read_only: Collection[Value] = ()
    """Those of its results and block arguments whose buffers must not be written."""
    twins: Sequence[Sequence[Value]] = ()
    """Groups of results that may lie in one buffer, whatever the operands."""


SharingOf = Callable[[Any, "Conventions"], Sharing]
_NOTHING = Sharing()


def nothing_shared(op: Operation, conventions: Conventions) -> Sharing:
    return _NOTHING


def read_only_results(op: Operation, conventions: Conventions) -> Sharing:
    return Sharing(read_only=op.results)


def updates(op: Operation, operands: Sequence[int]) -> Sharing:
    """Each result in turn is one of these operands, written to."""
    written = [at for at in operands if is_tensor(op.operands[at].type)]
    return Sharing([Alias(Use(op, at), result) for at, result in zip(written, op.results)], written)


def updating(*operands: int) -> SharingOf:
    return lambda op, conventions: updates(op, operands)


def in_destinations(op: DestinationStyle, conventions: Conventions) -> Sharing:
    return updates(op, op.init_span())


def viewing(is_equivalent: bool, reads: bool = False) -> SharingOf:
    """Its result lies in its first operand."""
    return lambda op, conventions: Sharing(
        [Alias(Use(op, 0), op.result, is_equivalent)], read_via={} if reads else {0: op.result}
    )


def anything(op: Operation, exposes: bool = False) -> Sharing:
    """What is assumed of an op that is left on tensors."""
    uses = tensor_uses(op)
    arguments = (arg for region in op.regions for block in region.blocks[:1] for arg in block.args)
    values = [value for value in (*op.results, *arguments) if is_tensor(value.type)]
    aliases = [Alias(use, value, False, False) for use in uses for value in values]
    operands = [use.at for use in uses]
    return Sharing(
        aliases, operands, exposed=operands if exposes and (values or op.successors) else (), read_only=values
    )
