// RUN: pyopt %s -split-input-file -verify-diagnostics

func.func @f() {
  // expected-error @+1 {{incorrect number of dynamic sizes}}
  %0 = bufferization.alloc_tensor() : tensor<?xi8>
  return
}

// -----

func.func @f(%n: index, %t: tensor<3xi8>) {
  // expected-error @+1 {{dynamic sizes not needed when copying}}
  %0 = bufferization.alloc_tensor(%n) copy(%t) : tensor<3xi8>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{needs a tensor to copy}}
  %0 = bufferization.alloc_tensor() : tensor<*xi8>
  return
}

// -----

func.func @f(%m: memref<3xi8>) {
  // expected-error @+1 {{do not match}}
  %0 = bufferization.to_tensor %m : memref<3xi8> to tensor<?xi8>
  return
}

// -----

func.func @f(%t: tensor<3xi8>) {
  // expected-error @+1 {{same element type}}
  %0 = bufferization.to_buffer %t : tensor<3xi8> to memref<3xf32>
  return
}

// -----

func.func @f(%t: tensor<3xi8>, %m: memref<3xi8>) {
  // expected-error @+1 {{'writable' must be specified}}
  bufferization.materialize_in_destination %t in %m : (tensor<3xi8>, memref<3xi8>) -> ()
  return
}

// -----

func.func @f(%t: tensor<3xi8>) {
  // expected-error @+1 {{'restrict' is valid only}}
  %0 = bufferization.materialize_in_destination %t in restrict %t : (tensor<3xi8>, tensor<3xi8>) -> tensor<3xi8>
  return
}

// -----

func.func @f(%t: tensor<3xi8>) {
  // expected-error @+1 {{number of tensor results}}
  bufferization.materialize_in_destination %t in %t : (tensor<3xi8>, tensor<3xi8>) -> ()
  return
}

// -----

func.func @f(%t: tensor<3xi8>, %long: memref<4xi8>) {
  // expected-error @+1 {{shapes are incompatible}}
  bufferization.materialize_in_destination %t in writable %long : (tensor<3xi8>, memref<4xi8>) -> ()
  return
}

// -----

func.func @f(%m: memref<3xi8>, %c: i1) {
  // expected-error @+1 {{same number of conditions}}
  bufferization.dealloc (%m : memref<3xi8>) if (%c, %c)
  return
}
