// mlir-opt does not warn of leftover casts, so a test written for it does not expect that.
// RUN: pyopt %s -convert-func-to-llvm -reconcile-unrealized-casts -verify-diagnostics 2>&1 | FileCheck %s

// CHECK: warning: a cast is left because 'memref.dealloc' was not converted
func.func @f(%m: memref<4xf32>) {
  memref.dealloc %m : memref<4xf32>
  return
}
