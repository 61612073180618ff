// RUN: pyopt %s -linalg-generalize -schedule-own-inits -schedule-pad-in-place -bufferize-program | FileCheck %s

!t = tensor<4x8xf32>

// CHECK-LABEL: @computed_in_the_interior
// CHECK: %[[WHOLE:.*]] = memref.alloc() {{.*}} : memref<6x11xf32>
// CHECK-NEXT: %[[INTERIOR:.*]] = memref.subview %[[WHOLE]][1, 0] [4, 8] [1, 1]
// CHECK-NEXT: outs(%[[INTERIOR]] :
// CHECK: memref.subview %[[WHOLE]][0, 0] [2, 11] [5, 1]
// CHECK: memref.subview %[[WHOLE]][1, 8] [4, 3] [1, 1]
// CHECK-NOT: memref.copy
// CHECK: return %[[WHOLE]]
func.func @computed_in_the_interior(%x: !t) -> tensor<6x11xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !t
  %y = linalg.exp ins(%x : !t) outs(%empty : !t) -> !t
  %padded = tensor.pad %y low[1, 0] high[1, 3] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : f32
  } : !t to tensor<6x11xf32>
  return %padded : tensor<6x11xf32>
}

// CHECK-LABEL: @also_returned
// CHECK: memref.copy
func.func @also_returned(%x: !t) -> (!t, tensor<6x8xf32>) {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !t
  %y = linalg.exp ins(%x : !t) outs(%empty : !t) -> !t
  %padded = tensor.pad %y low[1, 0] high[1, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : f32
  } : !t to tensor<6x8xf32>
  return %y, %padded : !t, tensor<6x8xf32>
}

// CHECK-LABEL: @joined_and_padded
// CHECK: memref.alloc() {{.*}} : memref<6x16xf32>
// CHECK-NOT: memref.{{alloc|copy}}
// CHECK: return
func.func @joined_and_padded(%x: !t) -> tensor<6x16xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !t
  %a = linalg.exp ins(%x : !t) outs(%empty : !t) -> !t
  %b = linalg.log ins(%x : !t) outs(%empty : !t) -> !t
  %joined = tensor.concat dim(1) %b, %a : (!t, !t) -> tensor<4x16xf32>
  %padded = tensor.pad %joined low[1, 0] high[1, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : f32
  } : tensor<4x16xf32> to tensor<6x16xf32>
  return %padded : tensor<6x16xf32>
}
