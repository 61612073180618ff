// RUN: pyopt %s -split-input-file -allow-unregistered-dialect -transform-interpreter -verify-diagnostics | FileCheck %s

// CHECK-LABEL: @only_read
// CHECK: vector.transfer_read
// CHECK: scf.for
func.func @only_read(%m: memref<16xf32>, %n: index, %at: index, %p: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %v = vector.transfer_read %m[%at], %p {in_bounds = [true]} : memref<16xf32>, vector<4xf32>
    %w = "test.update"(%v) : (vector<4xf32>) -> vector<4xf32>
  }
  return
}

// CHECK-LABEL: @accumulator
// CHECK: %[[FIRST:.*]] = vector.transfer_read
// CHECK: %[[LAST:.*]] = scf.for {{.*}} iter_args(%{{.*}} = %[[FIRST]])
// CHECK: scf.yield
// CHECK: vector.transfer_write %[[LAST]]
func.func @accumulator(%m: memref<16xf32>, %n: index, %at: index, %p: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %v = vector.transfer_read %m[%at], %p {in_bounds = [true]} : memref<16xf32>, vector<4xf32>
    %w = "test.update"(%v) : (vector<4xf32>) -> vector<4xf32>
    vector.transfer_write %w, %m[%at] {in_bounds = [true]} : vector<4xf32>, memref<16xf32>
  }
  return
}

// CHECK-LABEL: @neighbour
// CHECK: vector.transfer_read
// CHECK: scf.for
func.func @neighbour(%m: memref<16xf32>, %n: index, %at: index, %p: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %next = affine.apply affine_map<(i) -> (i + 4)>(%at)
  scf.for %i = %c0 to %n step %c1 {
    %v = vector.transfer_read %m[%at], %p {in_bounds = [true]} : memref<16xf32>, vector<4xf32>
    %w = "test.update"(%v) : (vector<4xf32>) -> vector<4xf32>
    vector.transfer_write %w, %m[%at] {in_bounds = [true]} : vector<4xf32>, memref<16xf32>
    vector.transfer_write %w, %m[%next] {in_bounds = [true]} : vector<4xf32>, memref<16xf32>
  }
  return
}

// CHECK-LABEL: @overlap
// CHECK: scf.for
// CHECK: vector.transfer_read
func.func @overlap(%m: memref<16xf32>, %n: index, %at: index, %p: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %next = affine.apply affine_map<(i) -> (i + 3)>(%at)
  scf.for %i = %c0 to %n step %c1 {
    %v = vector.transfer_read %m[%at], %p {in_bounds = [true]} : memref<16xf32>, vector<4xf32>
    %w = "test.update"(%v) : (vector<4xf32>) -> vector<4xf32>
    vector.transfer_write %w, %m[%at] {in_bounds = [true]} : vector<4xf32>, memref<16xf32>
    vector.transfer_write %w, %m[%next] {in_bounds = [true]} : vector<4xf32>, memref<16xf32>
  }
  return
}

// CHECK-LABEL: @written_through_a_view
// CHECK: scf.for
// CHECK: vector.transfer_read
func.func @written_through_a_view(%m: memref<16xf32>, %n: index, %at: index, %p: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %view = memref.assume_alignment %m, 4 : memref<16xf32>
  scf.for %i = %c0 to %n step %c1 {
    %v = vector.transfer_read %m[%at], %p {in_bounds = [true]} : memref<16xf32>, vector<4xf32>
    %w = "test.update"(%v) : (vector<4xf32>) -> vector<4xf32>
    vector.transfer_write %w, %view[%at] {in_bounds = [true]} : vector<4xf32>, memref<16xf32>
  }
  return
}

// CHECK-LABEL: @unknown_user
// CHECK: scf.for
// CHECK: vector.transfer_read
func.func @unknown_user(%m: memref<16xf32>, %n: index, %at: index, %p: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %v = vector.transfer_read %m[%at], %p {in_bounds = [true]} : memref<16xf32>, vector<4xf32>
    %w = "test.update"(%v) : (vector<4xf32>) -> vector<4xf32>
    vector.transfer_write %w, %m[%at] {in_bounds = [true]} : vector<4xf32>, memref<16xf32>
    "test.peek"(%m) : (memref<16xf32>) -> ()
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %1 = transform.structured.hoist_redundant_vector_transfers %f : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @may_not_run
// CHECK: scf.for
// CHECK: vector.transfer_read
func.func @may_not_run(%m: memref<16xf32>, %n: index, %at: index, %p: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %v = vector.transfer_read %m[%at], %p {in_bounds = [true]} : memref<16xf32>, vector<4xf32>
    %w = "test.update"(%v) : (vector<4xf32>) -> vector<4xf32>
  }
  return
}

// CHECK-LABEL: @runs
// CHECK: vector.transfer_read
// CHECK: scf.for
func.func @runs(%m: memref<16xf32>, %n: index, %at: index, %p: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %end = affine.max affine_map<(n) -> (n, 1)>(%n)
  scf.for %i = %c0 to %end step %c1 {
    %v = vector.transfer_read %m[%at], %p {in_bounds = [true]} : memref<16xf32>, vector<4xf32>
    %w = "test.update"(%v) : (vector<4xf32>) -> vector<4xf32>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %1 = transform.structured.hoist_redundant_vector_transfers %f {verify_non_zero_trip} : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @one_row_is_carried
// CHECK: vector.extract
// CHECK: scf.for {{.*}} -> (vector<4xf32>)
// CHECK: scf.yield
// CHECK: vector.broadcast
func.func @one_row_is_carried(%v: vector<2x4xf32>, %n: index) -> vector<2x4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %c1 step %c1 iter_args(%rows = %v) -> vector<2x4xf32> {
    %row = vector.extract %rows[0] : vector<4xf32> from vector<2x4xf32>
    %new = "test.update"(%row) : (vector<4xf32>) -> vector<4xf32>
    %all = vector.broadcast %new : vector<4xf32> to vector<2x4xf32>
    scf.yield %all : vector<2x4xf32>
  }
  return %r : vector<2x4xf32>
}

// With no trip, the rows of the result may differ.
// CHECK-LABEL: @all_rows_are_carried
// CHECK: scf.for {{.*}} -> (vector<2x4xf32>)
func.func @all_rows_are_carried(%v: vector<2x4xf32>, %n: index) -> vector<2x4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%rows = %v) -> vector<2x4xf32> {
    %row = vector.extract %rows[0] : vector<4xf32> from vector<2x4xf32>
    %new = "test.update"(%row) : (vector<4xf32>) -> vector<4xf32>
    %all = vector.broadcast %new : vector<4xf32> to vector<2x4xf32>
    scf.yield %all : vector<2x4xf32>
  }
  return %r : vector<2x4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %1 = transform.structured.hoist_redundant_vector_broadcasts %f : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
