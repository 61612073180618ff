// RUN: pyopt %s -convert-vector-to-scf | FileCheck %s --check-prefixes=CHECK,LOOP
// RUN: pyopt %s -convert-vector-to-scf="full-unroll lower-tensors" | FileCheck %s --check-prefixes=CHECK,UNROLLED

// CHECK-LABEL: @rows_may_be_outside
// LOOP: memref.alloca() : memref<vector<3x4xi32>>
// LOOP: scf.for
// LOOP: scf.if
// LOOP-NEXT: vector.transfer_read {{.*}} vector<4xi32>
// UNROLLED-NOT: memref.alloca
// UNROLLED-COUNT-3: scf.if
func.func @rows_may_be_outside(%base: memref<?x?xi32>, %i: index, %pad: i32) -> vector<3x4xi32> {
  %r = vector.transfer_read %base[%i, %i], %pad : memref<?x?xi32>, vector<3x4xi32>
  return %r : vector<3x4xi32>
}

// CHECK-LABEL: @column
// CHECK: scf.for
// CHECK-NOT: scf.if
// CHECK: memref.load
func.func @column(%base: memref<?x?xi32>, %i: index, %pad: i32) -> vector<[4]xi32> {
  %r = vector.transfer_read %base[%i, %i], %pad {in_bounds = [true], permutation_map = affine_map<(i, j) -> (i)>}
    : memref<?x?xi32>, vector<[4]xi32>
  return %r : vector<[4]xi32>
}

// CHECK-LABEL: @contiguous_row_stays
// CHECK-NEXT: vector.transfer_write
func.func @contiguous_row_stays(%base: memref<?x?xi32>, %i: index, %v: vector<4xi32>) {
  vector.transfer_write %v, %base[%i, %i] : vector<4xi32>, memref<?x?xi32>
  return
}

// CHECK-LABEL: @on_tensor
// LOOP-NEXT: vector.transfer_write {{.*}} vector<2x4xi32>
// UNROLLED-COUNT-2: vector.transfer_write {{.*}} vector<4xi32>
func.func @on_tensor(%base: tensor<?x?xi32>, %i: index, %v: vector<2x4xi32>) -> tensor<?x?xi32> {
  %r = vector.transfer_write %v, %base[%i, %i] : vector<2x4xi32>, tensor<?x?xi32>
  return %r : tensor<?x?xi32>
}

// A pipeline for a program without buffers has no pass for memref.
// CHECK-LABEL: @print_needs_no_memory
// CHECK-NOT: memref.
// CHECK: arith.extsi %arg0 : vector<2x3xi4> to vector<2x3xi8>
// CHECK-NEXT: vector.shape_cast {{.*}} to vector<6xi8>
// CHECK-NOT: memref.
// CHECK: vector.extract {{.*}} : i8 from vector<6xi8>
func.func @print_needs_no_memory(%v: vector<2x3xi4>) {
  vector.print %v : vector<2x3xi4>
  return
}

// A transpose would leave rows that are no whole number of the memref's elements.
// CHECK-LABEL: @other_elements
// CHECK-NEXT: vector.transfer_write
func.func @other_elements(%base: memref<?x?xi32>, %i: index, %v: vector<3x2xi16>) {
  vector.transfer_write %v, %base[%i, %i] {permutation_map = affine_map<(i, j) -> (j, i)>}
    : vector<3x2xi16>, memref<?x?xi32>
  return
}
