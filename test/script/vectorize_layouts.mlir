// RUN: pyopt %s -split-input-file -transform-interpreter -verify-diagnostics | FileCheck %s

// CHECK-LABEL: @pack
// CHECK: vector.transfer_read %arg0[{{.*}}], %arg2 {in_bounds = [true, false]} : tensor<2x5xf32>, vector<2x6xf32>
// CHECK-NEXT: vector.shape_cast {{.*}} to vector<2x2x3xf32>
// CHECK-NEXT: vector.transpose {{.*}}, [1, 0, 2]
func.func @pack(%t: tensor<2x5xf32>, %dest: tensor<2x2x3xf32>, %pad: f32) -> tensor<2x2x3xf32> {
  %r = linalg.pack %t padding_value(%pad : f32) outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [3]
    into %dest : tensor<2x5xf32> -> tensor<2x2x3xf32>
  return %r : tensor<2x2x3xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.pack", "linalg.unpack", "tensor.insert_slice"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.vectorize %op : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @scalable_tile
// CHECK: vector.shape_cast {{.*}} : vector<2x[4]xf32> to vector<[8]xf32>
func.func @scalable_tile(%t: tensor<?x?xf32>, %dest: tensor<?xf32>) -> tensor<?xf32> {
  %scale = vector.vscale
  %c4 = arith.constant 4 : index
  %tile = arith.muli %scale, %c4 : index
  %r = linalg.unpack %t inner_dims_pos = [0] inner_tiles = [%tile] into %dest : tensor<?x?xf32> -> tensor<?xf32>
  return %r : tensor<?xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.pack", "linalg.unpack", "tensor.insert_slice"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.vectorize %op vector_sizes [2, [4]] : !transform.any_op
    transform.yield
  }
}

// -----

func.func @lanes_between_tiles(%t: tensor<2x3xf32>, %dest: tensor<6xf32>) -> tensor<6xf32> {
  // expected-note @+1 {{when applied to this op}}
  %r = linalg.unpack %t inner_dims_pos = [0] inner_tiles = [3] into %dest : tensor<2x3xf32> -> tensor<6xf32>
  return %r : tensor<6xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.pack", "linalg.unpack", "tensor.insert_slice"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @+1 {{are not known to be the tile sizes}}
    transform.structured.vectorize %op vector_sizes [2, 4] : !transform.any_op
    transform.yield
  }
}

// -----

func.func @strided(%t: tensor<2xf32>, %dest: tensor<6xf32>) -> tensor<6xf32> {
  // expected-note @+1 {{when applied to this op}}
  %r = tensor.insert_slice %t into %dest[0] [2] [3] : tensor<2xf32> into tensor<6xf32>
  return %r : tensor<6xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.pack", "linalg.unpack", "tensor.insert_slice"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @+1 {{the slice has a stride}}
    transform.structured.vectorize %op : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @block_too_large
// CHECK-NEXT: tensor.insert_slice
func.func @block_too_large(%t: tensor<512x512xf32>, %dest: tensor<1024x512xf32>) -> tensor<1024x512xf32> {
  %r = tensor.insert_slice %t into %dest[0, 0] [512, 512] [1, 1] : tensor<512x512xf32> into tensor<1024x512xf32>
  return %r : tensor<1024x512xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.vectorize_children_and_apply_patterns %f : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
