// RUN: pyopt %s -mlir-print-op-generic | FileCheck %s --check-prefix=GENERIC
// RUN: pyopt %s -mlir-print-debuginfo | FileCheck %s --check-prefix=LOCATIONS
// RUN: pyopt %s -mlir-print-local-scope -mlir-elide-elementsattrs-if-larger=2 -no-implicit-module | FileCheck %s --check-prefix=LOCAL
// RUN: pyopt %s -cse -canonicalize -cse -mlir-print-ir-after-all -mlir-print-ir-after-change -mlir-print-ir-before=canonicalize -o %t 2>&1 | FileCheck %s --check-prefix=DUMPS
// RUN: not pyopt %s -cse -canonicalize="max-iterations=1 test-convergence" -mlir-print-ir-after-failure 2>&1 | FileCheck %s --check-prefix=FAILURE
// RUN: pyopt %s -pass-pipeline="builtin.module(cse,func.func(cse))" -dump-pass-pipeline -mlir-timing -o %t 2>&1 | FileCheck %s --check-prefix=PIPELINE
// RUN: pyopt --version | FileCheck %s --check-prefix=VERSION
// RUN: pyopt -show-dialects | FileCheck %s --check-prefix=DIALECTS
// RUN: pyopt -list-passes | FileCheck %s --check-prefix=PASSES

func.func @f(%a: i8 loc("a")) -> i8 attributes {m = affine_map<(i) -> (i)>, w = dense<[1, 2, 3]> : tensor<3xi8>} {
  %0 = arith.andi %a, %a : i8 loc("model.py":3:4)
  return %0 : i8
}

// GENERIC: %0 = "arith.andi"(%arg0, %arg0) : (i8, i8) -> i8

// LOCATIONS: func.func @f(%arg0: i8 loc("a"))
// LOCATIONS: arith.andi {{.*}} loc(#[[AND:.*]])
// LOCATIONS: #[[AND]] = loc("model.py":3:4)

// LOCAL-NOT: module
// LOCAL: {m = affine_map<(d0) -> (d0)>, w = dense_resource<__elided__> : tensor<3xi8>}

// DUMPS-NOT: (cse)
// DUMPS: IR Dump Before Canonicalizer (canonicalize)
// DUMPS: arith.andi
// DUMPS: IR Dump After Canonicalizer (canonicalize)
// DUMPS: return %arg0
// DUMPS-NOT: (cse)

// FAILURE-NOT: (cse)
// FAILURE: IR Dump After Canonicalizer Failed
// FAILURE: error: canonicalization did not converge

// PIPELINE: Pass Manager with 2 passes:
// PIPELINE-NEXT: builtin.module(
// PIPELINE-NEXT: cse,
// PIPELINE-NEXT: func.func(
// PIPELINE: Execution time report
// PIPELINE: Parser
// PIPELINE: Total

// VERSION: pyopt {{[0-9.]+}}, which follows MLIR 22.1
// DIALECTS: Available Dialects: affine,arith,
// PASSES: --canonicalize
// PASSES: top-down=true
