// RUN: pyopt %s -vector-outerproduct-lowering | FileCheck %s

// CHECK-LABEL: @accumulating
// CHECK-COUNT-3: vector.fma %{{.*}}, %arg1, %{{.*}} : vector<8xf32>
func.func @accumulating(%a: vector<3xf32>, %b: vector<8xf32>, %c: vector<3x8xf32>) -> vector<3x8xf32> {
  %r = vector.outerproduct %a, %b, %c : vector<3xf32>, vector<8xf32>
  return %r : vector<3x8xf32>
}

// CHECK-LABEL: @masked_minimum
// CHECK-NEXT: %[[SPLAT:.*]] = vector.broadcast %arg1
// CHECK-NEXT: %[[PRODUCT:.*]] = arith.mulf %arg0, %[[SPLAT]]
// CHECK-NEXT: %[[LEAST:.*]] = arith.minimumf %[[PRODUCT]], %arg2
// CHECK-NEXT: arith.select %arg3, %[[LEAST]], %arg2
func.func @masked_minimum(%a: vector<[4]xf64>, %x: f64, %c: vector<[4]xf64>, %m: vector<[4]xi1>) -> vector<[4]xf64> {
  %r = vector.mask %m {
    vector.outerproduct %a, %x, %c {kind = #vector.kind<minimumf>} : vector<[4]xf64>, f64
  } : vector<[4]xi1> -> vector<[4]xf64>
  return %r : vector<[4]xf64>
}

// CHECK-LABEL: @rows_cannot_be_counted
// CHECK-NEXT: vector.outerproduct
func.func @rows_cannot_be_counted(%a: vector<[2]xi16>) -> vector<[2]x[2]xi16> {
  %r = vector.outerproduct %a, %a : vector<[2]xi16>, vector<[2]xi16>
  return %r : vector<[2]x[2]xi16>
}
