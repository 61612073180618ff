// RUN: pyopt %s -linalg-generalize -schedule-own-inits -schedule-fold-reshapes -schedule-defer-views | FileCheck %s

#all = affine_map<(i, j, k) -> (i, j, k)>

// The product gets the shape of its epilogue.
// CHECK-LABEL: @linear
// CHECK-NOT: tensor.collapse_shape
// CHECK: %[[PRODUCT:.*]] = linalg.generic {{.*}}"reduction"]} ins(%{{.*}}, %arg1 : tensor<2x8x16xf32>, tensor<16x16xf32>)
// CHECK-NOT: tensor.expand_shape
// CHECK: linalg.generic {{.*}} ins(%[[PRODUCT]] : tensor<2x8x16xf32>)
func.func @linear(%x: tensor<2x8x16xf32>, %w: tensor<16x16xf32>, %zero: f32) -> tensor<2x8x16xf32> {
  %e = tensor.empty() : tensor<2x8x16xf32>
  %y = linalg.exp ins(%x : tensor<2x8x16xf32>) outs(%e : tensor<2x8x16xf32>) -> tensor<2x8x16xf32>
  %rows = tensor.collapse_shape %y [[0, 1], [2]] : tensor<2x8x16xf32> into tensor<16x16xf32>
  %e2 = tensor.empty() : tensor<16x16xf32>
  %init = linalg.fill ins(%zero : f32) outs(%e2 : tensor<16x16xf32>) -> tensor<16x16xf32>
  %p = linalg.matmul ins(%rows, %w : tensor<16x16xf32>, tensor<16x16xf32>) outs(%init : tensor<16x16xf32>) -> tensor<16x16xf32>
  %z = tensor.expand_shape %p [[0, 1], [2]] output_shape [2, 8, 16] : tensor<16x16xf32> into tensor<2x8x16xf32>
  %r = linalg.tanh ins(%z : tensor<2x8x16xf32>) outs(%e : tensor<2x8x16xf32>) -> tensor<2x8x16xf32>
  return %r : tensor<2x8x16xf32>
}

// The two loops would not merge again, and the length may be 1.
// CHECK-LABEL: @unknown_length
// CHECK: tensor.collapse_shape
// CHECK: "reduction"]} ins({{.*}} : tensor<?x16xf32>, tensor<16x16xf32>)
func.func @unknown_length(%x: tensor<2x?x16xf32>, %w: tensor<16x16xf32>, %n: index) -> tensor<?x16xf32> {
  %y = linalg.exp ins(%x : tensor<2x?x16xf32>) outs(%x : tensor<2x?x16xf32>) -> tensor<2x?x16xf32>
  %rows = tensor.collapse_shape %y [[0, 1], [2]] : tensor<2x?x16xf32> into tensor<?x16xf32>
  %e = tensor.empty(%n) : tensor<?x16xf32>
  %p = linalg.matmul ins(%rows, %w : tensor<?x16xf32>, tensor<16x16xf32>) outs(%e : tensor<?x16xf32>) -> tensor<?x16xf32>
  return %p : tensor<?x16xf32>
}

// CHECK-LABEL: @unit_dimension
// CHECK-NOT: tensor.expand_shape
// CHECK: math.exp
// CHECK-NEXT: math.tanh
func.func @unit_dimension(%x: tensor<8x16xf32>) -> tensor<8x1x16xf32> {
  %y = linalg.exp ins(%x : tensor<8x16xf32>) outs(%x : tensor<8x16xf32>) -> tensor<8x16xf32>
  %z = tensor.expand_shape %y [[0, 1], [2]] output_shape [8, 1, 16] : tensor<8x16xf32> into tensor<8x1x16xf32>
  %e = tensor.empty() : tensor<8x1x16xf32>
  %r = linalg.tanh ins(%z : tensor<8x1x16xf32>) outs(%e : tensor<8x1x16xf32>) -> tensor<8x1x16xf32>
  return %r : tensor<8x1x16xf32>
}

// CHECK-LABEL: @after_convolution
// CHECK: math.exp
// CHECK: tensor.expand_shape
// CHECK: math.tanh
func.func @after_convolution(%x: tensor<18xf32>, %w: tensor<3xf32>, %init: tensor<16xf32>) -> tensor<2x8xf32> {
  %c = linalg.conv_1d ins(%x, %w : tensor<18xf32>, tensor<3xf32>) outs(%init : tensor<16xf32>) -> tensor<16xf32>
  %e = tensor.empty() : tensor<16xf32>
  %y = linalg.exp ins(%c : tensor<16xf32>) outs(%e : tensor<16xf32>) -> tensor<16xf32>
  %z = tensor.expand_shape %y [[0, 1]] output_shape [2, 8] : tensor<16xf32> into tensor<2x8xf32>
  %r = linalg.tanh ins(%z : tensor<2x8xf32>) outs(%z : tensor<2x8xf32>) -> tensor<2x8xf32>
  return %r : tensor<2x8xf32>
}

// The product writes the heads side by side.
// CHECK-LABEL: @joined_heads
// CHECK: %[[PRODUCT:.*]] = linalg.generic {{.*}}"reduction"]} {{.*}} outs(%{{.*}} : tensor<1x8x3x16xf32>)
// CHECK-NOT: linalg.generic
// CHECK: return %[[PRODUCT]]
func.func @joined_heads(%p: tensor<3x8x8xf32>, %v: tensor<3x8x16xf32>, %zero: f32) -> tensor<1x8x3x16xf32> {
  %e = tensor.empty() : tensor<3x8x16xf32>
  %init = linalg.fill ins(%zero : f32) outs(%e : tensor<3x8x16xf32>) -> tensor<3x8x16xf32>
  %o = linalg.batch_matmul ins(%p, %v : tensor<3x8x8xf32>, tensor<3x8x16xf32>) outs(%init : tensor<3x8x16xf32>) -> tensor<3x8x16xf32>
  %z = tensor.expand_shape %o [[0, 1], [2], [3]] output_shape [1, 3, 8, 16] : tensor<3x8x16xf32> into tensor<1x3x8x16xf32>
  %e2 = tensor.empty() : tensor<1x8x3x16xf32>
  %r = linalg.transpose ins(%z : tensor<1x3x8x16xf32>) outs(%e2 : tensor<1x8x3x16xf32>) permutation = [0, 2, 1, 3]
  return %r : tensor<1x8x3x16xf32>
}

// The keys are negated where they lie, and only once for all heads.
// CHECK-LABEL: @deferred
// CHECK: %[[KEYS:.*]] = linalg.generic {{.*}} outs(%{{.*}} : tensor<8x16xf32>)
// CHECK: arith.negf
// CHECK: "reduction"]} ins(%arg0, %[[KEYS]] :
func.func @deferred(%q: tensor<3x4x16xf32>, %k: tensor<8x16xf32>, %init: tensor<3x4x8xf32>) -> tensor<3x4x8xf32> {
  %e = tensor.empty() : tensor<3x16x8xf32>
  %t = linalg.generic {indexing_maps = [affine_map<(h, d, t) -> (t, d)>, #all], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%k : tensor<8x16xf32>) outs(%e : tensor<3x16x8xf32>) {
  ^bb0(%in: f32, %out: f32):
    %y = arith.negf %in : f32
    linalg.yield %y : f32
  } -> tensor<3x16x8xf32>
  %s = linalg.batch_matmul ins(%q, %t : tensor<3x4x16xf32>, tensor<3x16x8xf32>) outs(%init : tensor<3x4x8xf32>) -> tensor<3x4x8xf32>
  return %s : tensor<3x4x8xf32>
}

// CHECK-LABEL: @also_returned
// CHECK: linalg.generic {{.*}} outs(%{{.*}} : tensor<3x16x8xf32>)
func.func @also_returned(%q: tensor<3x4x16xf32>, %k: tensor<8x16xf32>, %init: tensor<3x4x8xf32>) -> (tensor<3x4x8xf32>, tensor<3x16x8xf32>) {
  %e = tensor.empty() : tensor<3x16x8xf32>
  %t = linalg.generic {indexing_maps = [affine_map<(h, d, t) -> (t, d)>, #all], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%k : tensor<8x16xf32>) outs(%e : tensor<3x16x8xf32>) {
  ^bb0(%in: f32, %out: f32):
    %y = arith.negf %in : f32
    linalg.yield %y : f32
  } -> tensor<3x16x8xf32>
  %s = linalg.batch_matmul ins(%q, %t : tensor<3x4x16xf32>, tensor<3x16x8xf32>) outs(%init : tensor<3x4x8xf32>) -> tensor<3x4x8xf32>
  return %s, %t : tensor<3x4x8xf32>, tensor<3x16x8xf32>
}

// The expansion stays, as the one further back would land among the users of the exponentials.
// CHECK-LABEL: @after_softmax
// CHECK-NOT: tensor.expand_shape
// CHECK: arith.divf
// CHECK: tensor.expand_shape
func.func @after_softmax(%x: tensor<16x8xf32>, %sums: tensor<16x8xf32>) -> (tensor<4x4x8xf32>, tensor<16x8xf32>) {
  %e = tensor.empty() : tensor<16x8xf32>
  %y = linalg.exp ins(%x : tensor<16x8xf32>) outs(%e : tensor<16x8xf32>) -> tensor<16x8xf32>
  %p = linalg.div ins(%y, %sums : tensor<16x8xf32>, tensor<16x8xf32>) outs(%e : tensor<16x8xf32>) -> tensor<16x8xf32>
  %z = tensor.expand_shape %p [[0, 1], [2]] output_shape [4, 4, 8] : tensor<16x8xf32> into tensor<4x4x8xf32>
  %r = linalg.tanh ins(%z : tensor<4x4x8xf32>) outs(%z : tensor<4x4x8xf32>) -> tensor<4x4x8xf32>
  return %r, %y : tensor<4x4x8xf32>, tensor<16x8xf32>
}

// Each part is transposed by the op that reads it.
// CHECK-LABEL: @parts
// CHECK-COUNT-2: tensor.extract_slice %arg0
// CHECK: linalg.generic {{.*}} : tensor<8x1x16xf32>, tensor<8x1x16xf32>)
// CHECK-NOT: linalg.generic
func.func @parts(%x: tensor<8x2x16xf32>) -> tensor<1x8x16xf32> {
  %e = tensor.empty() : tensor<2x8x16xf32>
  %t = linalg.transpose ins(%x : tensor<8x2x16xf32>) outs(%e : tensor<2x8x16xf32>) permutation = [1, 0, 2]
  %a = tensor.extract_slice %t[0, 0, 0] [1, 8, 16] [1, 1, 1] : tensor<2x8x16xf32> to tensor<1x8x16xf32>
  %b = tensor.extract_slice %t[1, 0, 0] [1, 8, 16] [1, 1, 1] : tensor<2x8x16xf32> to tensor<1x8x16xf32>
  %e2 = tensor.empty() : tensor<1x8x16xf32>
  %r = linalg.add ins(%a, %b : tensor<1x8x16xf32>, tensor<1x8x16xf32>) outs(%e2 : tensor<1x8x16xf32>) -> tensor<1x8x16xf32>
  return %r : tensor<1x8x16xf32>
}

// Read through the transpose, the rows would come in runs of 7.
// CHECK-LABEL: @windows
// CHECK: %[[WINDOWS:.*]] = linalg.generic {{.*}} outs(%{{.*}} : tensor<4x7x7x16xf32>)
// CHECK: "reduction"]} ins(%[[WINDOWS]],
func.func @windows(%x: tensor<7x4x7x16xf32>, %w: tensor<16x16xf32>) -> tensor<196x16xf32> {
  %e = tensor.empty() : tensor<4x7x7x16xf32>
  %t = linalg.transpose ins(%x : tensor<7x4x7x16xf32>) outs(%e : tensor<4x7x7x16xf32>) permutation = [1, 0, 2, 3]
  %rows = tensor.collapse_shape %t [[0, 1, 2], [3]] : tensor<4x7x7x16xf32> into tensor<196x16xf32>
  %init = tensor.empty() : tensor<196x16xf32>
  %p = linalg.matmul ins(%rows, %w : tensor<196x16xf32>, tensor<16x16xf32>) outs(%init : tensor<196x16xf32>) -> tensor<196x16xf32>
  return %p : tensor<196x16xf32>
}

// CHECK-LABEL: @checked_size
// CHECK: cf.assert
// CHECK: "reduction"]} {{.*}} outs(%{{.*}} : tensor<?x4x16xf32>)
func.func @checked_size(%x: tensor<?x16xf32>, %w: tensor<16x16xf32>, %n: index, %fits: i1) -> tensor<?x4x16xf32> {
  %p = linalg.matmul ins(%x, %w : tensor<?x16xf32>, tensor<16x16xf32>) outs(%x : tensor<?x16xf32>) -> tensor<?x16xf32>
  cf.assert %fits, "wrong size"
  %z = tensor.expand_shape %p [[0, 1], [2]] output_shape [%n, 4, 16] : tensor<?x16xf32> into tensor<?x4x16xf32>
  %r = linalg.tanh ins(%z : tensor<?x4x16xf32>) outs(%z : tensor<?x4x16xf32>) -> tensor<?x4x16xf32>
  return %r : tensor<?x4x16xf32>
}
