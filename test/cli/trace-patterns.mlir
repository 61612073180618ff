// RUN: pyopt %s --load-pass-plugin=%S/../../examples/shifts.py -canonicalize -multiply-by-shifting -cse \
// RUN:   --trace-patterns -o %t 2>&1 | FileCheck %s

func.func @f(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %three = arith.constant 3 : i32
  %four = arith.constant 4 : i32
  // CHECK: trace-patterns.mlir:9:8: canonicalize: fold {{[a-z_]+}} on arith.addi
  %a = arith.addi %x, %zero : i32
  // CHECK-NEXT: trace-patterns.mlir:11:8: multiply-by-shifting: pattern shift_for_power_of_two on arith.muli
  %b = arith.muli %a, %four : i32
  // CHECK-NOT: trace-patterns.mlir
  %c = arith.divui %b, %three : i32
  return %c : i32
}
