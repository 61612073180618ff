// RUN: pyopt %s -O0 --run | FileCheck %s --match-full-lines

// The same, by the single conversions, in an order that needs casts between them all.
// RUN: pyopt %s -convert-func-to-llvm -finalize-memref-to-llvm -convert-arith-to-llvm -convert-scf-to-cf \
// RUN:   -convert-cf-to-llvm -reconcile-unrealized-casts -O0 --run | FileCheck %s --match-full-lines

memref.global "private" constant @grid : memref<3x4xi32> = dense<[[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]]>
memref.global "private" @shape : memref<3xi32> = dense<[2, 3, 2]>
memref.global "private" @counter : memref<f32> = dense<1.5>

!any = memref<?x?xi32, strided<[?, ?], offset: ?>>

func.func @show(%m: !any) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %m, %c0 : !any
  %columns = memref.dim %m, %c1 : !any
  scf.for %i = %c0 to %rows step %c1 {
    scf.for %j = %c0 to %columns step %c1 {
      %x = memref.load %m[%i, %j] : !any
      vector.print %x : i32 punctuation <comma>
    }
  }
  vector.print punctuation <newline>
  return
}

func.func @views(%grid: memref<3x4xi32>, %one: index) {
  // CHECK: 5, 7, 9, 11,
  %odd = memref.subview %grid[%one, 1] [2, 2] [1, 2] : memref<3x4xi32> to memref<2x2xi32, strided<[4, 2], offset: ?>>
  %0 = memref.cast %odd : memref<2x2xi32, strided<[4, 2], offset: ?>> to !any
  call @show(%0) : (!any) -> ()

  // CHECK-NEXT: 5, 9, 7, 11,
  %turned = memref.transpose %0 (i, j) -> (j, i) : !any to !any
  %copy = memref.alloc() {alignment = 256} : memref<2x2xi32>
  memref.copy %turned, %copy : !any to memref<2x2xi32>
  %1 = memref.cast %copy : memref<2x2xi32> to !any
  call @show(%1) : (!any) -> ()

  // CHECK-NEXT: 0
  %address = memref.extract_aligned_pointer_as_index %copy : memref<2x2xi32> -> index
  %c256 = arith.constant 256 : index
  %misalignment = arith.remui %address, %c256 : index
  vector.print %misalignment : index
  memref.dealloc %copy : memref<2x2xi32>

  // A column whose width turns out to be 1 has the stride of the rows.
  // CHECK-NEXT: 2, 6, 10,
  %column = memref.subview %grid[0, 2] [3, %one] [1, %one] : memref<3x4xi32> to memref<3x?xi32, strided<[4, ?], offset: 2>>
  %flat = memref.collapse_shape %column [[0, 1]] : memref<3x?xi32, strided<[4, ?], offset: 2>> into memref<?xi32, strided<[?], offset: 2>>
  %three = arith.constant 3 : index
  %row = memref.expand_shape %flat [[0, 1]] output_shape [1, %three] : memref<?xi32, strided<[?], offset: 2>> into memref<1x?xi32, strided<[?, ?], offset: 2>>
  %2 = memref.cast %row : memref<1x?xi32, strided<[?, ?], offset: 2>> to !any
  call @show(%2) : (!any) -> ()

  // CHECK-NEXT: 1, 4, 2, 5,
  %other = memref.reinterpret_cast %grid to offset: [%one], sizes: [2, 2], strides: [1, 3] : memref<3x4xi32> to memref<2x2xi32, strided<[1, 3], offset: ?>>
  %3 = memref.cast %other : memref<2x2xi32, strided<[1, 3], offset: ?>> to !any
  call @show(%3) : (!any) -> ()
  return
}

func.func @reshaped(%grid: memref<3x4xi32>) -> memref<*xi32> {
  %shape = memref.get_global @shape : memref<3xi32>
  %any_rank = memref.cast %shape : memref<3xi32> to memref<?xi32>
  %0 = memref.reshape %grid(%any_rank) : (memref<3x4xi32>, memref<?xi32>) -> memref<*xi32>
  return %0 : memref<*xi32>
}

func.func @unranked(%grid: memref<3x4xi32>, %one: index) {
  %0 = call @reshaped(%grid) : (memref<3x4xi32>) -> memref<*xi32>
  // CHECK-NEXT: 3
  // CHECK-NEXT: 3
  %rank = memref.rank %0 : memref<*xi32>
  vector.print %rank : index
  %size = memref.dim %0, %one : memref<*xi32>
  vector.print %size : index
  // CHECK-NEXT: 9
  %copy = memref.alloca() : memref<2x3x2xi32>
  memref.copy %0, %copy : memref<*xi32> to memref<2x3x2xi32>
  %x = memref.load %copy[%one, %one, %one] : memref<2x3x2xi32>
  vector.print %x : i32
  return
}

func.func @growth_and_transfer(%grid: memref<3x4xi32>, %one: index) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %small = memref.alloc() : memref<4xi32>
  %tag = memref.alloca() : memref<1xi32>
  memref.dma_start %grid[%one, %one], %small[%c0], %c4, %tag[%c0], %c4, %c2 : memref<3x4xi32>, memref<4xi32>, memref<1xi32>
  memref.dma_wait %tag[%c0], %c4 : memref<1xi32>
  %large = memref.realloc %small : memref<4xi32> to memref<4000xi32>
  // CHECK-NEXT: 5, 6, 9, 10,
  %front = memref.reinterpret_cast %large to offset: [0], sizes: [2, 2], strides: [2, 1] : memref<4000xi32> to memref<2x2xi32>
  %0 = memref.cast %front : memref<2x2xi32> to !any
  call @show(%0) : (!any) -> ()
  memref.dealloc %large : memref<4000xi32>

  // CHECK-NEXT: 1
  %bytes = memref.alloca() {alignment = 4} : memref<8xi8>
  %word = memref.view %bytes[%c4][] : memref<8xi8> to memref<i32>
  %value = arith.constant 0x01010101 : i32
  memref.store %value, %word[] : memref<i32>
  %byte = memref.load %bytes[%c4] : memref<8xi8>
  vector.print %byte : i8
  return
}

func.func @atomics() {
  %counter = memref.get_global @counter : memref<f32>
  %two = arith.constant 2.0 : f32
  // CHECK-NEXT: 1.5
  %0 = memref.atomic_rmw addf %two, %counter[] : (f32, memref<f32>) -> f32
  vector.print %0 : f32
  %1 = memref.atomic_rmw mulf %two, %counter[] : (f32, memref<f32>) -> f32
  %2 = memref.generic_atomic_rmw %counter[] : memref<f32> {
  ^bb0(%old: f32):
    %square = arith.mulf %old, %old : f32
    memref.atomic_yield %square : f32
  }
  // CHECK-NEXT: 49
  %3 = memref.load %counter[] : memref<f32>
  vector.print %3 : f32
  return
}

func.func @main() {
  %grid = memref.get_global @grid : memref<3x4xi32>
  %one = arith.constant 1 : index
  call @views(%grid, %one) : (memref<3x4xi32>, index) -> ()
  call @unranked(%grid, %one) : (memref<3x4xi32>, index) -> ()
  call @growth_and_transfer(%grid, %one) : (memref<3x4xi32>, index) -> ()
  call @atomics() : () -> ()
  return
}
