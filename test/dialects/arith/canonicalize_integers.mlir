// RUN: pyopt %s -canonicalize | FileCheck %s

// CHECK-LABEL: @neutral_operands(
// CHECK-NEXT: return %arg0, %arg0, %arg0, %arg0, %arg0, %arg0, %arg0 : i32, i32, i32, i32, i32, i32, i32
func.func @neutral_operands(%x: i32) -> (i32, i32, i32, i32, i32, i32, i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %cm1 = arith.constant -1 : i32
  %0 = arith.addi %c0, %x : i32
  %1 = arith.subi %x, %c0 : i32
  %2 = arith.muli %x, %c1 : i32
  %3 = arith.floordivsi %x, %c1 : i32
  %4 = arith.shrsi %x, %c0 : i32
  %5 = arith.andi %x, %cm1 : i32
  %6 = arith.ori %x, %c0 : i32
  return %0, %1, %2, %3, %4, %5, %6 : i32, i32, i32, i32, i32, i32, i32
}

// CHECK-LABEL: @absorbing_operands(
// CHECK-DAG: %[[C0:.+]] = arith.constant 0 : i32
// CHECK-DAG: %[[C1:.+]] = arith.constant -1 : i32
// CHECK: return %[[C0]], %[[C0]], %[[C0]], %[[C1]] : i32, i32, i32, i32
func.func @absorbing_operands(%x: i32) -> (i32, i32, i32, i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %cm1 = arith.constant -1 : i32
  %0 = arith.muli %x, %c0 : i32
  %1 = arith.remui %x, %c1 : i32
  %2 = arith.andi %x, %c0 : i32
  %3 = arith.ori %x, %cm1 : i32
  return %0, %1, %2, %3 : i32, i32, i32, i32
}

// CHECK-LABEL: @neutral_only_on_the_right(
// CHECK-DAG: %[[C0:.+]] = arith.constant 0 : i32
// CHECK-DAG: %[[C1:.+]] = arith.constant 1 : i32
// CHECK: %[[V0:.+]] = arith.subi %[[C0]], %arg0 : i32
// CHECK-NEXT: %[[V1:.+]] = arith.divui %[[C1]], %arg0 : i32
// CHECK-NEXT: %[[V2:.+]] = arith.shli %[[C0]], %arg0 : i32
// CHECK-NEXT: return %[[V0]], %[[V1]], %[[V2]] : i32, i32, i32
func.func @neutral_only_on_the_right(%x: i32) -> (i32, i32, i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %0 = arith.subi %c0, %x : i32
  %1 = arith.divui %c1, %x : i32
  %2 = arith.shli %c0, %x : i32
  return %0, %1, %2 : i32, i32, i32
}

// CHECK-LABEL: @same_operand_twice(
// CHECK-DAG: %[[C0:.+]] = arith.constant 0 : i32
// CHECK-DAG: %[[C1:.+]] = arith.constant dense<0> : vector<2xi32>
// CHECK: return %[[C0]], %[[C1]], %arg0, %arg0 : i32, vector<2xi32>, i32, i32
func.func @same_operand_twice(%x: i32, %v: vector<2xi32>) -> (i32, vector<2xi32>, i32, i32) {
  %0 = arith.subi %x, %x : i32
  %1 = arith.xori %v, %v : vector<2xi32>
  %2 = arith.andi %x, %x : i32
  %3 = arith.minui %x, %x : i32
  return %0, %1, %2, %3 : i32, vector<2xi32>, i32, i32
}

// There is no constant of a dynamic shape.
// CHECK-LABEL: @dynamic_shape(
// CHECK-NEXT: %[[V0:.+]] = arith.xori %arg0, %arg0 : tensor<?xi32>
// CHECK-NEXT: %[[V1:.+]] = arith.subi %arg0, %arg1 : tensor<?xi32>
// CHECK-NEXT: %[[V2:.+]] = arith.subi %[[V1]], %arg0 : tensor<?xi32>
// CHECK-NEXT: return %[[V0]], %[[V2]] : tensor<?xi32>, tensor<?xi32>
func.func @dynamic_shape(%u: tensor<?xi32>, %w: tensor<?xi32>) -> (tensor<?xi32>, tensor<?xi32>) {
  %0 = arith.xori %u, %u : tensor<?xi32>
  %1 = arith.subi %u, %w : tensor<?xi32>
  %2 = arith.subi %1, %u : tensor<?xi32>
  return %0, %2 : tensor<?xi32>, tensor<?xi32>
}

// CHECK-LABEL: @inverses(
// CHECK-DAG: %[[C0:.+]] = arith.constant 0 : i32
// CHECK: %[[V0:.+]] = arith.subi %[[C0]], %arg1 : i32
// CHECK-NEXT: return %arg0, %arg1, %arg1, %arg1, %[[V0]] : i32, i32, i32, i32, i32
func.func @inverses(%x: i32, %y: i32) -> (i32, i32, i32, i32, i32) {
  %0 = arith.subi %x, %y : i32
  %1 = arith.addi %y, %0 : i32
  %2 = arith.addi %x, %y : i32
  %3 = arith.subi %2, %x : i32
  %4 = arith.xori %x, %y : i32
  %5 = arith.xori %x, %4 : i32
  %6 = arith.muli %x, %y overflow<nsw> : i32
  %7 = arith.divsi %6, %x : i32
  %8 = arith.subi %x, %y : i32
  %9 = arith.subi %8, %x : i32
  return %1, %3, %5, %7, %9 : i32, i32, i32, i32, i32
}

// CHECK-LABEL: @not_inverses(
// CHECK-NEXT: %[[V0:.+]] = arith.subi %arg0, %arg1 : i32
// CHECK-NEXT: %[[V1:.+]] = arith.addi %[[V0]], %arg0 : i32
// CHECK-NEXT: %[[V2:.+]] = arith.xori %arg0, %arg1 : i32
// CHECK-NEXT: %[[V3:.+]] = arith.xori %[[V2]], %arg2 : i32
// CHECK-NEXT: %[[V4:.+]] = arith.muli %arg0, %arg1 overflow<nsw> : i32
// CHECK-NEXT: %[[V5:.+]] = arith.divui %[[V4]], %arg0 : i32
// CHECK-NEXT: return %[[V1]], %[[V3]], %[[V5]] : i32, i32, i32
func.func @not_inverses(%x: i32, %y: i32, %z: i32) -> (i32, i32, i32) {
  %0 = arith.subi %x, %y : i32
  %1 = arith.addi %0, %x : i32
  %2 = arith.xori %x, %y : i32
  %3 = arith.xori %2, %z : i32
  %4 = arith.muli %x, %y overflow<nsw> : i32
  %5 = arith.divui %4, %x : i32
  return %1, %3, %5 : i32, i32, i32
}

// CHECK-LABEL: @merged_constants(
// CHECK-DAG: %[[C0:.+]] = arith.constant 30 : i32
// CHECK-DAG: %[[C1:.+]] = arith.constant 7 : i32
// CHECK-DAG: %[[C2:.+]] = arith.constant 13 : i32
// CHECK: %[[V0:.+]] = arith.addi %arg0, %[[C2]] overflow<nsw> : i32
// CHECK-NEXT: %[[V1:.+]] = arith.subi %arg0, %[[C2]] : i32
// CHECK-NEXT: %[[V2:.+]] = arith.addi %arg0, %[[C1]] : i32
// CHECK-NEXT: %[[V3:.+]] = arith.subi %[[C1]], %arg0 : i32
// CHECK-NEXT: %[[V4:.+]] = arith.muli %arg0, %[[C0]] : i32
// CHECK-NEXT: return %[[V0]], %[[V1]], %[[V2]], %[[V3]], %[[V4]] : i32, i32, i32, i32, i32
func.func @merged_constants(%x: i32) -> (i32, i32, i32, i32, i32) {
  %c3 = arith.constant 3 : i32
  %c10 = arith.constant 10 : i32
  %0 = arith.addi %x, %c3 overflow<nsw, nuw> : i32
  %1 = arith.addi %0, %c10 overflow<nsw> : i32
  %2 = arith.subi %x, %c3 : i32
  %3 = arith.subi %2, %c10 : i32
  %4 = arith.subi %c3, %x : i32
  %5 = arith.subi %c10, %4 : i32
  %6 = arith.addi %x, %c3 : i32
  %7 = arith.subi %c10, %6 : i32
  %8 = arith.muli %x, %c3 : i32
  %9 = arith.muli %8, %c10 : i32
  return %1, %3, %5, %7, %9 : i32, i32, i32, i32, i32
}

// MLIR 22 keeps these flags, which makes poison of results that were fine.
// CHECK-LABEL: @merged_constant_wraps(
// CHECK-DAG: %[[C0:.+]] = arith.constant -128 : i8
// CHECK-DAG: %[[C1:.+]] = arith.constant -62 : i8
// CHECK-DAG: %[[C2:.+]] = arith.constant -56 : i8
// CHECK: %[[V0:.+]] = arith.addi %arg0, %[[C2]] : i8
// CHECK-NEXT: %[[V1:.+]] = arith.addi %arg0, %[[C1]] : i8
// CHECK-NEXT: %[[V2:.+]] = arith.muli %arg0, %[[C0]] : i8
// CHECK-NEXT: return %[[V0]], %[[V1]], %[[V2]] : i8, i8, i8
func.func @merged_constant_wraps(%s: i8) -> (i8, i8, i8) {
  %c100 = arith.constant 100 : i8
  %c2 = arith.constant 2 : i8
  %c64 = arith.constant 64 : i8
  %0 = arith.addi %s, %c100 overflow<nsw> : i8
  %1 = arith.addi %0, %c100 overflow<nsw> : i8
  %2 = arith.addi %s, %c2 overflow<nuw> : i8
  %3 = arith.subi %2, %c64 overflow<nuw> : i8
  %4 = arith.muli %s, %c2 overflow<nsw> : i8
  %5 = arith.muli %4, %c64 overflow<nsw> : i8
  return %1, %3, %5 : i8, i8, i8
}

// CHECK-LABEL: @negated_term(
// CHECK-DAG: %[[C0:.+]] = arith.constant -2 : i32
// CHECK: %[[V0:.+]] = arith.subi %arg1, %arg0 : i32
// CHECK-NEXT: %[[V1:.+]] = arith.muli %arg0, %[[C0]] : i32
// CHECK-NEXT: %[[V2:.+]] = arith.addi %[[V1]], %arg1 : i32
// CHECK-NEXT: return %[[V0]], %[[V2]] : i32, i32
func.func @negated_term(%x: i32, %y: i32) -> (i32, i32) {
  %cm1 = arith.constant -1 : i32
  %cm2 = arith.constant -2 : i32
  %0 = arith.muli %x, %cm1 : i32
  %1 = arith.addi %0, %y : i32
  %2 = arith.muli %x, %cm2 : i32
  %3 = arith.addi %2, %y : i32
  return %1, %3 : i32, i32
}

// CHECK-LABEL: @limits(
// CHECK-DAG: %[[C0:.+]] = arith.constant 127 : i8
// CHECK: %[[V0:.+]] = arith.maxui %arg0, %[[C0]] : i8
// CHECK-NEXT: return %[[C0]], %arg0, %arg0, %[[V0]] : i8, i8, i8, i8
func.func @limits(%s: i8) -> (i8, i8, i8, i8) {
  %c127 = arith.constant 127 : i8
  %cm128 = arith.constant -128 : i8
  %cm1 = arith.constant -1 : i8
  %0 = arith.maxsi %s, %c127 : i8
  %1 = arith.maxsi %s, %cm128 : i8
  %2 = arith.minui %s, %cm1 : i8
  %3 = arith.maxui %s, %c127 : i8
  return %0, %1, %2, %3 : i8, i8, i8, i8
}

// CHECK-LABEL: @complements(
// CHECK-DAG: %[[C0:.+]] = arith.constant -1 : i32
// CHECK-DAG: %[[C1:.+]] = arith.constant 0 : i32
// CHECK: %[[V0:.+]] = arith.xori %arg0, %[[C0]] : i32
// CHECK-NEXT: %[[V1:.+]] = arith.ori %[[V0]], %arg1 : i32
// CHECK-NEXT: return %[[C1]], %[[C0]], %[[V1]] : i32, i32, i32
func.func @complements(%x: i32, %y: i32) -> (i32, i32, i32) {
  %cm1 = arith.constant -1 : i32
  %0 = arith.xori %x, %cm1 : i32
  %1 = arith.andi %x, %0 : i32
  %2 = arith.xori %x, %cm1 : i32
  %3 = arith.ori %2, %x : i32
  %4 = arith.xori %x, %cm1 : i32
  %5 = arith.ori %4, %y : i32
  return %1, %3, %5 : i32, i32, i32
}

// CHECK-LABEL: @repeated_and(
// CHECK-NEXT: %[[V0:.+]] = arith.andi %arg0, %arg1 : i32
// CHECK-NEXT: %[[V1:.+]] = arith.andi %arg0, %arg1 : i32
// CHECK-NEXT: %[[V2:.+]] = arith.andi %[[V1]], %arg2 : i32
// CHECK-NEXT: return %[[V0]], %[[V2]] : i32, i32
func.func @repeated_and(%x: i32, %y: i32, %z: i32) -> (i32, i32) {
  %0 = arith.andi %x, %y : i32
  %1 = arith.andi %x, %0 : i32
  %2 = arith.andi %x, %y : i32
  %3 = arith.andi %2, %z : i32
  return %1, %3 : i32, i32
}

// CHECK-LABEL: @bitwise_of_extensions(
// CHECK-NEXT: %[[V0:.+]] = arith.xori %arg0, %arg1 : i8
// CHECK-NEXT: %[[V1:.+]] = arith.extsi %[[V0]] : i8 to i32
// CHECK-NEXT: %[[V2:.+]] = arith.extsi %arg0 : i8 to i32
// CHECK-NEXT: %[[V3:.+]] = arith.extui %arg1 : i8 to i32
// CHECK-NEXT: %[[V4:.+]] = arith.andi %[[V2]], %[[V3]] : i32
// CHECK-NEXT: return %[[V1]], %[[V4]] : i32, i32
func.func @bitwise_of_extensions(%s: i8, %t: i8) -> (i32, i32) {
  %0 = arith.extsi %s : i8 to i32
  %1 = arith.extsi %t : i8 to i32
  %2 = arith.xori %0, %1 : i32
  %3 = arith.extsi %s : i8 to i32
  %4 = arith.extui %t : i8 to i32
  %5 = arith.andi %3, %4 : i32
  return %2, %5 : i32, i32
}

// CHECK-LABEL: @extended_by_zero_or_one(
// CHECK-DAG: %[[C0:.+]] = arith.constant 0 : i32
// CHECK-DAG: %[[C1:.+]] = arith.constant false
// CHECK: %[[V0:.+]] = arith.cmpi slt, %arg0, %[[C0]] : i32
// CHECK-NEXT: %[[V1:.+]] = arith.extsi %[[V0]] : i1 to i32
// CHECK-NEXT: return %arg0, %[[C1]], %[[C0]], %[[C0]], %arg0, %[[C0]], %arg0, %[[V1]] : i32, i1, i32, i32, i32, i32, i32, i32
func.func @extended_by_zero_or_one(%x: i32) -> (i32, i1, i32, i32, i32, i32, i32, i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %0:2 = arith.addui_extended %x, %c0 : i32, i1
  %1:2 = arith.mulsi_extended %x, %c0 : i32
  %2:2 = arith.mului_extended %x, %c1 : i32
  %3:2 = arith.mulsi_extended %x, %c1 : i32
  return %0#0, %0#1, %1#0, %1#1, %2#0, %2#1, %3#0, %3#1 : i32, i1, i32, i32, i32, i32, i32, i32
}

// CHECK-LABEL: @true_is_minus_one(
// CHECK-DAG: %[[C0:.+]] = arith.constant true
// CHECK: %[[V0:[^ ,]+]], %[[V1:[^ ,]+]] = arith.mulsi_extended %arg0, %[[C0]] : i1
// CHECK-NEXT: return %[[V0]], %[[V1]] : i1, i1
func.func @true_is_minus_one(%b: i1) -> (i1, i1) {
  %true = arith.constant true
  %0:2 = arith.mulsi_extended %b, %true : i1
  return %0#0, %0#1 : i1, i1
}

// CHECK-LABEL: @unused_high_part(
// CHECK-NEXT: %[[V0:.+]] = arith.addi %arg0, %arg1 : i32
// CHECK-NEXT: %[[V1:.+]] = arith.muli %arg0, %arg1 : i32
// CHECK-NEXT: %[[V2:[^ ,]+]], %[[V3:[^ ,]+]] = arith.mului_extended %arg0, %arg1 : i32
// CHECK-NEXT: return %[[V0]], %[[V1]], %[[V2]], %[[V3]] : i32, i32, i32, i32
func.func @unused_high_part(%x: i32, %y: i32) -> (i32, i32, i32, i32) {
  %0:2 = arith.addui_extended %x, %y : i32, i1
  %1:2 = arith.mului_extended %x, %y : i32
  %2:2 = arith.mului_extended %x, %y : i32
  return %0#0, %1#0, %2#0, %2#1 : i32, i32, i32, i32
}

// CHECK-LABEL: @constants(
// CHECK-DAG: %[[C0:.+]] = arith.constant 44 : i8
// CHECK-DAG: %[[C1:.+]] = arith.constant -44 : i8
// CHECK-DAG: %[[C2:.+]] = arith.constant -2 : i8
// CHECK-DAG: %[[C3:.+]] = arith.constant dense<[3, -4]> : vector<2xi32>
// CHECK-DAG: %[[C4:.+]] = ub.poison : i8
// CHECK: return %[[C0]], %[[C1]], %[[C2]], %[[C3]], %[[C4]] : i8, i8, i8, vector<2xi32>, i8
func.func @constants(%s: i8) -> (i8, i8, i8, vector<2xi32>, i8) {
  %c100 = arith.constant 100 : i8
  %c3 = arith.constant 3 : i8
  %cm3 = arith.constant -3 : i8
  %dense = arith.constant dense<[7, -7]> : vector<2xi32>
  %dense_2 = arith.constant dense<2> : vector<2xi32>
  %poison = ub.poison : i8
  %0 = arith.muli %c100, %c3 : i8
  %1:2 = arith.mulsi_extended %c100, %cm3 : i8
  %2 = arith.floordivsi %dense, %dense_2 : vector<2xi32>
  %3 = arith.addi %poison, %s : i8
  return %0, %1#0, %1#1, %2, %3 : i8, i8, i8, vector<2xi32>, i8
}

// CHECK-LABEL: @huge_splat(
// CHECK-DAG: %[[C0:.+]] = arith.constant dense<15> : tensor<1000000x1000000xi8>
// CHECK: return %[[C0]] : tensor<1000000x1000000xi8>
func.func @huge_splat() -> tensor<1000000x1000000xi8> {
  %dense = arith.constant dense<3> : tensor<1000000x1000000xi8>
  %dense_2 = arith.constant dense<5> : tensor<1000000x1000000xi8>
  %0 = arith.muli %dense, %dense_2 : tensor<1000000x1000000xi8>
  return %0 : tensor<1000000x1000000xi8>
}

// CHECK-LABEL: @undefined_results(
// CHECK-DAG: %[[C0:.+]] = arith.constant -128 : i8
// CHECK-DAG: %[[C1:.+]] = arith.constant -1 : i8
// CHECK-DAG: %[[C2:.+]] = arith.constant 8 : i8
// CHECK-DAG: %[[C3:.+]] = arith.constant dense<5> : vector<2xi32>
// CHECK-DAG: %[[C4:.+]] = arith.constant dense<[2, 0]> : vector<2xi32>
// CHECK: %[[V0:.+]] = arith.divsi %[[C0]], %[[C1]] : i8
// CHECK-NEXT: %[[V1:.+]] = arith.shli %[[C1]], %[[C2]] : i8
// CHECK-NEXT: %[[V2:.+]] = arith.remui %[[C3]], %[[C4]] : vector<2xi32>
// CHECK-NEXT: return %[[V0]], %[[V1]], %[[V2]] : i8, i8, vector<2xi32>
func.func @undefined_results() -> (i8, i8, vector<2xi32>) {
  %cm128 = arith.constant -128 : i8
  %cm1 = arith.constant -1 : i8
  %c8 = arith.constant 8 : i8
  %dense = arith.constant dense<5> : vector<2xi32>
  %dense_2 = arith.constant dense<[2, 0]> : vector<2xi32>
  %0 = arith.divsi %cm128, %cm1 : i8
  %1 = arith.shli %cm1, %c8 : i8
  %2 = arith.remui %dense, %dense_2 : vector<2xi32>
  return %0, %1, %2 : i8, i8, vector<2xi32>
}
