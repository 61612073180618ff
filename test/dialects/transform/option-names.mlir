// RUN: pyopt %s | pyopt | FileCheck %s

// CHECK: with options = {"a\0Ab" = 1 : i64}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @main(%root: !transform.any_op) {
    %0 = transform.apply_registered_pass "cse" with options = {"a\0Ab" = 1} to %root : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}
