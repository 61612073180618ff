// LLVM 22 aborts on this at -O0 ("Cannot emit physreg copy instruction"), so it takes the second try.
// RUN: pyopt %s -O0 --target=x86_64-linux-gnu --cpu=znver4 --emit=asm | FileCheck %s

// CHECK: masks:
// CHECK: retq
func.func @masks(%v8: memref<2xi8>, %v9: index, %v10: index, %v13: i1) -> (tensor<8x2xi8>, tensor<8xi1>) {
  %v1 = arith.constant dense<1> : tensor<8x2xi1>
  %v2 = arith.constant 0 : index
  %v3 = arith.constant 0 : i1
  %v4 = vector.transfer_read %v1[%v2, %v2], %v3 : tensor<8x2xi1>, vector<8x2xi1>
  %v5 = math.absi %v4 : vector<8x2xi1>
  %v6 = arith.andi %v5, %v5 : vector<8x2xi1>
  %v7 = math.ctpop %v6 : vector<8x2xi1>
  %v11 = memref.subview %v8[%v9] [2] [%v10] : memref<2xi8> to memref<2xi8, strided<[?], offset: ?>>
  %v12 = arith.constant dense<[0, 1, 0, 1, 1, 0, 1, 0]> : tensor<8xi1>
  %v15 = tensor.pad %v12 low[0] high[0] { ^bb0(%v14: index): tensor.yield %v13 : i1 } : tensor<8xi1> to tensor<8xi1>
  %v16 = arith.extui %v7 : vector<8x2xi1> to vector<8x2xi8>
  %v17 = tensor.empty() : tensor<8x2xi8>
  %v18 = arith.constant 0 : index
  %v19 = vector.transfer_write %v16, %v17[%v18, %v18] : vector<8x2xi8>, tensor<8x2xi8>
  return %v19, %v15 : tensor<8x2xi8>, tensor<8xi1>
}
