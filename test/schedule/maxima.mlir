// RUN: pyopt %s -linalg-generalize -schedule-reuse-maxima | FileCheck %s

#rows = {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, 0)>], iterator_types = ["parallel", "reduction"]}

// CHECK-LABEL: @reused
// CHECK: %[[MAX:.*]] = linalg.generic {{.*}}"reduction"
// CHECK: iterator_types = ["parallel"]} ins(%[[MAX]] : tensor<8xf32>) outs(%arg1
func.func @reused(%x: tensor<8x8xf32>, %init: tensor<8x1xi1>) -> (tensor<8xf32>, tensor<8x1xi1>) {
  %start = arith.constant 0xFF800000 : f32
  %lowest = arith.constant 0xFFF0000000000000 : f64
  %e = tensor.empty() : tensor<8xf32>
  %low = linalg.fill ins(%start : f32) outs(%e : tensor<8xf32>) -> tensor<8xf32>
  %max = linalg.reduce { arith.maximumf } ins(%x : tensor<8x8xf32>) outs(%low : tensor<8xf32>) dimensions = [1]
  %all = linalg.generic #rows ins(%x : tensor<8x8xf32>) outs(%init : tensor<8x1xi1>) {
  ^bb0(%in: f32, %out: i1):
    %wide = arith.extf %in : f32 to f64
    %is_masked = arith.cmpf oeq, %wide, %lowest : f64
    %both = arith.andi %is_masked, %out : i1
    linalg.yield %both : i1
  } -> tensor<8x1xi1>
  return %max, %all : tensor<8xf32>, tensor<8x1xi1>
}

// CHECK-LABEL: @skips_nan
// CHECK: ins(%arg0 : tensor<8x8xf32>) outs(%arg1
func.func @skips_nan(%x: tensor<8x8xf32>, %init: tensor<8x1xi1>) -> (tensor<8xf32>, tensor<8x1xi1>) {
  %start = arith.constant 0xFF800000 : f32
  %lowest = arith.constant 0xFFF0000000000000 : f64
  %e = tensor.empty() : tensor<8xf32>
  %low = linalg.fill ins(%start : f32) outs(%e : tensor<8xf32>) -> tensor<8xf32>
  %max = linalg.reduce { arith.maxnumf } ins(%x : tensor<8x8xf32>) outs(%low : tensor<8xf32>) dimensions = [1]
  %all = linalg.generic #rows ins(%x : tensor<8x8xf32>) outs(%init : tensor<8x1xi1>) {
  ^bb0(%in: f32, %out: i1):
    %wide = arith.extf %in : f32 to f64
    %is_masked = arith.cmpf oeq, %wide, %lowest : f64
    %both = arith.andi %is_masked, %out : i1
    linalg.yield %both : i1
  } -> tensor<8x1xi1>
  return %max, %all : tensor<8xf32>, tensor<8x1xi1>
}

// CHECK-LABEL: @starts_at_zero
// CHECK: ins(%arg0 : tensor<8x8xf32>) outs(%arg1
func.func @starts_at_zero(%x: tensor<8x8xf32>, %init: tensor<8x1xi1>) -> (tensor<8xf32>, tensor<8x1xi1>) {
  %start = arith.constant 0.0 : f32
  %lowest = arith.constant 0xFFF0000000000000 : f64
  %e = tensor.empty() : tensor<8xf32>
  %low = linalg.fill ins(%start : f32) outs(%e : tensor<8xf32>) -> tensor<8xf32>
  %max = linalg.reduce { arith.maximumf } ins(%x : tensor<8x8xf32>) outs(%low : tensor<8xf32>) dimensions = [1]
  %all = linalg.generic #rows ins(%x : tensor<8x8xf32>) outs(%init : tensor<8x1xi1>) {
  ^bb0(%in: f32, %out: i1):
    %wide = arith.extf %in : f32 to f64
    %is_masked = arith.cmpf oeq, %wide, %lowest : f64
    %both = arith.andi %is_masked, %out : i1
    linalg.yield %both : i1
  } -> tensor<8x1xi1>
  return %max, %all : tensor<8xf32>, tensor<8x1xi1>
}

// CHECK-LABEL: @of_columns
// CHECK: ins(%arg0 : tensor<8x8xf32>) outs(%arg1
func.func @of_columns(%x: tensor<8x8xf32>, %init: tensor<8x1xi1>) -> (tensor<8xf32>, tensor<8x1xi1>) {
  %start = arith.constant 0xFF800000 : f32
  %lowest = arith.constant 0xFFF0000000000000 : f64
  %e = tensor.empty() : tensor<8xf32>
  %low = linalg.fill ins(%start : f32) outs(%e : tensor<8xf32>) -> tensor<8xf32>
  %max = linalg.reduce { arith.maximumf } ins(%x : tensor<8x8xf32>) outs(%low : tensor<8xf32>) dimensions = [0]
  %all = linalg.generic #rows ins(%x : tensor<8x8xf32>) outs(%init : tensor<8x1xi1>) {
  ^bb0(%in: f32, %out: i1):
    %wide = arith.extf %in : f32 to f64
    %is_masked = arith.cmpf oeq, %wide, %lowest : f64
    %both = arith.andi %is_masked, %out : i1
    linalg.yield %both : i1
  } -> tensor<8x1xi1>
  return %max, %all : tensor<8xf32>, tensor<8x1xi1>
}
