// RUN: pyopt %s -split-input-file -convert-linalg-to-std -verify-diagnostics | FileCheck %s

// CHECK:      func private @linalg_fill_f32_viewsx4xf32as2(f32, memref<?x4xf32, strided<[?, ?], offset: ?>, 2>)
// CHECK-SAME:   attributes {llvm.emit_c_interface}
// CHECK-NEXT: func private @linalg_copy_viewvector2x3i8_viewvector2x3i8(
// CHECK-NEXT: func @named
// CHECK-COUNT-2: call @linalg_fill_f32_viewsx4xf32as2(%arg1, %cast
func.func @named(%m: memref<?x4xf32, 2>, %x: f32, %v: memref<vector<2x3xi8>>) {
  linalg.fill ins(%x : f32) outs(%m : memref<?x4xf32, 2>)
  linalg.fill ins(%x : f32) outs(%m : memref<?x4xf32, 2>)
  linalg.copy ins(%v : memref<vector<2x3xi8>>) outs(%v : memref<vector<2x3xi8>>)
  return
}

// -----

func.func @tensors(%t: tensor<4xf32>, %x: f32) {
  // expected-error @below {{before it is bufferized}}
  %0 = linalg.fill ins(%x : f32) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @nameless(%m: memref<4xf32>) {
  // expected-error @below {{nothing names a function}}
  linalg.map {arith.negf} ins(%m : memref<4xf32>) outs(%m : memref<4xf32>)
  return
}

// -----

// expected-note @below {{declared here}}
func.func private @linalg_fill_f32_viewf32()
func.func @clash(%m: memref<f32>, %x: f32) {
  // expected-error @below {{needs @linalg_fill_f32_viewf32 to be a function of type}}
  linalg.fill ins(%x : f32) outs(%m : memref<f32>)
  return
}
