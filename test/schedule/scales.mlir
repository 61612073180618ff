// RUN: pyopt %s -linalg-generalize -canonicalize -schedule-move-biases -schedule-fold-scales | FileCheck %s
// RUN: pyopt %s -linalg-generalize -canonicalize -schedule-move-biases -schedule-fold-scales --exact-floats \
// RUN:   | FileCheck %s --check-prefix=EXACT

!v = tensor<2xf32>
!m = tensor<2x2xf32>
!t = tensor<1x2xf32>
#ij = affine_map<(i, j) -> (i, j)>
#by_column = {indexing_maps = [#ij, affine_map<(i, j) -> (j)>, #ij], iterator_types = ["parallel", "parallel"]}
#by_row = {indexing_maps = [#ij, affine_map<(i, j) -> (i)>, #ij], iterator_types = ["parallel", "parallel"]}

// CHECK-LABEL: @bias_and_scale
// CHECK-DAG: %[[WEIGHTS:.*]] = arith.constant dense<{{\[}}[2.000000e+00, 8.000000e+00], [6.000000e+00, 1.600000e+01]]>
// CHECK-DAG: %[[BIAS:.*]] = arith.constant dense<[4.000000e+00, 1.600000e+01]>
// CHECK: ins(%{{.*}}, %[[BIAS]] :
// CHECK-NOT: arith.mulf
// CHECK: return
// EXACT-LABEL: @bias_and_scale
// EXACT: arith.addf
// EXACT-NOT: arith.addf
// EXACT: arith.mulf
func.func @bias_and_scale(%x: !t) -> !t {
  %w = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : !m
  %s = arith.constant dense<[2.0, 4.0]> : !v
  %empty = tensor.empty() : !t
  %bias = linalg.broadcast ins(%s : !v) outs(%empty : !t) dimensions = [0]
  %p = linalg.matmul ins(%x, %w : !t, !m) outs(%bias : !t) -> !t
  %y = linalg.generic #by_column ins(%p, %s : !t, !v) outs(%empty : !t) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %r = arith.mulf %a, %b : f32
    linalg.yield %r : f32
  } -> !t
  return %y : !t
}

// CHECK-LABEL: @scale_of_each_row
// CHECK: arith.divf
func.func @scale_of_each_row(%x: !m) -> !m {
  %w = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : !m
  %s = arith.constant dense<[2.0, 4.0]> : !v
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !m
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !m) -> !m
  %p = linalg.matmul ins(%x, %w : !m, !m) outs(%zeros : !m) -> !m
  %y = linalg.generic #by_row ins(%p, %s : !m, !v) outs(%empty : !m) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %r = arith.divf %a, %b : f32
    linalg.yield %r : f32
  } -> !m
  return %y : !m
}

// CHECK-LABEL: @weight_would_overflow
// CHECK: arith.divf
func.func @weight_would_overflow(%x: !m) -> !m {
  %w = arith.constant dense<[[1.0, 2.0], [3.0, 4.0e30]]> : !m
  %s = arith.constant dense<[2.0, 1.0e-30]> : !v
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !m
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !m) -> !m
  %p = linalg.matmul ins(%x, %w : !m, !m) outs(%zeros : !m) -> !m
  %y = linalg.generic #by_column ins(%p, %s : !m, !v) outs(%empty : !m) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %r = arith.divf %a, %b : f32
    linalg.yield %r : f32
  } -> !m
  return %y : !m
}

// CHECK-LABEL: @infinite_scale
// CHECK: arith.divf
func.func @infinite_scale(%x: !m) -> !m {
  %w = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : !m
  %s = arith.constant dense<[2.0, 0.0]> : !v
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !m
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !m) -> !m
  %p = linalg.matmul ins(%x, %w : !m, !m) outs(%zeros : !m) -> !m
  %y = linalg.generic #by_column ins(%p, %s : !m, !v) outs(%empty : !m) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %r = arith.divf %a, %b : f32
    linalg.yield %r : f32
  } -> !m
  return %y : !m
}

// CHECK-LABEL: @product_has_another_use
// CHECK: arith.divf
func.func @product_has_another_use(%x: !m) -> (!m, !m) {
  %w = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : !m
  %s = arith.constant dense<[2.0, 4.0]> : !v
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !m
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !m) -> !m
  %p = linalg.matmul ins(%x, %w : !m, !m) outs(%zeros : !m) -> !m
  %y = linalg.generic #by_column ins(%p, %s : !m, !v) outs(%empty : !m) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %r = arith.divf %a, %b : f32
    linalg.yield %r : f32
  } -> !m
  return %y, %p : !m, !m
}

// A running sum is no constant, although it starts as one.
// CHECK-LABEL: @scaled_and_summed
// CHECK: outs(%{{.*}} : tensor<f32>)
// CHECK-NEXT: ^bb0
// CHECK-NEXT: arith.addf
func.func @scaled_and_summed(%x: !m) -> tensor<f32> {
  %w = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : !m
  %start = arith.constant dense<1.0> : tensor<f32>
  %zero = arith.constant 0.0 : f32
  %three = arith.constant 3.0 : f32
  %empty = tensor.empty() : !m
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !m) -> !m
  %p = linalg.matmul ins(%x, %w : !m, !m) outs(%zeros : !m) -> !m
  %y = linalg.reduce ins(%p : !m) outs(%start : tensor<f32>) dimensions = [0, 1] (%a: f32, %sum: f32) {
    %scaled = arith.mulf %a, %three : f32
    %r = arith.addf %sum, %scaled : f32
    linalg.yield %r : f32
  }
  return %y : tensor<f32>
}
