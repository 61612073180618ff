"""The base class that ops are declared on."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self

from pyopt.define import registry
from pyopt.define.declaration import Declaration, declare
from pyopt.define.fields import MANY, ONE, Field
from pyopt.define.layout import SEGMENTS, as_list
from pyopt.ir import UNKNOWN, Attribute, Block, DenseArray, Operation, Origin, Region, Type, Value, i32

if TYPE_CHECKING:
    from pyopt.syntax import Argument, Node, Parser, Printer


class _OnFirstUse:
    """Stands for what `Op._declare` gives a class. Most ops of a dialect are never used, so that waits."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, op: object, kind: type[Op]) -> Any:
        if not hasattr(kind, "name"):
            raise AttributeError(f"{kind.__name__} has no name, so it is a family or trait and not an op")
        kind._declare()
        return getattr(kind, self.name)


def _on_first_use() -> Any:
    return _OnFirstUse()


class Op(Operation):
    """Subclass this with `name="dialect.op"`, fields, and a `format`. A subclass without a name is a family or trait.

    Every `verify_signature`, `verify` and `verify_regions` along the class's ancestry runs, the most basic first, so
    none calls `super()`.
    """

    __slots__ = ()

    format: ClassVar[str | None] = None
    """The custom form, from which both its grammar rule and its printer are made."""
    rule: ClassVar[str | None] = None
    """For a form that no `format` describes: a Lark expression, to go with `parse` and `print`."""
    default_dialect: ClassVar[str] = ""
    """The dialect whose prefix may be left out directly inside this op."""
    implicit_terminator: ClassVar[type[Op] | None] = None
    """The op that must end each block, and that the custom form may leave out."""
    prints_by_signature: ClassVar[bool] = False
    """For an op with regions: whether its `print` looks no further than `verify_signature` may, as any other's does."""
    equal_segments: ClassVar[bool] = False
    """Whether the open-length operand fields are equally long, so that no `operandSegmentSizes` is needed."""

    declaration: ClassVar[Declaration] = _on_first_use()
    _own_fields: ClassVar[dict[str, Field[Any]]]
    _verifiers: ClassVar[list[Callable[[Any], None]]] = _on_first_use()
    _context_verifiers: ClassVar[list[Callable[[Any], None]]] = _on_first_use()
    _region_verifiers: ClassVar[list[Callable[[Any], None]]] = _on_first_use()

    def __init_subclass__(cls, name: str | None = None) -> None:
        cls._own_fields = {key: value for key, value in vars(cls).items() if isinstance(value, Field)}
        if name is None:
            return
        if hasattr(cls, "name"):  # It must not go by the declaration of the op that it extends.
            cls._declare()
        cls.name, cls.dialect = name, registry.dialect_of(name)
        cls.goes_by_signature = registry.is_built_in(cls)  # A plugin's hooks may look at anything.
        registry.OPS[registry.announce(name, cls)] = cls

    @classmethod
    def _declare(cls) -> None:
        ancestry = [vars(base) for base in reversed(cls.__mro__) if base not in Op.__mro__]
        fields = {key: field for members in ancestry for key, field in members.get("_own_fields", {}).items()}
        cls.declaration = declare(tuple(fields.items()), cls.equal_segments)
        for field_name, accessor in cls.declaration.accessors.items():
            setattr(cls, field_name, accessor)
        hooks = ("verify_signature", "verify")
        cls._verifiers = [members[hook] for members in ancestry for hook in hooks if hook in members]
        cls._context_verifiers = [members["verify"] for members in ancestry if "verify" in members]
        cls._region_verifiers = [members["verify_regions"] for members in ancestry if "verify_regions" in members]

    def __init__(
        self,
        *operands: Value | Sequence[Value] | None,
        type: Type | None = None,
        types: Sequence[Type] | None = None,
        attrs: Mapping[str, Attribute] | None = None,
        loc: Origin = UNKNOWN,
        **named: Any,
    ) -> None:
        """Takes the operand fields in order or by name, and properties, regions and successors by name.

        `type` or `types` are those of the results, where they cannot be inferred. `attrs` are further attributes.
        """
        declared = self.declaration
        layout = declared.operands
        if len(operands) > len(layout.fields):
            raise TypeError(f"{self.name} has only {len(layout.fields)} operand fields")
        named.update(zip(layout.names, operands))
        groups: list[list[Value]] = []
        values: list[Value] = []
        for field in layout.fields:
            groups.append(as_list(field, named.pop(field.name, None)))
            values += groups[-1]
        for value in values:
            if not isinstance(value, Value):
                advice = "; use its .result" if isinstance(value, Operation) else ""
                raise TypeError(f"an operand of {self.name} must be a Value, not {value.__class__.__name__}{advice}")
        stored = {**declared.stored_defaults, **attrs} if attrs else declared.stored_defaults.copy()
        for field in declared.properties:
            if (value := named.pop(field.name, None)) is not None:
                field.store(stored, value)
        if layout.has_segments:
            stored[SEGMENTS] = DenseArray(i32, tuple(map(len, groups)))
        regions: list[Region] = []
        for field in declared.regions.fields:
            given = as_list(field, named.pop(field.name, None)) or ([] if field.arity == MANY else [Region()])
            regions += [Region(region) if isinstance(region, Block) else region for region in given]
        successors: list[Block] = []
        for field in declared.successors.fields:
            successors += as_list(field, named.pop(field.name, None))
        if named:
            raise TypeError(f"{self.name} has no field {', '.join(named)}")
        if types is None and type:
            if not isinstance(type, Type):
                raise TypeError(f"the type of {self.name} must be a Type, such as pyopt.i32, not {type!r}")
            types = (type,)
        self.assemble(values, types or (), stored, regions, successors, loc)
        if types is None and (declared.results.fields or self.infers_types()):
            self.set_result_types(self._implied_types(groups))

    def _implied_types(self, groups: list[list[Value]]) -> Sequence[Type]:
        if self.infers_types():
            return self.infer_types()
        declared = self.declaration
        if declared.result_like is not None and groups[declared.result_like]:
            return (groups[declared.result_like][0].type,)
        known = {name: [value.type for value in group] for name, group in zip(declared.operands.names, groups)}
        declared.infer(known, {name: len(types) for name, types in known.items()}, self.attrs, self.loc)
        if any(field.arity == ONE and field.name not in known for field in declared.results.fields):
            raise TypeError(f"{self.name} needs the type of its result")
        return [type for field in declared.results.fields for type in known.get(field.name, ())]

    def infer_types(self) -> Sequence[Type]:
        """The result types, from operand types and properties that meet their constraints. It may raise `self.error`.

        The constructor and the parser call this when no types are given, and the verifier holds the results to it.
        """
        raise NotImplementedError

    @classmethod
    def infers_types(cls) -> bool:
        return cls.infer_types is not Op.infer_types

    def operand_span(self, field: str) -> range:
        """The positions in `operands` of a field."""
        layout = self.declaration.operands
        return layout.span(self, layout.fields.index(self.declaration.fields[field]))

    @property
    def discardable_attrs(self) -> dict[str, Attribute]:
        """The attributes that are not properties."""
        return {key: attr for key, attr in self.attrs.items() if key not in self.declaration.property_keys}

    # Verification

    def verify_signature(self) -> None:
        """As `verify`, for checks of nothing but attributes and types, those of the regions' arguments included.

        It is run on only one of the ops that agree in these.
        """

    def verify(self) -> None:
        """Checks what the fields cannot say, raising `self.error(...)`."""

    def verify_regions(self) -> None:
        """Runs once the ops inside are verified."""

    def check(self) -> None:
        self.declaration.check(self)
        for verify in self._verifiers:
            verify(self)
        registry.check_annotations(self, self.attrs)
        if self.infers_types() and (inferred := list(self.infer_types())) != self.result_types:
            wanted, found = (", ".join(map(str, types)) for types in (inferred, self.result_types))
            raise self.error(f"inferred type(s) '{wanted}' are incompatible with return type(s) '{found}'")

    def checks_beyond_signature(self) -> Sequence[Callable[[Any], None]]:
        return self._context_verifiers

    def check_regions(self) -> None:
        if terminator := self.implicit_terminator:
            for region in self.regions:
                if len(region.blocks) > 1:
                    raise self.error("expects its regions to have at most one block")
                if region.blocks and not isinstance(last := region.entry.terminator, terminator):
                    raise self.error(f"expects regions to end with '{terminator.name}', found '{last.name}'")
        for verify in self._region_verifiers:
            verify(self)

    # Text

    @classmethod
    def parse(cls, node: Node, parser: Parser) -> Self:
        """The op for what `rule` matched. It must follow from the text alone, whichever values the names stand for."""
        raise NotImplementedError

    @classmethod
    def region_arguments(cls, node: Node, index: int) -> Sequence[Argument]:
        """The entry arguments of region number `index` that the text before it, in `node`, has named."""
        return ()

    @classmethod
    def terminate(cls, region: Region) -> Region:
        """Adds the implicit terminator, and its block, where the text left them out."""
        assert cls.implicit_terminator is not None
        block = region.blocks[-1] if region.blocks else region.insert(Block())
        if block.last is None or not block.last.is_terminator:
            block.insert(cls.implicit_terminator())
        return region

    def print(self, printer: Printer) -> str:
        """The text after the op's name, for a class with a `rule`. Ops of one signature and no regions share it."""
        raise NotImplementedError

    def result_names(self) -> Sequence[str | None]:
        """Names for the first results. One that has none shares the name of the one before, as in `%x:2`."""
        return ()

    def argument_names(self, block: Block) -> Sequence[str | None]:
        """Names for the first arguments of a block inside."""
        return ()
