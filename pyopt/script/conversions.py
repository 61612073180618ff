"""Runs dialect conversions, and the step that replaces payload by a given op."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from pyopt.conversion import scf_to_cf
from pyopt.conversion.to_llvm.conversion import Converter, Options, lowering_for, spared_ops
from pyopt.conversion.to_llvm.types import llvm_type
from pyopt.dialects import scf
from pyopt.dialects.builtin import UnrealizedConversionCastOp
from pyopt.dialects.transform import conversions
from pyopt.ir import Error, Operation, Value
from pyopt.rewrite.conversion import ConversionPattern, ConversionTarget, StandIn, apply_partial_conversion
from pyopt.rewrite.retyping import retype
from pyopt.rewrite.type_converter import Unconvertible
from pyopt.script.control import require_outside
from pyopt.script.inert import INERT, warn_of_unused_attributes
from pyopt.script.state import Payload, State, interprets
from pyopt.transforms.linalg.refusal import Refusal, refuse

_VECTORS, _TYPES = conversions.ApplyVectorToLLVMConversionPatternsOp, conversions.MemrefToLLVMTypeConverterOp
INERT.update(
    {
        (_VECTORS, "force_32bit_vector_indices"): "masks use 32 bits and are right for any bound",
        (_VECTORS, "use_vector_alignment"): "an access assumes only its element's alignment",
        (_TYPES, "data_layout"): "sizes are left to LLVM, which knows the target's layout",
    }
)

_HANDS_VALUES_ON = (scf.ForOp, scf.IfOp, scf.WhileOp, scf.IndexSwitchOp)


class _Conversion:
    """What one `apply_conversion_patterns` converts, and how."""

    def __init__(self, op: conversions.ApplyConversionPatternsOp) -> None:
        self.is_partial = op.partial_conversion
        self.legal_ops = _verdicts(op.legal_ops, op.illegal_ops)
        self.legal_dialects = _verdicts(op.legal_dialects, op.illegal_dialects)
        sets = op.pattern_sets
        kinds = set(map(type, sets))
        self.options = _options(op.type_converter, sets)
        # A pattern is of use only if what it makes is legal, or can be converted in its turn.
        self.to_llvm = set(filter(None, map(_lowered_dialect, sets))) if self._allows("llvm") else set()
        self.flattens = conversions.ApplySCFToControlFlowPatternsOp in kinds and (
            self._allows("cf") or "cf" in self.to_llvm
        )
        self.retypes = conversions.ApplySCFStructuralConversionPatternsOp in kinds
        self.outside: set[Operation] = set()
        self.replacements: dict[Operation, Operation] = {}

    def _allows(self, dialect: str) -> bool:
        named = (is_legal for name, is_legal in self.legal_ops.items() if name.startswith(f"{dialect}."))
        return self.legal_dialects.get(dialect, False) or any(named)

    def legality(self, op: Operation) -> bool | None:
        """None if the script does not say."""
        if op in self.outside or isinstance(op, UnrealizedConversionCastOp):
            return True
        if self.retypes and isinstance(op.parent_op if op.is_terminator else op, _HANDS_VALUES_ON):
            return all(map(_has_llvm_type, _values_handed_on(op)))
        return self.legal_ops.get(op.name, self.legal_dialects.get(op.dialect))

    def is_fault(self, op: Operation) -> bool:
        """Whether the conversion fails if the op stays."""
        return self.legality(op) is False if self.is_partial else not self.legality(op)

    def is_flattened(self, op: Operation) -> bool:
        return self.flattens and op.dialect == "scf" and not self.legality(op)

    def pattern_for(self, op: Operation) -> ConversionPattern | None:
        if op.dialect in self.to_llvm and lowering_for(op):
            return self._lower
        return (
            _retype if self.retypes and isinstance(op.parent_op if op.is_terminator else op, _HANDS_VALUES_ON) else None
        )

    def is_converted(self, op: Operation) -> bool:
        return not self.legality(op) and (self.is_flattened(op) or self.pattern_for(op) is not None)

    def _lower(self, op: Operation, converter: Converter) -> Operation | Sequence[StandIn] | None:
        lowering, previous = lowering_for(op), op.prev
        assert lowering is not None
        given = lowering(op, converter)
        first = given if isinstance(given, Operation) else next(iter(given or ()), None)
        new = first.op if isinstance(first, Value) else first
        if isinstance(new, Operation) or (new := op.prev) not in (None, previous):
            self.replacements[op] = new
        return given

    def run(self, root: Operation) -> dict[Operation, str]:
        """Gives the reason for each op that a pattern refused."""
        if self.flattens:
            scf_to_cf.lower_to_cf(root, self.is_flattened)
        spared, converter = spared_ops(root), Converter(self.to_llvm, self.options)
        target = ConversionTarget(lambda op: op in spared or bool(self.legality(op)), self.pattern_for)
        apply_partial_conversion(root, target, converter, is_one_round=True)
        return converter.refusals


def _verdicts(legal: Iterable[str] | None, illegal: Iterable[str] | None) -> dict[str, bool]:
    return dict.fromkeys(legal or (), True) | dict.fromkeys(illegal or (), False)


def _lowered_dialect(op: conversions.ConversionPatternsOp) -> str | None:
    if isinstance(op, conversions.ApplyToLLVMConversionPatternsOp):
        return op.dialect_name
    if isinstance(op, conversions.ApplyFuncToLLVMConversionPatternsOp):
        return "func"
    return "vector" if isinstance(op, _VECTORS) else None


def _options(
    op: conversions.MemrefToLLVMTypeConverterOp | None, sets: Sequence[conversions.ConversionPatternsOp]
) -> Options:
    for each in [*sets, *filter(None, [op])]:
        warn_of_unused_attributes(each)
    if op is None:
        if needy := next((each for each in sets if each.needs_type_converter), None):
            raise Error(f"expected a type converter, which '{needy.name}' needs")
        return Options()
    if op.index_bitwidth not in (0, 64):
        raise op.error("supports only an index of 64 bits")
    return Options(
        bare_pointers=op.use_bare_ptr_call_conv,
        aligned_alloc=op.use_aligned_alloc,
        generic_allocator=op.use_generic_functions,
        reassociate_reductions=any(op.reassociate_fp_reductions for op in sets if isinstance(op, _VECTORS)),
    )


def _values_handed_on(op: Operation) -> Sequence[Value]:
    return [*op.results, *op.operands] if op.is_terminator or isinstance(op, scf.WhileOp) else op.results


def _has_llvm_type(value: Value) -> bool:
    try:
        return llvm_type(value.type) is value.type
    except Unconvertible:
        return False


def _retype(op: Operation, converter: Converter) -> None:
    """A switch takes nothing but an index."""
    flag = op.arg if isinstance(op, scf.IndexSwitchOp) else None
    retype(op, converter)
    if flag:
        op.set_operand(0, flag)


def _failure(op: Operation, reason: str) -> Refusal:
    return refuse(op, f"the conversion cannot make '{op.name}' legal: {reason}")


@interprets(conversions.ApplyConversionPatternsOp)
def apply_conversion(op: conversions.ApplyConversionPatternsOp, state: State) -> None:
    conversion, targets = _Conversion(op), state.ops(op.target)
    inside = dict.fromkeys(each for target in targets for each in target.walk())
    for target in targets:
        require_outside(op, target)
    for each in inside:
        if conversion.is_fault(each) and not conversion.is_converted(each):
            raise _failure(each, "no pattern gives legal ops for it")
        if conversion.is_flattened(each) and not scf_to_cf.may_branch(each, conversion.is_flattened):
            raise _failure(each, "the op around it holds only one block")
    roots = targets
    if any(map(conversion.is_converted, targets)):
        roots = [state.root]
        conversion.outside = {each for each in state.root.walk() if each not in inside}
    state.unchecked.append(op)
    refusals = {each: reason for root in roots for each, reason in conversion.run(root).items()}
    for old, new in conversion.replacements.items() if op.preserve_handles else ():
        state.follow(old, new)
    for each in (each for root in roots for each in root.walk()):
        if conversion.is_fault(each):
            raise _failure(each, refusals.get(each, "no pattern has converted it"))


@interprets(conversions.ReplaceOp)
def replace(op: conversions.ReplaceOp, state: State) -> list[Payload]:
    targets = [target for target in state.ops(op.target) if not op.contains(target)]
    for target in targets:
        require_outside(op, target)
        if target.operands or (target.regions and not target.is_isolated):
            raise Error("cannot replace an op that may use values from outside").note("this one may", target.loc)
        if target.parent is None or len(target.results) != len(op.pattern.results):
            raise refuse(target, "expected a nested target, with as many results as its replacement")
    copies = [op.pattern.clone() for _ in targets]
    for target, copy in zip(targets, copies):
        state.rewriter.move_to(target).replace(target, copy)
    state.unchecked.append(op)
    return [copies]
