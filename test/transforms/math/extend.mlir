// RUN: pyopt %s -math-extend-to-supported-types --check-passes | FileCheck %s
// RUN: pyopt %s -math-extend-to-supported-types="extra-types=f16 target-type=f64" | FileCheck %s --check-prefix=EXTRA

// CHECK-LABEL: @functions(
// CHECK-NEXT: %[[V:.+]] = arith.extf %arg1 fastmath<contract> : vector<2xbf16> to vector<2xf32>
// CHECK-NEXT: %[[X:.+]] = arith.extf %arg0 fastmath<contract> : f16 to f32
// CHECK-NEXT: %[[WIDE:.+]] = math.fpowi %[[X]], %arg2 : f32, i8
// CHECK-NEXT: %[[POWER:.+]] = arith.truncf %[[WIDE]] fastmath<contract> : f32 to f16
// CHECK-NEXT: math.fma %[[POWER]], %arg0, %arg0 : f16
// CHECK-NEXT: math.isnan %[[V]] : vector<2xf32>
// EXTRA: math.fpowi %arg0, %arg2 : f16, i8
// EXTRA: math.isnan %{{.+}} : vector<2xf64>
func.func @functions(%x: f16, %v: vector<2xbf16>, %n: i8) -> (f16, vector<2xi1>) {
  %power = math.fpowi %x, %n : f16, i8
  %fused = math.fma %power, %x, %x : f16
  %nan = math.isnan %v : vector<2xbf16>
  return %fused, %nan : f16, vector<2xi1>
}
