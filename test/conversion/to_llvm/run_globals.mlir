// RUN: pyopt %s -O0 --run | FileCheck %s --match-full-lines
// RUN: pyopt %s --run | FileCheck %s --match-full-lines

ml_program.global private mutable @unused(dense<0> : tensor<i64>) : tensor<i64>
ml_program.global private mutable @steps(4 : i32) : i32
ml_program.global private mutable @state(dense<[1, 2]> : tensor<2xi32>) : tensor<2xi32>
ml_program.global private @increment(dense<10> : tensor<2xi32>) : tensor<2xi32>

func.func @main() -> (i32, i32, i32) {
  %c1 = arith.constant 1 : index
  %old = ml_program.global_load @state : tensor<2xi32>
  %increment = ml_program.global_load_const @increment : tensor<2xi32>
  %sum = arith.addi %old, %increment : tensor<2xi32>
  ml_program.global_store @state = %sum : tensor<2xi32>
  %new = ml_program.global_load @state : tensor<2xi32>
  %before = tensor.extract %old[%c1] : tensor<2xi32>
  %after = tensor.extract %new[%c1] : tensor<2xi32>
  %steps = ml_program.global_load @steps : i32
  // CHECK: 2
  // CHECK-NEXT: 12
  // CHECK-NEXT: 4
  return %before, %after, %steps : i32, i32, i32
}
