// RUN: pyopt %s | FileCheck %s
// RUN: pyopt %s -mlir-print-op-generic | pyopt | FileCheck %s

// CHECK: {a = #complex.number<:f32 1.000000e+00, -1.000000e-01> : complex<f32>, b = #complex.number<:f16 0xFC00, 0.000000e+00> : complex<f16>}
func.func private @numbers() attributes {a = #complex.number<:f32 1.0, -0.1>, b = #complex.number<:f16 -1.0e9, 0.0> : complex<f16>}

func.func @forms(%arg0: complex<f32>, %arg1: f16, %arg2: i8) {
  // CHECK: %cst = complex.constant [1 : i8, -2 : i8] : complex<i8>
  %cst = complex.constant [1 : i8, -2 : i8] : complex<i8>
  // CHECK-NEXT: complex.abs %arg0 : complex<f32>
  %0 = complex.abs %arg0 : complex<f32>
  // CHECK-NEXT: complex.angle %arg0 : complex<f32>
  %1 = complex.angle %arg0 : complex<f32>
  // CHECK-NEXT: complex.re %arg0 fastmath<nnan,ninf> : complex<f32>
  %2 = complex.re %arg0 fastmath<nnan,ninf> : complex<f32>
  // CHECK-NEXT: complex.im %arg0 : complex<f32>
  %3 = complex.im %arg0 : complex<f32>
  // CHECK-NEXT: complex.conj %arg0 : complex<f32>
  %4 = complex.conj %arg0 : complex<f32>
  // CHECK-NEXT: complex.cos %arg0 : complex<f32>
  %5 = complex.cos %arg0 : complex<f32>
  // CHECK-NEXT: complex.exp %arg0 : complex<f32>
  %6 = complex.exp %arg0 : complex<f32>
  // CHECK-NEXT: complex.expm1 %arg0 : complex<f32>
  %7 = complex.expm1 %arg0 : complex<f32>
  // CHECK-NEXT: complex.log %arg0 : complex<f32>
  %8 = complex.log %arg0 : complex<f32>
  // CHECK-NEXT: complex.log1p %arg0 : complex<f32>
  %9 = complex.log1p %arg0 : complex<f32>
  // CHECK-NEXT: complex.neg %arg0 : complex<f32>
  %10 = complex.neg %arg0 : complex<f32>
  // CHECK-NEXT: complex.rsqrt %arg0 : complex<f32>
  %11 = complex.rsqrt %arg0 : complex<f32>
  // CHECK-NEXT: complex.sign %arg0 : complex<f32>
  %12 = complex.sign %arg0 : complex<f32>
  // CHECK-NEXT: complex.sin %arg0 : complex<f32>
  %13 = complex.sin %arg0 : complex<f32>
  // CHECK-NEXT: complex.sqrt %arg0 : complex<f32>
  %14 = complex.sqrt %arg0 : complex<f32>
  // CHECK-NEXT: complex.tan %arg0 : complex<f32>
  %15 = complex.tan %arg0 : complex<f32>
  // CHECK-NEXT: complex.tanh %arg0 : complex<f32>
  %16 = complex.tanh %arg0 : complex<f32>
  // CHECK-NEXT: complex.add %arg0, %arg0 : complex<f32>
  %17 = complex.add %arg0, %arg0 : complex<f32>
  // CHECK-NEXT: complex.sub %arg0, %arg0 : complex<f32>
  %18 = complex.sub %arg0, %arg0 : complex<f32>
  // CHECK-NEXT: complex.mul %arg0, %arg0 : complex<f32>
  %19 = complex.mul %arg0, %arg0 : complex<f32>
  // CHECK-NEXT: complex.pow %arg0, %arg0 : complex<f32>
  %20 = complex.pow %arg0, %arg0 : complex<f32>
  // CHECK-NEXT: complex.atan2 %arg0, %arg0 : complex<f32>
  %21 = complex.atan2 %arg0, %arg0 : complex<f32>
  // CHECK-NEXT: complex.eq %arg0, %arg0 : complex<f32>
  %22 = complex.eq %arg0, %arg0 : complex<f32>
  // CHECK-NEXT: complex.neq %arg0, %arg0 : complex<f32>
  %23 = complex.neq %arg0, %arg0 : complex<f32>
  // CHECK-NEXT: complex.div %arg0, %arg0 fastmath<fast> : complex<f32>
  %24 = complex.div %arg0, %arg0 fastmath<fast> : complex<f32>
  // CHECK-NEXT: complex.powi %arg0, %arg2 : complex<f32>, i8
  %25 = complex.powi %arg0, %arg2 : complex<f32>, i8
  // CHECK-NEXT: complex.powi %arg0, %arg2 fastmath<none> : complex<f32>, i8
  %26 = complex.powi %arg0, %arg2 fastmath<none> : complex<f32>, i8
  // CHECK-NEXT: complex.create %arg1, %arg1 : complex<f16>
  %27 = complex.create %arg1, %arg1 : complex<f16>
  // CHECK-NEXT: complex.bitcast %arg0 : complex<f32> to f64
  %28 = complex.bitcast %arg0 : complex<f32> to f64
  return
}
