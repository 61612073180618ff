// RUN: pyopt %s -insert-runtime-checks --interpret -verify-diagnostics | FileCheck %s

func.func private @add(%a: tensor<?xi32>, %b: tensor<?xi32>) {
  // expected-error @+1 {{dimension 0 of argument 2 is 3, but 'arith.addi' needs it to be 2}}
  %sum = arith.addi %a, %b : tensor<?xi32>
  vector.print str "added"
  return
}

// CHECK:     added
// CHECK-NOT: added
func.func @main() {
  %one = arith.constant 1 : i32
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %two = tensor.splat %one[%c2] : tensor<?xi32>
  %three = tensor.splat %one[%c3] : tensor<?xi32>
  call @add(%two, %two) : (tensor<?xi32>, tensor<?xi32>) -> ()
  call @add(%two, %three) : (tensor<?xi32>, tensor<?xi32>) -> ()
  return
}
