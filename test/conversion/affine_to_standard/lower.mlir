// RUN: pyopt %s -lower-affine | FileCheck %s
// RUN: pyopt %s -lower-affine -O0 --run | FileCheck %s --check-prefix=VALUES

// CHECK-LABEL: @divisions
// CHECK-NOT:     affine
func.func @divisions(%x: index) {
  %floor = affine.apply affine_map<(d0) -> (d0 floordiv 4)>(%x)
  %ceil = affine.apply affine_map<(d0) -> (d0 ceildiv 4)>(%x)
  %mod = affine.apply affine_map<(d0) -> (d0 mod 4)>(%x)
  %digits:3 = affine.delinearize_index %x into (2, 3) : index, index, index
  %all = vector.from_elements %floor, %ceil, %mod, %digits#0, %digits#1, %digits#2 : vector<6xindex>
  %signed = arith.index_cast %all : vector<6xindex> to vector<6xi64>
  vector.print %signed : vector<6xi64>
  return
}

// CHECK-LABEL: @memory
// CHECK:         arith.minsi
// CHECK:         scf.for
// CHECK:           scf.if
// CHECK:             memref.store
// CHECK:         vector.load
// CHECK:         vector.store
// CHECK:         memref.prefetch
// CHECK:         scf.parallel
// CHECK:           scf.reduce
// CHECK:             arith.mulf
func.func @memory(%n: index) {
  %m = memref.alloca() : memref<8xf32>
  %two = arith.constant 2.0 : f32
  %three = arith.constant 3.0 : f32
  affine.for %i = 0 to min affine_map<()[s0] -> (s0, 4)>()[%n] {
    affine.if affine_set<(d0) : (d0 mod 2 == 0, d0 - 1 >= 0)>(%i) {
      affine.store %three, %m[%i] : memref<8xf32>
    } else {
      affine.store %two, %m[%i] : memref<8xf32>
    }
  }
  %half = affine.vector_load %m[0] : memref<8xf32>, vector<4xf32>
  affine.vector_store %half, %m[4] : memref<8xf32>, vector<4xf32>
  affine.prefetch %m[4], read, locality<1>, data : memref<8xf32>
  %product = affine.parallel (%i, %j) = (0, 0) to (2, 4) step (1, 2) reduce ("mulf") -> f32 {
    %0 = affine.load %m[%i * 4 + %j] : memref<8xf32>
    affine.yield %0 : f32
  }
  vector.print %product : f32
  return
}

// VALUES:      ( -2, -1, 1, -2, 1, 2 )
// VALUES-NEXT: ( 2, 3, 3, 1, 1, 2 )
// VALUES-NEXT: 36
func.func @main() {
  %negative = arith.constant -7 : index
  %positive = arith.constant 11 : index
  call @divisions(%negative) : (index) -> ()
  call @divisions(%positive) : (index) -> ()
  call @memory(%positive) : (index) -> ()
  return
}
