// RUN: pyopt %s -linalg-generalize -schedule-split-phases | FileCheck %s
// RUN: pyopt %s -linalg-generalize -schedule-split-phases --exact-floats | FileCheck %s --check-prefix=EXACT

// The even outputs take taps 0 and 2, and the odd ones taps 1 and 3.
// CHECK-LABEL: @two_phases
// CHECK: tensor.expand_shape %arg1 {{.*}} into tensor<5x2xf32>
// CHECK: %[[IMAGE:.*]] = tensor.pad %arg0 low[1] high[1]
// CHECK: %[[EVEN:.*]] = arith.constant dense<{{\[\[}}1.000000e+00], [3.000000e+00]]>
// CHECK: linalg.generic {{.*}} ins(%[[IMAGE]], %[[EVEN]] : {{.*}} outs({{.*}} : tensor<5x1xf32>)
// CHECK: %[[ODD:.*]] = arith.constant dense<{{\[\[}}2.000000e+00], [4.000000e+00]]>
// CHECK: linalg.generic {{.*}} ins(%[[IMAGE]], %[[ODD]] : {{.*}} outs({{.*}} : tensor<5x1xf32>)
// CHECK: tensor.collapse_shape
// EXACT-LABEL: @two_phases
// EXACT: tensor.insert_slice %arg0
func.func @two_phases(%image: tensor<5xf32>, %init: tensor<10xf32>) -> tensor<10xf32> {
  %filter = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
  %zeros = arith.constant dense<0.0> : tensor<13xf32>
  %spread = tensor.insert_slice %image into %zeros[2] [5] [2] : tensor<5xf32> into tensor<13xf32>
  %out = linalg.conv_1d ins(%spread, %filter : tensor<13xf32>, tensor<4xf32>) outs(%init : tensor<10xf32>) -> tensor<10xf32>
  return %out : tensor<10xf32>
}

// Phases that read the same elements are one op.
// CHECK-LABEL: @one_run
// CHECK: arith.constant dense<{{\[\[}}3, 2, 1]]>
// CHECK: linalg.generic {{.*}} ins(%arg0, {{.*}} outs({{.*}} : tensor<5x3xi32>)
// CHECK-NOT: linalg.generic
// EXACT-LABEL: @one_run
// EXACT: tensor.collapse_shape
func.func @one_run(%image: tensor<5xi32>, %init: tensor<15xi32>) -> tensor<15xi32> {
  %filter = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
  %zeros = arith.constant dense<0> : tensor<17xi32>
  %spread = tensor.insert_slice %image into %zeros[2] [5] [3] : tensor<5xi32> into tensor<17xi32>
  %out = linalg.conv_1d ins(%spread, %filter : tensor<17xi32>, tensor<3xi32>) outs(%init : tensor<15xi32>) -> tensor<15xi32>
  return %out : tensor<15xi32>
}

// Each phase takes the activation with it.
// CHECK-LABEL: @epilogue
// CHECK: arith.mulf
// CHECK: math.absf
// CHECK: arith.mulf
// CHECK: math.absf
// CHECK: %[[OUT:.*]] = tensor.collapse_shape
// CHECK-NEXT: return %[[OUT]]
func.func @epilogue(%image: tensor<5xf32>, %init: tensor<10xf32>) -> tensor<10xf32> {
  %filter = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
  %zeros = arith.constant dense<0.0> : tensor<13xf32>
  %spread = tensor.insert_slice %image into %zeros[2] [5] [2] : tensor<5xf32> into tensor<13xf32>
  %sums = linalg.conv_1d ins(%spread, %filter : tensor<13xf32>, tensor<4xf32>) outs(%init : tensor<10xf32>) -> tensor<10xf32>
  %out = linalg.abs ins(%sums : tensor<10xf32>) outs(%init : tensor<10xf32>) -> tensor<10xf32>
  return %out : tensor<10xf32>
}

// CHECK-LABEL: @weights_may_be_infinite
// CHECK: tensor.insert_slice %arg0
func.func @weights_may_be_infinite(%image: tensor<5xf32>, %filter: tensor<4xf32>, %init: tensor<10xf32>) -> tensor<10xf32> {
  %zeros = arith.constant dense<0.0> : tensor<13xf32>
  %spread = tensor.insert_slice %image into %zeros[2] [5] [2] : tensor<5xf32> into tensor<13xf32>
  %out = linalg.conv_1d ins(%spread, %filter : tensor<13xf32>, tensor<4xf32>) outs(%init : tensor<10xf32>) -> tensor<10xf32>
  return %out : tensor<10xf32>
}

// CHECK-LABEL: @not_zeros
// CHECK: tensor.insert_slice %arg0
func.func @not_zeros(%image: tensor<5xf32>, %init: tensor<10xf32>) -> tensor<10xf32> {
  %filter = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
  %ones = arith.constant dense<1.0> : tensor<13xf32>
  %spread = tensor.insert_slice %image into %ones[2] [5] [2] : tensor<5xf32> into tensor<13xf32>
  %out = linalg.conv_1d ins(%spread, %filter : tensor<13xf32>, tensor<4xf32>) outs(%init : tensor<10xf32>) -> tensor<10xf32>
  return %out : tensor<10xf32>
}
