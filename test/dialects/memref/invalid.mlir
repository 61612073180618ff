// RUN: pyopt %s -split-input-file -verify-diagnostics

func.func @f() {
  // expected-error @+1 {{incorrect number of dynamic sizes}}
  memref.alloc() : memref<?xf32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{expected 1 symbol operands}}
  memref.alloc() : memref<3xf32, strided<[?]>>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{power of two}}
  memref.alloca() {alignment = 12} : memref<3xf32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{does not reference a valid global}}
  memref.get_global @absent : memref<f32>
  return
}

// -----

func.func @f(%m: memref<3xf32>) {
  // expected-error @+1 {{different memory spaces}}
  memref.realloc %m : memref<3xf32> to memref<4xf32, 1>
  return
}

// -----

func.func @f(%m: memref<5x6xf32>, %i: index) {
  // expected-error @+1 {{incorrect number of indices}}
  memref.load %m[%i] : memref<5x6xf32>
  return
}

// -----

func.func @f(%m: memref<5x6xf32>, %i: index, %n: memref<5x7xf32>) {
  // expected-error @+1 {{same shape}}
  memref.copy %m, %n : memref<5x6xf32> to memref<5x7xf32>
  return
}

// -----

func.func @f(%m: memref<f32>, %x: f32) {
  // expected-error @+1 {{expects an integer type}}
  memref.atomic_rmw ori %x, %m[] : (f32, memref<f32>) -> f32
  return
}

// -----

func.func @f(%m: memref<5x6xf32>, %i: index) {
  // expected-error @+1 {{expected a memref and its indices}}
  "memref.dma_start"(%m, %i) : (memref<5x6xf32>, index) -> ()
  return
}

// -----

func.func @f(%m: memref<5x6xf32>, %i: index) {
  // expected-error @+1 {{cast incompatible}}
  memref.cast %m : memref<5x6xf32> to memref<5x6xf32, strided<[7, 1]>>
  return
}

// -----

func.func @f(%m: memref<*xf32>) {
  // expected-error @+1 {{cast incompatible}}
  memref.cast %m : memref<*xf32> to memref<*xf32>
  return
}

// -----

func.func @f(%m: memref<5x6xf32>, %i: index) {
  // expected-error @+1 {{cast incompatible}}
  memref.memory_space_cast %m : memref<5x6xf32> to memref<?x6xf32, 1>
  return
}

// -----

func.func @f(%m: memref<5x6xf32>, %i: index) {
  // expected-error @+1 {{or a rank-reduced version}}
  memref.subview %m[1, 0] [2, 6] [1, 1] : memref<5x6xf32> to memref<2x6xf32>
  return
}

// -----

func.func @f(%m: memref<5x6xf32>, %i: index) {
  // expected-error @+1 {{or a rank-reduced version}}
  memref.subview %m[0, 0] [1, 3] [1, 1] : memref<5x6xf32> to memref<3xf32, strided<[6]>>
  return
}

// -----

func.func @f(%m: memref<5x6xf32>, %i: index) {
  // expected-error @+1 {{runs out-of-bounds: 6 >= 6}}
  memref.subview %m[0, 2] [1, 3] [1, 2] : memref<5x6xf32> to memref<3xf32, strided<[2], offset: 2>>
  return
}

// -----

func.func @f(%m: memref<5x6xf32>, %i: index) {
  // expected-error @+1 {{stride = 2 instead of 1}}
  memref.reinterpret_cast %m to offset: [0], sizes: [4], strides: [2] : memref<5x6xf32> to memref<4xf32>
  return
}

// -----

func.func @f(%m: memref<5x6xf32>, %i: index) {
  // expected-error @+1 {{not equivalent}}
  memref.transpose %m (i, j) -> (j, i) : memref<5x6xf32> to memref<6x5xf32>
  return
}

// -----

func.func @f(%m: memref<5x6xf32>, %i: index) {
  // expected-error @+1 {{permutation}}
  memref.transpose %m (i, j) -> (i, i) : memref<5x6xf32> to memref<5x5xf32>
  return
}

// -----

func.func @f(%m: memref<5x6xf32, strided<[8, 1]>>) {
  // expected-error @+1 {{non-contiguous}}
  memref.collapse_shape %m [[0, 1]] : memref<5x6xf32, strided<[8, 1]>> into memref<30xf32, strided<[1]>>
  return
}

// -----

func.func @f(%m: memref<5x6xf32>, %i: index) {
  // expected-error @+1 {{invalid output shape}}
  memref.expand_shape %m [[0], [1, 2]] output_shape [5, 3, 2] : memref<5x6xf32> into memref<5x2x3xf32>
  return
}

// -----

func.func @f(%m: memref<8xi8>, %i: index) {
  // expected-error @+1 {{must be row-major}}
  memref.view %m[%i][] : memref<8xi8> to memref<2xi16, strided<[2]>>
  return
}

// -----

func.func @f(%m: memref<5x6xf32>, %i: index, %s: memref<3xi32>) {
  // expected-error @+1 {{length of shape operand}}
  memref.reshape %m(%s) : (memref<5x6xf32>, memref<3xi32>) -> memref<?xf32>
  return
}
