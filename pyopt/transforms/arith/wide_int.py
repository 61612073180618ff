"""`-arith-emulate-wide-int`: integers of 2N bits on a target that has only N."""

from __future__ import annotations

from pyopt.define import Branch, CallableLike, CallLike, RegionBranch
from pyopt.dialects import builtin, ub, vector
from pyopt.ir import FunctionType, IntegerType, Operation, Type, Value, VectorType, is_memref
from pyopt.passes.base import Option, Pass
from pyopt.rewrite.conversion import (
    ConversionPattern,
    ConversionRewriter,
    ConversionTarget,
    apply_full_conversion,
    definitions_first,
)
from pyopt.rewrite.folding import folds_away
from pyopt.rewrite.retyping import has_legal_types, retype, retype_root, types_in
from pyopt.rewrite.type_converter import TypeConverter, Unconvertible
from pyopt.transforms.arith import wide_arithmetic, wide_casts  # noqa: F401 (They fill the table.)
from pyopt.transforms.arith.halves import EMULATIONS, Halves, pair_type


class _PowerOfTwo(Option[int]):
    def parse(self, text: str | None) -> int:
        width: int = super().parse(text)
        if width < 2 or width.bit_count() != 1:
            raise ValueError("a power of two from 2 on")
        return width


class EmulateWideInt(Pass, name="arith-emulate-wide-int"):
    """Replace each integer of twice the widest supported width by a vector of its two halves."""

    widest_int_supported = _PowerOfTwo(32, "The width of the target's widest integer.")

    def run(self, op: Operation) -> None:
        types = TypeConverter(self.converted)
        for inner in (op, *definitions_first(op)):
            try:
                is_legal = has_legal_types(inner, types)
            except Unconvertible as reason:
                raise inner.error(f"cannot be lowered: {reason}") from None
            if not is_legal and inner.dialect == "arith":
                folds_away(inner)
        rewriter = ConversionRewriter(types, builtin.UnrealizedConversionCastOp)
        retype_root(op, rewriter)
        target = ConversionTarget(
            lambda inner: has_legal_types(inner, types), lambda inner: self.pattern_for(inner, types)
        )
        apply_full_conversion(op, target, rewriter, f"it has no emulation in {self.widest_int_supported} bits")

    def converted(self, type: Type) -> Type | None:
        """Tensors and memrefs stay as they are."""
        if isinstance(type, FunctionType):
            return None
        element, half = type.element if isinstance(type, VectorType) else type, self.widest_int_supported
        if not isinstance(element, IntegerType) or element.width <= half:
            return type
        if element.width != 2 * half:
            raise Unconvertible(f"'{element}' has more than {half} bits, but not twice as many")
        if isinstance(type, VectorType) and (type.is_scalable or not type.rank):
            raise Unconvertible(f"'{type}' is scalable or of rank 0")
        return pair_type(type, IntegerType(half))

    def pattern_for(self, op: Operation, types: TypeConverter) -> ConversionPattern | None:
        if EMULATIONS.find(type(op)) and not any(map(is_memref, types_in(op))):
            return self.emulate
        return retype if self.only_holds_values(op, types) else None

    def only_holds_values(self, op: Operation, types: TypeConverter) -> bool:
        """Whether the op means the same for pairs."""
        if isinstance(op, RegionBranch):
            handed_on = {value for edge in op.region_edges() for value in edge.inputs}
            made = (*op.results, *(arg for region in op.regions if region.blocks for arg in region.entry.args))
            forwarded = [op.forwarded_span(op, target) for target in op.region_successors(op)]
            return types.are_legal([*(value for value in made if value not in handed_on), *_used(op, forwarded)])
        if isinstance(op, Branch):
            return types.are_legal(_used(op, [op.successor_span(at) for at in range(len(op.successors))]))
        if op.is_terminator:
            return op.parent_op is not None and self.only_holds_values(op.parent_op, types)
        return isinstance(op, CallableLike | CallLike | ub.PoisonOp | vector.PrintOp)

    def emulate(self, op: Operation, rewriter: ConversionRewriter) -> list[Value]:
        emulation = EMULATIONS.find(type(op))
        assert emulation is not None
        operands = [rewriter.remapped(operand)[0] for operand in op.operands]
        return [emulation(op, Halves(rewriter, IntegerType(self.widest_int_supported)), *operands)]


def _used(op: Operation, forwarded: list[range]) -> list[Value]:
    """The operands that the op does not just hand on."""
    passed = {at for span in forwarded for at in span}
    return [value for at, value in enumerate(op.operands) if at not in passed]
