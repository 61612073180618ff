// RUN: pyopt %s -linalg-generalize -schedule-tile-strips --target=x86_64-linux-gnu --cpu=x86-64-v4 | FileCheck %s

!in = tensor<1x256x64x8xf32>
!wide = tensor<1x256x64x128xf32>
!padded = tensor<1x258x66x128xf32>
!out = tensor<1x128x32x128xf32>

// CHECK-LABEL: @strips
// CHECK: scf.for
// CHECK: outs(%{{.*}} : tensor<1x[[ROWS:[0-9][0-9]?]]x64x128xf32>)
// CHECK: tensor.pad
// CHECK: tensor.extract_slice %padded[0, %{{.*}}, 0, 0] [1, [[ROWS]], 66, 128]
// CHECK: arith.maximumf
// CHECK: tensor.insert_slice
// CHECK: {schedule.parallel}
func.func @strips(%x: !in, %w: tensor<1x1x8x128xf32>, %sums: !wide, %window: tensor<3x3xf32>, %init: !out) -> !out {
  %zero = arith.constant 0.0 : f32
  %y = linalg.conv_2d_nhwc_hwcf ins(%x, %w : !in, tensor<1x1x8x128xf32>) outs(%sums : !wide) -> !wide
  %padded = tensor.pad %y low[0, 1, 1, 0] high[0, 1, 1, 0] {
  ^bb0(%a: index, %b: index, %c: index, %d: index):
    tensor.yield %zero : f32
  } : !wide to !padded
  %z = linalg.pooling_nhwc_max {strides = dense<2> : vector<2xi64>} ins(%padded, %window : !padded, tensor<3x3xf32>) outs(%init : !out) -> !out
  return %z : !out
}

// CHECK-LABEL: @image_is_needed_whole
// CHECK-NOT: scf.for
func.func @image_is_needed_whole(%x: !in, %w: tensor<1x1x8x128xf32>, %sums: !wide, %window: tensor<2x2xf32>, %init: !out) -> (!wide, !out) {
  %y = linalg.conv_2d_nhwc_hwcf ins(%x, %w : !in, tensor<1x1x8x128xf32>) outs(%sums : !wide) -> !wide
  %z = linalg.pooling_nhwc_max {strides = dense<2> : vector<2xi64>} ins(%y, %window : !wide, tensor<2x2xf32>) outs(%init : !out) -> !out
  return %y, %z : !wide, !out
}

!small = tensor<1x8x8x8xf32>
!pooled = tensor<1x7x7x8xf32>

// CHECK-LABEL: @image_fits_the_cache
// CHECK-NOT: scf.for
func.func @image_fits_the_cache(%x: !small, %w: tensor<1x1x8x8xf32>, %window: tensor<2x2xf32>, %init: !pooled) -> !pooled {
  %y = linalg.conv_2d_nhwc_hwcf ins(%x, %w : !small, tensor<1x1x8x8xf32>) outs(%x : !small) -> !small
  %z = linalg.pooling_nhwc_max ins(%y, %window : !small, tensor<2x2xf32>) outs(%init : !pooled) -> !pooled
  return %z : !pooled
}
