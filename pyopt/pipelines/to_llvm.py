"""`-convert-to-llvm`: the passes that take any mix of dialects to LLVM, in their order."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from pyopt.conversion.plugin_ops import needs_plugin_lowering
from pyopt.conversion.to_llvm.casts import is_openmp, reconcile_casts, require_lowered
from pyopt.conversion.to_llvm.conversion import LLVM_READY, Options, convert
from pyopt.define import DialectType
from pyopt.define.registry import dialect_of
from pyopt.dialects.common.functions import FunctionLike
from pyopt.ir import AffineMap, MemRefType, Operation, UnrankedMemRefType, VectorType, element_type, is_tensor
from pyopt.passes.base import InertOption, Option, Settings, TuningPass, UsageError
from pyopt.passes.progress import showing
from pyopt.script.erase import drop_transform_scripts
from pyopt.transforms.vector.limits import is_too_large

# What a module may contain, besides dialects and ops by name.
TENSORS, ARITHMETIC_ON_TENSORS, UNRANKED = "tensor values", "arithmetic on tensors", "unranked memrefs"
VECTOR_WORK, HIGH_LEVEL = "vector ops other than printing scalars", "ops that are not LLVM's"
LAYOUT_MAPS = "memrefs whose layout is an affine map"
PLUGIN_OPS = "ops or types that a plugin lowers"
TOSA_TYPES = "types of tosa or quant"
VIEWS = "linalg's buffers, ranges and views"


class Step(NamedTuple):
    pipeline: str
    needed_for: tuple[str, ...]
    """It runs only if the module contains one of these, so that no other pass is even imported."""
    applies: Callable[[Settings], bool] = lambda settings: True


def _from_level(level: int) -> Callable[[Settings], bool]:
    return lambda settings: settings.optimization >= level


STEPS = (
    Step("lower-tosa", ("tosa", "quant", TOSA_TYPES)),
    Step("lower-ml-program", ("ml_program",)),
    Step("linalg-lower-views", (VIEWS, "linalg.slice", "linalg.for")),
    # Before anything that takes sizes to agree.
    Step("insert-runtime-checks", (TENSORS, "memref", "linalg", "tm_tensor"), lambda settings: settings.runtime_checks),
    Step("tm-tensor-decompose", ("tm_tensor.attention",)),
    Step("convert-elementwise-to-linalg", (ARITHMETIC_ON_TENSORS,)),
    Step("linalg-decompose", ("linalg", "tensor")),
    Step("canonicalize", (HIGH_LEVEL,), _from_level(1)),
    Step("cse", (HIGH_LEVEL,), _from_level(1)),
    Step("schedule-tensors", ("linalg",), _from_level(2)),
    Step("bufferize-program", (TENSORS, "bufferization")),
    Step("lower-plugin-ops", (PLUGIN_OPS,)),  # Those that were only bufferized, into others of their dialect.
    Step("tm-tensor-to-loops", ("tm_tensor",)),
    Step("schedule-buffers", ("linalg",), _from_level(2)),
    Step("math-vector-polynomials", ("math",), _from_level(2)),
    Step("vector-contract-to-dot-products", ("vector.contract",), _from_level(2)),
    Step("convert-linalg-to-loops", ("linalg",)),
    Step("lower-affine", ("affine.vector_load", "affine.vector_store")),
    Step("lower-vectors", (VECTOR_WORK,)),
    Step("lower-affine", ("affine",)),
    Step("lower-memref-layouts", (LAYOUT_MAPS,)),
    Step("outline-parallel-loops", ("scf",), lambda settings: settings.threads > 1),
    Step("bound-stack-use", ("memref.alloca", "memref.alloca_scope", UNRANKED)),
    Step("convert-scf-to-cf", ("scf",)),
)


class ConvertToLLVM(TuningPass, name="convert-to-llvm"):
    """Lower everything to the llvm dialect, tensors and loops included, at the chosen -O level."""

    filter_dialects = Option[tuple[str, ...]]((), "Convert only these dialects, with no other step")
    use_bare_ptr_memref_call_conv = Option(False, "Pass each memref, which must be static, as one pointer")
    allow_pattern_rollback = InertOption(True, "no pattern is ever undone", harmless=(False, True))
    dynamic = InertOption(False, "no op configures its own conversion", harmless=(False, True))

    def run(self, op: Operation) -> None:
        options = Options(self.use_bare_ptr_memref_call_conv, check_allocations=self.settings.runtime_checks)
        for name in self.filter_dialects:
            if name not in LLVM_READY:
                raise UsageError(f"-{self.name}: filter-dialects takes {', '.join(LLVM_READY)}, not '{name}'")
        dialects = set(self.filter_dialects or LLVM_READY)
        if not op.is_symbol_table:
            dialects.discard("func")  # A call cannot change without its callee.
        if self.settings.match_upstream or self.filter_dialects or not op.is_symbol_table:
            convert(op, dialects, options)
            return
        drop_transform_scripts(op)
        if needs_plugin_lowering(op):
            self.run_pipeline(op, "lower-plugin-ops")
        contents = set(_contents(op))
        for step in STEPS:
            if step.applies(self.settings) and not contents.isdisjoint(step.needed_for):
                self.run_pipeline(op, step.pipeline)
                contents = set(_contents(op))
        with showing("converting to the llvm dialect", op):
            refusals = convert(op, dialects, options)
            reconcile_casts(op)
            require_lowered(op, refusals, ignoring=is_openmp)


def _contents(root: Operation) -> Iterator[str]:
    ops = root.walk()
    kinds = {type(op) for op in ops}
    yield from (kind.name for kind in kinds)
    yield from (kind.dialect for kind in kinds)
    if all(kind.dialect == "llvm" or kind.name == "builtin.module" for kind in kinds):
        return
    yield HIGH_LEVEL
    if needs_plugin_lowering(root):
        yield PLUGIN_OPS
    typed = {(op.dialect, result.type) for op in ops for result in op.results if not op.is_constant}
    if any(dialect in ("arith", "math") and is_tensor(type) for dialect, type in typed):
        yield ARITHMETIC_ON_TENSORS
    types = {result.type for op in ops for result in op.results}
    for op in ops:
        if op.regions:
            types.update(arg.type for region in op.regions for block in region.blocks for arg in block.args)
            if isinstance(op, FunctionLike):
                types.update(op.argument_types, op.return_types)
    if any(map(is_tensor, types)):
        yield TENSORS
    owners = {dialect_of(each.type_name) for each in map(element_type, types) if isinstance(each, DialectType)}
    if "linalg" in owners:
        yield VIEWS
    if owners & {"tosa", "quant"}:
        yield TOSA_TYPES
    if any(isinstance(type, MemRefType) and isinstance(type.layout, AffineMap) for type in types):
        yield LAYOUT_MAPS
    if any(isinstance(type, UnrankedMemRefType) for type in types):
        yield UNRANKED
    if any(op.dialect == "vector" and not _prints_scalar(op) for op in ops):
        yield VECTOR_WORK
    if any(isinstance(type, VectorType) and (type.is_scalable or is_too_large(type)) for type in types):
        yield VECTOR_WORK


def _prints_scalar(op: Operation) -> bool:
    return op.name == "vector.print" and not any(isinstance(value.type, VectorType) for value in op.operands)
