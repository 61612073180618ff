// RUN: pyopt %s -split-input-file -allow-unregistered-dialect -transform-interpreter -verify-diagnostics | FileCheck %s

// Only the inner loop chooses the tile of x, so the packed tensor has one leading dimension.
// CHECK-LABEL: @packed
// CHECK: %[[PACKED:.*]] = scf.for {{.*}} -> (tensor<?x3xf32>)
// CHECK: tensor.pad
// CHECK: scf.for
// CHECK: scf.for
// CHECK: %[[TILE:.*]] = tensor.extract_slice %[[PACKED]][%{{.*}}, 0] [1, 3] [1, 1]
// CHECK: linalg.matvec ins(%{{.*}}, %[[TILE]] :
func.func @packed(%a: tensor<10x7xf32>, %x: tensor<7xf32>, %y: tensor<10xf32>) -> tensor<10xf32> {
  %r = linalg.matvec ins(%a, %x : tensor<10x7xf32>, tensor<7xf32>) outs(%y : tensor<10xf32>) -> tensor<10xf32>
  return %r : tensor<10xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matvec"]} in %root : (!transform.any_op) -> !transform.any_op
    %tiled:3 = transform.structured.tile_using_for %op tile_sizes [4, 3] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    %padded:3 = transform.structured.pad %tiled#0 {padding_dimensions = [0, 1], copy_back_op = "none"} : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    %pad = transform.get_producer_of_operand %padded#0[1] : (!transform.any_op) -> !transform.any_op
    %new = transform.structured.hoist_pad %pad by 2 loops : (!transform.any_op) -> !transform.op<"tensor.pad">
    transform.yield
  }
}

// -----

// CHECK-LABEL: @only_the_nest
// CHECK: scf.for {{.*}} -> (tensor<?x?x3x4xf32>)
// CHECK: linalg.transpose
// CHECK: scf.for {{.*}} -> (tensor<10xf32>)
// CHECK-COUNT-3: tensor.pad
func.func @only_the_nest(%a: tensor<10x7xf32>, %x: tensor<7xf32>, %y: tensor<10xf32>) -> tensor<10xf32> {
  %r = linalg.matvec ins(%a, %x : tensor<10x7xf32>, tensor<7xf32>) outs(%y : tensor<10xf32>) -> tensor<10xf32>
  return %r : tensor<10xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matvec"]} in %root : (!transform.any_op) -> !transform.any_op
    %tiled:3 = transform.structured.tile_using_for %op tile_sizes [4, 3] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    %padded:3 = transform.structured.pad %tiled#0 {padding_dimensions = [0, 1], copy_back_op = "none"} : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    %pad = transform.get_producer_of_operand %padded#0[0] : (!transform.any_op) -> !transform.any_op
    %nest = transform.structured.hoist_pad.build_packing_loop_nest %pad above %tiled#1, transpose by [1, 0] : (!transform.any_op, !transform.any_op) -> !transform.op<"scf.for">
    transform.yield
  }
}

// -----

// CHECK-LABEL: @accumulator
// CHECK: %[[INIT:.*]] = tensor.pad
// CHECK: %[[LOOP:.*]]:2 = scf.for {{.*}} = %[[INIT]])
// CHECK: tensor.extract_slice %[[LOOP]]#1[0]
func.func @accumulator(%a: tensor<10x7xf32>, %x: tensor<7xf32>, %y: tensor<10xf32>) -> tensor<10xf32> {
  %r = linalg.matvec ins(%a, %x : tensor<10x7xf32>, tensor<7xf32>) outs(%y : tensor<10xf32>) -> tensor<10xf32>
  return %r : tensor<10xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matvec"]} in %root : (!transform.any_op) -> !transform.any_op
    %tiled:3 = transform.structured.tile_using_for %op tile_sizes [4, 3] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    %padded:3 = transform.structured.pad %tiled#0 {padding_dimensions = [0, 1], copy_back_op = "none"} : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    %pad = transform.get_producer_of_operand %padded#0[2] : (!transform.any_op) -> !transform.any_op
    transform.apply_licm to %tiled#2 : !transform.any_op
    %new = transform.structured.hoist_pad %pad by 1 loops : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @copied_back(%a: tensor<10x7xf32>, %x: tensor<7xf32>, %y: tensor<10xf32>) -> tensor<10xf32> {
  // expected-note @below {{when applied to this op}}
  %r = linalg.matvec ins(%a, %x : tensor<10x7xf32>, tensor<7xf32>) outs(%y : tensor<10xf32>) -> tensor<10xf32>
  return %r : tensor<10xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matvec"]} in %root : (!transform.any_op) -> !transform.any_op
    %tiled:3 = transform.structured.tile_using_for %op tile_sizes [4, 3] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    %padded:3 = transform.structured.pad %tiled#0 {padding_dimensions = [0, 1], copy_back_op = "linalg.copy"} : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    %pad = transform.get_producer_of_operand %padded#0[2] : (!transform.any_op) -> !transform.any_op
    transform.apply_licm to %tiled#2 : !transform.any_op
    // expected-error @below {{does not yield just a slice}}
    %new = transform.structured.hoist_pad %pad by 1 loops : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @wrong_rank(%a: tensor<10x7xf32>, %x: tensor<7xf32>, %y: tensor<10xf32>) -> tensor<10xf32> {
  // expected-note @below {{when applied to this op}}
  %r = linalg.matvec ins(%a, %x : tensor<10x7xf32>, tensor<7xf32>) outs(%y : tensor<10xf32>) -> tensor<10xf32>
  return %r : tensor<10xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matvec"]} in %root : (!transform.any_op) -> !transform.any_op
    %tiled:3 = transform.structured.tile_using_for %op tile_sizes [4, 3] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    %padded:3 = transform.structured.pad %tiled#0 {padding_dimensions = [0, 1], copy_back_op = "none"} : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    %pad = transform.get_producer_of_operand %padded#0[1] : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{expected transpose to permute 1 dimensions}}
    %new = transform.structured.hoist_pad %pad by 1 loops, transpose by [1, 0] : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @no_loops(%a: tensor<10x7xf32>, %x: tensor<7xf32>, %y: tensor<10xf32>) -> tensor<10xf32> {
  // expected-note @below {{when applied to this op}}
  %r = linalg.matvec ins(%a, %x : tensor<10x7xf32>, tensor<7xf32>) outs(%y : tensor<10xf32>) -> tensor<10xf32>
  return %r : tensor<10xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matvec"]} in %root : (!transform.any_op) -> !transform.any_op
    %tiled:3 = transform.structured.tile_using_for %op tile_sizes [4, 3] : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    %padded:3 = transform.structured.pad %tiled#0 {padding_dimensions = [0, 1], copy_back_op = "none"} : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
    %pad = transform.get_producer_of_operand %padded#0[1] : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{a positive number of loops}}
    %new = transform.structured.hoist_pad %pad by 0 loops : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @shifts(%t: tensor<3xf32>, %v: f32, %start: index, %n: index) -> tensor<3xf32> {
  %r = scf.for %i = %start to %n step %n iter_args(%old = %t) -> tensor<3xf32> {
    // expected-note @below {{when applied to this op}}
    %p = tensor.pad %old low[0] high[1] { ^bb0(%k: index): tensor.yield %v : f32 } : tensor<3xf32> to tensor<4xf32>
    %new = tensor.extract_slice %p[1] [3] [1] : tensor<4xf32> to tensor<3xf32>
    scf.yield %new : tensor<3xf32>
  }
  return %r : tensor<3xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %pad = transform.structured.match ops{["tensor.pad"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{in the border could reach a result}}
    %new = transform.structured.hoist_pad %pad by 1 loops : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @mixes(%t: tensor<3xf32>, %v: f32, %start: index, %n: index) -> tensor<3xf32> {
  %r = scf.for %i = %start to %n step %n iter_args(%old = %t) -> tensor<3xf32> {
    // expected-note @below {{when applied to this op}}
    %p = tensor.pad %old low[0] high[1] { ^bb0(%k: index): tensor.yield %v : f32 } : tensor<3xf32> to tensor<4xf32>
    %q = "some.mixing"(%p) : (tensor<4xf32>) -> tensor<4xf32>
    %new = tensor.extract_slice %q[0] [3] [1] : tensor<4xf32> to tensor<3xf32>
    scf.yield %new : tensor<3xf32>
  }
  return %r : tensor<3xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %pad = transform.structured.match ops{["tensor.pad"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{in the border could reach a result}}
    %new = transform.structured.hoist_pad %pad by 1 loops : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @multiples
// CHECK: tensor.pad %arg0 low[0, 0] high[2, 0]
// CHECK: %[[R:.*]] = linalg.matvec {{.*}} -> tensor<12xf32>
// CHECK: tensor.extract_slice %[[R]][0] [10] [1]
func.func @multiples(%a: tensor<10x7xf32>, %x: tensor<7xf32>, %y: tensor<10xf32>) -> tensor<10xf32> {
  %r = linalg.matvec ins(%a, %x : tensor<10x7xf32>, tensor<7xf32>) outs(%y : tensor<10xf32>) -> tensor<10xf32>
  return %r : tensor<10xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matvec"]} in %root : (!transform.any_op) -> !transform.any_op
    %padded:2 = transform.structured.pad_tiling_interface %op to padding_sizes [4] pad_to_multiple_of : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @sizes
// CHECK: ub.poison
// CHECK: linalg.matvec ins(%{{.*}} : tensor<10x16xf32>, tensor<16xf32>)
func.func @sizes(%a: tensor<10x7xf32>, %x: tensor<7xf32>, %y: tensor<10xf32>) -> tensor<10xf32> {
  %r = linalg.matvec ins(%a, %x : tensor<10x7xf32>, tensor<7xf32>) outs(%y : tensor<10xf32>) -> tensor<10xf32>
  return %r : tensor<10xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matvec"]} in %root : (!transform.any_op) -> !transform.any_op
    %padded:2 = transform.structured.pad_tiling_interface %op to padding_sizes [0, 16] {padding_values = [0.0 : f32, 0.0 : f32, #ub.poison]} : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @too_small(%a: tensor<10x7xf32>, %x: tensor<7xf32>, %y: tensor<10xf32>) -> tensor<10xf32> {
  // expected-note @below {{when applied to this op}}
  %r = linalg.matvec ins(%a, %x : tensor<10x7xf32>, tensor<7xf32>) outs(%y : tensor<10xf32>) -> tensor<10xf32>
  return %r : tensor<10xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matvec"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{loop #0 has up to 10 trips}}
    %padded:2 = transform.structured.pad_tiling_interface %op to padding_sizes [8] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @too_many(%a: tensor<10x7xf32>, %x: tensor<7xf32>, %y: tensor<10xf32>) -> tensor<10xf32> {
  // expected-note @below {{when applied to this op}}
  %r = linalg.matvec ins(%a, %x : tensor<10x7xf32>, tensor<7xf32>) outs(%y : tensor<10xf32>) -> tensor<10xf32>
  return %r : tensor<10xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matvec"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{some of its 2 loops}}
    %padded:2 = transform.structured.pad_tiling_interface %op to padding_sizes [16, 16, 16] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @wrong_value(%a: tensor<10x7xf32>, %x: tensor<7xf32>, %y: tensor<10xf32>) -> tensor<10xf32> {
  // expected-note @below {{when applied to this op}}
  %r = linalg.matvec ins(%a, %x : tensor<10x7xf32>, tensor<7xf32>) outs(%y : tensor<10xf32>) -> tensor<10xf32>
  return %r : tensor<10xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.matvec"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{expects a padding value of type 'f32'}}
    %padded:2 = transform.structured.pad_tiling_interface %op to padding_sizes [16] {padding_values = ["1.0 junk", 0 : i8, 0 : i8]} : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @reversed(%a: tensor<5xf32>, %b: tensor<5xf32>) -> tensor<5xf32> {
  // expected-note @below {{when applied to this op}}
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (4 - i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%a : tensor<5xf32>) outs(%b : tensor<5xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  } -> tensor<5xf32>
  return %r : tensor<5xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.generic"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{does not grow steadily}}
    %padded:2 = transform.structured.pad_tiling_interface %op to padding_sizes [8] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

func.func @zeros_would_trap(%a: tensor<5xi32>, %b: tensor<5xi32>) -> tensor<5xi32> {
  // expected-note @below {{when applied to this op}}
  %r = linalg.div ins(%a, %b : tensor<5xi32>, tensor<5xi32>) outs(%b : tensor<5xi32>) -> tensor<5xi32>
  return %r : tensor<5xi32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.div"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{expected padding_values, since its body may be undefined}}
    %padded:2 = transform.structured.pad_tiling_interface %op to padding_sizes [8] : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    transform.yield
  }
}
