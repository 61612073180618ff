// RUN: pyopt %s -split-input-file -verify-diagnostics

func.func @f(%i: index) {
  // expected-error @+1 {{incorrect number of dynamic sizes}}
  tensor.empty(%i) : tensor<3xf32>
  return
}

// -----

func.func @f(%i: index) {
  // expected-error @+1 {{expected 2 elements}}
  tensor.from_elements %i : tensor<2xindex>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @+1 {{2 arguments of index type}}
  tensor.generate { ^bb0(%i: index): tensor.yield %x : f32 } : tensor<2x2xf32>
  return
}

// -----

func.func @f(%t: tensor<2xf32>, %x: f32) {
  // expected-error @+1 {{does not match the inferred type}}
  tensor.pad %t low[1] high[2] { ^bb0(%i: index): tensor.yield %x : f32 } : tensor<2xf32> to tensor<6xf32>
  return
}

// -----

func.func @f(%t: tensor<5x6xf32>, %i: index, %u: tensor<5x7xf32>) {
  // expected-error @+1 {{non-concatenated dimension 1}}
  tensor.concat dim(0) %t, %u : (tensor<5x6xf32>, tensor<5x7xf32>) -> tensor<10x?xf32>
  return
}

// -----

func.func @f(%t: tensor<5x6xf32>, %i: index) {
  // expected-error @+1 {{cast incompatible}}
  tensor.cast %t : tensor<5x6xf32> to tensor<?x7xf32>
  return
}

// -----

func.func @f(%t: tensor<5x6xf32>, %i: index) {
  // expected-error @+1 {{cast incompatible}}
  tensor.bitcast %t : tensor<5x6xf32> to tensor<5x6xi16>
  return
}

// -----

func.func @f(%t: tensor<f32>, %i: index) {
  // expected-error @+1 {{rank above 0}}
  tensor.dim %t, %i : tensor<f32>
  return
}

// -----

func.func @f(%t: tensor<5x6xf32>, %i: index) {
  // expected-error @+1 {{incorrect number of indices}}
  tensor.extract %t[%i] : tensor<5x6xf32>
  return
}

// -----

func.func @f(%t: tensor<5x6xf32>, %i: index) {
  // expected-error @+1 {{to have the sizes [2, ?]}}
  tensor.extract_slice %t[0, 0] [2, %i] [1, 1] : tensor<5x6xf32> to tensor<?xf32>
  return
}

// -----

func.func @f(%t: tensor<5x6xf32>, %i: index) {
  // expected-error @+1 {{offset 0 is out-of-bounds}}
  tensor.extract_slice %t[5, 0] [%i, 1] [1, 1] : tensor<5x6xf32> to tensor<?xf32>
  return
}

// -----

func.func @f(%t: tensor<5x6xf32>, %i: index) {
  // expected-error @+1 {{non-negative}}
  tensor.extract_slice %t[-1, 0] [1, 1] [1, 1] : tensor<5x6xf32> to tensor<f32>
  return
}

// -----

func.func @f(%t: tensor<5x6xf32>, %i: index) {
  // expected-error @+1 {{expected 2 offset values}}
  tensor.insert_slice %t into %t[0] [5] [1] : tensor<5x6xf32> into tensor<5x6xf32>
  return
}

// -----

func.func @f(%t: tensor<5x6xf32>, %i: index) {
  // expected-error @+1 {{expects parent op}}
  tensor.parallel_insert_slice %t into %t[0, 0] [5, 6] [1, 1] : tensor<5x6xf32> into tensor<5x6xf32>
  return
}

// -----

func.func @f(%t: tensor<5x6xf32>, %i: index) {
  // expected-error @+1 {{once, in order}}
  tensor.collapse_shape %t [[1, 0]] : tensor<5x6xf32> into tensor<30xf32>
  return
}

// -----

func.func @f(%t: tensor<5x6xf32>, %i: index) {
  // expected-error @+1 {{expected collapsed type to be 'tensor<30xf32>'}}
  tensor.collapse_shape %t [[0, 1]] : tensor<5x6xf32> into tensor<?xf32>
  return
}

// -----

func.func @f(%t: tensor<5x6xf32>, %i: index, %s: tensor<1xi32>) {
  // expected-error @+1 {{same number of elements}}
  tensor.reshape %t(%s) : (tensor<5x6xf32>, tensor<1xi32>) -> tensor<31xf32>
  return
}

// -----

func.func @f(%t: tensor<5x6xf32>, %i: index, %at: tensor<3x2xi32>) {
  // expected-error @+1 {{strictly increasing}}
  tensor.gather %t[%at] gather_dims([1, 0]) : (tensor<5x6xf32>, tensor<3x2xi32>) -> tensor<3xf32>
  return
}

// -----

func.func @f(%t: tensor<5x6xf32>, %i: index, %at: tensor<2xi32>, %x: tensor<f32>) {
  // expected-error @+1 {{requires 'unique'}}
  tensor.scatter %x into %t[%at] scatter_dims([0, 1]) : (tensor<f32>, tensor<5x6xf32>, tensor<2xi32>) -> tensor<5x6xf32>
  return
}
