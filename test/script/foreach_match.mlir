// RUN: pyopt %s -split-input-file -transform-interpreter -verify-diagnostics | FileCheck %s

// The first matcher that holds decides. What the actions yield is joined, and the root stays usable.
// CHECK-LABEL: @first_match
// CHECK: math.exp %arg0 {exponential, seen = 7 : i64}
// CHECK: math.log %0 {other, seen = 7 : i64}
// CHECK: return %1 : f32
// CHECK: transform.with_named_sequence
!op = !transform.any_op
!n = !transform.param<i64>
// expected-remark @below {{the root}}
func.func @first_match(%x: f32) -> f32 {
  %0 = math.exp %x : f32
  %1 = math.log %0 : f32
  return %1 : f32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @exp(%op: !op {transform.readonly}, %n: !n {transform.readonly}) -> !op {
    transform.match.operation_name %op ["math.exp"] : !op
    transform.yield %op : !op
  }
  transform.named_sequence @math(%op: !op {transform.readonly}, %n: !n {transform.readonly}) -> !op {
    transform.match.operation_name %op ["math.exp", "math.log", "func.func"] : !op
    transform.yield %op : !op
  }
  transform.named_sequence @mark_exp(%op: !op {transform.readonly}) -> !op {
    transform.annotate %op "exponential" : !op
    transform.yield %op : !op
  }
  transform.named_sequence @mark_other(%op: !op {transform.readonly}) -> !op {
    transform.annotate %op "other" : !op
    transform.yield %op : !op
  }
  transform.named_sequence @__transform_main(%root: !op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %n = transform.param.constant 7 -> !n
    %g, %marked = transform.foreach_match in %f, %n @exp -> @mark_exp, @math -> @mark_other : (!op, !n) -> (!op, !op)
    transform.annotate %marked "seen" = %n : !op, !n
    transform.debug.emit_remark_at %g, "the root" : !op
    transform.yield
  }
}

// -----

// With `restrict_root` the root is tried too, and with `flatten_results` an action may give any number of ops.
// CHECK-LABEL: @flattened
// CHECK-COUNT-2: {found}
!op = !transform.any_op
func.func @flattened(%x: f32) -> f32 {
  %0 = math.exp %x : f32
  %1 = math.exp %0 : f32
  return %1 : f32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @function(%op: !op {transform.readonly}) -> !op {
    transform.match.operation_name %op ["func.func"] : !op
    transform.yield %op : !op
  }
  transform.named_sequence @search(%op: !op {transform.readonly}) -> !op {
    %found = transform.structured.match ops{["math.exp"]} in %op : (!op) -> !op
    transform.yield %found : !op
  }
  transform.named_sequence @__transform_main(%root: !op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %g, %found = transform.foreach_match flatten_results restrict_root in %f @function -> @search : (!op) -> (!op, !op)
    transform.annotate %found "found" : !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func private @nothing_to_find()

module attributes {transform.with_named_sequence} {
  transform.named_sequence @function(%op: !op {transform.readonly}) -> !op {
    transform.match.operation_name %op ["func.func"] : !op
    transform.yield %op : !op
  }
  transform.named_sequence @search(%op: !op {transform.readonly}) -> !op {
    %found = transform.structured.match ops{["math.exp"]} in %op : (!op) -> !op
    transform.yield %found : !op
  }
  transform.named_sequence @__transform_main(%root: !op) {
    // expected-error @below {{yields 0 items for one result, which needs 'flatten_results'}}
    transform.foreach_match in %root @function -> @search : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

!op = !transform.any_op
// expected-note @below {{when it acted on this op}}
func.func private @failing_action()

module attributes {transform.with_named_sequence} {
  transform.named_sequence @function(%op: !op {transform.readonly}) -> !op {
    transform.match.operation_name %op ["func.func"] : !op
    transform.yield %op : !op
  }
  transform.named_sequence @fail(%op: !op {transform.readonly}) {
    // expected-note @below {{wrong operation name}}
    transform.match.operation_name %op ["scf.for"] : !op
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !op) {
    // expected-error @below {{an action has failed}}
    transform.foreach_match in %root @function -> @fail : (!op) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @meddle(%op: !op {transform.readonly}) {
    // expected-error @below {{cannot stand in a matcher}}
    transform.annotate %op "changed" : !op
    transform.yield
  }
  transform.named_sequence @nothing() {
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !op) {
    transform.foreach_match in %root @meddle -> @nothing : (!op) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence private @elsewhere(!op {transform.readonly})
  transform.named_sequence @nothing() {
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !op) {
    // expected-error @below {{@elsewhere is only declared}}
    transform.foreach_match in %root @elsewhere -> @nothing : (!op) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @any(%op: !op {transform.readonly}) -> !op {
    transform.yield %op : !op
  }
  transform.named_sequence @nothing() {
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !op) {
    // expected-error @below {{expects what @any yields to suit @nothing}}
    transform.foreach_match in %root @any -> @nothing : (!op) -> !op
    transform.yield
  }
}
