// DEFINE: %{pyopt} = pyopt %s --load-dialect-plugin=%S/Inputs/machine.py -split-input-file -verify-diagnostics
// RUN: %{pyopt} -sccp | FileCheck %s --check-prefix=SCCP
// RUN: %{pyopt} -inline | FileCheck %s --check-prefix=INLINE

// SCCP-LABEL: vm.routine @choose
// SCCP:         vm.ret %c7_i32
// SCCP-LABEL: vm.routine @start
// SCCP:         %[[EITHER:.*]] = vm.jsr @either
// SCCP:         vm.ret %c7_i32, %[[EITHER]]
// A body of several blocks has no branch to return by.
// INLINE-NOT:   @double
// INLINE-LABEL: vm.routine @start
// INLINE:         vm.jsr @choose
// INLINE:         arith.addi
vm.program @p {
  vm.routine @choose attributes {sym_visibility = "private"} {
  ^entry(%x: i32):
    %seven = arith.constant 7 : i32
    vm.skip_if_zero %x, ^done(%seven), ^done(%x)
  ^done(%result: i32):
    vm.ret %result
  }
  vm.routine @either attributes {sym_visibility = "private"} {
  ^entry(%x: i32):
    %seven = arith.constant 7 : i32
    vm.skip_if_zero %x, ^done(%seven), ^done(%x)
  ^done(%result: i32):
    vm.ret %result
  }
  vm.routine @double attributes {sym_visibility = "private"} {
  ^entry(%x: i32):
    %sum = arith.addi %x, %x : i32
    vm.ret %sum
  }
  vm.routine @start {
  ^entry(%x: i32):
    %zero = arith.constant 0 : i32
    %known = vm.jsr @choose(%zero)
    %doubled = vm.jsr @double(%x)
    %unknown = vm.jsr @either(%doubled)
    vm.ret %known, %unknown
  }
  vm.end
}

// -----

vm.routine @f {
  // expected-error @+1 {{'@g' does not reference a valid function}}
  %0 = vm.jsr @g()
  vm.ret %0
}

// -----

vm.routine @f {
^entry(%x: i32):
  // expected-error @+1 {{incorrect number of operands for callee}}
  %0 = vm.jsr @f()
  vm.ret %0
}

// -----

vm.routine @f {
^entry(%x: i32):
  // expected-error @+1 {{branch has 0 operands for successor #1, but target block has 1}}
  vm.skip_if_zero %x, ^done(%x), ^done()
^done(%result: i32):
  vm.ret
}

// -----

func.func @f() {
  // expected-error @+1 {{expects parent op 'vm.routine'}}
  vm.ret
}

// -----

vm.program @p {
  // expected-note @+1 {{see existing symbol definition here}}
  vm.routine @f { vm.ret }
  // expected-error @+1 {{redefinition of symbol named 'f'}}
  vm.routine @f { vm.ret }
  vm.end
}
