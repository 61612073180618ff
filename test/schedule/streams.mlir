// RUN: pyopt %s -schedule-buffers --target=x86_64 --cpu=x86-64-v4 -mlir-print-ir-after=schedule-plan-contractions -o %t 2>&1 | FileCheck %s --check-prefix=PLAN
// RUN: FileCheck %s < %t
// RUN: pyopt %t --emit=llvm --target=x86_64 --cpu=x86-64-v4 | FileCheck %s --check-prefix=LLVM

// LLVM: llvm.loop.unroll.disable

!a = memref<12x256xf32>
!b = memref<256x128xf32>
!c = memref<12x128xf32>
#all = affine_map<(m, n) -> (m, n)>
memref.global "private" constant @weights : !b = dense<0.5>
memref.global "private" constant @bias : memref<128xf32> = dense<2.0>

// A block is one panel, and the next is fetched meanwhile. The sums start from the bias.
// The function is computed once for the block, not once for each register.
// PLAN-LABEL: @layer
// PLAN: schedule.prologue
// PLAN: streams = true, vectors = 4 : i64, width = 64 : i64
// CHECK-LABEL: @layer
// CHECK-NOT: vector.store
// CHECK: memref.prefetch {{.*}} locality<2>
// CHECK: math.tanh
// CHECK-NOT: math.tanh
// CHECK: return
func.func @layer(%a: !a) -> !c {
  %b = memref.get_global @weights : !b
  %bias = memref.get_global @bias : memref<128xf32>
  %c = memref.alloc() : !c
  linalg.broadcast ins(%bias : memref<128xf32>) outs(%c : !c) dimensions = [0]
  linalg.matmul ins(%a, %b : !a, !b) outs(%c : !c)
  linalg.generic {indexing_maps = [#all], iterator_types = ["parallel", "parallel"]} outs(%c : !c) {
  ^bb0(%x: f32):
    %y = math.tanh %x : f32
    linalg.yield %y : f32
  }
  return %c : !c
}

// Packing constants costs nothing, so it pays even for one row.
// PLAN-LABEL: @one_row
// PLAN: rows = 1 : i64, streams = true
func.func @one_row(%a: memref<256xf32>) -> memref<128xf32> {
  %b = memref.get_global @weights : !b
  %c = memref.alloc() : memref<128xf32>
  linalg.vecmat ins(%a, %b : memref<256xf32>, !b) outs(%c : memref<128xf32>)
  return %c : memref<128xf32>
}

// PLAN-LABEL: @arguments
// PLAN-NOT: {{streams|schedule.prologue}}
func.func @arguments(%a: !a, %b: !b, %turned: memref<128x12xf32>) -> !c {
  %c = memref.alloc() : !c
  linalg.transpose ins(%turned : memref<128x12xf32>) outs(%c : !c) permutation = [1, 0]
  linalg.matmul ins(%a, %b : !a, !b) outs(%c : !c)
  return %c : !c
}
