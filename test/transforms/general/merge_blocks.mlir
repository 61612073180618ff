// RUN: pyopt %s -canonicalize=region-simplify=aggressive | FileCheck %s
// RUN: pyopt %s -canonicalize | FileCheck %s --check-prefix=NORMAL

func.func private @use(i32)

// CHECK-LABEL: @twins
// CHECK-NEXT: %[[CHOSEN:.*]] = arith.select %arg0, %arg1, %arg2
// CHECK-NEXT: call @use(%[[CHOSEN]])
// CHECK-NEXT: return
// NORMAL-LABEL: @twins
// NORMAL-NEXT: cf.cond_br
func.func @twins(%c: i1, %a: i32, %b: i32) {
  cf.cond_br %c, ^left, ^right
^left:
  call @use(%a) : (i32) -> ()
  return
^right:
  call @use(%b) : (i32) -> ()
  return
}

// CHECK-LABEL: @unlike
// CHECK-NEXT: cf.cond_br
func.func @unlike(%c: i1, %a: i32) -> i32 {
  cf.cond_br %c, ^left, ^right
^left:
  %0 = arith.muli %a, %a : i32
  return %0 : i32
^right:
  %1 = arith.muli %a, %a : i32
  return %a : i32
}

// CHECK-LABEL: @same_on_every_edge
// CHECK: ^bb2:
// CHECK-NEXT: return %arg1
func.func @same_on_every_edge(%c: i1, %a: i32) -> i32 {
  cf.cond_br %c, ^side, ^join(%a : i32)
^side:
  call @use(%a) : (i32) -> ()
  cf.br ^join(%a : i32)
^join(%x: i32):
  return %x : i32
}
