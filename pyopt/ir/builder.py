"""Inserting new ops."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Self, TypeVar

from pyopt.ir.blocks import Block
from pyopt.ir.locations import UNKNOWN, Origin
from pyopt.ir.operation import Operation
from pyopt.ir.values import Value

OpT = TypeVar("OpT", bound=Operation)


class Builder:
    """Inserts ops at a point: before an op, or at the end of a block. They get its location unless they have one.

    MLIR: OpBuilder.
    """

    def __init__(self, point: Operation | Block | None = None, loc: Origin = UNKNOWN) -> None:
        self.block: Block | None = None
        self.before: Operation | None = None
        self.loc = loc
        if point is not None:
            self.move_to(point)

    def move_to(self, point: Operation | Block) -> Self:
        """Goes before an op, taking its location, or to the end of a block."""
        if isinstance(point, Block):
            self.block, self.before = point, None
        else:
            self.block, self.before, self.loc = point.parent, point, point.loc
        return self

    def move_after(self, op: Operation) -> Self:
        self.block, self.before, self.loc = op.parent, op.next, op.loc
        return self

    def move_to_start(self, block: Block) -> Self:
        self.block, self.before = block, block.first
        return self

    def move_after_definition(self, value: Value) -> None:
        if value.op is not None:
            self.move_after(value.op)
        else:
            assert value.block is not None
            self.move_to_start(value.block)

    @contextmanager
    def at(self, point: Operation | Block | None = None) -> Iterator[Self]:
        """Moves for the length of a `with` statement, then comes back."""
        saved = self.block, self.before, self.loc
        try:
            yield self if point is None else self.move_to(point)
        finally:
            self.block, self.before, self.loc = saved

    def insert(self, op: OpT) -> OpT:
        block = self.block if self.before is None else self.before.parent
        if block is None:
            raise ValueError("the builder's insertion point is unset or erased")
        if op.parent is not None:
            raise ValueError(f"this {op.name} is already in a block; move or clone it instead")
        if op.loc is UNKNOWN:
            for each in op.walk() if op.regions else (op,):
                if each.loc is UNKNOWN:
                    each.loc = self.loc
        block.insert(op, self.before)
        return op

    def __call__(self, op: Operation) -> Value:
        """Inserts an op and gives its only result."""
        if not op.results:
            raise ValueError(f"this {op.name} has no result to give; use insert()")
        return self.insert(op).results[0]

    def clone(self, op: OpT, mapping: dict[Value, Value] | None = None) -> OpT:
        return self.insert(op.clone(mapping))

    def clone_body(self, block: Block, args: Sequence[Value], mapping: dict[Value, Value] | None = None) -> list[Value]:
        """Inserts a copy of a block's ops, run on `args`. Gives what its terminator would have yielded."""
        mapping = {} if mapping is None else mapping
        mapping.update(zip(block.args, args))
        *ops, terminator = block
        for op in ops:
            self.clone(op, mapping)
        return [mapping.get(value, value) for value in terminator.operands]
