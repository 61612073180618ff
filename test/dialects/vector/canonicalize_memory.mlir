// RUN: pyopt %s -canonicalize | FileCheck %s

// CHECK-LABEL: @known_masks(
func.func @known_masks(%m: memref<9xf32>, %i: index, %v: vector<3xf32>, %at: vector<3xi32>) -> (vector<3xf32>, vector<3xf32>, vector<3xf32>) {
  // CHECK-NEXT: %[[A:.*]] = vector.load %arg0[%arg1]
  // CHECK-NEXT: vector.store %arg2, %arg0[%arg1]
  // CHECK-NEXT: return %[[A]], %arg2, %arg2
  %all = vector.constant_mask [3] : vector<3xi1>
  %none = vector.constant_mask [0] : vector<3xi1>
  %a = vector.expandload %m[%i], %all, %v : memref<9xf32>, vector<3xi1>, vector<3xf32> into vector<3xf32>
  %b = vector.maskedload %m[%i], %none, %v : memref<9xf32>, vector<3xi1>, vector<3xf32> into vector<3xf32>
  %c = vector.gather %m[%i] [%at], %none, %v : memref<9xf32>, vector<3xi32>, vector<3xi1>, vector<3xf32> into vector<3xf32>
  vector.maskedstore %m[%i], %all, %v : memref<9xf32>, vector<3xi1>, vector<3xf32>
  vector.compressstore %m[%i], %none, %v : memref<9xf32>, vector<3xi1>, vector<3xf32>
  vector.scatter %m[%i] [%at], %none, %v : memref<9xf32>, vector<3xi32>, vector<3xi1>, vector<3xf32>
  return %a, %b, %c : vector<3xf32>, vector<3xf32>, vector<3xf32>
}

// CHECK-LABEL: @scatter_of_nothing(
func.func @scatter_of_nothing(%t: tensor<9xf32>, %i: index, %v: vector<3xf32>, %at: vector<3xi32>) -> tensor<9xf32> {
  // CHECK-NEXT: return %arg0
  %none = arith.constant dense<false> : vector<3xi1>
  %r = vector.scatter %t[%i] [%at], %none, %v : tensor<9xf32>, vector<3xi32>, vector<3xi1>, vector<3xf32> -> tensor<9xf32>
  return %r : tensor<9xf32>
}

// CHECK-LABEL: @consecutive_lanes(
func.func @consecutive_lanes(%m: memref<9xf32>, %i: index, %v: vector<3xf32>, %k: vector<3xi1>) {
  // CHECK: vector.maskedload
  // CHECK: vector.maskedstore
  // CHECK: vector.scatter
  %step = vector.step : vector<3xindex>
  %list = arith.constant dense<[0, 1, 2]> : vector<3xi32>
  %later = arith.constant dense<[1, 2, 3]> : vector<3xi32>
  %a = vector.gather %m[%i] [%step], %k, %v : memref<9xf32>, vector<3xindex>, vector<3xi1>, vector<3xf32> into vector<3xf32>
  vector.scatter %m[%i] [%list], %k, %a : memref<9xf32>, vector<3xi32>, vector<3xi1>, vector<3xf32>
  vector.scatter %m[%i] [%later], %k, %a : memref<9xf32>, vector<3xi32>, vector<3xi1>, vector<3xf32>
  return
}

// CHECK-LABEL: @masked_gather_stays(
func.func @masked_gather_stays(%m: memref<9xf32>, %i: index, %v: vector<3xf32>, %k: vector<3xi1>) -> vector<3xf32> {
  // CHECK: vector.mask %arg3 { vector.gather
  %step = vector.step : vector<3xindex>
  %a = vector.mask %k { vector.gather %m[%i] [%step], %k, %v : memref<9xf32>, vector<3xindex>, vector<3xi1>, vector<3xf32> into vector<3xf32> } : vector<3xi1> -> vector<3xf32>
  return %a : vector<3xf32>
}

// CHECK-LABEL: @casts(
func.func @casts(%m: memref<9xf32>, %any: memref<9xf32, strided<[?]>>, %i: index) {
  // CHECK: %[[UNIT:.*]] = memref.cast %arg1
  // CHECK: vector.load %arg0[
  // CHECK: vector.store %{{.*}}, %[[UNIT]][
  // CHECK: vector.transfer_write %{{.*}}, %arg0[
  %open = memref.cast %m : memref<9xf32> to memref<?xf32>
  %unit = memref.cast %any : memref<9xf32, strided<[?]>> to memref<9xf32>
  %v = vector.load %open[%i] : memref<?xf32>, vector<3xf32>
  vector.store %v, %unit[%i] : memref<9xf32>, vector<3xf32>
  vector.transfer_write %v, %open[%i] : vector<3xf32>, memref<?xf32>
  return
}

// CHECK-LABEL: @bounds_and_full_masks(
func.func @bounds_and_full_masks(%m: memref<4x9xf32>, %v: vector<2x3xf32>, %s: vector<2x[3]xf32>) {
  // CHECK: %arg0[%c2, %c2] {in_bounds = [true, true]}
  // CHECK: %arg0[%c3, %c2] {in_bounds = [false, true]}
  // CHECK: %arg0[%c2, %c2] {in_bounds = [true, false]}
  %two = arith.constant 2 : index
  %three = arith.constant 3 : index
  %all = vector.constant_mask [2, 3] : vector<2x3xi1>
  vector.transfer_write %v, %m[%two, %two], %all : vector<2x3xf32>, memref<4x9xf32>
  vector.transfer_write %v, %m[%three, %two] : vector<2x3xf32>, memref<4x9xf32>
  vector.transfer_write %s, %m[%two, %two] : vector<2x[3]xf32>, memref<4x9xf32>
  return
}

// CHECK-LABEL: @read_after_write(
func.func @read_after_write(%t: tensor<9xf32>, %v: vector<3xf32>, %w: vector<3xf32>, %pad: f32, %k: vector<3xi1>) -> (vector<3xf32>, vector<3xf32>, vector<3xf32>) {
  // CHECK: %[[B:.*]] = vector.transfer_read
  // CHECK: %[[C:.*]] = vector.mask %arg4 { vector.transfer_read
  // CHECK: return %arg1, %[[B]], %[[C]]
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %one = vector.transfer_write %v, %t[%c0] : vector<3xf32>, tensor<9xf32>
  %apart = vector.transfer_write %w, %one[%c3] : vector<3xf32>, tensor<9xf32>
  %a = vector.transfer_read %apart[%c0], %pad : tensor<9xf32>, vector<3xf32>
  %over = vector.transfer_write %w, %one[%c2] : vector<3xf32>, tensor<9xf32>
  %b = vector.transfer_read %over[%c0], %pad : tensor<9xf32>, vector<3xf32>
  %c = vector.mask %k { vector.transfer_read %one[%c0], %pad : tensor<9xf32>, vector<3xf32> } : vector<3xi1> -> vector<3xf32>
  return %a, %b, %c : vector<3xf32>, vector<3xf32>, vector<3xf32>
}

// CHECK-LABEL: @columns_overlap(
func.func @columns_overlap(%t: tensor<9x9xf32>, %v: vector<3xf32>, %w: vector<3xf32>, %pad: f32) -> vector<3xf32> {
  // CHECK: vector.transfer_read
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = vector.transfer_write %v, %t[%c0, %c0] {permutation_map = affine_map<(i, j) -> (i)>} : vector<3xf32>, tensor<9x9xf32>
  %two = vector.transfer_write %w, %one[%c1, %c0] {permutation_map = affine_map<(i, j) -> (i)>} : vector<3xf32>, tensor<9x9xf32>
  %r = vector.transfer_read %two[%c0, %c0], %pad {permutation_map = affine_map<(i, j) -> (i)>} : tensor<9x9xf32>, vector<3xf32>
  return %r : vector<3xf32>
}

// CHECK-LABEL: @masked_read_of_padding(
func.func @masked_read_of_padding(%t: tensor<3xf32>, %k: vector<3xi1>) -> (vector<3xf32>, vector<3xf32>) {
  // CHECK: %[[ONES:.*]] = arith.constant dense<1.0
  // CHECK: %[[B:.*]] = vector.transfer_read
  // CHECK: return %[[ONES]], %[[B]]
  %c0 = arith.constant 0 : index
  %ones = arith.constant dense<1.0> : vector<3xf32>
  %one = arith.constant 1.0 : f32
  %two = arith.constant 2.0 : f32
  %w = vector.transfer_write %ones, %t[%c0], %k : vector<3xf32>, tensor<3xf32>
  %a = vector.transfer_read %w[%c0], %one, %k : tensor<3xf32>, vector<3xf32>
  %b = vector.transfer_read %w[%c0], %two, %k : tensor<3xf32>, vector<3xf32>
  return %a, %b : vector<3xf32>, vector<3xf32>
}

// CHECK-LABEL: @read_undoes_rotating_write(
func.func @read_undoes_rotating_write(%t: tensor<2x2x2xf32>, %v: vector<2x2x2xf32>, %pad: f32) -> vector<2x2x2xf32> {
  // Dimension i of the tensor is the last of the vector, so it has to come first again.
  // CHECK-NEXT: vector.transpose %arg1, [2, 0, 1]
  %c0 = arith.constant 0 : index
  %w = vector.transfer_write %v, %t[%c0, %c0, %c0] {permutation_map = affine_map<(i, j, k) -> (j, k, i)>} : vector<2x2x2xf32>, tensor<2x2x2xf32>
  %r = vector.transfer_read %w[%c0, %c0, %c0], %pad : tensor<2x2x2xf32>, vector<2x2x2xf32>
  return %r : vector<2x2x2xf32>
}

// CHECK-LABEL: @copies(
func.func @copies(%s: tensor<3xf32>, %t: tensor<3xf32>, %pad: f32, %k: vector<3xi1>) -> (tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) {
  // CHECK: %[[B:.*]] = vector.transfer_write %{{.*}}, %arg1[%c0], %arg3
  // CHECK: %[[C:.*]] = vector.mask %arg3 { vector.transfer_write
  // CHECK: return %arg0, %[[B]], %[[C]]
  %c0 = arith.constant 0 : index
  %v = vector.transfer_read %s[%c0], %pad : tensor<3xf32>, vector<3xf32>
  %a = vector.transfer_write %v, %t[%c0] : vector<3xf32>, tensor<3xf32>
  %b = vector.transfer_write %v, %t[%c0], %k : vector<3xf32>, tensor<3xf32>
  %c = vector.mask %k { vector.transfer_write %v, %t[%c0] : vector<3xf32>, tensor<3xf32> } : vector<3xi1> -> tensor<3xf32>
  return %a, %b, %c : tensor<3xf32>, tensor<3xf32>, tensor<3xf32>
}

// CHECK-LABEL: @write_after_read(
func.func @write_after_read(%t: tensor<?xf32>, %pad: f32, %i: index, %j: index) -> (tensor<?xf32>, tensor<?xf32>) {
  // CHECK: %[[B:.*]] = vector.transfer_write %{{.*}}, %arg0[%arg3]
  // CHECK: return %arg0, %[[B]]
  %v = vector.transfer_read %t[%i], %pad : tensor<?xf32>, vector<3xf32>
  %a = vector.transfer_write %v, %t[%i] : vector<3xf32>, tensor<?xf32>
  %b = vector.transfer_write %v, %t[%j] : vector<3xf32>, tensor<?xf32>
  return %a, %b : tensor<?xf32>, tensor<?xf32>
}

// CHECK-LABEL: @write_after_write(
func.func @write_after_write(%t: tensor<?xf32>, %v: vector<3xf32>, %w: vector<3xf32>, %i: index, %k: vector<3xi1>) -> (tensor<?xf32>, tensor<?xf32>) {
  // CHECK: %[[FIRST:.*]] = vector.transfer_write %arg1, %arg0[
  // CHECK: vector.transfer_write %arg2, %arg0[
  // CHECK: vector.mask %arg4 { vector.transfer_write %arg2, %[[FIRST]][
  %first = vector.transfer_write %v, %t[%i] : vector<3xf32>, tensor<?xf32>
  %a = vector.transfer_write %w, %first[%i] : vector<3xf32>, tensor<?xf32>
  %b = vector.mask %k { vector.transfer_write %w, %first[%i] : vector<3xf32>, tensor<?xf32> } : vector<3xi1> -> tensor<?xf32>
  return %a, %b : tensor<?xf32>, tensor<?xf32>
}

// CHECK-LABEL: @cast_stays_out_of_mask(
func.func @cast_stays_out_of_mask(%t: tensor<9xf32>, %v: vector<3xf32>, %i: index, %k: vector<3xi1>) -> tensor<?xf32> {
  // CHECK: tensor.cast
  // CHECK: vector.mask %arg3 { vector.transfer_write
  %open = tensor.cast %t : tensor<9xf32> to tensor<?xf32>
  %r = vector.mask %k { vector.transfer_write %v, %open[%i] : vector<3xf32>, tensor<?xf32> } : vector<3xi1> -> tensor<?xf32>
  return %r : tensor<?xf32>
}

// CHECK-LABEL: @write_into_inserted_slice(
func.func @write_into_inserted_slice(%v: vector<3xf32>, %scratch: tensor<3xf32>, %t: tensor<9xf32>, %n: index) -> (tensor<9xf32>, tensor<9xf32>) {
  // CHECK: %[[PLACE:.*]] = tensor.extract_slice %arg2[5] [%arg3]
  // CHECK: vector.transfer_write %arg0, %[[PLACE]][%c0] :
  // CHECK: vector.transfer_write %arg0, %arg1[%c0]
  %c0 = arith.constant 0 : index
  %w = vector.transfer_write %v, %scratch[%c0] : vector<3xf32>, tensor<3xf32>
  %head = tensor.extract_slice %w[0] [%n] [1] : tensor<3xf32> to tensor<?xf32>
  %a = tensor.insert_slice %head into %t[5] [%n] [1] : tensor<?xf32> into tensor<9xf32>
  %x = vector.transfer_write %v, %scratch[%c0] : vector<3xf32>, tensor<3xf32>
  %tail = tensor.extract_slice %x[1] [%n] [1] : tensor<3xf32> to tensor<?xf32>
  %b = tensor.insert_slice %tail into %t[5] [%n] [1] : tensor<?xf32> into tensor<9xf32>
  return %a, %b : tensor<9xf32>, tensor<9xf32>
}
