// RUN: pyopt %s -duplicate-function-elimination | FileCheck %s

// CHECK: func.func private @first
func.func private @first(%x: i8, %y: i8) -> i8 {
  %r = arith.subi %x, %y : i8
  return %r : i8
}
func.func private @twin(%a: i8, %b: i8) -> i8 {
  %d = arith.subi %a, %b : i8
  return %d : i8
}
// CHECK-NOT: @twin
// CHECK: func.func private @swapped
func.func private @swapped(%x: i8, %y: i8) -> i8 {
  %r = arith.subi %y, %x : i8
  return %r : i8
}
// CHECK: func.func private @sin
// CHECK: func.func private @cos
func.func private @sin(f64) -> f64
func.func private @cos(f64) -> f64

// CHECK: constant @first
// CHECK: call @first
func.func @user(%x: i8) -> ((i8, i8) -> i8, i8) {
  %f = constant @twin : (i8, i8) -> i8
  %r = call @twin(%x, %x) : (i8, i8) -> i8
  return %f, %r : (i8, i8) -> i8, i8
}
