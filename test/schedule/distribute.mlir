// RUN: pyopt %s --target=x86_64-linux-gnu --cpu=x86-64-v3 --threads=2 -schedule-select-kernels \
// RUN:   -schedule-simplify-views -schedule-plan-contractions -schedule-distribute | FileCheck %s

!m = memref<128x128xf32>
!heads = memref<?x4x128x128xf32>
!head = memref<128x128xf32, strided<[128, 1], offset: ?>>

// The batch may be of one, so the threads share its heads too.
// CHECK-LABEL: @batch_of_heads
// CHECK: scf.for
// CHECK: scf.for
// CHECK: affine.delinearize_index
// CHECK-NOT: scf.for
// CHECK: } {schedule.parallel}
// CHECK-NEXT: return
func.func @batch_of_heads(%out: !heads, %n: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %b = %c0 to %n step %c1 {
    %c4 = arith.constant 4 : index
    scf.for %h = %c0 to %c4 step %c1 {
      %head = memref.subview %out[%b, %h, 0, 0] [1, 1, 128, 128] [1, 1, 1, 1] : !heads to !head
      linalg.fill ins(%x : f32) outs(%head : !head)
    } {schedule.parallel}
  } {schedule.parallel}
  return
}

// There may be only one block, so the product is split instead.
// CHECK-LABEL: @few_blocks
// CHECK: scf.for %{{.*}} to %arg0
// CHECK: } {schedule.parallel}
// CHECK: memref.dealloc
func.func @few_blocks(%n: index) {
  %c0 = arith.constant 0 : index
  %c128 = arith.constant 128 : index
  scf.for %i = %c0 to %n step %c128 {
    %a = memref.alloc() : !m
    %c = memref.alloc() : !m
    linalg.matmul ins(%a, %a : !m, !m) outs(%c : !m)
    memref.dealloc %c : !m
  } {schedule.parallel}
  return
}

// CHECK-LABEL: @little_work
// CHECK-NOT: schedule.parallel
func.func @little_work(%out: !heads, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %h = %c0 to %c4 step %c1 {
    %head = memref.subview %out[0, %h, 0, 0] [1, 1, 128, 128] [1, 1, 1, 1] : !heads to !head
    linalg.fill ins(%x : f32) outs(%head : !head)
  } {schedule.parallel}
  return
}
