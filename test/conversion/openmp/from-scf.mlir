// RUN: pyopt %s -split-input-file -verify-diagnostics -convert-scf-to-openmp=num-threads=3 | FileCheck %s

// CHECK:      omp.declare_reduction @__scf_reduction : i32 init {
// CHECK:        llvm.mlir.constant(-1 : i32)
// CHECK:      } atomic {
// CHECK:        llvm.atomicrmw _and
// CHECK:      omp.declare_reduction @__scf_reduction_0 : f32 init {
// The least of infinities is not the largest float.
// CHECK:        llvm.mlir.constant(0x7F800000 : f32)
// CHECK-NOT:  atomic
// CHECK:      func.func @two(%arg0: index, %arg1: i32, %arg2: f32)
// CHECK:        %[[BITS:.*]] = llvm.alloca %{{.*}} x i32
// CHECK-NEXT:   llvm.store %arg1, %[[BITS]]
// CHECK:        %[[THREE:.*]] = llvm.mlir.constant(3 : i32)
// CHECK-NEXT:   omp.parallel num_threads(%[[THREE]] : i32) {
// CHECK-NEXT:     omp.wsloop reduction(@__scf_reduction %[[BITS]] -> %[[OWN:arg[0-9]]], @__scf_reduction_0
// CHECK-NEXT:       omp.loop_nest (%{{.*}}, %{{.*}}) : index = {{.*}} collapse(2) {
// CHECK-NEXT:         memref.alloca_scope
// CHECK-NEXT:           %[[OLD:.*]] = llvm.load %[[OWN]]
// CHECK-NEXT:           %[[NEW:.*]] = arith.andi %[[OLD]], %arg1
// CHECK-NEXT:           llvm.store %[[NEW]], %[[OWN]]
// CHECK:          omp.terminator
// CHECK:        llvm.load %[[BITS]]
func.func @two(%n: index, %k: i32, %x: f32) -> (i32, f32) {
  %r:2 = scf.parallel (%i, %j) = (%n, %n) to (%n, %n) step (%n, %n) init (%k, %x) -> (i32, f32) {
    scf.reduce(%k, %x : i32, f32) {
    ^bb0(%a: i32, %b: i32):
      %c = arith.andi %a, %b : i32
      scf.reduce.return %c : i32
    }, {
    ^bb0(%a: f32, %b: f32):
      %is_greater = arith.cmpf ogt, %a, %b : f32
      %c = arith.select %is_greater, %b, %a : f32
      scf.reduce.return %c : f32
    }
  }
  return %r#0, %r#1 : i32, f32
}

// -----

// The variable is set aside once, and not in each trip of the loop around it.
// CHECK-LABEL: func.func @repeated
// CHECK:         %[[SUM:.*]] = llvm.alloca %{{.*}} x i64
// CHECK-NEXT:    scf.for
// CHECK-NEXT:      arith.index_cast
// CHECK-NEXT:      llvm.store %{{.*}}, %[[SUM]]
func.func @repeated(%n: index) {
  scf.for %t = %n to %n step %n {
    %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%t) -> index {
      scf.reduce(%i : index) {
      ^bb0(%a: index, %b: index):
        %c = arith.addi %a, %b : index
        scf.reduce.return %c : index
      }
    }
  }
  return
}

// -----

// CHECK-LABEL: func.func @left
// CHECK-NEXT:    scf.parallel
// CHECK-NOT:     omp.
// CHECK:         scf.parallel
func.func @left(%n: index, %x: f32, %v: vector<2x2xf32>) {
  // expected-warning @below {{the identity of one of its reductions is not known}}
  %doubled = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {
    scf.reduce(%x : f32) {
    ^bb0(%a: f32, %b: f32):
      %c = arith.addf %a, %a : f32
      scf.reduce.return %c : f32
    }
  }
  // expected-warning @below {{it reduces a type that the llvm dialect does not have}}
  %rows = scf.parallel (%i) = (%n) to (%n) step (%n) init (%v) -> vector<2x2xf32> {
    scf.reduce(%v : vector<2x2xf32>) {
    ^bb0(%a: vector<2x2xf32>, %b: vector<2x2xf32>):
      %c = arith.addf %a, %b : vector<2x2xf32>
      scf.reduce.return %c : vector<2x2xf32>
    }
  }
  return
}
