// RUN: pyopt %s -split-input-file -transform-interpreter | FileCheck %s

!op = !transform.any_op

// CHECK-LABEL: @three_outputs_in_two_tiles
// CHECK: scf.for
// CHECK:   linalg.matmul {{.*}} : tensor<1x3xf32>, tensor<3x4xf32>)
// CHECK: tensor.pad %arg0 low[0, 0, 0, 0] high[0, 0, 1, 0]
// CHECK: linalg.winograd_input_transform fmr(F_2_3) {{.*}} -> tensor<1x4x2x2x1x3xf32>
// CHECK: linalg.batch_matmul {{.*}} -> tensor<4x4x5xf32>
// CHECK: %[[PADDED:.*]] = linalg.winograd_output_transform
// CHECK: tensor.extract_slice %[[PADDED]][0, 0, 0, 0] [1, 2, 3, 5]
func.func @three_outputs_in_two_tiles(%a: tensor<1x2x5x3xf32>, %w: tensor<5x1x3x3xf32>, %c: tensor<1x2x3x5xf32>) -> tensor<1x2x3x5xf32> {
  %0 = linalg.conv_2d_nhwc_fhwc ins(%a, %w : tensor<1x2x5x3xf32>, tensor<5x1x3x3xf32>) outs(%c : tensor<1x2x3x5xf32>) -> tensor<1x2x3x5xf32>
  return %0 : tensor<1x2x3x5xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.conv_2d_nhwc_fhwc"]} in %root : (!op) -> !op
    %1 = transform.structured.winograd_conv2d %0 {fmr = 0 : i32} : (!op) -> !transform.op<"tensor.extract_slice">
    %2 = transform.structured.match ops{["linalg.winograd_filter_transform"]} in %root : (!op) -> !op
    %3 = transform.structured.decompose_winograd_op %2 : (!op) -> !transform.op<"scf.for">
    transform.yield
  }
}

// -----

!op = !transform.any_op

// CHECK-LABEL: @one_column
// CHECK: tensor.extract_slice %arg0{{.*}} to tensor<1x7x2xi8>
// CHECK: linalg.pooling_nwc_max_unsigned {dilations = dense<1> : vector<1xi64>, strides = dense<2> : vector<1xi64>}
// CHECK: tensor.insert_slice {{.*}} : tensor<1x3x2xi8> into tensor<1x3x1x2xi8>
func.func @one_column(%a: tensor<1x7x1x2xi8>, %w: tensor<3x1xi8>, %c: tensor<1x3x1x2xi8>) -> tensor<1x3x1x2xi8> {
  %0 = linalg.pooling_nhwc_max_unsigned {strides = dense<[2, 5]> : tensor<2xi64>}
    ins(%a, %w : tensor<1x7x1x2xi8>, tensor<3x1xi8>) outs(%c : tensor<1x3x1x2xi8>) -> tensor<1x3x1x2xi8>
  return %0 : tensor<1x3x1x2xi8>
}

// CHECK-LABEL: @softmax_in_buffers
// CHECK: %[[ROWS:.*]] = memref.alloc() : memref<4xf32>
// CHECK: arith.divf
// CHECK: memref.dealloc %[[ROWS]]
func.func @softmax_in_buffers(%a: memref<4x6xf32>, %b: memref<4x6xf32>) {
  linalg.softmax dimension(1) ins(%a : memref<4x6xf32>) outs(%b : memref<4x6xf32>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
    %1 = transform.structured.decompose %0 : (!op) -> !op
    %2 = transform.structured.match ops{["linalg.softmax"]} in %root : (!op) -> !op
    %3 = transform.structured.decompose_interface %2 : (!op) -> !transform.op<"linalg.generic">
    transform.yield
  }
}
