// RUN: pyopt %s -mlir-print-op-generic | pyopt | FileCheck %s

// CHECK: memref.global "private" constant @weights : memref<2xi8> = dense<[3, 5]> {alignment = 16 : i64}
// CHECK: memref.global @scratch : memref<3xf32> = uninitialized
// CHECK: memref.global @elsewhere : memref<f64>
memref.global "private" constant @weights : memref<2xi8> = dense<[3, 5]> {alignment = 16}
memref.global @scratch : memref<3xf32> = uninitialized
memref.global @elsewhere : memref<f64>

// CHECK-LABEL: @allocation
// CHECK: %alloc = memref.alloc(%arg0)[%arg0] {alignment = 32 : i64} : memref<?xf32, strided<[1], offset: ?>>
// CHECK: %alloca = memref.alloca() : memref<3xi1, 2>
// CHECK: memref.realloc %arg1(%arg0) : memref<5xf32> to memref<?xf32>
// CHECK: memref.dealloc %alloc
// CHECK: memref.get_global @weights : memref<2xi8>
// CHECK: memref.alloca_scope -> (index) {
// CHECK-NEXT: memref.alloca_scope.return %arg0 : index
// CHECK: memref.alloca_scope {
// CHECK-NEXT: }
func.func @allocation(%n: index, %m: memref<5xf32>) {
  %0 = memref.alloc(%n)[%n] {alignment = 32} : memref<?xf32, strided<[1], offset: ?>>
  %1 = memref.alloca() : memref<3xi1, 2>
  %2 = memref.realloc %m(%n) : memref<5xf32> to memref<?xf32>
  memref.dealloc %0 : memref<?xf32, strided<[1], offset: ?>>
  %3 = memref.get_global @weights : memref<2xi8>
  %4 = memref.alloca_scope -> index { memref.alloca_scope.return %n : index }
  memref.alloca_scope {}
  return
}

// CHECK-LABEL: @access
// CHECK: %0 = memref.load %arg0[%arg1] {nontemporal = true} : memref<5xi32>
// CHECK: memref.store %0, %arg0[%arg1] {alignment = 4 : i64} : memref<5xi32>
// CHECK: memref.copy %arg0, %arg0 : memref<5xi32> to memref<5xi32>
// CHECK: memref.prefetch %arg0[%arg1], write, locality<2>, instr : memref<5xi32>
// CHECK: memref.atomic_rmw maxu %0, %arg0[%arg1] : (i32, memref<5xi32>) -> i32
// CHECK: memref.generic_atomic_rmw %arg0[%arg1] : memref<5xi32> {
// CHECK: memref.atomic_yield %arg3 : i32
// CHECK: memref.dma_start %arg0[%arg1], %arg0[%arg1], %arg1, %arg2[], %arg1, %arg1 : memref<5xi32>, memref<5xi32>, memref<i32>
// CHECK: memref.dma_wait %arg2[], %arg1 : memref<i32>
func.func @access(%m: memref<5xi32>, %i: index, %tag: memref<i32>) {
  %0 = memref.load %m[%i] {nontemporal = true} : memref<5xi32>
  memref.store %0, %m[%i] {alignment = 4} : memref<5xi32>
  memref.copy %m, %m : memref<5xi32> to memref<5xi32>
  memref.prefetch %m[%i], write, locality<2>, instr : memref<5xi32>
  %1 = memref.atomic_rmw maxu %0, %m[%i] : (i32, memref<5xi32>) -> i32
  %2 = memref.generic_atomic_rmw %m[%i] : memref<5xi32> {
  ^bb0(%old: i32):
    memref.atomic_yield %old : i32
  }
  memref.dma_start %m[%i], %m[%i], %i, %tag[], %i, %i : memref<5xi32>, memref<5xi32>, memref<i32>
  memref.dma_wait %tag[], %i : memref<i32>
  return
}

// CHECK-LABEL: @views
// CHECK: %subview = memref.subview %arg0[2, %arg1] [1, 3] [1, 2] : memref<5x6xf32> to memref<3xf32, strided<[2], offset: ?>>
// CHECK: %reinterpret_cast = memref.reinterpret_cast %arg0 to offset: [1], sizes: [%arg1], strides: [3] :
// CHECK: %transpose = memref.transpose %arg0 (d0, d1) -> (d1, d0) : memref<5x6xf32> to
// CHECK: %expand_shape = memref.expand_shape %arg0 {{\[}}[0], [1, 2]] output_shape [5, 2, 3] :
// CHECK: %collapse_shape = memref.collapse_shape %arg0 {{\[}}[0, 1]] : memref<5x6xf32> into memref<30xf32>
// CHECK: %view = memref.view %arg2[%arg1][%arg1] : memref<?xi8> to memref<?xf64>
// CHECK: %reshape = memref.reshape %arg0(%arg2) : (memref<5x6xf32>, memref<?xi8>) -> memref<*xf32>
// CHECK: %cast = memref.cast %arg0 : memref<5x6xf32> to memref<*xf32>
// CHECK: %memspacecast = memref.memory_space_cast %arg2 : memref<?xi8> to memref<?xi8, 3>
// CHECK: %assume_align = memref.assume_alignment %arg2, 8 : memref<?xi8>
// CHECK: %0:2 = memref.distinct_objects %arg0, %arg2 : memref<5x6xf32>, memref<?xi8>
// CHECK: %dim = memref.dim %cast, %arg1 : memref<*xf32>
// CHECK: memref.rank %cast : memref<*xf32>
// CHECK: %intptr = memref.extract_aligned_pointer_as_index %arg2 : memref<?xi8> -> index
// CHECK: %base_buffer, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %arg0
func.func @views(%m: memref<5x6xf32>, %i: index, %bytes: memref<?xi8>) {
  %0 = memref.subview %m[2, %i] [1, 3] [1, 2] : memref<5x6xf32> to memref<3xf32, strided<[2], offset: ?>>
  %1 = memref.reinterpret_cast %m to offset: [1], sizes: [%i], strides: [3] : memref<5x6xf32> to memref<?xf32, strided<[3], offset: 1>>
  %2 = memref.transpose %m (i, j) -> (j, i) : memref<5x6xf32> to memref<6x5xf32, affine_map<(i, j) -> (i + 6 * j)>>
  %3 = memref.expand_shape %m [[0], [1, 2]] output_shape [5, 2, 3] : memref<5x6xf32> into memref<5x2x3xf32>
  %4 = memref.collapse_shape %m [[0, 1]] : memref<5x6xf32> into memref<30xf32>
  %5 = memref.view %bytes[%i][%i] : memref<?xi8> to memref<?xf64>
  %6 = memref.reshape %m(%bytes) : (memref<5x6xf32>, memref<?xi8>) -> memref<*xf32>
  %7 = memref.cast %m : memref<5x6xf32> to memref<*xf32>
  %8 = memref.memory_space_cast %bytes : memref<?xi8> to memref<?xi8, 3>
  %9 = memref.assume_alignment %bytes, 8 : memref<?xi8>
  %10:2 = memref.distinct_objects %m, %bytes : memref<5x6xf32>, memref<?xi8>
  %11 = memref.dim %7, %i : memref<*xf32>
  %12 = memref.rank %7 : memref<*xf32>
  %13 = memref.extract_aligned_pointer_as_index %bytes : memref<?xi8> -> index
  %14:6 = memref.extract_strided_metadata %m : memref<5x6xf32> -> memref<f32>, index, index, index, index, index
  return
}
