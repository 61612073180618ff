// RUN: pyopt %s -transform-interpreter='debug-bind-trailing-args=math.exp,^math.log,#3;-4' | FileCheck %s
// RUN: not pyopt %s -transform-interpreter 2>&1 | FileCheck %s --check-prefix=COUNT
// RUN: not pyopt %s -transform-interpreter='debug-bind-trailing-args=math.exp,math.log,#1' 2>&1 | FileCheck %s --check-prefix=KIND
// RUN: not pyopt %s -transform-interpreter='debug-bind-trailing-args=math.log,^math.log,#1' 2>&1 | FileCheck %s --check-prefix=NAME
// RUN: not pyopt %s -transform-interpreter='debug-bind-trailing-args=math.exp,^math.log,#x' 2>&1 | FileCheck %s --check-prefix=NUMBER

// CHECK: math.exp %arg0 {n = 3 : i64}
// CHECK: math.exp %0 {n = -4 : i64}
// CHECK: math.log %1 {defines}
// COUNT: takes 3 further arguments, but 'debug-bind-trailing-args' gives 0
// KIND: cannot bind argument #2, of type '!transform.any_value'
// NAME: error: incompatible payload: {{.*}} cannot hold 'math.log'
// NUMBER: error: expected 64-bit integers
func.func @f(%x: f32) -> f32 {
  %0 = math.exp %x : f32
  %1 = math.exp %0 : f32
  %2 = math.log %1 : f32
  return %2 : f32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(
      %root: !transform.any_op, %ops: !transform.op<"math.exp">, %values: !transform.any_value, %n: !transform.param<i64>) {
    transform.annotate %ops "n" = %n : !transform.op<"math.exp">, !transform.param<i64>
    %log = transform.get_defining_op %values : (!transform.any_value) -> !transform.any_op
    transform.annotate %log "defines" : !transform.any_op
    transform.yield
  }
}
