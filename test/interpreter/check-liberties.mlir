// RUN: pyopt %s --load-pass-plugin=%S/Inputs/wrong_passes.py --check-passes -verify-diagnostics \
// RUN:   -pass-pipeline='builtin.module(func.func(wrong-patterns),wrong-edits)' 2>&1 >/dev/null | FileCheck %s
// CHECK: check-passes: 6 agreed, 8 unchanged, 4 not checked

// What a pass may do.

func.func @flag_allows_it(%x: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %sum = arith.addf %x, %zero fastmath<nsz> : f32
  return %sum : f32
}

func.func @nan_is_promised_away(%x: f32) -> i1 {
  %same = arith.cmpf oeq, %x, %x fastmath<nnan> : f32
  return %same : i1
}

func.func @poison_may_become_anything(%x: i32) -> i32 {
  %width = arith.constant 32 : i32
  %shifted = arith.shli %x, %width {drop} : i32
  return %shifted : i32
}

func.func @fault_may_go(%a: i32, %b: i32) -> i32 {
  %q = arith.divsi %a, %b {drop} : i32
  %zero = arith.subi %q, %q : i32
  return %zero : i32
}

func.func @nested_pass_finds_callee(%a: i32) -> i32 {
  %two = arith.constant 2 : i32
  %r = func.call @poison_may_become_anything(%a) : (i32) -> i32
  %twice = arith.muli %a, %two : i32
  return %twice : i32
}

// What cannot be judged.

func.func private @external(i32)

// expected-warning @+1 {{'@calls_out' is not checked across pass 'wrong-edits': cannot interpret a call of the external function '@external'}}
func.func @calls_out(%a: i32) {
  %b = arith.addi %a, %a {drop} : i32
  func.call @external(%b) : (i32) -> ()
  return
}

// expected-warning @+1 {{every input tried meets undefined behaviour in 'memref.load': index 4 is out of bounds}}
func.func @always_faults(%m: memref<4xi32>) -> i32 {
  %at = arith.constant 4 : index
  %x = memref.load %m[%at] : memref<4xi32>
  %y = arith.addi %x, %x {drop} : i32
  return %y : i32
}

// expected-warning @+1 {{it is too large}}
func.func @huge(%t: tensor<100000x100000xf32>) -> tensor<100000x100000xf32> {
  %r = arith.addf %t, %t {drop} : tensor<100000x100000xf32>
  return %r : tensor<100000x100000xf32>
}

// expected-warning @+1 {{no input of type '(i32) -> ()' can be made}}
func.func @takes_a_function(%f: (i32) -> (), %a: i32) -> i32 {
  %b = arith.addi %a, %a {drop} : i32
  return %b : i32
}
