// RUN: pyopt %s -canonicalize --check-passes | FileCheck %s

!i = tensor<4xi32>
!f = tensor<4xf32>
!b = tensor<4xi1>
!shift = tensor<1xi8>

// CHECK-LABEL: @neutral_integers
// CHECK: %[[ZERO:.*]] = "tosa.const"() <{values = dense<0> : tensor<4xi32>}>
// CHECK: %[[OPPOSITE:.*]] = tosa.sub %[[ZERO]], %arg0
// CHECK: %[[HALF:.*]] = tosa.mul %arg0
// CHECK: return %arg0, %arg0, %[[OPPOSITE]], %arg0, %[[HALF]], %[[ZERO]], %arg0
func.func @neutral_integers(%x: !i) -> (!i, !i, !i, !i, !i, !i, !i) {
  %zero = "tosa.const"() {values = dense<0> : !i} : () -> !i
  %one = "tosa.const"() {values = dense<1> : !i} : () -> !i
  %two = "tosa.const"() {values = dense<2> : !i} : () -> !i
  %by_one = "tosa.const"() {values = dense<1> : !shift} : () -> !shift
  %0 = tosa.add %zero, %x : (!i, !i) -> !i
  %1 = tosa.sub %x, %zero : (!i, !i) -> !i
  %2 = tosa.sub %zero, %x : (!i, !i) -> !i
  %3 = tosa.mul %two, %x, %by_one : (!i, !i, !shift) -> !i
  %4 = tosa.mul %x, %one, %by_one : (!i, !i, !shift) -> !i
  %5 = tosa.mul %x, %zero, %by_one : (!i, !i, !shift) -> !i
  %6 = tosa.intdiv %x, %one : (!i, !i) -> !i
  return %0, %1, %2, %3, %4, %5, %6 : !i, !i, !i, !i, !i, !i, !i
}

// CHECK-LABEL: @neutral_floats
// CHECK: %[[SUM:.*]] = tosa.add
// CHECK: %[[PRODUCT:.*]] = tosa.mul
// CHECK: return %[[SUM]], %arg0, %arg0, %[[PRODUCT]], %arg0
func.func @neutral_floats(%x: !f) -> (!f, !f, !f, !f, !f) {
  %zero = "tosa.const"() {values = dense<0.0> : !f} : () -> !f
  %negative_zero = "tosa.const"() {values = dense<-0.0> : !f} : () -> !f
  %one = "tosa.const"() {values = dense<1.0> : !f} : () -> !f
  %shift = "tosa.const"() {values = dense<0> : !shift} : () -> !shift
  %0 = tosa.add %x, %zero : (!f, !f) -> !f
  %1 = tosa.add %x, %negative_zero : (!f, !f) -> !f
  %2 = tosa.sub %x, %zero : (!f, !f) -> !f
  %3 = tosa.mul %x, %zero, %shift : (!f, !f, !shift) -> !f
  %4 = tosa.mul %x, %one, %shift : (!f, !f, !shift) -> !f
  return %0, %1, %2, %3, %4 : !f, !f, !f, !f, !f
}

// CHECK-LABEL: @zero_that_may_broadcast
// CHECK: %[[SUM:.*]] = tosa.add
// CHECK: return %[[SUM]], %arg0
func.func @zero_that_may_broadcast(%x: tensor<?xi32>) -> (tensor<?xi32>, tensor<?xi32>) {
  %four = "tosa.const"() {values = dense<0> : !i} : () -> !i
  %single = "tosa.const"() {values = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %0 = tosa.add %x, %four : (tensor<?xi32>, !i) -> tensor<?xi32>
  %1 = tosa.add %x, %single : (tensor<?xi32>, tensor<1xi32>) -> tensor<?xi32>
  return %0, %1 : tensor<?xi32>, tensor<?xi32>
}

// CHECK-LABEL: @splats
// CHECK-DAG: %[[DIFFERENCE:.*]] = "tosa.const"() <{values = dense<-9> : tensor<4xi32>}>
// CHECK-DAG: %[[QUOTIENT:.*]] = "tosa.const"() <{values = dense<-3> : tensor<4xi32>}>
// CHECK-DAG: %[[ROUNDED:.*]] = "tosa.const"() <{values = dense<-2> : tensor<4xi32>}>
// CHECK-DAG: %[[WIDENED:.*]] = "tosa.const"() <{values = dense<10000> : tensor<4xi32>}>
// CHECK-DAG: %[[QUARTER:.*]] = "tosa.const"() <{values = dense<2.500000e-01> : tensor<4xf32>}>
// CHECK: return %[[DIFFERENCE]], %[[QUOTIENT]], %[[ROUNDED]], %[[WIDENED]], %[[QUARTER]]
func.func @splats() -> (!i, !i, !i, !i, !f) {
  %a = "tosa.const"() {values = dense<-7> : !i} : () -> !i
  %b = "tosa.const"() {values = dense<2> : !i} : () -> !i
  %byte = "tosa.const"() {values = dense<100> : tensor<4xi8>} : () -> tensor<4xi8>
  %two = "tosa.const"() {values = dense<2.0> : !f} : () -> !f
  %by_three = "tosa.const"() {values = dense<3> : !shift} : () -> !shift
  %by_none = "tosa.const"() {values = dense<0> : !shift} : () -> !shift
  %0 = tosa.sub %a, %b : (!i, !i) -> !i
  %1 = tosa.intdiv %a, %b : (!i, !i) -> !i
  %2 = tosa.mul %a, %b, %by_three : (!i, !i, !shift) -> !i
  %3 = tosa.mul %byte, %byte, %by_none : (tensor<4xi8>, tensor<4xi8>, !shift) -> !i
  %four = tosa.add %two, %two : (!f, !f) -> !f
  %4 = tosa.reciprocal %four : (!f) -> !f
  return %0, %1, %2, %3, %4 : !i, !i, !i, !i, !f
}

// CHECK-LABEL: @division_by_zero
// CHECK: tosa.intdiv
func.func @division_by_zero() -> !i {
  %a = "tosa.const"() {values = dense<5> : !i} : () -> !i
  %zero = "tosa.const"() {values = dense<0> : !i} : () -> !i
  %0 = tosa.intdiv %a, %zero : (!i, !i) -> !i
  return %0 : !i
}

// CHECK-LABEL: @comparisons
// CHECK-DAG: %[[TRUE:.*]] = "tosa.const"() <{values = dense<true>
// CHECK-DAG: %[[FALSE:.*]] = "tosa.const"() <{values = dense<false>
// CHECK: %[[IS_NUMBER:.*]] = tosa.equal %arg1, %arg1
// CHECK: return %[[TRUE]], %[[IS_NUMBER]], %[[TRUE]], %[[FALSE]]
func.func @comparisons(%n: !i, %x: !f) -> (!b, !b, !b, !b) {
  %large = "tosa.const"() {values = dense<200> : tensor<4xui8>} : () -> tensor<4xui8>
  %small = "tosa.const"() {values = dense<3> : tensor<4xui8>} : () -> tensor<4xui8>
  %nan = "tosa.const"() {values = dense<0x7FC00000> : !f} : () -> !f
  %0 = tosa.equal %n, %n : (!i, !i) -> !b
  %1 = tosa.equal %x, %x : (!f, !f) -> !b
  %2 = tosa.greater %large, %small : (tensor<4xui8>, tensor<4xui8>) -> !b
  %3 = tosa.greater_equal %nan, %nan : (!f, !f) -> !b
  return %0, %1, %2, %3 : !b, !b, !b, !b
}

// CHECK-LABEL: @casts
// CHECK-DAG: %[[ONE:.*]] = "tosa.const"() <{values = dense<1.000000e+00>
// CHECK-DAG: %[[TRUE:.*]] = "tosa.const"() <{values = dense<true>
// CHECK-DAG: %[[EVEN:.*]] = "tosa.const"() <{values = dense<0> : tensor<4xi32>
// CHECK-DAG: %[[GREATEST:.*]] = "tosa.const"() <{values = dense<2147483647>
// CHECK: return %arg0, %[[ONE]], %[[TRUE]], %[[EVEN]], %[[GREATEST]]
func.func @casts(%x: !f) -> (!f, !f, !b, !i, !i) {
  %true = "tosa.const"() {values = dense<true> : !b} : () -> !b
  %half = "tosa.const"() {values = dense<0.5> : !f} : () -> !f
  %huge = "tosa.const"() {values = dense<1.0e20> : !f} : () -> !f
  %0 = tosa.cast %x : (!f) -> !f
  %1 = tosa.cast %true : (!b) -> !f
  %2 = tosa.cast %half : (!f) -> !b
  %3 = tosa.cast %half : (!f) -> !i
  %4 = tosa.cast %huge : (!f) -> !i
  return %0, %1, %2, %3, %4 : !f, !f, !b, !i, !i
}

// CHECK-LABEL: @twice
// CHECK: %[[ONCE:.*]] = tosa.negate %arg1
// CHECK: %[[TWICE:.*]] = tosa.negate %[[ONCE]]
// CHECK: %[[SIZE:.*]] = tosa.abs %arg0
// CHECK-NEXT: return %arg0, %[[TWICE]], %[[SIZE]]
func.func @twice(%x: !f, %n: tensor<4xi8>) -> (!f, tensor<4xi8>, !f) {
  %real = "tosa.const"() {values = dense<0.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %byte = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %0 = tosa.negate %x, %real, %real : (!f, tensor<1xf32>, tensor<1xf32>) -> !f
  %1 = tosa.negate %0, %real, %real : (!f, tensor<1xf32>, tensor<1xf32>) -> !f
  %2 = tosa.negate %n, %byte, %byte : (tensor<4xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<4xi8>
  %3 = tosa.negate %2, %byte, %byte : (tensor<4xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<4xi8>
  %4 = tosa.abs %x : (!f) -> !f
  %5 = tosa.abs %4 : (!f) -> !f
  return %1, %3, %5 : !f, tensor<4xi8>, !f
}

// CHECK-LABEL: @selects
// CHECK: %[[BROADCAST:.*]] = tosa.select %arg0, %arg3, %arg3
// CHECK: %[[SWAPPED:.*]] = tosa.select %arg0, %arg2, %arg1
// CHECK: return %arg1, %arg2, %[[BROADCAST]], %[[SWAPPED]]
func.func @selects(%c: !b, %x: !f, %y: !f, %single: tensor<1xf32>) -> (!f, !f, !f, !f) {
  %false = "tosa.const"() {values = dense<false> : !b} : () -> !b
  %0 = tosa.select %c, %x, %x : (!b, !f, !f) -> !f
  %1 = tosa.select %false, %x, %y : (!b, !f, !f) -> !f
  %2 = tosa.select %c, %single, %single : (!b, tensor<1xf32>, tensor<1xf32>) -> !f
  %not = tosa.logical_not %c : (!b) -> !b
  %3 = tosa.select %not, %x, %y : (!b, !f, !f) -> !f
  return %0, %1, %2, %3 : !f, !f, !f, !f
}

// CHECK-LABEL: @clamps_to_everything
// CHECK: %[[NO_NAN:.*]] = tosa.clamp {{.*}} nan_mode = IGNORE
// CHECK-NEXT: return %arg0, %[[NO_NAN]], %arg1
func.func @clamps_to_everything(%x: !f, %n: tensor<4xi8>) -> (!f, !f, tensor<4xi8>) {
  %0 = tosa.clamp %x {min_val = 0xFF800000 : f32, max_val = 0x7F800000 : f32} : (!f) -> !f
  %1 = tosa.clamp %x {min_val = 0xFF800000 : f32, max_val = 0x7F800000 : f32, nan_mode = IGNORE} : (!f) -> !f
  %2 = tosa.clamp %n {min_val = -128 : i8, max_val = 127 : i8} : (tensor<4xi8>) -> tensor<4xi8>
  return %0, %1, %2 : !f, !f, tensor<4xi8>
}

// CHECK-LABEL: @clamps_of_clamps
// CHECK-NEXT: %[[FIRST:.*]] = tosa.clamp %arg0
// CHECK-NEXT: tosa.clamp %arg0 {max_val = 3.000000e+00 : f32, min_val = 1.000000e+00 : f32}
// CHECK-NEXT: tosa.clamp %[[FIRST]] {max_val = 5.000000e+00 : f32, min_val = 4.000000e+00 : f32}
// CHECK-NEXT: tosa.clamp %[[FIRST]] {{.*}} nan_mode = IGNORE
func.func @clamps_of_clamps(%x: !f) -> (!f, !f, !f) {
  %first = tosa.clamp %x {min_val = 0.0 : f32, max_val = 3.0 : f32} : (!f) -> !f
  %0 = tosa.clamp %first {min_val = 1.0 : f32, max_val = 5.0 : f32} : (!f) -> !f
  %1 = tosa.clamp %first {min_val = 4.0 : f32, max_val = 5.0 : f32} : (!f) -> !f
  %2 = tosa.clamp %first {min_val = 1.0 : f32, max_val = 5.0 : f32, nan_mode = IGNORE} : (!f) -> !f
  return %0, %1, %2 : !f, !f, !f
}

// CHECK-LABEL: @along_one
// CHECK: %[[FIRST:.*]] = "tosa.const"() <{values = dense<0> : tensor<4xi32>}>
// CHECK: %[[SUM:.*]] = tosa.reduce_sum %arg0 {axis = 0
// CHECK: return %arg0, %[[SUM]], %[[FIRST]]
func.func @along_one(%x: tensor<4x1xf32>) -> (tensor<4x1xf32>, tensor<1x1xf32>, !i) {
  %0 = tosa.reduce_sum %x {axis = 1 : i32} : (tensor<4x1xf32>) -> tensor<4x1xf32>
  %1 = tosa.reduce_sum %x {axis = 0 : i32} : (tensor<4x1xf32>) -> tensor<1x1xf32>
  %2 = tosa.argmax %x {axis = 1 : i32} : (tensor<4x1xf32>) -> !i
  return %0, %1, %2 : tensor<4x1xf32>, tensor<1x1xf32>, !i
}
