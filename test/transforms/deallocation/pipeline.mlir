// RUN: pyopt %s -buffer-deallocation-pipeline -o %t
// RUN: FileCheck %s < %t
// RUN: pyopt %s -buffer-deallocation-pipeline --match-upstream | FileCheck %s --check-prefix=UPSTREAM

// There is no free but those that are listed below.
// RUN: grep -c memref.dealloc %t | grep -x 4

// CHECK-LABEL: @at_the_end_of_the_block
// CHECK: arith.addi
// CHECK-NEXT: memref.dealloc %alloc
func.func @at_the_end_of_the_block(%i: index) -> i8 {
  %m = memref.alloc() : memref<2x2xi8>
  %flat = memref.collapse_shape %m [[0, 1]] : memref<2x2xi8> into memref<4xi8>
  %x = memref.load %flat[%i] : memref<4xi8>
  %y = arith.addi %x, %x : i8
  return %y : i8
}

// CHECK-LABEL: @owned_on_one_path
// CHECK: memref.load
// CHECK: scf.if %arg0 {
// CHECK-NEXT: memref.dealloc
func.func @owned_on_one_path(%c: i1, %given: memref<i8>) -> i8 {
  %m = scf.if %c -> memref<i8> {
    %new = memref.alloc() : memref<i8>
    scf.yield %new : memref<i8>
  } else {
    scf.yield %given : memref<i8>
  }
  %x = memref.load %m[] : memref<i8>
  return %x : i8
}

// CHECK-LABEL: @argument_is_cloned
// CHECK: memref.copy %arg0, %[[CLONE:.*]] : memref<4xi8
// CHECK-NEXT: return %[[CLONE]]
// UPSTREAM: bufferization.clone %arg0
func.func @argument_is_cloned(%m: memref<4xi8, strided<[2], offset: 3>>) -> memref<4xi8, strided<[2], offset: 3>> {
  return %m : memref<4xi8, strided<[2], offset: 3>>
}

// CHECK-LABEL: @returned_twice
// CHECK: memref.copy %alloc, %[[CLONE:[^ ]*]] :
// CHECK-NEXT: return %alloc, %[[CLONE]]
// UPSTREAM: return %alloc, %alloc :
func.func @returned_twice() -> (memref<i8>, memref<i8>) {
  %m = memref.alloc() : memref<i8>
  return %m, %m : memref<i8>, memref<i8>
}

func.func private @use(memref<?xi8>)

// CHECK-LABEL: @freed_or_kept_by_hand
// CHECK: memref.dealloc
func.func @freed_or_kept_by_hand(%shelf: memref<memref<2xi8>>, %n: index) {
  %freed = memref.alloc(%n) : memref<?xi8>
  call @use(%freed) : (memref<?xi8>) -> ()
  memref.dealloc %freed : memref<?xi8>
  %kept = memref.alloc() : memref<2xi8>
  memref.store %kept, %shelf[] : memref<memref<2xi8>>
  %marked = memref.alloc(%n) {bufferization.manual_deallocation} : memref<?xi8>
  call @use(%marked) : (memref<?xi8>) -> ()
  %stack = memref.alloca(%n) : memref<?xi8>
  call @use(%stack) : (memref<?xi8>) -> ()
  return
}

// CHECK-LABEL: @address_is_returned
func.func @address_is_returned() -> index {
  %m = memref.alloc() : memref<2xi8>
  %address = memref.extract_aligned_pointer_as_index %m : memref<2xi8> -> index
  return %address : index
}

// CHECK-LABEL: @address_stays_in_the_block
// CHECK: memref.dealloc
func.func @address_stays_in_the_block(%other: index) -> i1 {
  %m = memref.alloc() : memref<2xi8>
  %address = memref.extract_aligned_pointer_as_index %m : memref<2xi8> -> index
  %same = arith.cmpi eq, %address, %other : index
  return %same : i1
}

// A view of bytes has another address than its allocation, so comparing addresses would free it too soon.
// CHECK-LABEL: @shifted_view
func.func @shifted_view(%c: i1, %given: memref<i32>, %at: index) -> i32 {
  %m = scf.execute_region -> memref<i32> {
    %bytes = memref.alloc() : memref<8xi8>
    %word = memref.view %bytes[%at][] : memref<8xi8> to memref<i32>
    %either = arith.select %c, %word, %given : memref<i32>
    scf.yield %either : memref<i32>
  }
  %x = memref.load %m[] : memref<i32>
  return %x : i32
}
