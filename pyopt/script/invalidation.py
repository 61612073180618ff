"""Which handles a step leaves dangling, and the error for using one."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from pyopt.dialects.transform import Entity, TransformOp
from pyopt.dialects.transform.base import Rewriting
from pyopt.ir import Attribute, Error, Operation, Value

Payloads = Mapping[Value, Sequence[Entity]]
Holders = Mapping[Operation, Iterable[Value]]


def owner_of(entity: Entity) -> Operation | None:
    """The op whose end is also the entity's."""
    if isinstance(entity, Value):
        return entity.op or (entity.block.parent_op if entity.block else None)
    return entity if isinstance(entity, Operation) else None


class Invalidation(NamedTuple):
    """`step` has consumed the op `consumed`, which is or contains `held`: the handle's op, or its value's."""

    step: Operation
    consumed: Operation | None = None
    held: Operation | None = None

    def error(self, handle: Value, user: Operation) -> Error:
        error = Error("op uses a handle invalidated by a previously executed transform op", user.loc)
        error.note("handle to invalidated ops", handle.loc)
        error.note("invalidated by this transform op, which consumes them", self.step.loc)
        if self.consumed and self.held:
            error.note("it has consumed this op", self.consumed.loc)
            if self.held is not self.consumed:
                error.note("the handle stood for this part of it", self.held.loc)
        return error


def invalidated_by(step: TransformOp, consumed: Payloads, holders: Holders) -> dict[Value, Invalidation]:
    """The handles that a step consumes, and all others to the same payload or to something inside it."""
    ops: dict[Operation, None] = {}
    for payload in consumed.values():
        entities = [entity for entity in payload if not isinstance(entity, Attribute)]
        if len(set(entities)) < len(entities) and not step.allows_repeats:
            raise Error("a handle that is consumed points to a payload entity more than once", step.loc)
        for owner in filter(None, map(owner_of, entities)):
            if isinstance(step, Rewriting) and any(outer in ops for outer in owner.ancestors()):
                raise Error("a handle that is consumed points to an op after one that contains it", step.loc)
            ops[owner] = None
    found: dict[Value, Invalidation] = {}
    for outer in ops:
        for inner in outer.walk():
            for handle in holders.get(inner, ()):
                found.setdefault(handle, Invalidation(step, outer, inner))
    return dict.fromkeys(consumed, Invalidation(step)) | found
