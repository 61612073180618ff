// RUN: pyopt %s | FileCheck %s
// RUN: pyopt %s -mlir-print-op-generic | pyopt | FileCheck %s
// RUN: pyopt %s -mlir-print-op-generic | FileCheck %s --check-prefix=GENERIC
// RUN: pyopt %s -canonicalize -cse | FileCheck %s --check-prefix=KEPT
// RUN: pyopt %s -one-shot-bufferize=bufferize-function-boundaries -tm-tensor-to-loops | FileCheck %s --check-prefix=LOWERED

// LOWERED-NOT: tm_tensor

func.func @on_tensors(%x: tensor<?x4xf32>, %row: tensor<4xf32>, %at: tensor<?x1xi64>, %ids: tensor<?x4xi32>) {
  // KEPT-LABEL: @on_tensors
  // KEPT-NEXT: return
  // CHECK: %0:2 = tm_tensor.scan dimension(0) inclusive(false) ins(%arg0 : tensor<?x4xf32>) outs(%arg0, %arg1 : tensor<?x4xf32>, tensor<4xf32>) {
  // CHECK: tm_tensor.yield %{{.*}} : f32
  // CHECK-NEXT: } -> tensor<?x4xf32>, tensor<4xf32>
  // GENERIC: <{dimension = 0 : i64, inclusive = false, operandSegmentSizes = array<i32: 1, 2>}>
  %0:2 = tm_tensor.scan dimension(0) inclusive(false) ins(%x : tensor<?x4xf32>) outs(%x, %row : tensor<?x4xf32>, tensor<4xf32>) {
  ^bb0(%total: f32, %next: f32):
    tm_tensor.yield %total : f32
  } -> tensor<?x4xf32>, tensor<4xf32>
  // CHECK: tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(true) ins(%arg0, %arg2 : tensor<?x4xf32>, tensor<?x1xi64>) outs(%arg0 : tensor<?x4xf32>) {
  // GENERIC: <{dimension_map = array<i64: 0>, operandSegmentSizes = array<i32: 2, 1>, unique_indices = true}>
  %1 = tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(true) ins(%x, %at : tensor<?x4xf32>, tensor<?x1xi64>) outs(%x : tensor<?x4xf32>) {
  ^bb0(%new: f32, %old: f32):
    tm_tensor.yield %new : f32
  } -> tensor<?x4xf32>
  // CHECK: tm_tensor.sort dimension(1) outs(%arg0, %arg3 : tensor<?x4xf32>, tensor<?x4xi32>) {
  %2:2 = tm_tensor.sort dimension(1) outs(%x, %ids : tensor<?x4xf32>, tensor<?x4xi32>) {
  ^bb0(%a: f32, %b: f32, %i: i32, %j: i32):
    %less = arith.cmpf ole, %a, %b : f32
    tm_tensor.yield %less : i1
  } -> tensor<?x4xf32>, tensor<?x4xi32>
  // CHECK: tm_tensor.topk dimension(1) ins(%arg0 : tensor<?x4xf32>) outs(%arg0, %arg3 : tensor<?x4xf32>, tensor<?x4xi32>) {
  %3:2 = tm_tensor.topk dimension(1) ins(%x : tensor<?x4xf32>) outs(%x, %ids : tensor<?x4xf32>, tensor<?x4xi32>) {
  ^bb0(%a: f32, %b: f32):
    %more = arith.cmpf ogt, %a, %b : f32
    tm_tensor.yield %more : i1
  } -> tensor<?x4xf32>, tensor<?x4xi32>
  // CHECK: tm_tensor.attention {scale = 5.000000e-01 : f64} ins(%arg0, %arg0, %arg0 : tensor<?x4xf32>, tensor<?x4xf32>, tensor<?x4xf32>) outs(%arg0 : tensor<?x4xf32>) -> tensor<?x4xf32>
  // GENERIC: <{operandSegmentSizes = array<i32: 3, 1>, scale = 5.000000e-01 : f64}>
  %4 = tm_tensor.attention {scale = 0.5} ins(%x, %x, %x : tensor<?x4xf32>, tensor<?x4xf32>, tensor<?x4xf32>) outs(%x : tensor<?x4xf32>) -> tensor<?x4xf32>
  return
}

func.func @on_memrefs(%x: memref<4xi8>) {
  // KEPT-LABEL: @on_memrefs
  // KEPT-NEXT: tm_tensor.sort
  // CHECK: tm_tensor.sort dimension(0) outs(%arg0 : memref<4xi8>) {
  tm_tensor.sort dimension(0) outs(%x : memref<4xi8>) {
  ^bb0(%a: i8, %b: i8):
    %less = arith.cmpi slt, %a, %b : i8
    tm_tensor.yield %less : i1
  }
  return
}
