// RUN: pyopt %s | FileCheck %s
// RUN: pyopt %s -mlir-print-op-generic | pyopt | FileCheck %s

// CHECK: ml_program.global private @weights(dense<5.000000e-01> : tensor<2xf32>) : tensor<2xf32>
ml_program.global private @weights(dense<5.000000e-01> : tensor<2xf32>) : tensor<2xf32>
// CHECK: ml_program.global public mutable @state : tensor<2xf32>
ml_program.global public mutable @state : tensor<2xf32>
func.func @forms() {
  // CHECK: %weights = ml_program.global_load_const @weights : tensor<2xf32>
  %weights = ml_program.global_load_const @weights : tensor<2xf32>
  // CHECK: %state = ml_program.global_load @state : tensor<2xf32>
  %state = ml_program.global_load @state : tensor<2xf32>
  // CHECK: ml_program.global_store @state = %weights : tensor<2xf32>
  ml_program.global_store @state = %weights : tensor<2xf32>
  return
}
