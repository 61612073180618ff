// RUN: pyopt %s -optimize-allocation-liveness | FileCheck %s

func.func private @work()
func.func private @use(memref<i8>)
func.func private @view_of(memref<i8>) -> memref<i8>

// CHECK-LABEL: @after_the_last_use_of_an_alias(
// CHECK: call @use
// CHECK-NEXT: }
// CHECK-NEXT: memref.dealloc %alloc
// CHECK-NEXT: call @work
func.func @after_the_last_use_of_an_alias(%c: i1, %given: memref<i8>) {
  %m = memref.alloc() : memref<i8>
  %either = arith.select %c, %m, %given : memref<i8>
  scf.if %c {
    func.call @use(%either) : (memref<i8>) -> ()
  }
  call @work() : () -> ()
  memref.dealloc %m : memref<i8>
  return
}

// CHECK-LABEL: @used_out_of_sight(
// CHECK: call @work
// CHECK-NEXT: memref.dealloc
// CHECK-NEXT: memref.dealloc
// CHECK-NEXT: memref.dealloc
func.func @used_out_of_sight(%shelf: memref<memref<i8>>) {
  %stored = memref.alloc() : memref<i8>
  memref.store %stored, %shelf[] : memref<memref<i8>>
  %lent = memref.alloc() : memref<i8>
  %back = call @view_of(%lent) : (memref<i8>) -> memref<i8>
  %known = memref.alloc() : memref<i8>
  %address = memref.extract_aligned_pointer_as_index %known : memref<i8> -> index
  call @work() : () -> ()
  memref.dealloc %stored : memref<i8>
  memref.dealloc %lent : memref<i8>
  memref.dealloc %known : memref<i8>
  return
}

// CHECK-LABEL: @read_by_a_dma(
// CHECK: memref.dma_wait
// CHECK-NEXT: memref.dealloc
func.func @read_by_a_dma(%to: memref<4xi8, 1>, %tag: memref<i32>, %i: index) {
  %m = memref.alloc() : memref<4xi8>
  memref.dma_start %m[%i], %to[%i], %i, %tag[] : memref<4xi8>, memref<4xi8, 1>, memref<i32>
  memref.dma_wait %tag[], %i : memref<i32>
  memref.dealloc %m : memref<4xi8>
  return
}
