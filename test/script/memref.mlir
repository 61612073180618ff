// RUN: pyopt %s -split-input-file -transform-interpreter -verify-diagnostics | FileCheck %s

func.func private @work()

// CHECK-LABEL: @forwarded_into_a_loop(
// CHECK-NOT: memref.alloc
// CHECK: vector.print %arg0
func.func @forwarded_into_a_loop(%v: vector<2xi8>, %i: index, %pad: i8) {
  %m = memref.alloc() : memref<8xi8>
  vector.transfer_write %v, %m[%i] {in_bounds = [true]} : vector<2xi8>, memref<8xi8>
  scf.for %j = %i to %i step %i {
    func.call @work() : () -> ()
    %r = vector.transfer_read %m[%i], %pad {in_bounds = [true]} : memref<8xi8>, vector<2xi8>
    vector.print %r : vector<2xi8>
  }
  memref.dealloc %m : memref<8xi8>
  return
}

// CHECK-LABEL: @changed_by_an_earlier_trip(
// CHECK: vector.transfer_write
// CHECK: vector.transfer_read
func.func @changed_by_an_earlier_trip(%m: memref<8xi8>, %v: vector<2xi8>, %i: index, %pad: i8) {
  vector.transfer_write %v, %m[%i] {in_bounds = [true]} : vector<2xi8>, memref<8xi8>
  scf.for %j = %i to %i step %i {
    %r = vector.transfer_read %m[%i], %pad {in_bounds = [true]} : memref<8xi8>, vector<2xi8>
    vector.print %r : vector<2xi8>
    memref.store %pad, %m[%j] : memref<8xi8>
  }
  return
}

// CHECK-LABEL: @overwritten(
// CHECK-NEXT: vector.transfer_write %arg2
// CHECK-NEXT: call @work
// CHECK-NEXT: vector.transfer_write %arg1
// CHECK-NEXT: vector.transfer_write %arg2, %arg0[%arg3], %arg4
func.func @overwritten(%m: memref<8xi8>, %a: vector<2xi8>, %b: vector<2xi8>, %i: index, %mask: vector<2xi1>) {
  vector.transfer_write %a, %m[%i] : vector<2xi8>, memref<8xi8>
  vector.transfer_write %b, %m[%i] : vector<2xi8>, memref<8xi8>
  call @work() : () -> ()
  vector.transfer_write %a, %m[%i] : vector<2xi8>, memref<8xi8>
  vector.transfer_write %b, %m[%i], %mask : vector<2xi8>, memref<8xi8>
  return
}

// CHECK-LABEL: @kept_in_a_table(
// CHECK-NEXT: memref.alloc
// CHECK-NEXT: memref.store
func.func @kept_in_a_table(%table: memref<memref<i8>>) {
  %m = memref.alloc() : memref<i8>
  memref.store %m, %table[] : memref<memref<i8>>
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %ops = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.memref.erase_dead_alloc_and_stores %ops : (!transform.any_op) -> ()
    transform.yield
  }
}

// -----

func.func private @use(memref<2xi32>, memref<4xi32>, memref<i32>)

// CHECK-LABEL: @to_the_stack(
// CHECK-NEXT: memref.alloca() : memref<2xi32>
// CHECK-NEXT: memref.alloc() : memref<4xi32>
// CHECK-NEXT: memref.alloc() : memref<i32>
// CHECK-NEXT: call
// CHECK-NEXT: memref.dealloc {{.*}} : memref<4xi32>
// CHECK-NEXT: return
func.func @to_the_stack() {
  %small = memref.alloc() : memref<2xi32>
  %large = memref.alloc() : memref<4xi32>
  %unfreed = memref.alloc() : memref<i32>
  call @use(%small, %large, %unfreed) : (memref<2xi32>, memref<4xi32>, memref<i32>) -> ()
  memref.dealloc %small : memref<2xi32>
  memref.dealloc %large : memref<4xi32>
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %ops = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %ops {
      transform.apply_patterns.memref.alloc_to_alloca size_limit(16)
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @addresses(
// CHECK: %[[VIEW:.*]] = memref.subview %arg0[%arg2, 0] [1, 1] [1, 1]
// CHECK-NEXT: memref.load %[[VIEW]][%c0, %c0]
// CHECK-NEXT: memref.store %{{.*}}, %arg1[%arg2]
// CHECK-NEXT: memref.store %{{.*}}, %arg0[%c0, %c0]
!tiled = memref<4xi8, affine_map<(i) -> (i floordiv 2, i mod 2)>>
func.func @addresses(%m: memref<4x4xi8>, %tiled: !tiled, %i: index) {
  %c0 = arith.constant 0 : index
  %x = memref.load %m[%i, %c0] : memref<4x4xi8>
  memref.store %x, %tiled[%i] : !tiled
  memref.store %x, %m[%c0, %c0] : memref<4x4xi8>
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %ops = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %ops {
      transform.apply_patterns.memref.extract_address_computations
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @sets_of_passes(
// CHECK-NOT: memref.subview
// CHECK-NOT: memref.reshape
// CHECK: memref.dim %arg0
func.func @sets_of_passes(%m: memref<?xi8>, %shape: memref<1xindex>, %i: index) -> (memref<?xi8>, index) {
  %c0 = arith.constant 0 : index
  %part = memref.subview %m[0] [%i] [1] : memref<?xi8> to memref<?xi8, strided<[1]>>
  %reshaped = memref.reshape %m(%shape) : (memref<?xi8>, memref<1xindex>) -> memref<?xi8>
  %x = memref.load %part[%i] : memref<?xi8, strided<[1]>>
  memref.store %x, %reshaped[%i] : memref<?xi8>
  %aligned = memref.assume_alignment %m, 8 : memref<?xi8>
  %size = memref.dim %aligned, %c0 : memref<?xi8>
  return %reshaped, %size : memref<?xi8>, index
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %ops = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %ops {
      transform.apply_patterns.memref.expand_ops
      transform.apply_patterns.memref.expand_strided_metadata
      transform.apply_patterns.memref.fold_memref_alias_ops
      transform.apply_patterns.memref.resolve_ranked_shaped_type_result_dims
    } : !transform.any_op
    transform.yield
  }
}

// -----

func.func @open_size(%n: index) {
  // expected-note @below {{when applied to this op}}
  %m = memref.alloca(%n) : memref<?xi8>
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %ops = transform.structured.match ops{["memref.alloca"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{expected an alloca of a static shape}}
    %access, %memory = transform.memref.alloca_to_global %ops
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @read_before_it_is_overwritten(%from: memref<i8>) {
  // expected-note @below {{when applied to this op}}
  %m = memref.alloc() : memref<i8>
  affine.for %i = 0 to 4 {
    %x = memref.load %m[] : memref<i8>
    memref.copy %from, %m : memref<i8> to memref<i8>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %ops = transform.structured.match ops{["memref.alloc"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{no copy overwrites it before all other uses}}
    %new = transform.memref.multibuffer %ops {factor = 3} : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func private @use(memref<i8>)

func.func @type_is_fixed() {
  // expected-note @below {{when applied to this op}}
  %m = memref.alloc() : memref<i8>
  affine.for %i = 0 to 4 {
    // expected-note @below {{because of this op}}
    func.call @use(%m) : (memref<i8>) -> ()
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %ops = transform.structured.match ops{["memref.alloc"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{needs it to keep its type}}
    %new = transform.memref.multibuffer %ops {factor = 3, skip_analysis} : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
