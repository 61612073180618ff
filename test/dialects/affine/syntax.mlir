// RUN: pyopt %s -mlir-print-op-generic | pyopt -mlir-print-local-scope | FileCheck %s

func.func @control(%n: index, %x: f32, %m: memref<?xf32>) {
  // CHECK: affine.for %arg3 = max affine_map<()[s0] -> (s0, 2)>()[%arg0] to %arg0 step 3 iter_args(%arg4 = %arg1) -> (f32)
  %0 = affine.for %i = max affine_map<()[s0] -> (s0, 2)>()[%n] to %n step 3 iter_args(%sum = %x) -> f32 {
    // CHECK: affine.if affine_set<(d0)[s0] : (d0 - s0 >= 0)>(%arg3)[%arg0] -> f32 {
    %1 = affine.if affine_set<(d0)[s0] : (d0 >= s0)>(%i)[%n] -> f32 {
      affine.yield %x : f32
    } else {
      affine.yield %sum : f32
    }
    // The size of a buffer from outside is a symbol, even inside a loop.
    %zero = arith.constant 0 : index
    %size = memref.dim %m, %zero : memref<?xf32>
    // CHECK: affine.for %arg5 = -1 to %dim {
    affine.for %j = -1 to %size {}
    affine.yield %1 : f32
  }
  // CHECK: affine.parallel (%arg3, %arg4) = (0, max(%arg0, 1)) to (min(symbol(%arg0), 8), 9) step (1, 2) reduce ("mulf") -> (f32)
  %2 = affine.parallel (%i, %j) = (0, max(%n, 1)) to (min(symbol(%n), 8), 9) step (1, 2) reduce ("mulf") -> f32 {
    affine.yield %x : f32
  }
  return
}

func.func @memory(%i: index, %n: index, %m: memref<?x?xf32>, %tag: memref<1xi32>) {
  // CHECK: %0 = affine.load %arg2[%arg0 floordiv 2, %arg0 + symbol(%arg1)] : memref<?x?xf32>
  %0 = affine.load %m[%i floordiv 2, symbol(%n) + %i] : memref<?x?xf32>
  // CHECK: affine.store %0, %arg2[0, -%arg0] {note} : memref<?x?xf32>
  affine.store %0, %m[0, -%i] {note} : memref<?x?xf32>
  // CHECK: %1 = affine.vector_load %arg2[%arg0, 4] : memref<?x?xf32>, vector<4xf32>
  %1 = affine.vector_load %m[%i, 4] : memref<?x?xf32>, vector<4xf32>
  // CHECK: affine.vector_store %1, %arg2[%arg0, 8] : memref<?x?xf32>, vector<4xf32>
  affine.vector_store %1, %m[%i, 8] : memref<?x?xf32>, vector<4xf32>
  // CHECK: affine.prefetch %arg2[%arg0 + 1, 0], write, locality<2>, data : memref<?x?xf32>
  affine.prefetch %m[%i + 1, 0], write, locality<2>, data : memref<?x?xf32>
  // CHECK: affine.dma_start %arg2[%arg0, 0], %arg2[0, %arg0], %arg3[0], %arg1 : memref<?x?xf32>, memref<?x?xf32>, memref<1xi32>
  affine.dma_start %m[%i, 0], %m[0, %i], %tag[0], %n : memref<?x?xf32>, memref<?x?xf32>, memref<1xi32>
  // CHECK: affine.dma_wait %arg3[0], %arg1 : memref<1xi32>
  affine.dma_wait %tag[0], %n : memref<1xi32>
  return
}

func.func @indices(%i: index, %n: index) {
  // CHECK: affine.max affine_map<(d0)[s0] -> (d0, s0)>(%arg0)[%arg1]
  %0 = affine.max affine_map<(d0)[s0] -> (d0, s0)>(%i)[%n]
  // CHECK: %1:3 = affine.delinearize_index %arg0 into (%arg1, 4) : index, index, index
  %1:3 = affine.delinearize_index %i into (%n, 4) : index, index, index
  // CHECK: affine.linearize_index disjoint [%1#0, %1#1] by (%arg1) : index
  %2 = affine.linearize_index disjoint [%1#0, %1#1] by (%n) : index
  // CHECK: affine.linearize_index [%arg0, %arg0] by (2, 3) : index
  %3 = affine.linearize_index [%i, %i] by (2, 3) : index
  return
}
