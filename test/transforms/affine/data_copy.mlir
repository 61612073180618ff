// RUN: pyopt %s -affine-data-copy-generate=skip-non-unit-stride-loops --check-passes --mlir-print-local-scope | FileCheck %s
// RUN: pyopt %s '-affine-data-copy-generate=generate-dma skip-non-unit-stride-loops tag-mem-space=3' --check-passes | FileCheck %s --check-prefix=DMA
// RUN: pyopt %s '-affine-data-copy-generate=generate-dma skip-non-unit-stride-loops' -affine-pipeline-data-transfer --check-passes | FileCheck %s --check-prefix=PIPE
// RUN: pyopt %s -affine-data-copy-generate=fast-mem-capacity=1 | FileCheck %s --check-prefix=SMALL
// RUN: pyopt %s -affine-data-copy-generate=slow-mem-space=5 | FileCheck %s --check-prefix=OTHER

// OTHER-NOT: memref.alloc

// What is only written, and all of it, is not copied in.
// CHECK-LABEL: @tiles
// CHECK-NEXT:    affine.for %[[J:.*]] = 0 to 12 step 4
// CHECK-NEXT:      %[[IN:.*]] = memref.alloc() : memref<2x4xi32, 1>
// CHECK:           affine.store %{{.*}}, %[[IN]][%{{.*}}, %{{.*}} - %[[J]]]
// CHECK:           %[[OUT:.*]] = memref.alloc() : memref<2x4xi32, 1>
// CHECK-NEXT:      affine.for
// CHECK-NEXT:        affine.for
// CHECK-NEXT:          affine.load %[[IN]]
// CHECK:           affine.load %[[OUT]]
// CHECK:           memref.dealloc %[[OUT]]
// CHECK-NEXT:      memref.dealloc %[[IN]]
// DMA-LABEL: @tiles
// DMA:         affine.dma_start %arg0[0, %{{.*}}], {{.*}}, %c8{{.*}}, %c12{{.*}}, %c4{{.*}} : memref<2x12xi32>, memref<2x4xi32, 1>, memref<1xi32, 3>
// PIPE-LABEL: @tiles
// PIPE:         memref.alloc() : memref<2x2x4xi32, 1>
// PIPE:         affine.dma_start %arg0
// PIPE-NEXT:    affine.for %{{.*}} = 4 to 12 step 4
// PIPE-NEXT:      affine.dma_start %arg0
// PIPE:           affine.dma_wait
// PIPE:         memref.dealloc %{{.*}} : memref<2x2x4xi32, 1>
func.func @tiles(%a: memref<2x12xi32>, %b: memref<2x12xi32>) {
  affine.for %jj = 0 to 12 step 4 {
    affine.for %i = 0 to 2 {
      affine.for %j = affine_map<(d0) -> (d0)>(%jj) to affine_map<(d0) -> (d0 + 4)>(%jj) {
        %x = affine.load %a[%i, %j] : memref<2x12xi32>
        affine.store %x, %b[%i, %j] : memref<2x12xi32>
      }
    }
  }
  return
}

// The next trip's transfer would read what this one has yet to write.
// PIPE-LABEL: @running
// PIPE:         affine.for %{{.*}} = 0 to 8 step 2
func.func @running(%m: memref<9xi32>) {
  affine.for %ii = 0 to 8 step 2 {
    affine.for %i = affine_map<(d0) -> (d0)>(%ii) to affine_map<(d0) -> (d0 + 2)>(%ii) {
      %x = affine.load %m[%i] : memref<9xi32>
      affine.store %x, %m[%i + 1] : memref<9xi32>
    }
  }
  return
}

// The elements between those that are written must survive the copy back.
// CHECK-LABEL: @gaps
// CHECK-NEXT:    memref.alloc() : memref<7xi32, 1>
// CHECK-NEXT:    affine.for
// CHECK-NEXT:      affine.load %arg0
func.func @gaps(%m: memref<8xi32>, %x: i32) {
  affine.for %i = 0 to 4 {
    affine.store %x, %m[%i * 2] : memref<8xi32>
  }
  return
}

// One transfer of the last tile would run past the end.
// DMA-LABEL: @partial_tile
// DMA-NOT:     dma_start
// DMA:         memref.alloc() : memref<4xi32, 1>
// DMA-NOT:     dma_start
// DMA:         return
func.func @partial_tile(%m: memref<10xi32>) {
  affine.for %ii = 0 to 10 step 4 {
    affine.for %i = affine_map<(d0) -> (d0)>(%ii) to min affine_map<(d0) -> (d0 + 4, 10)>(%ii) {
      %x = affine.load %m[%i] : memref<10xi32>
      vector.print %x : i32
    }
  }
  return
}

// CHECK-LABEL: @seen_by_another_op
// CHECK-NOT:     memref.alloc
// CHECK:         return
func.func @seen_by_another_op(%m: memref<4xi32>, %x: i32) {
  affine.for %i = 0 to 4 {
    affine.store %x, %m[%i] : memref<4xi32>
    %y = memref.load %m[%i] : memref<4xi32>
    vector.print %y : i32
  }
  return
}

// SMALL-LABEL: @large
// SMALL-NEXT:    affine.for
// SMALL-NEXT:      memref.alloc() : memref<1x64xi32, 1>
func.func @large(%m: memref<64x64xi32>, %x: i32) {
  affine.for %i = 0 to 64 {
    affine.for %j = 0 to 64 {
      affine.store %x, %m[%i, %j] : memref<64x64xi32>
    }
  }
  return
}
