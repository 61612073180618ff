// RUN: pyopt %s --cpu=x86-64-v3 --target=x86_64 -schedule-select-kernels -schedule-plan-windows -o %t
// RUN: FileCheck %s --check-prefix=PLAN < %t
// RUN: pyopt %t --cpu=x86-64-v3 --target=x86_64 -schedule-vectorize-windows | FileCheck %s

// Two rows of two outputs load 4 x 4 vectors of the image for their 36 products, and never read the output.
// PLAN-LABEL: @depthwise
// PLAN: schedule.kernel, schedule.window
// CHECK-LABEL: @depthwise
// CHECK-NOT: linalg.generic
// CHECK-COUNT-25: vector.load {{.*}} vector<8xf32>
// CHECK-NOT: vector.load
// CHECK-COUNT-4: vector.store
// CHECK-NEXT: return
func.func @depthwise() -> memref<1x2x2x8xf32> {
  %image = memref.alloc() : memref<1x4x4x8xf32>
  %filter = memref.alloc() : memref<3x3x8xf32>
  %out = memref.alloc() : memref<1x2x2x8xf32>
  %zero = arith.constant 0.0 : f32
  linalg.fill ins(%zero : f32) outs(%out : memref<1x2x2x8xf32>)
  linalg.depthwise_conv_2d_nhwc_hwc ins(%image, %filter : memref<1x4x4x8xf32>, memref<3x3x8xf32>) outs(%out : memref<1x2x2x8xf32>)
  return %out : memref<1x2x2x8xf32>
}

// Vectors lie along the width. A stride picks from a wider load.
// CHECK-LABEL: @channel_first_pooling
// CHECK: vector.load {{.*}} vector<16xf32>
// CHECK: vector.shuffle {{.*}} [0, 2, 4, 6, 8, 10, 12, 14]
// CHECK: arith.maxsi {{.*}} vector<8xi32>
func.func @channel_first_pooling() -> memref<1x5x16x16xf32> {
  %image = memref.alloc() : memref<1x5x33x33xf32>
  %window = memref.alloc() : memref<3x3xf32>
  %out = memref.alloc() : memref<1x5x16x16xf32>
  linalg.pooling_nchw_max {strides = dense<2> : vector<2xi64>}
    ins(%image, %window : memref<1x5x33x33xf32>, memref<3x3xf32>) outs(%out : memref<1x5x16x16xf32>)
  return %out : memref<1x5x16x16xf32>
}

// A vector holds two groups of four filters, which a copy of the weights has side by side.
// PLAN-LABEL: @small_groups
// PLAN: memref.alloc() {alignment = 64 : i64} : memref<4x3x3x6x4xf32>
// PLAN: schedule.window
// CHECK-LABEL: @small_groups
// CHECK: vector.shuffle {{.*}} [0, 0, 0, 0, 4, 4, 4, 4]
// CHECK: math.fma {{.*}} vector<8xf32>
func.func @small_groups() -> memref<1x8x8x6x4xf32> {
  %image = memref.alloc() : memref<1x10x10x6x4xf32>
  %filter = memref.alloc() : memref<6x4x3x3x4xf32>
  %out = memref.alloc() : memref<1x8x8x6x4xf32>
  linalg.conv_2d_nhwgc_gfhwc ins(%image, %filter : memref<1x10x10x6x4xf32>, memref<6x4x3x3x4xf32>) outs(%out : memref<1x8x8x6x4xf32>)
  return %out : memref<1x8x8x6x4xf32>
}

// This is a matrix product.
// PLAN-LABEL: @dense
// PLAN-NOT: schedule.window
func.func @dense() -> memref<1x8x8x32xf32> {
  %image = memref.alloc() : memref<1x10x10x16xf32>
  %filter = memref.alloc() : memref<3x3x16x32xf32>
  %out = memref.alloc() : memref<1x8x8x32xf32>
  linalg.conv_2d_nhwc_hwcf ins(%image, %filter : memref<1x10x10x16xf32>, memref<3x3x16x32xf32>) outs(%out : memref<1x8x8x32xf32>)
  return %out : memref<1x8x8x32xf32>
}

// The lanes would be whole planes apart, so vectors along the window are better.
// PLAN-LABEL: @whole_planes
// PLAN-NOT: schedule.window
func.func @whole_planes() -> memref<1x64x1x1xf32> {
  %image = memref.alloc() : memref<1x64x7x7xf32>
  %window = memref.alloc() : memref<7x7xf32>
  %out = memref.alloc() : memref<1x64x1x1xf32>
  linalg.pooling_nchw_sum ins(%image, %window : memref<1x64x7x7xf32>, memref<7x7xf32>) outs(%out : memref<1x64x1x1xf32>)
  return %out : memref<1x64x1x1xf32>
}
