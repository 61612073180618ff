// RUN: pyopt %s -tosa-optional-decompositions --check-passes | FileCheck %s

!byte = tensor<1xi8>
!image = tensor<1x3x2x2xi8>
!bias = tensor<4xi32>

// CHECK-LABEL: @depthwise
// CHECK:      tosa.sub {{.*}} -> tensor<1x3x2x2x1xi32>
// CHECK:      tosa.pad {{.*}} -> tensor<1x4x2x2x1xi32>
// CHECK:      tosa.mul {{.*}} -> tensor<1x4x2x2x2xi32>
// CHECK:      tosa.add {{.*}} -> tensor<1x4x2x4xi32>
// CHECK-NEXT: tosa.depthwise_conv2d {{.*}} stride = array<i64: 2, 1>
func.func @depthwise(%x: !image, %w: tensor<1x1x2x2xi8>, %bias: !bias) -> (tensor<1x4x2x4xi32>, tensor<1x2x2x4xi32>) {
  %zp = "tosa.const"() {values = dense<7> : !byte} : () -> !byte
  %0 = tosa.depthwise_conv2d %x, %w, %bias, %zp, %zp {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 0, 0, 0>, stride = array<i64: 1, 1>}
      : (!image, tensor<1x1x2x2xi8>, !bias, !byte, !byte) -> tensor<1x4x2x4xi32>
  %1 = tosa.depthwise_conv2d %x, %w, %bias, %zp, %zp {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 1>}
      : (!image, tensor<1x1x2x2xi8>, !bias, !byte, !byte) -> tensor<1x2x2x4xi32>
  return %0, %1 : tensor<1x4x2x4xi32>, tensor<1x2x2x4xi32>
}

// CHECK-LABEL: @transposed
// CHECK:      tosa.reverse
// CHECK-NEXT: tosa.reverse
// CHECK-NEXT: tosa.conv2d {{.*}} pad = array<i64: 1, 4, 2, 1>
// CHECK:      tosa.conv2d {{.*}} -> tensor<1x4x2x24xi32>
// CHECK:      tosa.slice {{.*}} -> tensor<1x7x6x4xi32>
// CHECK-NEXT: tosa.pad {{.*}} -> tensor<1x8x6x4xi32>
// CHECK-NOT:  tosa.transpose_conv2d
func.func @transposed(%x: !image, %w: tensor<4x3x2x2xi8>, %bias: !bias) -> (tensor<1x6x4x4xi32>, tensor<1x8x6x4xi32>) {
  %input_zp = "tosa.const"() {values = dense<7> : !byte} : () -> !byte
  %weight_zp = "tosa.const"() {values = dense<-3> : !byte} : () -> !byte
  %0 = tosa.transpose_conv2d %x, %w, %bias, %input_zp, %weight_zp {acc_type = i32, out_pad = array<i64: -1, 2, 1, 0>, stride = array<i64: 1, 1>}
      : (!image, tensor<4x3x2x2xi8>, !bias, !byte, !byte) -> tensor<1x6x4x4xi32>
  %1 = tosa.transpose_conv2d %x, %w, %bias, %input_zp, %weight_zp {acc_type = i32, out_pad = array<i64: -1, 2, 0, 1>, stride = array<i64: 2, 3>}
      : (!image, tensor<4x3x2x2xi8>, !bias, !byte, !byte) -> tensor<1x8x6x4xi32>
  return %0, %1 : tensor<1x6x4x4xi32>, tensor<1x8x6x4xi32>
}

// CHECK-LABEL: @dynamic_height
// CHECK: tosa.transpose_conv2d
func.func @dynamic_height(%x: tensor<1x?x2x2xi8>, %w: tensor<4x3x2x2xi8>, %bias: !bias, %zp: !byte) -> tensor<1x?x3x4xi32> {
  %0 = tosa.transpose_conv2d %x, %w, %bias, %zp, %zp {acc_type = i32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 1>}
      : (tensor<1x?x2x2xi8>, tensor<4x3x2x2xi8>, !bias, !byte, !byte) -> tensor<1x?x3x4xi32>
  return %0 : tensor<1x?x3x4xi32>
}
