// RUN: pyopt %s -allow-unregistered-dialect -transform-interpreter | FileCheck %s

!m = memref<16xf32>
memref.global @data : !m
func.func private @anything()
func.func private @keep(!m)

// CHECK-LABEL: @other_argument
// CHECK: vector.transfer_read
// CHECK: scf.for
func.func @other_argument(%a: !m, %b: !m, %n: index, %c: i1, %p: f32) {
  scf.for %i = %n to %n step %n {
    %v = vector.transfer_read %a[%n], %p : !m, vector<4xf32>
    memref.store %p, %b[%i] : !m
    "test.use"(%v) : (vector<4xf32>) -> ()
  }
  return
}

// CHECK-LABEL: @through_select
// CHECK: scf.for
// CHECK: vector.transfer_read
func.func @through_select(%a: !m, %b: !m, %n: index, %c: i1, %p: f32) {
  %either = arith.select %c, %a, %b : !m
  scf.for %i = %n to %n step %n {
    %v = vector.transfer_read %a[%n], %p : !m, vector<4xf32>
    memref.store %p, %either[%i] : !m
    "test.use"(%v) : (vector<4xf32>) -> ()
  }
  return
}

// CHECK-LABEL: @global_twice
// CHECK: scf.for
// CHECK: vector.transfer_read
func.func @global_twice(%a: !m, %b: !m, %n: index, %c: i1, %p: f32) {
  %g = memref.get_global @data : !m
  %again = memref.get_global @data : !m
  scf.for %i = %n to %n step %n {
    %v = vector.transfer_read %g[%n], %p : !m, vector<4xf32>
    memref.store %p, %again[%i] : !m
    "test.use"(%v) : (vector<4xf32>) -> ()
  }
  return
}

// CHECK-LABEL: @argument_may_be_global
// CHECK: scf.for
// CHECK: vector.transfer_read
func.func @argument_may_be_global(%a: !m, %b: !m, %n: index, %c: i1, %p: f32) {
  %g = memref.get_global @data : !m
  scf.for %i = %n to %n step %n {
    %v = vector.transfer_read %a[%n], %p : !m, vector<4xf32>
    memref.store %p, %g[%i] : !m
    "test.use"(%v) : (vector<4xf32>) -> ()
  }
  return
}

// CHECK-LABEL: @call_reaches_global
// CHECK: scf.for
// CHECK: vector.transfer_read
func.func @call_reaches_global(%a: !m, %b: !m, %n: index, %c: i1, %p: f32) {
  %g = memref.get_global @data : !m
  scf.for %i = %n to %n step %n {
    %v = vector.transfer_read %g[%n], %p : !m, vector<4xf32>
    func.call @anything() : () -> ()
    "test.use"(%v) : (vector<4xf32>) -> ()
  }
  return
}

// CHECK-LABEL: @call_cannot_reach
// CHECK: vector.transfer_read
// CHECK: scf.for
func.func @call_cannot_reach(%a: !m, %b: !m, %n: index, %c: i1, %p: f32) {
  %own = memref.alloc() : !m
  scf.for %i = %n to %n step %n {
    %v = vector.transfer_read %own[%n], %p : !m, vector<4xf32>
    func.call @anything() : () -> ()
    "test.use"(%v) : (vector<4xf32>) -> ()
  }
  return
}

// CHECK-LABEL: @call_reaches_what_escaped
// CHECK: scf.for
// CHECK: vector.transfer_read
func.func @call_reaches_what_escaped(%a: !m, %b: !m, %n: index, %c: i1, %p: f32) {
  %own = memref.alloc() : !m
  call @keep(%own) : (!m) -> ()
  scf.for %i = %n to %n step %n {
    %v = vector.transfer_read %own[%n], %p : !m, vector<4xf32>
    func.call @anything() : () -> ()
    "test.use"(%v) : (vector<4xf32>) -> ()
  }
  return
}

// CHECK-LABEL: @printing
// CHECK: vector.transfer_read
// CHECK: scf.for
func.func @printing(%a: !m, %b: !m, %n: index, %c: i1, %p: f32) {
  scf.for %i = %n to %n step %n {
    %v = vector.transfer_read %a[%n], %p : !m, vector<4xf32>
    vector.print %p : f32
    "test.use"(%v) : (vector<4xf32>) -> ()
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
