// RUN: pyopt %s -buffer-deallocation-pipeline -o %t
// RUN: FileCheck %s < %t

// There is no free but those that are listed below.
// RUN: grep -c memref.dealloc %t | grep -x 3

// CHECK-LABEL: @after_last_use_of_a_view
// CHECK: memref.load
// CHECK-NEXT: memref.dealloc %alloc
// CHECK-NEXT: arith.addi
func.func @after_last_use_of_a_view(%i: index) -> i8 {
  %m = memref.alloc() : memref<2x2xi8>
  %flat = memref.collapse_shape %m [[0, 1]] : memref<2x2xi8> into memref<4xi8>
  %x = memref.load %flat[%i] : memref<4xi8>
  %y = arith.addi %x, %x : i8
  return %y : i8
}

// CHECK-LABEL: @owned_on_one_path
// CHECK: %[[R:.*]]:2 = scf.if %arg0 -> (memref<i8>, i1)
// CHECK: memref.load
// CHECK-NEXT: scf.if %[[R]]#1 {
// CHECK-NEXT: memref.dealloc %[[R]]#0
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
// CHECK: %[[FLAT:.*]] = memref.alloc
// CHECK: %[[CLONE:.*]] = memref.reinterpret_cast %[[FLAT]] to offset: [3], sizes: [4], strides: [2]
// CHECK: memref.copy %arg0, %[[CLONE]]
// CHECK: return %[[CLONE]]
func.func @argument_is_cloned(%m: memref<4xi8, strided<[2], offset: 3>>) -> memref<4xi8, strided<[2], offset: 3>> {
  return %m : memref<4xi8, strided<[2], offset: 3>>
}

// CHECK-LABEL: @freed_or_kept_by_hand
// CHECK: memref.dealloc %cast
func.func @freed_or_kept_by_hand(%shelf: memref<memref<2xi8>>) {
  %freed = memref.alloc() : memref<2xi8>
  %any = memref.cast %freed : memref<2xi8> to memref<?xi8>
  memref.dealloc %any : memref<?xi8>
  %kept = memref.alloc() : memref<2xi8>
  memref.store %kept, %shelf[] : memref<memref<2xi8>>
  %marked = memref.alloc() {bufferization.manual_deallocation} : memref<2xi8>
  %stack = memref.alloca() : memref<2xi8>
  return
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
