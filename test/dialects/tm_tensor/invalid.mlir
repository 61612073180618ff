// RUN: pyopt %s -split-input-file -verify-diagnostics

func.func @f(%x: memref<4xf32>) {
  // expected-error @below {{expects 1 operands in `ins` and 2 in `outs`}}
  tm_tensor.scan dimension(0) inclusive(true) ins(%x : memref<4xf32>) outs(%x : memref<4xf32>) {
  ^bb0(%a: f32, %b: f32):
    tm_tensor.yield %a : f32
  }
  return
}

// -----

func.func @f(%x: memref<4xf32>, %y: memref<f32>) {
  // expected-error @below {{has dimension 1, which 'memref<4xf32>' lacks}}
  tm_tensor.scan dimension(1) inclusive(true) ins(%x : memref<4xf32>) outs(%x, %y : memref<4xf32>, memref<f32>) {
  ^bb0(%a: f32, %b: f32):
    tm_tensor.yield %a : f32
  }
  return
}

// -----

func.func @f(%x: memref<4xf32>) {
  // expected-error @below {{expects the shape of the accumulator}}
  tm_tensor.scan dimension(0) inclusive(true) ins(%x : memref<4xf32>) outs(%x, %x : memref<4xf32>, memref<4xf32>) {
  ^bb0(%a: f32, %b: f32):
    tm_tensor.yield %a : f32
  }
  return
}

// -----

func.func @f(%t: tensor<4xf32>, %x: memref<4xf32>, %y: memref<f32>) {
  // expected-error @below {{all tensors or all memrefs}}
  tm_tensor.scan dimension(0) inclusive(true) ins(%t : tensor<4xf32>) outs(%x, %y : memref<4xf32>, memref<f32>) {
  ^bb0(%a: f32, %b: f32):
    tm_tensor.yield %a : f32
  }
  return
}

// -----

func.func @f(%x: memref<4xf64>, %y: memref<f64>) {
  // expected-error @below {{expects its body to take (f64, f64)}}
  tm_tensor.scan dimension(0) inclusive(true) ins(%x : memref<4xf64>) outs(%x, %y : memref<4xf64>, memref<f64>) {
  ^bb0(%a: f32, %b: f32):
    tm_tensor.yield %a : f32
  }
  return
}

// -----

func.func @f(%u: memref<2xf32>, %i: memref<2x2xi64>, %x: memref<4xf32>) {
  // expected-error @below {{rows of 1 integers}}
  tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(true) ins(%u, %i : memref<2xf32>, memref<2x2xi64>) outs(%x : memref<4xf32>) {
  ^bb0(%a: f32, %b: f32):
    tm_tensor.yield %a : f32
  }
  return
}

// -----

func.func @f(%u: memref<2xf32>, %i: memref<2x2xi64>, %x: memref<4x4xf32>) {
  // expected-error @below {{distinct dimensions}}
  tm_tensor.scatter {dimension_map = array<i64: 1, 1>} unique_indices(true) ins(%u, %i : memref<2xf32>, memref<2x2xi64>) outs(%x : memref<4x4xf32>) {
  ^bb0(%a: f32, %b: f32):
    tm_tensor.yield %a : f32
  }
  return
}

// -----

func.func @f(%u: memref<3xf32>, %i: memref<2x1xi64>, %x: memref<4xf32>) {
  // expected-error @below {{expects the shape of the updates}}
  tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(true) ins(%u, %i : memref<3xf32>, memref<2x1xi64>) outs(%x : memref<4xf32>) {
  ^bb0(%a: f32, %b: f32):
    tm_tensor.yield %a : f32
  }
  return
}

// -----

func.func @f(%u: memref<2x3xf32>, %i: memref<2x1xi64>, %x: memref<4x4xf32>) {
  // expected-error @below {{neither an index nor a part of the slice for dimension 0}}
  tm_tensor.scatter {dimension_map = array<i64: 1>} unique_indices(true) ins(%u, %i : memref<2x3xf32>, memref<2x1xi64>) outs(%x : memref<4x4xf32>) {
  ^bb0(%a: f32, %b: f32):
    tm_tensor.yield %a : f32
  }
  return
}

// -----

func.func @f(%u: memref<2x5xf32>, %i: memref<2x1xi64>, %x: memref<4x4xf32>) {
  // expected-error @below {{slices of 5 elements in dimension 1}}
  tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(true) ins(%u, %i : memref<2x5xf32>, memref<2x1xi64>) outs(%x : memref<4x4xf32>) {
  ^bb0(%a: f32, %b: f32):
    tm_tensor.yield %a : f32
  }
  return
}

// -----

func.func @f(%x: memref<4xf32>) {
  // expected-error @below {{expects its body to yield one 'i1'}}
  tm_tensor.sort dimension(0) outs(%x : memref<4xf32>) {
  ^bb0(%a: f32, %b: f32):
    tm_tensor.yield %a : f32
  }
  return
}

// -----

func.func @f(%x: memref<4xf32>, %y: memref<5xf32>) {
  // expected-error @below {{expects the shape of operand #1}}
  tm_tensor.sort dimension(0) outs(%x, %y : memref<4xf32>, memref<5xf32>) {
  ^bb0(%a: f32, %b: f32):
    tm_tensor.yield %a : f32
  }
  return
}

// -----

func.func @f(%x: memref<4xf32>) {
  // expected-error @below {{expects elements of 'i32' in the output's indices}}
  tm_tensor.topk dimension(0) ins(%x : memref<4xf32>) outs(%x, %x : memref<4xf32>, memref<4xf32>) {
  ^bb0(%a: f32, %b: f32):
    tm_tensor.yield %a : f32
  }
  return
}

// -----

func.func @f(%x: memref<4x4xi32>) {
  // expected-error @below {{a matrix of floats}}
  tm_tensor.attention ins(%x, %x, %x : memref<4x4xi32>, memref<4x4xi32>, memref<4x4xi32>) outs(%x : memref<4x4xi32>)
  return
}

// -----

func.func @f(%x: memref<4x4xf32>, %y: memref<4x3xi1>) {
  // expected-error @below {{expects the shape of the mask}}
  tm_tensor.attention ins(%x, %x, %x, %y : memref<4x4xf32>, memref<4x4xf32>, memref<4x4xf32>, memref<4x3xi1>) outs(%x : memref<4x4xf32>)
  return
}
