// RUN: pyopt %s -arith-expand="include-bf16 include-f8e8m0 include-f4e2m1" | FileCheck %s

// CHECK-LABEL: @extend_bf16(
// CHECK-NEXT: %[[V0:.+]] = arith.bitcast %arg0 : bf16 to i16
// CHECK-NEXT: %[[V1:.+]] = arith.extui %[[V0]] : i16 to i32
// CHECK-NEXT: %[[C0:.+]] = arith.constant 16 : i32
// CHECK-NEXT: %[[V2:.+]] = arith.shli %[[V1]], %[[C0]] : i32
// CHECK-NEXT: %[[V3:.+]] = arith.bitcast %[[V2]] : i32 to f32
// CHECK-NEXT: return %[[V3]] : f32
func.func @extend_bf16(%e: bf16) -> f32 {
  %0 = arith.extf %e : bf16 to f32
  return %0 : f32
}

// CHECK-LABEL: @keep_exponent(
// CHECK-NEXT: %[[V0:.+]] = arith.bitcast %arg0 : f32 to i32
// CHECK-NEXT: %[[C0:.+]] = arith.constant 23 : i32
// CHECK-NEXT: %[[V1:.+]] = arith.shrui %[[V0]], %[[C0]] : i32
// CHECK-NEXT: %[[V2:.+]] = arith.trunci %[[V1]] : i32 to i8
// CHECK-NEXT: %[[V3:.+]] = arith.bitcast %[[V2]] : i8 to f8E8M0FNU
// CHECK-NEXT: return %[[V3]] : f8E8M0FNU
func.func @keep_exponent(%f: f32) -> f8E8M0FNU {
  %0 = arith.truncf %f : f32 to f8E8M0FNU
  return %0 : f8E8M0FNU
}

// CHECK-LABEL: @other_casts_stay(
// CHECK-NEXT: %[[V0:.+]] = arith.extf %arg1 : bf16 to f64
// CHECK-NEXT: %[[V1:.+]] = arith.truncf %arg0 : f32 to f16
// CHECK-NEXT: return %[[V0]], %[[V1]] : f64, f16
func.func @other_casts_stay(%f: f32, %e: bf16) -> (f64, f16) {
  %0 = arith.extf %e : bf16 to f64
  %1 = arith.truncf %f : f32 to f16
  return %0, %1 : f64, f16
}
