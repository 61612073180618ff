// RUN: pyopt %s -O0 --run | FileCheck %s
// RUN: pyopt %s -O3 --run | FileCheck %s
// RUN: pyopt %s -lower-affine -lower-memref-layouts | FileCheck %s --check-prefix=IR

#tiled = affine_map<(i, j) -> (i floordiv 2, j floordiv 4, i mod 2, j mod 4)>
#pitched = affine_map<(i, j)[pitch, start] -> (i * pitch + j + start)>

memref.global "private" constant @columns : memref<2x3xi32, strided<[1, 2], offset: 1>> = dense<[[1, 2, 3], [4, 5, 6]]>

// IR: func.func private @number(%{{.*}}: memref<2x2x2x4xindex>)
func.func private @number(%m: memref<3x6xindex, #tiled>) {
  affine.for %i = 0 to 3 {
    affine.for %j = 0 to 6 {
      %n = affine.apply affine_map<(i, j) -> (i * 10 + j)>(%i, %j)
      affine.store %n, %m[%i, %j] : memref<3x6xindex, #tiled>
    }
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index

  // CHECK: 25
  // CHECK-NEXT: 12
  %tiles = memref.alloc() : memref<3x6xindex, #tiled>
  call @number(%tiles) : (memref<3x6xindex, #tiled>) -> ()
  %last = memref.load %tiles[%c2, %c5] : memref<3x6xindex, #tiled>
  %inner = memref.load %tiles[%c1, %c2] : memref<3x6xindex, #tiled>
  vector.print %last : index
  vector.print %inner : index

  // CHECK-NEXT: ( 20, 21, 22, 23, 24, 25 )
  %plain = memref.alloca() : memref<3x6xindex>
  memref.copy %tiles, %plain : memref<3x6xindex, #tiled> to memref<3x6xindex>
  %copied = vector.load %plain[%c2, %c0] : memref<3x6xindex>, vector<6xindex>
  vector.print %copied : vector<6xindex>
  memref.dealloc %tiles : memref<3x6xindex, #tiled>

  // Element (1, 2) lies at 1 * 5 + 2 + 2.
  // CHECK-NEXT: 25
  // IR: memref.alloc()[%{{.*}}] : memref<2x3xindex, #map
  %rows = memref.alloc()[%c5, %c2] : memref<2x3xindex, #pitched>
  memref.store %last, %rows[%c1, %c2] : memref<2x3xindex, #pitched>
  %flat = memref.reinterpret_cast %rows to offset: [9], sizes: [1], strides: [1]
    : memref<2x3xindex, #pitched> to memref<1xindex, strided<[1], offset: 9>>
  %found = memref.load %flat[%c0] : memref<1xindex, strided<[1], offset: 9>>
  vector.print %found : index

  // CHECK-NEXT: 4
  // CHECK-NEXT: ( ( 1, 4, 2, 5, -1, 6 ) )
  %global = memref.get_global @columns : memref<2x3xi32, strided<[1, 2], offset: 1>>
  %element = memref.load %global[%c1, %c0] : memref<2x3xi32, strided<[1, 2], offset: 1>>
  vector.print %element : i32
  %stored = memref.reinterpret_cast %global to offset: [0], sizes: [7], strides: [1]
    : memref<2x3xi32, strided<[1, 2], offset: 1>> to memref<7xi32>
  %mask = arith.constant dense<[[true, true, true, true, false, true]]> : vector<1x6xi1>
  %rest = arith.constant dense<-1> : vector<1x6xi32>
  %row = vector.maskedload %stored[%c1], %mask, %rest : memref<7xi32>, vector<1x6xi1>, vector<1x6xi32> into vector<1x6xi32>
  vector.print %row : vector<1x6xi32>
  return
}
