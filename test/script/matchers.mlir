// RUN: pyopt %s -split-input-file -transform-interpreter -verify-diagnostics | FileCheck %s

// A body is known by what it computes.
// CHECK-LABEL: @bodies
// CHECK: linalg.copy {copies, elementwise}
// CHECK: linalg.exp {elementwise}
// CHECK: linalg.generic {{.*}} outs(%arg3 : memref<4xf32>) {{.$}}
// CHECK: linalg.matvec {contracts, reduces}
// CHECK: linalg.reduce {{.*}} {reduces}
// CHECK: linalg.reduce {{.*}} dimensions = [1] {{$}}
!op = !transform.any_op
func.func @bodies(%a: memref<4x8xf16>, %v: memref<8xf16>, %x: memref<4xf32>, %y: memref<4xf32>, %b: memref<4x8xf32>,
                  %square: memref<4x4xf32>) {
  linalg.copy ins(%x : memref<4xf32>) outs(%y : memref<4xf32>)
  linalg.exp ins(%x : memref<4xf32>) outs(%y : memref<4xf32>)
  linalg.generic {indexing_maps = [affine_map<(i) -> (i, i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%square : memref<4x4xf32>) outs(%y : memref<4xf32>) {
  ^bb0(%in: f32, %out: f32):
    %negated = arith.negf %in : f32
    linalg.yield %negated : f32
  }
  linalg.matvec ins(%a, %v : memref<4x8xf16>, memref<8xf16>) outs(%y : memref<4xf32>)
  linalg.reduce { arith.maximumf } ins(%b : memref<4x8xf32>) outs(%y : memref<4xf32>) dimensions = [1]
  linalg.reduce ins(%b : memref<4x8xf32>) outs(%y : memref<4xf32>) dimensions = [1] (%in: f32, %sum: f32) {
    %scaled = arith.mulf %in, %sum : f32
    %next = arith.addf %scaled, %sum : f32
    linalg.yield %next : f32
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %all = transform.structured.match in %root : (!op) -> !op
    transform.foreach %all : !op {
    ^bb0(%op: !op):
      %copies = transform.match.structured failures(suppress) %op : (!op) -> !op {
      ^bb0(%s: !op):
        transform.match.structured.body %s {passthrough} : !op
        %found = transform.merge_handles %s : !op
        transform.match.structured.yield %found : !op
      }
      transform.annotate %copies "copies" : !op
      %elementwise = transform.match.structured failures(suppress) %op : (!op) -> !op {
      ^bb0(%s: !op):
        transform.match.structured.body %s {elementwise} : !op
        %found = transform.merge_handles %s : !op
        transform.match.structured.yield %found : !op
      }
      transform.annotate %elementwise "elementwise" : !op
      %reduces, %contracts = transform.match.structured failures(suppress) %op : (!op) -> (!op, !op) {
      ^bb0(%s: !op):
        transform.match.structured.body %s {reduction_position = 0} : !op
        %first = transform.merge_handles %s : !op
        transform.match.structured.body %s {contraction = ["arith.mulf", "arith.addf"]} : !op
        %second = transform.merge_handles %s : !op
        transform.match.structured.yield %first, %second : !op, !op
      }
      transform.annotate %reduces "reduces" : !op
      transform.annotate %contracts "contracts" : !op
    }
    transform.yield
  }
}

// -----

!op = !transform.any_op
!n = !transform.param<i64>
func.func @convolution(%image: memref<1x20x20x3xf32>, %filter: memref<3x2x3x8xf32>, %out: memref<1x5x6x8xf32>) {
  // expected-note @below {{when applied to this op}}
  // expected-remark @below {{batch 0 : i64}}
  // expected-remark @below {{image 1 : i64, 2 : i64}}
  // expected-remark @below {{features 3 : i64}}
  // expected-remark @below {{window 4 : i64, 5 : i64}}
  // expected-remark @below {{channels 6 : i64}}
  // expected-remark @below {{strides 2 : i64, 3 : i64}}
  // expected-remark @below {{dilations 4 : i64, 1 : i64}}
  // expected-remark @below {{reduced 3 : i64, 2 : i64, 3 : i64}}
  // expected-remark @below {{counts 7 : i64, 2 : i64, 1 : i64, 32 : i64, 0 : i64}}
  linalg.conv_2d_nhwc_hwcf {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[4, 1]> : tensor<2xi64>}
    ins(%image, %filter : memref<1x20x20x3xf32>, memref<3x2x3x8xf32>) outs(%out : memref<1x5x6x8xf32>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
    transform.match.structured %op : !op {
    ^bb0(%s: !op):
      %roles:8 = transform.match.structured.classify_convolution_dims %s : (!op) -> (!n, !n, !n, !n, !n, !n, !n, !n)
      transform.debug.emit_param_as_remark %roles#0, "batch" at %s : !n, !op
      transform.debug.emit_param_as_remark %roles#1, "image" at %s : !n, !op
      transform.debug.emit_param_as_remark %roles#2, "features" at %s : !n, !op
      transform.debug.emit_param_as_remark %roles#3, "window" at %s : !n, !op
      transform.debug.emit_param_as_remark %roles#4, "channels" at %s : !n, !op
      transform.debug.emit_param_as_remark %roles#6, "strides" at %s : !n, !op
      transform.debug.emit_param_as_remark %roles#7, "dilations" at %s : !n, !op
      %sizes = transform.match.structured.dim %s[except(0, 1, 2, -4)] {reduction} : (!op) -> !n
      transform.debug.emit_param_as_remark %sizes, "reduced" at %s : !n, !op
      %rank = transform.match.structured.rank %s : (!op) -> !n
      %inputs = transform.match.structured.num_inputs %s : (!op) -> !n
      %inits = transform.match.structured.num_inits %s : (!op) -> !n
      %out = transform.match.structured.init %s[0] {projected_permutation} : (!op) -> !transform.any_value
      %bits = transform.match.structured.elemental_bitwidth %out : (!transform.any_value) -> !n
      %depths = transform.num_associations %roles#5 : (!n) -> !n
      %counts = transform.merge_handles %rank, %inputs, %inits, %bits, %depths : !n
      transform.debug.emit_param_as_remark %counts, "counts" at %s : !n, !op
      // expected-error @below {{the map of input #0 is no projected permutation}}
      transform.match.structured.input %s[all] {projected_permutation} : !op
    }
    transform.yield
  }
}

// -----

// CHECK-LABEL: @neighbours
// CHECK: linalg.fill {producer}
// CHECK: linalg.batch_matmul {k = 3 : i64, map = #{{.*}}, n = 2 : i64}
// CHECK: return {user}
!op = !transform.any_op
!n = !transform.param<i64>
!t = tensor<2x4x4xf32>
func.func @neighbours(%a: !t, %x: f32) -> !t {
  %0 = linalg.fill ins(%x : f32) outs(%a : !t) -> !t
  %1 = linalg.batch_matmul ins(%a, %a : !t, !t) outs(%0 : !t) -> !t
  return %1 : !t
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.batch_matmul"]} in %root : (!op) -> !op
    %found:5 = transform.match.structured %op : (!op) -> (!op, !op, !transform.affine_map, !n, !n) {
    ^bb0(%s: !op):
      %producer = transform.match.structured.init %s[-1] : (!op) -> !op
      %user = transform.match.structured.result %s[0] single : (!op) -> !op
      %map = transform.match.structured.input %s[1] : (!op) -> !transform.affine_map
      %batch, %m, %n, %k = transform.match.structured.classify_contraction_dims %s : (!op) -> (!n, !n, !n, !n)
      transform.match.structured.yield %producer, %user, %map, %n, %k : !op, !op, !transform.affine_map, !n, !n
    }
    transform.annotate %found#0 "producer" : !op
    transform.annotate %found#1 "user" : !op
    transform.annotate %op "map" = %found#2 : !op, !transform.affine_map
    transform.annotate %op "n" = %found#3 : !op, !n
    transform.annotate %op "k" = %found#4 : !op, !n
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func @too_few_loops(%a: memref<4xf32>, %x: f32) {
  // expected-note @below {{when applied to this op}}
  linalg.fill ins(%x : f32) outs(%a : memref<4xf32>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!op) -> !op
    transform.match.structured %op : !op {
    ^bb0(%s: !op):
      // expected-error @below {{the op has only 1}}
      transform.match.structured.dim %s[-2] : !op
    }
    transform.yield
  }
}

// -----

!op = !transform.any_op
// expected-note @below {{when applied to this op}}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    // expected-error @below {{expected a structured op}}
    transform.match.structured %root : !op {
    ^bb0(%s: !op):
    }
    transform.yield
  }
}

// -----

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    transform.match.structured %root : !op {
    ^bb0(%s: !op):
      // expected-error @below {{must take the argument of the body}}
      transform.match.structured.body %root {passthrough} : !op
    }
    transform.yield
  }
}
