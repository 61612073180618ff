// RUN: pyopt %s -affine-loop-unroll=unroll-factor=3 --check-passes --mlir-print-local-scope | FileCheck %s
// RUN: pyopt %s '-affine-loop-unroll=unroll-factor=4 cleanup-unroll' --check-passes | FileCheck %s --check-prefix=CLEANUP
// RUN: pyopt %s '-affine-loop-unroll=unroll-factor=-1 unroll-num-reps=2' --check-passes | FileCheck %s --check-prefix=FULL
// RUN: pyopt %s '-affine-loop-unroll=unroll-factor=-1 unroll-full-threshold=2' | FileCheck %s --check-prefix=SHORT
// RUN: pyopt %s -affine-loop-unroll=unroll-up-to-factor | FileCheck %s --check-prefix=SHORT
// RUN: pyopt %s -affine-loop-unroll-jam=unroll-jam-factor=2 --check-passes | FileCheck %s --check-prefix=JAM
// RUN: pyopt %s -affine-loop-unroll=unroll-factor=2000000 2>&1 | FileCheck %s --check-prefix=HUGE

// HUGE: warning: -affine-loop-unroll leaves this loop alone: 2000000 copies of its body would be more than 1,000,000 ops

// CHECK-LABEL: @swapping
// CHECK:         %[[R:.*]]:2 = affine.for %{{.*}} = 0 to 6 step 3
// CHECK-COUNT-3:   arith.addi
// CHECK:         arith.addi %[[R]]#0, %[[R]]#1
// CLEANUP-LABEL: @swapping
// CLEANUP-NOT:     affine.for
// CLEANUP:         return
// JAM-LABEL: @swapping
// JAM-NEXT:    affine.for %{{.*}} = 0 to 7 iter_args
func.func @swapping(%x: i32, %y: i32) -> (i32, i32) {
  %r:2 = affine.for %i = 0 to 7 iter_args(%a = %x, %b = %y) -> (i32, i32) {
    %c = arith.addi %a, %b : i32
    affine.yield %b, %c : i32, i32
  }
  return %r#0, %r#1 : i32, i32
}

// With a bound below the start, the second loop must not begin before the start.
// CHECK-LABEL: @symbolic
// CHECK:         affine.for %{{.*}} = 2 to {{.*}} step 3
// CHECK:         affine.for %{{.*}} = max affine_map<()[s0] -> ({{.*}}, 2)>()[%0] to %0
func.func @symbolic(%small: i8) {
  %n = arith.index_cast %small : i8 to index
  affine.for %i = 2 to %n {
    vector.print %i : index
  }
  return
}

// CHECK-LABEL: @short
// CHECK-NOT:     step
// CHECK:         return
// SHORT-LABEL: @short
// SHORT:         affine.for %{{.*}} = 0 to 4
// SHORT-NOT:     affine.for
// SHORT:         return
// FULL-LABEL: @short
// FULL-NOT:     affine.for
// FULL:         return
// JAM-LABEL: @short
// JAM-NEXT:    affine.for %{{.*}} = 0 to 4 step 2
// JAM-NEXT:      affine.for %{{.*}} = 0 to 2 {
// JAM-COUNT-2:     affine.store
func.func @short(%m: memref<4x2xindex>) {
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 2 {
      affine.store %i, %m[%i, %j] : memref<4x2xindex>
    }
  }
  return
}

// Only the first copy starts from the first value.
// JAM-LABEL: @sum
// JAM-NEXT:    %[[ZERO:.*]] = arith.constant 0
// JAM-NEXT:    %[[R:.*]]:2 = affine.for %{{.*}} = 0 to 4 step 2 iter_args(%{{.*}} = %arg1, %{{.*}} = %[[ZERO]])
// JAM:         arith.addi %[[R]]#0, %[[R]]#1
func.func @sum(%m: memref<4x3xi32>, %first: i32) -> i32 {
  %r = affine.for %i = 0 to 4 iter_args(%total = %first) -> i32 {
    %row = affine.for %j = 0 to 3 iter_args(%part = %first) -> i32 {
      %x = affine.load %m[%i, %j] : memref<4x3xi32>
      %next = arith.muli %part, %x : i32
      affine.yield %next : i32
    }
    %next = arith.addi %total, %row : i32
    affine.yield %next : i32
  }
  return %r : i32
}

// JAM-LABEL: @diagonal
// JAM-NOT:     step
// JAM:         return
func.func @diagonal(%m: memref<5x5xi32>) {
  affine.for %i = 1 to 5 {
    affine.for %j = 0 to 4 {
      %x = affine.load %m[%i - 1, %j + 1] : memref<5x5xi32>
      affine.store %x, %m[%i, %j] : memref<5x5xi32>
    }
  }
  return
}

// The load of the second copy would come before the first copy's inner loop.
// JAM-LABEL: @needs_inner_loop
// JAM-NOT:     step
func.func @needs_inner_loop(%m: memref<5x4xi32>) {
  affine.for %i = 1 to 5 {
    %x = affine.load %m[%i - 1, 3] : memref<5x4xi32>
    affine.for %j = 0 to 4 {
      affine.store %x, %m[%i, %j] : memref<5x4xi32>
    }
  }
  return
}
