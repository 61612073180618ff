// RUN: pyopt %s -split-input-file -verify-diagnostics

func.func @f(%a: complex<i32>) {
  // expected-error @below {{must be complex type of floats}}
  %0 = complex.add %a, %a : complex<i32>
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @below {{must be complex type of floats}}
  %0 = complex.abs %a : f32
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @below {{must be complex type of floats}}
  %0 = complex.create %a, %a : f32
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @below {{requires an array of two numbers of type 'f32'}}
  %0 = complex.constant [1.0, 2.0] : complex<f32>
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @below {{expects a complex type on one side}}
  %0 = complex.bitcast %a : f32 to i32
  return
}

// -----

func.func @f(%a: complex<f32>) {
  // expected-error @below {{expects a complex type on one side}}
  %0 = complex.bitcast %a : complex<f32> to complex<i32>
  return
}

// -----

func.func @f(%a: complex<f32>) {
  // expected-error @below {{expects a complex type on one side}}
  %0 = complex.bitcast %a : complex<f32> to index
  return
}

// -----

func.func @f(%a: i32) {
  // expected-error @below {{expects types of the same width}}
  %0 = complex.bitcast %a : i32 to complex<f32>
  return
}

// -----

// expected-error @below {{expected a float type for the parts}}
func.func private @f() attributes {a = #complex.number<:i32 1.0, 2.0>}
