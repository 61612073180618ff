"""What one block knows about the memrefs that it sees. MLIR: DeallocationState."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.define import DistinctObjects, ViewLike
from pyopt.dialects import arith, bufferization, memref
from pyopt.dialects.scf.building import choose
from pyopt.ir import Block, Builder, MemRefType, Operation, Value, i1
from pyopt.transforms.deallocation.channels import memrefs_in

Flag = Value | bool
"""Whether the block owns the allocation behind a memref. As a value, that is known only at run time."""


class Ownership:
    def __init__(self, block: Block) -> None:
        self.block = block
        self.builder = Builder(block)
        self.flags: dict[Value, Flag | None] = {}
        """None where no one flag tells, as for a choice between two buffers. A missing memref is not owned."""
        self.held: list[Value] = []
        """The memrefs to free at the end of the block, each if its flag holds."""
        self._constants: dict[bool, Value] = {}

    def hold(self, buffer: Value, flag: Flag | None) -> Value:
        self.flags[buffer] = flag
        self.held.append(buffer)
        return buffer

    def as_value(self, flag: Flag | None) -> Value:
        assert flag is not None
        if isinstance(flag, Value):
            return flag
        if flag not in self._constants:
            start = Builder(loc=self.builder.loc).move_to_start(self.block)
            self._constants[flag] = arith.constant(start, int(flag), i1)
        return self._constants[flag]

    def inherit(self, op: Operation) -> None:
        """Gives an op's other memrefs the flag of its operands, if they agree and it is known to hand one on."""
        results = [result for result in memrefs_in(op.results) if result not in self.flags]
        flags = {self.flags.get(operand, False) for operand in memrefs_in(op.operands)} if results else set()
        if flags - {False}:
            is_alias = isinstance(op, ViewLike | arith.SelectOp | DistinctObjects)
            self.flags.update(dict.fromkeys(results, flags.pop() if is_alias and len(flags) == 1 else None))

    def owned_version(self, buffer: Value) -> Value:
        """The buffer if the block owns it, and else a copy."""
        flag = self._flag_of_choice(buffer)
        if flag is True:
            return buffer

        def copy() -> list[Value]:
            return [self.builder(bufferization.CloneOp(buffer, type=buffer.type))]

        (version,) = copy() if flag is None else choose(self.builder, self.as_value(flag), lambda: [buffer], copy)
        return self.hold(version, True)

    def _flag_of_choice(self, buffer: Value) -> Flag | None:
        flag, select = self.flags.get(buffer, False), buffer.producer(arith.SelectOp)
        if flag is not None or select is None:
            return flag
        flags = [self.flags.get(choice, False) for choice in select.operands[1:]]
        return None if None in flags else self.builder(arith.SelectOp(select.operands[0], *map(self.as_value, flags)))

    def allocations(self) -> list[Value]:
        """What `held` are views of."""
        return [self._base_buffer(buffer) for buffer in self.held]

    def conditions(self) -> list[Value]:
        return [self.as_value(self.flags[buffer]) for buffer in self.held]

    def _base_buffer(self, buffer: Value) -> Value:
        if not isinstance(buffer.type, MemRefType):
            buffer = self.builder(memref.ReinterpretCastOp.build(buffer, 0, [], []))
        elif not memref.is_strided(buffer.type):
            return buffer  # Only the whole of an allocation can have such a layout.
        return self.builder(memref.ExtractStridedMetadataOp(buffer))

    def free_all(self, retained: Sequence[Value]) -> dict[Value, Value]:
        """Before leaving the region."""
        return self.free(self.allocations(), self.conditions(), retained) if self.held or retained else {}

    def free(self, allocations: list[Value], conditions: list[Value], retained: Sequence[Value]) -> dict[Value, Value]:
        """Gives the new flag of each retained memref."""
        op = self.builder.insert(bufferization.DeallocOp(allocations, conditions, retained))
        flags = dict(zip(retained, op.results))
        self.flags.update(flags)
        return flags
