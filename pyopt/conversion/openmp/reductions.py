"""Recognizes the reductions of `scf.parallel` that have an identity, and declares them for OpenMP."""

from __future__ import annotations

from pyopt.dialects import arith, llvm, omp
from pyopt.ir import Block, Builder, Operation, Type, Value, bit_width, element_type, i64, index

_LLVM_KINDS = {
    "llvm.fadd": "addf",
    "llvm.fmul": "mulf",
    "llvm.add": "addi",
    "llvm.mul": "muli",
    "llvm.and": "andi",
    "llvm.or": "ori",
    "llvm.xor": "xori",
}
_ATOMIC_OPS = {
    "addf": "fadd",
    "addi": "add",
    "andi": "_and",
    "ori": "_or",
    "xori": "_xor",
    "maxs": "max",
    "mins": "min",
    "maxu": "umax",
    "minu": "umin",
}


def held_type(type: Type) -> Type:
    """What stands in a reduction's variable, which must be of an LLVM type."""
    return i64 if type is index else type


def kind_of(combiner: Block) -> str | None:
    """arith's name for what a region of `scf.reduce` does."""
    *ops, end = combiner
    if not ops or end.operands != list(ops[-1].results) or set(ops[0].operands) != set(combiner.args):
        return None
    if len(ops) == 1:
        return arith.reduction_kind(ops[0]) or _LLVM_KINDS.get(ops[0].name)
    return _extremum(*ops) if len(ops) == 2 else None


def _extremum(comparison: Operation, choice: Operation) -> str | None:
    """select(a < b, a, b), in any of its spellings"""
    if not isinstance(comparison, arith.CmpFOp | arith.CmpIOp | llvm.FCmpOp | llvm.ICmpOp):
        return None
    if not isinstance(choice, arith.SelectOp | llvm.SelectOp) or choice.operands[0] is not comparison.result:
        return None
    reading, order = comparison.predicate[:1], comparison.predicate[1:]
    if set(choice.operands[1:]) != set(comparison.operands) or order not in ("lt", "le", "gt", "ge"):
        return None
    is_least = order.startswith("l") == (choice.operands[1] is comparison.operands[0])
    return ("min" if is_least else "max") + ("imumf" if isinstance(comparison, arith.CmpFOp | llvm.FCmpOp) else reading)


def combine(builder: Builder, combiner: Block, left: Value, right: Value) -> Value:
    """Inserts a copy of the region. Its operands and its result may be of the held type."""
    type = combiner.args[0].type
    (result,) = builder.clone_body(combiner, [as_type(builder, left, type), as_type(builder, right, type)])
    return as_type(builder, result, held_type(type))


def as_type(builder: Builder, value: Value, type: Type) -> Value:
    return value if value.type is type else builder(arith.IndexCastOp(value, type=type))


def declare(combiner: Block, kind: str) -> omp.DeclareReductionOp:
    type, loc = held_type(combiner.args[0].type), combiner.terminator.loc
    initializer, step = Block([type], loc), Block([type, type], loc)
    builder = Builder(initializer, loc)
    builder.insert(omp.YieldOp([builder(llvm.ConstantOp(value=arith.identity_attr(kind, type), type=type))]))
    builder = Builder(step, loc)
    builder.insert(omp.YieldOp([combine(builder, combiner, *step.args)]))
    atomic = None
    if kind in _ATOMIC_OPS and element_type(type) is type and bit_width(type) in (8, 16, 32, 64):
        builder = Builder(atomic := Block([llvm.ptr, llvm.ptr], loc), loc)
        own = builder(llvm.LoadOp(atomic.args[1], type=type))
        builder.insert(llvm.AtomicRMWOp(atomic.args[0], own, bin_op=_ATOMIC_OPS[kind], ordering="monotonic"))
        builder.insert(omp.YieldOp())
    return omp.DeclareReductionOp(
        sym_name="__scf_reduction", value_type=type, initializer=initializer, combiner=step, atomic=atomic, loc=loc
    )
