// RUN: pyopt %s -affine-loop-tile=tile-size=4 --explain-loops 2>&1 >/dev/null | FileCheck %s --check-prefix=TILE
// RUN: pyopt %s -affine-parallelize --explain-loops 2>&1 >/dev/null | FileCheck %s --check-prefix=PARALLEL
// RUN: pyopt %s -affine-loop-unroll-jam --explain-loops 2>&1 >/dev/null | FileCheck %s --check-prefix=JAM
// RUN: pyopt %s -affine-loop-fusion --explain-loops 2>&1 >/dev/null | FileCheck %s --check-prefix=FUSE
// RUN: pyopt %s -affine-loop-tile -affine-parallelize 2>&1 | FileCheck %s --check-prefix=QUIET
// RUN: pyopt %s -cse --explain-loops 2>&1 | FileCheck %s --check-prefix=UNUSED

// QUIET-NOT: remark
// QUIET: module
// UNUSED: warning: '--explain-loops' has no effect

// TILE: explain.mlir:19:3: remark: -affine-loop-tile leaves this loop alone: a read depends on a write at distance (1, -1), which tiling would reverse
// TILE: explain.mlir:22:7: note: the write that comes first
// TILE: explain.mlir:21:12: note: the read that must come later
// JAM: explain.mlir:19:3: remark: {{.*}} at distance (1, -1), which jamming would reverse
// PARALLEL: explain.mlir:19:3: remark: {{.*}} at distance (1, -1), so its trips are not independent
// PARALLEL-NOT: explain.mlir:20:5: remark
func.func @diagonal(%m: memref<9x9xf32>) {
  affine.for %i = 1 to 9 {
    affine.for %j = 0 to 8 {
      %x = affine.load %m[%i - 1, %j + 1] : memref<9x9xf32>
      affine.store %x, %m[%i, %j] : memref<9x9xf32>
    }
  }
  return
}

// PARALLEL: remark: {{.*}} a write may depend on a read at distance (1..7)
// PARALLEL: note: their memrefs may overlap
memref.global @g : memref<8xf32>
func.func @argument_and_global(%m: memref<8xf32>) {
  %g = memref.get_global @g : memref<8xf32>
  affine.for %i = 0 to 8 {
    %x = affine.load %m[%i] : memref<8xf32>
    affine.store %x, %g[%i] : memref<8xf32>
  }
  return
}

// FUSE: remark: -affine-loop-fusion does not fuse another nest into this loop: a write depends on a read at distance (-1), which fusing would reverse
// FUSE: note: the read that comes first
// FUSE: note: the write that must come later
// FUSE: note: the other nest
func.func @shift(%m: memref<5xi32>, %tmp: memref<5xi32>) {
  affine.for %i = 1 to 5 {
    %x = affine.load %m[%i - 1] : memref<5xi32>
    affine.store %x, %tmp[%i] : memref<5xi32>
  }
  affine.for %i = 1 to 5 {
    %x = affine.load %tmp[%i] : memref<5xi32>
    affine.store %x, %m[%i] : memref<5xi32>
  }
  return
}
