// RUN: pyopt %s -canonicalize | FileCheck %s

// CHECK-LABEL: @casts_that_cancel
// CHECK-NEXT: return %arg0, %arg0, %arg1
func.func @casts_that_cancel(%x: i32, %y: f32) -> (i32, i32, f32) {
  %same = builtin.unrealized_conversion_cast %x : i32 to i32
  %joined = builtin.unrealized_conversion_cast %x, %y : i32, f32 to i64
  %parts:2 = builtin.unrealized_conversion_cast %joined : i64 to i32, f32
  return %same, %parts#0, %parts#1 : i32, i32, f32
}

// CHECK-LABEL: @parts_in_another_order
// CHECK-NEXT: %[[PARTS:.*]]:2 = builtin.unrealized_conversion_cast %arg0
// CHECK-NEXT: builtin.unrealized_conversion_cast %[[PARTS]]#1, %[[PARTS]]#0
func.func @parts_in_another_order(%x: i64) -> i64 {
  %parts:2 = builtin.unrealized_conversion_cast %x : i64 to i32, i32
  %swapped = builtin.unrealized_conversion_cast %parts#1, %parts#0 : i32, i32 to i64
  return %swapped : i64
}
