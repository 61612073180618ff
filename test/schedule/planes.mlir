// RUN: pyopt %s --cpu=x86-64-v3 --target=x86_64 -linalg-generalize -schedule-pad-planes | FileCheck %s

// CHECK-LABEL: @large
// CHECK: scf.for
// CHECK: tensor.extract_slice %arg0[0, %{{.*}}, 0, 0] [1, 4, 28, 28]
// CHECK: tensor.pad {{.*}} low[0, 0, 1, 1] high[0, 0, 1, 1]
// CHECK: linalg.generic {{.*}} : tensor<1x4x30x30xf32>, tensor<4x3x3xf32>) outs({{.*}} : tensor<1x4x28x28xf32>)
// CHECK: tensor.insert_slice
func.func @large(%image: tensor<1x96x28x28xf32>, %filter: tensor<96x3x3xf32>, %init: tensor<1x96x28x28xf32>) -> tensor<1x96x28x28xf32> {
  %zero = arith.constant 0.0 : f32
  %padded = tensor.pad %image low[0, 0, 1, 1] high[0, 0, 1, 1] {
  ^bb0(%n: index, %c: index, %h: index, %w: index):
    tensor.yield %zero : f32
  } : tensor<1x96x28x28xf32> to tensor<1x96x30x30xf32>
  %out = linalg.depthwise_conv_2d_nchw_chw ins(%padded, %filter : tensor<1x96x30x30xf32>, tensor<96x3x3xf32>)
    outs(%init : tensor<1x96x28x28xf32>) -> tensor<1x96x28x28xf32>
  return %out : tensor<1x96x28x28xf32>
}

// Each output needs all the planes.
// CHECK-LABEL: @dense
// CHECK-NOT: scf.for
func.func @dense(%image: tensor<1x96x28x28xf32>, %filter: tensor<96x96x3x3xf32>, %init: tensor<1x96x28x28xf32>) -> tensor<1x96x28x28xf32> {
  %zero = arith.constant 0.0 : f32
  %padded = tensor.pad %image low[0, 0, 1, 1] high[0, 0, 1, 1] {
  ^bb0(%n: index, %c: index, %h: index, %w: index):
    tensor.yield %zero : f32
  } : tensor<1x96x28x28xf32> to tensor<1x96x30x30xf32>
  %out = linalg.conv_2d_nchw_fchw ins(%padded, %filter : tensor<1x96x30x30xf32>, tensor<96x96x3x3xf32>)
    outs(%init : tensor<1x96x28x28xf32>) -> tensor<1x96x28x28xf32>
  return %out : tensor<1x96x28x28xf32>
}
