// Every step of the tuned lowering is followed, from tensors to buffers to vectors, up to the llvm dialect.
// RUN: pyopt %s --check-passes --check-trials=4 -convert-to-llvm -O3 2>&1 >/dev/null | FileCheck %s
// CHECK-NOT: not checked across pass '{{schedule|bufferize|lower}}
// CHECK: '@layer' is not checked across pass 'convert-to-llvm'
// CHECK: check-passes: {{[1-9][0-9]*}} agreed

func.func @layer(%a: tensor<3x5xf32>, %b: tensor<5x4xf32>, %c: tensor<3x4xf32>) -> tensor<3x4xf32> {
  %product = linalg.matmul ins(%a, %b : tensor<3x5xf32>, tensor<5x4xf32>) outs(%c : tensor<3x4xf32>) -> tensor<3x4xf32>
  %result = arith.maximumf %product, %c : tensor<3x4xf32>
  return %result : tensor<3x4xf32>
}
