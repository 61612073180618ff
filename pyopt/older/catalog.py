"""The three ways to declare an older spelling, besides a new name in `names.py`.

An *older op* has operands or a syntax that no op of today has. A *respelling* edits what today's rule matched, before
the op is built. A *repair* changes an op that today's syntax reads but today's verifier refuses.

A spelling is *doubtful* if a slip in today's IR could look the same. It counts only in a file that has another.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from functools import cache
from typing import Any, ClassVar, NamedTuple, TypeVar

from pyopt.define import Op, registry
from pyopt.ir import Builder, Error, Operation
from pyopt.rewrite import Rewriter
from pyopt.support.loading import LazyModule
from pyopt.syntax import Node, Parser

FunctionT = TypeVar("FunctionT", bound=Callable[..., bool])


class CannotUpgrade(Error):
    """The text is older syntax beyond doubt, but must be rewritten by hand. The message says how."""


class OlderOp(Op):
    """Declared like any op, with `names="a b"`, but never registered: the parser replaces it at once."""

    dialect = ""
    """Whose grammar file the op's rule may use, besides `older.lark`."""
    is_doubtful: ClassVar[bool] = False

    def __init_subclass__(cls, names: str = "") -> None:
        super().__init_subclass__()
        cls._declare()
        for name in names.split():
            OLDER_OPS[name].append(type(cls.__name__, (cls,), {"name": name}))

    def upgrade(self, builder: Builder) -> Operation:
        """The op, in no block yet, that gives the same results. The builder inserts any others that it needs.

        The fields and `verify` have been checked. Attributes that are not properties are carried over.
        """
        raise NotImplementedError

    def cannot_upgrade(self, advice: str) -> CannotUpgrade:
        return CannotUpgrade(f"this '{self.name}' of an older MLIR cannot be upgraded: {advice}", self.loc)


class OlderText(OlderOp):
    """An older op that differs only in its text, so it needs no fields: `read` gives today's op."""

    @classmethod
    def read(cls, node: Node, parser: Parser) -> Operation:
        raise NotImplementedError

    def upgrade(self, builder: Builder) -> Operation:
        raise self.error("has no generic form")


class Repair(NamedTuple):
    function: Callable[[Any, Rewriter], bool]
    is_doubtful: bool


OLDER_OPS: dict[str, list[type[OlderOp]]] = defaultdict(list)
RESPELLINGS: dict[str, Callable[[Node], bool]] = {}
REPAIRS: dict[str, list[Repair]] = defaultdict(list)


def respells(name: str) -> Callable[[FunctionT], FunctionT]:
    """Registers `function(node)`, which says whether it changed the node."""

    def register(function: FunctionT) -> FunctionT:
        RESPELLINGS[name] = function
        return function

    return register


def repairs(names: str, doubtful: bool = False) -> Callable[[FunctionT], FunctionT]:
    """Registers `function(op, rewriter)`, which says whether it changed anything. The op is not verified."""

    def register(function: FunctionT) -> FunctionT:
        for name in names.split():
            REPAIRS[name].append(Repair(function, doubtful))
        return function

    return register


def passes(check: Callable[[], object]) -> bool:
    try:
        check()
    except Error:
        return False
    return True


def has_sound_fields(op: Op) -> bool:
    """Whether the op's fields can be read, and have the declared types."""
    return passes(lambda: op.declaration.check(op))


def fails_only_own_rules(op: Op) -> bool:
    return has_sound_fields(op) and not passes(op.check)


SPELLINGS = LazyModule("pyopt.older.ops", __name__)


@cache
def load_spellings(dialect: str) -> None:
    SPELLINGS.load_child(dialect or "std")


def todays_op(name: str) -> type[Op]:
    """By name, so that a file without loops does not load their dialect."""
    kind = registry.find_op(name)
    assert kind is not None
    return kind
