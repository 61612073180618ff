"""Traits: facts about an op that generic code relies on, and the checks that go with them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import ClassVar

from pyopt.define.fields import OptionalProperty, Property
from pyopt.define.kinds import STRING_ATTR, SYMBOL_NAME
from pyopt.define.op import Op
from pyopt.ir import Attribute, Error, Operation, ShapedType, Type, VectorType, compatible_shapes, is_tensor
from pyopt.ir.symbols import Symbols, symbol_name


class Pure(Op):
    """Touches no memory. Override `is_speculatable` if some operands make it undefined, as with division."""

    is_pure = True


class RecursiveEffects(Op):
    """Has the effects of the ops in its regions, and those that `effects` adds. MLIR: RecursiveMemoryEffects."""

    has_recursive_effects = True


class Commutative(Op):
    """Its operands may be given in any order. Folding moves constants last."""

    is_commutative = True


class ConstantLike(Pure):
    """Gives the attribute `value`."""

    is_constant = True

    def constant_value(self) -> Attribute | None:
        return self.attrs["value"]


class DistinctObjects(Op):
    """Gives back its operands, with the promise that the memory of no two of them overlaps."""


class Terminator(Op):
    """Ends a block."""

    is_terminator = True


class NeverReturns(Terminator):
    """Ends a block whose end is never reached, so it gives nothing to the op around it."""


class Sealed(Op):
    """Runs the one op in its region, and changes what that means. So nothing inside can be judged on its own.

    MLIR: MaskingOpInterface.
    """

    is_sealed = True


class DependsOnParent(Op):
    """What it gives depends on the op right around it, so its equal in another block is no substitute."""


class HasParent(Op):
    """Stands directly in one of the ops named in `parents`."""

    parents: ClassVar[Sequence[str]]

    def verify(self) -> None:
        parent = self.parent_op
        if parent is None or parent.name not in self.parents:
            raise self.error(
                f"expects parent op {'to be one of ' * (len(self.parents) > 1)}'{', '.join(self.parents)}'"
            )


class IsolatedFromAbove(Op):
    """Its regions use no value from outside."""

    is_isolated = True


class Concurrent(Op):
    """Several threads may run its region at once. What each puts on the stack is its own, and lasts for that run."""


class Elementwise(Op):
    """On vectors and tensors, does to each element what it does to scalars. A scalar operand is used for all.

    MLIR: ElementwiseMappable.
    """

    def verify_signature(self) -> None:
        operands = [type for type in self.operand_types if _is_mappable(type)]
        results = [type for type in self.result_types if _is_mappable(type)]
        if not operands and not results:
            return
        if not operands:
            raise self.error("if a result is non-scalar, then at least one operand must be non-scalar")
        if len(results) != len(self.results):
            raise self.error("if an operand is non-scalar, then all results must be non-scalar")
        types = set(operands + results)
        if not all(_same_container(a, b) for a in types for b in types):
            raise self.error("all non-scalar operands/results must have the same shape and base type")


def _is_mappable(type: Type) -> bool:
    return isinstance(type, VectorType) or is_tensor(type)


def _same_container(a: Type, b: Type) -> bool:
    if type(a) is not type(b):
        return False
    if isinstance(a, VectorType) and isinstance(b, VectorType):
        return a.dims == b.dims
    return not (isinstance(a, ShapedType) and isinstance(b, ShapedType)) or compatible_shapes(a.shape, b.shape)


class Symbol(Op):
    """Is found by its name in the nearest symbol table. MLIR: SymbolOpInterface."""

    sym_name = Property(SYMBOL_NAME)
    sym_visibility = OptionalProperty(STRING_ATTR)

    @property
    def is_public(self) -> bool:
        return self.sym_visibility in (None, "public")

    @property
    def is_declaration(self) -> bool:
        """Whether it is defined somewhere else."""
        return False

    def verify(self) -> None:
        if self.sym_visibility not in (None, "public", "private", "nested"):
            raise self.error(f"visibility expected to be public, private or nested, but got '{self.sym_visibility}'")
        if self.is_declaration and self.is_public:
            raise self.error("symbol declaration cannot have public visibility")
        parent = self.parent_op
        if parent and parent.is_registered and not parent.is_symbol_table:
            raise self.error("symbol's parent must have the SymbolTable trait")


class SymbolTable(Op):
    """The symbols directly in its one block have distinct names."""

    is_symbol_table = True
    _index: Mapping[str, Operation] = {}

    def find_symbol(self, name: str) -> Operation | None:
        """For a fold, which has no `Symbols` to keep. The index is made anew only when its answer is out of date."""
        found = self._index.get(name)
        if found is None or found.parent_op is not self or symbol_name(found) != name:
            self._index = Symbols().table(self)
        return self._index.get(name)

    def verify_regions(self) -> None:
        seen: dict[str, Operation] = {}
        for op in self.regions[0].entry:
            name = symbol_name(op)
            if name is not None and seen.setdefault(name, op) is not op:
                error = Error(f"redefinition of symbol named '{name}'", op.loc)
                raise error.note("see existing symbol definition here", seen[name].loc)
