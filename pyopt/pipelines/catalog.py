"""The table of passes: the module that declares each, imported when the pass is first named."""

from __future__ import annotations

from pyopt.passes.registry import DECLARED_IN
from pyopt.support.loading import LazyModule

MODULES = {
    "transforms.general.canonicalize": "canonicalize",
    "transforms.general.cse": "cse",
    "transforms.general.inline": "inline",
    "transforms.general.licm": "loop-invariant-code-motion",
    "transforms.general.sccp": "sccp",
    "transforms.general.strip_debuginfo": "strip-debuginfo",
    "transforms.general.symbol_dce": "symbol-dce",
    "conversion.plugin_lowering": "lower-plugin-ops",
    "transforms.checks.insertion": "insert-runtime-checks",
    "transforms.arith.expand": "arith-expand",
    "transforms.affine.data_copy": "affine-data-copy-generate",
    "transforms.affine.expand_index_ops": "affine-expand-index-ops affine-expand-index-ops-as-affine",
    "transforms.affine.fusion.greedy": "affine-loop-fusion",
    "transforms.affine.invariants": "affine-loop-invariant-code-motion",
    "transforms.affine.normalize": "affine-loop-normalize",
    "transforms.affine.parallelize": "affine-parallelize",
    "transforms.affine.pipelining": "affine-pipeline-data-transfer",
    "transforms.affine.raising": "affine-raise-from-memref",
    "transforms.affine.scalar_replacement": "affine-scalrep",
    "transforms.affine.simplify": "affine-simplify-structures affine-simplify-min-max",
    "transforms.affine.tiling": "affine-loop-tile",
    "transforms.affine.unrolling": "affine-loop-unroll affine-loop-unroll-jam",
    "transforms.affine.vectorize": "affine-super-vectorize",
    "transforms.loops.coalescing": "affine-loop-coalescing",
    "conversion.affine_to_standard": "lower-affine",
    "transforms.scf.forall_to_for": "scf-forall-to-for scf-forall-to-parallel scf-parallel-for-to-nested-fors",
    "transforms.scf.peeling": "scf-for-loop-peeling",
    "transforms.scf.canonicalization": "scf-for-loop-canonicalization",
    "transforms.scf.for_to_while": "scf-for-to-while",
    "transforms.scf.fusion": "scf-parallel-loop-fusion",
    "transforms.scf.range_folding": "scf-for-loop-range-folding",
    "transforms.scf.specialization": "scf-for-loop-specialization scf-parallel-loop-specialization",
    "transforms.scf.subset_hoisting": "loop-invariant-subset-hoisting",
    "transforms.scf.tiling": "scf-parallel-loop-tiling",
    "conversion.cf_to_scf.lifting": "lift-cf-to-scf",
    "conversion.scf_to_cf": "convert-scf-to-cf",
    "transforms.memref.expand_strided_metadata": "expand-strided-metadata",
    "transforms.memref.fold_aliases": "fold-memref-alias-ops",
    "transforms.memref.fold_affine_aliases": "affine-fold-memref-alias-ops",
    "transforms.memref.normalize": "normalize-memrefs",
    "transforms.memref.layouts": "lower-memref-layouts",
    "transforms.linalg.decompose": "linalg-decompose",
    "transforms.linalg.elementwise_to_linalg": "convert-elementwise-to-linalg",
    "transforms.linalg.fuse_elementwise": "linalg-fuse-elementwise-ops",
    "transforms.linalg.generalize": "linalg-generalize linalg-generalize-named-ops",
    "conversion.linalg_views_to_memref": "linalg-lower-views",
    "transforms.linalg.specialize": "linalg-specialize-generic-ops",
    "conversion.linalg_to_loops": (
        "convert-linalg-to-loops convert-linalg-to-affine-loops convert-linalg-to-parallel-loops"
    ),
    "transforms.linalg.unit_dims": "linalg-fold-unit-extent-dims",
    "transforms.vector.contract": "vector-contract-lowering",
    "transforms.vector.lower": "lower-vectors",
    "transforms.vector.scalable": "fix-vscale",
    "transforms.vector.mask": "lower-vector-mask",
    "transforms.vector.multi_reduction": "lower-vector-multi-reduction",
    "transforms.vector.outerproduct": "vector-outerproduct-lowering",
    "transforms.vector.to_scf": "convert-vector-to-scf",
    "script.interpreter": "transform-interpreter",
    "script.erase": "transform-erase-schedule test-transform-dialect-erase-schedule",
    "transforms.bufferize.one_shot": "one-shot-bufferize bufferize-program",
    "transforms.bufferize.empty_tensors": "eliminate-empty-tensors empty-tensor-to-alloc-tensor",
    "transforms.bufferize.buffer_ops": "convert-bufferization-to-memref bufferization-lower-deallocations",
    "transforms.bufferize.deallocation": "buffer-deallocation-pipeline",
    "pipelines.to_llvm": "convert-to-llvm",
    "conversion.to_llvm.passes": (
        "convert-arith-to-llvm convert-cf-to-llvm convert-func-to-llvm convert-index-to-llvm convert-math-to-llvm "
        "convert-complex-to-llvm convert-ub-to-llvm finalize-memref-to-llvm llvm-request-c-wrappers"
    ),
    "conversion.to_llvm.vector_pass": "convert-vector-to-llvm",
    "conversion.math_to_libm": "convert-math-to-libm",
    "conversion.to_llvm.casts": "reconcile-unrealized-casts",
    "conversion.to_llvm.stack": "bound-stack-use",
    "transforms.bufferize.globals": "lower-ml-program",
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


def register_builtin_passes() -> None:
    """MLIR: registerAllPasses."""
    for module, names in MODULES.items():
        DECLARED_IN.update(dict.fromkeys(names.split(), LazyModule(f"pyopt.{module}", __name__)))
