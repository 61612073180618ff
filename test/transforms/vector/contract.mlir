// RUN: pyopt %s -vector-contract-lowering | FileCheck %s --check-prefixes=CHECK,DOT
// RUN: pyopt %s -vector-contract-lowering=strategy=outerproduct | FileCheck %s --check-prefixes=CHECK,OUTER
// RUN: pyopt %s -vector-contract-lowering=strategy=matmul | FileCheck %s --check-prefixes=CHECK,MATMUL
// RUN: pyopt %s -vector-contract-lowering=strategy=parallelarith | FileCheck %s --check-prefixes=CHECK,ARITH
// RUN: pyopt %s -vector-contract-lowering --match-upstream | FileCheck %s --check-prefix=UPSTREAM

#matmul = {
  indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>],
  iterator_types = ["parallel", "parallel", "reduction"]
}
#largest = {
  indexing_maps = [affine_map<(m, k) -> (m, k)>, affine_map<(m, k) -> (k)>, affine_map<(m, k) -> (m)>],
  iterator_types = ["parallel", "reduction"], kind = #vector.kind<maxsi>
}

// CHECK-LABEL: @one_step
// DOT: vector.transpose %arg1, [1, 0]
// DOT-COUNT-6: vector.reduction <add>
// DOT: arith.addf %{{.*}}, %arg2
// OUTER: vector.outerproduct %{{.*}}, %{{.*}}, %arg2
// OUTER-NEXT: return
// MATMUL: %[[A:.*]] = vector.shape_cast %arg0
// MATMUL: %[[B:.*]] = vector.shape_cast %arg1
// MATMUL: llvm.intr.matrix.multiply %[[B]], %[[A]] {lhs_columns = 1 : i32, lhs_rows = 2 : i32, rhs_columns = 3 : i32}
// ARITH: vector.fma %{{.*}}, %{{.*}}, %arg2 : vector<3x2xf32>
func.func @one_step(%a: vector<3x1xf32>, %b: vector<1x2xf32>, %c: vector<3x2xf32>) -> vector<3x2xf32> {
  %r = vector.contract #matmul %a, %b, %c : vector<3x1xf32>, vector<1x2xf32> into vector<3x2xf32>
  return %r : vector<3x2xf32>
}

// A mask rules out the intrinsic, and two steps rule out elementwise arithmetic.
// CHECK-LABEL: @masked
// DOT-COUNT-2: vector.mask %{{.*}} { vector.reduction <add>
// MATMUL-COUNT-2: vector.mask %{{.*}} { vector.reduction <add>
// ARITH-COUNT-2: vector.mask %{{.*}} { vector.reduction <add>
// OUTER: vector.transpose %arg3, [2, 0, 1]
// OUTER-COUNT-2: vector.mask %{{.*}} { vector.outerproduct
func.func @masked(%a: vector<1x2xf32>, %b: vector<2x2xf32>, %c: vector<1x2xf32>, %m: vector<1x2x2xi1>) -> vector<1x2xf32> {
  %r = vector.mask %m {
    vector.contract #matmul %a, %b, %c : vector<1x2xf32>, vector<2x2xf32> into vector<1x2xf32>
  } : vector<1x2x2xi1> -> vector<1x2xf32>
  return %r : vector<1x2xf32>
}

// CHECK-LABEL: @widening_maximum
// CHECK: arith.extsi
// DOT: vector.reduction <maxsi>
// OUTER: vector.outerproduct {{.*}} {kind = #vector.kind<maxsi>}
// CHECK-NOT: vector.contract
// UPSTREAM-LABEL: @widening_maximum
// UPSTREAM-NEXT: vector.contract
func.func @widening_maximum(%a: vector<2x3xi8>, %x: vector<3xi8>, %c: vector<2xi32>) -> vector<2xi32> {
  %r = vector.contract #largest %a, %x, %c : vector<2x3xi8>, vector<3xi8> into vector<2xi32>
  return %r : vector<2xi32>
}

// Only outer products leave a scalable row whole.
// CHECK-LABEL: @scalable_rows
// CHECK-COUNT-2: vector.outerproduct {{.*}} : vector<3xf32>, vector<[4]xf32>
// UPSTREAM-LABEL: @scalable_rows
// UPSTREAM-NOT: vector.reduction
func.func @scalable_rows(%a: vector<3x2xf32>, %b: vector<2x[4]xf32>, %c: vector<3x[4]xf32>) -> vector<3x[4]xf32> {
  %r = vector.contract #matmul %a, %b, %c : vector<3x2xf32>, vector<2x[4]xf32> into vector<3x[4]xf32>
  return %r : vector<3x[4]xf32>
}

// CHECK-LABEL: @scalable_reduction
// CHECK-NOT: vector.outerproduct
// CHECK-COUNT-2: vector.reduction <maxsi>, {{.*}} : vector<[4]xi32> into i32
// UPSTREAM-LABEL: @scalable_reduction
func.func @scalable_reduction(%a: vector<2x[4]xi32>, %x: vector<[4]xi32>, %c: vector<2xi32>) -> vector<2xi32> {
  %r = vector.contract #largest %a, %x, %c : vector<2x[4]xi32>, vector<[4]xi32> into vector<2xi32>
  return %r : vector<2xi32>
}
