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
    """Operand number `operand` of `step` stood for `consumed`, which is or contains `held`, of another handle."""

    step: Operation
    operand: int
    consumed: Operation | Value | None = None
    held: Operation | Value | None = None

    def error(self, handle: Value, user: Operation) -> Error:
        cause = f"invalidated by this transform op that consumes its operand #{self.operand}"
        ancestor = self.consumed and owner_of(self.consumed)
        if ancestor is None or self.held is None:
            message = "op uses a handle associated with empty payload and invalidated by a previously executed"
            return Error(f"{message} transform op", user.loc).note(cause, self.step.loc)
        error = Error("op uses a handle invalidated by a previously executed transform op", user.loc)
        error.note("invalidated handle" if isinstance(self.held, Value) else "handle to invalidated ops", handle.loc)
        if isinstance(self.held, Value) and self.held is self.consumed:
            error.note(f"{cause} and invalidates handles to the same values as associated with it", self.step.loc)
            return error.note("payload value", self.held.loc)
        reach = "all handles to payload IR entities associated with this operand and entities nested in them"
        error.note(f"{cause} and invalidates {reach}", self.step.loc)
        if isinstance(self.held, Value):
            error.note("ancestor op associated with the consumed handle", ancestor.loc)
            error.note(f"op defining the value as {_role(self.held)}", (owner_of(self.held) or ancestor).loc)
            return error.note("payload value", self.held.loc)
        error.note("ancestor payload op", ancestor.loc).note("nested payload op", self.held.loc)
        if isinstance(self.consumed, Value):
            error.note("consumed handle points to this payload value", self.consumed.loc)
        return error


def _role(value: Value) -> str:
    block = value.block
    if value.op or block is None or block.parent is None or block.parent_op is None:
        return f"result #{value.index}"
    region = block.parent_op.regions.index(block.parent)
    return f"block argument #{value.index} of block #{block.parent.blocks.index(block)} in region #{region}"


def invalidated_by(step: TransformOp, consumed: Payloads, live: Payloads) -> dict[Value, Invalidation]:
    """The handles that a step consumes, and all others to the same payload or to something inside it."""
    found = {handle: Invalidation(step, step.operands.index(handle)) for handle in consumed}
    causes: dict[Operation, Invalidation] = {}
    for handle, payload in consumed.items():
        entities = [entity for entity in payload if not isinstance(entity, Attribute)]
        if not step.allows_repeats:
            _require_distinct(entities, found[handle])
        for entity in entities:
            if owner := owner_of(entity):
                if isinstance(step, Rewriting):
                    _require_no_earlier_ancestor(owner, causes, step)
                causes.setdefault(owner, found[handle]._replace(consumed=entity))
    for handle, payload in live.items() if causes else ():
        for held in payload:
            if isinstance(held, Attribute) or (owner := owner_of(held)) is None:
                continue
            if cause := causes.get(owner) or next(filter(None, map(causes.get, owner.ancestors())), None):
                found[handle] = cause._replace(held=held)
                break
    return found


def _require_distinct(entities: Sequence[Operation | Value], cause: Invalidation) -> None:
    seen = set()
    for entity in entities:
        if entity in seen:
            message = f"a handle passed as operand #{cause.operand} and consumed by this operation points to a payload"
            kind = "value" if isinstance(entity, Value) else "op"
            raise Error(f"{message} entity more than once", cause.step.loc).note(f"repeated target {kind}", entity.loc)
        seen.add(entity)


def _require_no_earlier_ancestor(op: Operation, earlier: Mapping[Operation, object], step: Operation) -> None:
    """Rewriting the ancestor might erase the op before its turn."""
    if ancestor := next((each for each in op.ancestors() if each in earlier), None):
        message = (
            "transform operation consumes a handle pointing to an ancestor payload operation before its descendant"
        )
        error = Error(message, step.loc).note(
            "the ancestor is likely erased or rewritten before the descendant is used"
        )
        raise error.note("ancestor payload op", ancestor.loc).note("descendant payload op", op.loc)
