// RUN: pyopt %s -lift-cf-to-scf --check-passes --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @diamond
// CHECK:         %[[R:.*]] = scf.if %arg0 -> (i32)
// CHECK-NEXT:      arith.muli
// CHECK:         return %[[R]]
func.func @diamond(%c: i1, %x: i32) -> i32 {
  cf.cond_br %c, ^square, ^join(%x : i32)
^square:
  %y = arith.muli %x, %x : i32
  cf.br ^join(%y : i32)
^join(%r: i32):
  return %r : i32
}

// CHECK-LABEL: @loop
// CHECK:         scf.while
// CHECK:           scf.index_switch
// CHECK-NOT:     cf.br
// CHECK:         return
func.func @loop(%x: i8) -> i8 {
  %three = arith.constant 3 : i8
  cf.br ^head(%x : i8)
^head(%old: i8):
  %new = arith.addi %old, %three : i8
  cf.switch %new : i8, [default: ^head(%new : i8), 0: ^out, -1: ^last]
^out:
  return %old : i8
^last:
  return %new : i8
}

// CHECK-LABEL: @endless
// CHECK:         scf.while
// CHECK:         return %{{.*}} : f32
// expected-warning @below {{is not checked}}
func.func @endless() -> f32 {
  cf.br ^again
^again:
  cf.br ^again
}

// CHECK-LABEL: @two_ways_out
// CHECK:         scf.if
// CHECK:         cf.switch
// CHECK:         ub.unreachable
func.func @two_ways_out(%c: i1, %x: i32) -> i32 {
  cf.cond_br %c, ^fine, ^never
^fine:
  return %x : i32
^never:
  ub.unreachable
}

// CHECK-LABEL: @symbol_in_a_branch
// CHECK-NEXT:    cf.cond_br
// expected-warning @below {{its branches stay}}
func.func @symbol_in_a_branch(%c: i1, %m: memref<index>) {
  cf.cond_br %c, ^count, ^done
^count:
  %n = memref.load %m[] : memref<index>
  affine.for %i = 0 to %n {
  }
  cf.br ^done
^done:
  return
}
