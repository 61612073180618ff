// RUN: pyopt %s -buffer-deallocation-simplification | FileCheck %s

// CHECK-LABEL: @distinct_allocations(
// CHECK: bufferization.dealloc (%alloc : memref<i8>) if (%arg0)
// CHECK-NEXT: bufferization.dealloc (%alloc_0 : memref<i8>) if (%arg0)
// CHECK-NEXT: return %false
func.func @distinct_allocations(%c: i1, %given: memref<i8>) -> i1 {
  %a = memref.alloc() : memref<i8>
  %b = memref.alloc() : memref<i8>
  memref.copy %a, %b : memref<i8> to memref<i8>
  %owns = bufferization.dealloc (%a, %b : memref<i8>, memref<i8>) if (%c, %c) retain (%given : memref<i8>)
  return %owns : i1
}

// CHECK-LABEL: @retained_view(
// CHECK-NEXT: return %arg0
func.func @retained_view(%c: i1, %m: memref<2xi8>) -> i1 {
  %view = memref.cast %m : memref<2xi8> to memref<?xi8>
  %owns = bufferization.dealloc (%m : memref<2xi8>) if (%c) retain (%view : memref<?xi8>)
  return %owns : i1
}

// CHECK-LABEL: @surely_owned(
// CHECK: bufferization.dealloc (%arg2 : memref<i8>) if (%arg0) retain (%arg1, %arg3 :
// CHECK-NEXT: return %true, %true
func.func @surely_owned(%c: i1, %a: memref<i8>, %b: memref<i8>, %d: memref<i8>) -> (i1, i1) {
  %true = arith.constant true
  %owns:2 = bufferization.dealloc (%a, %b, %d : memref<i8>, memref<i8>, memref<i8>) if (%true, %c, %true)
    retain (%a, %d : memref<i8>, memref<i8>)
  return %owns#0, %owns#1 : i1, i1
}

// CHECK-LABEL: @arguments_may_be_one(
// CHECK-NEXT: bufferization.dealloc (%arg1, %arg2 : {{.*}}) retain (%arg1, %arg3 :
func.func @arguments_may_be_one(%c: i1, %a: memref<i8>, %b: memref<i8>, %d: memref<i8>) -> (i1, i1) {
  %owns:2 = bufferization.dealloc (%a, %b : memref<i8>, memref<i8>) if (%c, %c) retain (%a, %d : memref<i8>, memref<i8>)
  return %owns#0, %owns#1 : i1, i1
}

// Views that do not overlap may still share an allocation.
// CHECK-LABEL: @distinct_objects(
// CHECK: bufferization.dealloc ({{.*}}) if (%arg0, %arg0)
func.func @distinct_objects(%c: i1, %a: memref<i8>, %b: memref<i8>) {
  %x, %y = memref.distinct_objects %a, %b : memref<i8>, memref<i8>
  bufferization.dealloc (%x, %y : memref<i8>, memref<i8>) if (%c, %c)
  return
}
