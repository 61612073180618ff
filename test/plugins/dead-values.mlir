// RUN: pyopt %s --load-dialect-plugin=%S/Inputs/machine.py -remove-dead-values | FileCheck %s

// A vm.jsr has exactly one result, so that stays although nothing uses it.
// CHECK-LABEL: vm.routine @choose
// CHECK-NEXT:  ^bb0(%[[X:[^:]*]]: i32):
// CHECK-NEXT:    vm.skip_if_zero %[[X]], ^bb1(%[[X]]), ^bb1(%[[X]])
// CHECK:         vm.ret %
// CHECK-LABEL: vm.routine @start
// CHECK:         vm.jsr @choose(%{{[^,]*}})
vm.program @p {
  vm.routine @choose attributes {sym_visibility = "private"} {
  ^entry(%idle: i32, %x: i32):
    %twice = arith.addi %idle, %idle : i32
    vm.skip_if_zero %x, ^done(%twice, %x), ^done(%idle, %x)
  ^done(%unused: i32, %result: i32):
    vm.ret %result
  }
  vm.routine @start {
  ^entry(%x: i32):
    %0 = vm.jsr @choose(%x, %x)
    vm.ret %x
  }
  vm.end
}
