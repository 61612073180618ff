// RUN: pyopt %s -convert-to-llvm | FileCheck %s
// RUN: pyopt %s -convert-to-llvm | pyopt -convert-to-llvm | FileCheck %s

// A script is no part of the program, and lowering twice is lowering once.
// CHECK-NOT: transform
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    transform.yield
  }
}

// CHECK: llvm.func @kept
// CHECK-NEXT: llvm.return
// CHECK-NOT: transform
func.func @kept() {
  return
}
