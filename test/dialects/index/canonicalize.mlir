// RUN: pyopt %s -canonicalize | FileCheck %s

// CHECK-LABEL: @constants(
// CHECK-DAG: %[[C0:.+]] = index.constant -4
// CHECK-DAG: %[[C1:.+]] = index.constant 4294967298
// CHECK-DAG: %[[C2:.+]] = index.bool.constant false
// CHECK-DAG: %[[C3:.+]] = index.constant -7
// CHECK: return %[[C0]], %[[C1]], %[[C2]], %[[C3]] : index, index, i1, index
func.func @constants() -> (index, index, i1, index) {
  %cm7 = arith.constant -7 : index
  %c2 = arith.constant 2 : index
  %c4294967296 = arith.constant 4294967296 : index
  %cm7_2 = arith.constant -7 : i8
  %0 = index.floordivs %cm7, %c2
  %1 = index.add %c4294967296, %c2
  %2 = index.cmp ult(%cm7, %c2)
  %3 = index.casts %cm7_2 : i8 to index
  return %0, %1, %2, %3 : index, index, i1, index
}

// CHECK-LABEL: @results_that_depend_on_the_width(
// CHECK-DAG: %[[C0:.+]] = arith.constant 3 : index
// CHECK-DAG: %[[C1:.+]] = arith.constant 32 : index
// CHECK-DAG: %[[C2:.+]] = arith.constant 4294967296 : index
// CHECK-DAG: %[[C3:.+]] = arith.constant 0 : index
// CHECK-DAG: %[[C4:.+]] = index.constant 6148914691236517202
// CHECK: %[[V0:.+]] = index.shl %[[C0]], %[[C1]]
// CHECK-NEXT: %[[V1:.+]] = index.cmp eq(%[[C2]], %[[C3]])
// CHECK-NEXT: %[[V2:.+]] = index.rems %[[C0]], %[[C3]]
// CHECK-NEXT: return %[[C4]], %[[V0]], %[[V1]], %[[V2]] : index, index, i1, index
func.func @results_that_depend_on_the_width() -> (index, index, i1, index) {
  %cm8 = arith.constant -8 : index
  %c3 = arith.constant 3 : index
  %c32 = arith.constant 32 : index
  %c4294967296 = arith.constant 4294967296 : index
  %c0 = arith.constant 0 : index
  %0 = index.divu %cm8, %c3
  %1 = index.shl %c3, %c32
  %2 = index.cmp eq(%c4294967296, %c0)
  %3 = index.rems %c3, %c0
  return %0, %1, %2, %3 : index, index, i1, index
}

// CHECK-LABEL: @identities(
// CHECK-DAG: %[[C0:.+]] = arith.constant 0 : index
// CHECK-DAG: %[[C1:.+]] = index.bool.constant true
// CHECK: %[[V0:.+]] = index.sub %[[C0]], %arg0
// CHECK-NEXT: return %arg0, %arg0, %[[C1]], %[[V0]] : index, index, i1, index
func.func @identities(%i: index) -> (index, index, i1, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = index.add %i, %c0
  %1 = index.mul %c1, %i
  %2 = index.cmp sle(%i, %i)
  %3 = index.sub %c0, %i
  return %0, %1, %2, %3 : index, index, i1, index
}

// CHECK-LABEL: @merged_constants(
// CHECK-DAG: %[[C0:.+]] = arith.constant 3 : index
// CHECK-DAG: %[[C1:.+]] = arith.constant 5 : index
// CHECK-DAG: %[[C2:.+]] = index.constant 15
// CHECK: %[[V0:.+]] = index.mul %arg0, %[[C2]]
// CHECK-NEXT: %[[V1:.+]] = index.mul %arg0, %[[C0]]
// CHECK-NEXT: %[[V2:.+]] = index.add %[[V1]], %[[C1]]
// CHECK-NEXT: return %[[V0]], %[[V2]] : index, index
func.func @merged_constants(%i: index) -> (index, index) {
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %0 = index.mul %i, %c3
  %1 = index.mul %0, %c5
  %2 = index.mul %i, %c3
  %3 = index.add %2, %c5
  return %1, %3 : index, index
}

// CHECK-LABEL: @compared_extremum(
// CHECK-DAG: %[[C0:.+]] = arith.constant 3 : index
// CHECK-DAG: %[[C1:.+]] = index.bool.constant true
// CHECK: %[[V0:.+]] = index.maxs %arg0, %[[C0]]
// CHECK-NEXT: %[[V1:.+]] = index.cmp sgt(%[[V0]], %[[C0]])
// CHECK-NEXT: return %[[C1]], %[[V1]] : i1, i1
func.func @compared_extremum(%i: index) -> (i1, i1) {
  %c3 = arith.constant 3 : index
  %c2 = arith.constant 2 : index
  %0 = index.maxs %i, %c3
  %1 = index.cmp sgt(%0, %c2)
  %2 = index.maxs %i, %c3
  %3 = index.cmp sgt(%2, %c3)
  return %1, %3 : i1, i1
}

// MLIR 22 also rewrites the second, which is wrong when the difference wraps.
// CHECK-LABEL: @compared_difference(
// CHECK-DAG: %[[C0:.+]] = arith.constant 0 : index
// CHECK: %[[V0:.+]] = index.cmp ne(%arg0, %arg1)
// CHECK-NEXT: %[[V1:.+]] = index.sub %arg0, %arg1
// CHECK-NEXT: %[[V2:.+]] = index.cmp ugt(%[[V1]], %[[C0]])
// CHECK-NEXT: return %[[V0]], %[[V2]] : i1, i1
func.func @compared_difference(%i: index, %j: index) -> (i1, i1) {
  %c0 = arith.constant 0 : index
  %0 = index.sub %i, %j
  %1 = index.cmp ne(%0, %c0)
  %2 = index.sub %i, %j
  %3 = index.cmp ugt(%2, %c0)
  return %1, %3 : i1, i1
}
