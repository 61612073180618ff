// RUN: pyopt %s -canonicalize | FileCheck %s

func.func private @work(i1)

// CHECK-LABEL: @asserts
// CHECK-NOT:     "always"
// CHECK:         cf.assert %arg0, "maybe"
func.func @asserts(%c: i1) {
  %true = arith.constant true
  cf.assert %true, "always"
  cf.assert %c, "maybe"
  return
}

// CHECK-LABEL: @constant_choices
// CHECK-NEXT:    return %arg1
func.func @constant_choices(%x: i32, %y: i32) -> i32 {
  %false = arith.constant false
  %flag = arith.constant -2 : i8
  cf.cond_br %false, ^end(%x : i32), ^choose
^choose:
  cf.switch %flag : i8, [default: ^end(%x : i32), 254: ^end(%y : i32)]
^end(%result: i32):
  return %result : i32
}

// CHECK-LABEL: @diamond_of_empty_blocks
// CHECK-NEXT:    %0 = arith.select %arg0, %arg1, %arg2
// CHECK-NEXT:    return %0
func.func @diamond_of_empty_blocks(%c: i1, %x: i32, %y: i32) -> i32 {
  cf.cond_br %c, ^left, ^right(%y : i32)
^left:
  cf.br ^end(%x : i32)
^right(%passed: i32):
  cf.br ^end(%passed : i32)
^end(%result: i32):
  return %result : i32
}

// CHECK-LABEL: @condition_is_known_on_one_side
// CHECK:       ^bb1:
// CHECK-NEXT:    call @work(%true)
// CHECK-NEXT:    cf.br ^bb2
// CHECK-NEXT:  ^bb2:
// CHECK-NEXT:    call @work(%arg0)
func.func @condition_is_known_on_one_side(%c: i1) {
  cf.cond_br %c, ^taken, ^joined
^taken:
  call @work(%c) : (i1) -> ()
  cf.cond_br %c, ^joined, ^never
^joined:
  call @work(%c) : (i1) -> ()
  return
^never:
  return
}

// CHECK-LABEL: @unreachable_side
// CHECK-NEXT:    return
func.func @unreachable_side(%c: i1) {
  cf.cond_br %c, ^never, ^end
^never:
  ub.unreachable
^end:
  return
}

// CHECK-LABEL: @endless_loop_stays
// CHECK:       ^bb1:
// CHECK-NEXT:    cf.br ^bb1
func.func @endless_loop_stays() {
  cf.br ^ping
^ping:
  cf.br ^pong
^pong:
  cf.br ^ping
}

// CHECK-LABEL: @switch_after_switch
// CHECK-NEXT:    cf.switch %arg0 : i32, [
// CHECK-NEXT:      default: ^bb1,
// CHECK-NEXT:      1: ^bb2(%arg2 : i32)
// CHECK-NEXT:    ]
// CHECK:         cf.switch %arg0 : i32, [
// CHECK-NEXT:      default: ^bb2(%arg0 : i32),
// CHECK-NEXT:      3: ^bb2(%arg2 : i32)
// CHECK-NEXT:    ]
func.func @switch_after_switch(%flag: i32, %x: i32, %y: i32) -> i32 {
  cf.switch %flag : i32, [default: ^other, 1: ^one, 2: ^other]
^one:
  cf.switch %flag : i32, [default: ^end(%x : i32), 1: ^end(%y : i32)]
^other:
  cf.switch %flag : i32, [default: ^end(%flag : i32), 1: ^end(%x : i32), 3: ^end(%y : i32)]
^end(%result: i32):
  return %result : i32
}

// CHECK-LABEL: @jumps_to_a_jump
// CHECK: call @work(%arg2)
// CHECK-NEXT: cf.br ^[[END:bb[0-9]+]]
// CHECK: call @work(%arg3)
// CHECK-NEXT: cf.br ^[[END]]
// CHECK-NEXT: ^[[END]]:
// CHECK-NEXT: return
func.func @jumps_to_a_jump(%c: i1, %d: i1, %x: i1, %y: i1) {
  cf.cond_br %d, ^choice, ^end
^choice:
  cf.cond_br %c, ^left, ^right
^left:
  call @work(%x) : (i1) -> ()
  cf.br ^empty
^right:
  call @work(%y) : (i1) -> ()
  cf.br ^empty
^empty:
  cf.br ^end
^end:
  return
}

// CHECK-LABEL: @tests_the_same_again
// CHECK-NEXT: cf.cond_br %arg0
// CHECK-NOT: cf.cond_br
// CHECK: call @work(%arg1)
// CHECK-NOT: cf.cond_br
// CHECK-NOT: call @work(%arg2)
// CHECK: return
func.func @tests_the_same_again(%c: i1, %x: i1, %y: i1) {
  cf.cond_br %c, ^again, ^end
^again:
  cf.cond_br %c, ^taken, ^never
^taken:
  call @work(%x) : (i1) -> ()
  cf.br ^end
^never:
  call @work(%y) : (i1) -> ()
  cf.br ^end
^end:
  return
}

// The longer block stays, and takes over the arguments and the edges of the one before it.
// CHECK-LABEL: @short_block_before_a_long_one
// CHECK-NEXT:    cf.br ^bb1(%arg0 : i32)
// CHECK-NEXT:  ^bb1(%[[X:.*]]: i32):
// CHECK-NEXT:    %[[SQUARE:.*]] = arith.muli %[[X]], %[[X]]
// CHECK-NEXT:    %[[SUM:.*]] = arith.addi %[[SQUARE]], %[[X]]
// CHECK-NEXT:    %[[MORE:.*]] = arith.cmpi slt, %[[SUM]], %arg1
// CHECK-NEXT:    cf.cond_br %[[MORE]], ^bb1(%[[SUM]] : i32), ^bb2
// CHECK-NEXT:  ^bb2:
// CHECK-NEXT:    return %[[SUM]]
func.func @short_block_before_a_long_one(%start: i32, %limit: i32) -> i32 {
  cf.br ^head(%start : i32)
^head(%x: i32):
  %square = arith.muli %x, %x : i32
  cf.br ^body(%square : i32)
^end:
  return %sum : i32
^body(%y: i32):
  %sum = arith.addi %y, %x : i32
  %more = arith.cmpi slt, %sum, %limit : i32
  cf.cond_br %more, ^head(%sum : i32), ^end
}
