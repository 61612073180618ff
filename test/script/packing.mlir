// RUN: pyopt %s -split-input-file -transform-interpreter -verify-diagnostics -mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @greedy
// CHECK: linalg.pack %arg0 padding_value({{.*}}) inner_dims_pos = [1, 0] inner_tiles = [4, 2]
// CHECK: linalg.pack %arg1 padding_value({{.*}}) inner_dims_pos = [1, 0] inner_tiles = [9, 4]
// CHECK: iterator_types = ["parallel", "reduction", "parallel", "parallel", "reduction", "parallel"]
// CHECK: linalg.unpack {{.*}} into %arg2
func.func @greedy(%a: tensor<6x10xf32>, %b: tensor<10x8xf32>, %out: tensor<6x8xf32>) -> tensor<6x8xf32> {
  %0 = linalg.matmul
      ins(%a, %b : tensor<6x10xf32>, tensor<10x8xf32>) outs(%out : tensor<6x8xf32>) -> tensor<6x8xf32>
  return %0 : tensor<6x8xf32>
}

// CHECK-LABEL: @no_matmul_inside
// CHECK-NEXT: linalg.matvec
func.func @no_matmul_inside(%a: tensor<6x10xf32>, %b: tensor<10xf32>, %out: tensor<6xf32>) -> tensor<6xf32> {
  %0 = linalg.matvec
      ins(%a, %b : tensor<6x10xf32>, tensor<10xf32>) outs(%out : tensor<6xf32>) -> tensor<6xf32>
  return %0 : tensor<6xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!transform.any_op) -> !transform.any_op
    %packed = transform.structured.pack_greedily %op matmul_packed_sizes = [2, 0, 4]
        matmul_padded_sizes_next_multiple_of = [0, 3, 0] matmul_inner_dims_order = [2, 0, 1] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @zeros_would_win(%a: tensor<6x10xf32>, %b: tensor<10x8xf32>, %out: tensor<6x8xf32>) -> tensor<6x8xf32> {
  // expected-note @below {{when applied to this op}}
  %0 = linalg.generic {
      indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : tensor<6x10xf32>, tensor<10x8xf32>) outs(%out : tensor<6x8xf32>) {
  ^bb0(%x: f32, %y: f32, %old: f32):
    %p = arith.mulf %x, %y : f32
    %s = arith.maximumf %old, %p : f32
    linalg.yield %s : f32
  } -> tensor<6x8xf32>
  return %0 : tensor<6x8xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{with zeros could change the result}}
    %packed = transform.structured.pack_greedily %op matmul_packed_sizes = [2, 0, 4]
        matmul_padded_sizes_next_multiple_of = [0, 3, 0] matmul_inner_dims_order = [2, 0, 1] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @on_buffers(%a: memref<6x10xf32>, %b: memref<10x8xf32>, %out: memref<6x8xf32>) {
  // expected-note @below {{when applied to this op}}
  linalg.matmul
      ins(%a, %b : memref<6x10xf32>, memref<10x8xf32>) outs(%out : memref<6x8xf32>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{expected tensors}}
    %packed = transform.structured.pack_greedily %op matmul_packed_sizes = [2, 0, 4]
        matmul_padded_sizes_next_multiple_of = [0, 3, 0] matmul_inner_dims_order = [2, 0, 1] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{a size or a multiple, but not both}}
    %packed = transform.structured.pack_greedily %op matmul_packed_sizes = [2, 2, 4]
        matmul_padded_sizes_next_multiple_of = [0, 3, 0] matmul_inner_dims_order = [2, 0, 1] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{three entries}}
    %packed = transform.structured.pack_greedily %op matmul_packed_sizes = [2, 0]
        matmul_padded_sizes_next_multiple_of = [0, 3, 0] matmul_inner_dims_order = [2, 0, 1] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @transposed_input
// CHECK: linalg.pack %arg1 outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [4, 5]
// CHECK: linalg.generic {{.*}} -> (d1, d2, d4, d5)>
func.func @transposed_input(%a: tensor<6x10xf32>, %b: tensor<10x8xf32>, %out: tensor<6x8xf32>) -> tensor<6x8xf32> {
  %0 = linalg.matmul
      ins(%a, %b : tensor<6x10xf32>, tensor<10x8xf32>) outs(%out : tensor<6x8xf32>) -> tensor<6x8xf32>
  return %0 : tensor<6x8xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!transform.any_op) -> !transform.any_op
    %packed = transform.structured.pack %op packed_sizes = [2, 4, 5] : (!transform.any_op) -> !transform.any_op
    %pack = transform.get_producer_of_operand %packed[1] : (!transform.any_op) -> !transform.any_op
    %new:3 = transform.structured.pack_transpose %pack with_compute_op(%packed) outer_perm = [1, 0]
        : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @transposed_output
// CHECK: linalg.pack %arg2 outer_dims_perm = [0, 1] inner_dims_pos = [1, 0] inner_tiles = [4, 2]
// CHECK: linalg.unpack %{{.*}} outer_dims_perm = [0, 1] inner_dims_pos = [1, 0] inner_tiles = [4, 2]
func.func @transposed_output(%a: tensor<6x10xf32>, %b: tensor<10x8xf32>, %out: tensor<6x8xf32>) -> tensor<6x8xf32> {
  %0 = linalg.matmul
      ins(%a, %b : tensor<6x10xf32>, tensor<10x8xf32>) outs(%out : tensor<6x8xf32>) -> tensor<6x8xf32>
  return %0 : tensor<6x8xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!transform.any_op) -> !transform.any_op
    %packed = transform.structured.pack %op packed_sizes = [2, 4, 5] : (!transform.any_op) -> !transform.any_op
    %unpack = transform.get_consumers_of_result %packed[0] : (!transform.any_op) -> !transform.any_op
    %new:3 = transform.structured.pack_transpose %unpack with_compute_op(%packed) inner_perm = [1, 0]
        : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @too_many_positions(%a: tensor<6x10xf32>, %b: tensor<10x8xf32>, %out: tensor<6x8xf32>) -> tensor<6x8xf32> {
  // expected-note @below {{when applied to this op}}
  %0 = linalg.matmul
      ins(%a, %b : tensor<6x10xf32>, tensor<10x8xf32>) outs(%out : tensor<6x8xf32>) -> tensor<6x8xf32>
  return %0 : tensor<6x8xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!transform.any_op) -> !transform.any_op
    %packed = transform.structured.pack %op packed_sizes = [2, 4, 5] : (!transform.any_op) -> !transform.any_op
    %pack = transform.get_producer_of_operand %packed[0] : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{expected outer_perm to have 2 positions}}
    %new:3 = transform.structured.pack_transpose %pack with_compute_op(%packed) outer_perm = [1, 2, 0]
        : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @several_packs(%a: tensor<6x10xf32>, %b: tensor<10x8xf32>, %out: tensor<6x8xf32>) -> tensor<6x8xf32> {
  %0 = linalg.matmul
      ins(%a, %b : tensor<6x10xf32>, tensor<10x8xf32>) outs(%out : tensor<6x8xf32>) -> tensor<6x8xf32>
  return %0 : tensor<6x8xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!transform.any_op) -> !transform.any_op
    %packed = transform.structured.pack %op packed_sizes = [2, 4, 5] : (!transform.any_op) -> !transform.any_op
    %packs = transform.structured.match ops{["linalg.pack"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{the handles have 3 and 1}}
    %new:3 = transform.structured.pack_transpose %packs with_compute_op(%packed) outer_perm = [1, 0]
        : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!transform.any_op) -> !transform.any_op
    %packed = transform.structured.pack %op packed_sizes = [2, 4, 5] : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{an outer_perm, an inner_perm, or both}}
    %new:3 = transform.structured.pack_transpose %root with_compute_op(%packed)
        : (!transform.any_op, !transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}
