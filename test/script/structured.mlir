// RUN: pyopt %s -split-input-file -allow-unregistered-dialect -transform-interpreter -verify-diagnostics | FileCheck %s

// CHECK-LABEL: @there_and_back
// CHECK: linalg.matmul ins(%arg0, %arg1
func.func @there_and_back(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>, %c: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %0 = linalg.matmul ins(%a, %b : tensor<2x3xf32>, tensor<3x4xf32>) outs(%c : tensor<2x4xf32>) -> tensor<2x4xf32>
  return %0 : tensor<2x4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %1 = transform.structured.generalize %0 : (!transform.any_op) -> !transform.op<"linalg.generic">
    %2 = transform.structured.specialize %1 : (!transform.op<"linalg.generic">) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @reduction_first
// CHECK: iterator_types = ["reduction", "parallel", "parallel"]
func.func @reduction_first(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>, %c: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %0 = linalg.matmul ins(%a, %b : tensor<2x3xf32>, tensor<3x4xf32>) outs(%c : tensor<2x4xf32>) -> tensor<2x4xf32>
  return %0 : tensor<2x4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %1 = transform.structured.generalize %0 : (!transform.any_op) -> !transform.any_op
    %2 = transform.structured.interchange %1 iterator_interchange = [2, 0, 1] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @named(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>, %c: tensor<2x4xf32>) -> tensor<2x4xf32> {
  // expected-note @below {{when applied to this op}}
  %0 = linalg.matmul ins(%a, %b : tensor<2x3xf32>, tensor<3x4xf32>) outs(%c : tensor<2x4xf32>) -> tensor<2x4xf32>
  return %0 : tensor<2x4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{wrong op kind}}
    %2 = transform.structured.interchange %0 iterator_interchange = [2, 0, 1] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @pad_reduction
// CHECK: tensor.pad %arg0 low[0, 0] high[0, 1]
// CHECK: tensor.pad %arg1 low[0, 0] high[1, 0]
// CHECK-NOT: tensor.pad
// CHECK: linalg.matmul ins(%{{.*}} : tensor<2x4xf32>, tensor<4x4xf32>) outs(%arg2
// CHECK: linalg.copy
func.func @pad_reduction(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>, %c: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %0 = linalg.matmul ins(%a, %b : tensor<2x3xf32>, tensor<3x4xf32>) outs(%c : tensor<2x4xf32>) -> tensor<2x4xf32>
  return %0 : tensor<2x4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %1:3 = transform.structured.pad %0 pad_to_multiple_of [4] {padding_dimensions = [2], copy_back_op = "linalg.copy"}
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @unbounded(%a: tensor<?x3xf32>, %b: tensor<3x4xf32>, %c: tensor<?x4xf32>) -> tensor<?x4xf32> {
  // expected-note @below {{when applied to this op}}
  %0 = linalg.matmul ins(%a, %b : tensor<?x3xf32>, tensor<3x4xf32>) outs(%c : tensor<?x4xf32>) -> tensor<?x4xf32>
  return %0 : tensor<?x4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{no bound is known}}
    %1:3 = transform.structured.pad %0 {padding_dimensions = [0]} : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @pack_sum
// CHECK: linalg.pack %arg0 padding_value({{.*}} -> tensor<3x2x4xf32>
// CHECK: iterator_types = ["parallel", "reduction", "reduction"]
func.func @pack_sum(%a: tensor<3x7xf32>, %b: tensor<3xf32>) -> tensor<3xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
                       iterator_types = ["parallel", "reduction"]} ins(%a : tensor<3x7xf32>) outs(%b : tensor<3xf32>) {
  ^bb0(%x: f32, %y: f32):
    %z = arith.addf %x, %y : f32
    linalg.yield %z : f32
  } -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    %1 = transform.structured.pack %0 packed_sizes = [0, 4] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @pack_product(%a: tensor<3x7xf32>, %b: tensor<3xf32>) -> tensor<3xf32> {
  // expected-note @below {{when applied to this op}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
                       iterator_types = ["parallel", "reduction"]} ins(%a : tensor<3x7xf32>) outs(%b : tensor<3xf32>) {
  ^bb0(%x: f32, %y: f32):
    %z = arith.mulf %x, %y : f32
    linalg.yield %z : f32
  } -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{padding loop #1 with zeros could change the result}}
    %1 = transform.structured.pack %0 packed_sizes = [0, 4] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @contraction
// CHECK-COUNT-3: vector.transfer_read
// CHECK: vector.contract {{.*}} : vector<2x3xf32>, vector<3x4xf32> into vector<2x4xf32>
// CHECK-LABEL: @dynamic_stays
// CHECK: linalg.matmul
// CHECK-LABEL: @buffer_copy
// CHECK: vector.transfer_write {{.*}} vector<4xf32>
// CHECK: memref.copy %arg2
func.func @contraction(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>, %c: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %0 = linalg.matmul ins(%a, %b : tensor<2x3xf32>, tensor<3x4xf32>) outs(%c : tensor<2x4xf32>) -> tensor<2x4xf32>
  return %0 : tensor<2x4xf32>
}
func.func @dynamic_stays(%a: tensor<?x3xf32>, %b: tensor<3x4xf32>, %c: tensor<?x4xf32>) -> tensor<?x4xf32> {
  %0 = linalg.matmul ins(%a, %b : tensor<?x3xf32>, tensor<3x4xf32>) outs(%c : tensor<?x4xf32>) -> tensor<?x4xf32>
  return %0 : tensor<?x4xf32>
}
func.func @buffer_copy(%a: memref<4xf32>, %b: memref<4xf32>, %c: memref<?xf32>, %d: memref<?xf32>) {
  memref.copy %a, %b : memref<4xf32> to memref<4xf32>
  memref.copy %c, %d : memref<?xf32> to memref<?xf32>
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %1 = transform.structured.vectorize_children_and_apply_patterns %f : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @masks_only_where_needed
// CHECK: vector.create_mask {{.*}} : vector<8x3xi1>
// CHECK: vector.mask {{.*}} vector.transfer_read %arg0
// CHECK: = vector.transfer_read %arg1
// CHECK: vector.mask {{.*}} vector.multi_reduction <add>
func.func @masks_only_where_needed(%a: tensor<?x3xf32>, %b: tensor<3x4xf32>, %c: tensor<?x4xf32>) -> tensor<?x4xf32> {
  %0 = linalg.matmul ins(%a, %b : tensor<?x3xf32>, tensor<3x4xf32>) outs(%c : tensor<?x4xf32>) -> tensor<?x4xf32>
  return %0 : tensor<?x4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.vectorize %0 vector_sizes [8, 4, 3] : !transform.any_op
    transform.yield
  }
}

// -----

func.func @too_short(%a: tensor<2x3xf32>, %b: tensor<3x4xf32>, %c: tensor<2x4xf32>) -> tensor<2x4xf32> {
  // expected-note @below {{when applied to this op}}
  %0 = linalg.matmul ins(%a, %b : tensor<2x3xf32>, tensor<3x4xf32>) outs(%c : tensor<2x4xf32>) -> tensor<2x4xf32>
  return %0 : tensor<2x4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{none smaller}}
    transform.structured.vectorize %0 vector_sizes [2, 2, 3] : !transform.any_op
    transform.yield
  }
}

// -----

func.func @difference(%a: tensor<3x7xf32>, %b: tensor<3xf32>) -> tensor<3xf32> {
  // expected-note @below {{when applied to this op}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
                       iterator_types = ["parallel", "reduction"]} ins(%a : tensor<3x7xf32>) outs(%b : tensor<3xf32>) {
  ^bb0(%x: f32, %y: f32):
    %z = arith.subf %x, %y : f32
    linalg.yield %z : f32
  } -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{no known kind of reduction}}
    transform.structured.vectorize %0 : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @into_contract
// CHECK-NEXT: vector.contract {{.*}} %arg0, %arg1, %arg2 : vector<3x2xf16>, vector<3xf16> into vector<2xf32>
func.func @into_contract(%a: vector<3x2xf16>, %b: vector<3xf16>, %c: vector<2xf32>) -> vector<2xf32> {
  %t = vector.transpose %a, [1, 0] : vector<3x2xf16> to vector<2x3xf16>
  %s = vector.broadcast %b : vector<3xf16> to vector<2x3xf16>
  %x = arith.extf %t : vector<2x3xf16> to vector<2x3xf32>
  %y = arith.extf %s : vector<2x3xf16> to vector<2x3xf32>
  %p = arith.mulf %x, %y : vector<2x3xf32>
  %r = vector.multi_reduction <add>, %p, %c [1] : vector<2x3xf32> to vector<2xf32>
  return %r : vector<2xf32>
}
// CHECK-LABEL: @repeated_terms
// CHECK: %[[TERMS:.*]] = vector.broadcast
// CHECK: vector.contract {{.*}} %arg0, %[[TERMS]], %arg2
// CHECK: vector.multi_reduction <maximumf>
func.func @repeated_terms(%a: vector<2x3xf32>, %b: vector<3xf32>, %c: vector<3xf32>) -> (vector<3xf32>, vector<3xf32>) {
  %s = vector.broadcast %b : vector<3xf32> to vector<2x3xf32>
  %p = arith.mulf %a, %s : vector<2x3xf32>
  %sum = vector.multi_reduction <add>, %p, %c [0] : vector<2x3xf32> to vector<3xf32>
  %max = vector.multi_reduction <maximumf>, %p, %c [0] : vector<2x3xf32> to vector<3xf32>
  return %sum, %max : vector<3xf32>, vector<3xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.reduction_to_contract
      transform.apply_patterns.vector.fold_arith_extension
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @sink
// CHECK: arith.addf %arg0, %arg1 : f32
// CHECK: arith.mulf %{{.*}}, %arg2 : vector<4xf32>
func.func @sink(%a: f32, %b: f32, %c: vector<4xf32>) -> vector<4xf32> {
  %x = vector.broadcast %a : f32 to vector<4xf32>
  %y = vector.broadcast %b : f32 to vector<4xf32>
  %s = arith.addf %x, %y : vector<4xf32>
  %p = arith.mulf %s, %c : vector<4xf32>
  return %p : vector<4xf32>
}
// CHECK-LABEL: @through_slices
// CHECK: %[[PART:.*]] = tensor.extract_slice %arg0[3] [4]
// CHECK: vector.transfer_read %arg0[%c3]
// CHECK: vector.transfer_read %[[PART]]{{.*}} vector<8xf32>
// CHECK: vector.transfer_write %{{.*}}, %arg0[%c9]
// CHECK: vector.transfer_write %arg1, %[[PART]]
// CHECK: tensor.insert_slice
func.func @through_slices(%t: tensor<16xf32>, %half: vector<2xf32>, %p: f32)
    -> (tensor<16xf32>, tensor<16xf32>, vector<8xf32>) {
  %c0 = arith.constant 0 : index
  %outer = tensor.extract_slice %t[1] [8] [1] : tensor<16xf32> to tensor<8xf32>
  %s = tensor.extract_slice %outer[2] [4] [1] : tensor<8xf32> to tensor<4xf32>
  %inside = vector.transfer_read %s[%c0], %p : tensor<4xf32>, vector<4xf32>
  %beyond = vector.transfer_read %s[%c0], %p : tensor<4xf32>, vector<8xf32>
  %new = arith.negf %inside : vector<4xf32>
  %all = vector.transfer_write %new, %s[%c0] : vector<4xf32>, tensor<4xf32>
  %0 = tensor.insert_slice %all into %t[9] [4] [1] : tensor<4xf32> into tensor<16xf32>
  %some = vector.transfer_write %half, %s[%c0] : vector<2xf32>, tensor<4xf32>
  %1 = tensor.insert_slice %some into %t[9] [4] [1] : tensor<4xf32> into tensor<16xf32>
  return %0, %1, %beyond : tensor<16xf32>, tensor<16xf32>, vector<8xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.sink_ops
      transform.apply_patterns.tensor.merge_consecutive_insert_extract_slice
      transform.apply_patterns.tensor.fold_tensor_subset_ops_into_vector_transfers
    } : !transform.any_op
    transform.yield
  }
}
