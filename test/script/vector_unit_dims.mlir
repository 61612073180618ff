// RUN: pyopt %s -split-input-file -transform-interpreter --check-passes | FileCheck %s

// CHECK-LABEL: @leading
// CHECK: vector.transfer_read {{.*}} vector<3xi32>
// CHECK: arith.muli {{.*}} : vector<3xi32>
// CHECK: vector.transfer_write {{.*}} vector<3xi32>
func.func @leading(%m: memref<2x2x3xi32>, %mask: vector<1x1x3xi1>, %pad: i32) {
  %c1 = arith.constant 1 : index
  %c0 = arith.constant 0 : index
  %v = vector.transfer_read %m[%c1, %c0, %c0], %pad, %mask : memref<2x2x3xi32>, vector<1x1x3xi32>
  %square = arith.muli %v, %v : vector<1x1x3xi32>
  vector.transfer_write %square, %m[%c0, %c1, %c0] : vector<1x1x3xi32>, memref<2x2x3xi32>
  return
}

// The row may lie outside, and only its dimension says so.
// CHECK-LABEL: @row_may_be_outside
// CHECK: vector.transfer_read {{.*}} vector<1x3xi32>
func.func @row_may_be_outside(%m: memref<?x3xi32>, %pad: i32) -> vector<1x3xi32> {
  %c2 = arith.constant 2 : index
  %c0 = arith.constant 0 : index
  %v = vector.transfer_read %m[%c2, %c0], %pad : memref<?x3xi32>, vector<1x3xi32>
  return %v : vector<1x3xi32>
}

// CHECK-LABEL: @parts
// CHECK: vector.extract_strided_slice {{.*}} : vector<4x3xi8> to vector<2x3xi8>
// CHECK: vector.insert_strided_slice {{.*}} : vector<2x3xi8> into vector<4x3xi8>
// CHECK: vector.insert {{.*}} [0] : vector<3xi8> into vector<4x3xi8>
func.func @parts(%a: vector<1x4x3xi8>, %row: vector<3xi8>) -> vector<1x4x3xi8> {
  %top = vector.extract_strided_slice %a {offsets = [0, 0], sizes = [1, 2], strides = [1, 1]}
    : vector<1x4x3xi8> to vector<1x2x3xi8>
  %b = vector.insert_strided_slice %top, %a {offsets = [0, 2, 0], strides = [1, 1, 1]}
    : vector<1x2x3xi8> into vector<1x4x3xi8>
  %c = vector.insert %row, %b [0, 0] : vector<3xi8> into vector<1x4x3xi8>
  return %c : vector<1x4x3xi8>
}

// The loop of one trip is not the first, so the mask is transposed too.
// CHECK-LABEL: @contraction
// CHECK: vector.contract {{.*}} : vector<3xi32>, vector<3x2xi32> into vector<2xi32> } : vector<2x3xi1>
func.func @contraction(%a: vector<3x1xi32>, %b: vector<3x2xi32>, %c: vector<1x2xi32>, %mask: vector<2x1x3xi1>)
    -> vector<1x2xi32> {
  %r = vector.mask %mask {
    vector.contract {
      indexing_maps = [affine_map<(j, i, k) -> (k, i)>, affine_map<(j, i, k) -> (k, j)>, affine_map<(j, i, k) -> (i, j)>],
      iterator_types = ["parallel", "parallel", "reduction"]
    } %a, %b, %c : vector<3x1xi32>, vector<3x2xi32> into vector<1x2xi32>
  } : vector<2x1x3xi1> -> vector<1x2xi32>
  return %r : vector<1x2xi32>
}

// CHECK-LABEL: @scalable_is_not_one
// CHECK-NEXT: arith.addi {{.*}} : vector<[1]x2xi8>
func.func @scalable_is_not_one(%a: vector<[1]x2xi8>) -> vector<[1]x2xi8> {
  %r = arith.addi %a, %a : vector<[1]x2xi8>
  return %r : vector<[1]x2xi8>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.cast_away_vector_leading_one_dim
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @carried
// CHECK: scf.for {{.*}} -> (vector<2x2xi32>)
// CHECK-NEXT: vector.transpose {{.*}}, [1, 0] : vector<2x2xi32>
// CHECK-NEXT: arith.subi {{.*}} : vector<2x2xi32>
// CHECK-NEXT: scf.yield
func.func @carried(%v: vector<2x1x2xi32>) -> vector<2x1x2xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%x = %v) -> vector<2x1x2xi32> {
    %t = vector.transpose %x, [2, 1, 0] : vector<2x1x2xi32> to vector<2x1x2xi32>
    %d = arith.subi %t, %x : vector<2x1x2xi32>
    scf.yield %d : vector<2x1x2xi32>
  }
  return %r : vector<2x1x2xi32>
}

// CHECK-LABEL: @one_dimension_stays
// CHECK-NEXT: arith.addi {{.*}} : vector<1xi8>
func.func @one_dimension_stays(%a: vector<1xi8>) -> vector<1xi8> {
  %r = arith.addi %a, %a : vector<1xi8>
  return %r : vector<1xi8>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.drop_unit_dims_with_shape_cast
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @may_be_outside
// CHECK-NOT: memref.subview
func.func @may_be_outside(%m: memref<1x?x1xi32>, %pad: i32) -> vector<4x1xi32> {
  %c0 = arith.constant 0 : index
  %v = vector.transfer_read %m[%c0, %c0, %c0], %pad : memref<1x?x1xi32>, vector<4x1xi32>
  return %v : vector<4x1xi32>
}

// CHECK-LABEL: @keeps_passthru
// CHECK: vector.mask %{{.*}}, %{{.*}} { vector.transfer_read {{.*}} vector<3xi32> }
func.func @keeps_passthru(%m: memref<3x1xi32, strided<[?, 1]>>, %mask: vector<3x1xi1>, %rest: vector<3x1xi32>, %pad: i32)
    -> vector<3x1xi32> {
  %c0 = arith.constant 0 : index
  %v = vector.mask %mask, %rest {
    vector.transfer_read %m[%c0, %c0], %pad : memref<3x1xi32, strided<[?, 1]>>, vector<3x1xi32>
  } : vector<3x1xi1> -> vector<3x1xi32>
  return %v : vector<3x1xi32>
}

// CHECK-LABEL: @empty
// CHECK-NOT: memref.subview
func.func @empty(%m: memref<0x1xi32>, %pad: i32) -> vector<2x1xi32> {
  %c0 = arith.constant 0 : index
  %none = arith.constant dense<false> : vector<2x1xi1>
  %v = vector.mask %none {
    vector.transfer_read %m[%c0, %c0], %pad {in_bounds = [true, true]} : memref<0x1xi32>, vector<2x1xi32>
  } : vector<2x1xi1> -> vector<2x1xi32>
  return %v : vector<2x1xi32>
}

// CHECK-LABEL: @other_dimensions_are_one
// CHECK-NOT: memref.subview
// CHECK: vector.transfer_read
func.func @other_dimensions_are_one(%m: memref<4x1xi32>, %pad: i32) -> vector<1x4xi32> {
  %c0 = arith.constant 0 : index
  %v = vector.transfer_read %m[%c0, %c0], %pad {in_bounds = [true, true]} : memref<4x1xi32>, vector<1x4xi32>
  return %v : vector<1x4xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.rank_reducing_subview_patterns
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @column
// CHECK: vector.transfer_write {{.*}}[%arg2] : vector<3xi16>, memref<5xi16, strided<[1]>>
// CHECK: vector.transfer_write {{.*}} : vector<3x1xi16>, memref<5x1xi16>
func.func @column(%m: memref<5x1xi16>, %v: vector<3x1xi16>, %i: index) {
  %c0 = arith.constant 0 : index
  vector.transfer_write %v, %m[%i, %c0] : vector<3x1xi16>, memref<5x1xi16>
  vector.transfer_write %v, %m[%c0, %i] : vector<3x1xi16>, memref<5x1xi16>
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.drop_inner_most_unit_dims_from_xfer_ops
    } : !transform.any_op
    transform.yield
  }
}
