// RUN: pyopt %s -split-input-file -allow-unregistered-dialect -transform-interpreter -verify-diagnostics | FileCheck %s

// CHECK-LABEL: @empties
// CHECK: %[[E:.*]] = tensor.empty(%arg1) : tensor<8x?xf32>
// CHECK-NEXT: tensor.extract_slice %[[E]][0, 0] [%{{.*}}, %arg1]
// CHECK-NEXT: tensor.empty(%arg2)
// CHECK-NOT: tensor.extract_slice
func.func @empties(%start: index, %end: index, %step: index, %t: tensor<2xf32>, %v: f32) {
  scf.for %i = %start to %end step %step {
    %n = affine.min affine_map<(i)[e] -> (e - i, 8)>(%i)[%end]
    %varies = tensor.empty(%n, %end) : tensor<?x?xf32>
    %stays = tensor.empty(%step) : tensor<?xf32>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["tensor.empty"]} in %root : (!transform.any_op) -> !transform.any_op
    %new = transform.tensor.make_loop_independent %op {num_loops = 1} : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @pad
// CHECK: %[[LAST:.*]] = affine.apply {{.*}}()[%arg1]
// CHECK-NEXT: %[[P:.*]] = tensor.pad %arg3 low[%[[LAST]]] high[3]
// CHECK: tensor.extract_slice %[[P]][%
func.func @pad(%start: index, %end: index, %step: index, %t: tensor<2xf32>, %v: f32) {
  scf.for %i = %start to %end step %step {
    %p = tensor.pad %t low[%i] high[3] { ^bb0(%k: index): tensor.yield %v : f32 } : tensor<2xf32> to tensor<?xf32>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["tensor.pad"]} in %root : (!transform.any_op) -> !transform.any_op
    %new = transform.tensor.make_loop_independent %op {num_loops = 1} : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @buffer
// CHECK: %[[M:.*]] = memref.alloca(%{{.*}}) {alignment = 32 : i64}
// CHECK-NEXT: %[[PART:.*]] = memref.subview %[[M]][0] [%arg5] [1]
// CHECK-NEXT: %[[CAST:.*]] = builtin.unrealized_conversion_cast %[[PART]]
// CHECK-NEXT: %[[VIEW:.*]] = memref.subview %[[PART]][1] [2] [1]
// CHECK-NEXT: memref.store %arg4, %[[VIEW]]
// CHECK-NEXT: "some.view"(%[[CAST]])
func.func @buffer(%start: index, %end: index, %step: index, %t: tensor<2xf32>, %v: f32) {
  scf.for %i = %start to %end step %step {
    %m = memref.alloca(%i) {alignment = 32} : memref<?xf32>
    %s = memref.subview %m[1] [2] [1] : memref<?xf32> to memref<2xf32, strided<[1], offset: 1>>
    memref.store %v, %s[%start] : memref<2xf32, strided<[1], offset: 1>>
    %other = "some.view"(%m) : (memref<?xf32>) -> memref<?xf32>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["memref.alloca"]} in %root : (!transform.any_op) -> !transform.any_op
    %new = transform.memref.make_loop_independent %op {num_loops = 1} : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @unbounded(%start: index, %end: index, %step: index, %t: tensor<2xf32>, %v: f32) {
  scf.for %i = %start to %end step %step {
    %n = "some.size"(%i) : (index) -> index
    // expected-note @below {{when applied to this op}}
    %e = tensor.empty(%n) : tensor<?xf32>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["tensor.empty"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{no bound of a size is known}}
    %new = transform.tensor.make_loop_independent %op {num_loops = 1} : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @too_few_loops(%start: index, %end: index, %step: index, %t: tensor<2xf32>, %v: f32) {
  scf.for %i = %start to %end step %step {
    // expected-note @below {{when applied to this op}}
    %e = tensor.empty(%i) : tensor<?xf32>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["tensor.empty"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{expected 2 scf.for loops around it}}
    %new = transform.tensor.make_loop_independent %op {num_loops = 2} : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// The last value of the counter would be -1.
// CHECK-LABEL: @no_trips
// CHECK: tensor.empty() : tensor<1xf32>
func.func @no_trips(%step: index) {
  %c0 = arith.constant 0 : index
  scf.for %i = %c0 to %c0 step %step {
    %e = tensor.empty(%i) : tensor<?xf32>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["tensor.empty"]} in %root : (!transform.any_op) -> !transform.any_op
    %new = transform.tensor.make_loop_independent %op {num_loops = 1} : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
