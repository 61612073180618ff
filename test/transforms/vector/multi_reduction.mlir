// RUN: pyopt %s -lower-vector-multi-reduction | FileCheck %s --check-prefixes=CHECK,PARALLEL
// RUN: pyopt %s -lower-vector-multi-reduction=lowering-strategy=inner-reduction | FileCheck %s --check-prefixes=CHECK,REDUCTION

// CHECK-LABEL: @row_sums
// PARALLEL: vector.transpose %arg0, [1, 0]
// PARALLEL-COUNT-3: arith.addf {{.*}} : vector<2xf32>
// REDUCTION-COUNT-2: vector.reduction <add>, {{.*}} : vector<3xf32> into f32
func.func @row_sums(%v: vector<2x3xf32>, %acc: vector<2xf32>) -> vector<2xf32> {
  %r = vector.multi_reduction <add>, %v, %acc [1] : vector<2x3xf32> to vector<2xf32>
  return %r : vector<2xf32>
}

// A scalable dimension is never the one that is unrolled.
// CHECK-LABEL: @scalable_rows
// PARALLEL-NEXT: vector.multi_reduction
// REDUCTION-COUNT-2: vector.reduction <maxui>, {{.*}} : vector<[8]xi8> into i8
func.func @scalable_rows(%v: vector<2x[8]xi8>, %acc: vector<2xi8>) -> vector<2xi8> {
  %r = vector.multi_reduction <maxui>, %v, %acc [1] : vector<2x[8]xi8> to vector<2xi8>
  return %r : vector<2xi8>
}
