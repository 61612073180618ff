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
