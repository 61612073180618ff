// RUN: pyopt %s -tosa-layerwise-constant-fold --check-passes | FileCheck %s
// RUN: pyopt %s -tosa-layerwise-constant-fold=aggressive-reduce-constant | FileCheck %s --check-prefix=AGGRESSIVE
// RUN: pyopt %s -tosa-make-broadcastable | FileCheck %s --check-prefix=ONLY-FOLDS

// CHECK-LABEL: @unshared
// CHECK-DAG: dense<{{\[}}[1, 4], [2, 5], [3, 6]]> : tensor<3x2xi4>
// CHECK-DAG: dense<{{\[}}[1, 3], [2, 4]]> : tensor<2x2xi8>
// CHECK-DAG: dense<[5.000000e-01, 0xFF800000]>
// CHECK-DAG: dense<200> : tensor<1xui8>
// CHECK-DAG: dense<{{\[}}[-56, 3]]> : tensor<1x2xi8>
// CHECK-DAG: dense<243> : tensor<1xi32>
// CHECK-NOT: = tosa.
// ONLY-FOLDS: tosa.transpose
func.func @unshared() -> (tensor<3x2xi4>, tensor<2x2xi8>, tensor<2xf32>, tensor<1xui8>, tensor<1x2xi8>, tensor<1xi32>) {
  %a = "tosa.const"() {values = dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi4>} : () -> tensor<2x3xi4>
  %0 = tosa.transpose %a {perms = array<i32: 1, 0>} : (tensor<2x3xi4>) -> tensor<3x2xi4>
  %weights = "tosa.const"() {values = dense_resource<weights> : tensor<2x2xi8>} : () -> tensor<2x2xi8>
  %1 = tosa.transpose %weights {perms = array<i32: 1, 0>} : (tensor<2x2xi8>) -> tensor<2x2xi8>
  %b = "tosa.const"() {values = dense<[2.0, -0.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %2 = tosa.reciprocal %b : (tensor<2xf32>) -> tensor<2xf32>
  %unsigned = "tosa.const"() {values = dense<[200, 3]> : tensor<2xui8>} : () -> tensor<2xui8>
  %3 = tosa.reduce_max %unsigned {axis = 0 : i32} : (tensor<2xui8>) -> tensor<1xui8>
  %wrapping = "tosa.const"() {values = dense<[[100, 1], [100, 2]]> : tensor<2x2xi8>} : () -> tensor<2x2xi8>
  %4 = tosa.reduce_sum %wrapping {axis = 0 : i32} : (tensor<2x2xi8>) -> tensor<1x2xi8>
  %splat = "tosa.const"() {values = dense<3> : tensor<5xi32>} : () -> tensor<5xi32>
  %5 = tosa.reduce_product %splat {axis = 0 : i32} : (tensor<5xi32>) -> tensor<1xi32>
  return %0, %1, %2, %3, %4, %5 : tensor<3x2xi4>, tensor<2x2xi8>, tensor<2xf32>, tensor<1xui8>, tensor<1x2xi8>, tensor<1xi32>
}

// CHECK-LABEL: @shared
// CHECK: tosa.transpose
// CHECK: tosa.reduce_sum
// CHECK: tosa.reciprocal
// CHECK: tosa.reduce_max
// AGGRESSIVE-LABEL: @shared
// AGGRESSIVE-NOT: tosa.reduce_sum
// AGGRESSIVE: tosa.reduce_max
func.func @shared() -> (tensor<2x2xi32>, tensor<2x1xi32>, tensor<2x2xi32>, tensor<2xf32>, tensor<1xf32>) {
  %a = "tosa.const"() {values = dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>} : () -> tensor<2x2xi32>
  %b = "tosa.const"() {values = dense<[2.0, 4.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %0 = tosa.transpose %a {perms = array<i32: 1, 0>} : (tensor<2x2xi32>) -> tensor<2x2xi32>
  %1 = tosa.reduce_sum %a {axis = 1 : i32} : (tensor<2x2xi32>) -> tensor<2x1xi32>
  %2 = tosa.reciprocal %b : (tensor<2xf32>) -> tensor<2xf32>
  %3 = tosa.reduce_max %b {axis = 0 : i32} : (tensor<2xf32>) -> tensor<1xf32>
  return %0, %1, %a, %2, %3 : tensor<2x2xi32>, tensor<2x1xi32>, tensor<2x2xi32>, tensor<2xf32>, tensor<1xf32>
}

// ONLY-FOLDS-LABEL: @idle
// ONLY-FOLDS-NEXT: return %arg0
func.func @idle(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = tosa.cast %x : (tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

{-# dialect_resources: { builtin: { weights: "0x0100000001020304" } } #-}
