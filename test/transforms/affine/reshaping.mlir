// RUN: pyopt %s -affine-loop-normalize --check-passes --mlir-print-local-scope | FileCheck %s --check-prefix=NORMAL
// RUN: pyopt %s -affine-loop-normalize=promote-single-iter --check-passes | FileCheck %s --check-prefix=PROMOTE
// RUN: pyopt %s -affine-loop-coalescing --check-passes -canonicalize | FileCheck %s --check-prefix=COALESCE

// NORMAL-LABEL: @strided
// NORMAL:         affine.for %[[I:.*]] = 0 to affine_map<()[s0] -> ((s0 - 2) ceildiv 3)>()[%0] {
// NORMAL-NEXT:      affine.apply affine_map<(d0) -> (d0 * 3 + 2)>(%[[I]])
// NORMAL:         affine.parallel (%{{.*}}) = (0) to (3)
// NORMAL:         affine.for %{{.*}} = max
// PROMOTE-LABEL: @strided
// PROMOTE:         %[[FIVE:.*]] = arith.constant 5
// PROMOTE:         vector.print %[[FIVE]]
func.func @strided(%small: i8, %m: memref<8xindex>) {
  %n = arith.index_cast %small : i8 to index
  affine.for %i = 2 to %n step 3 {
    vector.print %i : index
  }
  affine.parallel (%i) = (1) to (7) step (2) {
    affine.store %i, %m[%i] : memref<8xindex>
  }
  affine.for %i = max affine_map<()[s0] -> (1, s0)>()[%n] to 4 {
    vector.print %i : index
  }
  affine.for %i = 5 to 6 {
    vector.print %i : index
  }
  return
}

// COALESCE-LABEL: @rectangle
// COALESCE-NEXT:    affine.for %{{.*}} = 0 to 12
// COALESCE-NOT:     affine.for
// COALESCE:         return
func.func @rectangle(%m: memref<3x4xindex>) {
  affine.for %i = 0 to 3 {
    affine.for %j = 0 to 4 {
      affine.store %j, %m[%i, %j] : memref<3x4xindex>
    }
  }
  return
}

// Two bounds below zero must not multiply to some trips.
// COALESCE-LABEL: @two_symbols
// COALESCE:         affine.if
// COALESCE-NEXT:      affine.for
// COALESCE-NOT:     affine.for
// COALESCE:         scf.if
// COALESCE:           scf.for
// COALESCE-NOT:     scf.for
// COALESCE:         return
func.func @two_symbols(%rows: i4, %columns: i4, %two: i32) -> i32 {
  %n = arith.index_cast %rows : i4 to index
  %m = arith.index_cast %columns : i4 to index
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %m {
      vector.print %j : index
    }
  }
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %r = scf.for %i = %c1 to %n step %c2 iter_args(%a = %two) -> i32 {
    %s = scf.for %j = %c2 to %m step %c1 iter_args(%b = %a) -> i32 {
      vector.print %i : index
      %c = arith.addi %b, %two : i32
      scf.yield %c : i32
    }
    scf.yield %s : i32
  }
  return %r : i32
}

// The inner bounds are counters of an affine loop, which no map may multiply.
// COALESCE-LABEL: @over_dimensions
// COALESCE-COUNT-1: scf.for
// COALESCE-NOT:     scf.for
// COALESCE:         return
func.func @over_dimensions() {
  %c0 = arith.constant 0 : index
  affine.for %n = 1 to 4 {
    scf.for %i = %c0 to %n step %n {
      scf.for %j = %c0 to %n step %n {
        vector.print %j : index
      }
    }
  }
  return
}

// COALESCE-LABEL: @left_alone
// COALESCE-COUNT-2: affine.for
// COALESCE-COUNT-2: scf.for
func.func @left_alone() {
  affine.for %i = 0 to 3 {
    affine.for %j = 0 to affine_map<(d0) -> (d0)>(%i) {
      vector.print %j : index
    }
  }
  // 400 trips do not fit.
  %c0 = arith.constant 0 : i8
  %c1 = arith.constant 1 : i8
  %c20 = arith.constant 20 : i8
  scf.for %i = %c0 to %c20 step %c1 : i8 {
    scf.for %j = %c0 to %c20 step %c1 : i8 {
      vector.print %j : i8
    }
  }
  return
}
