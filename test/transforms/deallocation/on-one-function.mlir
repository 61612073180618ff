// RUN: pyopt %s '-pass-pipeline=builtin.module(func.func(ownership-based-buffer-deallocation))' 2>&1 | FileCheck %s
// RUN: pyopt %s -ownership-based-buffer-deallocation 2>&1 | FileCheck %s --check-prefix=MODULE

// MODULE-NOT: warning
// CHECK: mlir:7:1: warning: a caller may write to memory that a result shares
// CHECK-NOT: warning
func.func private @same(%m: memref<f32>) -> memref<f32> {
  return %m : memref<f32>
}

func.func @caller(%m: memref<f32>, %x: f32) {
  %alias = call @same(%m) : (memref<f32>) -> memref<f32>
  memref.store %x, %alias[] : memref<f32>
  return
}
