// RUN: pyopt %s -affine-loop-invariant-code-motion --check-passes | FileCheck %s

// CHECK-LABEL: @hoisted
// CHECK-NEXT:    affine.load
// CHECK-NEXT:    arith.divsi
// CHECK-NEXT:    affine.store
// CHECK-NEXT:    affine.for
func.func @hoisted(%a: memref<4xi32>, %b: memref<4xi32>, %c: memref<4xi32>, %d: i32) {
  affine.for %i = 0 to 4 {
    %x = affine.load %a[0] : memref<4xi32>
    %y = arith.divsi %x, %d : i32
    affine.store %y, %b[0] : memref<4xi32>
    affine.store %y, %c[%i] : memref<4xi32>
  }
  return
}

// CHECK-LABEL: @may_not_run
// CHECK-NEXT:    arith.addi
// CHECK-NEXT:    affine.for
// CHECK-NEXT:      affine.store
func.func @may_not_run(%m: memref<4xi32>, %x: i32, %n: index) {
  affine.for %i = 0 to %n {
    %y = arith.addi %x, %x : i32
    affine.store %y, %m[0] : memref<4xi32>
  }
  return
}

// CHECK-LABEL: @written_through_a_view
// CHECK:         affine.for
// CHECK-NEXT:      affine.load
func.func @written_through_a_view(%m: memref<4xi32>) {
  %view = memref.cast %m : memref<4xi32> to memref<?xi32>
  affine.for %i = 0 to 4 {
    %x = affine.load %m[1] : memref<4xi32>
    %y = arith.addi %x, %x : i32
    affine.store %y, %view[%i] : memref<?xi32>
  }
  return
}

// CHECK-LABEL: @guarded
// CHECK:           cf.assert
// CHECK-NEXT:      affine.load
func.func @guarded(%m: memref<?xi32>, %out: memref<4xi32>, %has_one: i1) {
  affine.for %i = 0 to 4 {
    cf.assert %has_one, "it is empty"
    %x = affine.load %m[0] : memref<?xi32>
    affine.store %x, %out[%i] : memref<4xi32>
  }
  return
}
