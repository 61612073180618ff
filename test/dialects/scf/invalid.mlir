// RUN: pyopt %s -split-input-file -verify-diagnostics

func.func @yield_of_another_type(%n: index, %x: f32) {
  // expected-error @+1 {{yielded value #0 has type 'index'}}
  %0 = scf.for %i = %n to %n step %n iter_args(%a = %x) -> f32 { scf.yield %i : index }
  return
}

// -----

func.func @type_missing(%n: index) {
  // expected-error @+1 {{expected a type for each of the 2 loop-carried values}}
  %0 = scf.for %i = %n to %n step %n iter_args(%a = %n, %b = %n) -> index { scf.yield %i : index }
  return
}

// -----

func.func @result_without_else(%c: i1) {
  // expected-error @+1 {{must have an else block}}
  %0 = scf.if %c -> i1 { scf.yield %c : i1 }
  return
}

// -----

func.func @while_without_condition() {
  // expected-error @+1 {{to terminate with 'scf.condition'}}
  scf.while : () -> () { scf.yield } do { scf.yield }
  return
}

// -----

func.func @repeated_case(%n: index) {
  // expected-error @+1 {{duplicate case value: 4}}
  scf.index_switch %n case 4 { scf.yield } case 4 { scf.yield } default {}
  return
}

// -----

func.func @zero_step(%n: index) {
  %zero = arith.constant 0 : index
  // expected-error @+1 {{constant step operand must be positive}}
  scf.parallel (%i) = (%n) to (%n) step (%zero) {}
  return
}

// -----

func.func @result_without_reduction(%n: index) {
  // expected-error @+1 {{mismatch in number of reduced values}}
  %0 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%n) -> index {}
  return
}

// -----

func.func @bound_missing() {
  // expected-error @+1 {{expected 2 values}}
  scf.forall (%i, %j) in (4) {}
  return
}

// -----

func.func @insert_outside_outputs(%t: tensor<4xf32>) {
  %0 = scf.forall (%i) in (4) shared_outs(%out = %t) -> tensor<4xf32> {
    scf.forall.in_parallel {
      // expected-error @+1 {{may only insert into an output block argument}}
      tensor.parallel_insert_slice %t into %t[0] [4] [1] : tensor<4xf32> into tensor<4xf32>
    }
  }
  return
}
