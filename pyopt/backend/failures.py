"""The places at which a program gives up, for code that runs in this process and so must not end it."""

from typing import NamedTuple

from pyopt.backend import runtime
from pyopt.conversion.to_llvm.runtime import REPORT_ALLOCATION, REPORT_CHECK
from pyopt.dialects import llvm
from pyopt.dialects.common.functions import FunctionLike
from pyopt.ir import DenseElements, Error, Operation, StringAttr, Symbols, Value, element_type, is_memref, is_tensor
from pyopt.ir.locations import Origin
from pyopt.ir.symbols import symbol_name

_PRINTERS = ("puts", "printString")
_RAISED: dict[str | None, type[Exception]] = {REPORT_CHECK: ValueError, REPORT_ALLOCATION: MemoryError}
_SUMMARIES: dict[type[Exception], str] = {ValueError: "a check of sizes failed", MemoryError: "an allocation failed"}
_HIDE_POINTERS = ("memref.extract_aligned_pointer_as_index", "builtin.unrealized_conversion_cast")

QUIET_REPORTS = dict.fromkeys((REPORT_CHECK, REPORT_ALLOCATION), "pyopt.keep_report")
"""The function of the run-time library that stands in for each, if the caller is to get the numbers."""
TRACKED_ALLOCATOR = {"malloc": "pyopt.allocate", "free": "pyopt.release"}
"""Likewise, if a call that fails is to free what it has allocated."""


class Failure(NamedTuple):
    kind: type[Exception]
    message: str
    """For any kind but `Error`, a format for the numbers that the program reports."""
    loc: Origin

    def summary(self) -> Error:
        """For a program that has printed its own report."""
        return Error(_SUMMARIES.get(self.kind, self.message), self.loc)

    def exception(self, function: str, numbers: tuple[int, ...]) -> Exception:
        if self.kind is Error:
            return self.summary()
        text = self.message % numbers[: self.message.replace("%%", "").count("%")]
        at = self.loc.resolve().file_location()
        return self.kind(f"in {function}(), {text}" + (f" (at {at.file}:{at.line}:{at.column})" if at else ""))


def find_failures(module: Operation, silence: bool) -> dict[Operation, Failure]:
    """By each call of `abort` in a lowered module. With `silence`, a message that precedes one is not printed."""
    symbols = Symbols()
    found: dict[Operation, Failure] = {}
    for call in list(module.find(llvm.CallOp)):
        if call.callee != "abort" or not getattr(symbols.lookup(call, "abort"), "is_declaration", False):
            continue
        found[call] = Failure(Error, "the program called 'abort'", call.loc)
        report = call.prev
        if not isinstance(report, llvm.CallOp) or not report.operands:
            continue
        if report.callee in _RAISED and len(report.operands) > 1:
            if (format := _constant_text(report.operands[1], symbols)) is not None:
                found[call] = Failure(_RAISED[report.callee], format, call.loc)
        elif report.callee in _PRINTERS and (text := _constant_text(report.operands[0], symbols)) is not None:
            found[call] = Failure(Error, f"assertion failed: {text}", call.loc)
            if silence and report.is_unused:
                report.erase()
    return found


def _constant_text(pointer: Value, symbols: Symbols) -> str | None:
    address = pointer.op
    while isinstance(address, llvm.GEPOp):
        address = address.base.op
    variable = symbols.lookup(address, address.global_name) if isinstance(address, llvm.AddressOfOp) else None
    value = variable.attrs.get("value") if variable else None
    if isinstance(value, DenseElements):
        return value.data.decode(errors="replace").rstrip("\0\n")
    return value.text.rstrip("\0\n") if isinstance(value, StringAttr) else None


def keeps_memory_to_itself(module: Operation) -> bool:
    """Whether only a result takes a buffer out of a call, so that a failed call leaves none that is still in use."""
    for op in module.walk():
        if op.dialect == "llvm" or op.name in _HIDE_POINTERS or symbol_name(op) in TRACKED_ALLOCATOR:
            return False
        if any(is_memref(value.type) and is_memref(element_type(value.type)) for value in op.operands):
            return False
        if isinstance(op, FunctionLike) and op.is_declaration:
            is_ours = runtime.provides(op.sym_name) or runtime.provides(f"_mlir_ciface_{op.sym_name}")
            if not is_ours and any(is_memref(type) or is_tensor(type) for type in op.argument_types):
                return False
    return True
