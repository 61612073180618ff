// RUN: pyopt %s -mlir-print-op-generic | pyopt -mlir-print-local-scope | FileCheck %s

!m = tensor<2x2xf32>
#id = affine_map<(i, j) -> (i, j)>
#traits = {indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel"], doc = "rows"}

// CHECK-LABEL: @generic
// CHECK-NEXT: linalg.generic {doc = "rows", indexing_maps = [{{.*}}], iterator_types = ["parallel", "parallel"]} ins(%arg0 : memref<2x2xindex>) outs(%arg0 : memref<2x2xindex>) attrs = {tag} {
// CHECK-NEXT: ^bb0(%in: index, %out: index):
// CHECK-NEXT: %0 = linalg.index 1 : index
// CHECK-NEXT: linalg.yield %0 : index
func.func @generic(%a: memref<2x2xindex>) {
  linalg.generic #traits ins(%a : memref<2x2xindex>) outs(%a : memref<2x2xindex>) attrs = {tag} {
  ^bb0(%x: index, %y: index):
    %j = linalg.index 1 : index
    linalg.yield %j : index
  }
  return
}

#ik = affine_map<(i, j, k) -> (i, k)>
#kj = affine_map<(i, j, k) -> (k, j)>
#jk = affine_map<(i, j, k) -> (j, k)>
#ij = affine_map<(i, j, k) -> (i, j)>

// CHECK-LABEL: @named
// CHECK-NEXT: linalg.fill ins(%arg1 : f32) outs(%arg0 : tensor<2x2xf32>) -> tensor<2x2xf32>
// CHECK-NEXT: linalg.matmul ins(
// CHECK-NEXT: linalg.matmul indexing_maps = [{{.*}}(d1, d2)>, {{.*}}] {cast = #linalg.type_fn<cast_unsigned>} ins(
// CHECK-NEXT: linalg.contract indexing_maps = [{{.*}}] ins(
// CHECK-NEXT: linalg.elementwise kind=#linalg.elementwise_kind<tanh> ins(
// CHECK-NEXT: linalg.elementwise kind=#linalg.elementwise_kind<exp> indexing_maps = [affine_map<(d0, d1) -> (d1, d0)>,
// CHECK-NEXT: linalg.max {tag} ins(%arg1, %arg0 : f32, tensor<2x2xf32>)
// CHECK-NEXT: linalg.pooling_nwc_max {strides = dense<2> : tensor<1xi64>} ins(
func.func @named(%a: !m, %x: f32, %image: memref<1x6x1xf32>, %window: memref<2xf32>, %pooled: memref<1x3x1xf32>) {
  %0 = linalg.fill ins(%x : f32) outs(%a : !m) -> !m
  %1 = linalg.matmul indexing_maps = [#ik, #kj, #ij] ins(%a, %a : !m, !m) outs(%a : !m) -> !m
  %2 = linalg.matmul indexing_maps = [#ik, #jk, #ij] {cast = #linalg.type_fn<cast_unsigned>} ins(%a, %a : !m, !m) outs(%a : !m) -> !m
  %3 = linalg.contract indexing_maps = [#ik, #kj, #ij] ins(%a, %a : !m, !m) outs(%a : !m) -> !m
  %4 = linalg.elementwise kind=#linalg.elementwise_kind<tanh> ins(%a : !m) outs(%a : !m) -> !m
  %5 = linalg.elementwise kind=#linalg.elementwise_kind<exp> indexing_maps = [affine_map<(i, j) -> (j, i)>, #id] ins(%a : !m) outs(%a : !m) -> !m
  %6 = linalg.max ins(%x, %a : f32, !m) outs(%a : !m) {tag} -> !m
  linalg.pooling_nwc_max {strides = dense<2> : tensor<1xi64>} ins(%image, %window : memref<1x6x1xf32>, memref<2xf32>) outs(%pooled : memref<1x3x1xf32>)
  return
}

// CHECK-LABEL: @primitives
// CHECK-NEXT: %mapped = linalg.map { arith.mulf {fastmath = #arith.fastmath<nnan>} } ins(
// CHECK-NEXT: %reduced = linalg.reduce { arith.subf } ins({{.*}}) dimensions = [0]
// CHECK-NEXT: linalg.reduce ins({{.*}}) dimensions = [1]
// CHECK-NEXT: (%in: f32, %init: f32) {
// CHECK-NEXT: arith.subf %in, %init
// CHECK: %transposed = linalg.transpose ins({{.*}}) permutation = [1, 0]
// CHECK-NEXT: %broadcasted = linalg.broadcast ins({{.*}}) dimensions = [1]
func.func @primitives(%a: !m, %v: tensor<2xf32>) {
  %0 = linalg.map { arith.mulf {fastmath = #arith.fastmath<nnan>} } ins(%a, %a : !m, !m) outs(%a : !m)
  %1 = linalg.reduce ins(%a : !m) outs(%v : tensor<2xf32>) dimensions = [0] (%x: f32, %rest: f32) {
    %d = arith.subf %rest, %x : f32
    linalg.yield %d : f32
  }
  %2 = linalg.reduce ins(%a : !m) outs(%v : tensor<2xf32>) dimensions = [1] (%x: f32, %rest: f32) {
    %d = arith.subf %x, %rest : f32
    linalg.yield %d : f32
  }
  %3 = linalg.transpose ins(%a : !m) outs(%a : !m) permutation = [1, 0]
  %4 = linalg.broadcast ins(%v : tensor<2xf32>) outs(%a : !m) dimensions = [1]
  return
}

// CHECK-LABEL: @composites
// CHECK-NEXT: linalg.softmax dimension(1) ins(
// CHECK-NEXT: %pack = linalg.pack %arg0 padding_value(%arg2 : f32) outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [%arg3] into %arg1
// CHECK-NEXT: %unpack = linalg.unpack %arg1 outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [%arg3] into %arg0
// CHECK-NEXT: linalg.winograd_filter_transform fmr(F_2_3) ins(
func.func @composites(%a: !m, %p: tensor<2x?x?xf32>, %x: f32, %n: index, %f: tensor<5x3x1x7xf32>, %g: tensor<4x1x7x5xf32>) {
  %0 = linalg.softmax dimension(1) ins(%a : !m) outs(%a : !m) -> !m
  %1 = linalg.pack %a padding_value(%x : f32) outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [%n] into %p : !m -> tensor<2x?x?xf32>
  %2 = linalg.unpack %p outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [%n] into %a : tensor<2x?x?xf32> -> !m
  %3 = linalg.winograd_filter_transform fmr(F_2_3) ins(%f : tensor<5x3x1x7xf32>) outs(%g : tensor<4x1x7x5xf32>) -> tensor<4x1x7x5xf32>
  return
}
