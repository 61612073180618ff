// RUN: pyopt %s --no-older-syntax -mlir-print-op-generic | pyopt --no-older-syntax | FileCheck %s
// RUN: pyopt %s -canonicalize | FileCheck %s --check-prefix=FOLD
// RUN: pyopt %s -linalg-generalize | FileCheck %s --check-prefix=GENERIC
// RUN: pyopt %s -convert-linalg-to-loops | FileCheck %s --check-prefix=LOOPS
// RUN: pyopt %s -linalg-lower-views | FileCheck %s --check-prefix=LOWER

// CHECK-LABEL: func.func @every_op
// CHECK: %0 = linalg.buffer_alloc %arg0 {alignment = 16 : i64} : !linalg.buffer<?xf32>
// CHECK: %1 = linalg.buffer_alloc : !linalg.buffer<17xvector<4xf32>>
// CHECK: %2 = linalg.buffer_size %0 : !linalg.buffer<?xf32>
// CHECK: %3 = linalg.range %arg0:%2:%arg1 : !linalg.range
// CHECK: %4 = linalg.view %0[%3, %3] : !linalg.buffer<?xf32> -> !linalg.view<?x?xf32>
// CHECK: %5 = linalg.slice %4[%arg0, %3] : !linalg.view<?x?xf32>, index, !linalg.range, !linalg.view<?xf32>
// CHECK: %6 = linalg.dim %5, 0 : !linalg.view<?xf32>
// CHECK: linalg.for %arg2 = %arg0 to %6 step %arg1 {
// CHECK-NEXT: %7 = linalg.load %5[%arg2] : !linalg.view<?xf32>
// CHECK-NEXT: linalg.store %7, %4[%arg2, %arg2] : !linalg.view<?x?xf32>
// CHECK-NEXT: }
// CHECK: linalg.buffer_dealloc %0 : !linalg.buffer<?xf32>

// LOWER-LABEL: func.func @every_op
// LOWER: memref.alloc(%arg0) {alignment = 16 : i64} : memref<?xf32>
// LOWER: memref.alloc() : memref<17xvector<4xf32>>
// LOWER: memref.reinterpret_cast {{.*}} to memref<?x?xf32, strided<[?, ?], offset: ?>>
// LOWER: memref.subview {{.*}} to memref<?xf32, strided<[?], offset: ?>>
// LOWER: scf.for
// LOWER-NEXT: memref.load
// LOWER-NEXT: memref.store
// LOWER: memref.dealloc
func.func @every_op(%n: index, %step: index) {
  %buffer = linalg.buffer_alloc %n {alignment = 16} : !linalg.buffer<f32>
  %fixed = linalg.buffer_alloc : !linalg.buffer<17xvector<4xf32>>
  %size = linalg.buffer_size %buffer : !linalg.buffer<?xf32>
  %range = linalg.range %n:%size:%step : !linalg.range
  %view = linalg.view %buffer[%range, %range] : !linalg.view<?x?xf32>
  %row = linalg.slice %view[%n, %range] : !linalg.view<?x?xf32>, index, !linalg.range, !linalg.view<?xf32>
  %length = linalg.dim %row, 0 : !linalg.view<?xf32>
  linalg.for %i = %n to %length step %step {
    %x = linalg.load %row[%i] : !linalg.view<?xf32>
    linalg.store %x, %view[%i, %i] : !linalg.view<?x?xf32>
  }
  linalg.buffer_dealloc %buffer : !linalg.buffer<f32>
  return
}

// GENERIC-LABEL: func.func @structured
// GENERIC: linalg.generic {{.*}}["parallel", "reduction"]} ins(%arg0, %arg1 : !linalg.view<?x?xf32>, !linalg.view<?xf32>)
// LOOPS-LABEL: func.func @structured
// LOOPS: linalg.dim %arg0, 1
// LOOPS: scf.for
// LOOPS: scf.for
// LOOPS: linalg.load %arg0
// LOOPS: linalg.store
func.func @structured(%a: !linalg.view<?x?xf32>, %x: !linalg.view<?xf32>, %y: !linalg.view<?xf32>) {
  linalg.matvec ins(%a, %x : !linalg.view<?x?xf32>, !linalg.view<?xf32>) outs(%y : !linalg.view<?xf32>)
  return
}

// FOLD-LABEL: func.func @folds
// FOLD: linalg.slice %arg0[%arg2] : memref<8xf32>, !linalg.range, memref<?xf32>
// FOLD: %[[RANKED:.*]] = memref.cast %arg1
// FOLD: linalg.slice %[[RANKED]]
// FOLD: %[[UNKNOWN:.*]] = linalg.buffer_size %arg4
// FOLD: return {{.*}}, %c17, %[[UNKNOWN]] :

// A slice that calls itself row-major gets a true layout, and so does the function's result.
// LOWER-LABEL: func.func @folds
// LOWER-SAME: %arg2: vector<3xindex>
// LOWER-SAME: -> (memref<?xf32, strided<[?], offset: ?>>, memref<?xf32, strided<[?], offset: ?>>, index, index)
func.func @folds(%m: memref<8xf32>, %u: memref<*xf32>, %r: !linalg.range, %fixed: !linalg.buffer<17xf32>,
    %any: !linalg.buffer<f32>) -> (memref<?xf32>, memref<?xf32>, index, index) {
  %0 = memref.cast %m : memref<8xf32> to memref<?xf32>
  %1 = linalg.slice %0[%r] : memref<?xf32>, !linalg.range, memref<?xf32>
  %2 = memref.cast %u : memref<*xf32> to memref<?xf32>
  %3 = linalg.slice %2[%r] : memref<?xf32>, !linalg.range, memref<?xf32>
  %4 = linalg.buffer_size %fixed : !linalg.buffer<17xf32>
  %5 = linalg.buffer_size %any : !linalg.buffer<f32>
  return %1, %3, %4, %5 : memref<?xf32>, memref<?xf32>, index, index
}
