// RUN: pyopt %s -split-input-file -bufferize-program -verify-diagnostics

func.func @written_later(%x: f32, %i: index) -> tensor<4xf32> {
  %m = memref.alloc() : memref<4xf32>
  // expected-error @+1 {{gives a tensor that is still used after its buffer is written}}
  %t = bufferization.to_tensor %m : memref<4xf32> to tensor<4xf32>
  // expected-note @+1 {{the buffer is written here}}
  memref.store %x, %m[%i] : memref<4xf32>
  return %t : tensor<4xf32>
}

// -----

func.func @written_after_the_last_use(%m: memref<4xf32>, %x: f32, %i: index) -> f32 {
  %t = bufferization.to_tensor %m : memref<4xf32> to tensor<4xf32>
  %old = tensor.extract %t[%i] : tensor<4xf32>
  memref.store %x, %m[%i] : memref<4xf32>
  return %old : f32
}
