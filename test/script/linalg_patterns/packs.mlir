// RUN: pyopt %s -split-input-file -transform-interpreter --check-passes | FileCheck %s

// CHECK-LABEL: @pad_fills_the_tile
// CHECK-NEXT: linalg.pack %arg0 padding_value(%arg2 : f32)
func.func @pad_fills_the_tile(%a: tensor<3x5xf32>, %d: tensor<3x2x4xf32>, %x: f32, %y: f32) -> tensor<3x2x4xf32> {
  %p = tensor.pad %a low[0, 0] high[0, 3] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<3x5xf32> to tensor<3x8xf32>
  %r = linalg.pack %p inner_dims_pos = [1] inner_tiles = [4] into %d : tensor<3x8xf32> -> tensor<3x2x4xf32>
  return %r : tensor<3x2x4xf32>
}

// CHECK-LABEL: @pad_adds_a_tile
// CHECK-NEXT: tensor.pad
func.func @pad_adds_a_tile(%a: tensor<3x4xf32>, %d: tensor<3x2x4xf32>, %x: f32, %y: f32) -> tensor<3x2x4xf32> {
  %p = tensor.pad %a low[0, 0] high[0, 4] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<3x4xf32> to tensor<3x8xf32>
  %r = linalg.pack %p inner_dims_pos = [1] inner_tiles = [4] into %d : tensor<3x8xf32> -> tensor<3x2x4xf32>
  return %r : tensor<3x2x4xf32>
}

// CHECK-LABEL: @pad_of_a_whole_dimension
// CHECK-NEXT: tensor.pad
func.func @pad_of_a_whole_dimension(%a: tensor<2x8xf32>, %d: tensor<3x2x4xf32>, %x: f32, %y: f32) -> tensor<3x2x4xf32> {
  %p = tensor.pad %a low[0, 0] high[1, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<2x8xf32> to tensor<3x8xf32>
  %r = linalg.pack %p inner_dims_pos = [1] inner_tiles = [4] into %d : tensor<3x8xf32> -> tensor<3x2x4xf32>
  return %r : tensor<3x2x4xf32>
}

// CHECK-LABEL: @pad_in_front
// CHECK-NEXT: tensor.pad
func.func @pad_in_front(%a: tensor<3x7xf32>, %d: tensor<3x2x4xf32>, %x: f32, %y: f32) -> tensor<3x2x4xf32> {
  %p = tensor.pad %a low[0, 1] high[0, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<3x7xf32> to tensor<3x8xf32>
  %r = linalg.pack %p inner_dims_pos = [1] inner_tiles = [4] into %d : tensor<3x8xf32> -> tensor<3x2x4xf32>
  return %r : tensor<3x2x4xf32>
}

// CHECK-LABEL: @pad_of_another_value
// CHECK-NEXT: tensor.pad
func.func @pad_of_another_value(%a: tensor<3x5xf32>, %d: tensor<3x2x4xf32>, %x: f32, %y: f32) -> tensor<3x2x4xf32> {
  %p = tensor.pad %a low[0, 0] high[0, 3] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<3x5xf32> to tensor<3x8xf32>
  %r = linalg.pack %p padding_value(%y : f32) inner_dims_pos = [1] inner_tiles = [4] into %d : tensor<3x8xf32> -> tensor<3x2x4xf32>
  return %r : tensor<3x2x4xf32>
}

// CHECK-LABEL: @pad_to_keep
// CHECK-NEXT: tensor.pad
func.func @pad_to_keep(%a: tensor<3x5xf32>, %d: tensor<3x2x4xf32>, %x: f32, %y: f32) -> tensor<3x2x4xf32> {
  %p = tensor.pad %a nofold low[0, 0] high[0, 3] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<3x5xf32> to tensor<3x8xf32>
  %r = linalg.pack %p inner_dims_pos = [1] inner_tiles = [4] into %d : tensor<3x8xf32> -> tensor<3x2x4xf32>
  return %r : tensor<3x2x4xf32>
}

// CHECK-LABEL: @slice_trims_the_tile
// CHECK-NEXT: tensor.empty() : tensor<3x5xf32>
// CHECK-NEXT: linalg.unpack
// CHECK-NEXT: return
func.func @slice_trims_the_tile(%a: tensor<3x2x4xf32>, %d: tensor<3x8xf32>) -> tensor<3x5xf32> {
  %u = linalg.unpack %a inner_dims_pos = [1] inner_tiles = [4] into %d : tensor<3x2x4xf32> -> tensor<3x8xf32>
  %r = tensor.extract_slice %u[0, 0] [3, 5] [1, 1] : tensor<3x8xf32> to tensor<3x5xf32>
  return %r : tensor<3x5xf32>
}

// CHECK-LABEL: @slice_drops_a_tile
// CHECK: tensor.extract_slice
func.func @slice_drops_a_tile(%a: tensor<3x2x4xf32>, %d: tensor<3x8xf32>) -> tensor<3x4xf32> {
  %u = linalg.unpack %a inner_dims_pos = [1] inner_tiles = [4] into %d : tensor<3x2x4xf32> -> tensor<3x8xf32>
  %r = tensor.extract_slice %u[0, 0] [3, 4] [1, 1] : tensor<3x8xf32> to tensor<3x4xf32>
  return %r : tensor<3x4xf32>
}

// CHECK-LABEL: @slice_of_a_whole_dimension
// CHECK: tensor.extract_slice
func.func @slice_of_a_whole_dimension(%a: tensor<3x2x4xf32>, %d: tensor<3x8xf32>) -> tensor<2x8xf32> {
  %u = linalg.unpack %a inner_dims_pos = [1] inner_tiles = [4] into %d : tensor<3x2x4xf32> -> tensor<3x8xf32>
  %r = tensor.extract_slice %u[0, 0] [2, 8] [1, 1] : tensor<3x8xf32> to tensor<2x8xf32>
  return %r : tensor<2x8xf32>
}

// CHECK-LABEL: @transposed_outer_dims
// CHECK: linalg.pack %arg0 outer_dims_perm = [1, 0]
// CHECK-NEXT: return
func.func @transposed_outer_dims(%a: tensor<3x8xf32>, %d: tensor<3x2x4xf32>, %e: tensor<2x3x4xf32>) -> tensor<2x3x4xf32> {
  %p = linalg.pack %a inner_dims_pos = [1] inner_tiles = [4] into %d : tensor<3x8xf32> -> tensor<3x2x4xf32>
  %r = linalg.transpose ins(%p : tensor<3x2x4xf32>) outs(%e : tensor<2x3x4xf32>) permutation = [1, 0, 2]
  return %r : tensor<2x3x4xf32>
}

// CHECK-LABEL: @tile_moves_outwards
// CHECK: linalg.transpose
func.func @tile_moves_outwards(%a: tensor<3x8xf32>, %d: tensor<3x2x4xf32>, %e: tensor<3x4x2xf32>) -> tensor<3x4x2xf32> {
  %p = linalg.pack %a inner_dims_pos = [1] inner_tiles = [4] into %d : tensor<3x8xf32> -> tensor<3x2x4xf32>
  %r = linalg.transpose ins(%p : tensor<3x2x4xf32>) outs(%e : tensor<3x4x2xf32>) permutation = [0, 2, 1]
  return %r : tensor<3x4x2xf32>
}

// CHECK-LABEL: @generic_transpose
// CHECK: linalg.pack %arg0 outer_dims_perm = [1, 0] inner_dims_pos = [0]
func.func @generic_transpose(%t: tensor<8x3xf32>, %e: tensor<3x8xf32>, %d: tensor<3x2x4xf32>) -> tensor<3x2x4xf32> {
  %a = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j, i)>],
                       iterator_types = ["parallel", "parallel"]}
      ins(%t : tensor<8x3xf32>) outs(%e : tensor<3x8xf32>) {
  ^bb0(%in: f32, %old: f32):
    linalg.yield %in : f32
  } -> tensor<3x8xf32>
  %r = linalg.pack %a inner_dims_pos = [1] inner_tiles = [4] into %d : tensor<3x8xf32> -> tensor<3x2x4xf32>
  return %r : tensor<3x2x4xf32>
}

// CHECK-LABEL: @generic_keeps_its_output
// CHECK-NOT: linalg.pack %arg0
// CHECK: return
func.func @generic_keeps_its_output(%t: tensor<8x3xf32>, %e: tensor<3x8xf32>, %d: tensor<3x2x4xf32>) -> tensor<3x2x4xf32> {
  %a = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j, i)>],
                       iterator_types = ["parallel", "parallel"]}
      ins(%t : tensor<8x3xf32>) outs(%e : tensor<3x8xf32>) {
  ^bb0(%in: f32, %old: f32):
    linalg.yield %old : f32
  } -> tensor<3x8xf32>
  %r = linalg.pack %a inner_dims_pos = [1] inner_tiles = [4] into %d : tensor<3x8xf32> -> tensor<3x2x4xf32>
  return %r : tensor<3x2x4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %op {
      transform.apply_patterns.tensor.fold_into_pack_and_unpack
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @empty
// CHECK-NEXT: return %arg0
func.func @empty(%d: tensor<3x2x4xf32>, %x: f32) -> tensor<3x2x4xf32> {
  %a = tensor.empty() : tensor<3x8xf32>
  %r = linalg.pack %a inner_dims_pos = [1] inner_tiles = [4] into %d : tensor<3x8xf32> -> tensor<3x2x4xf32>
  return %r : tensor<3x2x4xf32>
}

// CHECK-LABEL: @padding_is_written
// CHECK: linalg.pack
func.func @padding_is_written(%d: tensor<3x2x4xf32>, %x: f32) -> tensor<3x2x4xf32> {
  %a = tensor.empty() : tensor<3x8xf32>
  %r = linalg.pack %a padding_value(%x : f32) inner_dims_pos = [1] inner_tiles = [4] into %d : tensor<3x8xf32> -> tensor<3x2x4xf32>
  return %r : tensor<3x2x4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %op {
      transform.apply_patterns.linalg.fold_pack_unpack_into_empty
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @only_use
// CHECK-NEXT: return %arg0
func.func @only_use(%d: tensor<3x2x4xf32>, %x: f32) -> tensor<3x2x4xf32> {
  %a = tensor.empty() : tensor<3x8xf32>
  %r = linalg.pack %a inner_dims_pos = [1] inner_tiles = [4] into %d : tensor<3x8xf32> -> tensor<3x2x4xf32>
  return %r : tensor<3x2x4xf32>
}

// CHECK-LABEL: @shared_empty
// CHECK: linalg.pack
func.func @shared_empty(%d: tensor<3x2x4xf32>, %x: f32) -> tensor<3x8xf32> {
  %a = tensor.empty() : tensor<3x8xf32>
  %r = linalg.pack %a inner_dims_pos = [1] inner_tiles = [4] into %d : tensor<3x8xf32> -> tensor<3x2x4xf32>
  %u = linalg.unpack %r inner_dims_pos = [1] inner_tiles = [4] into %a : tensor<3x2x4xf32> -> tensor<3x8xf32>
  return %u : tensor<3x8xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %op {
      transform.apply_patterns.linalg.fold_pack_unpack_into_empty {fold_single_use_only = true}
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @one_tile
// CHECK: tensor.pad %arg0 low[0, 0] high[1, 0]
// CHECK: linalg.transpose {{.*}} permutation = [1, 0]
// CHECK: tensor.insert_slice {{.*}} into %arg1[0, 0, 0] [1, 5, 4]
func.func @one_tile(%a: tensor<3x5xf32>, %d: tensor<1x5x4xf32>, %x: f32) -> tensor<1x5x4xf32> {
  %r = linalg.pack %a padding_value(%x : f32) inner_dims_pos = [0] inner_tiles = [4] into %d
      : tensor<3x5xf32> -> tensor<1x5x4xf32>
  return %r : tensor<1x5x4xf32>
}

// CHECK-LABEL: @from_one_tile
// CHECK: tensor.extract_slice %arg0{{.*}} to tensor<5x4xf32>
// CHECK: linalg.transpose
// CHECK: tensor.extract_slice {{.*}} to tensor<3x5xf32>
func.func @from_one_tile(%a: tensor<1x5x4xf32>, %d: tensor<3x5xf32>) -> tensor<3x5xf32> {
  %r = linalg.unpack %a inner_dims_pos = [0] inner_tiles = [4] into %d : tensor<1x5x4xf32> -> tensor<3x5xf32>
  return %r : tensor<3x5xf32>
}

// CHECK-LABEL: @two_tiles
// CHECK-NEXT: linalg.pack
func.func @two_tiles(%a: tensor<3x8xf32>, %d: tensor<3x2x4xf32>) -> tensor<3x2x4xf32> {
  %r = linalg.pack %a inner_dims_pos = [1] inner_tiles = [4] into %d : tensor<3x8xf32> -> tensor<3x2x4xf32>
  return %r : tensor<3x2x4xf32>
}

// CHECK-LABEL: @whole_dimensions_move
// CHECK-NEXT: linalg.pack
func.func @whole_dimensions_move(%a: tensor<2x3x4xf32>, %d: tensor<3x2x1x4xf32>) -> tensor<3x2x1x4xf32> {
  %r = linalg.pack %a outer_dims_perm = [1, 0, 2] inner_dims_pos = [2] inner_tiles = [4] into %d
      : tensor<2x3x4xf32> -> tensor<3x2x1x4xf32>
  return %r : tensor<3x2x1x4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %op {
      transform.apply_patterns.linalg.decompose_pack_unpack
    } : !transform.any_op
    transform.yield
  }
}
