"""Finds ops, types and attributes by name, importing their dialect when it is first needed."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, ClassVar, Self

from pyopt.ir import Attribute, Operation, Type
from pyopt.ir.interned import Interned
from pyopt.support.loading import LazyModule

if TYPE_CHECKING:
    from pyopt.define.op import Op
    from pyopt.syntax import Node


class Dialect(Interned):
    """All that is known of a dialect before it is loaded. MLIR: Dialect and DialectRegistry.

    Everything else goes by its name: what a pass knows of its ops is in a module of that name, found by an `OpTable`.
    """

    name: str
    package: LazyModule | None = None
    """Declares its ops. The submodule `rewrites`, if any, has the folds and canonicalizations."""
    lowered_by: str | None = None
    """The pass that takes its ops to the llvm dialect, or a step toward it."""
    makes_constants: bool = False
    """Whether the package's `materialize_constant` makes ops of the attributes that its folds give."""
    lends_constants: bool = False
    """Whether that also serves the dialects that make none."""
    makes_poison: bool = False
    """Whether the package's `make_poison` makes the value that stands in where none is needed."""
    is_partial: bool = False
    """Whether only some of its ops are declared, so that the others count as unregistered."""
    is_open: bool = False
    """Whether names that it lacks pass as unregistered where those are allowed, as IR from before it may need."""
    checks_annotations: bool = False
    """Whether its submodule `annotations` verifies attributes like `name.key` on any op."""


DIALECTS: dict[str, Dialect] = {}
OPS: dict[str, type["Op"]] = {}
TYPES: dict[str, type["DialectType"]] = {}
ATTRIBUTES: dict[str, type["DialectAttr"]] = {}
CONSTANT_OPS: dict[str, type["Op"]] = {}
"""For a plugin's dialect, the op that makes constants of its own types."""

ON_PLUGIN_DECLARATION: list[Callable[[type, str], None]] = []
"""Each sees a class from outside pyopt and its name before it is registered, and raises if it is wrong."""
ON_UNKNOWN_NAME: list[Callable[[], None]] = []
"""Each may declare more, before a name is given up as unknown."""


class DialectType(Type):
    """`class Token(DialectType, name="async.token")` is written `!async.token`, and then whatever `rule` reads.

    MLIR: TypeDef.
    """

    type_name: ClassVar[str]
    rule: ClassVar[str] = ""

    def __init_subclass__(cls, name: str | None = None) -> None:
        super().__init_subclass__()
        if name:
            cls.type_name = name
            TYPES[announce(name, cls)] = cls

    def lowered(self) -> Type | Sequence[Type]:
        """For a plugin's type: the one that holds its values in compiled code, or a tuple of none or several."""
        return self

    @classmethod
    def parse(cls, node: "Node") -> Self:
        return cls(*node.children)


class DialectAttr(Attribute):
    """As `DialectType`, for `#dialect.name`. MLIR: AttrDef."""

    attr_name: ClassVar[str]
    rule: ClassVar[str] = ""

    def __init_subclass__(cls, name: str | None = None) -> None:
        super().__init_subclass__()
        if name:
            cls.attr_name = name
            ATTRIBUTES[announce(name, cls)] = cls

    @classmethod
    def parse(cls, node: "Node") -> Self:
        return cls(*node.children)


def dialect_of(name: str) -> str:
    return name.partition(".")[0]


def is_built_in(kind: type) -> bool:
    return kind.__module__.startswith("pyopt.")


def vet(name: str, kind: type) -> None:
    if not is_built_in(kind):
        for check in ON_PLUGIN_DECLARATION:
            check(kind, name)


def look_further() -> None:
    for declare in ON_UNKNOWN_NAME:
        declare()


def announce(name: str, kind: type) -> str:
    """Makes the dialect of a newly declared name known, as a plugin's is not yet."""
    vet(name, kind)
    dialect = dialect_of(name)
    DIALECTS.setdefault(dialect, Dialect(dialect))
    return name


def load_dialect(name: str) -> bool:
    """Whether there is such a dialect."""
    if name not in DIALECTS:
        look_further()
    dialect = DIALECTS.get(name)
    if dialect and dialect.package:
        dialect.package.load()
    return dialect is not None


def find_op(name: str) -> type["Op"] | None:
    if name not in OPS:
        load_builtin_op(name)
        if name not in OPS:
            look_further()
    return OPS.get(name)


def load_builtin_op(name: str) -> None:
    _call_hook(dialect_of(name), "declare_op", name)


def all_ops() -> dict[str, type["Op"]]:
    for dialect in list(DIALECTS):
        _call_hook(dialect, "declare_all_ops")
    return OPS


def _call_hook(dialect: str, hook: str, *arguments: str) -> None:
    """Loads a dialect. One with many ops may declare them on demand, through such functions of its package."""
    package = DIALECTS[dialect].package if dialect in DIALECTS else None
    if package and (function := vars(package.load()).get(hook)):
        function(*arguments)


def check_annotations(op: Operation, attrs: Mapping[str, Attribute], hook: str = "check_annotation") -> None:
    """Has each attribute with a name like `dialect.key` checked by that dialect."""
    for key, attr in attrs.items():
        if "." in key and (dialect := DIALECTS.get(dialect_of(key))) and dialect.checks_annotations and dialect.package:
            vars(dialect.package.load_child("annotations"))[hook](op, key, attr)


def materialize_constant(dialect: str | None, value: Attribute, type: Type) -> Operation | None:
    """A constant op of the kind that `dialect` uses, if it has one for this value. None stands for no dialect."""
    if isinstance(type, DialectType) and (own := CONSTANT_OPS.get(dialect_of(type.type_name))):
        return own.create((), (type,), {"value": value})
    asked = DIALECTS.get(dialect or "")
    for maker in [asked] if asked and asked.makes_constants else _lenders():
        assert maker.package is not None
        made: Operation | None = maker.package.load().materialize_constant(value, type)
        if made:
            return made
    return None


def make_poison(type: Type) -> Operation:
    package = next(each.package for each in DIALECTS.values() if each.makes_poison and each.package)
    made: Operation = package.load().make_poison(type)
    return made


@cache
def _lenders() -> list[Dialect]:
    return [each for each in DIALECTS.values() if each.lends_constants]


OPAQUE_PROPERTIES = ""
"""The key in an unregistered op's `attrs` for what stood between `<` and `>`. No attribute can have this name."""


_UNREGISTERED: dict[str, type[Operation]] = {}


def unregistered_op(name: str) -> type[Operation]:
    """The class of an op that nothing is known about, so that it may do anything."""
    if name not in _UNREGISTERED:
        facts = {"is_registered": False, "has_graph_regions": True, "needs_terminators": False}
        members = {"__slots__": (), "name": name, "dialect": dialect_of(name), **facts}
        _UNREGISTERED.setdefault(name, type("UnregisteredOp", (Operation,), members))  # Another thread may be first.
    return _UNREGISTERED[name]


def absence_of(dialect: str) -> str:
    """A clause for a message about a dialect that is not registered in full, if MLIR has it."""
    from pyopt.support.upstream import MLIR_DIALECTS

    if dialect in MLIR_DIALECTS and dialect in DIALECTS and DIALECTS[dialect].is_partial:
        return f": pyopt has only part of MLIR 22's '{dialect}'"
    is_absent = dialect in MLIR_DIALECTS and dialect not in DIALECTS
    return f": '{dialect}' is a dialect of MLIR 22 that pyopt does not have" if is_absent else ""
