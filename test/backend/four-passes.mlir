// REQUIRES: cc
// RUN: pyopt %s -canonicalize -linalg-generalize -vector-contract-lowering -convert-to-llvm | FileCheck %s --check-prefix=IR
// RUN: pyopt %s -canonicalize -linalg-generalize -vector-contract-lowering -convert-to-llvm --emit=obj -o %t.o
// RUN: cc %S/Inputs/product.c %t.o -lm -o %t
// RUN: %t | FileCheck %s

// IR-NOT: {{ (linalg|tensor|memref|vector|arith|scf)\.}}
// IR: llvm.func @_mlir_ciface_product
// IR-NOT: {{ (linalg|tensor|memref|vector|arith|scf)\.}}

// CHECK: 0 of 1961 elements differ
func.func @product(%a: tensor<37x29xf32>, %b: tensor<29x53xf32>) -> tensor<37x53xf32> attributes {llvm.emit_c_interface} {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<37x53xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<37x53xf32>) -> tensor<37x53xf32>
  %c = linalg.matmul ins(%a, %b : tensor<37x29xf32>, tensor<29x53xf32>) outs(%zeros : tensor<37x53xf32>) -> tensor<37x53xf32>
  return %c : tensor<37x53xf32>
}

// CHECK-NEXT: dot 70
func.func @dot(%scale: f32) -> f32 {
  %a = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : vector<4xf32>
  %b = vector.broadcast %scale : f32 to vector<4xf32>
  %sum = vector.contract {
    indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]
  } %a, %b, %scale : vector<4xf32>, vector<4xf32> into f32
  %r = arith.subf %sum, %scale : f32
  return %r : f32
}
