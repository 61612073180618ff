"""Lists each op of pyopt's own that lacks semantics, a bufferization or a lowering, so that a new one gets all three."""

import pytest

import pyopt
from pyopt.backend.instructions import INSTRUCTIONS
from pyopt.conversion import (
    affine_to_standard,
    linalg_to_loops,
    linalg_views_to_memref,
    quant_to_linalg,
    scf_to_cf,
    tosa_to_scf,
)
from pyopt.conversion.tm_tensor import loops as tm_tensor_to_loops
from pyopt.conversion.to_llvm import conversion as to_llvm
from pyopt.define import ANY, Branch, CallLike, Elementwise, RegionBranch, registry
from pyopt.dialects.tosa import ShapeOp
from pyopt.dialects.transform.base import Descriptor
from pyopt.interpreter.machine import SEMANTICS
from pyopt.pipelines import tosa
from pyopt.rewrite.rules import RuleSet
from pyopt.script import interpreter, state  # noqa: F401 (the first fills the table of meanings)
from pyopt.script.pattern_sets import PATTERN_SETS
from pyopt.transforms.bufferize import preparation
from pyopt.transforms.bufferize.model import MODELS
from pyopt.transforms.vector import contract_kernels, lower, transpose

TENSORS = [pyopt.parse_type(f"tensor<4x{element}>") for element in ("f32", "i32", "i1", "index")]
BEFORE_BUFFERS = RuleSet(preparation.PREPARATIONS)
LOWERING_PATTERNS = RuleSet(
    [
        *affine_to_standard.PATTERNS,
        linalg_to_loops.structured_to_loops,
        *tosa_to_scf.CONTROL_FLOW,
        *tm_tensor_to_loops.lowerings(True),
        *preparation.PREPARATIONS,
        *contract_kernels.lower_contraction_for_kernels(True),
        *transpose.lower_transpose("planes"),
        *lower.TO_ROWS,
    ]
)
LOWERING_TABLES = [*tosa.TABLES, quant_to_linalg.LOWERINGS]
LOWERING_TABLES += [to_llvm.LOWERINGS, scf_to_cf.LOWERINGS, linalg_views_to_memref.LOWERINGS, INSTRUCTIONS]


def is_left_to_its_parent(kind):
    return kind.is_terminator and not issubclass(kind, Branch)


def lacks_semantics(kind):
    if kind.dialect == "transform":
        return not (state.MEANINGS.find(kind) or kind.name in PATTERN_SETS or issubclass(kind, Descriptor))
    return kind.dialect != "llvm" and not SEMANTICS.find(kind)


def lacks_bufferization(kind):
    if kind.dialect in ("tosa", "quant"):  # They are lowered while they are on tensors.
        return False
    constraints = [field.constraint for field in kind.declaration.typed if field.constraint is not ANY]
    takes_tensors = any(each.test(type) for each in constraints for type in TENSORS)
    hands_values_on = issubclass(kind, RegionBranch | CallLike) and kind.dialect not in ("llvm", "transform")
    is_rewritten = issubclass(kind, Elementwise) or BEFORE_BUFFERS.for_class(kind)
    return (takes_tensors or hands_values_on) and not (MODELS.find(kind) or is_rewritten)


def lacks_lowering(kind):
    has_entry = any(table.find(kind) for table in LOWERING_TABLES) or LOWERING_PATTERNS.for_class(kind)
    is_bufferized_away = kind.dialect in ("tensor", "bufferization") and MODELS.find(kind)
    return kind.dialect != "transform" and not (has_entry or is_bufferized_away or issubclass(kind, ShapeOp))


EXCUSED = {
    lacks_semantics: {
        "only declares something": "builtin.module func.func memref.global ml_program.global omp.declare_reduction transform.named_sequence",
        "only declares a variable": "tosa.variable",
        "has no meaning but to its back end": "tosa.custom",
        "run by the loop around it": "tensor.parallel_insert_slice",
    },
    lacks_bufferization: {},
    lacks_lowering: {
        "stays": "builtin.module",
        "has no meaning but to its back end": "tosa.custom",
        "-tosa-to-mlprogram": "tosa.variable tosa.variable_read tosa.variable_write",
        "-convert-bufferization-to-memref": "bufferization.clone bufferization.dealloc",
        "-lower-ml-program": "ml_program.global ml_program.global_load ml_program.global_load_const ml_program.global_store",
        "-convert-scf-to-cf makes other loops of it first": "scf.forall",
        "goes with the op that uses it, or is around it": "linalg.index linalg.range",
        "written with its function": "llvm.br llvm.cond_br llvm.switch llvm.func",
        "written with the module": "llvm.mlir.global llvm.mlir.global_ctors llvm.mlir.global_dtors",
        "written as an operand": "llvm.mlir.addressof llvm.mlir.constant llvm.mlir.poison llvm.mlir.undef llvm.mlir.zero",
    },
}


@pytest.mark.parametrize("lacks", EXCUSED)
def test_no_op_lacks_it_without_an_excuse(lacks):
    kinds = [kind for kind in registry.all_ops().values() if registry.is_built_in(kind)]
    lacking = {kind.name for kind in kinds if lacks(kind) and not is_left_to_its_parent(kind)}
    assert sorted(lacking) == sorted(name for names in EXCUSED[lacks].values() for name in names.split())
