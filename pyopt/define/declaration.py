"""All that follows from an op class's fields: its checks, and the types that follow from other types."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from pyopt.define.fields import MANY, ONE, AnyRegion, Body, Carried, Field, Result, Stored, Typed
from pyopt.define.layout import SEGMENTS, Layout
from pyopt.ir import Attribute, Error, Operation, Origin, Type, TypedAttr


class Relation(NamedTuple):
    """The type of `target` is that of `source`, after `via`."""

    source: Field[Any]
    target: Typed[Any]
    via: Callable[[Any], Type] | None

    def derive(self, types: Sequence[Type], count: int | None) -> list[Type]:
        """The target's types. `count` is their number, if that is known."""
        derived = list(types) if self.via is None else [self.via(type) for type in types]
        if self.source.arity == MANY and self.target.arity == MANY:
            return derived
        return derived[:1] * (1 if count is None else count)


class Declaration:
    def __init__(self, fields: Mapping[str, Field[Any]], equal_segments: bool) -> None:
        self.fields = fields
        listed = list(fields.values())
        self.operands = Layout("operands", listed, equal_segments)
        self.results, self.regions = Layout("results", listed), Layout("regions", listed)
        self.successors = Layout("successors", listed)
        self.layouts = (self.operands, self.results, self.regions, self.successors)
        self.accessors = {name: each.accessor(at) for each in self.layouts for at, name in enumerate(each.names)}
        self.properties = [field for field in listed if isinstance(field, Stored)]
        self.typed = [field for field in listed if isinstance(field, Typed)]
        self.defaults = {field.key: field.default for field in self.properties if field.default}
        self.stored_defaults = {
            field.key: field.default for field in self.properties if field.default and field.stores_default
        }
        self.carried_keys = [key for field in listed if isinstance(field, Carried) for key in field.keys]
        self.property_keys = {*self.carried_keys, *(field.key for field in self.properties)}
        if self.operands.has_segments:
            self.property_keys.add(SEGMENTS)
        discardable = {field.key for field in self.properties if field.encoding == "discardable"}
        self.inherent_keys = sorted(self.property_keys - discardable)
        """Those that the generic form shows as properties. MLIR would drop any other from there."""
        for field in self.typed:
            if field.like and field.like not in fields:
                raise TypeError(f"field '{field.name}' is declared like '{field.like}', but there is no such field")
        self.relations = [Relation(fields[field.like], field, field.via) for field in self.typed if field.like]
        # An equality can be used in both directions.
        self._inferences = self.relations + [
            Relation(target, source, None)
            for source, target, via in self.relations
            if not via and isinstance(source, Typed)
        ]
        self.result_like = self._operand_like_result()
        """For an op of one result that has the type of an operand field, as most do: that field's position."""

    def _operand_like_result(self) -> int | None:
        result = self.results.fields[0] if len(self.results.fields) == 1 else None
        if not isinstance(result, Result) or result.via or result.constraint.only:
            return None
        return self.operands.names.index(result.like) if result.like in self.operands.names else None

    def infer(
        self, types: dict[str, list[Type]], counts: Mapping[str, int], attrs: Mapping[str, Attribute], loc: Origin
    ) -> None:
        """Adds to `types` those of the fields that follow from the rest. `counts` has each operand field's length."""
        for field in self.typed:
            if field.name not in types and field.constraint.only and (field.arity == ONE or field.name in counts):
                types[field.name] = [field.constraint.only] * counts.get(field.name, 1)
        progress = True
        while progress:
            progress = False
            for relation in self._inferences:
                source, target, via = relation
                if target.name in types or (known := _types_of(source, types, attrs)) is None:
                    continue
                if via and isinstance(source, Typed):
                    for type in known:
                        if not source.constraint(type):
                            raise Error(
                                f"'{source.name}' must be {source.constraint.description}, but got '{type}'", loc
                            )
                if known or target.arity == MANY:
                    types[target.name] = relation.derive(known, counts.get(target.name))
                    progress = True

    def check(self, op: Operation) -> None:
        for layout in self.layouts:
            if layout.fields or layout.items(op):
                layout.check(op)
        self.check_properties(op)
        types = self.check_types(op, self.operands) | self.check_types(op, self.results)
        for relation in self.relations:
            actual, known = types[relation.target.name], _types_of(relation.source, types, op.attrs)
            if known is None or (not known and relation.target.arity != MANY):
                continue
            expected = relation.derive(known, len(actual))
            if actual != expected and (known or relation.source.arity == MANY == relation.target.arity):
                wanted, found = (", ".join(map(str, each)) for each in (expected, actual))
                raise op.error(
                    f"requires '{relation.target.name}' to have type '{wanted}' to match '{relation.source.name}', "
                    f"but got '{found}'"
                )
        for field, regions in zip(self.regions.fields, self.regions.split(op)):
            if isinstance(field, Body) and len(regions[0].blocks) != 1:
                raise op.error(f"requires region '{field.name}' to have exactly one block")
            if isinstance(field, AnyRegion) and field.max_blocks and len(regions[0].blocks) > field.max_blocks:
                raise op.error(f"requires region '{field.name}' to have at most {field.max_blocks} block")

    def check_properties(self, op: Operation) -> None:
        for field in self.properties:
            attr = op.attrs.get(field.key)
            if attr is None:
                if field.is_required:
                    raise op.error(f"requires attribute '{field.key}'")
            elif not field.kind.accepts(attr):
                raise op.error(f"attribute '{field.key}' failed to satisfy constraint: {field.kind.description}")

    def check_types(self, op: Operation, layout: Layout) -> dict[str, list[Type]]:
        """Checks the operands or the results against their constraints, and gives their types by field."""
        types, position = {}, 0
        for field, values in zip(layout.fields, layout.split(op)):
            assert isinstance(field, Typed)
            types[field.name] = [value.type for value in values]
            for type in types[field.name]:
                if not field.constraint(type):
                    raise op.error(
                        f"{layout.group[:-1]} #{position} must be {field.constraint.description}, but got '{type}'"
                    )
                position += 1
        return types


@cache
def declare(fields: tuple[tuple[str, Field[Any]], ...], equal_segments: bool) -> Declaration:
    """The ops of a family, which have the same fields, share one."""
    return Declaration(dict(fields), equal_segments)


def _types_of(field: Field[Any], types: Mapping[str, list[Type]], attrs: Mapping[str, Attribute]) -> list[Type] | None:
    if isinstance(field, Stored):
        attr = attrs.get(field.key)
        return [attr.value_type] if isinstance(attr, TypedAttr) else None
    return types.get(field.name)
