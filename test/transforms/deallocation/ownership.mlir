// RUN: pyopt %s -allow-unregistered-dialect -ownership-based-buffer-deallocation -verify-diagnostics | FileCheck %s
// RUN: pyopt %s -allow-unregistered-dialect -ownership-based-buffer-deallocation=private-function-dynamic-ownership \
// RUN:   -verify-diagnostics | FileCheck %s --check-prefix=DYNAMIC

// CHECK-LABEL: @loop(
// CHECK: %[[R:.*]]:2 = scf.for {{.*}} iter_args(%[[OLD:.*]] = %arg1, %[[OWNS:.*]] = %false)
// CHECK: %[[BASE:.*]], %{{.*}} = memref.extract_strided_metadata %[[OLD]]
// CHECK: %[[FLAG:.*]] = bufferization.dealloc (%[[BASE]], {{.*}}) if (%[[OWNS]], %true{{.*}}) retain (%alloc :
// CHECK-NEXT: scf.yield %alloc, %[[FLAG]]
// CHECK: bufferization.dealloc ({{.*}}) if (%false, %[[R]]#1)
func.func @loop(%n: index, %first: memref<i8>) {
  %last = scf.for %i = %n to %n step %n iter_args(%old = %first) -> memref<i8> {
    %new = memref.alloc() : memref<i8>
    scf.yield %new : memref<i8>
  }
  return
}

// CHECK-LABEL: @one_dealloc_for_each_edge(
// CHECK: %[[THEN:.*]] = arith.andi %true, %arg0
// CHECK-NEXT: %[[FLAG:.*]] = bufferization.dealloc ({{.*}}) if (%[[THEN]]) retain (%alloc :
// CHECK-NEXT: %[[NOT:.*]] = arith.xori %true, %arg0
// CHECK-NEXT: %[[ELSE:.*]] = arith.andi %true, %[[NOT]]
// CHECK-NEXT: bufferization.dealloc ({{.*}}) if (%[[ELSE]])
// CHECK-NEXT: cf.cond_br %arg0, ^bb1(%alloc, %[[FLAG]] : memref<i8>, i1), ^bb2
func.func @one_dealloc_for_each_edge(%c: i1) {
  %m = memref.alloc() : memref<i8>
  cf.cond_br %c, ^keep(%m : memref<i8>), ^drop
^keep(%kept: memref<i8>):
  return
^drop:
  return
}

// CHECK-LABEL: @choice(%arg0: i1, %arg1: memref<i8>) -> memref<i8> {
// CHECK: %[[OWNS:.*]] = arith.select %arg0, %true, %false
// CHECK-NEXT: scf.if %[[OWNS]]
// CHECK: bufferization.clone
// DYNAMIC-LABEL: @choice(%arg0: i1, %arg1: memref<i8>) -> (memref<i8>, i1) {
// DYNAMIC-NOT: bufferization.clone
// DYNAMIC: return %{{.*}}, %{{.*}} : memref<i8>, i1
func.func private @choice(%c: i1, %given: memref<i8>) -> memref<i8> {
  %new = memref.alloc() : memref<i8>
  %either = arith.select %c, %new, %given : memref<i8>
  return %either : memref<i8>
}

// DYNAMIC-LABEL: @called_by_address() -> memref<i8> {
func.func private @called_by_address() -> memref<i8> {
  %new = memref.alloc() : memref<i8>
  return %new : memref<i8>
}

// CHECK-LABEL: @caller(
// CHECK: bufferization.dealloc ({{.*}}) if (%false, %true, %true)
// DYNAMIC: %[[R:.*]]:2 = call @choice
// DYNAMIC: bufferization.dealloc ({{.*}}) if (%false, %[[R]]#1, %true)
func.func @caller(%c: i1, %given: memref<i8>) {
  %a = call @choice(%c, %given) : (i1, memref<i8>) -> memref<i8>
  %f = constant @called_by_address : () -> memref<i8>
  %b = call_indirect %f() : () -> memref<i8>
  return
}

// The owner of a table does not own the buffers in it.
// CHECK-LABEL: @loaded(
// CHECK: bufferization.clone
func.func @loaded(%given: memref<i8>) -> memref<i8> {
  %table = memref.alloc() : memref<memref<i8>>
  memref.store %given, %table[] : memref<memref<i8>>
  %m = memref.load %table[] : memref<memref<i8>>
  return %m : memref<i8>
}

// CHECK-LABEL: @manual(
// CHECK: cf.assert
// CHECK-NEXT: memref.dealloc
// CHECK-NEXT: return
func.func @manual() {
  %m = memref.alloc() {bufferization.manual_deallocation} : memref<i8>
  memref.dealloc %m {bufferization.manual_deallocation} : memref<i8>
  return
}

// CHECK-LABEL: @unknown_region(
// CHECK: bufferization.dealloc ({{.*}}) retain (%alloc :
// CHECK-NEXT: "some.end"(%alloc)
func.func @unknown_region() {
  "some.region"() ({
    %m = memref.alloc() : memref<i8>
    // expected-warning @below {{a buffer may leak}}
    "some.end"(%m) : (memref<i8>) -> ()
  }) : () -> ()
  return
}
