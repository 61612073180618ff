// RUN: pyopt %s | FileCheck %s
// RUN: pyopt %s -mlir-print-op-generic | pyopt | FileCheck %s

func.func @forms(%arg0: i32, %arg1: f32, %arg2: vector<2xf16>) {
  // CHECK: %0 = math.tanh %arg2 fastmath<afn> : vector<2xf16>
  %0 = math.tanh %arg2 fastmath<afn> : vector<2xf16>
  // CHECK: %1 = math.powf %arg1, %arg1 : f32
  %1 = math.powf %arg1, %arg1 : f32
  // CHECK: %2 = math.fpowi %arg1, %arg0 : f32, i32
  %2 = math.fpowi %arg1, %arg0 : f32, i32
  // CHECK: %3 = math.fma %arg1, %1, %2 : f32
  %3 = math.fma %arg1, %1, %2 : f32
  // CHECK: %4 = math.clampf %arg1 to [%1, %2] fastmath<nnan> : f32
  %4 = math.clampf %arg1 to [%1, %2] fastmath<nnan> : f32
  // CHECK: %sin, %cos = math.sincos %arg1 : f32
  %sin, %cos = math.sincos %arg1 : f32
  // CHECK: %5 = math.isinf %arg2 : vector<2xf16>
  %5 = math.isinf %arg2 : vector<2xf16>
  // CHECK: %6 = math.ctlz %arg0 : i32
  %6 = math.ctlz %arg0 : i32
  return
}
