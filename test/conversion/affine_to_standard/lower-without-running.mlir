// RUN: pyopt %s -lower-affine -split-input-file -verify-diagnostics | FileCheck %s

// CHECK: memref.dma_start %arg0[%arg3], %arg1[%c2], %arg3, %arg2[%c0]
// CHECK: memref.dma_wait %arg2[%{{.*}}], %arg3
func.func @transfer(%from: memref<8xf32>, %to: memref<8xf32, 1>, %tag: memref<1xi32>, %n: index) {
  affine.dma_start %from[%n], %to[2], %tag[0], %n : memref<8xf32>, memref<8xf32, 1>, memref<1xi32>
  affine.dma_wait %tag[0], %n : memref<1xi32>
  return
}

// -----

func.func @negative_modulus(%x: index) -> index {
  // expected-error @+1 {{'mod' by a value that is not positive}}
  %0 = affine.apply affine_map<(d0) -> (d0 mod -2)>(%x)
  return %0 : index
}

// -----

// As in MLIR, ops outside the dialects that the pass lowers to are folded on the way.
// CHECK-LABEL: @folds_other_dialects
//       CHECK: arith.addi %arg1, %c0
//   CHECK-NOT: tensor.cast
//       CHECK: return %arg0
func.func @folds_other_dialects(%t: tensor<4xf32>, %i: index) -> (tensor<4xf32>, index) {
  %c0 = arith.constant 0 : index
  %0 = arith.addi %i, %c0 : index
  %1 = tensor.cast %t : tensor<4xf32> to tensor<4xf32>
  return %1, %0 : tensor<4xf32>, index
}
