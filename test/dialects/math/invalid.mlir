// RUN: pyopt %s -split-input-file -verify-diagnostics

func.func @f(%a: i8) {
  // expected-error @below {{must be floating-point-like}}
  %0 = math.sqrt %a : i8
  return
}

// -----

func.func @f(%a: vector<2xf32>, %n: i8) {
  // expected-error @below {{requires the same shape}}
  %0 = math.fpowi %a, %n : vector<2xf32>, i8
  return
}
