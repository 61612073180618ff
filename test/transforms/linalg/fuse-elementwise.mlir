// RUN: pyopt %s -linalg-generalize -linalg-fuse-elementwise-ops -mlir-print-local-scope | FileCheck %s

!m = tensor<4x4xf32>
!v = tensor<4xf32>

// CHECK-LABEL: @chain
// CHECK: %[[EMPTY:.*]] = tensor.empty
// CHECK-NEXT: [affine_map<(d0, d1) -> (d1, d0)>, affine_map<(d0, d1) -> (d0, d1)>]{{.*}} ins(%arg0 : tensor<4x4xf32>) outs(%[[EMPTY]]
// CHECK: %[[E:.*]] = math.exp %in
// CHECK-NEXT: %[[P:.*]] = arith.mulf %[[E]], %[[E]]
// CHECK-NEXT: arith.addf %[[P]], %cst
// CHECK-NOT: linalg.generic
func.func @chain(%a: !m, %b: !m) -> !m {
  %two = arith.constant dense<2.0> : !m
  %0 = linalg.exp ins(%a : !m) outs(%b : !m) -> !m
  %1 = linalg.transpose ins(%0 : !m) outs(%b : !m) permutation = [1, 0]
  %2 = linalg.mul ins(%1, %1 : !m, !m) outs(%b : !m) -> !m
  %3 = linalg.add ins(%2, %two : !m, !m) outs(%b : !m) -> !m
  return %3 : !m
}

// CHECK-LABEL: @into_but_not_out_of_reductions
// CHECK-NEXT: ["parallel", "reduction"]} ins(%arg0 : tensor<4x4xf32>) outs(%arg1
// CHECK: math.exp
// CHECK: linalg.generic
// CHECK: math.log
func.func @into_but_not_out_of_reductions(%a: !m, %v: !v) -> !v {
  %0 = linalg.exp ins(%a : !m) outs(%a : !m) -> !m
  %1 = linalg.reduce { arith.addf } ins(%0 : !m) outs(%v : !v) dimensions = [1]
  %2 = linalg.log ins(%1 : !v) outs(%v : !v) -> !v
  return %2 : !v
}

// CHECK-LABEL: @two_users
// CHECK-COUNT-2: linalg.generic
func.func @two_users(%a: !v) -> (!v, !v) {
  %0 = linalg.exp ins(%a : !v) outs(%a : !v) -> !v
  %1 = linalg.log ins(%0 : !v) outs(%a : !v) -> !v
  return %0, %1 : !v, !v
}

// Under the broadcast, each element would be doubled four times.
// CHECK-LABEL: @updated_output
// CHECK-COUNT-2: linalg.generic
func.func @updated_output(%v: !v, %m: !m) -> !m {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%v : !v) {
  ^bb0(%y: f32):
    %s = arith.addf %y, %y : f32
    linalg.yield %s : f32
  } -> !v
  %1 = linalg.broadcast ins(%0 : !v) outs(%m : !m) dimensions = [0]
  return %1 : !m
}

// CHECK-LABEL: @indices_follow
// CHECK: %[[I:.*]] = linalg.index 1
// CHECK-NEXT: linalg.yield %[[I]]
// CHECK-NOT: linalg.generic
func.func @indices_follow(%v: tensor<4xindex>, %m: tensor<4x4xindex>) -> tensor<4x4xindex> {
  %0 = linalg.map outs(%v : tensor<4xindex>) (%y: index) {
    %i = linalg.index 0 : index
    linalg.yield %i : index
  }
  %1 = linalg.broadcast ins(%0 : tensor<4xindex>) outs(%m : tensor<4x4xindex>) dimensions = [0]
  return %1 : tensor<4x4xindex>
}

// CHECK-LABEL: @rest_of_output_is_kept
// CHECK-NEXT: outs(%arg1 : tensor<4x4xf32>)
func.func @rest_of_output_is_kept(%v: !v, %m: !m) -> !m {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]}
      ins(%v : !v) outs(%m : !m) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  } -> !m
  return %0 : !m
}

// CHECK-LABEL: @through_reshapes
// CHECK: ["parallel", "parallel", "parallel"]
// CHECK: math.exp
// CHECK-NEXT: math.log
// CHECK-NEXT: math.tanh
func.func @through_reshapes(%a: tensor<8x2xf32>, %b: tensor<2x4x2xf32>, %c: tensor<2x8xf32>) -> tensor<2x8xf32> {
  %0 = linalg.exp ins(%a : tensor<8x2xf32>) outs(%a : tensor<8x2xf32>) -> tensor<8x2xf32>
  %1 = tensor.expand_shape %0 [[0, 1], [2]] output_shape [2, 4, 2] : tensor<8x2xf32> into tensor<2x4x2xf32>
  %2 = linalg.log ins(%1 : tensor<2x4x2xf32>) outs(%b : tensor<2x4x2xf32>) -> tensor<2x4x2xf32>
  %3 = tensor.collapse_shape %2 [[0], [1, 2]] : tensor<2x4x2xf32> into tensor<2x8xf32>
  %4 = linalg.tanh ins(%3 : tensor<2x8xf32>) outs(%c : tensor<2x8xf32>) -> tensor<2x8xf32>
  return %4 : tensor<2x8xf32>
}

// CHECK-LABEL: @unused_result
// CHECK-NEXT: ins(%arg0 : tensor<4x4xf32>) outs(%arg2 : tensor<4xf32>)
// CHECK-NOT: arith.addf
// CHECK: arith.mulf
func.func @unused_result(%a: !m, %u: !v, %v: !v) -> !v {
  %0:2 = linalg.reduce ins(%a, %a : !m, !m) outs(%u, %v : !v, !v) dimensions = [0] (%x: f32, %y: f32, %s: f32, %p: f32) {
    %1 = arith.addf %x, %s : f32
    %2 = arith.mulf %y, %p : f32
    linalg.yield %1, %2 : f32, f32
  }
  return %0#1 : !v
}

// CHECK-LABEL: @transposed_constant
// CHECK-NEXT: dense<{{\[}}[1, 4], [2, 5], [3, 6]]>
func.func @transposed_constant(%b: tensor<3x2xi16>) -> tensor<3x2xi16> {
  %a = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi16>
  %0 = linalg.transpose ins(%a : tensor<2x3xi16>) outs(%b : tensor<3x2xi16>) permutation = [1, 0]
  return %0 : tensor<3x2xi16>
}

// CHECK-LABEL: @reshapes_pass_padding
// CHECK-NEXT: tensor.expand_shape %arg0 {{.*}} into tensor<3x4x1xf32>
// CHECK-NEXT: tensor.pad %{{.*}} low[1, 0, 0] high[0, 0, 0]
// CHECK: tensor.pad %arg1 low[1, 0, 0] high[0, 0, 0]
// CHECK: tensor.collapse_shape
func.func @reshapes_pass_padding(%a: tensor<3x4xf32>, %b: tensor<3x2x2xf32>, %x: f32) -> (tensor<4x4x1xf32>, !m) {
  %0 = tensor.pad %a low[1, 0] high[0, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<3x4xf32> to !m
  %1 = tensor.expand_shape %0 [[0], [1, 2]] output_shape [4, 4, 1] : !m into tensor<4x4x1xf32>
  %2 = tensor.collapse_shape %b [[0], [1, 2]] : tensor<3x2x2xf32> into tensor<3x4xf32>
  %3 = tensor.pad %2 low[1, 0] high[0, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<3x4xf32> to !m
  return %1, %3 : tensor<4x4x1xf32>, !m
}

// CHECK-LABEL: @padded_dimension_is_split
// CHECK-NEXT: tensor.pad
func.func @padded_dimension_is_split(%a: tensor<3xf32>, %x: f32) -> tensor<2x2xf32> {
  %0 = tensor.pad %a low[1] high[0] {
  ^bb0(%i: index):
    tensor.yield %x : f32
  } : tensor<3xf32> to !v
  %1 = tensor.expand_shape %0 [[0, 1]] output_shape [2, 2] : !v into tensor<2x2xf32>
  return %1 : tensor<2x2xf32>
}

// A size that is computed after the op moves in front of it, unless it needs the op's result.
// CHECK-LABEL: @late_size
//       CHECK: arith.divui
//       CHECK: linalg.generic {{.*}} outs(%{{.*}} : tensor<?x2xf32>)
//       CHECK: linalg.generic {{.*}} outs(%{{.*}} : tensor<?xf32>)
func.func @late_size(%t: tensor<?xf32>, %n: index) -> (tensor<?x2xf32>, tensor<?x2xf32>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %0 = linalg.exp ins(%t : tensor<?xf32>) outs(%t : tensor<?xf32>) -> tensor<?xf32>
  %rows = arith.divui %n, %c2 : index
  %1 = tensor.expand_shape %0 [[0, 1]] output_shape [%rows, 2] : tensor<?xf32> into tensor<?x2xf32>
  %2 = linalg.log ins(%t : tensor<?xf32>) outs(%t : tensor<?xf32>) -> tensor<?xf32>
  %size = tensor.dim %2, %c0 : tensor<?xf32>
  %half = arith.divui %size, %c2 : index
  %3 = tensor.expand_shape %2 [[0, 1]] output_shape [%half, 2] : tensor<?xf32> into tensor<?x2xf32>
  return %1, %3 : tensor<?x2xf32>, tensor<?x2xf32>
}

// CHECK-LABEL: @cast_into_pack
//   CHECK-NOT: tensor.cast
//       CHECK: linalg.pack {{.*}} : tensor<6xf32> -> tensor<3x2xf32>
func.func @cast_into_pack(%t: tensor<6xf32>, %d: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %0 = tensor.cast %t : tensor<6xf32> to tensor<?xf32>
  %1 = linalg.pack %0 inner_dims_pos = [0] inner_tiles = [2] into %d : tensor<?xf32> -> tensor<3x2xf32>
  return %1 : tensor<3x2xf32>
}
