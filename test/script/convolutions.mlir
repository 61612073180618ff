// RUN: pyopt %s -split-input-file -transform-interpreter -verify-diagnostics -mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @windows_as_rows
// CHECK: %[[COLUMNS:.*]] = linalg.generic
// CHECK-SAME: (d0, (d1 floordiv 5) * 2 + d2 floordiv 4, d1 mod 5 + ((d2 mod 4) floordiv 2) * 3, d2 mod 2)
// CHECK: ins(%[[COLUMNS]], %{{.*}} : tensor<1x15x12xf32>, tensor<12x4xf32>)
// CHECK: tensor.expand_shape
func.func @windows_as_rows(%a: tensor<1x7x8x2xf32>, %b: tensor<3x2x2x4xf32>, %out: tensor<1x3x5x4xf32>) -> tensor<1x3x5x4xf32> {
  %0 = linalg.conv_2d_nhwc_hwcf {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 3]> : tensor<2xi64>}
      ins(%a, %b : tensor<1x7x8x2xf32>, tensor<3x2x2x4xf32>) outs(%out : tensor<1x3x5x4xf32>) -> tensor<1x3x5x4xf32>
  return %0 : tensor<1x3x5x4xf32>
}

// CHECK-LABEL: @windows_as_columns
// CHECK: ins({{.*}} : tensor<5x12xf32>, tensor<2x12x9xf32>)
func.func @windows_as_columns(%a: tensor<2x3x4x4xf32>, %b: tensor<5x3x2x2xf32>, %out: tensor<2x5x3x3xf32>) -> tensor<2x5x3x3xf32> {
  %0 = linalg.conv_2d_nchw_fchw
      ins(%a, %b : tensor<2x3x4x4xf32>, tensor<5x3x2x2xf32>) outs(%out : tensor<2x5x3x3xf32>) -> tensor<2x5x3x3xf32>
  return %0 : tensor<2x5x3x3xf32>
}

// CHECK-LABEL: @depthwise
// CHECK: linalg.batch_matvec ins({{.*}} : tensor<3x9x4xf32>, tensor<3x4xf32>)
func.func @depthwise(%a: tensor<1x4x4x3xf32>, %b: tensor<2x2x3xf32>, %out: tensor<1x3x3x3xf32>) -> tensor<1x3x3x3xf32> {
  %0 = linalg.depthwise_conv_2d_nhwc_hwc
      ins(%a, %b : tensor<1x4x4x3xf32>, tensor<2x2x3xf32>) outs(%out : tensor<1x3x3x3xf32>) -> tensor<1x3x3x3xf32>
  return %0 : tensor<1x3x3x3xf32>
}

// CHECK-LABEL: @depthwise_batch
// CHECK: ins({{.*}} : tensor<2x3x9x4xf32>, tensor<3x4xf32>)
func.func @depthwise_batch(%a: tensor<2x4x4x3xf32>, %b: tensor<2x2x3xf32>, %out: tensor<2x3x3x3xf32>) -> tensor<2x3x3x3xf32> {
  %0 = linalg.depthwise_conv_2d_nhwc_hwc
      ins(%a, %b : tensor<2x4x4x3xf32>, tensor<2x2x3xf32>) outs(%out : tensor<2x3x3x3xf32>) -> tensor<2x3x3x3xf32>
  return %0 : tensor<2x3x3x3xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!transform.any_op) -> !transform.any_op
    %new:2 = transform.structured.convert_conv2d_to_img2col %op : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @dynamic(%a: tensor<?x4x4x3xf32>, %b: tensor<2x2x3x5xf32>, %out: tensor<?x3x3x5xf32>) -> tensor<?x3x3x5xf32> {
  // expected-note @below {{when applied to this op}}
  %0 = linalg.conv_2d_nhwc_hwcf
      ins(%a, %b : tensor<?x4x4x3xf32>, tensor<2x2x3x5xf32>) outs(%out : tensor<?x3x3x5xf32>) -> tensor<?x3x3x5xf32>
  return %0 : tensor<?x3x3x5xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{expected tensors of static shapes}}
    %new:2 = transform.structured.convert_conv2d_to_img2col %op : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @no_convolution(%a: tensor<6x10xf32>, %b: tensor<10x8xf32>, %out: tensor<6x8xf32>) -> tensor<6x8xf32> {
  // expected-note @below {{when applied to this op}}
  %0 = linalg.matmul
      ins(%a, %b : tensor<6x10xf32>, tensor<10x8xf32>) outs(%out : tensor<6x8xf32>) -> tensor<6x8xf32>
  return %0 : tensor<6x8xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{expected one of linalg.conv_2d}}
    %new:2 = transform.structured.convert_conv2d_to_img2col %op : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @filter_in_a_buffer
// CHECK: %[[NEW:.*]] = memref.alloc(%{{.*}}) : memref<2x2x3x?xf32>
// CHECK: linalg.transpose ins(%arg1 {{.*}}) outs(%[[NEW]] {{.*}}) permutation = [1, 2, 3, 0]
// CHECK: linalg.conv_2d_nhwc_hwcf {{.*}} ins(%arg0, %[[NEW]] :
// CHECK-NEXT: memref.dealloc %[[NEW]]
func.func @filter_in_a_buffer(%a: memref<1x4x4x3xf32>, %b: memref<?x2x2x3xf32>, %out: memref<1x3x3x?xf32>) {
  linalg.conv_2d_nhwc_fhwc
      ins(%a, %b : memref<1x4x4x3xf32>, memref<?x2x2x3xf32>) outs(%out : memref<1x3x3x?xf32>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!transform.any_op) -> !transform.any_op
    %new = transform.structured.transpose_conv2d %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @filters_are_last(%a: tensor<1x4x4x3xf32>, %b: tensor<2x2x3x5xf32>, %out: tensor<1x3x3x5xf32>) -> tensor<1x3x3x5xf32> {
  // expected-note @below {{when applied to this op}}
  %0 = linalg.conv_2d_nhwc_hwcf
      ins(%a, %b : tensor<1x4x4x3xf32>, tensor<2x2x3x5xf32>) outs(%out : tensor<1x3x3x5xf32>) -> tensor<1x3x3x5xf32>
  return %0 : tensor<1x3x3x5xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{expected linalg.conv_2d_nhwc_fhwc}}
    %new = transform.structured.transpose_conv2d %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @left_by_default
// CHECK: %[[LEFT:.*]] = linalg.transpose ins(%arg0
// CHECK: linalg.matmul indexing_maps = [affine_map<(d0, d1, d2) -> (d2, d0)>, {{.*}} ins(%[[LEFT]], %arg1
func.func @left_by_default(%a: tensor<6x10xf32>, %b: tensor<10x8xf32>, %out: tensor<6x8xf32>) -> tensor<6x8xf32> {
  %0 = linalg.matmul
      ins(%a, %b : tensor<6x10xf32>, tensor<10x8xf32>) outs(%out : tensor<6x8xf32>) -> tensor<6x8xf32>
  return %0 : tensor<6x8xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!transform.any_op) -> !transform.any_op
    %new = transform.structured.transpose_matmul %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @twice(%a: tensor<6x10xf32>, %b: tensor<10x8xf32>, %out: tensor<6x8xf32>) -> tensor<6x8xf32> {
  // expected-note @below {{when applied to this op}}
  %0 = linalg.matmul
      ins(%a, %b : tensor<6x10xf32>, tensor<10x8xf32>) outs(%out : tensor<6x8xf32>) -> tensor<6x8xf32>
  return %0 : tensor<6x8xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!transform.any_op) -> !transform.any_op
    %once = transform.structured.transpose_matmul %op <rhs> : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{default maps}}
    %twice = transform.structured.transpose_matmul %once <rhs> : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
