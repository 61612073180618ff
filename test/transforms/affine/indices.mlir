// RUN: pyopt %s -affine-simplify-structures --check-passes --mlir-print-local-scope | FileCheck %s --check-prefix=SETS
// RUN: pyopt %s -affine-simplify-min-max --check-passes --mlir-print-local-scope | FileCheck %s --check-prefix=EXTREMA
// RUN: pyopt %s -affine-raise-from-memref --check-passes | FileCheck %s --check-prefix=RAISE
// RUN: pyopt %s -affine-expand-index-ops --check-passes --mlir-print-local-scope | FileCheck %s --check-prefix=ARITH
// RUN: pyopt %s -affine-expand-index-ops-as-affine --check-passes --mlir-print-local-scope | FileCheck %s --check-prefix=MAPS

// SETS-LABEL: @sets
// SETS-NEXT:    affine.if affine_set<()[s0] : (s0 - 2 >= 0, -s0 + 5 >= 0)>()[%arg0]
// SETS-NOT:     affine.if
// SETS:         return
func.func @sets(%n: index) {
  affine.if affine_set<(d0) : (2 * d0 - 3 >= 0, 7 >= 0, 9 - d0 >= 0, 5 - d0 >= 0)>(%n) {
    vector.print %n : index
  }
  affine.if affine_set<(d0) : (2 * d0 - 1 == 0)>(%n) {
    vector.print %n : index
  }
  return
}

// EXTREMA-LABEL: @extrema
// EXTREMA:         %[[FOUR:.*]] = arith.constant 4
// EXTREMA:         vector.print %[[FOUR]]
// EXTREMA-NEXT:    affine.min affine_map<(d0)[s0] -> (s0, d0)>
func.func @extrema(%n: index) {
  affine.for %i = 0 to 12 step 4 {
    %whole = affine.min affine_map<(d0) -> (4, 12 - d0)>(%i)
    vector.print %whole : index
    %open = affine.min affine_map<(d0)[s0] -> (d0, s0, 9)>(%i)[%n]
    vector.print %open : index
  }
  return
}

// RAISE-LABEL: @raised
// RAISE:         affine.load %arg0[%{{.*}} * 2 + symbol(%arg1)]
// RAISE:         memref.store
func.func @raised(%m: memref<16xindex>, %n: index) {
  %two = arith.constant 2 : index
  affine.for %i = 0 to 4 {
    %double = arith.muli %i, %two : index
    %at = arith.addi %double, %n : index
    %x = memref.load %m[%at] : memref<16xindex>
    %square = arith.muli %i, %i : index
    memref.store %x, %m[%square] : memref<16xindex>
  }
  return
}

// ARITH-LABEL: @digits
// ARITH:         arith.floordivsi
// ARITH:         arith.muli
// MAPS-LABEL: @digits
// MAPS-NEXT:    affine.apply affine_map<()[s0] -> (s0 floordiv 4)>
// MAPS-NEXT:    affine.apply affine_map<()[s0] -> (s0 mod 4)>
// MAPS-NEXT:    affine.apply affine_map<()[s0, s1] -> (s0 * 7 + s1)>
func.func @digits(%x: index) -> index {
  %d:2 = affine.delinearize_index %x into (4) : index, index
  %y = affine.linearize_index [%d#0, %d#1] by (7) : index
  return %y : index
}

// A subscript of an affine op cannot come from arith.
// ARITH-LABEL: @subscripts
// ARITH:         affine.apply affine_map<(d0) -> (d0 floordiv 4)>
func.func @subscripts(%m: memref<2x4xindex>) {
  affine.for %i = 0 to 8 {
    %d:2 = affine.delinearize_index %i into (2, 4) : index, index
    affine.store %i, %m[%d#0, %d#1] : memref<2x4xindex>
  }
  return
}
