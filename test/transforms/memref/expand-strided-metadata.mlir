// RUN: pyopt %s -expand-strided-metadata -mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @subview
// CHECK: %[[AT:.*]] = affine.apply affine_map<()[s0] -> (s0 * 10 + 3)>()[%arg1]
// CHECK: memref.reinterpret_cast %base_buffer to offset: [%[[AT]]], sizes: [3], strides: [2]
func.func @subview(%m: memref<4x10xf32>, %i: index) -> memref<3xf32, strided<[2], offset: ?>> {
  %0 = memref.subview %m[%i, 3] [1, 3] [1, 2] : memref<4x10xf32> to memref<3xf32, strided<[2], offset: ?>>
  return %0 : memref<3xf32, strided<[2], offset: ?>>
}

// CHECK-LABEL: @expand
// CHECK: %[[ROWS:.*]] = affine.apply affine_map<()[s0] -> (s0 floordiv 3)>()[%sizes]
// CHECK: sizes: [%[[ROWS]], 3], strides: [3, 1]
// CHECK: sizes: [%arg1, %arg2], strides: [%arg2, 1]
func.func @expand(%m: memref<?xf32>, %a: index, %b: index) -> (memref<?x3xf32>, memref<?x?xf32>) {
  %0 = memref.expand_shape %m [[0, 1]] output_shape [%a, 3] : memref<?xf32> into memref<?x3xf32>
  %1 = memref.expand_shape %m [[0, 1]] output_shape [%a, %b] : memref<?xf32> into memref<?x?xf32>
  return %0, %1 : memref<?x3xf32>, memref<?x?xf32>
}

// CHECK-LABEL: @collapse
// CHECK: sizes: [4], strides: [10]
// CHECK: %[[ONE:.*]] = arith.cmpi eq, %sizes{{.*}}#1, %c1
// CHECK: %[[STEP:.*]] = arith.select %[[ONE]], %c10, %c1
// CHECK: strides: [%[[STEP]]]
func.func @collapse(%a: memref<4x1xf32, strided<[10, 1]>>, %b: memref<4x?xf32, strided<[10, 1]>>)
    -> (memref<4xf32, strided<[10]>>, memref<?xf32, strided<[?]>>) {
  %0 = memref.collapse_shape %a [[0, 1]] : memref<4x1xf32, strided<[10, 1]>> into memref<4xf32, strided<[10]>>
  %1 = memref.collapse_shape %b [[0, 1]] : memref<4x?xf32, strided<[10, 1]>> into memref<?xf32, strided<[?]>>
  return %0, %1 : memref<4xf32, strided<[10]>>, memref<?xf32, strided<[?]>>
}

// CHECK-LABEL: @new_memory
// CHECK: %[[BASE:.*]] = memref.reinterpret_cast %alloc to offset: [0], sizes: [], strides: []
// CHECK: %[[ODD:.*]], %offset, {{.*}} = memref.extract_strided_metadata %alloc_
// CHECK: return %[[BASE]], %arg0, %[[ODD]]
func.func @new_memory(%n: index) -> (memref<f32>, index, memref<f32>) {
  %plain = memref.alloc(%n) : memref<3x?xf32>
  %aligned = memref.assume_alignment %plain, 4 : memref<3x?xf32>
  %0:6 = memref.extract_strided_metadata %aligned : memref<3x?xf32> -> memref<f32>, index, index, index, index, index
  %1:2 = memref.extract_strided_metadata %0#0 : memref<f32> -> memref<f32>, index
  %strided = memref.alloc() : memref<3xf32, strided<[2]>>
  %2:4 = memref.extract_strided_metadata %strided : memref<3xf32, strided<[2]>> -> memref<f32>, index, index, index
  return %1#0, %0#4, %2#0 : memref<f32>, index, memref<f32>
}

// CHECK-LABEL: @pointers
// CHECK: memref.extract_aligned_pointer_as_index %arg0
// CHECK: memref.extract_aligned_pointer_as_index %view
func.func @pointers(%m: memref<8xi8>, %i: index) -> (index, index) {
  %offset = memref.reinterpret_cast %m to offset: [2], sizes: [1], strides: [1] : memref<8xi8> to memref<1xi8, strided<[1], offset: 2>>
  %moved = memref.view %m[%i][] : memref<8xi8> to memref<i8>
  %0 = memref.extract_aligned_pointer_as_index %offset : memref<1xi8, strided<[1], offset: 2>> -> index
  %1 = memref.extract_aligned_pointer_as_index %moved : memref<i8> -> index
  return %0, %1 : index, index
}
