// RUN: pyopt %s -control-flow-sink --check-passes | FileCheck %s

// CHECK-LABEL: @into_the_branch_that_needs_it(
// CHECK-NEXT: arith.subi
// CHECK-NEXT: memref.load
// CHECK-NEXT: scf.if
// CHECK-NEXT: arith.addi
// CHECK-NEXT: arith.muli
// CHECK-NEXT: memref.store
func.func @into_the_branch_that_needs_it(%c: i1, %x: i32, %m: memref<i32>) -> i32 {
  %sum = arith.addi %x, %x : i32
  %both = arith.subi %x, %x : i32
  %product = arith.muli %sum, %both : i32
  %old = memref.load %m[] : memref<i32>
  %r = scf.if %c -> i32 {
    memref.store %product, %m[] : memref<i32>
    scf.yield %old : i32
  } else {
    scf.yield %both : i32
  }
  return %r : i32
}

// CHECK-LABEL: @not_into_a_loop(
// CHECK: arith.addi
// CHECK-NEXT: affine.for
func.func @not_into_a_loop(%x: i32, %m: memref<4xi32>) {
  %sum = arith.addi %x, %x : i32
  affine.for %i = 0 to 4 {
    affine.store %sum, %m[%i] : memref<4xi32>
  }
  return
}

// CHECK-LABEL: @a_symbol_stays_at_the_top(
// CHECK-NEXT: arith.index_cast
// CHECK-NEXT: scf.if
func.func @a_symbol_stays_at_the_top(%c: i1, %x: i32, %m: memref<4xi32>) {
  %at = arith.index_cast %x : i32 to index
  scf.if %c {
    affine.store %x, %m[symbol(%at)] : memref<4xi32>
  }
  return
}
