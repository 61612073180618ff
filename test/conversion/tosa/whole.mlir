// RUN: pyopt %s -lower-tosa | filecheck %s
// RUN: pyopt %s -lower-tosa -schedule-tensors -bufferize-program -schedule-select-kernels -schedule-simplify-views -schedule-plan-contractions | filecheck %s --check-prefix=PLAN

// A size that comes from one place needs no test for broadcasting, even after a reshape. One from elsewhere does.
// CHECK-LABEL: @batch
// CHECK-NOT:   scf.if
// CHECK:       arith.addf
// CHECK:       scf.if
// CHECK:       arith.subf
func.func @batch(%x: tensor<?x2x3xf32>, %y: tensor<?x6xf32>) -> tensor<?x6xf32> {
  %shape = tosa.const_shape {values = dense<[-1, 6]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %exp = tosa.exp %x : (tensor<?x2x3xf32>) -> tensor<?x2x3xf32>
  %a = tosa.reshape %exp, %shape : (tensor<?x2x3xf32>, !tosa.shape<2>) -> tensor<?x6xf32>
  %b = tosa.reshape %x, %shape : (tensor<?x2x3xf32>, !tosa.shape<2>) -> tensor<?x6xf32>
  %sum = tosa.add %a, %b : (tensor<?x6xf32>, tensor<?x6xf32>) -> tensor<?x6xf32>
  %r = tosa.sub %sum, %y : (tensor<?x6xf32>, tensor<?x6xf32>) -> tensor<?x6xf32>
  return %r : tensor<?x6xf32>
}

// CHECK-LABEL: @types(%arg0: tensor<4xui8>) -> (tensor<4xui8>, index)
// CHECK-NEXT:  tensor.bitcast %arg0 : tensor<4xui8> to tensor<4xi8>
// CHECK-NOT:   {{tosa|quant|unrealized}}
// CHECK:       return
!bytes = !quant.uniform<u8:f32, 0.5:128>
func.func @types(%x: tensor<4x!bytes>) -> (tensor<4x!bytes>, !tosa.shape<1>) {
  %r = tosa.reverse %x {axis = 0 : i32} : (tensor<4x!bytes>) -> tensor<4x!bytes>
  %size = tosa.dim %r {axis = 0 : i32} : (tensor<4x!bytes>) -> !tosa.shape<1>
  return %r, %size : tensor<4x!bytes>, !tosa.shape<1>
}

// PLAN-LABEL: @convolution
// PLAN:       schedule.plan
func.func @convolution(%x: tensor<1x16x16x32xf32>, %w: tensor<64x3x3x32xf32>, %bias: tensor<64xf32>, %zero: tensor<1xf32>) -> tensor<1x16x16x64xf32> {
  %sums = tosa.conv2d %x, %w, %bias, %zero, %zero {acc_type = f32, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>} : (tensor<1x16x16x32xf32>, tensor<64x3x3x32xf32>, tensor<64xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x16x16x64xf32>
  %r = tosa.clamp %sums {min_val = 0.0 : f32, max_val = 6.0 : f32} : (tensor<1x16x16x64xf32>) -> tensor<1x16x16x64xf32>
  return %r : tensor<1x16x16x64xf32>
}

// PLAN-LABEL: @product
// PLAN:       schedule.plan
func.func @product(%x: tensor<1x64x64xi8>, %zero: tensor<1xi8>) -> tensor<1x64x64xi32> {
  %r = tosa.matmul %x, %x, %zero, %zero : (tensor<1x64x64xi8>, tensor<1x64x64xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x64x64xi32>
  return %r : tensor<1x64x64xi32>
}
