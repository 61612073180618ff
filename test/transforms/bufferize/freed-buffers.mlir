// RUN: pyopt %s -bufferize-program | FileCheck %s

// CHECK-LABEL: @result_outlives_the_buffer
// CHECK: %[[NEW:.*]] = memref.alloc
// CHECK: memref.store %arg1, %[[NEW]]
// CHECK: memref.dealloc %arg0
// CHECK-NEXT: return %[[NEW]]
func.func @result_outlives_the_buffer(%m: memref<4xf32>, %x: f32, %i: index) -> tensor<4xf32> {
  %t = bufferization.to_tensor %m restrict writable : memref<4xf32> to tensor<4xf32>
  %u = tensor.insert %x into %t[%i] : tensor<4xf32>
  memref.dealloc %m : memref<4xf32>
  return %u : tensor<4xf32>
}

// CHECK-LABEL: @tensor_outlives_the_buffer
// CHECK: memref.copy %arg0, %[[NEW:.*]] :
// CHECK: memref.dealloc %arg0
// CHECK-NEXT: return %[[NEW]]
func.func @tensor_outlives_the_buffer(%m: memref<4xf32>) -> tensor<4xf32> {
  %t = bufferization.to_tensor %m restrict : memref<4xf32> to tensor<4xf32>
  memref.dealloc %m : memref<4xf32>
  return %t : tensor<4xf32>
}

// CHECK-LABEL: @read_in_time
// CHECK-NEXT: memref.load %arg0
func.func @read_in_time(%m: memref<4xf32>, %i: index) -> f32 {
  %t = bufferization.to_tensor %m restrict : memref<4xf32> to tensor<4xf32>
  %x = tensor.extract %t[%i] : tensor<4xf32>
  memref.dealloc %m : memref<4xf32>
  return %x : f32
}
