// RUN: pyopt %s -split-input-file -allow-unregistered-dialect -transform-interpreter -verify-diagnostics | FileCheck %s

!op = !transform.any_op

// The loop runs over another tensor's size, so nothing shows that its tiles make up the producer's result.
// CHECK-LABEL: @sizes_may_differ
// CHECK: %[[WHOLE:.*]] = linalg.generic
// CHECK: %[[LOOP:[0-9]+]] = scf.forall
// CHECK:   linalg.generic
// CHECK: return %[[WHOLE]], %[[LOOP]]
func.func @sizes_may_differ(%a: tensor<?xi8>, %b: tensor<?xi8>, %x: i8) -> (tensor<?xi8>, tensor<?xi8>) {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %b, %c0 : tensor<?xi8>
  // expected-remark @below {{the tile has this location}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%a : tensor<?xi8>) {
  ^bb0(%old: i8):
    linalg.yield %x : i8
  } -> tensor<?xi8>
  %1 = scf.forall (%i) in (%n) shared_outs(%o = %b) -> tensor<?xi8> {
    %s = tensor.extract_slice %0[%i] [1] [1] : tensor<?xi8> to tensor<1xi8>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %s into %o[%i] [1] [1] : tensor<1xi8> into tensor<?xi8>
    }
  }
  return %0, %1 : tensor<?xi8>, tensor<?xi8>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.generic"]} in %root : (!op) -> !op
    %1 = transform.structured.match ops{["scf.forall"]} in %root : (!op) -> !op
    %2:2 = transform.structured.fuse_into_containing_op %0 into %1 : (!op, !op) -> (!op, !op)
    transform.debug.emit_remark_at %2#0, "the tile has this location" : !op
    transform.yield
  }
}

// -----

!op = !transform.any_op

// CHECK-LABEL: @unregistered
// CHECK: scf.forall
// CHECK-NEXT: %[[COPY:.*]] = "my.source"
// CHECK-NEXT: "my.sink"(%[[COPY]])
func.func @unregistered() {
  // expected-warning @below {{is fused on the assumption that it has no effects}}
  %0 = "my.source"() : () -> tensor<4xf32>
  scf.forall (%i) in (2) {
    "my.sink"(%0) : (tensor<4xf32>) -> ()
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["my.source"]} in %root : (!op) -> !op
    %1 = transform.structured.match ops{["scf.forall"]} in %root : (!op) -> !op
    %2:2 = transform.structured.fuse_into_containing_op %0 into %1 : (!op, !op) -> (!op, !op)
    transform.yield
  }
}

// -----

!op = !transform.any_op

// CHECK-LABEL: @two_ranks
// CHECK: scf.forall (%{{[a-z0-9]*}}) in (2)
// CHECK: scf.forall (%{{[a-z0-9]*}}, %{{[a-z0-9]*}}) in (2, 3)
func.func @two_ranks(%a: memref<4xf32>, %b: memref<4x6xf32>, %x: f32) {
  linalg.fill ins(%x : f32) outs(%a : memref<4xf32>)
  linalg.fill ins(%x : f32) outs(%b : memref<4x6xf32>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %0 = transform.structured.match ops{["linalg.fill"]} in %root : (!op) -> !op
    %1:2 = transform.structured.tile_using_forall %0 tile_sizes [2, 2] : (!op) -> (!op, !op)
    transform.yield
  }
}
