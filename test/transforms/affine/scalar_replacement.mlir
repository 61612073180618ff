// RUN: pyopt %s -affine-scalrep --check-passes | FileCheck %s

// CHECK-LABEL: @forwarded
// CHECK-NEXT:    return %arg0
func.func @forwarded(%x: i32, %y: i32) -> i32 {
  %m = memref.alloc() : memref<4xi32>
  affine.store %x, %m[1] : memref<4xi32>
  affine.store %y, %m[2] : memref<4xi32>
  %z = affine.load %m[1] : memref<4xi32>
  memref.dealloc %m : memref<4xi32>
  return %z : i32
}

// CHECK-LABEL: @past_other_elements
// CHECK:         %[[X:.*]] = affine.load
// CHECK-NOT:     affine.load
// CHECK:         return %[[X]], %[[X]]
func.func @past_other_elements(%m: memref<4xi32>, %y: i32) -> (i32, i32) {
  %a = affine.load %m[0] : memref<4xi32>
  affine.for %i = 1 to 4 {
    affine.store %y, %m[%i] : memref<4xi32>
  }
  %b = affine.load %m[0] : memref<4xi32>
  return %a, %b : i32, i32
}

// CHECK-LABEL: @overwritten
// CHECK-NEXT:    affine.store %arg2, %arg0[0]
// CHECK-NEXT:    affine.store %arg1, %arg0[1]
// CHECK-NEXT:    memref.load
// CHECK-NEXT:    affine.store %arg2, %arg0[1]
func.func @overwritten(%m: memref<4xi32>, %x: i32, %y: i32, %at: index) -> i32 {
  affine.store %x, %m[0] : memref<4xi32>
  affine.store %y, %m[0] : memref<4xi32>
  affine.store %x, %m[1] : memref<4xi32>
  %z = memref.load %m[%at] : memref<4xi32>
  affine.store %y, %m[1] : memref<4xi32>
  return %z : i32
}

// CHECK-LABEL: @clobbered
// CHECK-COUNT-3: affine.load
func.func @clobbered(%m: memref<1xi32>, %x: i32, %n: index) -> (i32, i32) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  affine.store %x, %m[0] : memref<1xi32>
  scf.for %i = %zero to %n step %one {
    %old = affine.load %m[0] : memref<1xi32>
    %new = arith.addi %old, %x : i32
    affine.store %new, %m[0] : memref<1xi32>
  }
  %a = affine.load %m[0] : memref<1xi32>
  %view = memref.cast %m : memref<1xi32> to memref<?xi32>
  affine.store %x, %view[0] : memref<?xi32>
  %b = affine.load %m[0] : memref<1xi32>
  return %a, %b : i32, i32
}

// CHECK-LABEL: @blocks
// CHECK:         %[[B:.*]] = affine.load %arg0[1]
// CHECK-NEXT:    return %arg1, %[[B]]
func.func @blocks(%m: memref<2xi32>, %x: i32, %y: i32, %c: i1) -> (i32, i32) {
  affine.store %x, %m[0] : memref<2xi32>
  affine.store %x, %m[1] : memref<2xi32>
  cf.cond_br %c, ^change, ^join
^change:
  affine.store %y, %m[1] : memref<2xi32>
  cf.br ^join
^join:
  %a = affine.load %m[0] : memref<2xi32>
  %b = affine.load %m[1] : memref<2xi32>
  return %a, %b : i32, i32
}
