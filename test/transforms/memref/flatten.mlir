// RUN: pyopt %s -flatten-memref | FileCheck %s
// RUN: pyopt %s -flatten-memref --interpret | FileCheck %s --check-prefix=VALUES
// RUN: pyopt %s -flatten-memref --run -O0 | FileCheck %s --check-prefix=VALUES

// CHECK-LABEL: @open_sizes(
// CHECK: %[[FLAT:.*]] = memref.alloc(%{{.*}}) {alignment = 16 : i64} : memref<?xi32, strided<[1]>>
// CHECK-NEXT: memref.reinterpret_cast %[[FLAT]] to offset: [0], sizes: [%arg0, %arg1], strides: [%arg1, 1]
func.func @open_sizes(%m: index, %n: index) -> memref<?x?xi32> {
  %new = memref.alloc(%m, %n) {alignment = 16} : memref<?x?xi32>
  affine.for %i = 0 to %m {
    affine.for %j = 0 to %n {
      %number = affine.apply affine_map<(i, j) -> (10 * i + j)>(%i, %j)
      %x = arith.index_cast %number : index to i32
      // CHECK: memref.store {{.*}} : memref<?xi32, strided<[1]>>
      memref.store %x, %new[%i, %j] : memref<?x?xi32>
    }
  }
  return %new : memref<?x?xi32>
}

// CHECK-LABEL: @interleaved(
// CHECK: memref.load {{.*}} : memref<11xi32, strided<[1], offset: 1>>
func.func @interleaved(%m: memref<3x4xi32>, %i: index) -> i32 {
  %view = memref.reinterpret_cast %m to offset: [1], sizes: [3, 3], strides: [3, 2]
    : memref<3x4xi32> to memref<3x3xi32, strided<[3, 2], offset: 1>>
  %x = memref.load %view[%i, %i] : memref<3x3xi32, strided<[3, 2], offset: 1>>
  return %x : i32
}

// CHECK-LABEL: @transfers(
func.func @transfers(%m: memref<3x4xi32>, %i: index, %mask: vector<2xi1>) {
  %pad = arith.constant -1 : i32
  // CHECK: vector.transfer_read {{.*}}, %arg2 {in_bounds = [true]} : memref<12xi32
  %masked = vector.transfer_read %m[%i, %i], %pad, %mask {in_bounds = [true]} : memref<3x4xi32>, vector<2xi32>
  // CHECK: vector.transfer_read {{.*}} : memref<3x4xi32>, vector<4xi32>
  %padded = vector.transfer_read %m[%i, %i], %pad : memref<3x4xi32>, vector<4xi32>
  // CHECK: vector.load {{.*}} : memref<3x4xi32>, vector<2x2xi32>
  %square = vector.load %m[%i, %i] : memref<3x4xi32>, vector<2x2xi32>
  %columns = memref.transpose %m (i, j) -> (j, i) : memref<3x4xi32> to memref<4x3xi32, strided<[1, 4]>>
  // CHECK: vector.transfer_read {{.*}} : memref<4x3xi32, strided<[1, 4]>>
  %strided = vector.transfer_read %columns[%i, %i], %pad {in_bounds = [true]}
    : memref<4x3xi32, strided<[1, 4]>>, vector<2xi32>
  vector.print %masked : vector<2xi32>
  vector.print %padded : vector<4xi32>
  vector.print %square : vector<2x2xi32>
  vector.print %strided : vector<2xi32>
  return
}

// VALUES: ( -1, 12 )
// VALUES-NEXT: ( 11, 12, 13, -1 )
// VALUES-NEXT: ( ( 11, 12 ), ( 21, 22 ) )
// VALUES-NEXT: ( 11, 21 )
// VALUES-NEXT: 23
func.func @main() -> i32 {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %mask = arith.constant dense<[false, true]> : vector<2xi1>
  %open = call @open_sizes(%c3, %c4) : (index, index) -> memref<?x?xi32>
  %m = memref.cast %open : memref<?x?xi32> to memref<3x4xi32>
  call @transfers(%m, %c1, %mask) : (memref<3x4xi32>, index, vector<2xi1>) -> ()
  %x = call @interleaved(%m, %c2) : (memref<3x4xi32>, index) -> i32
  memref.dealloc %open : memref<?x?xi32>
  return %x : i32
}
