// RUN: pyopt %s -schedule-buffers --target=x86_64-linux-gnu --cpu=x86-64-v3 | FileCheck %s --check-prefixes=CHECK,YMM
// RUN: pyopt %s -schedule-buffers --target=x86_64-linux-gnu --cpu=x86-64-v4 | FileCheck %s --check-prefixes=CHECK,ZMM
// RUN: pyopt %s -schedule-buffers --target=aarch64-linux-gnu | FileCheck %s --check-prefixes=CHECK,NEON
// RUN: pyopt %s --emit=asm --target=x86_64-linux-gnu --cpu=x86-64-v4 | FileCheck %s --check-prefix=ASM
// RUN: pyopt %s -convert-to-llvm --threads=4 | FileCheck %s --check-prefix=THREADS

!big = memref<768x768xf32>
!small = memref<16x64xf32>
!line = memref<64xf32>

// The panels are allocated once, and the fill and the epilogue make no pass of their own.
// CHECK-LABEL: @large
// CHECK: memref.alloc() : memref<768x768xf32>
// CHECK: memref.alloc() {alignment = 64 : i64}
// CHECK: scf.for
// CHECK-NOT: linalg
// YMM: vector.fma {{.*}} : vector<8xf32>
// ZMM: vector.fma {{.*}} : vector<16xf32>
// NEON: vector.fma {{.*}} : vector<4xf32>
// CHECK: math.absf
// CHECK: memref.dealloc
// CHECK-NEXT: return
// ASM: vfmadd{{.*}}%zmm
// THREADS: llvm.call @pyopt_parallel_for
func.func @large(%a: !big, %b: !big) -> !big {
  %zero = arith.constant 0.0 : f32
  %c = memref.alloc() : !big
  linalg.fill ins(%zero : f32) outs(%c : !big)
  linalg.matmul ins(%a, %b : !big, !big) outs(%c : !big)
  linalg.abs ins(%c : !big) outs(%c : !big)
  return %c : !big
}

// CHECK-LABEL: @small_is_not_packed
// CHECK-NOT: memref.alloc
// CHECK: vector.fma
func.func @small_is_not_packed(%a: memref<16x16xf32>, %b: !small, %c: !small) {
  linalg.matmul ins(%a, %b : memref<16x16xf32>, !small) outs(%c : !small)
  return
}

// The two loops are one, since the rows lie end to end.
// CHECK-LABEL: @elementwise
// CHECK: scf.for
// CHECK-NOT: scf.for
// CHECK: vector.store
func.func @elementwise(%a: !small, %b: !small) {
  linalg.add ins(%a, %b : !small, !small) outs(%b : !small)
  return
}

// CHECK-LABEL: @tail
// CHECK: vector.store
// CHECK: vector.maskedstore
func.func @tail(%a: memref<?xf32>, %b: memref<?xf32>) {
  linalg.abs ins(%a : memref<?xf32>) outs(%b : memref<?xf32>)
  return
}

// Each element depends on the one written just before.
// CHECK-LABEL: @overlap_stays
// CHECK: } else {
// CHECK-NEXT: linalg.generic
func.func @overlap_stays(%a: memref<65xf32>) {
  %from = memref.subview %a[0] [64] [1] : memref<65xf32> to memref<64xf32, strided<[1]>>
  %to = memref.subview %a[1] [64] [1] : memref<65xf32> to memref<64xf32, strided<[1], offset: 1>>
  linalg.copy ins(%from : memref<64xf32, strided<[1]>>) outs(%to : memref<64xf32, strided<[1], offset: 1>>)
  return
}

// A lane beyond the end would divide by zero.
// CHECK-LABEL: @division_stays
// CHECK: linalg.div
func.func @division_stays(%a: memref<?xi32>, %b: memref<?xi32>) {
  linalg.div ins(%a, %b : memref<?xi32>, memref<?xi32>) outs(%b : memref<?xi32>)
  return
}

// Subtracting is not a reduction that may be reordered.
// CHECK-LABEL: @order_stays
// CHECK-NOT: vector.reduction
// CHECK: arith.subf {{.*}} : f32
func.func @order_stays(%a: !line, %total: memref<f32>) {
  linalg.reduce ins(%a : !line) outs(%total : memref<f32>) dimensions = [0] (%x: f32, %so_far: f32) {
    %next = arith.subf %x, %so_far : f32
    linalg.yield %next : f32
  }
  return
}
