// RUN: pyopt %s -eliminate-empty-tensors --check-passes | FileCheck %s
// RUN: pyopt %s -empty-tensor-to-alloc-tensor | FileCheck %s --check-prefix=ALLOC

// CHECK-LABEL: @inserted
// CHECK: %[[PART:.*]] = tensor.extract_slice %arg0[%arg2] [2] [1]
// CHECK: linalg.fill {{.*}} outs(%[[PART]] :
// ALLOC-LABEL: @inserted
// ALLOC-NEXT: bufferization.alloc_tensor() : tensor<2xf32>
func.func @inserted(%t: tensor<4xf32>, %x: f32, %at: index) -> tensor<4xf32> {
  %empty = tensor.empty() : tensor<2xf32>
  %full = linalg.fill ins(%x : f32) outs(%empty : tensor<2xf32>) -> tensor<2xf32>
  %u = tensor.insert_slice %full into %t[%at] [2] [1] : tensor<2xf32> into tensor<4xf32>
  return %u : tensor<4xf32>
}

// The box may be out of bounds where the insertion does not run.
// CHECK-LABEL: @guarded
// CHECK-NOT: tensor.extract_slice
func.func @guarded(%t: tensor<4xf32>, %x: f32, %at: index, %fits: i1) -> tensor<4xf32> {
  %empty = tensor.empty() : tensor<2xf32>
  %full = linalg.fill ins(%x : f32) outs(%empty : tensor<2xf32>) -> tensor<2xf32>
  %r = scf.if %fits -> tensor<4xf32> {
    %u = tensor.insert_slice %full into %t[%at] [2] [1] : tensor<2xf32> into tensor<4xf32>
    scf.yield %u : tensor<4xf32>
  } else {
    scf.yield %t : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}

// CHECK-LABEL: @into_memref
// CHECK: %[[OUT:.*]] = bufferization.to_tensor %arg0 restrict writable
// CHECK: %[[FULL:.*]] = linalg.fill {{.*}} outs(%[[OUT]] :
// CHECK: materialize_in_destination %[[FULL]] in writable %arg0
func.func @into_memref(%out: memref<4xf32>, %x: f32) {
  %empty = tensor.empty() : tensor<4xf32>
  %full = linalg.fill ins(%x : f32) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  bufferization.materialize_in_destination %full in restrict writable %out : (tensor<4xf32>, memref<4xf32>) -> ()
  return
}

// CHECK-LABEL: @memref_is_read_between
// CHECK-NOT: to_tensor
func.func @memref_is_read_between(%out: memref<4xf32>, %x: f32, %i: index) -> f32 {
  %empty = tensor.empty() : tensor<4xf32>
  %full = linalg.fill ins(%x : f32) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  %old = memref.load %out[%i] : memref<4xf32>
  bufferization.materialize_in_destination %full in restrict writable %out : (tensor<4xf32>, memref<4xf32>) -> ()
  return %old : f32
}

// CHECK-LABEL: @tensor_is_read_later
// CHECK-NOT: to_tensor
func.func @tensor_is_read_later(%out: memref<4xf32>, %x: f32, %y: f32, %i: index) -> f32 {
  %empty = tensor.empty() : tensor<4xf32>
  %full = linalg.fill ins(%x : f32) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  bufferization.materialize_in_destination %full in restrict writable %out : (tensor<4xf32>, memref<4xf32>) -> ()
  memref.store %y, %out[%i] : memref<4xf32>
  %first = tensor.extract %full[%i] : tensor<4xf32>
  return %first : f32
}
