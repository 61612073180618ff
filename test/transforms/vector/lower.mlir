// RUN: pyopt %s -lower-vectors | FileCheck %s --check-prefixes=CHECK,FUSED
// RUN: pyopt %s -lower-vectors | FileCheck %s --check-prefix=STRAIGHT
// RUN: pyopt %s -lower-vectors -O0 | FileCheck %s --check-prefixes=CHECK,PLAIN

// STRAIGHT-NOT: {{scf\.if|alloca}}

#matmul = {
  indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>],
  iterator_types = ["parallel", "parallel", "reduction"]
}

// CHECK-LABEL: @register_tile
// CHECK: scf.for
// CHECK-NOT: vector.shuffle
// FUSED-COUNT-6: vector.fma {{.*}} : vector<16xf32>
// PLAIN-NOT: vector.fma
// PLAIN-COUNT-6: arith.addf {{.*}} : vector<16xf32>
// CHECK: scf.yield
func.func @register_tile(%a: memref<6x?xf32>, %b: memref<?x16xf32>, %init: vector<6x16xf32>, %depth: index) -> vector<6x16xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %pad = arith.constant 0.0 : f32
  %r = scf.for %k = %c0 to %depth step %c1 iter_args(%acc = %init) -> vector<6x16xf32> {
    %column = vector.transfer_read %a[%c0, %k], %pad {in_bounds = [true, true]} : memref<6x?xf32>, vector<6x1xf32>
    %row = vector.transfer_read %b[%k, %c0], %pad {in_bounds = [true, true]} : memref<?x16xf32>, vector<1x16xf32>
    %next = vector.contract #matmul %column, %row, %acc : vector<6x1xf32>, vector<1x16xf32> into vector<6x16xf32>
    scf.yield %next : vector<6x16xf32>
  }
  return %r : vector<6x16xf32>
}

// Rows go from op to op without being put together.
// CHECK-LABEL: @edge_tile
// CHECK-NOT: vector.insert
// CHECK-COUNT-2: vector.maskedload {{.*}} into vector<8xf32>
// CHECK-NOT: vector.insert
// CHECK-COUNT-2: arith.negf {{.*}} : vector<8xf32>
// CHECK-NOT: vector.extract
// CHECK-COUNT-2: vector.maskedstore
func.func @edge_tile(%base: memref<?x?xf32>, %i: index, %rows: index, %columns: index, %pad: f32) {
  %m = vector.create_mask %rows, %columns : vector<2x8xi1>
  %v = vector.transfer_read %base[%i, %i], %pad, %m {in_bounds = [true, true]} : memref<?x?xf32>, vector<2x8xf32>
  %negated = arith.negf %v : vector<2x8xf32>
  vector.transfer_write %negated, %base[%i, %i] : vector<2x8xf32>, memref<?x?xf32>
  return
}

// CHECK-LABEL: @repeated_element
// CHECK-NEXT: %[[X:.*]] = memref.load %arg0[%arg1]
// CHECK-NEXT: vector.broadcast %[[X]] : f32 to vector<16xf32>
func.func @repeated_element(%base: memref<?xf32>, %i: index, %pad: f32) -> vector<16xf32> {
  %r = vector.transfer_read %base[%i], %pad {in_bounds = [true], permutation_map = affine_map<(i) -> (0)>}
    : memref<?xf32>, vector<16xf32>
  return %r : vector<16xf32>
}

// CHECK-LABEL: @transposing_read
// CHECK-COUNT-8: vector.load {{.*}} vector<8xf32>
// CHECK-NOT: vector.extract
// CHECK-COUNT-24: vector.shuffle
// CHECK-NEXT: vector.insert
func.func @transposing_read(%base: memref<8x8xf32>, %pad: f32) -> vector<8x8xf32> {
  %c0 = arith.constant 0 : index
  %r = vector.transfer_read %base[%c0, %c0], %pad {permutation_map = affine_map<(i, j) -> (j, i)>}
    : memref<8x8xf32>, vector<8x8xf32>
  return %r : vector<8x8xf32>
}

// CHECK-LABEL: @masked_sum
// CHECK: %[[NEUTRAL:.*]] = arith.constant dense<-0.000000e+00>
// CHECK: %[[LANES:.*]] = arith.select %arg1, %arg0, %[[NEUTRAL]]
// CHECK: vector.reduction <add>, %[[LANES]], %arg2 : vector<8xf32> into f32
func.func @masked_sum(%v: vector<8xf32>, %m: vector<8xi1>, %acc: f32) -> f32 {
  %r = vector.mask %m { vector.reduction <add>, %v, %acc : vector<8xf32> into f32 } : vector<8xi1> -> f32
  return %r : f32
}

// The insert may have replaced the lane.
// CHECK-LABEL: @not_through_dynamic_insert
// CHECK: %[[NEW:.*]] = vector.insert %arg1, %{{.*}} [%arg2]
// CHECK: vector.extract %[[NEW]][1]
func.func @not_through_dynamic_insert(%old: i32, %new: i32, %i: index) -> i32 {
  %v = vector.broadcast %old : i32 to vector<4xi32>
  %w = vector.insert %new, %v[%i] : i32 into vector<4xi32>
  %r = vector.extract %w[1] : i32 from vector<4xi32>
  return %r : i32
}

// CHECK-LABEL: @tensors_stay
// CHECK-NEXT: vector.transfer_read {{.*}} tensor<?x?xf32>, vector<2x4xf32>
func.func @tensors_stay(%base: tensor<?x?xf32>, %i: index, %pad: f32) -> vector<2x4xf32> {
  %r = vector.transfer_read %base[%i, %i], %pad : tensor<?x?xf32>, vector<2x4xf32>
  return %r : vector<2x4xf32>
}
