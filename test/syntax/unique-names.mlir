// RUN: pyopt %s -mlir-print-unique-ssa-ids | FileCheck %s

// The body of the fill is not shown, but takes two numbers.
// CHECK: scf.for %arg5 = %arg0
func.func @f(%n: index, %x: f32, %m: memref<4xf32>) {
  scf.for %i = %n to %n step %n {
  }
  linalg.fill ins(%x : f32) outs(%m : memref<4xf32>)
  return
}
