// RUN: pyopt %s -arith-int-range-narrowing=int-bitwidths-supported=8,16 --check-passes | FileCheck %s

// CHECK-LABEL: @sum(
// CHECK: %[[SUM:.+]] = arith.addi %{{.+}} : vector<2xi16>
// CHECK-NEXT: arith.index_castui %[[SUM]] : vector<2xi16> to vector<2xindex>
func.func @sum(%x: vector<2xi8>) -> vector<2xindex> {
  %wide = arith.index_castui %x : vector<2xi8> to vector<2xindex>
  %sum = arith.addi %wide, %wide : vector<2xindex>
  return %sum : vector<2xindex>
}

// The operands fit 8 bits only as unsigned numbers.
// CHECK-LABEL: @signed_ops(
// CHECK: arith.maxsi %{{.+}} : i16
// CHECK: arith.cmpi slt, %{{.+}} : i16
// CHECK: arith.cmpi ult, %arg0, %arg1 : i8
func.func @signed_ops(%x: i8, %y: i8) -> (i32, i1, i1) {
  %a = arith.extui %x : i8 to i32
  %b = arith.extui %y : i8 to i32
  %most = arith.maxsi %a, %b : i32
  %less = arith.cmpi slt, %a, %b : i32
  %below = arith.cmpi ult, %a, %b : i32
  return %most, %less, %below : i32, i1, i1
}

// CHECK-LABEL: @promise(
// CHECK: arith.addi %{{.+}} overflow<nuw> : i8
func.func @promise(%x: i7) -> i32 {
  %a = arith.extui %x : i7 to i32
  %sum = arith.addi %a, %a overflow<nsw, nuw> : i32
  return %sum : i32
}

// CHECK-LABEL: @far_shift(
// CHECK: arith.shrui %{{.+}} : i32
func.func @far_shift(%x: i8, %y: i5) -> i32 {
  %a = arith.extui %x : i8 to i32
  %b = arith.extui %y : i5 to i32
  %r = arith.shrui %a, %b : i32
  return %r : i32
}

// CHECK-LABEL: @round_trip(
// CHECK-NEXT: return %arg0
func.func @round_trip(%x: i16) -> i16 {
  %i = arith.index_castui %x : i16 to index
  %r = arith.index_castui %i : index to i16
  return %r : i16
}

// CHECK-LABEL: @named_op(
// CHECK-NEXT: linalg.matmul
func.func @named_op(%a: tensor<2x2xi8>, %c: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %r = linalg.matmul ins(%a, %a : tensor<2x2xi8>, tensor<2x2xi8>) outs(%c : tensor<2x2xi32>) -> tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}
