// RUN: pyopt %s -simplify-depthwise-conv | FileCheck %s

// CHECK-LABEL: @one_multiplier
// CHECK: linalg.depthwise_conv_2d_nhwc_hwc {{.*}}strides = dense<2> : tensor<2xi64>, tag}
// CHECK: tensor.expand_shape
func.func @one_multiplier(%a: tensor<1x4x4x3xf32>, %b: tensor<2x2x3x1xf32>, %out: tensor<1x2x2x3x?xf32>) -> tensor<1x2x2x3x?xf32> {
  %0 = linalg.depthwise_conv_2d_nhwc_hwcm {tag, strides = dense<2> : tensor<2xi64>}
      ins(%a, %b : tensor<1x4x4x3xf32>, tensor<2x2x3x1xf32>) outs(%out : tensor<1x2x2x3x?xf32>) -> tensor<1x2x2x3x?xf32>
  return %0 : tensor<1x2x2x3x?xf32>
}

// CHECK-LABEL: @two_multipliers
// CHECK-NEXT: linalg.depthwise_conv_2d_nhwc_hwcm
func.func @two_multipliers(%a: tensor<1x4x4x3xf32>, %b: tensor<2x2x3x2xf32>, %out: tensor<1x3x3x3x2xf32>) -> tensor<1x3x3x3x2xf32> {
  %0 = linalg.depthwise_conv_2d_nhwc_hwcm
      ins(%a, %b : tensor<1x4x4x3xf32>, tensor<2x2x3x2xf32>) outs(%out : tensor<1x3x3x3x2xf32>) -> tensor<1x3x3x3x2xf32>
  return %0 : tensor<1x3x3x3x2xf32>
}

// CHECK-LABEL: @buffers
// CHECK-NEXT: linalg.depthwise_conv_2d_nhwc_hwcm
func.func @buffers(%a: memref<1x4x4x3xf32>, %b: memref<2x2x3x1xf32>, %out: memref<1x3x3x3x1xf32>) {
  linalg.depthwise_conv_2d_nhwc_hwcm
      ins(%a, %b : memref<1x4x4x3xf32>, memref<2x2x3x1xf32>) outs(%out : memref<1x3x3x3x1xf32>)
  return
}
