// RUN: pyopt %s -schedule-select-kernels | FileCheck %s
// RUN: pyopt %s -schedule-select-kernels -schedule-select-kernels | FileCheck %s --check-prefix=TWICE
// RUN: pyopt %s -schedule-tensors -bufferize-program -schedule-select-kernels | FileCheck %s --check-prefix=TENSORS

!line = memref<64xf32>
!square = memref<16x16xf32>

// The kernel runs if the two are apart, or the same.
// CHECK-LABEL: @arguments
// CHECK-COUNT-2: arith.cmpi ule
// CHECK: arith.cmpi eq
// CHECK: scf.if
// CHECK-NEXT: linalg.generic {{.*}}schedule.kernel
// CHECK: } else {
// CHECK-NOT: schedule.kernel
// CHECK: return
// TWICE-LABEL: @arguments
// TWICE: scf.if
// TWICE-NEXT: linalg.generic {{.*}}schedule.kernel
func.func @arguments(%a: !line, %b: !line) {
  linalg.abs ins(%a : !line) outs(%b : !line)
  return
}

// A product may not run in place, and absorbs nothing that it is not known to be apart from.
// CHECK-LABEL: @product
// CHECK-NOT: schedule.prologue
// CHECK-NOT: arith.cmpi eq
// CHECK: scf.if
func.func @product(%a: !square, %c: !square, %zero: f32) {
  linalg.fill ins(%zero : f32) outs(%c : !square)
  linalg.matmul ins(%a, %a : !square, !square) outs(%c : !square)
  return
}

// CHECK-LABEL: @surely_in_place
// CHECK-NEXT: linalg.transpose
func.func @surely_in_place(%a: !square) {
  linalg.transpose ins(%a : !square) outs(%a : !square) permutation = [1, 0]
  return
}

// CHECK-LABEL: @known_apart
// CHECK-NOT: scf.if
// CHECK-COUNT-3: schedule.kernel
// CHECK-NOT: scf.if
// CHECK: return
func.func @known_apart(%a: !line, %b: !line, %which: i1) {
  %first = memref.alloc() : !line
  %second = memref.alloca() : !line
  %either = arith.select %which, %first, %second : !line
  linalg.abs ins(%a : !line) outs(%either : !line)
  linalg.abs ins(%a : !line) outs(%a : !line)
  %x, %y = memref.distinct_objects %a, %b : !line, !line
  linalg.abs ins(%x : !line) outs(%y : !line)
  return
}

// The rows of an argument may overlap one another. Those of a slice of a row-major memref cannot.
// CHECK-LABEL: @rows
// CHECK-NEXT: memref.subview
// CHECK-NEXT: linalg.generic {{.*}}schedule.kernel
// CHECK: scf.if
// CHECK-NEXT: linalg.generic {{.*}}schedule.kernel
func.func @rows(%whole: memref<?x?xf32>, %a: memref<8x8xf32, strided<[?, 1]>>, %x: f32) {
  %slice = memref.subview %whole[0, 0] [8, 8] [1, 1] : memref<?x?xf32> to memref<8x8xf32, strided<[?, 1]>>
  linalg.fill ins(%x : f32) outs(%slice : memref<8x8xf32, strided<[?, 1]>>)
  linalg.fill ins(%x : f32) outs(%a : memref<8x8xf32, strided<[?, 1]>>)
  return
}

// It writes to the buffer of an argument, which bufferization keeps apart from the other.
// TENSORS-LABEL: @on_tensors
// TENSORS-NEXT: linalg.generic {{.*}} attrs = {schedule.kernel}
func.func private @on_tensors(%a: tensor<16x16xf32>, %c: tensor<16x16xf32>) -> tensor<16x16xf32> {
  %r = linalg.matmul ins(%a, %a : tensor<16x16xf32>, tensor<16x16xf32>) outs(%c : tensor<16x16xf32>) -> tensor<16x16xf32>
  return %r : tensor<16x16xf32>
}
