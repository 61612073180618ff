"""Folds and patterns, and which of them belong to each op.

A *fold* creates no op: it gives an existing value or a constant for each result, or simplifies the op in place.
A *pattern* may change anything, through the rewriter, and says whether it did.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from pyopt.define.registry import DIALECTS
from pyopt.ir import Attribute, Operation, Value

if TYPE_CHECKING:
    from pyopt.rewrite.rewriter import Rewriter

Folded = Value | Attribute | Sequence[Value | Attribute] | bool | None
"""What replaces the result, or each result. True if the op was changed in place; None or False if nothing applies."""

FoldT = TypeVar("FoldT", bound=Callable[[Any], Folded])
RewriteT = TypeVar("RewriteT", bound=Callable[[Any, "Rewriter"], bool])
FunctionT = TypeVar("FunctionT")


class Rule(NamedTuple, Generic[FunctionT]):
    """A function to try on ops of `roots`, which are classes or names of ops. A higher `benefit` is tried earlier."""

    roots: tuple[type | str, ...]
    function: FunctionT
    benefit: int = 1

    @property
    def name(self) -> str:
        return str(getattr(self.function, "__name__", self.function))


Pattern = Rule[Callable[[Any, "Rewriter"], bool]]


class RuleSet(Generic[FunctionT]):
    """Rules, indexed by the class of op on first use."""

    def __init__(self, rules: Iterable[Rule[FunctionT]] = ()) -> None:
        self.rules = list(rules)
        self._by_class: dict[type, list[Rule[FunctionT]]] = {}

    def add(self, rule: Rule[FunctionT]) -> None:
        self.rules.append(rule)
        self._by_class = {}  # A new one, so that a thread which has not seen the rule files its list in the old.

    def for_class(self, kind: type[Operation]) -> list[Rule[FunctionT]]:
        rules = self._by_class.get(kind)
        if rules is None:
            load_rewrites(kind.dialect)
            by_class = self._by_class
            matches = {kind.name, *kind.__mro__}
            matching = [rule for rule in self.rules if not matches.isdisjoint(rule.roots)]
            rules = by_class[kind] = sorted(matching, key=lambda rule: -rule.benefit)
        return rules


FOLDS: RuleSet[Callable[[Any], Folded]] = RuleSet()
CANONICALIZATIONS: RuleSet[Callable[[Any, "Rewriter"], bool]] = RuleSet()


@cache
def load_rewrites(dialect: str) -> None:
    """Imports a dialect's folds and canonicalizations, which reading and printing do without."""
    if dialect in DIALECTS and (package := DIALECTS[dialect].package):
        package.load_child("rewrites")


def require_classes(roots: tuple[object, ...]) -> None:
    if not all(isinstance(root, type | str) for root in roots):
        raise TypeError("the decorator needs the classes of the ops to try the function on, as in @folds(MyOp)")


def folds(*roots: type | str, benefit: int = 1) -> Callable[[FoldT], FoldT]:
    """Registers `function(op)` as a fold of some ops, or of a family or trait. MLIR: fold."""
    require_classes(roots)

    def register(function: FoldT) -> FoldT:
        FOLDS.add(Rule(roots, function, benefit))
        return function

    return register


def canonicalizes(*roots: type, benefit: int = 1) -> Callable[[RewriteT], RewriteT]:
    """Registers `function(op, rewriter)` as a pattern of `-canonicalize`."""
    require_classes(roots)

    def register(function: RewriteT) -> RewriteT:
        CANONICALIZATIONS.add(Rule(roots, function, benefit))
        return function

    return register


def pattern(*roots: type | str, benefit: int = 1) -> Callable[[Callable[[Any, "Rewriter"], bool]], Pattern]:
    """Makes `function(op, rewriter)` a pattern, for a pass to put in a list. MLIR: OpRewritePattern."""
    require_classes(roots)
    return lambda function: Rule(roots, function, benefit)


def patterns(roots: type | tuple[type, ...], *functions: Callable[[Any, "Rewriter"], bool]) -> list[Pattern]:
    """Lends canonicalizations to a pass, which tries them in this order. MLIR: getCanonicalizationPatterns."""
    return [Rule(roots if isinstance(roots, tuple) else (roots,), function) for function in functions]
