"""Which handles a step leaves dangling, and the error for using one."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pyopt.dialects.transform import Entity, TransformOp
from pyopt.dialects.transform.base import Rewriting
from pyopt.ir import Attribute, Error, Operation, Value

Payloads = Mapping[Value, Sequence[Entity]]


def owner_of(entity: Entity) -> Operation | None:
    """The op whose end is also the entity's."""
    if isinstance(entity, Value):
        return entity.op or (entity.block.parent_op if entity.block else None)
    return entity if isinstance(entity, Operation) else None


class Invalidation(NamedTuple):
    """`step` has consumed the op `consumed`, which is or contains what the handle `held`."""

    step: Operation
    consumed: Operation | None = None
    held: Operation | Value | None = None

    def error(self, handle: Value, user: Operation) -> Error:
        error = Error("op uses a handle invalidated by a previously executed transform op", user.loc)
        error.note("handle to invalidated ops", handle.loc)
        error.note("invalidated by this transform op, which consumes them", self.step.loc)
        if self.consumed and self.held:
            error.note("it has consumed this op", self.consumed.loc)
            if self.held is not self.consumed:
                error.note("the handle stood for this part of it", self.held.loc)
        return error


def invalidated_by(step: TransformOp, consumed: Payloads, live: Payloads) -> dict[Value, Invalidation]:
    """The handles that a step consumes, and all others to the same payload or to something inside it."""
    ops: set[Operation] = set()
    for payload in consumed.values():
        entities = [entity for entity in payload if not isinstance(entity, Attribute)]
        if len(set(entities)) < len(entities) and not step.allows_repeats:
            raise Error("a handle that is consumed points to a payload entity more than once", step.loc)
        for owner in filter(None, map(owner_of, entities)):
            if isinstance(step, Rewriting) and not ops.isdisjoint(owner.ancestors()):
                raise Error("a handle that is consumed points to an op after one that contains it", step.loc)
            ops.add(owner)
    found = dict.fromkeys(consumed, Invalidation(step))
    for handle, payload in live.items() if ops else ():
        for held in payload:
            if isinstance(held, Attribute) or (inner := owner_of(held)) is None:
                continue
            if outer := next((each for each in (inner, *inner.ancestors()) if each in ops), None):
                found[handle] = Invalidation(step, outer, held)
                break
    return found
