// RUN: pyopt %s -verify-roundtrip | FileCheck %s

// The custom form of this loop has no place for its constant operands, and that is no failure.
// CHECK: scf.forall (%{{.*}}) in (%{{.*}})
func.func @f(%n: index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  scf.forall (%i) = (%zero) to (%n) step (%one) {}
  return
}
