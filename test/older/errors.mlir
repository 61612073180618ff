// RUN: pyopt %s -split-input-file -verify-diagnostics

// Without an older spelling, today's error stands.
func.func @typo(%x: f32) {
  // expected-error @+1 {{custom op 'arith.adf' is unknown; did you mean 'arith.addf'?}}
  %0 = arith.adf %x, %x : f32
  return
}

// -----

// In an older file, the error is the real mistake and not the first older spelling.
func @mistake(%x: f32) -> i32 {
  %0 = addf %x, %x : f32
  // expected-error @+1 {{use of undeclared SSA value name '%y'}}
  %1 = mulf %0, %y : f32
  return %1 : f32
}

// -----

func @verified(%x: i32) {
  // expected-error @+1 {{'arith.addf' op operand #0 must be floating-point-like}}
  %0 = addf %x, %x : i32
  return
}

// -----

// Of several spellings, the one that fits longest gives the error.
func @longest(%m: memref<4xf32>) {
  // expected-error @+1 {{index 3 is out of range}}
  %0 = dim %m, 3 : memref<4xf32>
  return
}

// -----

func.func @removed(%v: vector<4xf32>) {
  // expected-error @+1 {{'vector.reshape' is no longer part of MLIR; use 'vector.shape_cast' instead}}
  %0 = vector.reshape %v, [], [], [4] : vector<4xf32> to vector<4xf32>
  return
}

// -----

func.func @sizes_unknown(%t: tensor<?xf32>) {
  // expected-error @+1 {{use 'tensor.expand_shape' with 'output_shape'}}
  %0 = tensor.expand_shape %t [[0, 1]] : tensor<?xf32> into tensor<?x?xf32>
  return
}

// -----

func @padded(%m: memref<?x?x?xf32>) {
  // expected-error @+1 {{pad the input, and use 'linalg.conv_2d_nhwc_hwcf' or its like}}
  linalg.conv(%m, %m, %m) {padding = dense<1> : tensor<1x2xi64>} : memref<?x?x?xf32>, memref<?x?x?xf32>, memref<?x?x?xf32>
  return
}

// -----

// These were once valid, but in a file that is otherwise today's they are slips.
// expected-error @+1 {{public}}
func.func @declaration()

// -----

func.func @fill(%x: i32, %m: memref<4xf32>) {
  // expected-error @+1 {{expected fill value type ('i32') to match output element type ('f32')}}
  linalg.fill ins(%x : i32) outs(%m : memref<4xf32>)
  return
}

// -----

func.func @dim(%t: tensor<4xf32>, %i: index) {
  // expected-error @+1 {{'memref.dim' op operand #0 must be}}
  %0 = memref.dim %t, %i : tensor<4xf32>
  return
}

// -----

func.func @accumulator(%v: vector<2x2xf32>) {
  // expected-error @+1 {{expected ','}}
  %0 = vector.multi_reduction <add>, %v [0] : vector<2x2xf32> to vector<2xf32>
  return
}
