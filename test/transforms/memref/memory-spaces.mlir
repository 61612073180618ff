// RUN: pyopt %s -bubble-down-memory-space-casts --check-passes | FileCheck %s

// CHECK-LABEL: @through_a_view(
// CHECK-NEXT: %[[VIEW:.*]] = memref.collapse_shape %arg0 {{.*}} into memref<8xi32, 3>
// CHECK-NEXT: %[[CAST:.*]] = memref.memory_space_cast %[[VIEW]]
// CHECK-NEXT: memref.store %arg1, %[[VIEW]]
// CHECK: vector.load %[[VIEW]]
// CHECK-NEXT: return %[[CAST]]
func.func @through_a_view(%m: memref<2x4xi32, 3>, %x: i32, %i: index) -> (memref<8xi32>, vector<2xi32>) {
  %plain = memref.memory_space_cast %m : memref<2x4xi32, 3> to memref<2x4xi32>
  %flat = memref.collapse_shape %plain [[0, 1]] : memref<2x4xi32> into memref<8xi32>
  memref.store %x, %flat[%i] : memref<8xi32>
  %v = vector.load %flat[%i] : memref<8xi32>, vector<2xi32>
  return %flat, %v : memref<8xi32>, vector<2xi32>
}

// CHECK-LABEL: @into_another_space(
// CHECK: memref.load %memspacecast
func.func @into_another_space(%m: memref<i32>) -> i32 {
  %shared = memref.memory_space_cast %m : memref<i32> to memref<i32, 3>
  %x = memref.load %shared[] : memref<i32, 3>
  return %x : i32
}

// CHECK-LABEL: @stored_itself(
// CHECK: memref.store %memspacecast, %arg1
func.func @stored_itself(%m: memref<i32, 3>, %shelf: memref<memref<i32>>) {
  %plain = memref.memory_space_cast %m : memref<i32, 3> to memref<i32>
  memref.store %plain, %shelf[] : memref<memref<i32>>
  return
}
