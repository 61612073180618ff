"""The table of passes: the module that declares each, imported when the pass is first named."""

from __future__ import annotations

from importlib import import_module

from pyopt.define.registry import look_further
from pyopt.passes.base import PASSES, Pass

MODULES = {
    "passes.general.canonicalize": "canonicalize",
    "passes.general.cse": "cse",
    "passes.general.inline": "inline",
    "passes.general.licm": "loop-invariant-code-motion",
    "passes.general.sccp": "sccp",
    "passes.general.strip_debuginfo": "strip-debuginfo",
    "passes.general.symbol_dce": "symbol-dce",
    "passes.plugin_ops": "lower-plugin-ops",
    "passes.checks.insertion": "insert-runtime-checks",
    "passes.arith.expand": "arith-expand",
    "passes.affine.lower": "lower-affine",
    "passes.scf.forall_to_for": "scf-forall-to-for",
    "passes.scf.peeling": "scf-for-loop-peeling",
    "passes.scf.to_cf": "convert-scf-to-cf",
    "passes.memref.expand_strided_metadata": "expand-strided-metadata",
    "passes.memref.fold_aliases": "fold-memref-alias-ops",
    "passes.memref.layouts": "lower-memref-layouts",
    "passes.linalg.decompose": "linalg-decompose",
    "passes.linalg.elementwise_to_linalg": "convert-elementwise-to-linalg",
    "passes.linalg.fuse_elementwise": "linalg-fuse-elementwise-ops",
    "passes.linalg.generalize": "linalg-generalize linalg-generalize-named-ops",
    "passes.linalg.lower_views": "linalg-lower-views",
    "passes.linalg.specialize": "linalg-specialize-generic-ops",
    "passes.linalg.to_loops": "convert-linalg-to-loops",
    "passes.linalg.unit_dims": "linalg-fold-unit-extent-dims",
    "passes.vector.contract": "vector-contract-lowering",
    "passes.vector.lower": "lower-vectors",
    "passes.vector.scalable": "fix-vscale",
    "passes.vector.mask": "lower-vector-mask",
    "passes.vector.multi_reduction": "lower-vector-multi-reduction",
    "passes.vector.outerproduct": "vector-outerproduct-lowering",
    "passes.vector.to_scf": "convert-vector-to-scf",
    "passes.transform.interpreter": "transform-interpreter",
    "passes.transform.erase": "transform-erase-schedule test-transform-dialect-erase-schedule",
    "passes.bufferize.one_shot": "one-shot-bufferize bufferize-program",
    "passes.bufferize.empty_tensors": "eliminate-empty-tensors empty-tensor-to-alloc-tensor",
    "passes.bufferize.buffer_ops": "convert-bufferization-to-memref bufferization-lower-deallocations",
    "passes.bufferize.deallocation": "buffer-deallocation-pipeline",
    "passes.to_llvm.pipeline": "convert-to-llvm",
    "passes.to_llvm.passes": (
        "convert-arith-to-llvm convert-cf-to-llvm convert-func-to-llvm convert-index-to-llvm convert-math-to-llvm "
        "convert-complex-to-llvm convert-ub-to-llvm finalize-memref-to-llvm llvm-request-c-wrappers"
    ),
    "passes.to_llvm.vector_pass": "convert-vector-to-llvm",
    "passes.to_llvm.libm": "convert-math-to-libm",
    "passes.to_llvm.casts": "reconcile-unrealized-casts",
    "passes.to_llvm.stack": "bound-stack-use",
    "passes.bufferize.globals": "lower-ml-program",
    "schedule.pipeline": "schedule-tensors schedule-buffers",
    "schedule.fusion": "schedule-fuse-producers",
    "schedule.destinations": "schedule-own-inits schedule-update-in-place",
    "schedule.rows": "schedule-fuse-rows",
    "schedule.selection": "schedule-select-kernels",
    "schedule.outlining": "schedule-enclose-kernels schedule-outline-kernels",
    "schedule.views": "schedule-simplify-views",
    "schedule.plan": "schedule-plan-contractions",
    "schedule.threads": "schedule-distribute",
    "schedule.packing": "schedule-tile-contractions schedule-pack-contractions",
    "schedule.microkernel": "schedule-vectorize-contractions",
    "schedule.loops": "schedule-vectorize-loops",
    "schedule.scratch": "schedule-hoist-scratch",
    "schedule.polynomials": "math-vector-polynomials",
    "schedule.parallel_loops": "outline-parallel-loops",
}

_MODULE_OF = {name: module for module, names in MODULES.items() for name in names.split()}


def pass_names() -> list[str]:
    """Of the built-in passes and those that plugins have declared."""
    return sorted({*_MODULE_OF, *PASSES})


def load_builtin_pass(name: str) -> None:
    if name not in PASSES and name in _MODULE_OF:
        import_module(f"pyopt.{_MODULE_OF[name]}")


def find_pass(name: str) -> type[Pass] | None:
    load_builtin_pass(name)
    if name not in PASSES:
        look_further()
    return PASSES.get(name)
