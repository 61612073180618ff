// RUN: pyopt %s -arith-expand | FileCheck %s

// CHECK-LABEL: @ceildivui(
// CHECK-NEXT: %[[C0:.+]] = arith.constant dense<0> : vector<2xi32>
// CHECK-NEXT: %[[V0:.+]] = arith.cmpi eq, %arg0, %[[C0]] : vector<2xi32>
// CHECK-NEXT: %[[C1:.+]] = arith.constant dense<1> : vector<2xi32>
// CHECK-NEXT: %[[V1:.+]] = arith.subi %arg0, %[[C1]] : vector<2xi32>
// CHECK-NEXT: %[[V2:.+]] = arith.divui %[[V1]], %arg0 : vector<2xi32>
// CHECK-NEXT: %[[V3:.+]] = arith.addi %[[V2]], %[[C1]] : vector<2xi32>
// CHECK-NEXT: %[[V4:.+]] = arith.select %[[V0]], %[[C0]], %[[V3]] : vector<2xi1>, vector<2xi32>
// CHECK-NEXT: return %[[V4]] : vector<2xi32>
func.func @ceildivui(%v: vector<2xi32>) -> vector<2xi32> {
  %0 = arith.ceildivui %v, %v : vector<2xi32>
  return %0 : vector<2xi32>
}

// CHECK-LABEL: @floordivsi(
// CHECK-NEXT: %[[C0:.+]] = arith.constant 0 : i32
// CHECK-NEXT: %[[C1:.+]] = arith.constant -1 : i32
// CHECK-NEXT: %[[V0:.+]] = arith.divsi %arg0, %arg1 : i32
// CHECK-NEXT: %[[V1:.+]] = arith.muli %[[V0]], %arg1 : i32
// CHECK-NEXT: %[[V2:.+]] = arith.cmpi ne, %arg0, %[[V1]] : i32
// CHECK-NEXT: %[[V3:.+]] = arith.cmpi slt, %arg0, %[[C0]] : i32
// CHECK-NEXT: %[[V4:.+]] = arith.cmpi slt, %arg1, %[[C0]] : i32
// CHECK-NEXT: %[[V5:.+]] = arith.cmpi ne, %[[V3]], %[[V4]] : i1
// CHECK-NEXT: %[[V6:.+]] = arith.andi %[[V2]], %[[V5]] : i1
// CHECK-NEXT: %[[V7:.+]] = arith.addi %[[V0]], %[[C1]] : i32
// CHECK-NEXT: %[[V8:.+]] = arith.select %[[V6]], %[[V7]], %[[V0]] : i32
// CHECK-NEXT: return %[[V8]] : i32
func.func @floordivsi(%x: i32, %y: i32) -> i32 {
  %0 = arith.floordivsi %x, %y : i32
  return %0 : i32
}

// CHECK-LABEL: @integer_extremum(
// CHECK-NEXT: %[[V0:.+]] = arith.cmpi ult, %arg0, %arg1 : i32
// CHECK-NEXT: %[[V1:.+]] = arith.select %[[V0]], %arg0, %arg1 : i32
// CHECK-NEXT: return %[[V1]] : i32
func.func @integer_extremum(%x: i32, %y: i32) -> i32 {
  %0 = arith.minui %x, %y : i32
  return %0 : i32
}

// CHECK-LABEL: @float_extrema(
// CHECK-NEXT: %[[V0:.+]] = arith.cmpf ugt, %arg0, %arg1 : f32
// CHECK-NEXT: %[[V1:.+]] = arith.select %[[V0]], %arg0, %arg1 : f32
// CHECK-NEXT: %[[V2:.+]] = arith.cmpf uno, %arg0, %arg0 : f32
// CHECK-NEXT: %[[V3:.+]] = arith.select %[[V2]], %arg1, %[[V1]] : f32
// CHECK-NEXT: %[[V4:.+]] = arith.cmpf ult, %arg0, %arg1 : f32
// CHECK-NEXT: %[[V5:.+]] = arith.select %[[V4]], %arg0, %arg1 : f32
// CHECK-NEXT: %[[V6:.+]] = arith.cmpf uno, %arg1, %arg1 : f32
// CHECK-NEXT: %[[V7:.+]] = arith.select %[[V6]], %arg1, %[[V5]] : f32
// CHECK-NEXT: return %[[V3]], %[[V7]] : f32, f32
func.func @float_extrema(%f: f32, %g: f32) -> (f32, f32) {
  %0 = arith.maxnumf %f, %g : f32
  %1 = arith.minimumf %f, %g fastmath<nsz> : f32
  return %0, %1 : f32, f32
}

// MLIR 22 leaves out this correction, and so may give -0.0 as the maximum of both zeros.
// CHECK-LABEL: @signed_zeros(
// CHECK-NEXT: %[[V0:.+]] = arith.cmpf ugt, %arg0, %arg1 : f32
// CHECK-NEXT: %[[V1:.+]] = arith.select %[[V0]], %arg0, %arg1 : f32
// CHECK-NEXT: %[[V2:.+]] = arith.bitcast %arg0 : f32 to i32
// CHECK-NEXT: %[[V3:.+]] = arith.bitcast %arg1 : f32 to i32
// CHECK-NEXT: %[[V4:.+]] = arith.andi %[[V2]], %[[V3]] : i32
// CHECK-NEXT: %[[V5:.+]] = arith.cmpf oeq, %arg0, %arg1 : f32
// CHECK-NEXT: %[[V6:.+]] = arith.bitcast %[[V4]] : i32 to f32
// CHECK-NEXT: %[[V7:.+]] = arith.select %[[V5]], %[[V6]], %[[V1]] : f32
// CHECK-NEXT: %[[V8:.+]] = arith.cmpf uno, %arg1, %arg1 : f32
// CHECK-NEXT: %[[V9:.+]] = arith.select %[[V8]], %arg1, %[[V7]] : f32
// CHECK-NEXT: return %[[V9]] : f32
func.func @signed_zeros(%f: f32, %g: f32) -> f32 {
  %0 = arith.maximumf %f, %g : f32
  return %0 : f32
}

// CHECK-LABEL: @scaling(
// CHECK-NEXT: %[[V0:.+]] = arith.extf %arg3 : f8E8M0FNU to f32
// CHECK-NEXT: %[[V1:.+]] = arith.extf %arg2 : f4E2M1FN to f32
// CHECK-NEXT: %[[V2:.+]] = arith.mulf %[[V1]], %[[V0]] : f32
// CHECK-NEXT: %[[V3:.+]] = arith.truncf %arg1 fastmath<nnan> : f32 to f8E8M0FNU
// CHECK-NEXT: %[[V4:.+]] = arith.extf %[[V3]] fastmath<nnan> : f8E8M0FNU to f32
// CHECK-NEXT: %[[V5:.+]] = arith.divf %arg0, %[[V4]] fastmath<nnan> : f32
// CHECK-NEXT: %[[V6:.+]] = arith.truncf %[[V5]] upward fastmath<nnan> : f32 to f4E2M1FN
// CHECK-NEXT: return %[[V2]], %[[V6]] : f32, f4E2M1FN
func.func @scaling(%f: f32, %g: f32, %q: f4E2M1FN, %p: f8E8M0FNU) -> (f32, f4E2M1FN) {
  %0 = arith.scaling_extf %q, %p : f4E2M1FN, f8E8M0FNU to f32
  %1 = arith.scaling_truncf %f, %g upward fastmath<nnan> : f32, f32 to f4E2M1FN
  return %0, %1 : f32, f4E2M1FN
}

// CHECK-LABEL: @casts_need_an_option(
// CHECK-NEXT: %[[V0:.+]] = arith.extf %arg0 : bf16 to f32
// CHECK-NEXT: %[[V1:.+]] = arith.extf %arg1 : f4E2M1FN to f32
// CHECK-NEXT: return %[[V0]], %[[V1]] : f32, f32
func.func @casts_need_an_option(%e: bf16, %q: f4E2M1FN) -> (f32, f32) {
  %0 = arith.extf %e : bf16 to f32
  %1 = arith.extf %q : f4E2M1FN to f32
  return %0, %1 : f32, f32
}
