// What MLIR has and pyopt lacks is not taken for a typo.
// RUN: not pyopt %s -convert-gpu-to-nvvm 2>&1 | FileCheck %s --check-prefix=PASS
// RUN: not pyopt %s '-pass-pipeline=builtin.module(convert-gpu-to-nvvm)' 2>&1 | FileCheck %s --check-prefix=PASS
// RUN: not pyopt %s -canonicalise 2>&1 | FileCheck %s --check-prefix=TYPO
// RUN: not pyopt %s -split-input-file 2>&1 | FileCheck %s

// PASS: error: '-convert-gpu-to-nvvm' is a pass of MLIR 22 that pyopt does not have{{$}}
// TYPO: did you mean 'canonicalize'?

// CHECK: error: custom op 'gpu.barrier' is unknown: 'gpu' is a dialect of MLIR 22 that pyopt does not have; its ops can
gpu.barrier

// -----

// CHECK: error: operation 'omp.barrier' {{.*}} pyopt has only part of MLIR 22's 'omp'; -allow-unregistered
"omp.barrier"() : () -> ()

// -----

// CHECK: error: type {{.*}} 'async' is a dialect of MLIR 22 that pyopt does not have
func.func private @f(!async.token)

// -----

// CHECK: error: operation 'mine.op' is of an unregistered dialect; -allow-unregistered
"mine.op"() : () -> ()
