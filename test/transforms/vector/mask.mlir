// RUN: pyopt %s -lower-vector-mask | FileCheck %s

// CHECK-LABEL: @read_with_passthru
// CHECK-NEXT: %[[READ:.*]] = vector.transfer_read %arg0[%arg1], %arg2, %arg3
// CHECK-NEXT: arith.select %arg3, %[[READ]], %arg4
func.func @read_with_passthru(%base: memref<?xi8>, %i: index, %pad: i8, %m: vector<5xi1>, %rest: vector<5xi8>) -> vector<5xi8> {
  %r = vector.mask %m, %rest { vector.transfer_read %base[%i], %pad : memref<?xi8>, vector<5xi8> } : vector<5xi1> -> vector<5xi8>
  return %r : vector<5xi8>
}

// CHECK-LABEL: @two_masks
// CHECK-NEXT: %[[BOTH:.*]] = arith.andi %arg3, %arg4
// CHECK-NEXT: vector.transfer_write %arg2, %arg0[%arg1], %[[BOTH]]
func.func @two_masks(%base: memref<?xi8>, %i: index, %v: vector<5xi8>, %own: vector<5xi1>, %m: vector<5xi1>) {
  vector.mask %m { vector.transfer_write %v, %base[%i], %own : vector<5xi8>, memref<?xi8> } : vector<5xi1>
  return
}

// CHECK-LABEL: @gather_keeps_its_own_mask
// CHECK-DAG: %[[REST:.*]] = arith.select %arg4, %arg2, %{{.*}}
// CHECK-DAG: %[[BOTH:.*]] = arith.andi %arg3, %arg4
// CHECK: vector.gather %arg0[%arg1] [%arg2], %[[BOTH]], %[[REST]]
func.func @gather_keeps_its_own_mask(%base: memref<?xi32>, %i: index, %v: vector<3xi32>, %own: vector<3xi1>, %m: vector<3xi1>) -> vector<3xi32> {
  %r = vector.mask %m {
    vector.gather %base[%i] [%v], %own, %v : memref<?xi32>, vector<3xi32>, vector<3xi1>, vector<3xi32> into vector<3xi32>
  } : vector<3xi1> -> vector<3xi32>
  return %r : vector<3xi32>
}

// CHECK-LABEL: @reduction_stays_masked
// CHECK-NEXT: vector.mask %arg1 { vector.reduction
func.func @reduction_stays_masked(%v: vector<3xi32>, %m: vector<3xi1>) -> i32 {
  %r = vector.mask %m { vector.reduction <xor>, %v : vector<3xi32> into i32 } : vector<3xi1> -> i32
  return %r : i32
}
