// RUN: pyopt %s -affine-super-vectorize=virtual-vector-size=4 --check-passes | FileCheck %s
// RUN: pyopt %s -affine-super-vectorize=virtual-vector-size=2,4 --check-passes | FileCheck %s --check-prefix=PLANE
// RUN: pyopt %s '-affine-super-vectorize=virtual-vector-size=4 vectorize-reductions' --check-passes | FileCheck %s --check-prefix=REDUCE
// RUN: pyopt %s '-affine-super-vectorize=virtual-vector-size=4 test-fastest-varying=1' --check-passes | FileCheck %s --check-prefix=ROWS
// RUN: pyopt %s -affine-super-vectorize 2>&1 | FileCheck %s --check-prefix=NONE

// NONE: warning: -affine-super-vectorize does nothing without 1 to 3 sizes
// NONE-NOT: vector.transfer

// CHECK-LABEL: @scale
// CHECK-NEXT:    vector.broadcast %arg2 : i32 to vector<4xi32>
// CHECK-NEXT:    affine.for %{{.*}} = 0 to 3 {
// CHECK-NEXT:      affine.for %{{.*}} = 0 to 6 step 4
// CHECK-NOT:         create_mask
// CHECK:             vector.transfer_write
// PLANE-LABEL: @scale
// PLANE:         arith.muli {{.*}} : vector<2x4xi32>
// ROWS-LABEL: @scale
// ROWS:         affine.for %{{.*}} = 0 to 3 step 4
func.func @scale(%a: memref<3x6xi32>, %b: memref<3x6xi32>, %k: i32) {
  affine.for %i = 0 to 3 {
    affine.for %j = 0 to 6 {
      %x = affine.load %a[%i, %j] : memref<3x6xi32>
      %y = arith.muli %x, %k : i32
      affine.store %y, %b[%i, %j] : memref<3x6xi32>
    }
  }
  return
}

// The loop ends before the memref does.
// CHECK-LABEL: @masked
// CHECK:         %[[MASK:.*]] = vector.create_mask
// CHECK:         vector.transfer_write {{.*}}, %[[MASK]]
func.func @masked(%m: memref<8xi32>, %x: i32) {
  affine.for %i = 0 to 5 {
    affine.store %x, %m[%i] : memref<8xi32>
  }
  return
}

// CHECK-LABEL: @sum
// CHECK-NOT:     vector
// CHECK:         return
// REDUCE-LABEL: @sum
// REDUCE:         arith.select
// REDUCE:         %[[SUM:.*]] = vector.reduction <add>
// REDUCE-NEXT:    arith.addi %[[SUM]], %arg1
func.func @sum(%m: memref<8xi32>, %first: i32) -> i32 {
  %r = affine.for %i = 0 to 7 iter_args(%old = %first) -> i32 {
    %x = affine.load %m[%i] : memref<8xi32>
    %new = arith.addi %old, %x : i32
    affine.yield %new : i32
  }
  return %r : i32
}

// CHECK-LABEL: @left_alone
// CHECK-NOT:     vector
func.func @left_alone(%a: memref<8xi32>, %b: memref<8xi32>, %k: i32) {
  affine.for %i = 0 to 4 {
    %x = affine.load %a[%i * 2] : memref<8xi32>
    affine.store %x, %b[%i] : memref<8xi32>
  }
  affine.for %i = 0 to 4 {
    %rest = memref.subview %b[%i] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1], offset: ?>>
    affine.store %k, %rest[%i] : memref<4xi32, strided<[1], offset: ?>>
  }
  affine.for %i = 0 to 8 step 2 {
    affine.store %k, %b[%i] : memref<8xi32>
  }
  affine.for %i = 1 to 5 {
    %x = affine.load %a[%i - 1] : memref<8xi32>
    affine.store %x, %a[%i] : memref<8xi32>
  }
  affine.for %i = 0 to 5 {
    %x = affine.load %a[%i] : memref<8xi32>
    %y = arith.divsi %k, %x : i32
    affine.store %y, %b[%i] : memref<8xi32>
  }
  return
}
