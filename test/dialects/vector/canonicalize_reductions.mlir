// RUN: pyopt %s -canonicalize | FileCheck %s

// CHECK-LABEL: @no_reduced_dims_keeps_accumulator(
func.func @no_reduced_dims_keeps_accumulator(%v: vector<3xi32>, %acc: vector<3xi32>) -> vector<3xi32> {
  // CHECK-NEXT: arith.maxsi %arg1, %arg0
  %r = vector.multi_reduction <maxsi>, %v, %acc [] : vector<3xi32> to vector<3xi32>
  return %r : vector<3xi32>
}

// CHECK-LABEL: @masked_off_lanes_keep_accumulator(
func.func @masked_off_lanes_keep_accumulator(%v: vector<3x1xf32>, %acc: vector<3xf32>, %m: vector<3x1xi1>) -> vector<3xf32> {
  // CHECK-NEXT: %[[M:.*]] = vector.shape_cast %arg2
  // CHECK: %[[SUM:.*]] = arith.addf %arg1,
  // CHECK-NEXT: arith.select %[[M]], %[[SUM]], %arg1
  %r = vector.mask %m { vector.multi_reduction <add>, %v, %acc [1] : vector<3x1xf32> to vector<3xf32> } : vector<3x1xi1> -> vector<3xf32>
  return %r : vector<3xf32>
}

// CHECK-LABEL: @one_element(
func.func @one_element(%v: vector<1xf32>, %z: vector<f32>, %acc: f32) -> (f32, f32) {
  // CHECK-NEXT: %[[X:.*]] = vector.extract %arg0[0]
  // CHECK-NEXT: arith.mulf %[[X]], %arg2 fastmath<nsz>
  // CHECK-NEXT: vector.extract %arg1[]
  %a = vector.reduction <mul>, %v, %acc fastmath<nsz> : vector<1xf32> into f32
  %b = vector.reduction <add>, %z : vector<f32> into f32
  return %a, %b : f32, f32
}

// CHECK-LABEL: @masked_off_element_is_neutral(
func.func @masked_off_element_is_neutral(%v: vector<1xi8>, %m: vector<1xi1>) -> i8 {
  // CHECK: arith.select %{{.*}}, %{{.*}}, %c127_i8
  %r = vector.mask %m { vector.reduction <minsi>, %v : vector<1xi8> into i8 } : vector<1xi1> -> i8
  return %r : i8
}

// CHECK-LABEL: @scalable_one_is_many(
func.func @scalable_one_is_many(%v: vector<[1]xf32>, %w: vector<3x[1]xf32>, %acc: vector<3xf32>) -> (f32, vector<3xf32>) {
  // CHECK-NEXT: vector.reduction
  // CHECK-NEXT: vector.multi_reduction
  %a = vector.reduction <add>, %v : vector<[1]xf32> into f32
  %b = vector.multi_reduction <add>, %w, %acc [1] : vector<3x[1]xf32> to vector<3xf32>
  return %a, %b : f32, vector<3xf32>
}

// CHECK-LABEL: @sum_with_contraction(
func.func @sum_with_contraction(%v: vector<3xi32>, %w: vector<3xi32>, %c: i32) -> (i32, i32) {
  // CHECK: %[[A:.*]] = vector.contract {{.*}}<add>} %arg0, %arg1, %arg2
  // CHECK: %[[MAX:.*]] = vector.contract {{.*}}<maxsi>} %arg0, %arg1, %c0_i32
  // CHECK: %[[B:.*]] = arith.addi %[[MAX]], %arg2
  // CHECK: return %[[A]], %[[B]]
  %zero = arith.constant 0 : i32
  %dot = vector.contract {
    indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>],
    iterator_types = ["reduction"]
  } %v, %w, %zero : vector<3xi32>, vector<3xi32> into i32
  %a = arith.addi %c, %dot : i32
  %max = vector.contract {
    indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>],
    iterator_types = ["reduction"], kind = #vector.kind<maxsi>
  } %v, %w, %zero : vector<3xi32>, vector<3xi32> into i32
  %b = arith.addi %max, %c : i32
  return %a, %b : i32, i32
}
