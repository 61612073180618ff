// RUN: pyopt %s -convert-linalg-to-affine-loops --check-passes --mlir-print-local-scope | FileCheck %s --check-prefix=AFFINE
// RUN: pyopt %s -convert-linalg-to-parallel-loops --check-passes | FileCheck %s --check-prefix=PARALLEL

// AFFINE-LABEL: @matmul
// AFFINE:         affine.for %{{.*}} = 0 to %dim
// AFFINE-NEXT:      affine.for %{{.*}} = 0 to 2
// AFFINE-NEXT:        affine.for %{{.*}} = 0 to 3
// AFFINE-COUNT-3:       affine.load
// PARALLEL-LABEL: @matmul
// PARALLEL:         scf.parallel (%{{.*}}, %{{.*}}) =
// PARALLEL-NEXT:      scf.for
func.func @matmul(%a: memref<?x3xi32>, %b: memref<3x2xi32>, %c: memref<?x2xi32>) {
  linalg.matmul ins(%a, %b : memref<?x3xi32>, memref<3x2xi32>) outs(%c : memref<?x2xi32>)
  return
}

// AFFINE-LABEL: @window
// AFFINE:         %[[AT:.*]] = affine.apply affine_map<(d0, d1) -> (d0 + d1)>
// AFFINE-NEXT:    affine.load %arg0[%[[AT]]]
func.func @window(%in: memref<6xi32>, %weights: memref<3xi32>, %out: memref<4xi32>) {
  linalg.conv_1d ins(%in, %weights : memref<6xi32>, memref<3xi32>) outs(%out : memref<4xi32>)
  return
}

// The size may not bound an affine loop.
// AFFINE-LABEL: @growing
// AFFINE-COUNT-2: scf.for
func.func @growing(%m: memref<4xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %n = %c0 to %c4 step %c1 {
    %front = memref.subview %m[0] [%n] [1] : memref<4xindex> to memref<?xindex, strided<[1]>>
    linalg.fill ins(%n : index) outs(%front : memref<?xindex, strided<[1]>>)
  }
  return
}

// AFFINE-LABEL: @tensors
// AFFINE-NEXT:    linalg.fill
// PARALLEL-LABEL: @tensors
// PARALLEL-NEXT:    linalg.fill
func.func @tensors(%t: tensor<4xi32>, %x: i32) -> tensor<4xi32> {
  %r = linalg.fill ins(%x : i32) outs(%t : tensor<4xi32>) -> tensor<4xi32>
  return %r : tensor<4xi32>
}
