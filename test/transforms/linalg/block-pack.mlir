// RUN: pyopt %s -linalg-block-pack-matmul="block-factors=2,4,5" --check-passes | FileCheck %s
// RUN: pyopt %s -linalg-block-pack-matmul="block-factors=2,4,5 allow-padding=0 mnk-order=1,0,2 lhs-transpose-outer-blocks rhs-transpose-inner-blocks=0" \
// RUN:   --check-passes | FileCheck %s --check-prefix=OTHER

// CHECK-LABEL: @whole_blocks
// CHECK: linalg.pack %arg0 outer_dims_perm = [0, 1] inner_dims_pos = [0, 1] inner_tiles = [2, 5]
// CHECK: linalg.pack %arg1 outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [4, 5]
// CHECK: linalg.unpack {{.*}} into %arg2
// OTHER-LABEL: @whole_blocks
// OTHER: linalg.pack %arg0 outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [2, 5]
// OTHER: linalg.pack %arg1 outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [5, 4]
func.func @whole_blocks(%a: tensor<6x10xf32>, %b: tensor<10x8xf32>, %out: tensor<6x8xf32>) -> tensor<6x8xf32> {
  %0 = linalg.matmul
      ins(%a, %b : tensor<6x10xf32>, tensor<10x8xf32>) outs(%out : tensor<6x8xf32>) -> tensor<6x8xf32>
  return %0 : tensor<6x8xf32>
}

// CHECK-LABEL: @partial_blocks
// CHECK: linalg.pack %arg0 padding_value
// OTHER-LABEL: @partial_blocks
// OTHER-NEXT: linalg.matmul
func.func @partial_blocks(%a: tensor<3x10xf32>, %b: tensor<10x8xf32>, %out: tensor<3x8xf32>) -> tensor<3x8xf32> {
  %0 = linalg.matmul
      ins(%a, %b : tensor<3x10xf32>, tensor<10x8xf32>) outs(%out : tensor<3x8xf32>) -> tensor<3x8xf32>
  return %0 : tensor<3x8xf32>
}

// CHECK-LABEL: @transposed_generic
// CHECK: linalg.pack %arg0 outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [2, 5]
func.func @transposed_generic(%a: tensor<10x6xf32>, %b: tensor<10x8xf32>, %out: tensor<6x8xf32>) -> tensor<6x8xf32> {
  %0 = linalg.generic {
      indexing_maps = [affine_map<(m, n, k) -> (k, m)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : tensor<10x6xf32>, tensor<10x8xf32>) outs(%out : tensor<6x8xf32>) {
  ^bb0(%x: f32, %y: f32, %old: f32):
    %p = arith.mulf %x, %y : f32
    %s = arith.addf %old, %p : f32
    linalg.yield %s : f32
  } -> tensor<6x8xf32>
  return %0 : tensor<6x8xf32>
}

// CHECK-LABEL: @no_product
// CHECK-NEXT: linalg.generic
func.func @no_product(%a: tensor<6x10xf32>, %b: tensor<10x8xf32>, %out: tensor<6x8xf32>) -> tensor<6x8xf32> {
  %0 = linalg.generic {
      indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : tensor<6x10xf32>, tensor<10x8xf32>) outs(%out : tensor<6x8xf32>) {
  ^bb0(%x: f32, %y: f32, %old: f32):
    %p = arith.subf %x, %y : f32
    %s = arith.addf %old, %p : f32
    linalg.yield %s : f32
  } -> tensor<6x8xf32>
  return %0 : tensor<6x8xf32>
}

// CHECK-LABEL: @buffers
// CHECK-NEXT: linalg.matmul
func.func @buffers(%a: memref<6x10xf32>, %b: memref<10x8xf32>, %out: memref<6x8xf32>) {
  linalg.matmul
      ins(%a, %b : memref<6x10xf32>, memref<10x8xf32>) outs(%out : memref<6x8xf32>)
  return
}

// CHECK-LABEL: @complex
// CHECK: linalg.pack %arg0 outer_dims_perm
// CHECK: complex.mul
func.func @complex(%a: tensor<2x5xcomplex<f32>>, %b: tensor<5x4xcomplex<f32>>, %out: tensor<2x4xcomplex<f32>>) -> tensor<2x4xcomplex<f32>> {
  %0 = linalg.matmul
      ins(%a, %b : tensor<2x5xcomplex<f32>>, tensor<5x4xcomplex<f32>>) outs(%out : tensor<2x4xcomplex<f32>>) -> tensor<2x4xcomplex<f32>>
  return %0 : tensor<2x4xcomplex<f32>>
}
