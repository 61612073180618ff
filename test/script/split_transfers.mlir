// RUN: pyopt %s -split-input-file -transform-interpreter | FileCheck %s

// CHECK-LABEL: @through_tile
// CHECK: memref.alloca() {alignment = 64 : i64} : memref<2x16xf32>
// CHECK: scf.if {{.*}} -> (memref<?x?xf32>, index, index)
// CHECK: vector.type_cast
// CHECK: vector.transfer_read {{.*}} {in_bounds = [true, true]}
func.func @through_tile(%m: memref<?x?xf32>, %i: index, %pad: f32) -> vector<2x16xf32> {
  %v = vector.transfer_read %m[%i, %i], %pad : memref<?x?xf32>, vector<2x16xf32>
  return %v : vector<2x16xf32>
}

// A memref of vectors would pad rows of three.
// CHECK-LABEL: @odd_rows
// CHECK-NOT: vector.type_cast
// CHECK: vector.load
func.func @odd_rows(%m: memref<?x?xf32>, %i: index, %v: vector<2x3xf32>) {
  vector.transfer_write %v, %m[%i, %i] : vector<2x3xf32>, memref<?x?xf32>
  return
}

// CHECK-LABEL: @left_alone
// CHECK-NOT: scf.if
// CHECK: split_transfer_strategy = "vector-transfer"
func.func @left_alone(%m: memref<?xf32>, %wide: memref<?x?xf32>, %t: tensor<?xf32>, %i: index, %v: vector<4xf32>,
                      %scalable: vector<[4]xf32>, %mask: vector<4xi1>) -> tensor<?xf32> {
  vector.transfer_write %v, %m[%i], %mask : vector<4xf32>, memref<?xf32>
  vector.transfer_write %scalable, %m[%i] : vector<[4]xf32>, memref<?xf32>
  vector.transfer_write %v, %wide[%i, %i] : vector<4xf32>, memref<?x?xf32>
  %r = vector.transfer_write %v, %t[%i] : vector<4xf32>, tensor<?xf32>
  return %r : tensor<?xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.split_transfer_full_partial split_transfer_strategy = "vector-transfer"
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @promised
// CHECK-NEXT: vector.transfer_write {{.*}} {in_bounds = [true]}
func.func @promised(%m: memref<?xf32>, %i: index, %v: vector<4xf32>) {
  vector.transfer_write %v, %m[%i] : vector<4xf32>, memref<?xf32>
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.split_transfer_full_partial split_transfer_strategy = "force-in-bounds"
    } : !transform.any_op
    transform.yield
  }
}
