// RUN: pyopt %s -split-input-file --no-older-syntax-warning -verify-diagnostics | FileCheck %s

// CHECK-LABEL: @layout_of_release_16
func.func @layout_of_release_16(%x: tensor<2x3xf32>) -> tensor<8x1xf32> {
  // CHECK: tosa.transpose %arg0 {perms = array<i32: 1, 0>}
  %perms = "tosa.const"() {value = dense<[1, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
  %0 = "tosa.transpose"(%x, %perms) : (tensor<2x3xf32>, tensor<2xi32>) -> tensor<3x2xf32>
  // CHECK:      %[[PADDING:.*]] = tosa.const_shape {values = dense<[1, 0, 0, 2]>
  // CHECK-NEXT: %[[BORDER:.*]] = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}>
  // CHECK-NEXT: tosa.pad %{{.*}}, %[[PADDING]], %[[BORDER]]
  %pads = "tosa.const"() {value = dense<[[1, 0], [0, 2]]> : tensor<2x2xi32>} : () -> tensor<2x2xi32>
  %1 = "tosa.pad"(%0, %pads) : (tensor<3x2xf32>, tensor<2x2xi32>) -> tensor<4x4xf32>
  // CHECK:      %[[START:.*]] = tosa.const_shape {values = dense<[1, 0]>
  // CHECK-NEXT: %[[SIZE:.*]] = tosa.const_shape {values = dense<[2, 4]>
  // CHECK-NEXT: tosa.slice %{{.*}}, %[[START]], %[[SIZE]]
  %2 = "tosa.slice"(%1) {size = array<i64: 2, 4>, start = array<i64: 1, 0>} : (tensor<4x4xf32>) -> tensor<2x4xf32>
  // CHECK: tosa.const_shape {values = dense<[1, 2]>
  %3 = "tosa.tile"(%2) {multiples = array<i64: 1, 2>} : (tensor<2x4xf32>) -> tensor<2x8xf32>
  // CHECK: tosa.const_shape {values = dense<[-1, 2]>
  %4 = "tosa.reshape"(%3) {new_shape = array<i64: -1, 2>} : (tensor<2x8xf32>) -> tensor<8x2xf32>
  // CHECK: tosa.reduce_product %{{.*}} {axis = 1 : i32, note}
  %5 = "tosa.reduce_prod"(%4) {axis = 1 : i64, note} : (tensor<8x2xf32>) -> tensor<8x1xf32>
  return %5 : tensor<8x1xf32>
}

// CHECK-LABEL: @arithmetic_of_release_16
func.func @arithmetic_of_release_16(%x: tensor<2x3xi32>, %row: tensor<3xi32>, %b: tensor<3xi8>, %h: tensor<3xf16>) {
  // CHECK:      %[[SHIFT:.*]] = "tosa.const"() <{values = dense<3> : tensor<1xi8>}>
  // CHECK:      %[[ROW:.*]] = tosa.reshape %arg1, %{{.*}} -> tensor<1x3xi32>
  // CHECK-NEXT: tosa.mul %arg0, %[[ROW]], %[[SHIFT]] :
  %0 = "tosa.mul"(%x, %row) {shift = 3 : i32} : (tensor<2x3xi32>, tensor<3xi32>) -> tensor<2x3xi32>
  // CHECK: tosa.intdiv %arg0, %arg0
  %1 = "tosa.div"(%x, %x) : (tensor<2x3xi32>, tensor<2x3xi32>) -> tensor<2x3xi32>
  // CHECK: tosa.clamp %arg2 {max_val = 127 : i8, min_val = -5 : i8}
  %2 = "tosa.clamp"(%b) {min_int = -5, max_int = 2147483647, min_fp = 0.0 : f32, max_fp = 0.0 : f32} : (tensor<3xi8>) -> tensor<3xi8>
  // CHECK: tosa.clamp %arg3 {max_val = 6.000000e+00 : f16, min_val = 5.000000e-01 : f16}
  %3 = "tosa.clamp"(%h) {min_int = 0, max_int = 0, min_fp = 0.5 : f32, max_fp = 6.0 : f32} : (tensor<3xf16>) -> tensor<3xf16>
  // CHECK:      %[[IN:.*]] = "tosa.const"() <{values = dense<3> : tensor<1xi8>}>
  // CHECK-NEXT: %[[OUT:.*]] = "tosa.const"() <{values = dense<-4> : tensor<1xi8>}>
  // CHECK-NEXT: tosa.negate %arg2, %[[IN]], %[[OUT]] :
  %4 = "tosa.negate"(%b) {quantization_info = #tosa.unary_quant<input_zp = 3, output_zp = -4>} : (tensor<3xi8>) -> tensor<3xi8>
  // CHECK: tosa.custom %arg2 {domain_name = "npu", implementation_attrs = "", operator_name = "lut"}
  %5 = "tosa.custom"(%b) {identifier = "lut", config = "npu", implementation_attrs = ""} : (tensor<3xi8>) -> tensor<3xi8>
  return
}

// -----

// CHECK-LABEL: @quantized_of_release_19
func.func @quantized_of_release_19(%x: tensor<1x8x9x3xi8>, %w: tensor<2x3x3x3xi8>, %bias: tensor<2xi32>, %u: tensor<4xui8>) {
  // CHECK:      %[[INPUT_ZP:.*]] = "tosa.const"() <{values = dense<-128> : tensor<1xi8>}>
  // CHECK-NEXT: %[[WEIGHT_ZP:.*]] = "tosa.const"() <{values = dense<1> : tensor<1xi8>}>
  // CHECK:      %[[CUT:.*]] = tosa.slice %arg0, {{.*}} -> tensor<1x7x9x3xi8>
  // CHECK-NEXT: tosa.conv2d %[[CUT]], %arg1, %arg2, %[[INPUT_ZP]], %[[WEIGHT_ZP]]
  // CHECK-SAME: {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>}
  %0 = tosa.conv2d %x, %w, %bias {dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 1>, stride = array<i64: 2, 2>,
      quantization_info = #tosa.conv_quant<input_zp = -128, weight_zp = 1>}
      : (tensor<1x8x9x3xi8>, tensor<2x3x3x3xi8>, tensor<2xi32>) -> tensor<1x3x4x2xi32>
  // CHECK:      dense<[1073741824, 1500000000]> : tensor<2xi32>
  // CHECK-NEXT: dense<[35, 36]> : tensor<2xi8>
  // CHECK-NEXT: dense<0> : tensor<1xi32>
  // CHECK-NEXT: dense<-7> : tensor<1xi8>
  // CHECK-NEXT: {input_unsigned = false, output_unsigned = false, per_channel = true, rounding_mode = DOUBLE_ROUND, scale32 = true}
  %1 = "tosa.rescale"(%0) <{double_round = true, input_zp = 0 : i32, output_zp = -7 : i32, per_channel = true, scale32 = true,
      multiplier = array<i32: 1073741824, 1500000000>, shift = array<i8: 35, 36>}> : (tensor<1x3x4x2xi32>) -> tensor<1x3x4x2xi8>
  // CHECK:      dense<16384> : tensor<1xi16>
  // CHECK:      tosa.rescale {{.*}} {input_unsigned = true, output_unsigned = false, per_channel = false, rounding_mode = SINGLE_ROUND
  %2 = tosa.rescale %u {double_round = false, input_zp = 128 : i32, output_zp = 0 : i32, per_channel = false, scale32 = false,
      multiplier = array<i32: 16384>, shift = array<i8: 14>} : (tensor<4xui8>) -> tensor<4xi8>
  // CHECK: <{values = dense<200> : tensor<2xui8>}>
  %3 = "tosa.const"() <{value = dense<-56> : tensor<2xi8>}> : () -> tensor<2x!quant.uniform<u8:f32, 0.5>>
  return
}

// CHECK-LABEL: @layers_of_release_19
func.func @layers_of_release_19(%x: tensor<?x3xf32>, %w: tensor<5x3xf32>, %bias: tensor<5xf32>, %image: tensor<1x2x2x1xf32>, %c: tensor<i1>) {
  // CHECK:      tosa.conv2d {{.*}} : (tensor<?x1x1x3xf32>, tensor<5x1x1x3xf32>, tensor<5xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x1x1x5xf32>
  // CHECK:      tosa.reshape {{.*}} -> tensor<?x5xf32>
  %0 = tosa.fully_connected %x, %w, %bias : (tensor<?x3xf32>, tensor<5x3xf32>, tensor<5xf32>) -> tensor<?x5xf32>
  // CHECK:      dense<[2, 1, 3, 1]>
  // CHECK-NEXT: dense<0>
  // CHECK-NEXT: dense<[1, 2]>
  // CHECK-NEXT: tosa.resize {{.*}} {mode = BILINEAR}
  %1 = tosa.resize %image {mode = "BILINEAR", scale = array<i64: 2, 1, 3, 1>, offset = array<i64: 0, 0>, border = array<i64: 1, 2>}
      : (tensor<1x2x2x1xf32>) -> tensor<1x4x6x1xf32>
  // CHECK: tosa.cond_if %arg4 : tensor<i1> -> tensor<5xf32> {
  %2 = tosa.cond_if %c -> (tensor<5xf32>) {
    tosa.yield %bias : tensor<5xf32>
  } else {
    tosa.yield %bias : tensor<5xf32>
  }
  return
}

// -----

// CHECK-LABEL: @relu_of_release_15
func.func @relu_of_release_15(%x: tensor<2xf32>) {
  // CHECK: tosa.clamp %arg0 {max_val = 6.000000e+00 : f32, min_val = 0.000000e+00 : f32}
  %0 = "tosa.reluN"(%x) {max_int = 0, max_fp = 6.0 : f32} : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

// CHECK-LABEL: @quoted_mode_of_release_21
func.func @quoted_mode_of_release_21(%x: tensor<2xf32>) {
  // CHECK: tosa.maximum %arg0, %arg0 {nan_mode = IGNORE}
  %0 = tosa.maximum %x, %x {nan_mode = "IGNORE"} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @padding_that_varies(%x: tensor<2xf32>, %pads: tensor<1x2xi32>) {
  // expected-error @+1 {{cannot be upgraded: its 'padding' must be a constant}}
  %0 = tosa.pad %x, %pads : (tensor<2xf32>, tensor<1x2xi32>) -> tensor<?xf32>
  return
}

// -----

func.func @slip_in_todays_syntax(%x: tensor<2x3xf32>, %row: tensor<3xf32>) {
  // expected-error @+1 {{expects tensors of one rank}}
  %0 = tosa.add %x, %row : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  return
}
