"""The ops on bf16 that need a loop, because they round at every step. Each is a call of a function written here."""

from __future__ import annotations

from pyopt.backend.bfloat import is_bfloat
from pyopt.dialects import llvm
from pyopt.dialects.llvm import predicated
from pyopt.ir import Operation, VectorType, bit_width, i1
from pyopt.ir.locations import Source
from pyopt.older.reading import ReadOptions, read_module
from pyopt.support.caching import remembered

# For each reduction, its step and the number that changes nothing.
_SUM, _PRODUCT = ("llvm.fadd", "-0.0"), ("llvm.fmul", "1.0")
_REDUCTIONS: dict[type[Operation], tuple[str, str]] = {
    llvm.VectorReduceFAddOp: _SUM,
    predicated.VPReduceFAddOp: _SUM,
    llvm.VectorReduceFMulOp: _PRODUCT,
    predicated.VPReduceFMulOp: _PRODUCT,
}
_UPDATES = {
    "fadd": "llvm.fadd",
    "fsub": "llvm.fsub",
    "fmax": "llvm.intr.maxnum",
    "fmin": "llvm.intr.minnum",
    "fmaximum": "llvm.intr.maximum",
    "fminimum": "llvm.intr.minimum",
}

_REDUCE = """
llvm.func internal @pyopt.reduce(%start: bf16, %vector: {type}{parameters}) -> bf16 {{
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  %memory = llvm.alloca %one x {type} : (i32) -> !llvm.ptr
  {preparation}
  llvm.br ^test(%zero, %start : i32, bf16)
^test(%i: i32, %total: bf16):
  %more = llvm.icmp "ult" %i, %count : i32
  llvm.cond_br %more, ^step, ^done
^step:
  %address = llvm.getelementptr %memory[%i] : (!llvm.ptr, i32) -> !llvm.ptr, bf16
  %lane = llvm.load %address : !llvm.ptr -> bf16
  %next = {step} %total, %lane : bf16
  %j = llvm.add %i, %one : i32
  llvm.br ^test(%j, %next : i32, bf16)
^done:
  llvm.return %total : bf16
}}"""
_ALL_LANES = """
  llvm.store %vector, %memory : {type}, !llvm.ptr
  %scale = {scale}
  %least = llvm.mlir.constant({least} : i32) : i32
  %count = llvm.mul %least, %scale : i32"""
_CHOSEN_LANES = """
  %neutral = llvm.mlir.constant(dense<{neutral}> : {type}) : {type}
  %chosen = llvm.select %mask, %vector, %neutral : {mask}, {type}
  llvm.store %chosen, %memory : {type}, !llvm.ptr"""

_UPDATE = """
llvm.func internal @pyopt.update(%address: {pointer}, %value: {type}) -> {type} {{
  %guess = llvm.load %address atomic monotonic {{alignment = {alignment}}} : {pointer} -> {bits}
  llvm.br ^try(%guess : {bits})
^try(%expected: {bits}):
  %old = llvm.bitcast %expected : {bits} to {type}
  %new = "{step}"(%old, %value) : ({type}, {type}) -> {type}
  %wanted = llvm.bitcast %new : {type} to {bits}
  %outcome = llvm.cmpxchg {volatile} %address, %expected, %wanted {ordering} monotonic : {pointer}, {bits}
  %found = llvm.extractvalue %outcome[0] : !llvm.struct<({bits}, i1)>
  %is_stored = llvm.extractvalue %outcome[1] : !llvm.struct<({bits}, i1)>
  llvm.cond_br %is_stored, ^done, ^try(%found : {bits})
^done:
  llvm.return %old : {type}
}}"""


def loop_for(op: Operation) -> llvm.LLVMFuncOp | None:
    """The function that takes the op's operands and gives its result, if it is such an op."""
    if type(op) in _REDUCTIONS and is_bfloat(op.result.type):
        return _function(_reduction(*_REDUCTIONS[type(op)], op.operands[1].vector_type, len(op.operands) > 2))
    if isinstance(op, llvm.AtomicRMWOp) and op.bin_op in _UPDATES and is_bfloat(op.result.type):
        return _function(_update(op))
    return None


def _reduction(step: str, neutral: str, type: VectorType, is_predicated: bool) -> str:
    if is_predicated:
        mask = type.with_element(i1)
        parameters = f", %mask: {mask}, %count: i32"
        preparation = _CHOSEN_LANES.format(type=type, mask=mask, neutral=neutral)
    else:
        scale = '"llvm.intr.vscale"() : () -> i32' if type.is_scalable else "llvm.mlir.constant(1 : i32) : i32"
        parameters, preparation = "", _ALL_LANES.format(type=type, scale=scale, least=type.count)
    return _REDUCE.format(type=type, parameters=parameters, preparation=preparation, step=step)


def _update(op: llvm.AtomicRMWOp) -> str:
    type = op.val.type
    width = bit_width(type) * (type.count if isinstance(type, VectorType) else 1)
    return _UPDATE.format(
        pointer=op.ptr.type,
        type=type,
        bits=f"i{width}",
        alignment=width // 8,
        step=_UPDATES[op.bin_op],
        volatile="volatile" * op.volatile,
        ordering=op.ordering,
    )


@remembered
def _function(text: str) -> llvm.LLVMFuncOp:
    (function,) = read_module(Source(text, "<pyopt>"), ReadOptions()).module.find(llvm.LLVMFuncOp)
    return function
