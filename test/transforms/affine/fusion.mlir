// RUN: pyopt %s -affine-loop-fusion --check-passes --mlir-print-local-scope | FileCheck %s
// RUN: pyopt %s -affine-loop-fusion=maximal --check-passes | FileCheck %s --check-prefix=MAXIMAL
// RUN: pyopt %s -affine-loop-fusion=mode=producer | FileCheck %s --check-prefix=PRODUCER
// RUN: pyopt %s '-affine-loop-fusion=fast-mem-space=2 local-buf-threshold=1' | FileCheck %s --check-prefix=FAST

// CHECK-LABEL: @producer_and_consumer
// CHECK-NEXT:    %[[CELL:.*]] = memref.alloc() : memref<1x1xi32>
// CHECK-NEXT:    affine.for %[[I:.*]] = 0 to 6
// CHECK-NEXT:      affine.for %[[J:.*]] = 0 to 4
// CHECK-NEXT:        affine.load %arg0[%[[J]], %[[I]]]
// CHECK-NEXT:        affine.store %{{.*}}, %[[CELL]][0, 0]
// CHECK-NEXT:        affine.load %[[CELL]][0, 0]
// CHECK-NOT:     affine.for
// FAST-LABEL: @producer_and_consumer
// FAST-NEXT:    memref.alloc() : memref<1x1xi32, 2>
func.func @producer_and_consumer(%in: memref<4x6xi32>, %out: memref<6x4xi32>) {
  %tmp = memref.alloc() : memref<4x6xi32>
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 6 {
      %x = affine.load %in[%i, %j] : memref<4x6xi32>
      affine.store %x, %tmp[%i, %j] : memref<4x6xi32>
    }
  }
  affine.for %i = 0 to 6 {
    affine.for %j = 0 to 4 {
      %x = affine.load %tmp[%j, %i] : memref<4x6xi32>
      affine.store %x, %out[%i, %j] : memref<6x4xi32>
    }
  }
  return
}

// The producer's other elements are visible, so it stays.
// CHECK-LABEL: @part_of_an_argument
// CHECK:         affine.for %{{.*}} = 0 to 8
// CHECK:         affine.for %{{.*}} = 0 to 3
// CHECK-NEXT:      affine.store %arg2, %alloc[0]
func.func @part_of_an_argument(%all: memref<8xi32>, %out: memref<3xi32>, %x: i32) {
  affine.for %i = 0 to 8 {
    affine.store %x, %all[%i] : memref<8xi32>
  }
  affine.for %i = 0 to 3 {
    %y = affine.load %all[%i] : memref<8xi32>
    affine.store %y, %out[%i] : memref<3xi32>
  }
  return
}

// A slice of a producer that stays would update the elements a second time.
// CHECK-LABEL: @update_is_not_repeated
// CHECK-COUNT-1: arith.muli
// CHECK-NOT:     arith.muli
// CHECK:         return
func.func @update_is_not_repeated(%all: memref<8xi32>, %out: memref<3xi32>) {
  affine.for %i = 0 to 8 {
    %x = affine.load %all[%i] : memref<8xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %all[%i] : memref<8xi32>
  }
  affine.for %i = 0 to 3 {
    %y = affine.load %all[%i] : memref<8xi32>
    affine.store %y, %out[%i] : memref<3xi32>
  }
  return
}

// Each element is computed twice, which the cost model refuses.
// CHECK-LABEL: @overlapping_slices
// CHECK:         affine.for %{{.*}} = 0 to 9
// CHECK:         affine.for %{{.*}} = 0 to 8
// MAXIMAL-LABEL: @overlapping_slices
// MAXIMAL-NEXT:    memref.alloc() : memref<2xi32>
// MAXIMAL-NEXT:    affine.for %[[I:.*]] = 0 to 8
// MAXIMAL-NEXT:      affine.for %{{.*}} = #map{{.*}}(%[[I]]) to #map{{.*}}(%[[I]])
func.func @overlapping_slices(%in: memref<9xi32>, %out: memref<8xi32>) {
  %tmp = memref.alloc() : memref<9xi32>
  affine.for %i = 0 to 9 {
    %x = affine.load %in[%i] : memref<9xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %tmp[%i] : memref<9xi32>
  }
  affine.for %i = 0 to 8 {
    %x = affine.load %tmp[%i] : memref<9xi32>
    %y = affine.load %tmp[%i + 1] : memref<9xi32>
    %z = arith.subi %x, %y : i32
    affine.store %z, %out[%i] : memref<8xi32>
  }
  return
}

// MAXIMAL-LABEL: @write_after_read
// MAXIMAL-COUNT-2: affine.for
func.func @write_after_read(%m: memref<5xi32>, %tmp: memref<5xi32>) {
  affine.for %i = 1 to 5 {
    %x = affine.load %m[%i - 1] : memref<5xi32>
    affine.store %x, %tmp[%i] : memref<5xi32>
  }
  affine.for %i = 1 to 5 {
    %x = affine.load %tmp[%i] : memref<5xi32>
    affine.store %x, %m[%i] : memref<5xi32>
  }
  return
}

// MAXIMAL-LABEL: @write_through_a_view
// MAXIMAL-COUNT-2: affine.for
func.func @write_through_a_view(%m: memref<5xi32>, %tmp: memref<4xi32>) {
  %rest = memref.subview %m[1] [4] [1] : memref<5xi32> to memref<4xi32, strided<[1], offset: 1>>
  affine.for %i = 0 to 4 {
    %x = affine.load %m[%i] : memref<5xi32>
    affine.store %x, %tmp[%i] : memref<4xi32>
  }
  affine.for %i = 0 to 4 {
    %x = affine.load %tmp[%i] : memref<4xi32>
    affine.store %x, %rest[%i] : memref<4xi32, strided<[1], offset: 1>>
  }
  return
}

// The cost model needs numbers.
// CHECK-LABEL: @symbolic
// CHECK-COUNT-2: affine.for
// MAXIMAL-LABEL: @symbolic
// MAXIMAL:         affine.for
// MAXIMAL-NOT:     affine.for
// MAXIMAL:         return
func.func @symbolic(%a: memref<?xi32>, %b: memref<?xi32>, %n: index, %x: i32) {
  affine.for %i = 0 to %n {
    affine.store %x, %a[%i] : memref<?xi32>
  }
  affine.for %i = 0 to %n {
    %y = affine.load %a[%i] : memref<?xi32>
    affine.store %y, %b[%i] : memref<?xi32>
  }
  return
}

// The loop that carries no dependence goes outside, so that the slice is one element.
// CHECK-LABEL: @interchange
// CHECK:         affine.for %{{.*}} = 0 to 3
// CHECK-NEXT:      affine.store %arg2
// CHECK-NEXT:      affine.for %{{.*}} = 0 to 5
func.func @interchange(%in: memref<5x3xi32>, %sums: memref<3xi32>, %zero: i32) {
  affine.for %j = 0 to 3 {
    affine.store %zero, %sums[%j] : memref<3xi32>
  }
  affine.for %i = 0 to 5 {
    affine.for %j = 0 to 3 {
      %x = affine.load %in[%i, %j] : memref<5x3xi32>
      %old = affine.load %sums[%j] : memref<3xi32>
      %new = arith.addi %old, %x : i32
      affine.store %new, %sums[%j] : memref<3xi32>
    }
  }
  return
}

// CHECK-LABEL: @siblings
// CHECK:         affine.for
// CHECK-NOT:     affine.for
// CHECK:         return
// PRODUCER-LABEL: @siblings
// PRODUCER-COUNT-2: affine.for
// PRODUCER-LABEL: @print_between
func.func @siblings(%in: memref<4xi32>, %a: memref<4xi32>, %b: memref<4xi32>) {
  affine.for %i = 0 to 4 {
    %x = affine.load %in[%i] : memref<4xi32>
    affine.store %x, %a[%i] : memref<4xi32>
  }
  affine.for %i = 0 to 4 {
    %x = affine.load %in[%i] : memref<4xi32>
    affine.store %x, %b[3 - %i] : memref<4xi32>
  }
  return
}

// CHECK-LABEL: @print_between
// CHECK-COUNT-2: affine.for
func.func @print_between(%a: memref<4xi32>, %x: i32) {
  affine.for %i = 0 to 4 {
    affine.store %x, %a[%i] : memref<4xi32>
    vector.print %i : index
  }
  affine.for %i = 0 to 4 {
    %y = affine.load %a[%i] : memref<4xi32>
    vector.print %y : i32
  }
  return
}

// CHECK-LABEL: @in_a_loop
// CHECK-NEXT:    affine.for
// CHECK-NEXT:      %[[CELL:.*]] = memref.alloc() : memref<1xi32>
// CHECK:           memref.dealloc %[[CELL]]
func.func @in_a_loop(%all: memref<8xi32>, %x: i32) {
  affine.for %t = 0 to 2 {
    affine.for %i = 0 to 8 {
      affine.store %x, %all[%i] : memref<8xi32>
    }
    affine.for %i = 0 to 3 {
      %y = affine.load %all[%i] : memref<8xi32>
      vector.print %y : i32
    }
  }
  return
}
