// RUN: pyopt %s -bufferize-program -o %t
// RUN: FileCheck %s < %t

// There is no allocation, copy or free but those that are listed below.
// RUN: grep -c memref.alloc %t | grep -x 15
// RUN: grep -c memref.copy %t | grep -x 3
// RUN: grep -c memref.dealloc %t | grep -x 4

!row = tensor<8xf32>
!grid = tensor<8x8xf32>

// CHECK: memref.global "private" constant @__constant_2xi32 : memref<2xi32> = dense<[4, 5]> {alignment = 64 : i64}
// CHECK-NOT: memref.global

// CHECK-LABEL: @constants
// CHECK: memref.get_global @__constant_2xi32
// CHECK: %[[ONES:.*]] = memref.alloc() {alignment = 64 : i64} : memref<1000000xi32>
// CHECK: linalg.fill
// CHECK: memref.load %[[ONES]]
// CHECK-NEXT: memref.dealloc %[[ONES]]
func.func @constants(%i: index) -> (i32, i32, i32) {
  %ones = arith.constant dense<1> : tensor<1000000xi32>
  %pair = arith.constant dense<[4, 5]> : tensor<2xi32>
  %again = arith.constant dense<[4, 5]> : tensor<2xi32>
  %a = tensor.extract %pair[%i] : tensor<2xi32>
  %b = tensor.extract %again[%i] : tensor<2xi32>
  %c = tensor.extract %ones[%i] : tensor<1000000xi32>
  return %a, %b, %c : i32, i32, i32
}

// The argument is copied once, and then updated where it is.
// CHECK-LABEL: @chain(%arg0: memref<8xf32>
// CHECK-NEXT: %[[OWN:.*]] = memref.alloc
// CHECK-NEXT: memref.copy %arg0, %[[OWN]]
// CHECK-NEXT: memref.store %arg1, %[[OWN]]
// CHECK-NEXT: linalg.add ins(%[[OWN]], %arg0 : {{.*}}) outs(%[[OWN]] :
// CHECK-NEXT: return %[[OWN]]
func.func @chain(%t: !row, %x: f32, %i: index) -> !row {
  %a = tensor.insert %x into %t[%i] : !row
  %b = linalg.add ins(%a, %t : !row, !row) outs(%a : !row) -> !row
  return %b : !row
}

// CHECK-LABEL: @transposed_input_is_in_the_way
// CHECK-NEXT: %[[A:.*]] = memref.alloc
// CHECK-NEXT: linalg.exp ins(%arg0 : {{.*}}) outs(%[[A]] :
// CHECK-NEXT: %[[B:.*]] = memref.alloc
// CHECK-NEXT: linalg.transpose ins(%[[A]] : {{.*}}) outs(%[[B]] :
// CHECK-NEXT: memref.dealloc %[[A]]
func.func @transposed_input_is_in_the_way(%t: !grid) -> !grid {
  %a = linalg.exp ins(%t : !grid) outs(%t : !grid) -> !grid
  %b = linalg.transpose ins(%a : !grid) outs(%a : !grid) permutation = [1, 0]
  return %b : !grid
}

// CHECK-LABEL: @neighbours_stay_together
// CHECK: %[[INPUT:.*]] = memref.alloc
// CHECK: %[[SUM:.*]] = memref.alloc
// CHECK-NEXT: linalg.fill
// CHECK-NEXT: linalg.matmul ins(%[[INPUT]], %arg0
// CHECK-NEXT: linalg.exp ins(%[[SUM]] : {{.*}}) outs(%[[SUM]] :
// CHECK-NEXT: memref.dealloc %[[INPUT]]
func.func @neighbours_stay_together(%t: !grid, %zero: f32) -> !grid {
  %empty = tensor.empty() : !grid
  %input = linalg.abs ins(%t : !grid) outs(%empty : !grid) -> !grid
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !grid) -> !grid
  %sum = linalg.matmul ins(%input, %t : !grid, !grid) outs(%zeros : !grid) -> !grid
  %result = linalg.exp ins(%sum : !grid) outs(%sum : !grid) -> !grid
  return %result : !grid
}

// CHECK-LABEL: @row_by_row
// CHECK: %[[ALL:.*]] = memref.alloc
// CHECK: scf.for %{{.*}} step %c1 {
// CHECK: %[[ROW:.*]] = memref.subview %[[ALL]]{{.*}} to memref<?xf32, strided<[1], offset: ?>>
// CHECK: linalg.exp {{.*}} outs(%[[ROW]] :
// CHECK: %[[SCRATCH:.*]] = memref.alloc(%arg1)
// CHECK: linalg.add ins(%[[ROW]], %[[SCRATCH]] : {{.*}}) outs(%[[ROW]] :
// CHECK-NEXT: memref.dealloc %[[SCRATCH]]
// CHECK-NEXT: } {tag}
// CHECK-NEXT: return %[[ALL]]
func.func @row_by_row(%t: tensor<?xf32>, %n: index) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %start = tensor.empty(%n, %n) : tensor<?x?xf32>
  %all = scf.for %i = %c0 to %n step %c1 iter_args(%so_far = %start) -> tensor<?x?xf32> {
    %empty = tensor.empty(%n) : tensor<?xf32>
    %a = linalg.exp ins(%t : tensor<?xf32>) outs(%empty : tensor<?xf32>) -> tensor<?xf32>
    %b = linalg.abs ins(%t : tensor<?xf32>) outs(%empty : tensor<?xf32>) -> tensor<?xf32>
    %c = linalg.add ins(%a, %b : tensor<?xf32>, tensor<?xf32>) outs(%a : tensor<?xf32>) -> tensor<?xf32>
    %size = tensor.dim %c, %c0 : tensor<?xf32>
    %next = tensor.insert_slice %c into %so_far[%i, 0] [1, %size] [1, 1] : tensor<?xf32> into tensor<?x?xf32>
    scf.yield %next : tensor<?x?xf32>
  } {tag}
  return %all : tensor<?x?xf32>
}

// CHECK-LABEL: func private @bump(%arg0: memref<8xf32>, %arg1: i1, %arg2: f32, %arg3: index) {
// CHECK-NEXT: scf.if %arg1 {
// CHECK-NEXT: memref.store %arg2, %arg0
func.func private @bump(%t: !row, %c: i1, %x: f32, %i: index) -> !row {
  %r = scf.if %c -> !row {
    %u = tensor.insert %x into %t[%i] : !row
    scf.yield %u : !row
  } else {
    scf.yield %t : !row
  }
  return %r : !row
}

// CHECK-LABEL: @through_calls_and_branches
// CHECK-NEXT: memref.alloc
// CHECK: ^bb1(%[[T:.*]]: memref<8xf32>):
// CHECK: call @bump(%[[T]],
// CHECK-NEXT: cf.cond_br %arg0, ^bb1(%[[T]] : memref<8xf32>), ^bb4
func.func @through_calls_and_branches(%c: i1, %x: f32, %i: index) -> !row {
  %start = tensor.splat %x : !row
  cf.br ^again(%start : !row)
^again(%t: !row):
  cf.cond_br %c, ^detour, ^update
^detour:
  cf.br ^update
^update:
  %u = func.call @bump(%t, %c, %x, %i) : (!row, i1, f32, index) -> !row
  cf.cond_br %c, ^again(%u : !row), ^done(%u : !row)
^done(%last: !row):
  return %last : !row
}

// CHECK-LABEL: @halves
// CHECK-NEXT: memref.alloc
func.func @halves(%x: f32) -> !row {
  %t = tensor.splat %x : !row
  %low = tensor.extract_slice %t[0] [4] [1] : !row to tensor<4xf32>
  %high = tensor.extract_slice %t[4] [4] [1] : !row to tensor<4xf32>
  %sum = linalg.add ins(%low, %high : tensor<4xf32>, tensor<4xf32>) outs(%low : tensor<4xf32>) -> tensor<4xf32>
  %r = tensor.insert_slice %sum into %t[0] [4] [1] : tensor<4xf32> into !row
  return %r : !row
}

// CHECK-LABEL: @tiles_in_parallel
// CHECK-NEXT: %[[ALL:.*]] = memref.alloc
// CHECK-NEXT: scf.forall (%{{.*}}) in (8) {
// CHECK-NEXT: memref.subview %[[ALL]]
func.func @tiles_in_parallel(%x: f32) -> !grid {
  %start = tensor.empty() : !grid
  %all = scf.forall (%i) in (8) shared_outs(%shared = %start) -> !grid {
    %empty = tensor.empty() : !row
    %row = linalg.fill ins(%x : f32) outs(%empty : !row) -> !row
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %row into %shared[%i, 0] [1, 8] [1, 1] : !row into !grid
    }
  }
  return %all : !grid
}

// CHECK-LABEL: @results_are_distinct
// CHECK: %[[NEW:.*]] = memref.alloc
// CHECK: %[[FIRST:.*]] = memref.alloc
// CHECK: memref.copy %arg0, %[[FIRST]]
// CHECK: %[[THIRD:.*]] = memref.alloc
// CHECK: memref.copy %[[NEW]], %[[THIRD]]
// CHECK: return %[[FIRST]], %[[NEW]], %[[THIRD]]
func.func @results_are_distinct(%t: !row {bufferization.writable = true}, %x: f32) -> (!row, !row, !row) {
  %new = tensor.splat %x : !row
  return %t, %new, %new : !row, !row, !row
}

// CHECK-LABEL: @own_buffers_are_left_alone
// CHECK-NEXT: memref.alloc() : memref<8xf32>
func.func @own_buffers_are_left_alone(%i: index) -> f32 {
  %m = memref.alloc() : memref<8xf32>
  %t = bufferization.to_tensor %m restrict : memref<8xf32> to !row
  %x = tensor.extract %t[%i] : !row
  return %x : f32
}
