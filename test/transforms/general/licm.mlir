// RUN: pyopt %s -loop-invariant-code-motion | FileCheck %s

// CHECK-LABEL: @as_far_as_each_can_go
// CHECK-NEXT: arith.muli %arg0, %arg0
// CHECK-NEXT: scf.for
// CHECK-NEXT: arith.addi
// CHECK-NEXT: scf.for
// CHECK-NEXT: memref.store
func.func @as_far_as_each_can_go(%n: index, %m: memref<?xindex>) {
  scf.for %i = %n to %n step %n {
    scf.for %j = %n to %n step %n {
      %square = arith.muli %n, %n : index
      %row = arith.addi %square, %i : index
      memref.store %row, %m[%j] : memref<?xindex>
    }
  }
  return
}

// CHECK-LABEL: @what_may_trap_or_reads_stays
// CHECK: arith.divui %arg0, %c3
// CHECK-NEXT: affine.for
// CHECK-NEXT: arith.divui %c3, %arg0
// CHECK-NEXT: memref.load
func.func @what_may_trap_or_reads_stays(%n: index, %m: memref<?xindex>) {
  %c3 = arith.constant 3 : index
  affine.for %i = 0 to %n {
    %safe = arith.divui %n, %c3 : index
    %unsafe = arith.divui %c3, %n : index
    %read = memref.load %m[%safe] : memref<?xindex>
    memref.store %read, %m[%unsafe] : memref<?xindex>
  }
  return
}

// CHECK-LABEL: @uses_inside_regions_count
// CHECK-NEXT: scf.for
// CHECK-NEXT: scf.if
func.func @uses_inside_regions_count(%n: index, %c: i1, %m: memref<index>) {
  scf.for %i = %n to %n step %n {
    %chosen = scf.if %c -> index {
      scf.yield %i : index
    } else {
      scf.yield %n : index
    }
    memref.store %chosen, %m[] : memref<index>
  }
  return
}

// The loop may not run, and then %i need not be in range.
// CHECK-LABEL: @extract
// CHECK: tensor.extract %arg0[%c1]
// CHECK: scf.for
// CHECK: tensor.extract %arg0[%arg1]
func.func @extract(%t: tensor<4xf32>, %i: index, %n: index, %out: memref<f32>) {
  %c1 = arith.constant 1 : index
  scf.for %trip = %c1 to %n step %c1 {
    %a = tensor.extract %t[%i] : tensor<4xf32>
    %b = tensor.extract %t[%c1] : tensor<4xf32>
    %sum = arith.addf %a, %b : f32
    memref.store %sum, %out[] : memref<f32>
  }
  return
}
