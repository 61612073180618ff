// RUN: pyopt %s -canonicalize | FileCheck %s

// CHECK-LABEL: @identities(
// CHECK-DAG: %[[C0:.+]] = arith.constant 0.000000e+00 : f32
// CHECK: return %arg0, %arg0, %arg0, %arg0, %arg0, %[[C0]] : f32, f32, f32, f32, f32, f32
func.func @identities(%f: f32) -> (f32, f32, f32, f32, f32, f32) {
  %cm0 = arith.constant -0.0 : f32
  %c0 = arith.constant 0.0 : f32
  %c1 = arith.constant 1.0 : f32
  %0 = arith.addf %f, %cm0 : f32
  %1 = arith.subf %f, %c0 : f32
  %2 = arith.mulf %c1, %f : f32
  %3 = arith.divf %f, %c1 : f32
  %4 = arith.negf %f : f32
  %5 = arith.negf %4 : f32
  %6 = arith.mulf %f, %c0 fastmath<nnan,nsz> : f32
  return %0, %1, %2, %3, %5, %6 : f32, f32, f32, f32, f32, f32
}

// CHECK-LABEL: @not_identities(
// CHECK-DAG: %[[C0:.+]] = arith.constant 0.000000e+00 : f32
// CHECK-DAG: %[[C1:.+]] = arith.constant -0.000000e+00 : f32
// CHECK-DAG: %[[C2:.+]] = arith.constant 1.000000e+00 : f32
// CHECK: %[[V0:.+]] = arith.addf %arg0, %[[C0]] : f32
// CHECK-NEXT: %[[V1:.+]] = arith.subf %arg0, %[[C1]] : f32
// CHECK-NEXT: %[[V2:.+]] = arith.divf %[[C2]], %arg0 : f32
// CHECK-NEXT: %[[V3:.+]] = arith.mulf %arg0, %[[C0]] fastmath<nnan> : f32
// CHECK-NEXT: return %[[V0]], %[[V1]], %[[V2]], %[[V3]] : f32, f32, f32, f32
func.func @not_identities(%f: f32) -> (f32, f32, f32, f32) {
  %c0 = arith.constant 0.0 : f32
  %cm0 = arith.constant -0.0 : f32
  %c1 = arith.constant 1.0 : f32
  %0 = arith.addf %f, %c0 : f32
  %1 = arith.subf %f, %cm0 : f32
  %2 = arith.divf %c1, %f : f32
  %3 = arith.mulf %f, %c0 fastmath<nnan> : f32
  return %0, %1, %2, %3 : f32, f32, f32, f32
}

// CHECK-LABEL: @extrema(
// CHECK-DAG: %[[C0:.+]] = arith.constant 0xFF800000 : f32
// CHECK: %[[V0:.+]] = arith.maxnumf %arg0, %[[C0]] : f32
// CHECK-NEXT: %[[V1:.+]] = arith.minimumf %arg0, %[[C0]] : f32
// CHECK-NEXT: return %arg0, %arg0, %arg0, %[[V0]], %[[V1]] : f32, f32, f32, f32, f32
func.func @extrema(%f: f32) -> (f32, f32, f32, f32, f32) {
  %c0xFF800000 = arith.constant 0xFF800000 : f32
  %c0x7FC00000 = arith.constant 0x7FC00000 : f32
  %0 = arith.maximumf %f, %c0xFF800000 : f32
  %1 = arith.minnumf %f, %c0x7FC00000 : f32
  %2 = arith.maxnumf %f, %f : f32
  %3 = arith.maxnumf %f, %c0xFF800000 : f32
  %4 = arith.minimumf %f, %c0xFF800000 : f32
  return %0, %1, %2, %3, %4 : f32, f32, f32, f32, f32
}

// CHECK-LABEL: @signs_cancel(
// CHECK-NEXT: %[[V0:.+]] = arith.divf %arg0, %arg1 fastmath<arcp> : f32
// CHECK-NEXT: %[[V1:.+]] = arith.negf %arg0 : f32
// CHECK-NEXT: %[[V2:.+]] = arith.mulf %[[V1]], %arg1 : f32
// CHECK-NEXT: return %[[V0]], %[[V2]] : f32, f32
func.func @signs_cancel(%f: f32, %g: f32) -> (f32, f32) {
  %0 = arith.negf %f : f32
  %1 = arith.negf %g : f32
  %2 = arith.divf %0, %1 fastmath<arcp> : f32
  %3 = arith.negf %f : f32
  %4 = arith.mulf %3, %g : f32
  return %2, %4 : f32, f32
}

// CHECK-LABEL: @constants(
// CHECK-DAG: %[[C0:.+]] = arith.constant 2.048000e+03 : f16
// CHECK-DAG: %[[C1:.+]] = arith.constant 0xFF800000 : f32
// CHECK-DAG: %[[C2:.+]] = arith.constant -2.500000e+00 : f32
// CHECK-DAG: %[[C3:.+]] = arith.constant -0.000000e+00 : f32
// CHECK: return %[[C0]], %[[C1]], %[[C2]], %[[C3]] : f16, f32, f32, f32
func.func @constants() -> (f16, f32, f32, f32) {
  %c2048 = arith.constant 2048.0 : f16
  %c1 = arith.constant 1.0 : f16
  %c5 = arith.constant 5.0 : f32
  %cm0 = arith.constant -0.0 : f32
  %cm7_5 = arith.constant -7.5 : f32
  %c0 = arith.constant 0.0 : f32
  %0 = arith.addf %c2048, %c1 : f16
  %1 = arith.divf %c5, %cm0 : f32
  %2 = arith.remf %cm7_5, %c5 : f32
  %3 = arith.minimumf %c0, %cm0 : f32
  return %0, %1, %2, %3 : f16, f32, f32, f32
}
