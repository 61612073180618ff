// RUN: pyopt %s -canonicalize | FileCheck %s

// CHECK-LABEL: @extensions(
// CHECK-NEXT: %[[V0:.+]] = arith.extui %arg0 : i8 to i64
// CHECK-NEXT: %[[V1:.+]] = arith.extui %arg0 : i8 to i64
// CHECK-NEXT: %[[V2:.+]] = arith.extsi %arg0 : i8 to i32
// CHECK-NEXT: %[[V3:.+]] = arith.extui %[[V2]] : i32 to i64
// CHECK-NEXT: return %[[V0]], %[[V1]], %[[V3]] : i64, i64, i64
func.func @extensions(%s: i8) -> (i64, i64, i64) {
  %0 = arith.extui %s : i8 to i32
  %1 = arith.extui %0 : i32 to i64
  %2 = arith.extui %s : i8 to i32
  %3 = arith.extsi %2 : i32 to i64
  %4 = arith.extsi %s : i8 to i32
  %5 = arith.extui %4 : i32 to i64
  return %1, %3, %5 : i64, i64, i64
}

// CHECK-LABEL: @truncations(
// CHECK-NEXT: %[[V0:.+]] = arith.trunci %arg0 : i32 to i8
// CHECK-NEXT: %[[V1:.+]] = arith.extsi %arg1 : i8 to i32
// CHECK-NEXT: %[[V2:.+]] = arith.trunci %arg0 : i32 to i8
// CHECK-NEXT: %[[V3:.+]] = arith.extsi %[[V2]] : i8 to i32
// CHECK-NEXT: return %arg0, %[[V0]], %[[V1]], %[[V3]] : i32, i8, i32, i32
func.func @truncations(%x: i32, %s: i8) -> (i32, i8, i32, i32) {
  %0 = arith.extsi %x : i32 to i64
  %1 = arith.trunci %0 : i64 to i32
  %2 = arith.extsi %x : i32 to i64
  %3 = arith.trunci %2 : i64 to i8
  %4 = arith.extsi %s : i8 to i64
  %5 = arith.trunci %4 : i64 to i32
  %6 = arith.trunci %x : i32 to i8
  %7 = arith.extsi %6 : i8 to i32
  return %1, %3, %5, %7 : i32, i8, i32, i32
}

// The outer promise says nothing about the bits that the inner cast dropped.
// CHECK-LABEL: @truncation_flags(
// CHECK-NEXT: %[[V0:.+]] = arith.trunci %arg0 overflow<nsw> : i64 to i8
// CHECK-NEXT: return %[[V0]] : i8
func.func @truncation_flags(%l: i64) -> i8 {
  %0 = arith.trunci %l overflow<nsw> : i64 to i32
  %1 = arith.trunci %0 overflow<nsw, nuw> : i32 to i8
  return %1 : i8
}

// CHECK-LABEL: @shifted_signs(
// CHECK-DAG: %[[C0:.+]] = arith.constant 24 : i32
// CHECK-DAG: %[[C1:.+]] = arith.constant 25 : i32
// CHECK: %[[V0:.+]] = arith.shrui %arg0, %[[C0]] : i32
// CHECK-NEXT: %[[V1:.+]] = arith.trunci %[[V0]] : i32 to i8
// CHECK-NEXT: %[[V2:.+]] = arith.shrsi %arg0, %[[C1]] : i32
// CHECK-NEXT: %[[V3:.+]] = arith.trunci %[[V2]] : i32 to i8
// CHECK-NEXT: return %[[V1]], %[[V3]] : i8, i8
func.func @shifted_signs(%x: i32) -> (i8, i8) {
  %c24 = arith.constant 24 : i32
  %c25 = arith.constant 25 : i32
  %0 = arith.shrsi %x, %c24 : i32
  %1 = arith.trunci %0 : i32 to i8
  %2 = arith.shrsi %x, %c25 : i32
  %3 = arith.trunci %2 : i32 to i8
  return %1, %3 : i8, i8
}

// CHECK-LABEL: @indices(
// CHECK-NEXT: %[[V0:.+]] = arith.index_castui %arg1 : i8 to index
// CHECK-NEXT: %[[V1:.+]] = arith.extui %arg1 : i8 to i32
// CHECK-NEXT: %[[V2:.+]] = arith.index_cast %[[V1]] : i32 to index
// CHECK-NEXT: return %arg0, %[[V0]], %[[V2]] : i32, index, index
func.func @indices(%x: i32, %s: i8) -> (i32, index, index) {
  %0 = arith.index_cast %x : i32 to index
  %1 = arith.index_cast %0 : index to i32
  %2 = arith.extui %s : i8 to i32
  %3 = arith.index_castui %2 : i32 to index
  %4 = arith.extui %s : i8 to i32
  %5 = arith.index_cast %4 : i32 to index
  return %1, %3, %5 : i32, index, index
}

// MLIR 22 removes both casts, though they drop the high bits.
// CHECK-LABEL: @index_through_narrow_integer(
// CHECK-NEXT: %[[V0:.+]] = arith.index_cast %arg0 : index to i8
// CHECK-NEXT: %[[V1:.+]] = arith.index_cast %[[V0]] : i8 to index
// CHECK-NEXT: return %[[V1]] : index
func.func @index_through_narrow_integer(%i: index) -> index {
  %0 = arith.index_cast %i : index to i8
  %1 = arith.index_cast %0 : i8 to index
  return %1 : index
}

// CHECK-LABEL: @bitcasts(
// CHECK-NEXT: %[[V0:.+]] = arith.bitcast %arg0 : f16 to bf16
// CHECK-NEXT: return %arg0, %[[V0]] : f16, bf16
func.func @bitcasts(%h: f16) -> (f16, bf16) {
  %0 = arith.bitcast %h : f16 to i16
  %1 = arith.bitcast %0 : i16 to f16
  %2 = arith.bitcast %h : f16 to i16
  %3 = arith.bitcast %2 : i16 to bf16
  return %1, %3 : f16, bf16
}

// CHECK-LABEL: @float_round_trips(
// CHECK-NEXT: %[[V0:.+]] = arith.truncf %arg0 : f32 to f16
// CHECK-NEXT: %[[V1:.+]] = arith.truncf %arg0 : f32 to f16
// CHECK-NEXT: %[[V2:.+]] = arith.extf %[[V1]] fastmath<contract> : f16 to f32
// CHECK-NEXT: return %arg0, %[[V0]], %arg0, %[[V2]] : f32, f16, f32, f32
func.func @float_round_trips(%f: f32) -> (f32, f16, f32, f32) {
  %0 = arith.extf %f : f32 to f64
  %1 = arith.truncf %0 : f64 to f32
  %2 = arith.extf %f : f32 to f64
  %3 = arith.truncf %2 : f64 to f16
  %4 = arith.truncf %f fastmath<contract> : f32 to f16
  %5 = arith.extf %4 fastmath<contract> : f16 to f32
  %6 = arith.truncf %f : f32 to f16
  %7 = arith.extf %6 fastmath<contract> : f16 to f32
  return %1, %3, %5, %7 : f32, f16, f32, f32
}

// An i64 would be rounded twice, which differs from once.
// CHECK-LABEL: @converted_integers(
// CHECK-NEXT: %[[V0:.+]] = arith.sitofp %arg0 : i32 to f32
// CHECK-NEXT: %[[V1:.+]] = arith.sitofp %arg1 : i64 to f64
// CHECK-NEXT: %[[V2:.+]] = arith.truncf %[[V1]] : f64 to f32
// CHECK-NEXT: return %[[V0]], %[[V2]] : f32, f32
func.func @converted_integers(%x: i32, %l: i64) -> (f32, f32) {
  %0 = arith.sitofp %x : i32 to f64
  %1 = arith.truncf %0 : f64 to f32
  %2 = arith.sitofp %l : i64 to f64
  %3 = arith.truncf %2 : f64 to f32
  return %1, %3 : f32, f32
}

// CHECK-LABEL: @constants(
// CHECK-DAG: %[[C0:.+]] = arith.constant 254 : i32
// CHECK-DAG: %[[C1:.+]] = arith.constant 2.540000e+02 : f32
// CHECK-DAG: %[[C2:.+]] = arith.constant -2 : i8
// CHECK-DAG: %[[C3:.+]] = arith.constant -2.750000e+00 : f16
// CHECK-DAG: %[[C4:.+]] = arith.constant -1070596096 : i32
// CHECK: return %[[C0]], %[[C1]], %[[C2]], %[[C3]], %[[C4]] : i32, f32, i8, f16, i32
func.func @constants() -> (i32, f32, i8, f16, i32) {
  %cm2 = arith.constant -2 : i8
  %cm2_75 = arith.constant -2.75 : f32
  %0 = arith.extui %cm2 : i8 to i32
  %1 = arith.uitofp %cm2 : i8 to f32
  %2 = arith.fptosi %cm2_75 : f32 to i8
  %3 = arith.truncf %cm2_75 : f32 to f16
  %4 = arith.bitcast %cm2_75 : f32 to i32
  return %0, %1, %2, %3, %4 : i32, f32, i8, f16, i32
}

// CHECK-LABEL: @constants_that_do_not_fit(
// CHECK-DAG: %[[C0:.+]] = arith.constant -2.750000e+00 : f32
// CHECK-DAG: %[[C1:.+]] = arith.constant 1.000000e-01 : f32
// CHECK: %[[V0:.+]] = arith.fptoui %[[C0]] : f32 to i8
// CHECK-NEXT: %[[V1:.+]] = arith.truncf %[[C1]] : f32 to f16
// CHECK-NEXT: return %[[V0]], %[[V1]] : i8, f16
func.func @constants_that_do_not_fit() -> (i8, f16) {
  %cm2_75 = arith.constant -2.75 : f32
  %c0_1 = arith.constant 0.1 : f32
  %0 = arith.fptoui %cm2_75 : f32 to i8
  %1 = arith.truncf %c0_1 : f32 to f16
  return %0, %1 : i8, f16
}
