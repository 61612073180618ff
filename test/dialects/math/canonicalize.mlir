// RUN: pyopt %s -canonicalize | FileCheck %s

// CHECK-LABEL: @any_format(
// CHECK-DAG: %[[C0:.+]] = arith.constant 2.000000e+00 : bf16
// CHECK-DAG: %[[C1:.+]] = arith.constant -0.000000e+00 : f16
// CHECK-DAG: %[[C2:.+]] = arith.constant false
// CHECK-DAG: %[[C3:.+]] = arith.constant 3 : i8
// CHECK-DAG: %[[C4:.+]] = arith.constant 64 : i8
// CHECK: return %[[C0]], %[[C1]], %[[C2]], %[[C3]], %[[C4]] : bf16, f16, i1, i8, i8
func.func @any_format() -> (bf16, f16, i1, i8, i8) {
  %c2_5 = arith.constant 2.5 : bf16
  %cm0_5 = arith.constant -0.5 : f16
  %c6_0em08 = arith.constant 6.0e-08 : f16
  %c40 = arith.constant 40 : i8
  %c2 = arith.constant 2 : i8
  %0 = math.roundeven %c2_5 : bf16
  %1 = math.ceil %cm0_5 : f16
  %2 = math.isnormal %c6_0em08 : f16
  %3 = math.cttz %c40 : i8
  %4 = math.ipowi %c40, %c2 : i8
  return %0, %1, %2, %3, %4 : bf16, f16, i1, i8, i8
}

// CHECK-LABEL: @library_functions(
// CHECK-DAG: %[[C0:.+]] = arith.constant dense<[8.000000e+00, 5.000000e-01]> : vector<2xf32>
// CHECK-DAG: %[[C1:.+]] = arith.constant 0xFF800000 : f32
// CHECK-DAG: %[[C2:.+]] = arith.constant -3.000000e+00 : f32
// CHECK-DAG: %[[C3:.+]] = ub.poison : f32
// CHECK: return %[[C0]], %[[C1]], %[[C2]], %[[C3]] : vector<2xf32>, f32, f32, f32
func.func @library_functions() -> (vector<2xf32>, f32, f32, f32) {
  %dense = arith.constant dense<[3.0, -1.0]> : vector<2xf32>
  %c0 = arith.constant 0.0 : f32
  %cm2_5 = arith.constant -2.5 : f32
  %poison = ub.poison : f32
  %0 = math.exp2 %dense : vector<2xf32>
  %1 = math.log %c0 : f32
  %2 = math.round %cm2_5 : f32
  %3 = math.sin %poison : f32
  return %0, %1, %2, %3 : vector<2xf32>, f32, f32, f32
}

// CHECK-LABEL: @left_to_run_time(
// CHECK-DAG: %[[C0:.+]] = arith.constant 1.000000e+00 : f16
// CHECK-DAG: %[[C1:.+]] = arith.constant -2.000000e+00 : f32
// CHECK-DAG: %[[C2:.+]] = arith.constant 0 : i8
// CHECK-DAG: %[[C3:.+]] = arith.constant -1 : i8
// CHECK: %[[V0:.+]] = math.exp %[[C0]] : f16
// CHECK-NEXT: %[[V1:.+]] = math.sqrt %[[C1]] : f32
// CHECK-NEXT: %[[V2:.+]] = math.log1p %[[C1]] : f32
// CHECK-NEXT: %[[V3:.+]] = math.ipowi %[[C2]], %[[C3]] : i8
// CHECK-NEXT: return %[[V0]], %[[V1]], %[[V2]], %[[V3]] : f16, f32, f32, i8
func.func @left_to_run_time() -> (f16, f32, f32, i8) {
  %c1 = arith.constant 1.0 : f16
  %cm2 = arith.constant -2.0 : f32
  %c0 = arith.constant 0 : i8
  %cm1 = arith.constant -1 : i8
  %0 = math.exp %c1 : f16
  %1 = math.sqrt %cm2 : f32
  %2 = math.log1p %cm2 : f32
  %3 = math.ipowi %c0, %cm1 : i8
  return %0, %1, %2, %3 : f16, f32, f32, i8
}

// MLIR 22 folds this to NaN, but the compiled op gives zero.
// CHECK-LABEL: @angle_of_the_origin(
// CHECK-DAG: %[[C0:.+]] = arith.constant 0.000000e+00 : f32
// CHECK: return %[[C0]] : f32
func.func @angle_of_the_origin() -> f32 {
  %c0 = arith.constant 0.0 : f32
  %0 = math.atan2 %c0, %c0 : f32
  return %0 : f32
}
