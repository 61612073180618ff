// RUN: pyopt %s -O0 --run | FileCheck %s
// RUN: pyopt %s -O3 --run | FileCheck %s
// RUN: pyopt %s --interpret | FileCheck %s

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
  return
}
