// RUN: pyopt %s -split-input-file -transform-interpreter -verify-diagnostics --check-passes | FileCheck %s

// CHECK-LABEL: @boundaries(%arg0: memref<4xf32>, %arg1: f32, %arg2: index) -> (memref<4xf32>, f32)
// CHECK: linalg.copy ins(%arg0 : memref<4xf32>) outs(%[[NEW:.*]] :
// CHECK: memref.store %arg1, %[[NEW]]
// CHECK: one_shot_bufferize layout{IdentityLayoutMap} %arg0 {bufferize_function_boundaries = true, memcpy_op = "linalg.copy"}
func.func @boundaries(%t: tensor<4xf32>, %x: f32, %i: index) -> (tensor<4xf32>, f32) {
  %u = tensor.insert %x into %t[%i] : tensor<4xf32>
  %old = tensor.extract %t[%i] : tensor<4xf32>
  return %u, %old : tensor<4xf32>, f32
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.consumed}) {
    %new = transform.bufferization.one_shot_bufferize layout{IdentityLayoutMap} %root
        {bufferize_function_boundaries = true, memcpy_op = "linalg.copy"} : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// expected-note @below {{when applied to this op}}
func.func @needs_a_module() {
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{only be bufferized for a whole module}}
    %new = transform.bufferization.one_shot_bufferize %f {bufferize_function_boundaries = true}
        : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @scratch
// CHECK: memref.alloc
// CHECK: scf.for
// CHECK-NOT: memref.alloc
// CHECK: return
func.func @scratch(%x: f32, %out: memref<4xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %c4 step %c1 {
    %empty = tensor.empty() : tensor<4xf32>
    %full = linalg.fill ins(%x : f32) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
    %y = tensor.extract %full[%i] : tensor<4xf32>
    memref.store %y, %out[%i] : memref<4xf32>
  }
  return
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    %empty = transform.structured.match ops{["tensor.empty"]} in %root : (!transform.any_op) -> !transform.op<"tensor.empty">
    %alloc = transform.bufferization.empty_tensor_to_alloc_tensor %empty
        : (!transform.op<"tensor.empty">) -> !transform.op<"bufferization.alloc_tensor">
    %f = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    %new = transform.bufferization.one_shot_bufferize %f : (!transform.any_op) -> !transform.any_op
    transform.bufferization.buffer_loop_hoisting %new : !transform.any_op
    transform.yield
  }
}

// -----

#same = affine_map<(i) -> (i)>

// CHECK-LABEL: @input_in_output
// CHECK: %[[FULL:.*]] = linalg.fill {{.*}} outs(%arg0 :
// CHECK: linalg.generic {{.*}} outs(%[[FULL]] :
// CHECK: arith.negf %out
func.func @input_in_output(%out: tensor<4xf32>, %x: f32) -> tensor<4xf32> {
  %empty = tensor.empty() : tensor<4xf32>
  %full = linalg.fill ins(%x : f32) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  %r = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel"]}
      ins(%full : tensor<4xf32>) outs(%out : tensor<4xf32>) {
  ^bb0(%a: f32, %b: f32):
    %n = arith.negf %a : f32
    linalg.yield %n : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// CHECK-LABEL: @output_is_read
// CHECK: %[[EMPTY:.*]] = tensor.empty
// CHECK: linalg.fill {{.*}} outs(%[[EMPTY]] :
func.func @output_is_read(%out: tensor<4xf32>, %x: f32) -> tensor<4xf32> {
  %empty = tensor.empty() : tensor<4xf32>
  %full = linalg.fill ins(%x : f32) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  %r = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel"]}
      ins(%full : tensor<4xf32>) outs(%out : tensor<4xf32>) {
  ^bb0(%a: f32, %b: f32):
    %n = arith.addf %a, %b : f32
    linalg.yield %n : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// CHECK-LABEL: @inserted
// CHECK: %[[PART:.*]] = tensor.extract_slice %arg0[1] [2] [1]
// CHECK: linalg.fill {{.*}} outs(%[[PART]] :
func.func @inserted(%t: tensor<4xf32>, %x: f32) -> tensor<4xf32> {
  %empty = tensor.empty() : tensor<2xf32>
  %full = linalg.fill ins(%x : f32) outs(%empty : tensor<2xf32>) -> tensor<2xf32>
  %u = tensor.insert_slice %full into %t[1] [2] [1] : tensor<2xf32> into tensor<4xf32>
  return %u : tensor<4xf32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) {
    transform.structured.eliminate_empty_tensors %root : !transform.any_op
    transform.bufferization.eliminate_empty_tensors %root : !transform.any_op
    transform.yield
  }
}
