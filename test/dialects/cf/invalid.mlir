// RUN: pyopt %s -split-input-file -verify-diagnostics

func.func @too_few_operands() {
  // expected-error @+1 {{branch has 0 operands for successor #0}}
  cf.br ^next
^next(%x: i32):
  return
}

// -----

func.func @three_weights(%c: i1) {
  // expected-error @+1 {{a branch weight for each of its 2 successors}}
  cf.cond_br %c weights([1, 2, 3]), ^next, ^next
^next:
  return
}

// -----

func.func @case_without_value(%x: i32) {
  // expected-error @+1 {{number of case values should match}}
  "cf.switch"(%x)[^next, ^next] <{case_operand_segments = array<i32: 0>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
^next:
  return
}
