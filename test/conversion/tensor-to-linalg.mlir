// RUN: pyopt %s -convert-tensor-to-linalg --check-passes | FileCheck %s
// RUN: pyopt %s -convert-tensor-to-linalg --run | FileCheck %s --check-prefix=VALUES

// CHECK-LABEL: @same_border(
// CHECK: linalg.fill
// CHECK: tensor.insert_slice %arg0 into %{{.*}}[%arg1] [%{{.*}}] [1]
func.func @same_border(%t: tensor<?xi32>, %low: index) -> tensor<?xi32> {
  %r = tensor.pad %t low[%low] high[1] {
  ^bb0(%i: index):
    %nine = arith.constant 9 : i32
    tensor.yield %nine : i32
  } : tensor<?xi32> to tensor<?xi32>
  return %r : tensor<?xi32>
}

// CHECK-LABEL: @varying_border(
// CHECK-NOT: linalg.fill
// CHECK: tensor.generate
func.func @varying_border(%t: tensor<?xi32>) -> tensor<?xi32> {
  %r = tensor.pad %t low[1] high[1] {
  ^bb0(%i: index):
    %x = arith.index_cast %i : index to i32
    tensor.yield %x : i32
  } : tensor<?xi32> to tensor<?xi32>
  return %r : tensor<?xi32>
}

// VALUES: ( 0, 9, 9, 7, 7, 9, 6 )
func.func @main() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %seven = arith.constant 7 : i32
  %t = tensor.splat %seven[%c2] : tensor<?xi32>
  %a = call @same_border(%t, %c2) : (tensor<?xi32>, index) -> tensor<?xi32>
  %b = call @varying_border(%a) : (tensor<?xi32>) -> tensor<?xi32>
  %v = vector.transfer_read %b[%c0], %seven : tensor<?xi32>, vector<7xi32>
  vector.print %v : vector<7xi32>
  return
}
