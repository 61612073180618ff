// RUN: pyopt %s -scf-for-loop-canonicalization --check-passes | FileCheck %s --check-prefix=CANON
// RUN: pyopt %s -scf-for-loop-range-folding --check-passes | FileCheck %s --check-prefix=RANGE
// RUN: pyopt %s -scf-for-loop-specialization --check-passes | FileCheck %s --check-prefix=SPECIAL
// RUN: pyopt %s -scf-for-to-while --check-passes | FileCheck %s --check-prefix=WHILE

// CANON-LABEL: @tiles
// CANON:         vector.print %c4
// CANON-NEXT:    affine.min
// SPECIAL-LABEL: @tiles
// SPECIAL-NOT:     scf.if
// SPECIAL:         %[[WHOLE:.*]] = arith.cmpi eq, %[[END:.*]], %[[THREE:.*]] : index
// SPECIAL-NEXT:    scf.if %[[WHOLE]]
// SPECIAL-NEXT:      scf.for %{{.*}} to %[[THREE]]
// SPECIAL:         else
// SPECIAL-NEXT:      scf.for %{{.*}} to %[[END]]
func.func @tiles() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  scf.for %i = %c0 to %c8 step %c4 {
    %whole = affine.min affine_map<(d0) -> (4, 8 - d0)>(%i)
    vector.print %whole : index
    %partial = affine.min affine_map<(d0) -> (3, 6 - d0)>(%i)
    scf.for %j = %c0 to %partial step %c1 {
      vector.print %j : index
    }
  }
  return
}

// CANON-LABEL: @sizes
// CANON:         %[[R:.*]]:2 = scf.for
// CANON:         tensor.dim %arg0
// CANON-NEXT:    tensor.dim %[[R]]#1
func.func @sizes(%t: tensor<?xi32>, %u: tensor<?xi32>, %one: tensor<1xi32>) -> (index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %r:2 = scf.for %i = %c0 to %c2 step %c1 iter_args(%a = %t, %b = %t) -> (tensor<?xi32>, tensor<?xi32>) {
    %new = tensor.insert_slice %one into %a[0] [1] [1] : tensor<1xi32> into tensor<?xi32>
    scf.yield %new, %u : tensor<?xi32>, tensor<?xi32>
  }
  %kept = tensor.dim %r#0, %c0 : tensor<?xi32>
  %changed = tensor.dim %r#1, %c0 : tensor<?xi32>
  return %kept, %changed : index, index
}

// RANGE-LABEL: @scaled
// RANGE:         scf.for %[[I:.*]] =
// RANGE-NEXT:      vector.print %[[I]]
// RANGE:         scf.for
// RANGE-NEXT:      arith.muli
func.func @scaled(%small: i8) {
  %k = arith.index_cast %small : i8 to index
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  scf.for %i = %c0 to %c3 step %c1 {
    %triple = arith.muli %i, %c3 : index
    %moved = arith.addi %k, %triple : index
    vector.print %moved : index
  }
  scf.for %i = %c0 to %c3 step %c1 {
    %scaled = arith.muli %i, %k : index
    vector.print %scaled : index
  }
  return
}

// WHILE-LABEL: @unsigned
// WHILE:         scf.while
// WHILE-NEXT:      arith.cmpi ult
// WHILE-NOT:     scf.for
func.func @unsigned(%x: i8) -> i8 {
  %start = arith.constant 120 : i8
  %end = arith.constant 140 : i8
  %step = arith.constant 3 : i8
  %r = scf.for unsigned %i = %start to %end step %step iter_args(%old = %x) -> i8 : i8 {
    %new = arith.addi %old, %i : i8
    scf.yield %new : i8
  }
  return %r : i8
}
