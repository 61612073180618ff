// RUN: pyopt %s -canonicalize | FileCheck %s

// CHECK-LABEL: @known_sizes(
func.func @known_sizes(%n: index) -> (vector<3x5xi1>, vector<3x5xi1>, vector<3x5xi1>, vector<3x5xi1>) {
  // CHECK-DAG: dense<true>
  // CHECK-DAG: dense<false>
  // CHECK-DAG: vector.constant_mask [2, 5]
  // CHECK-DAG: vector.create_mask %c2, %arg0
  %two = arith.constant 2 : index
  %nine = arith.constant 9 : index
  %below = arith.constant -3 : index
  %a = vector.create_mask %two, %nine : vector<3x5xi1>
  %b = vector.create_mask %nine, %nine : vector<3x5xi1>
  %c = vector.create_mask %nine, %below : vector<3x5xi1>
  %d = vector.create_mask %two, %n : vector<3x5xi1>
  return %a, %b, %c, %d : vector<3x5xi1>, vector<3x5xi1>, vector<3x5xi1>, vector<3x5xi1>
}

// CHECK-LABEL: @scalable_sizes(
func.func @scalable_sizes() -> (vector<[2]xi1>, vector<[2]xi1>, vector<[4]xi1>) {
  // CHECK: dense<true> : vector<[2]xi1>
  // CHECK: vector.create_mask %c2 : vector<[2]xi1>
  // CHECK: vector.create_mask %{{.*}} : vector<[4]xi1>
  %two = arith.constant 2 : index
  %scale = vector.vscale
  %lanes = arith.muli %two, %scale : index
  %a = vector.create_mask %lanes : vector<[2]xi1>
  %b = vector.create_mask %two : vector<[2]xi1>
  %c = vector.create_mask %lanes : vector<[4]xi1>
  return %a, %b, %c : vector<[2]xi1>, vector<[2]xi1>, vector<[4]xi1>
}

// CHECK-LABEL: @rows(
func.func @rows(%n: index, %i: index) -> (vector<5xi1>, vector<5xi1>, vector<5xi1>) {
  // CHECK: dense<false>
  // CHECK: vector.create_mask %arg0 : vector<5xi1>
  // CHECK: vector.extract %{{.*}}[%arg1]
  %two = arith.constant 2 : index
  %m = vector.create_mask %two, %n : vector<3x5xi1>
  %a = vector.extract %m[1] : vector<5xi1> from vector<3x5xi1>
  %b = vector.extract %m[2] : vector<5xi1> from vector<3x5xi1>
  %c = vector.extract %m[%i] : vector<5xi1> from vector<3x5xi1>
  return %a, %b, %c : vector<5xi1>, vector<5xi1>, vector<5xi1>
}

// CHECK-LABEL: @rows_of_constant_mask(
func.func @rows_of_constant_mask(%i: index) -> (vector<5xi1>, vector<5xi1>, i1) {
  // CHECK: vector.constant_mask [2, 3]
  %m = vector.constant_mask [2, 3] : vector<3x5xi1>
  %a = vector.extract %m[1] : vector<5xi1> from vector<3x5xi1>
  %b = vector.extract %m[%i] : vector<5xi1> from vector<3x5xi1>
  %c = vector.extract %m[2, 1] : i1 from vector<3x5xi1>
  return %a, %b, %c : vector<5xi1>, vector<5xi1>, i1
}

// CHECK-LABEL: @rearranged(
func.func @rearranged(%m: index, %n: index) -> (vector<5x3xi1>, vector<2x5xi1>, vector<2x2xi1>, vector<5x3xi1>) {
  // CHECK: vector.create_mask %arg1, %arg0 : vector<5x3xi1>
  // CHECK: %[[CLAMPED:.*]] = arith.maxsi %arg0, %c0
  // CHECK: %[[LEFT:.*]] = arith.subi %[[CLAMPED]], %c1
  // CHECK: vector.create_mask %[[LEFT]], %arg1 : vector<2x5xi1>
  // CHECK: vector.constant_mask [1, 2] : vector<2x2xi1>
  // CHECK: vector.constant_mask [4, 2] : vector<5x3xi1>
  %mask = vector.create_mask %m, %n : vector<3x5xi1>
  %a = vector.transpose %mask, [1, 0] : vector<3x5xi1> to vector<5x3xi1>
  %b = vector.extract_strided_slice %mask {offsets = [1], sizes = [2], strides = [1]} : vector<3x5xi1> to vector<2x5xi1>
  %fixed = vector.constant_mask [2, 4] : vector<3x5xi1>
  %c = vector.extract_strided_slice %fixed {offsets = [1, 1], sizes = [2, 2], strides = [1, 1]} : vector<3x5xi1> to vector<2x2xi1>
  %d = vector.transpose %fixed, [1, 0] : vector<3x5xi1> to vector<5x3xi1>
  return %a, %b, %c, %d : vector<5x3xi1>, vector<2x5xi1>, vector<2x2xi1>, vector<5x3xi1>
}

// CHECK-LABEL: @trailing_unit_dims(
func.func @trailing_unit_dims(%m: index, %n: index) -> (vector<3xi1>, vector<3xi1>) {
  // CHECK-NEXT: vector.create_mask %arg0 : vector<3xi1>
  // CHECK: vector.shape_cast
  %one = arith.constant 1 : index
  %set = vector.create_mask %m, %one : vector<3x1xi1>
  %a = vector.shape_cast %set : vector<3x1xi1> to vector<3xi1>
  %unknown = vector.create_mask %m, %n : vector<3x1xi1>
  %b = vector.shape_cast %unknown : vector<3x1xi1> to vector<3xi1>
  return %a, %b : vector<3xi1>, vector<3xi1>
}

// CHECK-LABEL: @idle_masks(
func.func @idle_masks(%v: vector<3xf32>, %w: vector<3xf32>, %m: vector<3xi1>) -> (f32, f32, vector<3xf32>, vector<3xf32>) {
  // CHECK-NEXT: %[[A:.*]] = vector.reduction <add>
  // CHECK-NEXT: %[[B:.*]] = vector.mask %arg2 { vector.reduction <mul>
  // CHECK-NEXT: %[[D:.*]] = arith.select %arg2, %arg0, %arg1
  // CHECK-NEXT: return %[[A]], %[[B]], %arg0, %[[D]]
  %all = vector.constant_mask [3] : vector<3xi1>
  %a = vector.mask %all { vector.reduction <add>, %v : vector<3xf32> into f32 } : vector<3xi1> -> f32
  %b = vector.mask %m { vector.reduction <mul>, %v : vector<3xf32> into f32 } : vector<3xi1> -> f32
  %c = vector.mask %m { vector.yield %v : vector<3xf32> } : vector<3xi1> -> vector<3xf32>
  %d = vector.mask %m, %w { vector.yield %v : vector<3xf32> } : vector<3xi1> -> vector<3xf32>
  vector.mask %m {} : vector<3xi1>
  return %a, %b, %c, %d : f32, f32, vector<3xf32>, vector<3xf32>
}
