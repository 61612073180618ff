// RUN: pyopt %s -canonicalize -mlir-print-local-scope | FileCheck %s
// RUN: pyopt %s -canonicalize --match-upstream -mlir-print-local-scope | FileCheck %s --check-prefix=MLIR

#all = affine_map<(i, j) -> (i, j)>

// CHECK-LABEL: @one_row
// CHECK-NEXT: indexing_maps = [affine_map<(d0) -> (0, d0)>], iterator_types = ["parallel"]} outs(%arg0 : tensor<1x5xindex>)
// CHECK: %[[J:.*]] = linalg.index 0
// CHECK-NEXT: linalg.yield %[[J]]
// MLIR-LABEL: @one_row
// MLIR-NEXT: iterator_types = ["parallel", "parallel"]
// MLIR: %[[J:.*]] = linalg.index 1
// MLIR-NEXT: linalg.yield %[[J]]
func.func @one_row(%a: tensor<1x5xindex>) -> tensor<1x5xindex> {
  %0 = linalg.generic {indexing_maps = [#all], iterator_types = ["parallel", "parallel"]} outs(%a : tensor<1x5xindex>) {
  ^bb0(%y: index):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %s = arith.addi %j, %i : index
    linalg.yield %s : index
  } -> tensor<1x5xindex>
  return %0 : tensor<1x5xindex>
}

// CHECK-LABEL: @one_element
// CHECK-NEXT: [affine_map<() -> (0, 0)>, affine_map<() -> (0, 0)>], iterator_types = [], library_call = "move"
// MLIR-LABEL: @one_element
// MLIR-NEXT: return %arg0
func.func @one_element(%a: tensor<1x1xf32>, %b: tensor<1x1xf32>) -> tensor<1x1xf32> {
  %0 = linalg.generic {indexing_maps = [#all, #all], iterator_types = ["parallel", "parallel"], library_call = "move"}
      ins(%a : tensor<1x1xf32>) outs(%b : tensor<1x1xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  } -> tensor<1x1xf32>
  return %0 : tensor<1x1xf32>
}

// CHECK-LABEL: @reduction_stays
// CHECK-NEXT: iterator_types = ["parallel", "reduction"]
func.func @reduction_stays(%a: memref<3x1xf32>, %b: memref<3xf32>) {
  linalg.generic {indexing_maps = [#all, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%a : memref<3x1xf32>) outs(%b : memref<3xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  }
  return
}

// Without `i`, the image's length would pass for that of the window.
// CHECK-LABEL: @window_stays
// CHECK-NEXT: affine_map<(d0, d1) -> (d0 + d1)>
func.func @window_stays(%image: memref<?xf32>, %window: memref<3xf32>, %b: memref<1xf32>) {
  linalg.generic {
    indexing_maps = [affine_map<(i, j) -> (i + j)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i)>],
    iterator_types = ["parallel", "reduction"]
  } ins(%image, %window : memref<?xf32>, memref<3xf32>) outs(%b : memref<1xf32>) {
  ^bb0(%x: f32, %w: f32, %y: f32):
    %s = arith.addf %x, %y : f32
    linalg.yield %s : f32
  }
  return
}
