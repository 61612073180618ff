"""`-tosa-to-mlprogram`: variables."""

from __future__ import annotations

from pyopt.conversion.tosa_common.elements import held_as
from pyopt.conversion.tosa_to_arith import retyped_constant
from pyopt.dialects import ml_program, tosa
from pyopt.dialects.common.shaped.casting import cast_to
from pyopt.ir import Builder, ElementsAttr, Operation, SymbolRef, Symbols
from pyopt.passes.base import ModulePass
from pyopt.rewrite import Rewriter
from pyopt.rewrite.type_converter import lowered_types


class TosaToMLProgram(ModulePass, name="tosa-to-mlprogram"):
    """Lower tosa's variables to ml_program's globals."""

    def run(self, op: Operation) -> None:
        lower_variables(op)


def lower_variables(root: Operation) -> None:
    symbols = Symbols()
    for access in root.walk():
        if isinstance(access, tosa.VariableReadOp | tosa.VariableWriteOp):
            variable = symbols.lookup(access, access.variable_name)
            assert isinstance(variable, tosa.VariableOp)
            _lower_access(access, variable, Rewriter(access))
    for variable in root.find(tosa.VariableOp):
        type, value = variable.variable_type, variable.initial_value
        (stored,) = lowered_types().convert(type.element)
        if isinstance(value, ElementsAttr) and held_as(value.type.element) is held_as(stored):
            value = retyped_constant(value, value.type.with_element(stored)) or value
        name = variable.sym_name
        Builder(variable).insert(
            ml_program.GlobalOp(sym_name=name, sym_visibility="private", global_type=type, is_mutable=True, value=value)
        )
        variable.erase()


def _lower_access(access: Operation, variable: tosa.VariableOp, rewriter: Rewriter) -> None:
    name, type = SymbolRef(variable.sym_name), variable.variable_type
    if access.results:
        value = rewriter(ml_program.GlobalLoadOp(global_name=name, type=type))
        rewriter.replace(access, cast_to(rewriter, value, access.result.type))
    else:
        rewriter.replace(
            access, ml_program.GlobalStoreOp(cast_to(rewriter, access.operands[0], type), global_name=name)
        )
