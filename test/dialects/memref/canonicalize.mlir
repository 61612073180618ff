// RUN: pyopt %s -allow-unregistered-dialect -canonicalize | FileCheck %s

!cube = memref<?x?x?xi8, strided<[?, ?, ?]>>

// CHECK-LABEL: @constant_sizes
// CHECK: %[[A:.*]] = memref.alloc(%c-2) {alignment = 8 : i64} : memref<3x?xi8>
// CHECK: memref.cast %[[A]] : memref<3x?xi8> to memref<?x?xi8>
// CHECK: memref.view %arg0[%arg1][%c-2] : memref<?xi8> to memref<3x?xi8>
func.func @constant_sizes(%m: memref<?xi8>, %at: index) -> (memref<?x?xi8>, memref<?x?xi8>) {
  %three = arith.constant 3 : index
  %negative = arith.constant -2 : index
  %0 = memref.alloc(%three, %negative) {alignment = 8} : memref<?x?xi8>
  %1 = memref.view %m[%at][%three, %negative] : memref<?xi8> to memref<?x?xi8>
  return %0, %1 : memref<?x?xi8>, memref<?x?xi8>
}

// CHECK-LABEL: @never_read
// CHECK-NEXT: %[[KEPT:.*]] = memref.alloc() : memref<i16>
// CHECK-NEXT: memref.store %[[KEPT]], %arg1[]
// CHECK-NEXT: return
func.func @never_read(%x: i8, %slot: memref<memref<i16>>) {
  %0 = memref.alloc() : memref<i8>
  memref.store %x, %0[] : memref<i8>
  memref.dealloc %0 : memref<i8>
  %1 = memref.alloc() : memref<i16>
  memref.store %1, %slot[] : memref<memref<i16>>
  return
}

// CHECK-LABEL: @scopes
// CHECK-NEXT: memref.store
// CHECK-NEXT: memref.alloca_scope
// CHECK-NEXT: memref.alloca() : memref<i8>
// CHECK: }
// CHECK-NEXT: memref.alloca() : memref<i16>
func.func @scopes(%x: i8, %m: memref<i8>) {
  memref.alloca_scope { memref.store %x, %m[] : memref<i8> }
  memref.alloca_scope {
    %0 = memref.alloca() : memref<i8>
    "some.use"(%0) : (memref<i8>) -> ()
  }
  memref.alloca_scope {
    %0 = memref.alloca() : memref<i16>
    "some.use"(%0) : (memref<i16>) -> ()
  }
  return
}

// CHECK-LABEL: @hoisting
// CHECK-NEXT: memref.alloca() : memref<i8>
// CHECK-NEXT: "some.region"
// CHECK: memref.alloca(%{{.*}}) : memref<?xi8>
func.func @hoisting() {
  "some.region"() ({
  ^bb0(%n: index):
    memref.alloca_scope {
      %0 = memref.alloca() : memref<i8>
      %1 = memref.alloca(%n) : memref<?xi8>
      "some.use"(%0, %1) : (memref<i8>, memref<?xi8>) -> ()
    }
    "some.end"() : () -> ()
  }) : () -> ()
  return
}

// CHECK-LABEL: @cast_chains
// CHECK-NEXT: %[[OPEN:.*]] = memref.cast %arg0 : memref<3xi8> to memref<?xi8>
// CHECK-NEXT: %[[OTHER:.*]] = memref.cast %[[OPEN]] : memref<?xi8> to memref<4xi8>
// CHECK-NEXT: %[[A8:.*]] = memref.assume_alignment %arg0, 8
// CHECK-NEXT: %[[A16:.*]] = memref.assume_alignment %[[A8]], 16
// CHECK-NEXT: return %arg0, %[[OTHER]], %arg0, %[[A16]]
func.func @cast_chains(%m: memref<3xi8>) -> (memref<3xi8>, memref<4xi8>, memref<3xi8>, memref<3xi8>) {
  %0 = memref.cast %m : memref<3xi8> to memref<?xi8>
  %1 = memref.cast %0 : memref<?xi8> to memref<3xi8>
  %2 = memref.cast %0 : memref<?xi8> to memref<4xi8>
  %3 = memref.memory_space_cast %m : memref<3xi8> to memref<3xi8, 1>
  %4 = memref.memory_space_cast %3 : memref<3xi8, 1> to memref<3xi8>
  %5 = memref.assume_alignment %m, 8 : memref<3xi8>
  %6 = memref.assume_alignment %5, 8 : memref<3xi8>
  %7 = memref.assume_alignment %6, 16 : memref<3xi8>
  return %1, %2, %4, %7 : memref<3xi8>, memref<4xi8>, memref<3xi8>, memref<3xi8>
}

// CHECK-LABEL: @through_casts
// CHECK-NEXT: %[[RANKED:.*]] = memref.cast %arg1
// CHECK-NEXT: memref.load %[[RANKED]]
// CHECK-NEXT: memref.store %{{.*}}, %arg0[%arg2]
// CHECK-NEXT: memref.copy %arg0, %[[RANKED]]
// CHECK-NEXT: memref.view %arg0
// CHECK-NEXT: memref.view %[[RANKED]]
func.func @through_casts(%m: memref<3xi8>, %u: memref<*xi8>, %i: index) -> (memref<i8>, memref<i8>) {
  %0 = memref.cast %m : memref<3xi8> to memref<?xi8>
  %1 = memref.cast %u : memref<*xi8> to memref<?xi8>
  %2 = memref.load %1[%i] : memref<?xi8>
  memref.store %2, %0[%i] : memref<?xi8>
  memref.copy %0, %1 : memref<?xi8> to memref<?xi8>
  %3 = memref.view %0[%i][] : memref<?xi8> to memref<i8>
  %4 = memref.view %1[%i][] : memref<?xi8> to memref<i8>
  return %3, %4 : memref<i8>, memref<i8>
}

// CHECK-LABEL: @idle_copies
// CHECK-NEXT: return
func.func @idle_copies(%m: memref<?xi8>, %none: memref<0xi8>) {
  memref.copy %m, %m : memref<?xi8> to memref<?xi8>
  memref.copy %m, %none : memref<?xi8> to memref<0xi8>
  return
}

// CHECK-LABEL: @sizes
// CHECK: %[[BEYOND:.*]] = memref.dim %arg0, %c2
// CHECK: return %c7, %arg1, %arg1, %[[BEYOND]], %c2
func.func @sizes(%m: memref<7x?xi8>, %n: index) -> (index, index, index, index, index) {
  %zero = arith.constant 0 : index
  %two = arith.constant 2 : index
  %new = memref.alloc(%n) : memref<?xi8>
  %row = memref.subview %m[0, 0] [1, %n] [1, 1] : memref<7x?xi8> to memref<?xi8, strided<[1]>>
  %0 = memref.dim %m, %zero : memref<7x?xi8>
  %1 = memref.dim %new, %zero : memref<?xi8>
  %2 = memref.dim %row, %zero : memref<?xi8, strided<[1]>>
  %3 = memref.dim %m, %two : memref<7x?xi8>
  %4 = memref.rank %m : memref<7x?xi8>
  return %0, %1, %2, %3, %4 : index, index, index, index, index
}

// CHECK-LABEL: @size_of_reshape
// CHECK: memref.load %arg1[%arg2]
// CHECK-NEXT: arith.index_cast
// CHECK-NEXT: memref.store
// CHECK-NEXT: arith.addi
// CHECK-NEXT: memref.dim
func.func @size_of_reshape(%m: memref<?xi8>, %shape: memref<?xi32>, %i: index, %x: i32) -> (index, index) {
  %0 = memref.reshape %m(%shape) : (memref<?xi8>, memref<?xi32>) -> memref<*xi8>
  memref.store %x, %shape[%i] : memref<?xi32>
  %1 = memref.dim %0, %i : memref<*xi8>
  %later = arith.addi %i, %i : index
  %2 = memref.dim %0, %later : memref<*xi8>
  return %1, %2 : index, index
}

// CHECK-LABEL: @metadata
// CHECK: memref.extract_strided_metadata %arg0
// CHECK: return %offset, %c3, %c2
func.func @metadata(%m: memref<3xi8, strided<[2], offset: ?>>) -> (index, index, index) {
  %0 = memref.cast %m : memref<3xi8, strided<[2], offset: ?>> to memref<?xi8, strided<[?], offset: ?>>
  %1:4 = memref.extract_strided_metadata %0 : memref<?xi8, strided<[?], offset: ?>> -> memref<i8>, index, index, index
  return %1#1, %1#2, %1#3 : index, index, index
}

// CHECK-LABEL: @reinterpret
// CHECK: %[[SHIFTED:.*]] = memref.reinterpret_cast %arg0 to offset: [1], sizes: [8], strides: [1]
// CHECK: %[[OPEN:.*]] = memref.cast %[[SHIFTED]]
// CHECK: %[[DENSE:.*]] = memref.reinterpret_cast %arg1 to offset: [0], sizes: [4], strides: [1]
// CHECK: %[[ANY:.*]] = memref.cast %[[DENSE]]
// CHECK: return %arg0, %[[OPEN]], %arg0, %[[ANY]]
func.func @reinterpret(%m: memref<8xi8>, %s: memref<4xi8, strided<[?]>>)
    -> (memref<8xi8>, memref<?xi8, strided<[1], offset: 1>>, memref<8xi8>, memref<4xi8, strided<[?]>>) {
  %base:4 = memref.extract_strided_metadata %m : memref<8xi8> -> memref<i8>, index, index, index
  %0 = memref.reinterpret_cast %base#0 to offset: [0], sizes: [8], strides: [1] : memref<i8> to memref<8xi8>
  %1 = memref.reinterpret_cast %base#0 to offset: [1], sizes: [%base#2], strides: [1] : memref<i8> to memref<?xi8, strided<[1], offset: 1>>
  %half = memref.subview %m[0] [4] [1] : memref<8xi8> to memref<4xi8, strided<[1]>>
  %2 = memref.reinterpret_cast %half to offset: [0], sizes: [8], strides: [1] : memref<4xi8, strided<[1]>> to memref<8xi8>
  // The types are equal, but the strides need not be.
  %3 = memref.reinterpret_cast %s to offset: [0], sizes: [4], strides: [%base#3] : memref<4xi8, strided<[?]>> to memref<4xi8, strided<[?]>>
  return %0, %1, %2, %3 : memref<8xi8>, memref<?xi8, strided<[1], offset: 1>>, memref<8xi8>, memref<4xi8, strided<[?]>>
}

// CHECK-LABEL: @subviews
// CHECK: memref.subview %arg0[2, 0] [1, 2] [1, 1] : memref<4x6xi8> to memref<2xi8, strided<[1], offset: 12>>
// CHECK: %[[OUTSIDE:.*]] = memref.subview %arg0[%c9, 0]
// CHECK: %[[ALL:.*]] = memref.cast %arg0 : memref<4x6xi8> to memref<4x6xi8, strided<[6, 1]>>
// CHECK: return %{{.*}}, %[[OUTSIDE]], %[[ALL]], %arg0
func.func @subviews(%m: memref<4x6xi8>)
    -> (memref<?xi8, strided<[1], offset: ?>>, memref<i8, strided<[], offset: ?>>, memref<4x6xi8, strided<[6, 1]>>, memref<4x6xi8>) {
  %two = arith.constant 2 : index
  %nine = arith.constant 9 : index
  %open = memref.cast %m : memref<4x6xi8> to memref<?x?xi8>
  %0 = memref.subview %open[%two, 0] [1, %two] [1, 1] : memref<?x?xi8> to memref<?xi8, strided<[1], offset: ?>>
  %1 = memref.subview %m[%nine, 0] [1, 1] [1, 1] : memref<4x6xi8> to memref<i8, strided<[], offset: ?>>
  %2 = memref.subview %m[0, 0] [4, 6] [1, 1] : memref<4x6xi8> to memref<4x6xi8, strided<[6, 1]>>
  %3 = memref.subview %m[0, 0] [4, 6] [1, 1] : memref<4x6xi8> to memref<4x6xi8>
  return %0, %1, %2, %3 : memref<?xi8, strided<[1], offset: ?>>, memref<i8, strided<[], offset: ?>>, memref<4x6xi8, strided<[6, 1]>>, memref<4x6xi8>
}

// CHECK-LABEL: @reshapes_of_casts
// CHECK: memref.collapse_shape %arg0 {{.*}} into memref<24xi8>
// CHECK: memref.expand_shape %arg0 {{.*}} into memref<2x2x6xi8>
// CHECK: memref.expand_shape %cast{{.*}} into memref<?x2x6xi8>
func.func @reshapes_of_casts(%m: memref<4x6xi8>, %n: index) -> (memref<?xi8>, memref<?x2x6xi8>, memref<?x2x6xi8>) {
  %two = arith.constant 2 : index
  %open = memref.cast %m : memref<4x6xi8> to memref<?x6xi8>
  %0 = memref.collapse_shape %open [[0, 1]] : memref<?x6xi8> into memref<?xi8>
  %1 = memref.expand_shape %open [[0, 1], [2]] output_shape [%two, 2, 6] : memref<?x6xi8> into memref<?x2x6xi8>
  %2 = memref.expand_shape %open [[0, 1], [2]] output_shape [%n, 2, 6] : memref<?x6xi8> into memref<?x2x6xi8>
  return %0, %1, %2 : memref<?xi8>, memref<?x2x6xi8>, memref<?x2x6xi8>
}

// CHECK-LABEL: @transposes
// CHECK-NEXT: %[[T:.*]] = memref.transpose %arg0 (d0, d1, d2) -> (d2, d0, d1)
// CHECK-NEXT: return %[[T]], %arg0
func.func @transposes(%m: !cube) -> (!cube, !cube) {
  %0 = memref.transpose %m (i, j, k) -> (j, i, k) : !cube to !cube
  %1 = memref.transpose %0 (i, j, k) -> (k, j, i) : !cube to !cube
  %2 = memref.transpose %0 (i, j, k) -> (j, i, k) : !cube to !cube
  return %1, %2 : !cube, !cube
}

// CHECK-LABEL: @view_of_same_type
// CHECK-NEXT: %[[SHIFTED:.*]] = memref.view
// CHECK-NEXT: return %arg0, %[[SHIFTED]]
func.func @view_of_same_type(%m: memref<8xi8>, %shift: index) -> (memref<8xi8>, memref<8xi8>) {
  %zero = arith.constant 0 : index
  %0 = memref.view %m[%zero][] : memref<8xi8> to memref<8xi8>
  %1 = memref.view %m[%shift][] : memref<8xi8> to memref<8xi8>
  return %0, %1 : memref<8xi8>, memref<8xi8>
}
