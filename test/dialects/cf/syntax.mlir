// RUN: pyopt %s -mlir-print-op-generic | pyopt | FileCheck %s

func.func @branches(%c: i1, %x: i8) {
  // CHECK: cf.assert %arg0, "must hold"
  cf.assert %c, "must hold"
  // CHECK: cf.cond_br %arg0 weights([9, 1]), ^bb1(%arg1 : i8), ^bb2
  cf.cond_br %c weights([9, 1]), ^choose(%x : i8), ^none
^choose(%flag: i8):
  // CHECK:      cf.switch %0 : i8, [
  // CHECK-NEXT:   default: ^bb2,
  // CHECK-NEXT:   255: ^bb1(%arg1 : i8),
  // CHECK-NEXT:   7: ^bb3
  // CHECK-NEXT: ] {note}
  cf.switch %flag : i8, [default: ^none, -1: ^choose(%x : i8), 7: ^end] {note}
^none:
  // CHECK: cf.br ^bb3
  cf.br ^end
^end:
  return
}
