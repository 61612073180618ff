// RUN: pyopt %s --load-dialect-plugin=%S/Inputs/own_semantics.py --interpret -split-input-file -verify-diagnostics \
// RUN:   | FileCheck %s

// CHECK:      -3
// CHECK-NEXT: 9
// CHECK-NEXT: 18
func.func @main() -> (i8, i8, i8) {
  %x = arith.constant -6 : i8
  %half = own.halve %x : i8
  %square = own.square %half : i8
  %double = own.double %square : i8
  return %half, %square, %double : i8, i8, i8
}

// -----

func.func @main() {
  %x = arith.constant 3 : i8
  // expected-error @+1 {{undefined behaviour in 'own.halve': 3 is odd}}
  %half = own.halve %x : i8
  return
}

// -----

func.func @main() {
  // expected-error @+1 {{cannot interpret 'own.mystery': it has no semantics}}
  own.mystery
  return
}
