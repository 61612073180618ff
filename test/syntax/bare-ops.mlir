// RUN: pyopt %s | pyopt | FileCheck %s

// An op may end at its name although it could take an operand: the names before an `=` are the next op's results.
// CHECK-LABEL: @results_follow
// CHECK-NEXT:    vector.print{{$}}
// CHECK-NEXT:    %0 = arith.addi
// CHECK-NEXT:    vector.print{{$}}
// CHECK-NEXT:    %low, %high = arith.mulsi_extended
// CHECK-NEXT:    vector.print{{$}}
// CHECK-NEXT:    %1:2 = call
// CHECK-NEXT:    vector.print %low : i32
// CHECK-NEXT:    scf.for %arg2 = %arg1 to
func.func @results_follow(%x: i32, %n: index) -> (i32, i32) {
  vector.print punctuation <newline>
  %sum = arith.addi %x, %x : i32
  vector.print punctuation <newline>
  %low, %high = arith.mulsi_extended %x, %sum : i32
  vector.print punctuation <newline>
  %pair:2 = call @results_follow(%x, %n) : (i32, index) -> (i32, i32)
  vector.print
    %low : i32
  scf.for
    %i = %n to %n step %n {
  }
  return %pair#0, %high : i32, i32
}
