func.func @layer(%x: tensor<24x48xf32>, %w: tensor<48x96xf32>) -> tensor<24x96xf32> {
  %zero = arith.constant dense<0.5> : tensor<24x96xf32>
  %y = linalg.matmul ins(%x, %w : tensor<24x48xf32>, tensor<48x96xf32>) outs(%zero : tensor<24x96xf32>) -> tensor<24x96xf32>
  return %y : tensor<24x96xf32>
}

func.func @count(%n: i32, %m: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %three = arith.constant 3 : i32
  %r:2 = scf.for %i = %c0 to %c9 step %c1 iter_args(%a = %n, %b = %m) -> (i32, i32) {
    %product = arith.muli %a, %three : i32
    %less = arith.subi %product, %b : i32
    %mixed = arith.xori %less, %n : i32
    scf.yield %mixed, %a : i32, i32
  }
  %sum = arith.ori %r#0, %r#1 : i32
  return %sum : i32
}

func.func @main() -> i32 {
  %two = arith.constant 2 : i32
  %five = arith.constant 5 : i32
  %r = call @count(%two, %five) : (i32, i32) -> i32
  return %r : i32
}
