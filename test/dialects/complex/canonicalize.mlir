// RUN: pyopt %s -canonicalize | FileCheck %s
// RUN: pyopt %s -canonicalize --match-upstream | FileCheck %s --check-prefix=UPSTREAM

!c = complex<f32>

// CHECK-LABEL: @parts
// CHECK-DAG:     %[[TWO:.*]] = arith.constant 2.0
// CHECK-DAG:     %[[SWAPPED:.*]] = complex.create
// CHECK-DAG:     %[[MINUS:.*]] = arith.negf %arg2
// CHECK:         return %arg0, %[[SWAPPED]], %arg1, %[[TWO]], %[[MINUS]]
func.func @parts(%z: !c, %x: f32, %y: f32) -> (!c, !c, f32, f32, f32) {
  %re = complex.re %z : !c
  %im = complex.im %z : !c
  %same = complex.create %re, %im : !c
  %swapped = complex.create %im, %re : !c
  %made = complex.create %x, %y : !c
  %first = complex.re %made : !c
  %known = complex.constant [1.0 : f32, 2.0 : f32] : !c
  %two = complex.im %known : !c
  %negated = complex.neg %made : !c
  %minus = complex.im %negated : !c
  return %same, %swapped, %first, %two, %minus : !c, !c, f32, f32, f32
}

// CHECK-LABEL: @twice
// CHECK-NEXT:    complex.neg
// CHECK-NEXT:    complex.conj
// CHECK-NEXT:    return %arg0, %1, %0
func.func @twice(%z: !c) -> (!c, !c, !c) {
  %0 = complex.neg %z : !c
  %1 = complex.neg %0 : !c
  %2 = complex.conj %0 : !c
  %3 = complex.conj %2 : !c
  return %1, %2, %3 : !c, !c, !c
}

// CHECK-LABEL: @inverses_in_floats
// CHECK-NEXT:    complex.sub
// CHECK-NEXT:    complex.add
// CHECK-NEXT:    complex.log
// CHECK-NEXT:    complex.exp
// CHECK-NEXT:    complex.exp
// CHECK-NEXT:    complex.log
func.func @inverses_in_floats(%z: !c, %w: !c) -> (!c, !c, !c) {
  %0 = complex.sub %z, %w : !c
  %1 = complex.add %0, %w fastmath<fast> : !c
  %2 = complex.log %z : !c
  %3 = complex.exp %2 : !c
  %4 = complex.exp %z fastmath<fast> : !c
  %5 = complex.log %4 fastmath<fast> : !c
  return %1, %3, %5 : !c, !c, !c
}

// CHECK-LABEL: @inverses_with_leave
// CHECK-NEXT:    return %arg0, %arg0, %arg0
func.func @inverses_with_leave(%z: !c, %w: !c) -> (!c, !c, !c) {
  %0 = complex.sub %z, %w fastmath<reassoc,nsz> : !c
  %1 = complex.add %w, %0 fastmath<reassoc,nsz> : !c
  %2 = complex.add %z, %w fastmath<fast> : !c
  %3 = complex.sub %2, %w fastmath<fast> : !c
  %4 = complex.log %z fastmath<fast> : !c
  %5 = complex.exp %4 fastmath<fast> : !c
  return %1, %3, %5 : !c, !c, !c
}

// The 1 is lost beside 1e9, and the angle 4 comes back as 4 - 2 pi.
// CHECK-LABEL: @inverses_of_constants
// CHECK-DAG:     %[[SUM:.*]] = complex.constant [0.000000e+00 : f32, 4.000000e+00 : f32]
// CHECK-DAG:     %[[LOG:.*]] = complex.constant [{{.*}}, -2.28318{{.*}} : f32]
// CHECK:         return %[[SUM]], %[[LOG]]
func.func @inverses_of_constants() -> (!c, !c) {
  %z = complex.constant [1.0 : f32, 4.0 : f32] : !c
  %w = complex.constant [1.0e9 : f32, 2.0 : f32] : !c
  %0 = complex.add %z, %w : !c
  %1 = complex.sub %0, %w : !c
  %2 = complex.exp %z : !c
  %3 = complex.log %2 : !c
  return %1, %3 : !c, !c
}

// CHECK-LABEL: @zero
// CHECK:         %0 = complex.add
// CHECK-NEXT:    %1 = complex.sub
// CHECK-NEXT:    return %0, %1, %arg0, %arg0, %arg0
func.func @zero(%z: !c) -> (!c, !c, !c, !c, !c) {
  %plus = complex.constant [0.0 : f32, 0.0 : f32] : !c
  %minus = complex.constant [-0.0 : f32, -0.0 : f32] : !c
  %0 = complex.add %z, %plus : !c
  %1 = complex.sub %z, %minus : !c
  %2 = complex.add %z, %minus : !c
  %3 = complex.sub %z, %plus : !c
  %4 = complex.add %z, %plus fastmath<nsz> : !c
  return %0, %1, %2, %3, %4 : !c, !c, !c, !c, !c
}

// CHECK-LABEL: @one
// CHECK-DAG:     %[[NAN:.*]] = complex.constant [0x7FC00000 : f32, 0x7FC00000 : f32]
// CHECK-DAG:     %0 = complex.mul
// CHECK-DAG:     %1 = complex.div
// CHECK:         return %0, %arg0, %1, %[[NAN]]
// UPSTREAM-LABEL: @one
// UPSTREAM:      return %arg0, %arg0, %0,
func.func @one(%z: !c) -> (!c, !c, !c, !c) {
  %one = complex.constant [1.0 : f32, 0.0 : f32] : !c
  %nan = complex.constant [0x7FC00000 : f32, 2.0 : f32] : !c
  %0 = complex.mul %z, %one : !c
  %1 = complex.mul %z, %one fastmath<nnan,nsz> : !c
  %2 = complex.div %z, %one : !c
  %3 = complex.div %nan, %one : !c
  return %0, %1, %2, %3 : !c, !c, !c, !c
}

// CHECK-LABEL: @casts
// CHECK-NEXT:    %0 = complex.bitcast %arg0 : complex<f32> to i64
// CHECK-NEXT:    %1 = complex.bitcast %0 : i64 to complex<i32>
// CHECK-NEXT:    %2 = complex.bitcast %arg0 : complex<f32> to f64
// CHECK-NEXT:    %3 = complex.bitcast %arg1 : f64 to complex<f32>
// CHECK-NEXT:    %4 = arith.bitcast %arg1 : f64 to i64
// CHECK-NEXT:    return %arg0, %1, %2, %3, %4
func.func @casts(%z: !c, %x: f64) -> (!c, complex<i32>, f64, !c, i64) {
  %bits = complex.bitcast %z : !c to i64
  %same = complex.bitcast %bits : i64 to !c
  %integers = complex.bitcast %bits : i64 to complex<i32>
  %double = arith.bitcast %bits : i64 to f64
  %word = arith.bitcast %x : f64 to i64
  %pair = complex.bitcast %word : i64 to !c
  %again = complex.bitcast %pair : !c to i64
  return %same, %integers, %double, %pair, %again : !c, complex<i32>, f64, !c, i64
}
