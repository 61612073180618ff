// RUN: pyopt %s -convert-func-to-llvm -convert-arith-to-llvm -reconcile-unrealized-casts -verify-diagnostics | FileCheck %s

// CHECK-LABEL: @all_converted
// CHECK-NEXT: llvm.add %arg0, %arg0
// CHECK-NEXT: llvm.return
func.func @all_converted(%n: index) -> index {
  %0 = arith.addi %n, %n : index
  return %0 : index
}

// CHECK-LABEL: @one_pass_missing
// CHECK-NEXT: builtin.unrealized_conversion_cast
func.func @one_pass_missing(%n: index) -> index {
  // expected-warning @+1 {{a cast is left because 'index.mul' was not converted; -convert-index-to-llvm is the pass for it}}
  %0 = index.mul %n, %n
  return %0 : index
}
