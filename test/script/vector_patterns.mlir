// RUN: pyopt %s -split-input-file -transform-interpreter --check-passes | FileCheck %s

// CHECK-LABEL: @sinks
// CHECK: arith.subi %c7_i32, %arg0 : i32
// CHECK-NEXT: vector.broadcast
// CHECK: arith.subi %arg1, %{{.*}} : vector<2x3xi32>
// CHECK-NEXT: vector.transpose
func.func @sinks(%x: i32, %v: vector<2x3xi32>) -> (vector<4xi32>, vector<3x2xi32>) {
  %seven = arith.constant dense<7> : vector<4xi32>
  %table = arith.constant dense<[[1, 2], [3, 4], [5, 6]]> : vector<3x2xi32>
  %b = vector.broadcast %x : i32 to vector<4xi32>
  %first = arith.subi %seven, %b : vector<4xi32>
  %t = vector.transpose %v, [1, 0] : vector<2x3xi32> to vector<3x2xi32>
  %second = arith.subi %t, %table : vector<3x2xi32>
  return %first, %second : vector<4xi32>, vector<3x2xi32>
}

// CHECK-LABEL: @only_constants
// CHECK: vector.transpose
// CHECK-NEXT: arith.subi
func.func @only_constants() -> vector<2x2xi32> {
  %a = arith.constant dense<[[1, 2], [3, 4]]> : vector<2x2xi32>
  %t = vector.transpose %a, [1, 0] : vector<2x2xi32> to vector<2x2xi32>
  %r = arith.subi %t, %a : vector<2x2xi32>
  return %r : vector<2x2xi32>
}

// The load stays in front of the store.
// CHECK-LABEL: @one_lane
// CHECK: memref.load
// CHECK-NEXT: memref.store %arg1
// CHECK-NOT: vector.load
// CHECK: arith.muli {{.*}} : i32
func.func @one_lane(%m: memref<4xi32>, %x: i32, %w: vector<4xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %v = vector.load %m[%c0] : memref<4xi32>, vector<4xi32>
  %b = vector.broadcast %x : i32 to vector<1xi32>
  vector.store %b, %m[%c2] : memref<4xi32>, vector<1xi32>
  %p = arith.muli %v, %w : vector<4xi32>
  %r = vector.extract %p[2] : i32 from vector<4xi32>
  return %r : i32
}

// CHECK-LABEL: @position_comes_later
// CHECK: vector.load
func.func @position_comes_later(%m: memref<4xi32>, %flag: i1) -> i32 {
  %c0 = arith.constant 0 : index
  %v = vector.load %m[%c0] : memref<4xi32>, vector<4xi32>
  %at = arith.index_castui %flag : i1 to index
  %r = vector.extract %v[%at] : i32 from vector<4xi32>
  return %r : i32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.sink_ops
      transform.apply_patterns.vector.sink_mem_ops
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @outer
// CHECK: vector.outerproduct %arg0, %arg1 : vector<2xi32>, vector<3xi32>
// CHECK: arith.muli
func.func @outer(%a: vector<2xi32>, %b: vector<3xi32>, %one: vector<1xi32>) -> (vector<2x3xi32>, vector<2x3xi32>) {
  %wide = vector.broadcast %a : vector<2xi32> to vector<3x2xi32>
  %columns = vector.transpose %wide, [1, 0] : vector<3x2xi32> to vector<2x3xi32>
  %rows = vector.broadcast %b : vector<3xi32> to vector<2x3xi32>
  %stretched = vector.broadcast %one : vector<1xi32> to vector<2x3xi32>
  %p = arith.muli %rows, %columns : vector<2x3xi32>
  %q = arith.muli %stretched, %columns : vector<2x3xi32>
  return %p, %q : vector<2x3xi32>, vector<2x3xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.elementwise_to_vector
    } : !transform.any_op
    transform.yield
  }
}

// -----

// The bound is that of the dimension that the row runs along.
// CHECK-LABEL: @bounds_of_column
// CHECK: arith.subi %c3, %arg1
// CHECK: arith.cmpi sgt, {{.*}} : vector<4xi64>
// CHECK: vector.transfer_read {{.*}} {in_bounds = [true]
func.func @bounds_of_column(%m: memref<3x9xi32>, %i: index, %mask: vector<4xi1>, %pad: i32) -> vector<4xi32> {
  %c1 = arith.constant 1 : index
  %v = vector.transfer_read %m[%i, %c1], %pad, %mask {permutation_map = affine_map<(i, j) -> (i)>}
    : memref<3x9xi32>, vector<4xi32>
  return %v : vector<4xi32>
}

// CHECK-LABEL: @only_fixed_rows
// CHECK-COUNT-2: vector.create_mask
func.func @only_fixed_rows(%n: index) -> (vector<2x2xi1>, vector<[2]xi1>) {
  %a = vector.create_mask %n, %n : vector<2x2xi1>
  %b = vector.create_mask %n : vector<[2]xi1>
  return %a, %b : vector<2x2xi1>, vector<[2]xi1>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.materialize_masks
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @regroup
// CHECK-NOT: vector.bitcast
// CHECK: return
func.func @regroup(%a: vector<8xi8>, %b: vector<3xi8>)
    -> (vector<3xi8>, vector<1xi24>, vector<8xi16>, vector<2xi32>) {
  %narrow = arith.trunci %a : vector<8xi8> to vector<8xi3>
  %bytes = vector.bitcast %narrow : vector<8xi3> to vector<3xi8>
  %wider_than_source = vector.bitcast %narrow : vector<8xi3> to vector<1xi24>
  %threes = vector.bitcast %b : vector<3xi8> to vector<8xi3>
  %signed = arith.extsi %threes : vector<8xi3> to vector<8xi16>
  %twelves = vector.bitcast %b : vector<3xi8> to vector<2xi12>
  %unsigned = arith.extui %twelves : vector<2xi12> to vector<2xi32>
  return %bytes, %wider_than_source, %signed, %unsigned : vector<3xi8>, vector<1xi24>, vector<8xi16>, vector<2xi32>
}

// CHECK-LABEL: @within_bytes
// CHECK: arith.uitofp {{.*}} : vector<4xi8> to vector<4xf32>
// CHECK: vector.transpose {{.*}} : vector<2x4xi8>
// CHECK: vector.deinterleave
func.func @within_bytes(%a: vector<4xi2>, %b: vector<2x4xi4>) -> (vector<4xf32>, vector<4xi16>, vector<4x2xi4>) {
  %floats = arith.uitofp %a : vector<4xi2> to vector<4xf32>
  %signed = arith.extsi %a : vector<4xi2> to vector<4xi16>
  %turned = vector.transpose %b, [1, 0] : vector<2x4xi4> to vector<4x2xi4>
  return %floats, %signed, %turned : vector<4xf32>, vector<4xi16>, vector<4x2xi4>
}

// CHECK-LABEL: @sinking_does_not_undo_it
// CHECK: vector.transpose {{.*}} : vector<2x3xi8>
func.func @sinking_does_not_undo_it(%a: vector<2x3xi1>) -> vector<3x2xi1> {
  %r = vector.transpose %a, [1, 0] : vector<2x3xi1> to vector<3x2xi1>
  return %r : vector<3x2xi1>
}

// CHECK-LABEL: @half_a_byte_over
// CHECK-NEXT: arith.extsi %arg0
func.func @half_a_byte_over(%a: vector<3xi4>) -> vector<3xi8> {
  %r = arith.extsi %a : vector<3xi4> to vector<3xi8>
  return %r : vector<3xi8>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.rewrite_narrow_types
      transform.apply_patterns.vector.sink_ops
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @transposed_sum
// CHECK-NOT: vector.transpose
// CHECK: vector.contract {{.*}} into vector<3x2xi32>
// CHECK-NEXT: return
func.func @transposed_sum(%a: vector<2x4xi32>, %b: vector<4x3xi32>, %c: vector<3x2xi32>) -> vector<3x2xi32> {
  %acc = vector.transpose %c, [1, 0] : vector<3x2xi32> to vector<2x3xi32>
  %sum = vector.contract {
    indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>],
    iterator_types = ["parallel", "parallel", "reduction"]
  } %a, %b, %acc : vector<2x4xi32>, vector<4x3xi32> into vector<2x3xi32>
  %r = vector.transpose %sum, [1, 0] : vector<2x3xi32> to vector<3x2xi32>
  return %r : vector<3x2xi32>
}

// CHECK-LABEL: @masked_loop_of_one_trip
// CHECK-NEXT: vector.shape_cast %arg3 : vector<1x4xi1> to vector<4xi1>
// CHECK-NEXT: vector.contract {{.*}} %arg0, %arg1, %arg2
func.func @masked_loop_of_one_trip(%a: vector<4xi32>, %b: vector<4xi32>, %c: i32, %mask: vector<1x4xi1>) -> i32 {
  %x = vector.broadcast %a : vector<4xi32> to vector<1x4xi32>
  %y = vector.broadcast %b : vector<4xi32> to vector<1x4xi32>
  %r = vector.mask %mask {
    vector.contract {
      indexing_maps = [affine_map<(u, k) -> (u, k)>, affine_map<(u, k) -> (u, k)>, affine_map<(u, k) -> ()>],
      iterator_types = ["reduction", "reduction"]
    } %x, %y, %c : vector<1x4xi32>, vector<1x4xi32> into i32
  } : vector<1x4xi1> -> i32
  return %r : i32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.reduction_to_contract
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @down_to_scalable
// CHECK-COUNT-2: vector.interleave {{.*}} : vector<[1]x2xi8> -> vector<[1]x4xi8>
func.func @down_to_scalable(%a: vector<2x[1]x2xi8>, %b: vector<2x[1]x2xi8>) -> vector<2x[1]x4xi8> {
  %r = vector.interleave %a, %b : vector<2x[1]x2xi8> -> vector<2x[1]x4xi8>
  return %r : vector<2x[1]x4xi8>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.lower_interleave
    } : !transform.any_op
    transform.yield
  }
}
