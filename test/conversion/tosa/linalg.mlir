// RUN: pyopt %s -tosa-to-linalg -mlir-print-local-scope | filecheck %s

// A static size of 1 is read at 0. An open size is tested, unless no other operand could set it.
// CHECK-LABEL: @broadcast
// CHECK:       %[[ROWS:.*]] = arith.maxui
// CHECK:       %[[A:.*]] = scf.if
// CHECK:         tensor.empty(%[[ROWS]]) : tensor<?x1xf32>
// CHECK:       %[[B:.*]] = scf.if
// CHECK:       indexing_maps = [affine_map<(d0, d1) -> (d0, 0)>, affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>]
// CHECK-SAME:  ins(%[[A]], %[[B]] :
// CHECK:         arith.addf
// CHECK-NOT:   scf.if
// CHECK:         math.exp
func.func @broadcast(%a: tensor<?x1xf32>, %b: tensor<?x4xf32>) -> tensor<?x4xf32> {
  %sum = tosa.add %a, %b : (tensor<?x1xf32>, tensor<?x4xf32>) -> tensor<?x4xf32>
  %r = tosa.exp %sum : (tensor<?x4xf32>) -> tensor<?x4xf32>
  return %r : tensor<?x4xf32>
}

// CHECK-LABEL: @unsigned
// CHECK:       builtin.unrealized_conversion_cast %arg0 : tensor<2xui8> to tensor<2xi8>
// CHECK:         arith.constant -56 : i8
// CHECK:         arith.maxui
// CHECK-NEXT:    arith.minui
// CHECK-NOT:   unrealized_conversion_cast
// CHECK:         arith.extui %{{.*}} : i8 to i32
func.func @unsigned(%x: tensor<2xui8>) -> tensor<2xi32> {
  %clamped = tosa.clamp %x {min_val = 3 : ui8, max_val = 200 : ui8} : (tensor<2xui8>) -> tensor<2xui8>
  %r = tosa.cast %clamped : (tensor<2xui8>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}

// CHECK-LABEL: @maximum_starts_below_every_number
// CHECK:       arith.constant 0xFF800000 : f32
// CHECK:       linalg.reduce
// CHECK:       tensor.expand_shape %{{.*}} output_shape [3, 1]
func.func @maximum_starts_below_every_number(%x: tensor<3x4xf32>) -> tensor<3x1xf32> {
  %r = tosa.reduce_max %x {axis = 1 : i32} : (tensor<3x4xf32>) -> tensor<3x1xf32>
  return %r : tensor<3x1xf32>
}

// A second rounding changes nothing for a short shift.
// CHECK-LABEL: @rescale
// CHECK:       tosa.apply_scale %{{.*}}, %c1073741824_i32, %c30_i8 {rounding_mode = SINGLE_ROUND}
func.func @rescale(%x: tensor<2xi8>, %zero: tensor<1xi8>) -> tensor<2xi8> {
  %by = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %shift = "tosa.const"() <{values = dense<30> : tensor<1xi8>}> : () -> tensor<1xi8>
  %r = tosa.rescale %x, %by, %shift, %zero, %zero {scale32 = true, rounding_mode = DOUBLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false} : (tensor<2xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2xi8>
  return %r : tensor<2xi8>
}

// CHECK-LABEL: @folded_or_left_to_other_passes
// CHECK-NEXT:  tosa.transpose %arg0
// CHECK-NEXT:  tosa.concat
// CHECK-NEXT:  return
func.func @folded_or_left_to_other_passes(%x: tensor<2x3xf32>) -> tensor<6x2xf32> {
  %same = tosa.cast %x : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %turned = tosa.transpose %same {perms = array<i32: 1, 0>} : (tensor<2x3xf32>) -> tensor<3x2xf32>
  %r = tosa.concat %turned, %turned {axis = 0 : i32} : (tensor<3x2xf32>, tensor<3x2xf32>) -> tensor<6x2xf32>
  return %r : tensor<6x2xf32>
}
