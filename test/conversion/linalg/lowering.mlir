// RUN: pyopt %s -convert-linalg-to-loops -mlir-print-local-scope | FileCheck %s --check-prefix=LOOPS
// RUN: pyopt %s -convert-elementwise-to-linalg -linalg-decompose -mlir-print-local-scope | FileCheck %s

// LOOPS-LABEL: @buffers
// LOOPS: %[[K:.*]] = memref.dim %arg1
// LOOPS: scf.for %[[I:.*]] = %{{.*}} to %c4 step
// LOOPS-NEXT: scf.for %[[J:.*]] = %{{.*}} to %[[K]] step
// LOOPS-NEXT: %[[AT:.*]] = affine.apply affine_map<(d0, d1) -> (d0 + d1)>(%[[I]], %[[J]])
// LOOPS-NEXT: memref.load %arg0[%[[AT]]]
// LOOPS: memref.store %{{.*}}, %arg2[%[[I]]]
func.func @buffers(%a: memref<?xf32>, %w: memref<?xf32>, %b: memref<4xf32>) {
  linalg.conv_1d ins(%a, %w : memref<?xf32>, memref<?xf32>) outs(%b : memref<4xf32>)
  return
}

// LOOPS-LABEL: @tensors
// LOOPS-NEXT: linalg.softmax
// LOOPS-NEXT: linalg.exp
// CHECK-LABEL: @tensors
// CHECK: arith.maxnumf
// CHECK: math.exp
// CHECK: arith.addf
// CHECK: arith.divf
// CHECK: linalg.exp
func.func @tensors(%a: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.softmax dimension(0) ins(%a : tensor<4xf32>) outs(%a : tensor<4xf32>) -> tensor<4xf32>
  %1 = linalg.exp ins(%0 : tensor<4xf32>) outs(%a : tensor<4xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// CHECK-LABEL: @elementwise
// CHECK: %[[EMPTY:.*]] = tensor.empty(%dim) : tensor<?xi1>
// CHECK-NEXT: outs(%[[EMPTY]]
// CHECK: arith.cmpf olt, %in, %in_0 : f32
// CHECK: [affine_map<(d0) -> ()>, {{.*}} outs(%arg0 : tensor<?xf32>)
// CHECK: arith.negf %arg3 : vector<4xf32>
func.func @elementwise(%a: tensor<?xf32>, %b: tensor<?xf32>, %c: i1, %v: vector<4xf32>) -> (tensor<?xi1>, tensor<?xf32>, vector<4xf32>) {
  %0 = arith.cmpf olt, %a, %b : tensor<?xf32>
  %1 = arith.select %c, %a, %b : tensor<?xf32>
  %2 = arith.negf %v : vector<4xf32>
  return %0, %1, %2 : tensor<?xi1>, tensor<?xf32>, vector<4xf32>
}

// CHECK-LABEL: @packing
// CHECK-NEXT: tensor.pad %arg0 low[0, 0] high[3, 0]
// CHECK: tensor.expand_shape {{.*}} into tensor<2x4x3xf32>
// CHECK-NEXT: linalg.transpose {{.*}} permutation = [2, 0, 1]
// CHECK: linalg.transpose {{.*}} permutation = [1, 2, 0]
// CHECK-NEXT: tensor.collapse_shape
// CHECK-NEXT: tensor.extract_slice {{.*}} to tensor<5x3xf32>
func.func @packing(%a: tensor<5x3xf32>, %p: tensor<3x2x4xf32>, %x: f32) -> tensor<5x3xf32> {
  %0 = linalg.pack %a padding_value(%x : f32) outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [4] into %p : tensor<5x3xf32> -> tensor<3x2x4xf32>
  %1 = linalg.unpack %0 outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [4] into %a : tensor<3x2x4xf32> -> tensor<5x3xf32>
  return %1 : tensor<5x3xf32>
}
