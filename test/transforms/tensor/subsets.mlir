// RUN: pyopt %s -fold-tensor-subset-ops | FileCheck %s

// CHECK-LABEL: @read
// CHECK-NOT: extract_slice
// CHECK: %[[ROW:.*]] = affine.apply {{.*}}[%arg1, %arg2]
// CHECK: vector.transfer_read %arg0[%[[ROW]], %c3, %c3]
// CHECK-SAME: permutation_map
func.func @read(%t: tensor<9x9x9xf32>, %i: index, %j: index, %zero: f32) -> vector<2x4xf32> {
  %c1 = arith.constant 1 : index
  %s = tensor.extract_slice %t[%i, 3, 2] [4, 1, 6] [1, 1, 1] : tensor<9x9x9xf32> to tensor<4x6xf32>
  %v = vector.transfer_read %s[%j, %c1], %zero {in_bounds = [true, true]} : tensor<4x6xf32>, vector<2x4xf32>
  return %v : vector<2x4xf32>
}

// CHECK-LABEL: @masked_read
// CHECK: %[[AT:.*]] = affine.apply
// CHECK-NEXT: vector.mask %arg2 { vector.transfer_read %arg0[%[[AT]]]
func.func @masked_read(%t: tensor<9xf32>, %i: index, %m: vector<4xi1>, %zero: f32) -> vector<4xf32> {
  %s = tensor.extract_slice %t[2] [6] [1] : tensor<9xf32> to tensor<6xf32>
  %v = vector.mask %m { vector.transfer_read %s[%i], %zero {in_bounds = [true]} : tensor<6xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  return %v : vector<4xf32>
}

// CHECK-LABEL: @reads_that_need_the_slice
// CHECK-COUNT-2: tensor.extract_slice
func.func @reads_that_need_the_slice(%t: tensor<9xf32>, %i: index, %zero: f32) -> (vector<4xf32>, vector<4xf32>) {
  %short = tensor.extract_slice %t[2] [3] [1] : tensor<9xf32> to tensor<3xf32>
  %strided = tensor.extract_slice %t[0] [4] [2] : tensor<9xf32> to tensor<4xf32>
  %a = vector.transfer_read %short[%i], %zero : tensor<3xf32>, vector<4xf32>
  %b = vector.transfer_read %strided[%i], %zero {in_bounds = [true]} : tensor<4xf32>, vector<4xf32>
  return %a, %b : vector<4xf32>, vector<4xf32>
}

// CHECK-LABEL: @writes
// CHECK: %[[WHOLE:.*]] = vector.transfer_write %arg0, %arg3[%arg4]
// CHECK: %[[PART:.*]] = vector.transfer_write %arg0, %arg2[%c0]
// CHECK: tensor.insert_slice %[[PART]] into %[[WHOLE]]
func.func @writes(%v: vector<4xf32>, %exact: tensor<4xf32>, %longer: tensor<5xf32>, %d: tensor<20xf32>, %i: index) -> tensor<20xf32> {
  %c0 = arith.constant 0 : index
  %a = vector.transfer_write %v, %exact[%c0] {in_bounds = [true]} : vector<4xf32>, tensor<4xf32>
  %x = tensor.insert_slice %a into %d[%i] [4] [1] : tensor<4xf32> into tensor<20xf32>
  %b = vector.transfer_write %v, %longer[%c0] {in_bounds = [true]} : vector<4xf32>, tensor<5xf32>
  %y = tensor.insert_slice %b into %x[10] [5] [1] : tensor<5xf32> into tensor<20xf32>
  return %y : tensor<20xf32>
}

// CHECK-LABEL: @parallel_insertion
// CHECK-NOT: tensor.insert_slice
// CHECK: tensor.parallel_insert_slice %arg0 into %{{.*}} [1, %arg3] [1, 1]
func.func @parallel_insertion(%t: tensor<?xf32>, %row: tensor<1x?xf32>, %d: tensor<4x?xf32>, %n: index) -> tensor<4x?xf32> {
  %r = scf.forall (%i) in (4) shared_outs(%o = %d) -> tensor<4x?xf32> {
    %x = tensor.insert_slice %t into %row[0, 0] [1, %n] [1, 1] : tensor<?xf32> into tensor<1x?xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %x into %o[%i, 0] [1, %n] [1, 1] : tensor<1x?xf32> into tensor<4x?xf32>
    }
  }
  return %r : tensor<4x?xf32>
}

// CHECK-LABEL: @partial_insertion
// CHECK-COUNT-2: tensor.insert_slice
func.func @partial_insertion(%t: tensor<2xf32>, %s: tensor<3xf32>, %d: tensor<8xf32>) -> tensor<8xf32> {
  %x = tensor.insert_slice %t into %s[0] [2] [1] : tensor<2xf32> into tensor<3xf32>
  %y = tensor.insert_slice %x into %d[4] [3] [1] : tensor<3xf32> into tensor<8xf32>
  return %y : tensor<8xf32>
}
