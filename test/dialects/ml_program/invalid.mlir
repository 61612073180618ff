// RUN: pyopt %s -split-input-file -verify-diagnostics

func.func @f() {
  // expected-error @below {{undefined global}}
  %0 = ml_program.global_load @g : i8
  return
}

// -----

ml_program.global private mutable @g : i16
func.func @f() {
  // expected-error @below {{cannot access global typed}}
  %0 = ml_program.global_load @g : i8
  return
}

// -----

ml_program.global private mutable @g : i8
func.func @f() {
  // expected-error @below {{from mutable global}}
  %0 = ml_program.global_load_const @g : i8
  return
}

// -----

ml_program.global private @g(1 : i8) : i8
func.func @f(%a: i8) {
  // expected-error @below {{immutable global}}
  ml_program.global_store @g = %a : i8
  return
}
