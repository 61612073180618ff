// RUN: pyopt %s -normalize-memrefs --mlir-print-local-scope | FileCheck %s
// RUN: pyopt %s -normalize-memrefs --interpret | FileCheck %s --check-prefix=VALUE

#tiles = affine_map<(d0) -> (d0 floordiv 4, d0 mod 4)>

// CHECK-LABEL: @fill(%arg0: memref<3x4xindex>) -> memref<3x4xindex>
// CHECK:         affine.store %[[I:.*]], %arg0[%[[I]] floordiv 4, %[[I]] mod 4]
func.func @fill(%m: memref<10xindex, #tiles>) -> memref<10xindex, #tiles> {
  affine.for %i = 0 to 10 {
    affine.store %i, %m[%i] : memref<10xindex, #tiles>
  }
  return %m : memref<10xindex, #tiles>
}

// CHECK-LABEL: @dynamic
// CHECK-NEXT:    %[[TILES:.*]] = affine.apply affine_map<()[s0] -> (s0 ceildiv 4)>()[%arg0]
// CHECK-NEXT:    memref.alloc(%[[TILES]]) : memref<?x4xindex>
func.func @dynamic(%n: index) -> index {
  %m = memref.alloc(%n) : memref<?xindex, #tiles>
  affine.store %n, %m[symbol(%n) - 1] : memref<?xindex, #tiles>
  %x = affine.load %m[symbol(%n) - 1] : memref<?xindex, #tiles>
  memref.dealloc %m : memref<?xindex, #tiles>
  return %x : index
}

// An op that needs the shape keeps the layout, in the caller too.
// CHECK-LABEL: @size(%arg0: memref<6xindex, affine_map
func.func @size(%m: memref<6xindex, #tiles>) -> index {
  %c0 = arith.constant 0 : index
  %n = memref.dim %m, %c0 : memref<6xindex, #tiles>
  return %n : index
}

// CHECK-LABEL: @main
// CHECK:         memref.alloc() : memref<3x4xindex>
// CHECK:         memref.alloca() : memref<6xindex, affine_map
// VALUE:      9
// VALUE-NEXT: 6
func.func @main() {
  %c9 = arith.constant 9 : index
  %m = memref.alloc() : memref<10xindex, #tiles>
  %same = call @fill(%m) : (memref<10xindex, #tiles>) -> memref<10xindex, #tiles>
  %x = memref.load %same[%c9] : memref<10xindex, #tiles>
  %y = call @dynamic(%x) : (index) -> index
  vector.print %y : index
  %other = memref.alloca() : memref<6xindex, #tiles>
  %n = call @size(%other) : (memref<6xindex, #tiles>) -> index
  vector.print %n : index
  return
}
