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

// -----

// expected-error @+1 {{'bufferization.writable' is expected to be a boolean attribute}}
func.func @writable_number(%t: tensor<4xf32> {bufferization.writable = 1}) {
  return
}

// -----

// expected-error @+1 {{'bufferization.writable' is invalid on external functions}}
func.func private @writable_without_body(tensor<4xf32> {bufferization.writable = true})

// -----

// expected-error @+1 {{'bufferization.access' is expected to be one of}}
func.func private @unknown_access(tensor<4xf32> {bufferization.access = "append"})

// -----

// expected-error @+1 {{'bufferization.buffer_layout' is expected to be a memref layout}}
func.func private @layout_number(tensor<4xf32> {bufferization.buffer_layout = 3})

// -----

// expected-error @+1 {{'bufferization.writeable' is not supported on an argument}}
func.func private @misspelled(tensor<4xf32> {bufferization.writeable})

// -----

func.func @manual_without_memory() {
  %m = memref.alloc() {bufferization.manual_deallocation} : memref<f32>
  // expected-error @+1 {{can be used only on ops that allocate or free}}
  %x = memref.load %m[] {bufferization.manual_deallocation} : memref<f32>
  return
}
