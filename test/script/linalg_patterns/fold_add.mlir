// RUN: pyopt %s -split-input-file -transform-interpreter --check-passes | FileCheck %s

!m = tensor<3x3xf32>

// CHECK-LABEL: @from_zero
// CHECK-NEXT: %[[SUM:.*]] = linalg.matmul {{.*}} outs(%arg2 :
// CHECK-NEXT: return %[[SUM]]
func.func @from_zero(%a: !m, %b: !m, %c: !m) -> !m {
  %start = arith.constant dense<0.0> : !m
  %p = linalg.matmul ins(%a, %b : !m, !m) outs(%start : !m) -> !m
  %r = linalg.add ins(%p, %c : !m, !m) outs(%a : !m) -> !m
  return %r : !m
}

// CHECK-LABEL: @from_one
// CHECK: linalg.add
func.func @from_one(%a: !m, %b: !m, %c: !m) -> !m {
  %start = arith.constant dense<1.0> : !m
  %p = linalg.matmul ins(%a, %b : !m, !m) outs(%start : !m) -> !m
  %r = linalg.add ins(%p, %c : !m, !m) outs(%a : !m) -> !m
  return %r : !m
}

// CHECK-LABEL: @used_twice
// CHECK: linalg.add
func.func @used_twice(%a: !m, %b: !m, %c: !m) -> !m {
  %start = arith.constant dense<0.0> : !m
  %p = linalg.matmul ins(%a, %b : !m, !m) outs(%start : !m) -> !m
  %r = linalg.add ins(%p, %p : !m, !m) outs(%a : !m) -> !m
  return %r : !m
}

// CHECK-LABEL: @addend_comes_later
// CHECK: linalg.add
func.func @addend_comes_later(%a: !m, %b: !m, %c: !m) -> !m {
  %start = arith.constant dense<0.0> : !m
  %p = linalg.matmul ins(%a, %b : !m, !m) outs(%start : !m) -> !m
  %late = linalg.abs ins(%c : !m) outs(%c : !m) -> !m
  %r = linalg.add ins(%p, %late : !m, !m) outs(%a : !m) -> !m
  return %r : !m
}

// CHECK-LABEL: @other_type
// CHECK: linalg.add
func.func @other_type(%a: !m, %b: !m, %c: tensor<?x3xf32>) -> !m {
  %start = arith.constant dense<0.0> : !m
  %p = linalg.matmul ins(%a, %b : !m, !m) outs(%start : !m) -> !m
  %r = linalg.add ins(%p, %c : !m, tensor<?x3xf32>) outs(%a : !m) -> !m
  return %r : !m
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %op {
      transform.apply_patterns.linalg.fold_add_into_dest
    } : !transform.any_op
    transform.yield
  }
}
