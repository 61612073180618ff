// RUN: pyopt %s -one-shot-bufferize=bufferize-function-boundaries --check-passes | FileCheck %s
// RUN: pyopt %s -one-shot-bufferize=dialect-filter=tensor,bufferization --check-passes | FileCheck %s --check-prefix=FILTER

// CHECK-COUNT-1: memref.global
// CHECK-NOT: memref.global
// CHECK-LABEL: @known_constant
// CHECK-NEXT: memref.get_global @ones
memref.global "private" constant @ones : memref<2xi32> = dense<1> {alignment = 64}
func.func @known_constant() -> tensor<2xi32> {
  %t = arith.constant dense<1> : tensor<2xi32>
  return %t : tensor<2xi32>
}

// CHECK-LABEL: @padded
// CHECK: linalg.map outs(%[[WIDE:.*]] : memref<5xindex>)
// CHECK: memref.subview %[[WIDE]][1] [2] [1]
// FILTER-LABEL: @padded
// FILTER: linalg.map outs(%{{.*}} : tensor<5xindex>)
func.func @padded(%t: tensor<2xindex>) -> tensor<5xindex> {
  %r = tensor.pad %t low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %i : index
  } : tensor<2xindex> to tensor<5xindex>
  return %r : tensor<5xindex>
}

// The body divides by zero for an element that is no padding.
// CHECK-LABEL: @body_only_for_the_border
// CHECK: scf.if
// CHECK-NEXT: arith.divui
func.func @body_only_for_the_border(%t: tensor<2xindex>, %n: index) -> tensor<4xindex> {
  %r = tensor.pad %t low[0] high[2] {
  ^bb0(%i: index):
    %q = arith.divui %n, %i : index
    tensor.yield %q : index
  } : tensor<2xindex> to tensor<4xindex>
  return %r : tensor<4xindex>
}

// CHECK-LABEL: @joined
// CHECK: %[[SIZE:.*]] = affine.apply
// CHECK: memref.alloc(%[[SIZE]])
// CHECK-COUNT-2: memref.copy
func.func @joined(%a: tensor<?xf32>, %b: tensor<3xf32>) -> tensor<?xf32> {
  %r = tensor.concat dim(0) %a, %b : (tensor<?xf32>, tensor<3xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

// CHECK-LABEL: @joined_with_nothing
// CHECK-COUNT-1: memref.copy
// CHECK-NOT: memref.copy
func.func @joined_with_nothing(%a: tensor<3xf32>, %b: tensor<0xf32>) -> tensor<3xf32> {
  %r = tensor.concat dim(0) %a, %b : (tensor<3xf32>, tensor<0xf32>) -> tensor<3xf32>
  return %r : tensor<3xf32>
}
