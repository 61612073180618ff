// RUN: pyopt %s -allow-unregistered-dialect -cse | FileCheck %s

// CHECK-LABEL: @operand_order
// CHECK-NEXT: %[[SUM:.*]] = arith.addi
// CHECK-NEXT: %[[AB:.*]] = arith.subi %arg0, %arg1
// CHECK-NEXT: %[[BA:.*]] = arith.subi %arg1, %arg0
// CHECK-NEXT: %[[NSW:.*]] = arith.addi {{.*}} overflow<nsw>
// CHECK-NEXT: return %[[SUM]], %[[SUM]], %[[AB]], %[[BA]], %[[NSW]]
func.func @operand_order(%a: i32, %b: i32) -> (i32, i32, i32, i32, i32) {
  %unused = arith.muli %a, %a : i32
  %0 = arith.addi %a, %b : i32
  %1 = arith.addi %b, %a : i32
  %2 = arith.subi %a, %b : i32
  %3 = arith.subi %b, %a : i32
  %4 = arith.addi %a, %b overflow<nsw> : i32
  return %0, %1, %2, %3, %4 : i32, i32, i32, i32, i32
}

// CHECK-LABEL: @only_what_dominates
// CHECK: %[[SQUARE:.*]] = arith.muli
// CHECK: ^bb1:
// CHECK-NEXT: arith.addi %[[SQUARE]], %arg1
// CHECK: ^bb2:
// CHECK-NEXT: arith.addi %[[SQUARE]], %arg1
func.func @only_what_dominates(%c: i1, %x: i32) -> (i32, i32) {
  %square = arith.muli %x, %x : i32
  cf.cond_br %c, ^left, ^right
^left:
  %again = arith.muli %x, %x : i32
  %l = arith.addi %again, %x : i32
  return %l, %square : i32, i32
^right:
  %r = arith.addi %square, %x : i32
  return %r, %square : i32, i32
}

// CHECK-LABEL: @reads_until_a_write
// CHECK-NEXT: %[[BEFORE:.*]] = memref.load
// CHECK-NEXT: scf.if
// CHECK: %[[AFTER:.*]] = memref.load
// CHECK-NEXT: "some.op"
// CHECK-NEXT: %[[LAST:.*]] = memref.load
// CHECK-NEXT: return %[[BEFORE]], %[[BEFORE]], %[[AFTER]], %[[LAST]]
func.func @reads_until_a_write(%m: memref<f32>, %c: i1, %x: f32) -> (f32, f32, f32, f32) {
  %0 = memref.load %m[] : memref<f32>
  %1 = memref.load %m[] : memref<f32>
  scf.if %c {
    memref.store %x, %m[] : memref<f32>
  }
  %2 = memref.load %m[] : memref<f32>
  "some.op"() : () -> ()
  %3 = memref.load %m[] : memref<f32>
  return %0, %1, %2, %3 : f32, f32, f32, f32
}

// CHECK-LABEL: @allocations_stay_apart
// CHECK-COUNT-2: memref.alloc
func.func @allocations_stay_apart() -> (memref<f32>, memref<f32>) {
  %0 = memref.alloc() : memref<f32>
  %1 = memref.alloc() : memref<f32>
  return %0, %1 : memref<f32>, memref<f32>
}

// CHECK-LABEL: @regions
// CHECK: %[[FIRST:.*]] = scf.for
// CHECK: %[[OTHER:.*]] = scf.for
// CHECK: return %[[FIRST]], %[[FIRST]], %[[OTHER]]
func.func @regions(%n: index) -> (index, index, index) {
  %0 = scf.for %i = %n to %n step %n iter_args(%s = %n) -> index {
    %t = arith.subi %s, %i : index
    scf.yield %t : index
  }
  %1 = scf.for %i = %n to %n step %n iter_args(%s = %n) -> index {
    %t = arith.subi %s, %i : index
    scf.yield %t : index
  }
  %2 = scf.for %i = %n to %n step %n iter_args(%s = %n) -> index {
    %t = arith.subi %i, %s : index
    scf.yield %t : index
  }
  return %0, %1, %2 : index, index, index
}

// CHECK-LABEL: @unknown_op_may_be_isolated
// CHECK-COUNT-2: arith.constant 7
func.func @unknown_op_may_be_isolated() -> i32 {
  %0 = arith.constant 7 : i32
  "some.region"() ({
    %1 = arith.constant 7 : i32
    "some.use"(%1) : (i32) -> ()
  }) : () -> ()
  return %0 : i32
}

// CHECK-LABEL: @masked_is_not_unmasked
// CHECK-COUNT-2: vector.reduction
func.func @masked_is_not_unmasked(%v: vector<4xf32>, %mask: vector<4xi1>) -> (f32, f32) {
  %all = vector.reduction <add>, %v : vector<4xf32> into f32
  %some = vector.mask %mask { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  return %all, %some : f32, f32
}

// Each `linalg.index` is a position in the op right around it.
// CHECK-LABEL: @nested_positions
// CHECK: %[[OUTER:.*]] = linalg.index 0
// CHECK-NEXT: linalg.generic
// CHECK: %[[INNER:.*]] = linalg.index 0
// CHECK-NEXT: %[[SQUARE:.*]] = arith.muli %[[INNER]], %[[INNER]]
// CHECK-NEXT: arith.subi %[[SQUARE]], %[[OUTER]]
#each = {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
func.func @nested_positions(%a: memref<3xindex>, %b: memref<5xindex>) {
  linalg.generic #each outs(%a : memref<3xindex>) {
  ^bb0(%x: index):
    %i = linalg.index 0 : index
    linalg.generic #each outs(%b : memref<5xindex>) {
    ^bb0(%y: index):
      %j = linalg.index 0 : index
      %again = linalg.index 0 : index
      %square = arith.muli %j, %again : index
      %difference = arith.subi %square, %i : index
      linalg.yield %difference : index
    }
    linalg.yield %i : index
  }
  return
}
