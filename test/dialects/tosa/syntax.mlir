// RUN: pyopt %s | pyopt | FileCheck %s
// RUN: pyopt %s -mlir-print-op-generic | pyopt | FileCheck %s
// The seeded programs in test/conversion/tosa have every op. These are the forms that they lack.

// CHECK:      tosa.variable @counter = dense<1> : tensor<2xi32>
// CHECK-NEXT: tosa.variable @state {note} : tensor<2x?xf32>
tosa.variable @counter = dense<1> : tensor<2xi32>
tosa.variable @state {note} : tensor<2x?xf32>

// CHECK:      #tosa.conv_quant<input_zp = -2, weight_zp = 1>
// CHECK-SAME: #tosa.target_env<specification_version = "1.1.draft", level = none, profiles = [pro_int], extensions = [int16]>
func.func private @attributes() attributes {
  a = #tosa.conv_quant<weight_zp = 1, input_zp = -2>,
  b = #tosa.target_env<specification_version = "1.1.draft", level = none, profiles = [pro_int], extensions = [int16]>}

// CHECK-LABEL: @enums
func.func @enums(%x: tensor<4xf32>) {
  // CHECK-NEXT: tosa.maximum %arg0, %arg0 {nan_mode = IGNORE, z = 1 : i64} :
  %0 = tosa.maximum %x, %x {z = 1, nan_mode = #tosa.nan_mode<IGNORE>} : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  // CHECK-NEXT: tosa.minimum %arg0, %arg0 :
  %1 = tosa.minimum %x, %x {nan_mode = PROPAGATE} : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  // CHECK-NEXT: %2:2 = tosa.custom %arg0 {domain_name = "npu", implementation_attrs = "", operator_name = "split"}
  %2:2 = tosa.custom %x {operator_name = "split", domain_name = "npu", implementation_attrs = ""}
      : (tensor<4xf32>) -> (tensor<2xf32>, tensor<2x!tosa.mxint8>)
  return
}

// CHECK-LABEL: @regions
func.func @regions(%c: tensor<i1>, %x: tensor<4xf32>) {
  // CHECK-NEXT: tosa.cond_if %arg0 (%arg2 = %arg1) : tensor<i1> (tensor<4xf32>) -> () {
  // CHECK-NEXT: ^bb0(%arg2: tensor<?xf32>):
  // CHECK:      } {note}
  tosa.cond_if %c (%a = %x) : tensor<i1> (tensor<4xf32>) -> () {
  ^bb0(%a: tensor<?xf32>):
    "tosa.yield"() : () -> ()
  } else {
  ^bb0(%a: tensor<*xf32>):
    "tosa.yield"() : () -> ()
  } {note}
  // CHECK-NEXT: tosa.while_loop : () -> () {
  // CHECK:      } attributes {note}
  tosa.while_loop : () -> () {
    tosa.yield %c : tensor<i1>
  } do {
    "tosa.yield"() : () -> ()
  } attributes {note}
  return
}

// -----

// mlir-opt cannot read an empty list here, so this stands apart from what the tests of bytecode give it.
// CHECK: profiles = [pro_int], extensions = []>
func.func private @no_extensions() attributes {
  a = #tosa.target_env<specification_version = "1.0", level = none, profiles = [pro_int], extensions = []>}
