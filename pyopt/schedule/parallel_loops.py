"""Hands the outermost parallel loops to the run-time library's threads."""

from __future__ import annotations

from contextlib import ExitStack

from pyopt.conversion.to_llvm.types import llvm_type
from pyopt.define import Concurrent
from pyopt.dialects import arith, func, llvm, memref, scf
from pyopt.dialects.arith import index_math
from pyopt.dialects.builtin import UnrealizedConversionCastOp
from pyopt.dialects.common.functions import TUNED
from pyopt.dialects.scf import building
from pyopt.ir import Block, Builder, FunctionType, Mixed, Operation, Symbols, Type, Value, VectorType, i64, index
from pyopt.passes import Pass
from pyopt.rewrite.type_converter import Unconvertible

_RUNNER = "pyopt_parallel_for"
_RUNNER_TYPE = FunctionType((llvm.ptr, llvm.ptr, i64, i64), ())
_BODY_TYPE = FunctionType((llvm.ptr, i64, i64), ())


class OutlineParallelLoops(Pass, name="outline-parallel-loops"):
    """Make a function of the body of each outermost parallel loop, and call it on `--threads` threads."""

    reads_target = True

    def run(self, op: Operation) -> None:
        symbols = Symbols()
        for loop in op.walk():
            if loop.parent is not None and _can_share_out(loop):
                _outline(loop, self.settings.threads, symbols)


def _can_share_out(loop: Operation) -> bool:
    if loop.results or not scf.is_parallel_loop(loop):
        return False
    if not loop.enclosing(func.FuncOp) or not loop.regions[0].entry.args:
        return False
    if loop.enclosing(Concurrent):  # Its threads would all fill the same struct, and have the pool already.
        return False
    # Printing, calls and atomic sums would show the order of the iterations.
    if not all(map(_touches_only_buffers, loop.walk())):
        return False
    if any(isinstance(op, memref.AtomicRMWOp | memref.GenericAtomicRMWOp) for op in loop.walk()):
        return False
    try:
        for value in loop.regions[0].captures():
            llvm_type(value.type)
    except Unconvertible:
        return False
    return True


def _touches_only_buffers(op: Operation) -> bool:
    if isinstance(op, llvm.CallIntrinsicOp):  # One on vectors of numbers, such as a dot product, touches nothing.
        types = *op.operand_types, *op.result_types
        return bool(op.operands) and all(
            isinstance(type, VectorType) and not isinstance(type.element, llvm.LLVMPointerType) for type in types
        )
    effects = op.effects()
    return effects is not None and all(effect.value is not None for effect in effects)


def _bounds(loop: Operation) -> list[tuple[Mixed, Mixed, Mixed]]:
    if isinstance(loop, scf.ForOp):
        return [(loop.lower_bound, loop.upper_bound, loop.step)]
    assert isinstance(loop, scf.ParallelOp | scf.ForallOp)
    return list(zip(*loop.bounds))


def _cast(builder: Builder, value: Value, type: Type) -> Value:
    return value if value.type is type else builder(UnrealizedConversionCastOp([value], types=[type]))


def _outline(loop: Operation, threads: int, symbols: Symbols) -> None:
    """The threads share out the first dimension. What the body uses from outside travels in a struct."""
    builder, bounds = Builder(loop), _bounds(loop)
    entry = Block(_BODY_TYPE.inputs)
    _repeat_body(Builder(entry, loop.loc), loop, bounds)
    body = func.FuncOp(
        sym_name="parallel_body", sym_visibility="private", function_type=_BODY_TYPE, body=entry, loc=loop.loc
    )
    if (outer := loop.enclosing(func.FuncOp)) and TUNED in outer.attrs:
        body.no_inline, body.attrs[TUNED] = True, outer.attrs[TUNED]
    context = _pass_captures(builder, body)
    address = builder(func.ConstantOp(value=symbols.insert(loop, body), type=_BODY_TYPE))
    if symbols.lookup(loop, _RUNNER) is None:
        symbols.insert(
            loop, func.FuncOp(sym_name=_RUNNER, sym_visibility="private", function_type=_RUNNER_TYPE, loc=loop.loc)
        )
    lower, upper, step = index_math.values(builder, bounds[0])
    count = builder(arith.CeilDivSIOp(builder(arith.SubIOp(upper, lower)), step))
    arguments = [
        _cast(builder, address, llvm.ptr),
        context,
        _cast(builder, count, i64),
        arith.constant(builder, threads, i64),
    ]
    builder.insert(func.CallOp(arguments, callee=_RUNNER, types=()))
    loop.erase()


def _repeat_body(builder: Builder, loop: Operation, bounds: list[tuple[Mixed, Mixed, Mixed]]) -> None:
    assert builder.block is not None
    (lower, _, step), *inner = bounds
    begin, end = (_cast(builder, number, index) for number in builder.block.args[1:])
    with ExitStack() as nest:
        number = nest.enter_context(building.loop(builder, begin, end))
        first = index_math.add(builder, lower, index_math.multiply(builder, number, step))
        others = [nest.enter_context(building.loop(builder, *each)) for each in inner]
        builder.clone_body(loop.regions[0].entry, index_math.values(builder, [first, *others]))
    builder.insert(func.ReturnOp())


def _pass_captures(builder: Builder, body: func.FuncOp) -> Value:
    """Stores what `body` uses from outside, makes it load that from its first argument, and gives the address."""
    inside = Builder(loc=body.loc).move_to_start(body.entry)
    captured = body.body.captures()
    passed = [value for value in captured if value.constant is None]
    type = llvm.LLVMStructType(tuple(llvm_type(value.type) for value in passed))
    assert builder.before is not None
    caller = builder.before.enclosing(func.FuncOp)
    assert caller is not None
    top = Builder(loc=body.loc).move_to_start(caller.entry)
    context = top(llvm.AllocaOp(arith.constant(top, 1, i64), elem_type=type, type=llvm.ptr))
    packed, loaded = builder(llvm.PoisonOp(type=type)), inside(llvm.LoadOp(body.entry.args[0], type=type))
    copies: dict[Value, Value] = {}
    for at, (value, member) in enumerate(zip(passed, type.members)):
        packed = builder(llvm.InsertValueOp(packed, _cast(builder, value, member), position=[at]))
        copies[value] = _cast(inside, inside(llvm.ExtractValueOp(loaded, position=[at], type=member)), value.type)
    builder.insert(llvm.StoreOp(packed, context))
    for value in captured:
        if value.op is not None and value not in copies:
            inside.clone(value.op, copies)
    for op in body.body.walk():
        op.set_operands([copies.get(value, value) for value in op.operands])
    return context
