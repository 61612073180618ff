"""What each handle of a running script stands for, and how one step is run."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from pyopt.define import OpTable
from pyopt.dialects.common.mixed import join_mixed
from pyopt.dialects.transform import Entity, HandleType, TransformOp
from pyopt.ir import Attribute, Block, Error, IntegerAttr, Mixed, Operation, Symbols, Value, index
from pyopt.ir.builder import OpT
from pyopt.passes.manager import PassManager
from pyopt.rewrite import Rewriter
from pyopt.script.inert import warn_of_unused_attributes
from pyopt.script.invalidation import Invalidation, invalidated_by, owner_of
from pyopt.transforms.linalg.refusal import Refusal, refuse

Payload = Sequence[Entity]
Meaning = Callable[[Any, "State"], Sequence[Payload] | None]
"""Runs a step, and gives the payload of each of its results. It raises a `Refusal` for a silenceable failure."""

MEANINGS: OpTable[Meaning] = OpTable()
interprets = MEANINGS.register


class PartialFailure(Refusal):
    """A silenceable failure of a step that has results all the same."""

    results: Sequence[Payload] = ()


class State:
    """MLIR: TransformState."""

    def __init__(self, root: Operation, manager: PassManager) -> None:
        self.root, self.manager = root, manager
        self.rewriter = Rewriter()
        self.rewriter.match_upstream = manager.settings.match_upstream
        self.symbols = Symbols()
        self.payloads: dict[Value, list[Entity]] = {}
        self.holders: dict[Operation, dict[Value, None]] = {}
        """For an op, the handles to it or to a value that it defines."""
        self._replacements: dict[Entity, Entity] = {}
        self.stale: dict[Value, Invalidation] = {}
        """The handles that may no longer be used, and why."""
        self.unchecked: list[Operation] = []
        """The steps that have run and that leave it to the script to keep the payload valid."""
        self._consumed: dict[Operation, list[Value]] = {}
        self.running: list[Operation] = []
        """The named sequences that have been entered."""

    # Handles

    def __getitem__(self, handle: Value) -> list[Entity]:
        """Without what has been erased."""
        return [entity for entity in map(self._latest, self.payloads[handle]) if self.exists(entity)]

    def _latest(self, entity: Entity) -> Entity:
        while entity in self._replacements:
            entity = self._replacements[entity]
        return entity

    def exists(self, entity: Entity) -> bool:
        owner = owner_of(entity)
        return isinstance(entity, Attribute) or owner is self.root or (owner is not None and owner.parent is not None)

    def ops(self, handle: Value) -> list[Operation]:
        return [entity for entity in self[handle] if isinstance(entity, Operation)]

    def values(self, handle: Value) -> list[Value]:
        return [entity for entity in self[handle] if isinstance(entity, Value)]

    def params(self, handle: Value) -> list[Attribute]:
        return [entity for entity in self[handle] if isinstance(entity, Attribute)]

    def targets(self, handle: Value, kind: type[OpT], what: str) -> list[OpT]:
        """The ops, all of one kind, of a handle whose ops are each to be rewritten."""
        found = []
        for op in self.ops(handle):
            if not isinstance(op, kind):
                raise refuse(op, f"transform applied to the wrong op kind: expected {what}")
            found.append(op)
        return found

    def only_op(self, handle: Value) -> Operation:
        ops = self.ops(handle)
        if len(ops) != 1:
            raise Refusal(f"requires exactly one payload op, but the handle has {len(ops)}")
        return ops[0]

    def indices(self, handle: Value) -> list[Mixed]:
        """The integers of a parameter, or the results of ops that each give one index."""
        found: list[Mixed] = []
        for entity in self[handle]:
            if isinstance(entity, IntegerAttr):
                found.append(entity.value)
            elif isinstance(entity, Operation) and entity.result_types == [index]:
                found.append(entity.result)
            else:
                raise Refusal("expected sizes to be integer parameters, or ops with a single index-typed result")
        return found

    def sizes(self, static: Sequence[int], handles: Sequence[Value], at: int = 0, count: int = 1) -> list[Mixed]:
        """The sizes for target number `at` of `count`. Each handle has one for all targets, or one for each."""
        sizes: list[Mixed] = []
        for item in join_mixed(static, handles):
            choices = [item] if isinstance(item, int) else self.indices(item)
            if len(choices) not in (1, count):
                raise Refusal(f"expected as many sizes ({len(choices)}) as target ops ({count})")
            sizes.append(choices[at % len(choices)])
        return sizes

    def bind(self, handle: Value, payload: Iterable[Entity]) -> None:
        entities = list(payload)
        assert isinstance(handle.type, HandleType)
        for entity in entities:
            if not handle.type.admits(entity):
                found = entity.name if isinstance(entity, Operation) else entity
                raise Error(f"incompatible payload: a handle of type '{handle.type}' cannot hold '{found}'", handle.loc)
        self._release(handle)
        self.payloads[handle] = entities
        self.stale.pop(handle, None)
        for owner in filter(None, map(owner_of, entities)):
            self.holders.setdefault(owner, {})[handle] = None

    def _release(self, handle: Value) -> None:
        for entity in self.payloads.pop(handle, ()):
            owner = owner_of(self._latest(entity))
            if owner in self.holders:
                self.holders[owner].pop(handle, None)

    def is_held(self, op: Operation) -> bool:
        return bool(self.holders.get(op))

    def follow(self, old: Operation, new: Operation) -> None:
        """Makes the handles to an erased op and its results stand for those of its replacement."""
        if self.is_held(old):
            self._replacements.update([(old, new), *zip(old.results, new.results)])
            self.holders.setdefault(new, {}).update(self.holders.pop(old))

    # Running

    @contextmanager
    def entering(self, block: Block, arguments: Sequence[Payload]) -> Iterator[list[Operation]]:
        """Binds a block's arguments, and gives its steps. Its handles end with it."""
        ops = block.ops
        try:
            for handle, payload in zip(block.args, arguments, strict=True):
                self.bind(handle, payload)
            yield ops[:-1]
        finally:
            for handle in [*block.args, *(result for step in ops for result in step.results)]:
                self._release(handle)

    def run_block(
        self, block: Block, arguments: Sequence[Payload], suppressed: list[Refusal] | None = None
    ) -> list[Payload]:
        """Gives what the block yields. With `suppressed`, it adds each silenceable failure to that and goes on."""
        with self.entering(block, arguments) as steps:
            for step in steps:
                try:
                    self.run(step)
                except Refusal as refusal:
                    if suppressed is None:
                        raise
                    suppressed.append(refusal)
            self._require_usable(block.terminator)
            return [self[handle] for handle in block.terminator.operands]

    def run(self, step: Operation) -> None:
        meaning = MEANINGS.find(type(step))
        if meaning is None or not isinstance(step, TransformOp):
            raise step.error("cannot be run as a step of a script")
        self._require_usable(step)
        if step not in self._consumed:
            warn_of_unused_attributes(step)
            self._consumed[step] = step.consumed_handles()
        doomed = invalidated_by(step, {handle: self[handle] for handle in self._consumed[step]}, self.holders)
        results: Sequence[Payload] = [[] for _ in step.results]
        try:
            results = meaning(step, self) or results
        except Error as error:
            error.loc = error.loc or step.loc
            results = error.results if isinstance(error, PartialFailure) else results
            raise
        finally:
            self.stale |= doomed
            for handle in doomed:
                self._release(handle)
            for result, payload in zip(step.results, results, strict=True):
                self.bind(result, payload)

    def _require_usable(self, step: Operation) -> None:
        for handle in step.operands:
            if handle in self.stale:
                raise self.stale[handle].error(handle, step)
