// RUN: pyopt %s -affine-fold-memref-alias-ops --check-passes --mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @views
// CHECK:         %[[ROW:.*]] = affine.apply affine_map<(d0) -> (d0 * 2 + 1)>
// CHECK:         affine.load %arg0[%[[ROW]], %{{.*}}]
// CHECK:         %[[D:.*]]:2 = affine.delinearize_index %{{.*}} into (6, 4)
// CHECK:         affine.store %{{.*}}, %arg0[%[[D]]#0, %[[D]]#1]
// CHECK:         %[[L:.*]] = affine.linearize_index disjoint
// CHECK:         affine.store %{{.*}}, %arg1[%[[L]]]
func.func @views(%m: memref<6x4xi32>, %row: memref<6xi32>) {
  %odd = memref.subview %m[1, 2] [3, 1] [2, 1] : memref<6x4xi32> to memref<3xi32, strided<[8], offset: 6>>
  %flat = memref.collapse_shape %m [[0, 1]] : memref<6x4xi32> into memref<24xi32>
  %pairs = memref.expand_shape %row [[0, 1]] output_shape [3, 2] : memref<6xi32> into memref<3x2xi32>
  affine.for %i = 0 to 3 {
    %x = affine.load %odd[%i] : memref<3xi32, strided<[8], offset: 6>>
    affine.store %x, %flat[%i * 5] : memref<24xi32>
    affine.store %x, %pairs[%i, 1] : memref<3x2xi32>
  }
  return
}

// The offset is no dimension and no symbol.
// CHECK-LABEL: @not_affine
// CHECK:         affine.store %arg1, %subview[0]
func.func @not_affine(%m: memref<6xi32>, %x: i32) {
  scf.forall (%i) in (6) {
    %one = memref.subview %m[%i] [1] [1] : memref<6xi32> to memref<1xi32, strided<[1], offset: ?>>
    affine.store %x, %one[0] : memref<1xi32, strided<[1], offset: ?>>
  }
  return
}
