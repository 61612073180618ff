// RUN: pyopt %s -convert-complex-to-standard | FileCheck %s --check-prefixes=CHECK,IMPROVED
// RUN: pyopt %s -convert-complex-to-standard=complex-range=basic | FileCheck %s --check-prefixes=CHECK,BASIC
// RUN: pyopt %s -convert-complex-to-llvm=complex-range=none | FileCheck %s --check-prefix=LLVM
// RUN: pyopt %s -convert-complex-to-libm | FileCheck %s --check-prefix=LIBM

// LIBM: func.func private @cabsf(complex<f32>) -> f32

// CHECK-LABEL: @sum
// CHECK-NEXT:    %0 = complex.re %arg0
// CHECK-NEXT:    %1 = complex.re %arg1
// CHECK-NEXT:    %2 = arith.addf %0, %1 fastmath<contract> : f16
// CHECK-NEXT:    %3 = complex.im %arg0
// CHECK-NEXT:    %4 = complex.im %arg1
// CHECK-NEXT:    %5 = arith.addf %3, %4 fastmath<contract> : f16
// CHECK-NEXT:    complex.create %2, %5
func.func @sum(%z: complex<f16>, %w: complex<f16>) -> complex<f16> {
  %0 = complex.add %z, %w fastmath<contract> : complex<f16>
  return %0 : complex<f16>
}

// CHECK-LABEL: @quotient
// IMPROVED:      arith.extf
// IMPROVED:      arith.select
// BASIC-NOT:     arith.extf
// BASIC:         arith.divf {{.*}} : f32
// BASIC-NEXT:    arith.divf {{.*}} : f32
// BASIC-NEXT:    complex.create
// LLVM-LABEL:  @quotient
// LLVM-NOT:      llvm.fpext
// LLVM:          llvm.fdiv {{.*}} : f32
// LLVM-NEXT:     llvm.fdiv {{.*}} : f32
// LLVM-NEXT:     llvm.insertvalue
func.func @quotient(%z: complex<f32>, %w: complex<f32>) -> complex<f32> {
  %0 = complex.div %z, %w : complex<f32>
  return %0 : complex<f32>
}

// The formula tests for infinities, so it must not promise that there are none.
// CHECK-LABEL: @modulus
// CHECK-NOT:     fastmath
// CHECK:         return
// LIBM-LABEL:  @modulus
// LIBM-NEXT:     call @cabsf(%arg0)
// LIBM-NEXT:     complex.abs %arg1
func.func @modulus(%z: complex<f32>, %w: complex<bf16>) -> (f32, bf16) {
  %0 = complex.abs %z fastmath<fast> : complex<f32>
  %1 = complex.abs %w : complex<bf16>
  return %0, %1 : f32, bf16
}

// A named op's body is part of what it is.
// CHECK-LABEL: @named
// CHECK-NEXT:    linalg.dot
func.func @named(%x: memref<4xcomplex<f32>>, %out: memref<complex<f32>>) {
  linalg.dot ins(%x, %x : memref<4xcomplex<f32>>, memref<4xcomplex<f32>>) outs(%out : memref<complex<f32>>)
  return
}
