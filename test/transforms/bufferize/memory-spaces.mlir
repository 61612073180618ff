// RUN: pyopt %s -one-shot-bufferize=use-encoding-for-memory-space | FileCheck %s
// RUN: pyopt %s -one-shot-bufferize=must-infer-memory-space -verify-diagnostics
// RUN: not pyopt %s -one-shot-bufferize="must-infer-memory-space use-encoding-for-memory-space" 2>&1 | FileCheck %s --check-prefix=BOTH

// BOTH: rule each other out

// CHECK-LABEL: @copies_stay_in_their_space
// CHECK-COUNT-2: memref.alloc() {{.*}} : memref<4xf32, 3>
func.func @copies_stay_in_their_space(%x: f32, %y: f32, %i: index) -> (f32, f32) {
  %t = bufferization.alloc_tensor() {memory_space = 3} : tensor<4xf32>
  %xs = linalg.fill ins(%x : f32) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  %ys = linalg.fill ins(%y : f32) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  %a = tensor.extract %xs[%i] : tensor<4xf32>
  %b = tensor.extract %ys[%i] : tensor<4xf32>
  return %a, %b : f32, f32
}

// CHECK-LABEL: @encoding
// CHECK: memref.alloc() {{.*}} : memref<4xf32, 1>
func.func @encoding(%x: f32) -> tensor<4xf32, 1> {
  // expected-error @+1 {{nothing says which memory space}}
  %t = tensor.splat %x : tensor<4xf32, 1>
  return %t : tensor<4xf32, 1>
}
