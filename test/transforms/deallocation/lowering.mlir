// RUN: pyopt %s -bufferization-lower-deallocations | FileCheck %s --check-prefixes=CHECK,MODULE
// RUN: pyopt %s -pass-pipeline='builtin.module(func.func(bufferization-lower-deallocations))' \
// RUN:   | FileCheck %s --check-prefixes=CHECK,FUNCTION

// CHECK-LABEL: @one(
// CHECK-NEXT: scf.if %arg0 {
// CHECK-NEXT: memref.dealloc %arg1
func.func @one(%c: i1, %m: memref<i8>) {
  bufferization.dealloc (%m : memref<i8>) if (%c)
  return
}

// CHECK-LABEL: @against_a_shifted_view(
// CHECK: %[[A:.*]] = memref.extract_aligned_pointer_as_index %arg1
// CHECK-NEXT: %[[B:.*]] = memref.extract_aligned_pointer_as_index %arg2
// CHECK-NEXT: arith.cmpi ne, %[[A]], %[[B]]
func.func @against_a_shifted_view(%c: i1, %m: memref<8xi8>, %other: memref<8xi8>, %at: index) -> i1 {
  %word = memref.view %other[%at][] : memref<8xi8> to memref<i32>
  %owns = bufferization.dealloc (%m : memref<8xi8>) if (%c) retain (%word : memref<i32>)
  return %owns : i1
}

// CHECK-LABEL: @several(
// MODULE: call @dealloc_helper(
// FUNCTION-NOT: call
// CHECK: memref.dealloc %arg1
// CHECK: memref.dealloc %arg2
// MODULE: func.func private @dealloc_helper(
func.func @several(%c: i1, %a: memref<i8>, %b: memref<i8>) {
  bufferization.dealloc (%a, %b : memref<i8>, memref<i8>) if (%c, %c)
  return
}
