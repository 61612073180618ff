// RUN: pyopt %s -expand-strided-metadata --run -O0 | FileCheck %s
// RUN: pyopt %s -fold-memref-alias-ops --run -O0 | FileCheck %s

memref.global "private" constant @table : memref<3x4xi32> = dense<[[0, 1, 2, 3], [10, 11, 12, 13], [20, 21, 22, 23]]>

func.func @pick(%m: memref<3x4xi32>, %one: index, %two: index) -> (i32, i32, i32) {
  %odd = memref.subview %m[%two, 1] [1, 2] [1, 2] : memref<3x4xi32> to memref<2xi32, strided<[2], offset: ?>>
  %0 = memref.load %odd[%one] : memref<2xi32, strided<[2], offset: ?>>

  // A dynamic size of 1 takes no part in the stride.
  %column = memref.subview %m[0, 1] [3, %one] [1, 1] : memref<3x4xi32> to memref<3x?xi32, strided<[4, 1], offset: 1>>
  %line = memref.collapse_shape %column [[0, 1]] : memref<3x?xi32, strided<[4, 1], offset: 1>> into memref<?xi32, strided<[?], offset: 1>>
  %1 = memref.load %line[%two] : memref<?xi32, strided<[?], offset: 1>>

  %six = arith.constant 6 : index
  %flat = memref.collapse_shape %m [[0, 1]] : memref<3x4xi32> into memref<12xi32>
  %open = memref.cast %flat : memref<12xi32> to memref<?xi32>
  %halves = memref.expand_shape %open [[0, 1]] output_shape [%two, %six] : memref<?xi32> into memref<?x?xi32>
  %2 = memref.load %halves[%one, %one] : memref<?x?xi32>
  return %0, %1, %2 : i32, i32, i32
}

// CHECK: 23
// CHECK-NEXT: 21
// CHECK-NEXT: 13
func.func @main() -> (i32, i32, i32) {
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %table = memref.get_global @table : memref<3x4xi32>
  %picked:3 = call @pick(%table, %one, %two) : (memref<3x4xi32>, index, index) -> (i32, i32, i32)
  return %picked#0, %picked#1, %picked#2 : i32, i32, i32
}
