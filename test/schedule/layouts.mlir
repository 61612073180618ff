// RUN: pyopt %s -linalg-generalize -schedule-choose-layouts --target=x86_64-linux-gnu --cpu=x86-64-v3 | FileCheck %s

!image = tensor<?x16x6x6xf32>
!padded = tensor<?x16x8x8xf32>

// CHECK-LABEL: @transposes_only_at_the_edges
// CHECK: ins(%arg0 : tensor<?x16x6x6xf32>) outs(%{{.*}} : tensor<?x6x6x16xf32>)
// CHECK: tensor.pad %{{.*}} low[0, 1, 1, 0] high[0, 1, 1, 0]
// CHECK: : tensor<?x8x8x16xf32>, tensor<3x3x16x16xf32>) outs(%{{.*}} : tensor<?x6x6x16xf32>)
// CHECK-NOT: tensor<?x16x
// CHECK: %[[JOINED:.*]] = tensor.concat dim(3)
// CHECK: ins(%[[JOINED]] : tensor<?x6x6x32xf32>) outs(%{{.*}} : tensor<?x32x6x6xf32>)
func.func @transposes_only_at_the_edges(%x: !image, %n: index) -> tensor<?x32x6x6xf32> {
  %zero = arith.constant 0.0 : f32
  %w = arith.constant dense<0.5> : tensor<16x16x3x3xf32>
  %padded = tensor.pad %x low[0, 0, 1, 1] high[0, 0, 1, 1] {
  ^bb0(%a: index, %b: index, %c: index, %d: index):
    tensor.yield %zero : f32
  } : !image to !padded
  %empty = tensor.empty(%n) : !image
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !image) -> !image
  %y = linalg.conv_2d_nchw_fchw ins(%padded, %w : !padded, tensor<16x16x3x3xf32>) outs(%zeros : !image) -> !image
  %sum = linalg.add ins(%x, %y : !image, !image) outs(%empty : !image) -> !image
  %joined = tensor.concat dim(1) %sum, %y : (!image, !image) -> tensor<?x32x6x6xf32>
  return %joined : tensor<?x32x6x6xf32>
}

// CHECK-LABEL: @photo_stays
// CHECK: ins(%arg0, %arg1 : tensor<1x3x10x10xf32>, tensor<16x3x5x5xf32>) outs(%{{.*}} : tensor<1x6x6x16xf32>)
func.func @photo_stays(%x: tensor<1x3x10x10xf32>, %w: tensor<16x3x5x5xf32>, %init: tensor<1x16x6x6xf32>) -> tensor<1x16x6x6xf32> {
  %y = linalg.conv_2d_nchw_fchw ins(%x, %w : tensor<1x3x10x10xf32>, tensor<16x3x5x5xf32>) outs(%init : tensor<1x16x6x6xf32>) -> tensor<1x16x6x6xf32>
  return %y : tensor<1x16x6x6xf32>
}

// CHECK-LABEL: @lone_depthwise
// CHECK-NOT: x16xf32>
func.func @lone_depthwise(%x: !padded, %w: tensor<16x3x3xf32>, %init: !image) -> !image {
  %y = linalg.depthwise_conv_2d_nchw_chw ins(%x, %w : !padded, tensor<16x3x3xf32>) outs(%init : !image) -> !image
  return %y : !image
}

// CHECK-LABEL: @lone_pointwise
// CHECK-NOT: x16xf32>
func.func @lone_pointwise(%x: !image, %w: tensor<16x16x1x1xf32>, %init: !image) -> !image {
  %y = linalg.conv_2d_nchw_fchw ins(%x, %w : !image, tensor<16x16x1x1xf32>) outs(%init : !image) -> !image
  return %y : !image
}

// CHECK-LABEL: @few_filters
// CHECK-NOT: x2xf32>
func.func @few_filters(%x: !padded, %w: tensor<2x16x3x3xf32>, %init: tensor<?x2x6x6xf32>) -> tensor<?x2x6x6xf32> {
  %y = linalg.conv_2d_nchw_fchw ins(%x, %w : !padded, tensor<2x16x3x3xf32>) outs(%init : tensor<?x2x6x6xf32>) -> tensor<?x2x6x6xf32>
  return %y : tensor<?x2x6x6xf32>
}

// CHECK-LABEL: @short_sums
// CHECK-NOT: x16xf32>
func.func @short_sums(%x: tensor<?x3x8x8xf32>, %w: tensor<16x3x3x3xf32>, %init: !image) -> !image {
  %y = linalg.conv_2d_nchw_fchw ins(%x, %w : tensor<?x3x8x8xf32>, tensor<16x3x3x3xf32>) outs(%init : !image) -> !image
  return %y : !image
}
