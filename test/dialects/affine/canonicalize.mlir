// RUN: pyopt %s -canonicalize -mlir-print-local-scope | FileCheck %s

func.func private @use(index)
memref.global "private" constant @table : memref<2x2xi32> = dense<[[1, 2], [3, 4]]>
memref.global "private" @variable : memref<2xi32> = dense<5>

// CHECK-LABEL: @chains_compose
// CHECK:         affine.apply affine_map<()[s0] -> (s0 * 3 + 12)>()[%arg0]
// CHECK-NEXT:    return %0, %arg0, %c-2
func.func @chains_compose(%x: index) -> (index, index, index) {
  %c4 = arith.constant 4 : index
  %sum = affine.apply affine_map<(d0, d1) -> (d0 + d1)>(%x, %c4)
  %0 = affine.apply affine_map<(d0) -> (d0 * 3)>(%sum)
  %1 = affine.apply affine_map<(d0) -> (d0 - 4)>(%sum)
  %2 = affine.apply affine_map<(d0) -> (-d0 floordiv 3)>(%c4)
  return %0, %1, %2 : index, index, index
}

// CHECK-LABEL: @ranges_of_remainders
// CHECK-NEXT:    affine_map<()[s0] -> (s0 mod 4)>
// CHECK-NEXT:    affine_map<()[s0] -> ((s0 mod 3) ceildiv 8)>
func.func @ranges_of_remainders(%x: index) -> (index, index) {
  %0 = affine.apply affine_map<(d0) -> ((d0 mod 4) mod 8)>(%x)
  %1 = affine.apply affine_map<(d0) -> (((d0 mod 3) ceildiv 8) mod 2)>(%x)
  return %0, %1 : index, index
}

// CHECK-LABEL: @ranges_of_counters
// CHECK:         affine.for %[[I:.*]] = 0 to %arg0 step 8
// CHECK-NEXT:      affine.for %[[J:.*]] = 0 to 8
// CHECK-NEXT:        affine.load %arg1[%[[I]] floordiv 8, %[[J]]]
// CHECK-NEXT:        affine.store %{{.*}}, %arg1[0, %[[J]] floordiv 4]
func.func @ranges_of_counters(%n: index, %m: memref<?x8xf32>) {
  %any = memref.cast %m : memref<?x8xf32> to memref<?x?xf32>
  affine.for %i = 0 to %n step 8 {
    affine.for %j = 0 to 8 {
      %at = affine.apply affine_map<(d0, d1) -> (d0 + d1)>(%i, %j)
      %0 = affine.load %any[%at floordiv 8, %at mod 8] : memref<?x?xf32>
      affine.store %0, %m[%j floordiv 8, %j floordiv 4] : memref<?x8xf32>
    }
  }
  return
}

// CHECK-LABEL: @extrema
// CHECK-NEXT:    %0 = affine.min affine_map<()[s0, s1] -> (7, s1, s0)>
// CHECK-NEXT:    %1 = affine.max affine_map<()[s0] -> (1, s0)>()[%0]
func.func @extrema(%x: index, %y: index) -> index {
  %inner = affine.min affine_map<(d0) -> (d0, 7)>(%x)
  %0 = affine.min affine_map<(d0, d1) -> (d0, d1, 7)>(%inner, %y)
  %1 = affine.max affine_map<(d0) -> (d0, 1)>(%0)
  return %1 : index
}

// CHECK-LABEL: @loop_bounds
// CHECK:         affine.for %[[I:.*]] = 3 to 10
// CHECK-NEXT:      affine.for %{{.*}} = 0 to affine_map<(d0) -> (d0)>(%[[I]])
// CHECK:           affine.for %{{.*}} = 0 to min affine_map<(d0) -> (d0, 5)>(%[[I]])
func.func @loop_bounds() {
  %c3 = arith.constant 3 : index
  affine.for %i = max affine_map<()[s0] -> (s0, 1)>()[%c3] to 10 {
    affine.for %j = 0 to min affine_map<(d0) -> (d0, 20)>(%i) { func.call @use(%j) : (index) -> () }
    affine.for %j = 0 to min affine_map<(d0) -> (d0, 5)>(%i) { func.call @use(%j) : (index) -> () }
  }
  return
}

// CHECK-LABEL: @loops_that_only_yield
// CHECK-NEXT:    %0 = affine.for %{{.*}} = 0 to %arg0
// CHECK:         return %arg1, %0
func.func @loops_that_only_yield(%x: index, %y: index) -> (index, index) {
  %0 = affine.for %i = 0 to 5 iter_args(%a = %x) -> index { affine.yield %y : index }
  %1 = affine.for %i = 0 to %x iter_args(%a = %x) -> index { affine.yield %y : index }
  return %0, %1 : index, index
}

// CHECK-LABEL: @conditions
// CHECK-NEXT:    call @use(%arg0)
// CHECK-NEXT:    affine.if affine_set<()[s0] : (s0 - 2 >= 0)>()[%arg0]
// CHECK-NOT:     else
func.func @conditions(%x: index) {
  %c2 = arith.constant 2 : index
  affine.if affine_set<(d0) : (d0 - 2 == 0)>(%c2) { func.call @use(%x) : (index) -> () }
  affine.if affine_set<(d0, d1) : (d0 - d1 >= 0)>(%x, %c2) { func.call @use(%x) : (index) -> () } else {}
  return
}

// CHECK-LABEL: @globals
// CHECK:         %[[LOADED:.*]] = affine.load
// CHECK-NEXT:    return %c3_i32, %[[LOADED]]
func.func @globals() -> (i32, i32) {
  %table = memref.get_global @table : memref<2x2xi32>
  %variable = memref.get_global @variable : memref<2xi32>
  %0 = affine.load %table[1, 0] : memref<2x2xi32>
  %1 = affine.load %variable[0] : memref<2xi32>
  return %0, %1 : i32, i32
}

// CHECK-LABEL: @constant_digits
// CHECK:         return %c-2, %c3, %c0, %c-7
func.func @constant_digits() -> (index, index, index, index) {
  %x = arith.constant -7 : index
  %five = arith.constant 5 : index
  %0:3 = affine.delinearize_index %x into (%five, 1) : index, index, index
  %1 = affine.linearize_index [%0#0, %0#1] by (5) : index
  return %0#0, %0#1, %0#2, %1 : index, index, index, index
}

// CHECK-LABEL: @digits_joined_again
// CHECK:         %[[PARTS:.*]]:2 = affine.delinearize_index %arg0 into (2, 15)
// CHECK:         %[[SWAPPED:.*]] = affine.linearize_index
// CHECK:         return %arg0, %arg0, %[[PARTS]]#1, %[[SWAPPED]]
func.func @digits_joined_again(%x: index) -> (index, index, index, index) {
  %a:2 = affine.delinearize_index %x into (4, 8) : index, index
  %0 = affine.linearize_index [%a#0, %a#1] by (4, 8) : index
  %1 = affine.apply affine_map<(d0, d1) -> (d0 * 8 + d1)>(%a#0, %a#1)
  %b:3 = affine.delinearize_index %x into (2, 3, 5) : index, index, index
  %2 = affine.linearize_index [%b#1, %b#2] by (3, 5) : index
  %3 = affine.linearize_index [%a#1, %a#0] by (8, 4) : index
  return %0, %1, %2, %3 : index, index, index, index
}

// Without `disjoint`, the last digit may carry into the first.
// CHECK-LABEL: @index_split_again
// CHECK:         %[[FINE:.*]]:2 = affine.delinearize_index %arg1 into (2, 3)
// CHECK:         %[[KEPT:.*]]:2 = affine.delinearize_index %{{.*}} into (4, 6)
// CHECK:         return %arg1, %[[FINE]]#1, %[[KEPT]]#1
func.func @index_split_again(%x: index, %y: index) -> (index, index, index) {
  %exact = affine.linearize_index disjoint [%x, %y] by (4, 6) : index
  %a:2 = affine.delinearize_index %exact into (4, 6) : index, index
  %b:3 = affine.delinearize_index %exact into (4, 2, 3) : index, index, index
  %loose = affine.linearize_index [%x, %y] by (4, 6) : index
  %c:2 = affine.delinearize_index %loose into (4, 6) : index, index
  return %a#1, %b#2, %c#1 : index, index, index
}

// CHECK-LABEL: @needless_digits
// CHECK-NEXT:    %0 = affine.linearize_index [%arg0, %arg1] by (4, 1)
// CHECK-NEXT:    return %arg0, %0
func.func @needless_digits(%x: index, %y: index) -> (index, index) {
  %c0 = arith.constant 0 : index
  %0 = affine.linearize_index disjoint [%c0, %x, %y] by (3, 4, 1) : index
  %1 = affine.linearize_index [%c0, %x, %y] by (3, 4, 1) : index
  return %0, %1 : index, index
}

// The last %i is 56, so a tile of 8 ends by 64. One of 9 may not.
// CHECK-LABEL: @last_value_of_counter
//       CHECK: to affine_map<(d0) -> (d0 + 8)>
//       CHECK: to min affine_map<(d0) -> (d0 + 9, 64)>
func.func @last_value_of_counter() {
  affine.for %i = 0 to 64 step 8 {
    affine.for %j = 0 to min affine_map<(i) -> (i + 8, 64)>(%i) {
      func.call @use(%j) : (index) -> ()
    }
    affine.for %j = 0 to min affine_map<(i) -> (i + 9, 64)>(%i) {
      func.call @use(%j) : (index) -> ()
    }
  }
  return
}

// CHECK-LABEL: @parallel_bound_of_apply
// CHECK-NEXT: affine.parallel (%{{.*}}) = (0) to (symbol(%arg0) * 2)
func.func @parallel_bound_of_apply(%n: index) {
  %twice = affine.apply affine_map<()[s] -> (s * 2)>()[%n]
  affine.parallel (%i) = (0) to (symbol(%twice)) {
    func.call @use(%i) : (index) -> ()
  }
  return
}

// CHECK-LABEL: @digit_of_size_one
// CHECK: %[[DIGITS:.*]]:2 = affine.delinearize_index %arg0 into (3, 5)
// CHECK-NEXT: return %[[DIGITS]]#0, %c0, %[[DIGITS]]#1
func.func @digit_of_size_one(%i: index) -> (index, index, index) {
  %digits:3 = affine.delinearize_index %i into (3, 1, 5) : index, index, index
  return %digits#0, %digits#1, %digits#2 : index, index, index
}

// CHECK-LABEL: @least_of_one
// CHECK-NEXT: affine.apply affine_map<()[s0] -> (s0 + 3)>
// CHECK-NEXT: affine.min
func.func @least_of_one(%n: index) -> (index, index) {
  %one = affine.min affine_map<()[s] -> (s + 3)>()[%n]
  %two = affine.min affine_map<()[s] -> (s + 3, 8)>()[%n]
  return %one, %two : index, index
}

// Merged as they stand, the three steps would multiply by 48271^3, which overflows where none of them does.
// CHECK-LABEL: @large_coefficient_of_a_remainder
// CHECK-NEXT:    affine_map<()[s0] -> ((s0 * 1291394886) mod 2147483647)>
// CHECK-NEXT:    affine_map<()[s0] -> ((s0 * 81) mod 7)>
func.func @large_coefficient_of_a_remainder(%x: index) -> (index, index) {
  %0 = affine.apply affine_map<(d0) -> ((d0 * 48271) mod 2147483647)>(%x)
  %1 = affine.apply affine_map<(d0) -> ((d0 * 48271) mod 2147483647)>(%0)
  %2 = affine.apply affine_map<(d0) -> ((d0 * 48271) mod 2147483647)>(%1)
  %3 = affine.apply affine_map<(d0) -> ((d0 * 9) mod 7)>(%x)
  %4 = affine.apply affine_map<(d0) -> ((d0 * 9) mod 7)>(%3)
  return %2, %4 : index, index
}
