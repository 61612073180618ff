// RUN: pyopt %s -split-input-file -transform-interpreter -verify-diagnostics -mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @named
// CHECK: %[[FLAT:.*]] = linalg.mul ins({{.*}} : tensor<?xf32>, tensor<?xf32>)
// CHECK: tensor.expand_shape %[[FLAT]] {{.*}} output_shape [2, %{{.*}}, 3]
func.func @named(%a: tensor<2x?x3xf32>, %b: tensor<2x?x3xf32>, %out: tensor<2x?x3xf32>) -> tensor<2x?x3xf32> {
  %0 = linalg.mul
      ins(%a, %b : tensor<2x?x3xf32>, tensor<2x?x3xf32>) outs(%out : tensor<2x?x3xf32>) -> tensor<2x?x3xf32>
  return %0 : tensor<2x?x3xf32>
}

// CHECK-LABEL: @buffer
// CHECK: linalg.fill ins(%arg0 : f32) outs(%{{.*}} : memref<20xf32>)
func.func @buffer(%a: f32, %out: memref<4x5xf32>) {
  linalg.fill
      ins(%a : f32) outs(%out : memref<4x5xf32>)
  return
}

// CHECK-LABEL: @flat_already
// CHECK-NEXT: linalg.abs ins(%arg0
func.func @flat_already(%a: tensor<4xf32>, %out: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.abs
      ins(%a : tensor<4xf32>) outs(%out : tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!transform.any_op) -> !transform.any_op
    %flat = transform.structured.flatten_elementwise %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @reduction(%a: tensor<6x10xf32>, %b: tensor<10x8xf32>, %out: tensor<6x8xf32>) -> tensor<6x8xf32> {
  // expected-note @below {{when applied to this op}}
  %0 = linalg.matmul
      ins(%a, %b : tensor<6x10xf32>, tensor<10x8xf32>) outs(%out : tensor<6x8xf32>) -> tensor<6x8xf32>
  return %0 : tensor<6x8xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{expected an elementwise op}}
    %flat = transform.structured.flatten_elementwise %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @broadcast(%a: tensor<?xf32>, %out: tensor<?x?xf32>) -> tensor<?x?xf32> {
  // expected-note @below {{when applied to this op}}
  %0 = linalg.elementwise kind=#linalg.elementwise_kind<exp>
      indexing_maps = [affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>]
      ins(%a : tensor<?xf32>) outs(%out : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{broadcast or transposed}}
    %flat = transform.structured.flatten_elementwise %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @transposed(%a: tensor<4x4xf32>, %out: tensor<4x4xf32>) -> tensor<4x4xf32> {
  // expected-note @below {{when applied to this op}}
  %0 = linalg.elementwise kind=#linalg.elementwise_kind<exp>
      indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>]
      ins(%a : tensor<4x4xf32>) outs(%out : tensor<4x4xf32>) -> tensor<4x4xf32>
  return %0 : tensor<4x4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{broadcast or transposed}}
    %flat = transform.structured.flatten_elementwise %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @gaps(%a: f32, %out: memref<4x5xf32, strided<[?, 1]>>) {
  // expected-note @below {{when applied to this op}}
  linalg.fill
      ins(%a : f32) outs(%out : memref<4x5xf32, strided<[?, 1]>>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{may have gaps}}
    %flat = transform.structured.flatten_elementwise %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
