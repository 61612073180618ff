// RUN: pyopt %s -split-input-file -allow-unregistered-dialect -transform-interpreter -verify-diagnostics | FileCheck %s

// CHECK-LABEL: @creations
// CHECK: %[[E:.*]] = tensor.empty() : tensor<f32>
// CHECK-NEXT: tensor.insert %arg1 into %[[E]][]
// CHECK-NEXT: tensor.empty() : tensor<0x2xf32>
// CHECK: linalg.generic
// CHECK: %[[K:.*]] = linalg.index 0
// CHECK-NEXT: linalg.yield %[[K]]
// CHECK: %[[BORDER:.*]] = linalg.fill
// CHECK-NEXT: tensor.insert_slice %arg0 into %[[BORDER]][1] [4] [1]
// CHECK-NEXT: %[[NEW:.*]] = bufferization.alloc_tensor()
// CHECK-NEXT: linalg.copy ins(%arg0 : tensor<4xf32>) outs(%[[NEW]]
func.func @creations(%t: tensor<4xf32>, %v: f32) {
  %scalar = tensor.from_elements %v : tensor<f32>
  %none = tensor.from_elements : tensor<0x2xf32>
  %steps = tensor.generate { ^bb0(%k: index): tensor.yield %k : index } : tensor<5xindex>
  %padded = tensor.pad %t low[1] high[2] { ^bb0(%k: index): tensor.yield %v : f32 } : tensor<4xf32> to tensor<7xf32>
  %copied = tensor.pad %t nofold low[0] high[0] { ^bb0(%k: index): tensor.yield %v : f32 } : tensor<4xf32> to tensor<4xf32>
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["tensor.from_elements", "tensor.generate", "tensor.pad"]} in %root : (!transform.any_op) -> !transform.any_op
    %new = transform.structured.rewrite_in_destination_passing_style %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @no_creation(%a: memref<2xf32>, %b: memref<2xf32>) {
  // expected-note @below {{when applied to this op}}
  linalg.copy ins(%a : memref<2xf32>) outs(%b : memref<2xf32>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.copy"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{expected a tensor.from_elements}}
    %new = transform.structured.rewrite_in_destination_passing_style %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// The second step finds the copy that the first has made.
// CHECK-LABEL: @insertion
// CHECK: %[[PART:.*]] = tensor.extract_slice %[[OUT:.*]][%{{.*}}, 0] [1, 4] [1, 1] : tensor<3x4xf32> to tensor<4xf32>
// CHECK-NEXT: %[[COPY:.*]] = linalg.copy ins(%arg0 : tensor<4xf32>) outs(%[[PART]]
// CHECK-NEXT: scf.forall.in_parallel
// CHECK-NEXT: tensor.parallel_insert_slice %[[COPY]] into %[[OUT]]
func.func @insertion(%t: tensor<4xf32>, %d: tensor<3x4xf32>) -> tensor<3x4xf32> {
  %r = scf.forall (%i) in (3) shared_outs(%o = %d) -> tensor<3x4xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %t into %o[%i, 0] [1, 4] [1, 1] : tensor<4xf32> into tensor<3x4xf32>
    }
  }
  return %r : tensor<3x4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["tensor.parallel_insert_slice"]} in %root : (!transform.any_op) -> !transform.any_op
    %new = transform.structured.insert_slice_to_copy %op : (!transform.any_op) -> !transform.any_op
    %again = transform.structured.match ops{["tensor.parallel_insert_slice"]} in %root : (!transform.any_op) -> !transform.any_op
    %same = transform.structured.insert_slice_to_copy %again : (!transform.any_op) -> !transform.op<"linalg.copy">
    transform.yield
  }
}

// -----

// CHECK-LABEL: @buffers
// CHECK-NEXT: memref.copy %arg0, %arg1
func.func @buffers(%a: memref<2xf32>, %b: memref<?xf32, 1>) {
  linalg.copy ins(%a : memref<2xf32>) outs(%b : memref<?xf32, 1>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.copy"]} in %root : (!transform.any_op) -> !transform.any_op
    %new = transform.structured.linalg_copy_to_memref %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @converts(%a: memref<2xf32>, %b: memref<2xf64>) {
  // expected-note @below {{when applied to this op}}
  linalg.copy ins(%a : memref<2xf32>) outs(%b : memref<2xf64>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.copy"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{converts its elements}}
    %new = transform.structured.linalg_copy_to_memref %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @tensors(%a: tensor<2xf32>, %b: tensor<2xf32>) {
  // expected-note @below {{when applied to this op}}
  %r = linalg.copy ins(%a : tensor<2xf32>) outs(%b : tensor<2xf32>) -> tensor<2xf32>
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.copy"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{one memref to another}}
    %new = transform.structured.linalg_copy_to_memref %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
