// RUN: pyopt %s --load-pass-plugin=%S/Inputs/machine.py -describe -verify-diagnostics

func.func private @plus_two(%x: i32) -> i32 {
  %two = arith.constant 2 : i32
  %sum = arith.addi %x, %two : i32
  return %sum : i32
}

func.func @parities(%count: index, %any: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  // expected-remark @+1 {{odd}}
  %odd = scf.for %i = %c0 to %count step %c1 iter_args(%x = %one) -> i32 {
    %next = func.call @plus_two(%x) : (i32) -> i32
    scf.yield %next : i32
  } {parity}
  // expected-warning @+1 {{the parity is unknown}}
  %either = scf.for %i = %c0 to %count step %c1 iter_args(%x = %one) -> i32 {
    %next = arith.addi %x, %one : i32
    scf.yield %next : i32
  } {parity}
  %even = arith.addi %odd, %one : i32
  // expected-remark @+1 {{even}}
  %product = arith.muli %even, %any {parity} : i32
  return
}

func.func @ranges() {
  %first = vm.die
  %second = vm.die
  // expected-remark @+1 {{from 2 to 12}}
  %sum = arith.addi %first, %second {range} : i32
  affine.for %i = 2 to 11 step 4 {
    // expected-remark @+1 {{(5, 21)}}
    %odd = affine.apply affine_map<(i) -> (2 * i + 1)>(%i) {bounds}
  }
  return
}
