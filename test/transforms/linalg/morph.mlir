// RUN: pyopt %s -linalg-morph-ops=named-to-category --check-passes | FileCheck %s
// RUN: pyopt %s -linalg-morph-ops=named-to-category -linalg-morph-ops=category-to-generic | FileCheck %s --check-prefix=GENERIC
// RUN: pyopt %s -linalg-morph-ops=named-to-generic -linalg-morph-ops=generic-to-named | FileCheck %s --check-prefix=BACK
// RUN: not pyopt %s '-linalg-morph-ops=named-to-generic generic-to-named' 2>&1 | FileCheck %s --check-prefix=CIRCLE

// CHECK: linalg.elementwise kind=#linalg.elementwise_kind<max_signed>
// CHECK-NEXT: linalg.elementwise kind=#linalg.elementwise_kind<add> indexing_maps
// CHECK-NEXT: linalg.matmul
// GENERIC-COUNT-2: linalg.generic
// GENERIC: linalg.matmul
// BACK: linalg.matmul
// CIRCLE: error: -linalg-morph-ops would go in circles
func.func @f(%a: tensor<2x2xi32>, %b: tensor<2x2xi32>, %x: i32) -> tensor<2x2xi32> {
  %0 = linalg.max ins(%a, %b : tensor<2x2xi32>, tensor<2x2xi32>) outs(%a : tensor<2x2xi32>) -> tensor<2x2xi32>
  %1 = linalg.add ins(%0, %x : tensor<2x2xi32>, i32) outs(%a : tensor<2x2xi32>) -> tensor<2x2xi32>
  %2 = linalg.matmul ins(%1, %b : tensor<2x2xi32>, tensor<2x2xi32>) outs(%a : tensor<2x2xi32>) -> tensor<2x2xi32>
  return %2 : tensor<2x2xi32>
}
