// RUN: pyopt %s -split-input-file -allow-unregistered-dialect -transform-interpreter -verify-diagnostics | FileCheck %s

// CHECK-LABEL: @handles
// CHECK: math.exp %arg0 {first, total = 4 : i64}
// CHECK: math.exp %0 {kind = f32, second, total = 4 : i64}
// CHECK: return {user}
func.func @handles(%x: f32) -> f32 {
  // expected-remark @below {{producer}}
  %a = math.exp %x : f32
  %b = math.exp %a : f32
  return %b : f32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %all = transform.structured.match ops{["math.exp"]} in %root : (!transform.any_op) -> !transform.any_op
    %a, %b = transform.split_handle %all : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.annotate %a "first" : !transform.any_op
    %producer = transform.get_producer_of_operand %b[0] : (!transform.any_op) -> !transform.any_op
    transform.debug.emit_remark_at %producer, "producer" : !transform.any_op
    %user = transform.get_consumers_of_result %b[0] : (!transform.any_op) -> !transform.any_op
    transform.annotate %user "user" : !transform.any_op
    %value = transform.get_operand %user[-1] : (!transform.any_op) -> !transform.any_value
    %last = transform.get_defining_op %value : (!transform.any_value) -> !transform.any_op
    transform.annotate %last "second" : !transform.any_op
    %type = transform.get_type %value : (!transform.any_value) -> !transform.type
    transform.annotate %last "kind" = %type : !transform.any_op, !transform.type
    %both = transform.merge_handles deduplicate %all, %a : !transform.any_op
    %four = transform.replicate num(%all) %both : !transform.any_op, !transform.any_op
    %count = transform.num_associations %four : (!transform.any_op) -> !transform.param<i64>
    transform.annotate %all "total" = %count : !transform.any_op, !transform.param<i64>
    transform.yield
  }
}

// -----

// CHECK-LABEL: @suppressed
// CHECK-COUNT-2: {after}
func.func @suppressed(%x: f32) -> f32 {
  %a = math.exp %x : f32
  %b = math.exp %a : f32
  return %b : f32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %all = transform.structured.match ops{["math.exp"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.foreach %all : !transform.any_op {
    ^bb0(%one: !transform.any_op):
      transform.sequence %one : !transform.any_op failures(suppress) {
      ^bb0(%op: !transform.any_op):
        transform.match.operation_name %op ["math.log"] : !transform.any_op
        transform.annotate %op "after" : !transform.any_op
      }
    }
    transform.yield
  }
}

// -----

func.func @propagated(%x: f32) -> f32 {
  %a = math.exp %x : f32
  %b = math.exp %a : f32
  return %b : f32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %all = transform.structured.match ops{["math.exp"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.sequence %all : !transform.any_op failures(propagate) {
    ^bb0(%op: !transform.any_op):
      // expected-error @below {{expected to contain 1 payloads but it contains 2}}
      %one = transform.split_handle %op : (!transform.any_op) -> !transform.any_op
    }
    transform.yield
  }
}

// -----

// CHECK-LABEL: @second_alternative
// CHECK-NOT: tried
// CHECK: {kept}
func.func @second_alternative(%x: f32) -> f32 {
  %a = math.exp %x : f32
  %b = math.exp %a : f32
  return %b : f32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.alternatives %f : !transform.any_op {
    ^bb0(%copy: !transform.any_op):
      %ops = transform.structured.match ops{["math.exp"]} in %copy : (!transform.any_op) -> !transform.any_op
      transform.annotate %ops "tried" : !transform.any_op
      transform.match.operation_empty %ops : !transform.any_op
    }, {
    ^bb0(%copy: !transform.any_op):
      %ops = transform.structured.match ops{["math.exp"]} in %copy : (!transform.any_op) -> !transform.any_op
      transform.annotate %ops "kept" : !transform.any_op
    }
    transform.yield
  }
}

// -----

func.func @consumed(%a: tensor<2x2xf32>, %b: tensor<2x2xf32>, %c: tensor<2x2xf32>) -> tensor<2x2xf32> {
  // expected-note @below {{it has consumed this op}}
  %0 = linalg.matmul ins(%a, %b : tensor<2x2xf32>, tensor<2x2xf32>) outs(%c : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    // expected-note @below {{handle to invalidated ops}}
    %0 = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-note @below {{invalidated by this transform op}}
    %1 = transform.structured.generalize %0 : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{uses a handle invalidated by a previously executed transform op}}
    %2 = transform.structured.generalize %0 : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// expected-note @below {{it has consumed this op}}
func.func @inside_consumed(%x: f32) -> f32 {
  // expected-note @below {{the handle stood for this part of it}}
  %a = math.exp %x : f32
  %b = math.exp %a : f32
  return %b : f32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-note @below {{handle to invalidated ops}}
    %inner = transform.structured.match ops{["math.exp"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-note @below {{invalidated by this transform op}}
    %g = transform.apply_registered_pass "cse" to %f : (!transform.any_op) -> !transform.any_op
    transform.sequence %g : !transform.any_op failures(suppress) {
    ^bb0(%op: !transform.any_op):
      // expected-error @below {{uses a handle invalidated by a previously executed transform op}}
      transform.annotate %inner "late" : !transform.any_op
    }
    transform.yield
  }
}

// -----

func.func @wrong_type(%x: f32) -> f32 {
  %a = math.exp %x : f32
  %b = math.exp %a : f32
  return %b : f32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    // expected-error @below {{incompatible payload}}
    %0 = transform.structured.match ops{["math.exp"]} in %root : (!transform.any_op) -> !transform.op<"scf.for">
    transform.yield
  }
}

// -----

func.func @no_such_pass(%x: f32) -> f32 {
  %a = math.exp %x : f32
  %b = math.exp %a : f32
  return %b : f32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{did you mean 'canonicalize'}}
    %g = transform.apply_registered_pass "canonicalise" to %f : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// The handle follows the op that canonicalization puts in the old one's place.
// CHECK-LABEL: @tracked
// CHECK-NOT: scf.for
// CHECK: linalg.matmul {still_held} ins(%arg0, %arg1
func.func @tracked(%a: tensor<3x3xf32>, %b: tensor<3x3xf32>, %c: tensor<3x3xf32>) -> tensor<3x3xf32> {
  %0 = linalg.matmul ins(%a, %b : tensor<3x3xf32>, tensor<3x3xf32>) outs(%c : tensor<3x3xf32>) -> tensor<3x3xf32>
  return %0 : tensor<3x3xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    %1:2 = transform.structured.tile_using_for %0 tile_sizes [4] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.canonicalization
    } : !transform.any_op
    transform.annotate %1#0 "still_held" : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @loops
// CHECK: arith.addi %arg0, %arg0
// CHECK: scf.for
// CHECK-COUNT-2: test.use
// CHECK: scf.for
// CHECK: scf.for
// CHECK: } {partial}
func.func @loops(%n: index) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %n step %c4 {
    %twice = arith.addi %n, %n : index
    "test.use"(%i, %twice) : (index, index) -> ()
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %loop = transform.structured.match interface{LoopLikeInterface} in %root : (!transform.any_op) -> !transform.op<"scf.for">
    transform.apply_licm to %loop : !transform.op<"scf.for">
    %main, %rest = transform.loop.peel %loop : (!transform.op<"scf.for">) -> (!transform.any_op, !transform.any_op)
    transform.loop.unroll %main {factor = 2} : !transform.any_op
    transform.annotate %rest "partial" : !transform.any_op
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %n = transform.param.constant 1 : i64 -> !transform.param<i64>
    %g = transform.apply_registered_pass "canonicalize" with options = {"top-down" = false, "max-iterations" = %n} to %f
      : (!transform.any_op, !transform.param<i64>) -> !transform.any_op
    transform.apply_cse to %g : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @included
// CHECK: math.exp %arg0 : f32
// CHECK: math.exp %0 {chained}
func.func @included(%x: f32) -> f32 {
  %a = math.exp %x : f32
  %b = math.exp %a : f32
  return %b : f32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @chained(%op: !transform.any_op {transform.readonly}) -> !transform.any_op {
    transform.match.operation_name %op ["math.exp"] : !transform.any_op
    %producer = transform.get_producer_of_operand %op[0] : (!transform.any_op) -> !transform.any_op
    transform.yield %op : !transform.any_op
  }
  transform.named_sequence @mark(%op: !transform.any_op {transform.readonly}) {
    transform.annotate %op "chained" : !transform.any_op
    transform.yield
  }
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %found = transform.collect_matching @chained in %root : (!transform.any_op) -> !transform.any_op
    transform.include @mark failures(propagate) (%found) : (!transform.any_op) -> ()
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  // expected-error @below {{recursion not allowed}}
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    transform.include @__transform_main failures(suppress) (%root) : (!transform.any_op) -> ()
    transform.yield
  }
}

// -----

// expected-error @below {{could not find a nested named sequence with name: __transform_main}}
module {
}

// -----

// A handle follows an op to the twin that CSE keeps.
// CHECK-LABEL: @merged_away
// CHECK: math.exp %arg0 {was_second}
func.func @merged_away(%x: f32) -> (f32, f32) {
  %a = math.exp %x : f32
  %b = math.exp %x : f32
  return %a, %b : f32, f32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %all = transform.structured.match ops{["math.exp"]} in %root : (!transform.any_op) -> !transform.any_op
    %a, %b = transform.split_handle %all : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.apply_cse to %f : !transform.any_op
    transform.annotate %b "was_second" : !transform.any_op
    transform.yield
  }
}
