// RUN: pyopt %s -transform-interpreter | FileCheck %s
// RUN: pyopt %s -transform-interpreter --interpret | FileCheck %s --check-prefix=VALUES
// RUN: pyopt %s -transform-interpreter --run -O0 | FileCheck %s --check-prefix=VALUES

memref.global "private" constant @table : memref<10xi32> = dense<[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]>

// CHECK: memref.alloca() : memref<3x4xi32>
// CHECK: memref.get_global @alloca : memref<i32>
// CHECK: memref.global "private" @alloca : memref<i32> = uninitialized {alignment = 8 : i64}

// VALUES: ( 3, -1 )
// VALUES-NEXT: ( 5, -1 )
// VALUES-NEXT: ( 7, -1 )
// VALUES-NEXT: ( 9, -1 )
// VALUES-NEXT: 24
func.func @main() -> i32 {
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %pad = arith.constant -1 : i32
  %table = memref.get_global @table : memref<10xi32>
  %window = memref.alloc() : memref<4xi32>
  %sum = memref.alloca() {alignment = 8} : memref<i32>
  memref.store %zero, %sum[] : memref<i32>
  affine.for %i = 0 to 8 step 2 {
    %part = memref.subview %table[%i] [4] [1] : memref<10xi32> to memref<4xi32, strided<[1], offset: ?>>
    memref.copy %part, %window : memref<4xi32, strided<[1], offset: ?>> to memref<4xi32>
    %square = memref.expand_shape %window [[0, 1]] output_shape [2, 2] : memref<4xi32> into memref<2x2xi32>
    %end = vector.transfer_read %square[%c1, %c1], %pad : memref<2x2xi32>, vector<2xi32>
    vector.print %end : vector<2xi32>
    %x = memref.load %square[%c1, %c1] : memref<2x2xi32>
    %old = memref.load %sum[] : memref<i32>
    %new = arith.addi %old, %x : i32
    memref.store %new, %sum[] : memref<i32>
  }
  memref.dealloc %window : memref<4xi32>
  %total = memref.load %sum[] : memref<i32>
  return %total : i32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %stack = transform.structured.match ops{["memref.alloca"]} in %root : (!transform.any_op) -> !transform.any_op
    %access, %memory = transform.memref.alloca_to_global %stack
      : (!transform.any_op) -> (!transform.any_op, !transform.any_op)
    %heap = transform.structured.match ops{["memref.alloc"]} in %root : (!transform.any_op) -> !transform.any_op
    %new = transform.memref.multibuffer %heap {factor = 3} : (!transform.any_op) -> !transform.any_op
    %ops = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.memref.erase_dead_alloc_and_stores %ops : (!transform.any_op) -> ()
    transform.apply_patterns to %ops {
      transform.apply_patterns.memref.alloc_to_alloca
      transform.apply_patterns.memref.extract_address_computations
    } : !transform.any_op
    transform.yield
  }
}
