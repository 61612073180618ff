"""Makes functions of the kernels of a large program, one for all that are alike.

A model repeats a few layers many times. Compiling each just once saves most of the time.
"""

from __future__ import annotations

from collections.abc import Hashable

from pyopt.dialects import func, linalg, scf
from pyopt.dialects.common.functions import TUNED
from pyopt.ir import UNIT, Block, Builder, FunctionType, Operation, Symbols, Value
from pyopt.ir.symbols import nearest_table
from pyopt.passes import Option
from pyopt.passes.base import TuningPass
from pyopt.schedule.contractions.plan import PLAN
from pyopt.schedule.kernels import EPILOGUE, MAIN, PROLOGUE, WINDOW, Kernel
from pyopt.transforms.general.equivalence import structure_key

_UNIT = "schedule.outline"


class EncloseKernels(TuningPass, name="schedule-enclose-kernels"):
    """In a function of many linalg ops, put each kernel or loop over rows in a region, to be outlined."""

    least = Option(16, "The number of linalg ops from which a function counts as large")

    def run(self, op: Operation) -> None:
        for function in op.find(func.FuncOp):
            nests = list(filter(_is_nest, function.walk()))
            for nest in nests if len(nests) >= self.least else ():
                if nest.results or PROLOGUE in nest.attrs or EPILOGUE in nest.attrs:
                    continue
                if self.settings.threads > 1 and any(map(scf.is_parallel_loop, nest.ancestors())):
                    continue  # A call would keep the threads from sharing the loop out.
                if not any(_UNIT in outer.attrs for outer in nest.ancestors()):
                    _enclose(nest)


def _is_nest(op: Operation) -> bool:
    return isinstance(op, linalg.StructuredOp) or scf.INDEPENDENT in op.attrs


def _enclose(nest: Operation) -> None:
    ops = [nest]
    if isinstance(nest, linalg.GenericOp) and MAIN in nest.attrs:
        ops = Kernel.around(nest).outermost_ops
    body = Block()
    Builder(ops[-1]).insert(scf.ExecuteRegionOp(region=body, attrs={_UNIT: UNIT}))
    for op in ops:
        body.insert(op.detach())
    Builder(body, nest.loc).insert(scf.YieldOp())


class OutlineKernels(TuningPass, name="schedule-outline-kernels"):
    """Replace each enclosed kernel with a call, to a function that it shares with all kernels like it."""

    def run(self, op: Operation) -> None:
        symbols = Symbols()
        names: dict[tuple[Operation | None, Hashable], str] = {}
        for unit in op.find(scf.ExecuteRegionOp):
            if _UNIT in unit.attrs:
                function, arguments = _as_function(unit)
                key = nearest_table(unit), structure_key(function)
                if key not in names:
                    names[key] = symbols.insert(unit, function)
                Builder(unit).insert(func.CallOp(arguments, callee=names[key], types=()))
                unit.erase()


def _as_function(unit: scf.ExecuteRegionOp) -> tuple[func.FuncOp, list[Value]]:
    captured = unit.region.captures()
    arguments = [value for value in captured if value.constant is None]
    entry = Block([value.type for value in arguments])
    builder, inside = Builder(entry, unit.loc), dict(zip(arguments, entry.args))
    for value in captured:
        if value.op is not None and value not in inside:
            builder.clone(value.op, inside)
    for op in unit.region.entry.ops[:-1]:
        entry.insert(op.detach())
        for each in op.walk():
            if not inside.keys().isdisjoint(each.operands):
                each.set_operands(inside.get(value, value) for value in each.operands)
    builder.insert(func.ReturnOp())
    type = FunctionType(tuple(entry.arg_types), ())
    function = func.FuncOp(
        sym_name="kernel", sym_visibility="private", function_type=type, no_inline=True, body=entry, loc=unit.loc
    )
    if _is_all_register_tiles(function):
        function.attrs[TUNED] = UNIT
    return function, arguments


def _is_all_register_tiles(function: func.FuncOp) -> bool:
    nests = [op for op in function.find(linalg.StructuredOp) if PROLOGUE not in op.attrs and EPILOGUE not in op.attrs]
    return bool(nests) and all(PLAN in op.attrs or WINDOW in op.attrs for op in nests)
