// RUN: pyopt %s --run | filecheck %s
// RUN: pyopt %s --interpret | filecheck %s
// RUN: pyopt %s -tosa-to-linalg -tosa-to-arith --check-passes --run | filecheck %s

// A quantized result is printed as the integer that holds it.
// CHECK: 249
!q = !quant.uniform<u8:f32, 0.5:128>
func.func @main() -> !q {
  %a = "tosa.const"() <{values = dense<[1, 249]> : tensor<2xui8>}> : () -> tensor<2x!q>
  %b = "tosa.const"() <{values = dense<[255, 7]> : tensor<2xui8>}> : () -> tensor<2x!q>
  %larger = tosa.maximum %a, %b : (tensor<2x!q>, tensor<2x!q>) -> tensor<2x!q>
  %c1 = arith.constant 1 : index
  %second = tensor.extract %larger[%c1] : tensor<2x!q>
  return %second : !q
}
