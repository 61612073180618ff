// RUN: pyopt %s -symbol-dce | FileCheck %s
// RUN: pyopt %s -mlir-print-op-generic | FileCheck %s --check-prefix=GENERIC

// MLIR has no such property, and would drop it from between `<{` and `}>`.
// GENERIC: }> {sym_visibility = "private"}

// An access names its variable by a string, which keeps it alive all the same.
// CHECK:     tosa.variable @used
// CHECK-NOT: @unused
tosa.variable @used {sym_visibility = "private"} = dense<1> : tensor<2xi32>
tosa.variable @unused {sym_visibility = "private"} = dense<2> : tensor<2xi32>

func.func @read() -> tensor<2xi32> {
  %0 = tosa.variable_read @used : tensor<2xi32>
  return %0 : tensor<2xi32>
}
