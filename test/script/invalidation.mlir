// RUN: pyopt %s -split-input-file -transform-interpreter -verify-diagnostics

!op = !transform.any_op
func.func @nested(%n: index, %a: memref<?xindex>) {
  // expected-note @below {{it has consumed this op}}
  scf.for %i = %n to %n step %n {
    // expected-note @below {{the handle stood for this part of it}}
    memref.store %i, %a[%i] : memref<?xindex>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    // expected-note @below {{handle to invalidated ops}}
    %store = transform.structured.match ops{["memref.store"]} in %root : (!op) -> !op
    %loop = transform.get_parent_op %store : (!op) -> !op
    // expected-note @below {{invalidated by this transform op}}
    transform.loop.outline %loop {func_name = "outlined"} : (!op) -> (!op, !op)
    // expected-error @below {{op uses a handle invalidated by a previously executed transform op}}
    transform.annotate %store "late" : !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func @value(%n: index, %a: memref<?xindex>) {
  // expected-note @below {{it has consumed this op}}
  scf.for %i = %n to %n step %n {
    memref.store %i, %a[%i] : memref<?xindex>
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %store = transform.structured.match ops{["memref.store"]} in %root : (!op) -> !op
    // expected-note @below {{handle to invalidated ops}}
    %counter = transform.get_operand %store[0] : (!op) -> !transform.any_value
    %loop = transform.get_parent_op %store : (!op) -> !op
    // expected-note @below {{invalidated by this transform op}}
    transform.loop.outline %loop {func_name = "outlined"} : (!op) -> (!op, !op)
    // expected-error @below {{op uses a handle invalidated by a previously executed transform op}}
    transform.debug.emit_remark_at %counter, "late" : !transform.any_value
    transform.yield
  }
}

// -----

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    // expected-note @below {{handle to invalidated ops}}
    %none = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    // expected-note @below {{invalidated by this transform op}}
    transform.loop.unroll %none {factor = 2} : !op
    // expected-error @below {{op uses a handle invalidated}}
    transform.annotate %none "late" : !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func @twice(%n: index) {
  scf.for %i = %n to %n step %n {
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %loop = transform.structured.match ops{["scf.for"]} in %root : (!op) -> !op
    %twice = transform.merge_handles %loop, %loop : !op
    // expected-error @below {{points to a payload entity more than once}}
    transform.loop.unroll %twice {factor = 2} : !op
    transform.yield
  }
}
