// RUN: pyopt %s -inline -sccp -cse -loop-invariant-code-motion -symbol-dce | FileCheck %s

!t = tensor<2xi32>

tosa.variable @state = dense<1> : !t

// CHECK-NOT: @square
func.func private @square(%x: !t) -> !t {
  %shift = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %0 = tosa.mul %x, %x, %shift : (!t, !t, tensor<1xi8>) -> !t
  return %0 : !t
}

// CHECK-LABEL: @loop
// CHECK:      tosa.mul
// CHECK-NEXT: tosa.while_loop
// CHECK-NOT:  tosa.mul
// CHECK:      tosa.intdiv
// CHECK:      tosa.variable_read
// CHECK-NEXT: tosa.variable_write
// CHECK-NEXT: tosa.variable_read
func.func @loop(%x: !t, %go: tensor<i1>) -> !t {
  %0 = tosa.while_loop (%a = %x) : (!t) -> !t {
    tosa.yield %go : tensor<i1>
  } do {
  ^bb0(%a: !t):
    %1 = func.call @square(%x) : (!t) -> !t
    %2 = func.call @square(%x) : (!t) -> !t
    %may_trap = tosa.intdiv %1, %2 : (!t, !t) -> !t
    %old = tosa.variable_read @state : !t
    tosa.variable_write @state, %may_trap : !t
    %new = tosa.variable_read @state : !t
    %3 = tosa.add %old, %new : (!t, !t) -> !t
    tosa.yield %3 : !t
  }
  return %0 : !t
}

// CHECK-LABEL: @constant_through_branches
// CHECK: %[[SEVEN:.*]] = "tosa.const"() <{values = dense<7>
// CHECK: %[[WIDER:.*]] = tosa.cond_if %arg0 : tensor<i1> -> tensor<?xi32>
// CHECK: return %[[SEVEN]], %[[WIDER]]
func.func @constant_through_branches(%c: tensor<i1>) -> (!t, tensor<?xi32>) {
  %seven = "tosa.const"() {values = dense<7> : !t} : () -> !t
  %0 = tosa.cond_if %c (%a = %seven) : tensor<i1> (!t) -> !t {
  ^bb0(%a: !t):
    tosa.yield %a : !t
  } else {
  ^bb0(%a: !t):
    tosa.yield %seven : !t
  }
  %1 = tosa.cond_if %c : tensor<i1> -> tensor<?xi32> { tosa.yield %seven : !t } else { tosa.yield %seven : !t }
  return %0, %1 : !t, tensor<?xi32>
}
