// RUN: pyopt %s -O0 --run | FileCheck %s
// RUN: pyopt %s -O3 --run | FileCheck %s
// RUN: pyopt %s --interpret | FileCheck %s
// RUN: pyopt %s -convert-complex-to-standard -canonicalize --interpret | FileCheck %s
// RUN: pyopt %s -convert-complex-to-libm -convert-complex-to-llvm -O0 --run | FileCheck %s

func.func private @show(%z: complex<f32>) {
  %re = complex.re %z : complex<f32>
  %im = complex.im %z : complex<f32>
  %both = vector.from_elements %re, %im : vector<2xf32>
  vector.print %both : vector<2xf32>
  return
}

func.func @main() {
  %a = complex.constant [1.0 : f32, 2.0 : f32] : complex<f32>
  %b = complex.constant [3.0 : f32, -4.0 : f32] : complex<f32>

  // CHECK: ( -2, 6 )
  %difference = complex.sub %a, %b : complex<f32>
  call @show(%difference) : (complex<f32>) -> ()

  // CHECK-NEXT: ( -0.2, 0.4 )
  %quotient = complex.div %a, %b : complex<f32>
  call @show(%quotient) : (complex<f32>) -> ()

  // The square of these parts is beyond f32.
  // CHECK-NEXT: ( 1, 0 )
  %big = arith.constant 1.0e30 : f32
  %huge = complex.create %big, %big : complex<f32>
  %one = complex.div %huge, %huge : complex<f32>
  call @show(%one) : (complex<f32>) -> ()

  // a + a * b + b * b
  // CHECK-NEXT: ( 5, -20 )
  %x = tensor.from_elements %a, %b : tensor<2xcomplex<f32>>
  %y = arith.constant dense<(3.0, -4.0)> : tensor<2xcomplex<f32>>
  %init = tensor.from_elements %a : tensor<complex<f32>>
  %dot = linalg.dot ins(%x, %y : tensor<2xcomplex<f32>>, tensor<2xcomplex<f32>>) outs(%init : tensor<complex<f32>>)
    -> tensor<complex<f32>>
  %sum = tensor.extract %dot[] : tensor<complex<f32>>
  call @show(%sum) : (complex<f32>) -> ()

  // With libm, these take and give two floats in one register.
  // CHECK-NEXT: 2, -1
  // CHECK-NEXT: 5
  %root = complex.sqrt %b : complex<f32>
  call @show(%root) : (complex<f32>) -> ()
  %size = complex.abs %b : complex<f32>
  vector.print %size : f32

  // CHECK-NEXT: -0.12, -0.16
  %minus_two = arith.constant -2 : i8
  %power = complex.powi %a, %minus_two : complex<f32>, i8
  call @show(%power) : (complex<f32>) -> ()

  // The real part is the lower half: 0x400000003F800000.
  // CHECK-NEXT: 4611686019492741120
  // CHECK-NEXT: 2, 0
  %bits = complex.bitcast %a : complex<f32> to i64
  vector.print %bits : i64
  %half = arith.constant 32 : i64
  %upper = arith.shrui %bits, %half : i64
  %moved = complex.bitcast %upper : i64 to complex<f32>
  call @show(%moved) : (complex<f32>) -> ()

  // CHECK-NEXT: 0
  // CHECK-NEXT: 1
  %mirrored = complex.conj %a : complex<f32>
  %is_same = complex.eq %a, %mirrored : complex<f32>
  %differs = complex.neq %a, %mirrored : complex<f32>
  vector.print %is_same : i1
  vector.print %differs : i1

  // Formats that LLVM lacks, and those whose range is beyond Python's.
  // CHECK-NEXT: 5
  // CHECK-NEXT: 5
  %narrow = complex.constant [3.0 : f8E4M3FN, 4.0 : f8E4M3FN] : complex<f8E4M3FN>
  %five = complex.abs %narrow : complex<f8E4M3FN>
  %widened = arith.extf %five : f8E4M3FN to f32
  vector.print %widened : f32
  %wide = complex.constant [3.0e4000 : f128, 4.0e4000 : f128] : complex<f128>
  %unit = arith.constant 1.0e4000 : f128
  %far = complex.abs %wide : complex<f128>
  %ratio = arith.divf %far, %unit : f128
  %narrowed = arith.truncf %ratio : f128 to f32
  vector.print %narrowed : f32
  return
}
