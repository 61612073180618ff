// RUN: pyopt %s -affine-loop-coalescing --check-passes | FileCheck %s

// The body sees what the outer loops carried when their trips began, and not what it has made of that since.
// CHECK-LABEL: @outer_values
// CHECK:         scf.for
// CHECK-COUNT-2:   arith.select
// CHECK-NOT:       scf.for
// CHECK:         return
func.func @outer_values(%start: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %0 = scf.for %i = %c0 to %c3 step %c1 iter_args(%a = %start) -> index {
    %1 = scf.for %j = %c1 to %c3 step %c1 iter_args(%b = %a) -> index {
      %2 = scf.for %k = %c0 to %c3 step %c1 iter_args(%c = %b) -> index {
        %scaled = arith.muli %a, %c3 : index
        %both = arith.xori %scaled, %b : index
        %sum = arith.addi %both, %c : index
        %next = arith.addi %sum, %j : index
        scf.yield %next : index
      }
      scf.yield %2 : index
    }
    scf.yield %1 : index
  }
  return %0 : index
}

// Constant trip counts need no guard, and a loop of one trip needs no division.
// CHECK-LABEL: @narrow
// CHECK-NOT:     scf.if
// CHECK:         scf.for
// CHECK-NEXT:      arith.remsi
// CHECK-NEXT:      arith.divsi
// CHECK-NOT:       arith.divsi
// CHECK:         return
func.func @narrow(%start: i32) -> i32 {
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %c7 = arith.constant 7 : i32
  %0 = scf.for %i = %c1 to %c7 step %c2 iter_args(%a = %start) -> i32 : i32 {
    %1 = scf.for %j = %c1 to %c2 step %c7 iter_args(%b = %a) -> i32 : i32 {
      %2 = scf.for %k = %c2 to %c7 step %c1 iter_args(%c = %b) -> i32 : i32 {
        %scaled = arith.muli %c, %i : i32
        %sum = arith.addi %scaled, %j : i32
        %next = arith.xori %sum, %k : i32
        scf.yield %next : i32
      }
      scf.yield %2 : i32
    }
    scf.yield %1 : i32
  }
  return %0 : i32
}
