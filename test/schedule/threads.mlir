// RUN: pyopt %s -convert-to-llvm --threads=2 --target=x86_64-linux-gnu --cpu=x86-64-v3 | FileCheck %s
// RUN: pyopt %s -schedule-enclose-kernels=least=1 --threads=2 | FileCheck %s --check-prefix=ENCLOSED

!big = tensor<1024x1024xf32>

// CHECK: llvm.intr.prefetch
// CHECK-LABEL: llvm.func @prefetching_product
// CHECK: llvm.call @pyopt_parallel_for
func.func @prefetching_product(%a: !big, %b: !big) -> !big {
  %r = linalg.matmul ins(%a, %b : !big, !big) outs(%a : !big) -> !big
  return %r : !big
}

// A kernel that became a call would hide its effects from the loop.
// CHECK-LABEL: llvm.func @own_loop
// CHECK: llvm.call @pyopt_parallel_for
// ENCLOSED-LABEL: @own_loop
// ENCLOSED-NOT: scf.execute_region
func.func @own_loop(%m: memref<8x64xf32>, %x: f32) {
  scf.forall (%i) in (8) {
    %row = memref.subview %m[%i, 0] [1, 64] [1, 1] : memref<8x64xf32> to memref<64xf32, strided<[1], offset: ?>>
    memref.prefetch %m[%i, %i], write, locality<3>, data : memref<8x64xf32>
    linalg.fill ins(%x : f32) outs(%row : memref<64xf32, strided<[1], offset: ?>>)
  }
  return
}
