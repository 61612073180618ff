// RUN: pyopt %s -scf-parallel-loop-fusion --check-passes | FileCheck %s --check-prefix=FUSE
// RUN: pyopt %s -scf-parallel-loop-tiling=parallel-loop-tile-sizes=2 --check-passes | FileCheck %s --check-prefix=TILE
// RUN: pyopt %s '-scf-parallel-loop-tiling=parallel-loop-tile-sizes=2 no-min-max-bounds' --check-passes | FileCheck %s --check-prefix=GUARD
// RUN: pyopt %s -scf-parallel-loop-specialization --check-passes | FileCheck %s --check-prefix=SPECIAL
// RUN: pyopt %s -scf-forall-to-parallel -scf-parallel-for-to-nested-fors --check-passes | FileCheck %s --check-prefix=FORS

// FUSE-LABEL: @same_trips
// FUSE:         scf.parallel
// FUSE-NEXT:      memref.store
// FUSE-NEXT:      memref.load
// FUSE-NEXT:      scf.reduce(
// TILE-LABEL: @same_trips
// TILE:         scf.parallel
// TILE-NEXT:      scf.parallel
// TILE:         scf.parallel {{.*}} init
// TILE-NEXT:      memref.load
// FORS-LABEL: @same_trips
// FORS:         scf.for
// FORS:         scf.parallel {{.*}} init
func.func @same_trips(%m: memref<4xindex>) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.parallel (%i) = (%c0) to (%c4) step (%c1) {
    memref.store %i, %m[%i] : memref<4xindex>
  }
  %sum = scf.parallel (%i) = (%c0) to (%c4) step (%c1) init (%c0) -> index {
    %x = memref.load %m[%i] : memref<4xindex>
    scf.reduce(%x : index) {
    ^bb0(%a: index, %b: index):
      %c = arith.addi %a, %b : index
      scf.reduce.return %c : index
    }
  }
  return %sum : index
}

// FUSE-LABEL: @other_trips
// FUSE-COUNT-2: scf.parallel
// TILE-LABEL: @other_trips
// TILE:         affine.min
// GUARD-LABEL: @other_trips
// GUARD:         arith.cmpi slt
// GUARD:         scf.if
func.func @other_trips(%m: memref<12xindex>) {
  %start = arith.constant -2 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  scf.parallel (%i) = (%start) to (%c4) step (%c2) {
    %at = arith.addi %i, %c2 : index
    memref.store %i, %m[%at] : memref<12xindex>
  }
  scf.parallel (%i) = (%start) to (%c4) step (%c2) {
    %at = arith.addi %i, %c4 : index
    memref.store %i, %m[%at] : memref<12xindex>
  }
  return
}

// SPECIAL-LABEL: @same_trips
// SPECIAL-NOT:     scf.if
// SPECIAL-LABEL: @tile
// SPECIAL:         scf.if
// SPECIAL-NEXT:      scf.parallel ({{.*}}) to (%c4
// FORS-LABEL: @tile
// FORS-COUNT-3: scf.for %
func.func @tile(%m: memref<4xindex>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %end = affine.min affine_map<()[s0] -> (4, s0)>()[%n]
  scf.parallel (%i) = (%c0) to (%end) step (%c1) {
    memref.store %i, %m[%i] : memref<4xindex>
  }
  scf.forall (%i, %j) in (1, 2) {
    memref.store %i, %m[%j] : memref<4xindex>
  }
  return
}

// As in MLIR, a load through a view keeps the loops apart.
// FUSE-LABEL: @through_a_view
// FUSE-COUNT-2: scf.parallel
func.func @through_a_view(%x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %m = memref.alloca() : memref<4xf32>
  %out = memref.alloca() : memref<4xf32>
  %view = memref.cast %m : memref<4xf32> to memref<?xf32>
  scf.parallel (%i) = (%c0) to (%c4) step (%c1) {
    memref.store %x, %m[%i] : memref<4xf32>
  }
  scf.parallel (%i) = (%c0) to (%c4) step (%c1) {
    %y = memref.load %view[%i] : memref<?xf32>
    memref.store %y, %out[%i] : memref<4xf32>
  }
  %last = memref.load %out[%c1] : memref<4xf32>
  return %last : f32
}
