// RUN: pyopt %s -transform-interpreter --check-passes --split-input-file --verify-diagnostics | FileCheck %s

!op = !transform.any_op

// CHECK-LABEL: @jam
// CHECK:         scf.for
// CHECK-NEXT:      scf.for
// CHECK-COUNT-2:     memref.store
// CHECK-LABEL: @coalesce
// CHECK:         scf.for
// CHECK-NEXT:      affine.delinearize_index %{{.*}} into (4, 4)
// CHECK-LABEL: @once
// CHECK-NOT:     scf.for
// CHECK:         return
func.func @jam(%m: memref<4x4xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %c4 step %c1 {
    scf.for %j = %c0 to %c4 step %c1 {
      memref.store %i, %m[%j, %i] : memref<4x4xindex>
    }
  } {jam}
  return
}

func.func @coalesce(%m: memref<4x4xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %c4 step %c1 {
    scf.for %j = %c0 to %c4 step %c1 {
      memref.store %i, %m[%j, %i] : memref<4x4xindex>
    }
  } {coalesce}
  return
}

func.func @once() {
  scf.forall (%i) = (3) to (4) step (2) {
    vector.print %i : index
  } {once}
  return
}

// CHECK-LABEL: @forms
// CHECK-COUNT-2: scf.for %
// CHECK-LABEL: func.func @part(%arg0: index, %arg1: index) -> index
// CHECK-NEXT:    arith.constant
// CHECK-LABEL: @outlined
// CHECK:         func.call @part(%c1, %arg0)
func.func @forms(%m: memref<2x2xindex>) {
  scf.forall (%i, %j) in (2, 2) {
    memref.store %i, %m[%i, %j] : memref<2x2xindex>
  } {forms}
  return
}

func.func @outlined(%x: index) -> index {
  %c1 = arith.constant 1 : index
  %r = affine.for %i = 0 to 3 iter_args(%old = %x) -> index {
    %new = arith.xori %old, %c1 : index
    affine.yield %new : index
  } {outlined}
  return %r : index
}

// CHECK-LABEL: @hoisted
// CHECK:         tensor.extract_slice
// CHECK-NEXT:    affine.for
func.func @hoisted(%t: tensor<4xi32>) -> tensor<4xi32> {
  %r = affine.for %i = 0 to 3 iter_args(%a = %t) -> tensor<4xi32> {
    %x = tensor.extract_slice %a[0] [2] [1] : tensor<4xi32> to tensor<2xi32>
    %y = arith.addi %x, %x : tensor<2xi32>
    %b = tensor.insert_slice %y into %a[0] [2] [1] : tensor<2xi32> into tensor<4xi32>
    affine.yield %b : tensor<4xi32>
  } {hoisted}
  return %r : tensor<4xi32>
}

// CHECK-LABEL: @promises
// CHECK-NOT:     scf.if
// CHECK-NOT:     affine.min
// CHECK:         return
func.func @promises(%byte: i8) -> (index, index) {
  %true = arith.constant true
  %x = arith.index_castui %byte {small} : i8 to index
  %least = affine.min affine_map<()[s0] -> (s0, 300)>()[%x] {bounded}
  %r = scf.if %true -> index {
    %y = affine.min affine_map<()[s0] -> (s0, s0 + 1)>()[%x] {plain}
    scf.yield %y : index
  } else {
    scf.yield %x : index
  }
  return %least, %r : index, index
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %jam = transform.structured.match attributes {jam} in %root : (!op) -> !op
    transform.loop.unroll_and_jam %jam {factor = 2} : !op
    %nest = transform.structured.match attributes {coalesce} in %root : (!op) -> !op
    %one = transform.loop.coalesce %nest : (!op) -> !op
    %once = transform.structured.match attributes {once} in %root : (!op) -> !op
    transform.loop.promote_if_one_iteration %once : !op
    %forall = transform.structured.match attributes {forms} in %root : (!op) -> !op
    %parallel = transform.loop.forall_to_parallel %forall : (!op) -> !op
    %for = transform.loop.parallel_for_to_nested_fors %parallel : (!op) -> !op
    %loop = transform.structured.match attributes {outlined} in %root : (!op) -> !op
    %function, %call = transform.loop.outline %loop {func_name = "part"} : (!op) -> (!op, !op)
    %carrier = transform.structured.match attributes {hoisted} in %root : (!op) -> !op
    transform.loop.hoist_loop_invariant_subsets %carrier : !op
    %small = transform.structured.match attributes {small} in %root : (!op) -> !op
    %bounded = transform.structured.match attributes {bounded} in %root : (!op) -> !op
    transform.affine.simplify_bounded_affine_ops %bounded with [%small : !op] within [0] and [255] : !op
    %plain = transform.structured.match attributes {plain} in %root : (!op) -> !op
    transform.affine.simplify_min_max_affine_ops %plain : !op
    %if = transform.structured.match ops{["scf.if"]} in %root : (!op) -> !op
    transform.scf.take_assumed_branch %if : (!op) -> ()
    transform.yield
  }
}

// -----

!op = !transform.any_op

// CHECK-LABEL: @constant_trips
// CHECK-COUNT-2: vector.transfer_read
// CHECK:         scf.for
// CHECK-NEXT:      arith.constant
// CHECK:           vector.transfer_read
// CHECK-NEXT:      arith.addi
// CHECK-LABEL: @any_trips
// CHECK:         scf.if
// CHECK-COUNT-2:   scf.for
func.func @constant_trips(%m: memref<8x2xi32>, %first: vector<2xi32>, %pad: i32) -> vector<2xi32> {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  %r = scf.for %i = %c0 to %c8 step %c3 iter_args(%old = %first) -> vector<2xi32> {
    %x = vector.transfer_read %m[%i, %c0], %pad : memref<8x2xi32>, vector<2xi32>
    %new = arith.addi %old, %x : vector<2xi32>
    scf.yield %new : vector<2xi32>
  }
  return %r : vector<2xi32>
}

func.func @any_trips(%m: memref<8x2xi32>, %small: i4, %pad: i32) {
  %n = arith.index_cast %small : i4 to index
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %x = vector.transfer_read %m[%i, %c0], %pad : memref<8x2xi32>, vector<2xi32>
    %y = arith.muli %x, %x : vector<2xi32>
    vector.transfer_write %y, %m[%i, %c0] : vector<2xi32>, memref<8x2xi32>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %loops = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !transform.op<"scf.for">
    %kernels = transform.loop.pipeline %loops {read_latency = 2} : (!transform.op<"scf.for">) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op

func.func @next_row(%m: memref<8x2xi32>, %pad: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  // expected-note @below {{when applied to this op}}
  scf.for %i = %c0 to %c7 step %c1 {
    // expected-note @below {{the read that must come later}}
    %x = vector.transfer_read %m[%i, %c0], %pad {in_bounds = [true]} : memref<8x2xi32>, vector<2xi32>
    %next = arith.addi %i, %c1 : index
    // expected-note @below {{the write that comes first}}
    vector.transfer_write %x, %m[%next, %c0] {in_bounds = [true]} : vector<2xi32>, memref<8x2xi32>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %loop = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !transform.op<"scf.for">
    // expected-error @below {{failed to pipeline: a read depends on a write at distance (1)}}
    %kernel = transform.loop.pipeline %loop : (!transform.op<"scf.for">) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op

// CHECK-LABEL: @siblings
// CHECK:         scf.for
// CHECK-NEXT:      memref.store
// CHECK-NEXT:      memref.load
// CHECK:         scf.for
func.func @siblings(%m: memref<5xindex>) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %c4 step %c1 {
    memref.store %i, %m[%i] : memref<5xindex>
  }
  %sum = scf.for %i = %c0 to %c4 step %c1 iter_args(%old = %c0) -> index {
    %x = memref.load %m[%i] : memref<5xindex>
    %new = arith.addi %old, %x : index
    scf.yield %new : index
  }
  // This one needs what a later trip stores.
  scf.for %i = %c0 to %c4 step %c1 {
    %next = arith.addi %i, %c1 : index
    %x = memref.load %m[%next] : memref<5xindex>
    vector.print %x : index
  }
  return %sum : index
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    transform.sequence %root : !op failures(suppress) {
    ^bb0(%all: !op):
      %loops = transform.structured.match ops{["scf.for"]} in %all : (!op) -> !op
      %each:3 = transform.split_handle %loops : (!op) -> (!op, !op, !op)
      %two = transform.loop.fuse_sibling %each#0 into %each#1 : (!op, !op) -> !op
      %three = transform.loop.fuse_sibling %each#2 into %two : (!op, !op) -> !op
    }
    transform.yield
  }
}
