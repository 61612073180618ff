"""Turns math ops into calls of functions that are written into the module."""

from __future__ import annotations

from collections.abc import Callable

from pyopt.conversion.lanes import has_countable_lanes, replace_each_lane
from pyopt.conversion.math_routines import Routine, float_power, integer_power, leading_zeros
from pyopt.dialects import func, math
from pyopt.dialects.llvm.attributes import LinkageAttr
from pyopt.ir import Builder, FunctionType, IntegerType, Operation, Symbols, element_type
from pyopt.ir.symbols import nearest_table
from pyopt.passes.base import ModulePass, Option
from pyopt.rewrite.folding import folds_away

_BODIES: dict[type, Callable[[Routine], None]] = {
    math.IPowIOp: integer_power,
    math.FPowIOp: float_power,
    math.CountLeadingZerosOp: leading_zeros,
}
_LINKAGE = {"llvm.linkage": LinkageAttr("linkonce_odr")}
"""Several modules may each have a copy."""


class MathToFuncs(ModulePass, name="convert-math-to-funcs"):
    """Replace powers with an integer exponent by calls of functions that it adds, one call for each lane."""

    min_width_of_fpowi_exponent = Option(1, "Leave `math.fpowi` alone if its exponent has fewer bits.", least=0)
    convert_ctlz = Option(False, "Also replace `math.ctlz`.")

    rounds_differently = True

    def run(self, op: Operation) -> None:
        library = _Library()
        for inner in op.walk():
            if type(inner) in _BODIES and self.converts(inner):
                library.replace_by_calls(inner)

    def converts(self, op: Operation) -> bool:
        integer = element_type(op.operands[-1].type)
        if not (isinstance(integer, IntegerType) and integer.width and has_countable_lanes(op.result.type)):
            return False
        if isinstance(op, math.FPowIOp):
            return integer.width >= self.min_width_of_fpowi_exponent
        return self.convert_ctlz or isinstance(op, math.IPowIOp)


class _Library:
    """The functions that have been added to each symbol table."""

    def __init__(self) -> None:
        self.symbols = Symbols()
        self.functions: dict[tuple[Operation | None, str], func.FuncOp] = {}

    def replace_by_calls(self, op: Operation) -> None:
        builder, callee = Builder(op), self.function_for(op)
        if folds_away(op):
            return
        name, types = callee.sym_name, callee.return_types
        replace_each_lane(op, builder, lambda *scalars: builder(func.CallOp(scalars, callee=name, types=types)))

    def function_for(self, op: Operation) -> func.FuncOp:
        inputs = tuple(map(element_type, op.operand_types))
        name = "_".join(["__mlir", *op.name.split("."), *map(str, dict.fromkeys(inputs))])
        if (key := (nearest_table(op), name)) not in self.functions:
            self.functions[key] = self.find_or_add(op, name, FunctionType(inputs, inputs[:1]))
        return self.functions[key]

    def find_or_add(self, op: Operation, name: str, signature: FunctionType) -> func.FuncOp:
        found = self.symbols.lookup(op, name)
        is_a_copy = isinstance(found, func.FuncOp) and _LINKAGE.items() <= found.attrs.items()
        if isinstance(found, func.FuncOp) and is_a_copy and found.function_type is signature:
            return found
        function = func.FuncOp(
            sym_name=name, sym_visibility="private", function_type=signature, attrs=dict(_LINKAGE), loc=op.loc
        )
        _BODIES[type(op)](Routine(function))
        self.symbols.insert(op, function)
        table = function.block
        last = table.last if table.last and table.last.is_terminator else None
        table.insert(function.detach(), last)
        return function
