// RUN: pyopt %s -convert-vector-to-scf | FileCheck %s

// CHECK-LABEL: @sequential
// CHECK: memref.alloca
// CHECK: scf.for %{{.*}} = %arg2 to %arg3
// CHECK-NOT: memref.alloca
func.func @sequential(%m: memref<?x?xf32>, %v: vector<3x4xf32>, %from: index, %to: index, %step: index) {
  scf.for %i = %from to %to step %step {
    vector.transfer_write %v, %m[%i, %from] : vector<3x4xf32>, memref<?x?xf32>
  }
  return
}

// Threads may share out these trips, so they cannot share a buffer.
// CHECK-LABEL: @independent
// CHECK-NOT: memref.alloca
// CHECK: scf.for %{{.*}} = %arg2 to %arg3
// CHECK: memref.alloca
func.func @independent(%m: memref<?x?xf32>, %v: vector<3x4xf32>, %from: index, %to: index, %step: index) {
  scf.for %i = %from to %to step %step {
    vector.transfer_write %v, %m[%i, %from] : vector<3x4xf32>, memref<?x?xf32>
  } {schedule.parallel}
  return
}
