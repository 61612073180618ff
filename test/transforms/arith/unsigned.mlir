// RUN: pyopt %s -arith-unsigned-when-equivalent --check-passes | FileCheck %s

// CHECK-LABEL: @natural(
// CHECK: arith.divui %{{.+}} exact
// CHECK-NEXT: arith.ceildivui
// CHECK-NEXT: arith.extui
// CHECK-NEXT: arith.cmpi uge
func.func @natural(%x: i8) -> (i16, i16, i32, i1) {
  %three = arith.constant 3 : i16
  %n = arith.extui %x : i8 to i16
  %a = arith.divsi %n, %three exact : i16
  %b = arith.ceildivsi %n, %three : i16
  %c = arith.extsi %n : i16 to i32
  %d = arith.cmpi sge, %n, %three : i16
  return %a, %b, %c, %d : i16, i16, i32, i1
}

// CHECK-LABEL: @may_be_negative(
// CHECK: arith.maxsi
// CHECK-NEXT: arith.cmpi slt
func.func @may_be_negative(%x: i8) -> (i8, i1) {
  %three = arith.constant 3 : i8
  %a = arith.maxsi %x, %three : i8
  %b = arith.cmpi slt, %x, %three : i8
  return %a, %b : i8, i1
}
