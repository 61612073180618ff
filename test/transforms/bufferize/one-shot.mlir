// RUN: pyopt %s -allow-unregistered-dialect -one-shot-bufferize=allow-unknown-ops | FileCheck %s --check-prefix=SEAMS
// RUN: pyopt %s -allow-unregistered-dialect -one-shot-bufferize="allow-unknown-ops bufferize-function-boundaries" | FileCheck %s --check-prefix=CALLS
// RUN: pyopt %s -allow-unregistered-dialect -one-shot-bufferize="allow-unknown-ops bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map unknown-type-conversion=identity-layout-map copy-before-write buffer-alignment=16" | FileCheck %s --check-prefix=COPIES
// RUN: pyopt %s -allow-unregistered-dialect -one-shot-bufferize=dialect-filter=linalg,bufferization | FileCheck %s --check-prefix=FILTER
// RUN: pyopt %s -allow-unregistered-dialect -one-shot-bufferize -verify-diagnostics

// SEAMS-LABEL: @update(%arg0: tensor<4xf32>
// SEAMS-NEXT: %[[OLD:.*]] = bufferization.to_buffer %arg0 : tensor<4xf32> to memref<4xf32, strided<[?], offset: ?>>
// SEAMS: memref.copy %[[OLD]], %[[NEW:.*]] :
// SEAMS: bufferization.to_tensor %[[NEW]]
// CALLS-LABEL: @update(%arg0: memref<4xf32, strided<[?], offset: ?>>
// CALLS-NEXT: memref.store %arg1, %arg0
// CALLS-NEXT: return %arg0
// COPIES-LABEL: @update(%arg0: memref<4xf32>, %arg1: f32, %arg2: index) -> memref<4xf32>
// COPIES-NEXT: memref.alloc() {alignment = 16 : i64}
// COPIES-NEXT: memref.copy %arg0
// FILTER-LABEL: @update
// FILTER-NEXT: tensor.insert
func.func @update(%t: tensor<4xf32>, %x: f32, %i: index) -> tensor<4xf32> {
  %u = tensor.insert %x into %t[%i] : tensor<4xf32>
  return %u : tensor<4xf32>
}

// CALLS-LABEL: @protected(
// CALLS-NEXT: %[[OWN:.*]] = memref.alloc
// CALLS-NEXT: memref.copy %arg0, %[[OWN]]
// CALLS: %[[UPDATED:.*]] = call @update
// CALLS-NEXT: return %[[UPDATED]]
func.func @protected(%t: tensor<4xf32> {bufferization.writable = false}, %x: f32, %i: index) -> tensor<4xf32> {
  %u = func.call @update(%t, %x, %i) : (tensor<4xf32>, f32, index) -> tensor<4xf32>
  return %u : tensor<4xf32>
}

// SEAMS-LABEL: @unknown
// SEAMS: %[[GIVEN:.*]] = bufferization.to_tensor
// SEAMS: %[[TAKEN:.*]] = "other.filter"(%[[GIVEN]])
// SEAMS: bufferization.to_buffer %[[TAKEN]] : tensor<4xf32> to memref<4xf32, strided<[?], offset: ?>>
// COPIES: bufferization.to_buffer %{{.*}} : tensor<4xf32> to memref<4xf32>
func.func @unknown(%x: f32, %i: index) -> f32 {
  %t = tensor.splat %x : tensor<4xf32>
  // expected-error @+1 {{cannot be bufferized}}
  %u = "other.filter"(%t) : (tensor<4xf32>) -> tensor<4xf32>
  %y = tensor.extract %u[%i] : tensor<4xf32>
  return %y : f32
}

// FILTER-LABEL: @empties
// FILTER: linalg.fill {{.*}} outs(%{{.*}} : memref<2xf32>)
// FILTER: tensor.insert_slice
func.func @empties(%t: tensor<4xf32>, %x: f32) -> (tensor<4xf32>, tensor<2xf32>) {
  %empty = tensor.empty() : tensor<2xf32>
  %only_inserted = linalg.fill ins(%x : f32) outs(%empty : tensor<2xf32>) -> tensor<2xf32>
  %u = tensor.insert_slice %only_inserted into %t[1] [2] [1] : tensor<2xf32> into tensor<4xf32>
  %also_returned = linalg.fill ins(%x : f32) outs(%empty : tensor<2xf32>) -> tensor<2xf32>
  %v = tensor.insert_slice %also_returned into %u[0] [2] [1] : tensor<2xf32> into tensor<4xf32>
  return %v, %also_returned : tensor<4xf32>, tensor<2xf32>
}
