// RUN: pyopt %s '-composite-fixed-point-pass=pipeline=cse,canonicalize' 2>&1 | FileCheck %s
// RUN: pyopt %s '-composite-fixed-point-pass=pipeline=canonicalize,cse name=tidy max-iterations=1' 2>&1 | FileCheck %s --check-prefix=SHORT

// The difference folds only once the two products are one.
// CHECK-NOT: warning
// CHECK: arith.constant 0 : i8
// SHORT: warning: composite pass "tidy" didn't converge in 1 iterations
func.func @f(%x: i8) -> i8 {
  %a = arith.muli %x, %x : i8
  %b = arith.muli %x, %x : i8
  %d = arith.subi %a, %b : i8
  return %d : i8
}
