// RUN: pyopt %s -linalg-generalize -linalg-fold-unit-extent-dims | FileCheck %s
// RUN: pyopt %s -linalg-generalize -linalg-fold-unit-extent-dims=use-rank-reducing-slices | FileCheck %s --check-prefix=SLICE

// CHECK-LABEL: @tensors
// CHECK: tensor.collapse_shape %arg0 {{.*}} into tensor<?xf32>
// CHECK: iterator_types = ["parallel"]
// CHECK: tensor.expand_shape {{.*}} into tensor<1x?x1xf32>
// SLICE-LABEL: @tensors
// SLICE: tensor.extract_slice %arg0{{.*}} to tensor<?xf32>
// SLICE: tensor.insert_slice {{.*}} into %arg1
func.func @tensors(%a: tensor<1x?x1xf32>, %b: tensor<1x?x1xf32>) -> tensor<1x?x1xf32> {
  %0 = linalg.exp ins(%a : tensor<1x?x1xf32>) outs(%b : tensor<1x?x1xf32>) -> tensor<1x?x1xf32>
  return %0 : tensor<1x?x1xf32>
}

// CHECK-LABEL: @buffers
// CHECK-NEXT: %[[A:.*]] = memref.collapse_shape %arg0
// CHECK-NEXT: outs(%[[A]] : memref<4xf32>)
// CHECK: outs(%arg1 : memref<1x4xf32, strided<[9, 2]>>)
// SLICE-LABEL: @buffers
// SLICE-NEXT: memref.subview %arg0
func.func @buffers(%a: memref<1x4xf32>, %b: memref<1x4xf32, strided<[9, 2]>>, %x: f32) {
  linalg.fill ins(%x : f32) outs(%a : memref<1x4xf32>)
  linalg.fill ins(%x : f32) outs(%b : memref<1x4xf32, strided<[9, 2]>>)
  return
}

// CHECK-LABEL: @reduction_of_one
// CHECK: iterator_types = ["parallel"]} ins(%{{.*}}, %arg1 : tensor<4xf32>, tensor<4xf32>)
func.func @reduction_of_one(%a: tensor<4x1xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.reduce { arith.addf } ins(%a : tensor<4x1xf32>) outs(%b : tensor<4xf32>) dimensions = [1]
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @padding
// CHECK: tensor.pad %{{.*}} low[1, 0] high[0, 2]
// CHECK: tensor<1x3xi32> to tensor<2x5xi32>
func.func @padding(%a: tensor<1x1x3xi32>) -> tensor<1x2x5xi32> {
  %0 = tensor.pad %a low[0, 1, 0] high[0, 0, 2] {
  ^bb0(%i: index, %j: index, %k: index):
    %x = arith.constant 9 : i32
    tensor.yield %x : i32
  } : tensor<1x1x3xi32> to tensor<1x2x5xi32>
  return %0 : tensor<1x2x5xi32>
}

// CHECK-LABEL: @padding_by_position
// CHECK-NEXT: tensor.pad %arg0
func.func @padding_by_position(%a: tensor<1x3xindex>) -> tensor<1x5xindex> {
  %0 = tensor.pad %a low[0, 0] high[0, 2] {
  ^bb0(%i: index, %j: index):
    tensor.yield %j : index
  } : tensor<1x3xindex> to tensor<1x5xindex>
  return %0 : tensor<1x5xindex>
}

// CHECK-LABEL: @slices
// CHECK-NEXT: %[[ROW:.*]] = tensor.extract_slice {{.*}} to tensor<4xf32>
// CHECK-NEXT: tensor.insert_slice %[[ROW]]
func.func @slices(%a: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %0 = tensor.extract_slice %a[1, 0] [1, 4] [1, 1] : tensor<4x4xf32> to tensor<1x4xf32>
  %1 = tensor.insert_slice %0 into %a[2, 0] [1, 4] [1, 1] : tensor<1x4xf32> into tensor<4x4xf32>
  return %1 : tensor<4x4xf32>
}

// CHECK-LABEL: @size_of_shared_output
//       CHECK: tensor.dim %arg0
func.func @size_of_shared_output(%t: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %0 = scf.forall (%i) in (2) shared_outs(%o = %t) -> tensor<?xf32> {
    %size = tensor.dim %o, %c0 : tensor<?xf32>
    vector.print %size : index
  }
  return %0 : tensor<?xf32>
}
