// RUN: pyopt %s -affine-loop-tile=tile-sizes=4,3 --check-passes --mlir-print-local-scope | FileCheck %s
// RUN: pyopt %s '-affine-loop-tile=tile-size=4 separate' --check-passes --mlir-print-local-scope | FileCheck %s --check-prefix=SEPARATE
// RUN: pyopt %s -affine-loop-tile=cache-size=1 | FileCheck %s --check-prefix=MODEL
// RUN: not pyopt %s -affine-loop-tile=tile-sizes=4,0 2>&1 | FileCheck %s --check-prefix=ZERO

// ZERO: a number from 1 on

// CHECK-LABEL: @wavefront
// CHECK-NEXT:    affine.for %[[I:.*]] = 1 to 9 step 4
// CHECK-NEXT:      affine.for %[[J:.*]] = 1 to 9 step 3
// CHECK-NEXT:        affine.for %{{.*}} to affine_map<(d0) -> (d0 + 4)>(%[[I]])
// CHECK-NEXT:          affine.for %{{.*}} to min affine_map<(d0) -> (d0 + 3, 9)>(%[[J]])
func.func @wavefront(%m: memref<9x9xi32>) {
  affine.for %i = 1 to 9 {
    affine.for %j = 1 to 9 {
      %x = affine.load %m[%i - 1, %j] : memref<9x9xi32>
      %y = affine.load %m[%i, %j - 1] : memref<9x9xi32>
      %z = arith.addi %x, %y : i32
      affine.store %z, %m[%i, %j] : memref<9x9xi32>
    }
  }
  return
}

// SEPARATE-LABEL: @symbolic
// SEPARATE-NEXT:    affine.for %[[I:.*]] = 0 to %arg1 step 8
// SEPARATE-NEXT:      affine.if affine_set<(d0)[s0] : (-d0 + s0 - 8 >= 0)>(%[[I]])[%arg1]
// SEPARATE-NEXT:        affine.for %{{.*}} to affine_map<(d0) -> (d0 + 8)>(%[[I]]) step 2
// SEPARATE:           else
// SEPARATE-NEXT:        affine.for %{{.*}} to min
func.func @symbolic(%m: memref<?xindex>, %n: index) {
  affine.for %i = 0 to %n step 2 {
    affine.store %i, %m[%i] : memref<?xindex>
  }
  return
}

// 16 KiB are 16 times the cache.
// MODEL-LABEL: @model
// MODEL-NEXT:    0 to 64 step 4
// MODEL-NEXT:      0 to 64 step 4
func.func @model(%m: memref<64x64xf32>, %x: f32) {
  affine.for %i = 0 to 64 {
    affine.for %j = 0 to 64 {
      affine.store %x, %m[%i, %j] : memref<64x64xf32>
    }
  }
  return
}

// CHECK-LABEL: @left_alone
// CHECK-NOT:     step
func.func @left_alone(%m: memref<9x9xi32>, %n: index, %x: i32) {
  affine.for %i = 1 to 9 {
    affine.for %j = 0 to 8 {
      %y = affine.load %m[%i - 1, %j + 1] : memref<9x9xi32>
      affine.store %y, %m[%i, %j] : memref<9x9xi32>
    }
  }
  affine.for %i = 0 to 9 {
    affine.for %j = 0 to affine_map<(d0) -> (d0)>(%i) {
      affine.store %x, %m[%i, %j] : memref<9x9xi32>
    }
  }
  // No test can decide this subscript.
  affine.for %i = 0 to 9 {
    affine.for %j = 0 to 9 {
      affine.store %x, %m[0, (%i * symbol(%n) + %j) mod 9] : memref<9x9xi32>
    }
  }
  affine.for %i = 0 to 9 {
    affine.for %j = 0 to 9 {
      vector.print %j : index
    }
  }
  return
}
