// RUN: pyopt %s -sccp | FileCheck %s

// The branch that would change the value is never taken, because the value never changes.
// CHECK-LABEL: @round_a_loop
// CHECK: return %c1_i32
func.func @round_a_loop(%more: i1) -> i32 {
  %one = arith.constant 1 : i32
  cf.br ^head(%one : i32)
^head(%x: i32):
  %same = arith.cmpi eq, %x, %one : i32
  cf.cond_br %same, ^tail(%x : i32), ^change
^change:
  %other = arith.addi %x, %one : i32
  cf.br ^tail(%other : i32)
^tail(%y: i32):
  cf.cond_br %more, ^head(%y : i32), ^exit
^exit:
  return %y : i32
}

// CHECK-LABEL: @structured
// CHECK: %[[LOOP:.*]]:2 = scf.for
// CHECK: return %c1, %[[LOOP]]#1, %c1
func.func @structured(%n: index) -> (index, index, index) {
  %one = arith.constant 1 : index
  %true = arith.constant true
  %loop:2 = scf.for %i = %one to %n step %one iter_args(%fixed = %one, %count = %one) -> (index, index) {
    %square = arith.muli %fixed, %fixed : index
    %next = arith.addi %count, %one : index
    scf.yield %square, %next : index, index
  }
  %chosen = scf.if %true -> index {
    scf.yield %loop#0 : index
  } else {
    scf.yield %n : index
  }
  return %loop#0, %loop#1, %chosen : index, index, index
}

// CHECK-LABEL: func.func private @only_called_with_five
// CHECK: return %c25_i32
func.func private @only_called_with_five(%x: i32) -> i32 {
  %0 = arith.muli %x, %x : i32
  return %0 : i32
}
// CHECK-LABEL: func.func @anyone_may_call
// CHECK-NEXT: arith.muli %arg0, %arg0
func.func @anyone_may_call(%x: i32) -> i32 {
  %0 = arith.muli %x, %x : i32
  return %0 : i32
}
// CHECK-LABEL: @caller
// CHECK: %[[PUBLIC:.*]] = call @anyone_may_call
// CHECK-NEXT: return %c25_i32, %[[PUBLIC]]
func.func @caller() -> (i32, i32) {
  %five = arith.constant 5 : i32
  %0 = call @only_called_with_five(%five) : (i32) -> i32
  %1 = call @anyone_may_call(%five) : (i32) -> i32
  return %0, %1 : i32, i32
}

// A call in a combiner is a call like any other.
// CHECK-LABEL: func.func private @combine
// CHECK-NEXT: arith.addi %arg0, %arg1
func.func private @combine(%a: index, %b: index) -> index {
  %sum = arith.addi %a, %b : index
  return %sum : index
}
func.func @calls_in_a_combiner(%n: index) -> index {
  %one = arith.constant 1 : index
  %two = func.call @combine(%one, %one) : (index, index) -> index
  %total = scf.parallel (%i) = (%one) to (%n) step (%one) init (%two) -> index {
    scf.reduce(%i : index) {
    ^bb0(%a: index, %b: index):
      %sum = func.call @combine(%a, %b) : (index, index) -> index
      scf.reduce.return %sum : index
    }
  }
  return %total : index
}

// CHECK-LABEL: @negative_case
// CHECK: return %c7_i32
func.func @negative_case() -> i32 {
  %flag = arith.constant -1 : i8
  %missed = arith.constant 3 : i32
  %hit = arith.constant 7 : i32
  cf.switch %flag : i8, [default: ^end(%missed : i32), -1: ^end(%hit : i32)]
^end(%result: i32):
  return %result : i32
}
