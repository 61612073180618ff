// RUN: pyopt %s -fold-memref-alias-ops -mlir-print-local-scope | FileCheck %s

// With dynamic strides, only the sizes tell which dimension of size 1 was dropped.
// CHECK-LABEL: @subview
// CHECK: %[[J:.*]] = affine.apply affine_map<()[s0] -> (s0 * 2 + 1)>()[%arg1]
// CHECK: memref.load %arg0[%arg2, %[[J]], %c4] {nontemporal = true}
func.func @subview(%m: memref<?x?x?xi8, strided<[?, ?, ?]>>, %j: index, %i: index) -> i8 {
  %0 = memref.subview %m[0, 1, 4] [1, 5, 1] [1, 2, 1] : memref<?x?x?xi8, strided<[?, ?, ?]>> to memref<1x5xi8, strided<[?, ?], offset: ?>>
  %1 = memref.load %0[%i, %j] {nontemporal = true} : memref<1x5xi8, strided<[?, ?], offset: ?>>
  return %1 : i8
}

// CHECK-LABEL: @reshapes
// CHECK-NEXT: %[[FLAT:.*]] = affine.linearize_index disjoint [%arg2, %arg3] by (2, 3)
// CHECK-NEXT: %[[X:.*]] = memref.load %arg0[%[[FLAT]]]
// CHECK-NEXT: %[[AT:.*]]:2 = affine.delinearize_index %arg2 into (2, 3)
// CHECK-NEXT: memref.store %[[X]], %arg1[%[[AT]]#0, %[[AT]]#1]
func.func @reshapes(%a: memref<6xi8>, %b: memref<2x3xi8>, %i: index, %j: index) {
  %0 = memref.expand_shape %a [[0, 1]] output_shape [2, 3] : memref<6xi8> into memref<2x3xi8>
  %1 = memref.collapse_shape %b [[0, 1]] : memref<2x3xi8> into memref<6xi8>
  %2 = memref.load %0[%i, %j] : memref<2x3xi8>
  memref.store %2, %1[%i] : memref<6xi8>
  return
}

// The source has elements where the subview has padding.
// CHECK-LABEL: @transfers
// CHECK: vector.transfer_read %arg0[%arg1, %c2], %arg2 {in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d0)>}
// CHECK: vector.transfer_read %subview
func.func @transfers(%m: memref<8x8xi8>, %i: index, %pad: i8) -> (vector<4xi8>, vector<4xi8>) {
  %0 = memref.subview %m[0, 2] [6, 1] [1, 1] : memref<8x8xi8> to memref<6xi8, strided<[8], offset: 2>>
  %1 = vector.transfer_read %0[%i], %pad {in_bounds = [true]} : memref<6xi8, strided<[8], offset: 2>>, vector<4xi8>
  %2 = vector.transfer_read %0[%i], %pad : memref<6xi8, strided<[8], offset: 2>>, vector<4xi8>
  return %1, %2 : vector<4xi8>, vector<4xi8>
}

// The rows of a vector must stay the rows that they were.
// CHECK-LABEL: @rows_of_vectors
// CHECK: vector.load %arg0[{{.*}} vector<4xi8>
// CHECK: vector.load %subview[{{.*}} vector<2x4xi8>
// CHECK: vector.transfer_read %expand_shape
func.func @rows_of_vectors(%m: memref<8x8xi8>, %i: index, %pad: i8) -> (vector<4xi8>, vector<2x4xi8>, vector<2x4xi8>) {
  %even = memref.subview %m[0, 0] [4, 8] [2, 1] : memref<8x8xi8> to memref<4x8xi8, strided<[16, 1]>>
  %halves = memref.expand_shape %m [[0], [1, 2]] output_shape [8, 2, 4] : memref<8x8xi8> into memref<8x2x4xi8>
  %0 = vector.load %even[%i, %i] : memref<4x8xi8, strided<[16, 1]>>, vector<4xi8>
  %1 = vector.load %even[%i, %i] : memref<4x8xi8, strided<[16, 1]>>, vector<2x4xi8>
  %2 = vector.transfer_read %halves[%i, %i, %i], %pad {in_bounds = [true, true]} : memref<8x2x4xi8>, vector<2x4xi8>
  return %0, %1, %2 : vector<4xi8>, vector<2x4xi8>, vector<2x4xi8>
}

// CHECK-LABEL: @nested_subviews
// CHECK: %[[OUTER:.*]] = memref.subview %arg0[2] [8] [1]
// CHECK: memref.subview %arg0[5] [2] [1]
// CHECK: memref.subview %[[OUTER]][0] [2] [3]
func.func @nested_subviews(%m: memref<16xi8>) -> (memref<2xi8, strided<[1], offset: 5>>, memref<2xi8, strided<[3], offset: 2>>) {
  %0 = memref.subview %m[2] [8] [1] : memref<16xi8> to memref<8xi8, strided<[1], offset: 2>>
  %1 = memref.subview %0[3] [2] [1] : memref<8xi8, strided<[1], offset: 2>> to memref<2xi8, strided<[1], offset: 5>>
  %2 = memref.subview %0[0] [2] [3] : memref<8xi8, strided<[1], offset: 2>> to memref<2xi8, strided<[3], offset: 2>>
  return %1, %2 : memref<2xi8, strided<[1], offset: 5>>, memref<2xi8, strided<[3], offset: 2>>
}
