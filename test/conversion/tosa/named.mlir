// RUN: pyopt %s -tosa-to-linalg-named | filecheck %s --check-prefixes=CHECK,FHWC
// RUN: pyopt %s -tosa-to-linalg-named=prefer-conv2d-kernel-layout-hwcf | filecheck %s --check-prefixes=CHECK,HWCF

// The border is the zero point, and the sums start from the bias.
// CHECK-LABEL: @quantized
// CHECK:       tensor.pad %arg0 low[0, 1, 1, 0] high[0, 1, 1, 0]
// CHECK:         tensor.yield %c3_i8
// HWCF:        linalg.transpose ins(%arg1 : {{.*}} permutation = [1, 2, 3, 0]
// CHECK:       %[[BIAS:.*]] = linalg.generic {{.*}} ins(%arg2 :
// FHWC:        linalg.conv_2d_nhwc_fhwc_q {{.*}} outs(%[[BIAS]] :
// HWCF:        linalg.conv_2d_nhwc_hwcf_q {{.*}} outs(%[[BIAS]] :
func.func @quantized(%x: tensor<1x5x5x3xi8>, %w: tensor<4x3x3x3xi8>, %bias: tensor<4xi32>) -> tensor<1x5x5x4xi32> {
  %zero = "tosa.const"() <{values = dense<3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %r = tosa.conv2d %x, %w, %bias, %zero, %zero {acc_type = i32, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>} : (tensor<1x5x5x3xi8>, tensor<4x3x3x3xi8>, tensor<4xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x5x5x4xi32>
  return %r : tensor<1x5x5x4xi32>
}

// CHECK-LABEL: @products
// CHECK:       linalg.batch_matmul
// CHECK:       tensor.extract %arg1
// CHECK:       linalg.quantized_batch_matmul
// CHECK:       tosa.add
func.func @products(%x: tensor<1x2x2xi8>, %unknown: tensor<1xi8>) -> tensor<1x2x2xi32> {
  %zero = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %a = tosa.matmul %x, %x, %zero, %zero : (tensor<1x2x2xi8>, tensor<1x2x2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2xi32>
  %b = tosa.matmul %x, %x, %unknown, %zero : (tensor<1x2x2xi8>, tensor<1x2x2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2xi32>
  %r = tosa.add %a, %b : (tensor<1x2x2xi32>, tensor<1x2x2xi32>) -> tensor<1x2x2xi32>
  return %r : tensor<1x2x2xi32>
}

// CHECK-LABEL: @transposed
// CHECK:       tensor.insert_slice %arg0 into %{{.*}}[0, 0, 1, 0] [1, 2, 2, 1] [1, 3, 2, 1]
// CHECK:       arith.constant dense<{{\[+}}2.000000e+00], [1.000000e+00
// CHECK:       linalg.conv_2d_nhwc_fhwc
func.func @transposed(%x: tensor<1x2x2x1xf32>, %bias: tensor<1xf32>) -> tensor<1x4x4x1xf32> {
  %w = "tosa.const"() <{values = dense<[[[[1.0], [2.0]]]]> : tensor<1x1x2x1xf32>}> : () -> tensor<1x1x2x1xf32>
  %r = tosa.transpose_conv2d %x, %w, %bias, %bias, %bias {acc_type = f32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 3, 2>} : (tensor<1x2x2x1xf32>, tensor<1x1x2x1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x4x4x1xf32>
  return %r : tensor<1x4x4x1xf32>
}
