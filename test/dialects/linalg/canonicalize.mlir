// RUN: pyopt %s -canonicalize -mlir-print-local-scope | FileCheck %s

!v = tensor<4xf32>
!d = tensor<?xf32>
!m = tensor<4x4xf32>

// CHECK-LABEL: @memref_casts
// CHECK-NEXT: %[[B:.*]] = memref.cast %arg1
// CHECK-NEXT: linalg.fill ins(%arg2 : f32) outs(%arg0 : memref<4xf32>)
// CHECK-NEXT: linalg.fill ins(%arg2 : f32) outs(%[[B]] : memref<?xf32>)
// CHECK-NEXT: return
func.func @memref_casts(%a: memref<4xf32>, %unranked: memref<*xf32>, %x: f32, %none: memref<0xf32>) {
  %0 = memref.cast %a : memref<4xf32> to memref<?xf32>
  %1 = memref.cast %unranked : memref<*xf32> to memref<?xf32>
  linalg.fill ins(%x : f32) outs(%0 : memref<?xf32>)
  linalg.fill ins(%x : f32) outs(%1 : memref<?xf32>)
  linalg.fill ins(%x : f32) outs(%none : memref<0xf32>)
  return
}

// CHECK-LABEL: @casts_that_contradict
// CHECK: linalg.copy ins(%{{.*}} : memref<?xf32>) outs(%{{.*}} : memref<?xf32>)
func.func @casts_that_contradict(%a: memref<4xf32>, %b: memref<5xf32>) {
  %0 = memref.cast %a : memref<4xf32> to memref<?xf32>
  %1 = memref.cast %b : memref<5xf32> to memref<?xf32>
  linalg.copy ins(%0 : memref<?xf32>) outs(%1 : memref<?xf32>)
  return
}

// CHECK-LABEL: @static_sizes_spread
// CHECK: %[[R:.*]] = linalg.exp ins(%{{.*}} : tensor<4xf32>) outs(%{{.*}} : tensor<4xf32>)
// CHECK-NEXT: return %[[R]]
func.func @static_sizes_spread(%a: !d, %b: !d) -> !v {
  %0 = linalg.exp ins(%a : !d) outs(%b : !d) -> !d
  %1 = tensor.cast %0 : !d to !v
  return %1 : !v
}

// CHECK-LABEL: @cast_that_may_not_run
// CHECK-NEXT: linalg.exp ins(%arg0 : tensor<?xf32>)
func.func @cast_that_may_not_run(%a: !d, %other: !v, %c: i1) -> !v {
  %0 = linalg.exp ins(%a : !d) outs(%a : !d) -> !d
  %1 = scf.if %c -> !v {
    %2 = tensor.cast %0 : !d to !v
    scf.yield %2 : !v
  } else {
    scf.yield %other : !v
  }
  return %1 : !v
}

#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(j) -> (0, j)>

// CHECK-LABEL: @copies
// CHECK-NEXT: %[[ROW:.*]] = linalg.generic {{.*}}(0, d0)
// CHECK: %[[CALL:.*]] = linalg.generic {{.*}}library_call
// CHECK: return %arg0, %[[ROW]], %[[CALL]], %arg0
func.func @copies(%a: !m, %b: !m) -> (!m, !m, !m, !m) {
  %0 = linalg.generic {indexing_maps = [#all, #all], iterator_types = ["parallel", "parallel"]} ins(%a : !m) outs(%b : !m) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  } -> !m
  %1 = linalg.generic {indexing_maps = [#row, #row], iterator_types = ["parallel"]} ins(%a : !m) outs(%b : !m) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  } -> !m
  %2 = linalg.generic {indexing_maps = [#all, #all], iterator_types = ["parallel", "parallel"], library_call = "move"} ins(%a : !m) outs(%b : !m) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  } -> !m
  %3 = linalg.copy ins(%a : !m) outs(%a : !m) -> !m
  return %0, %1, %2, %3 : !m, !m, !m, !m
}

// CHECK-LABEL: @transposes
// CHECK-NEXT: linalg.transpose ins(%arg2 : memref<4xf32>)
// CHECK-NEXT: return %arg0
func.func @transposes(%a: !m, %b: !m, %from: memref<4xf32>, %to: memref<4xf32>) -> !m {
  %0 = linalg.transpose ins(%a : !m) outs(%b : !m) permutation = [1, 0]
  %1 = linalg.transpose ins(%0 : !m) outs(%b : !m) permutation = [1, 0]
  linalg.transpose ins(%from : memref<4xf32>) outs(%to : memref<4xf32>) permutation = [0]
  return %1 : !m
}

// CHECK-LABEL: @broadcasts
// CHECK-NEXT: linalg.broadcast ins(%arg0 : tensor<4xf32>) outs(%arg3 : tensor<4x3x2xf32>) dimensions = [2, 1]
// CHECK-NEXT: return
func.func @broadcasts(%a: !v, %b: tensor<2x4xf32>, %c: tensor<2x4x3xf32>, %d: tensor<4x3x2xf32>) -> tensor<4x3x2xf32> {
  %0 = linalg.broadcast ins(%a : !v) outs(%b : tensor<2x4xf32>) dimensions = [0]
  %1 = linalg.broadcast ins(%0 : tensor<2x4xf32>) outs(%c : tensor<2x4x3xf32>) dimensions = [2]
  %2 = linalg.transpose ins(%1 : tensor<2x4x3xf32>) outs(%d : tensor<4x3x2xf32>) permutation = [1, 2, 0]
  return %2 : tensor<4x3x2xf32>
}

// CHECK-LABEL: @fill_comes_last
// CHECK-NEXT: %[[R:.*]] = linalg.fill ins(%arg0 : f32) outs(%arg2 : tensor<4x4xf32>)
// CHECK-NEXT: return %[[R]], %arg0
func.func @fill_comes_last(%x: f32, %a: !v, %b: !m, %c: !m, %i: index) -> (!m, f32) {
  %0 = linalg.fill ins(%x : f32) outs(%a : !v) -> !v
  %1 = tensor.concat dim(0) %0, %0 : (!v, !v) -> tensor<8xf32>
  %2 = tensor.expand_shape %1 [[0, 1]] output_shape [2, 4] : tensor<8xf32> into tensor<2x4xf32>
  %3 = tensor.pad %2 low[1, 0] high[1, 0] {
  ^bb0(%j: index, %k: index):
    tensor.yield %x : f32
  } : tensor<2x4xf32> to !m
  %4 = linalg.transpose ins(%3 : !m) outs(%c : !m) permutation = [1, 0]
  %5 = linalg.copy ins(%4 : !m) outs(%b : !m) -> !m
  %6 = tensor.extract %0[%i] : !v
  return %5, %6 : !m, f32
}

// CHECK-LABEL: @fill_stays
// CHECK: linalg.copy ins(%{{.*}} : tensor<4xf32>) outs(%arg3 : tensor<4xi8>)
// CHECK: tensor.pad
// CHECK: tensor.concat dim(0) %0, %
// CHECK: linalg.pack
// CHECK: linalg.copy ins(%arg3 : tensor<4xi8>) outs(%arg2 : tensor<4xf32>)
func.func @fill_stays(%x: f32, %y: f32, %a: !v, %b: tensor<4xi8>, %p: tensor<2x3xf32>, %q: tensor<2x3xf32>)
    -> (tensor<4xi8>, tensor<5xf32>, tensor<8xf32>, tensor<2x3xf32>, !v, tensor<2x3xf32>) {
  %0 = linalg.fill ins(%x : f32) outs(%a : !v) -> !v
  %other = linalg.fill ins(%y : f32) outs(%a : !v) -> !v
  %1 = linalg.copy ins(%0 : !v) outs(%b : tensor<4xi8>) -> tensor<4xi8>
  %2 = tensor.pad %0 low[1] high[0] {
  ^bb0(%j: index):
    tensor.yield %y : f32
  } : !v to tensor<5xf32>
  %3 = tensor.concat dim(0) %0, %other : (!v, !v) -> tensor<8xf32>
  %4 = linalg.pack %0 padding_value(%y : f32) inner_dims_pos = [0] inner_tiles = [3] into %p : !v -> tensor<2x3xf32>
  %5 = linalg.copy ins(%b : tensor<4xi8>) outs(%0 : !v) -> !v
  // CHECK-NEXT: linalg.fill ins(%arg0 : f32) outs(%arg5
  %6 = linalg.pack %0 padding_value(%x : f32) inner_dims_pos = [0] inner_tiles = [3] into %q : !v -> tensor<2x3xf32>
  return %1, %2, %3, %4, %5, %6 : tensor<4xi8>, tensor<5xf32>, tensor<8xf32>, tensor<2x3xf32>, !v, tensor<2x3xf32>
}

// The low padding is scaled by the stride. The second box overlaps the first, so it keeps its padding.
// CHECK-LABEL: @insert_pad
// CHECK: tensor.insert_slice %arg1 into %{{.*}}[5] [4] [2]
// CHECK-NEXT: tensor.insert_slice %padded into %{{.*}}[6] [6] [1]
func.func @insert_pad(%x: f32, %a: !v, %b: tensor<20xf32>) -> tensor<20xf32> {
  %0 = linalg.fill ins(%x : f32) outs(%b : tensor<20xf32>) -> tensor<20xf32>
  %1 = tensor.pad %a low[2] high[0] {
  ^bb0(%j: index):
    tensor.yield %x : f32
  } : !v to tensor<6xf32>
  %2 = tensor.insert_slice %1 into %0[1] [6] [2] : tensor<6xf32> into tensor<20xf32>
  %3 = tensor.insert_slice %1 into %2[6] [6] [1] : tensor<6xf32> into tensor<20xf32>
  return %3 : tensor<20xf32>
}

!p = tensor<2x2xf32>

// CHECK-LABEL: @pack_pairs
// CHECK-NEXT: %[[SPLAT:.*]] = arith.constant dense<3.000000e+00> : tensor<2x2xf32>
// CHECK-NEXT: return %arg0, %arg1, %[[SPLAT]]
func.func @pack_pairs(%a: !v, %p: !p, %x: f32) -> (!v, !p, !p) {
  %0 = linalg.pack %a padding_value(%x : f32) inner_dims_pos = [0] inner_tiles = [2] into %p : !v -> !p
  %1 = linalg.unpack %0 inner_dims_pos = [0] inner_tiles = [2] into %a : !p -> !v
  %2 = linalg.unpack %p inner_dims_pos = [0] inner_tiles = [2] into %a : !p -> !v
  %3 = linalg.pack %2 inner_dims_pos = [0] inner_tiles = [2] into %p : !v -> !p
  %splat = arith.constant dense<3.0> : !v
  %4 = linalg.pack %splat inner_dims_pos = [0] inner_tiles = [2] into %p : !v -> !p
  return %1, %3, %4 : !v, !p, !p
}

// The destination may be shorter than the source, and the padding may differ from the splat.
// CHECK-LABEL: @pack_pairs_stay
// CHECK: linalg.unpack
// CHECK: linalg.pack %cst padding_value
func.func @pack_pairs_stay(%a: !d, %p: tensor<?x2xf32>, %b: !d, %x: f32, %q: !p) -> (!d, !p) {
  %0 = linalg.pack %a inner_dims_pos = [0] inner_tiles = [2] into %p : !d -> tensor<?x2xf32>
  %1 = linalg.unpack %0 inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<?x2xf32> -> !d
  %splat = arith.constant dense<3.0> : tensor<3xf32>
  %2 = linalg.pack %splat padding_value(%x : f32) inner_dims_pos = [0] inner_tiles = [2] into %q : tensor<3xf32> -> !p
  return %1, %2 : !d, !p
}

// CHECK-LABEL: @slice_of_unpack
// CHECK: linalg.unpack %arg0 {{.*}} -> tensor<3xf32>
// CHECK-NEXT: %[[WHOLE:.*]] = linalg.unpack %arg0 {{.*}} into %arg1 : tensor<2x2xf32> -> tensor<4xf32>
// CHECK-NEXT: tensor.extract_slice %[[WHOLE]][0] [2] [1]
func.func @slice_of_unpack(%p: !p, %a: !v, %x: f32) -> (tensor<3xf32>, tensor<2xf32>) {
  %0 = linalg.unpack %p inner_dims_pos = [0] inner_tiles = [2] into %a : !p -> !v
  %1 = tensor.extract_slice %0[0] [3] [1] : !v to tensor<3xf32>
  %filled = linalg.fill ins(%x : f32) outs(%a : !v) -> !v
  %2 = linalg.unpack %p inner_dims_pos = [0] inner_tiles = [2] into %filled : !p -> !v
  %3 = tensor.extract_slice %2[0] [2] [1] : !v to tensor<2xf32>
  return %1, %3 : tensor<3xf32>, tensor<2xf32>
}

// CHECK-LABEL: @pack_static_sizes
// CHECK: linalg.pack {{.*}} inner_tiles = [2] into %arg1 : tensor<5x?xf32> -> tensor<5x3x2xf32>
func.func @pack_static_sizes(%a: tensor<?x?xf32>, %p: tensor<5x3x2xf32>, %n: index) -> tensor<?x?x?xf32> {
  %0 = tensor.cast %p : tensor<5x3x2xf32> to tensor<?x?x?xf32>
  %1 = linalg.pack %a inner_dims_pos = [1] inner_tiles = [%n] into %0 : tensor<?x?xf32> -> tensor<?x?x?xf32>
  return %1 : tensor<?x?x?xf32>
}

// CHECK-LABEL: @transpose_of_cast
// CHECK: linalg.transpose ins(%arg0 : tensor<2x?xf32>) outs(%{{.*}} : tensor<?x2xf32>)
func.func @transpose_of_cast(%a: tensor<2x?xf32>, %b: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %0 = tensor.cast %a : tensor<2x?xf32> to tensor<?x?xf32>
  %1 = linalg.transpose ins(%0 : tensor<?x?xf32>) outs(%b : tensor<?x?xf32>) permutation = [1, 0]
  return %1 : tensor<?x?xf32>
}

// CHECK-LABEL: @softmax_of_cast_buffer
// CHECK-NEXT: linalg.softmax dimension(0) ins(%arg0 : memref<4xf32>) outs(%arg1 : memref<?xf32>)
func.func @softmax_of_cast_buffer(%in: memref<4xf32>, %out: memref<?xf32>) {
  %cast = memref.cast %in : memref<4xf32> to memref<?xf32>
  linalg.softmax dimension(0) ins(%cast : memref<?xf32>) outs(%out : memref<?xf32>)
  return
}
