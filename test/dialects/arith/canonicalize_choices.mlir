// RUN: pyopt %s -canonicalize | FileCheck %s

// CHECK-LABEL: @decided_comparisons(
// CHECK-DAG: %[[C0:.+]] = arith.constant true
// CHECK-DAG: %[[C1:.+]] = arith.constant false
// CHECK: %[[V0:.+]] = arith.cmpf oeq, %arg1, %arg1 : f32
// CHECK-NEXT: return %[[C0]], %[[C1]], %[[C0]], %[[V0]] : i1, i1, i1, i1
func.func @decided_comparisons(%x: i32, %f: f32) -> (i1, i1, i1, i1) {
  %cm1 = arith.constant -1 : i32
  %c4 = arith.constant 4 : i32
  %c0x7FC00000 = arith.constant 0x7FC00000 : f32
  %0 = arith.cmpi uge, %x, %x : i32
  %1 = arith.cmpi ult, %cm1, %c4 : i32
  %2 = arith.cmpf ult, %f, %c0x7FC00000 : f32
  %3 = arith.cmpf oeq, %f, %f : f32
  return %0, %1, %2, %3 : i1, i1, i1, i1
}

// CHECK-LABEL: @constant_goes_last(
// CHECK-DAG: %[[C0:.+]] = arith.constant 4 : i32
// CHECK: %[[V0:.+]] = arith.cmpi sge, %arg0, %[[C0]] : i32
// CHECK-NEXT: return %[[V0]] : i1
func.func @constant_goes_last(%x: i32) -> i1 {
  %c4 = arith.constant 4 : i32
  %0 = arith.cmpi sle, %c4, %x : i32
  return %0 : i1
}

// CHECK-LABEL: @booleans(
// CHECK-DAG: %[[C0:.+]] = arith.constant 0 : i32
// CHECK: %[[V0:.+]] = arith.extsi %arg1 : i8 to i32
// CHECK-NEXT: %[[V1:.+]] = arith.cmpi ne, %[[V0]], %[[C0]] : i32
// CHECK-NEXT: return %arg0, %arg0, %[[V1]] : i1, i1, i1
func.func @booleans(%b: i1, %s: i8) -> (i1, i1, i1) {
  %c0 = arith.constant 0 : i32
  %true = arith.constant true
  %0 = arith.extsi %b : i1 to i32
  %1 = arith.cmpi ne, %0, %c0 : i32
  %2 = arith.cmpi eq, %b, %true : i1
  %3 = arith.extsi %s : i8 to i32
  %4 = arith.cmpi ne, %3, %c0 : i32
  return %1, %2, %4 : i1, i1, i1
}

// CHECK-LABEL: @negated_comparison(
// CHECK-NEXT: %[[V0:.+]] = arith.cmpi uge, %arg0, %arg1 : i32
// CHECK-NEXT: %[[V1:.+]] = arith.cmpi ult, %arg0, %arg1 : i32
// CHECK-NEXT: %[[V2:.+]] = arith.xori %[[V1]], %arg2 : i1
// CHECK-NEXT: return %[[V0]], %[[V2]] : i1, i1
func.func @negated_comparison(%x: i32, %y: i32, %b: i1) -> (i1, i1) {
  %true = arith.constant true
  %0 = arith.cmpi ult, %x, %y : i32
  %1 = arith.xori %0, %true : i1
  %2 = arith.cmpi ult, %x, %y : i32
  %3 = arith.xori %2, %b : i1
  return %1, %3 : i1, i1
}

// CHECK-LABEL: @extended_operands(
// CHECK-NEXT: %[[V0:.+]] = arith.cmpi ne, %arg0, %arg1 : i8
// CHECK-NEXT: %[[V1:.+]] = arith.extui %arg0 : i8 to i32
// CHECK-NEXT: %[[V2:.+]] = arith.extui %arg1 : i8 to i32
// CHECK-NEXT: %[[V3:.+]] = arith.cmpi slt, %[[V1]], %[[V2]] : i32
// CHECK-NEXT: return %[[V0]], %[[V3]] : i1, i1
func.func @extended_operands(%s: i8, %t: i8) -> (i1, i1) {
  %0 = arith.extui %s : i8 to i32
  %1 = arith.extui %t : i8 to i32
  %2 = arith.cmpi ne, %0, %1 : i32
  %3 = arith.extui %s : i8 to i32
  %4 = arith.extui %t : i8 to i32
  %5 = arith.cmpi slt, %3, %4 : i32
  return %2, %5 : i1, i1
}

// CHECK-LABEL: @converted_integer(
// CHECK-DAG: %[[C0:.+]] = arith.constant false
// CHECK-DAG: %[[C1:.+]] = arith.constant 0x4B800000 : f32
// CHECK-DAG: %[[C2:.+]] = arith.constant 2 : i8
// CHECK: %[[V0:.+]] = arith.cmpi sle, %arg1, %[[C2]] : i8
// CHECK-NEXT: %[[V1:.+]] = arith.sitofp %arg0 : i32 to f32
// CHECK-NEXT: %[[V2:.+]] = arith.cmpf oeq, %[[V1]], %[[C1]] : f32
// CHECK-NEXT: return %[[V0]], %[[C0]], %[[V2]] : i1, i1, i1
func.func @converted_integer(%x: i32, %s: i8) -> (i1, i1, i1) {
  %c2_5 = arith.constant 2.5 : f32
  %c256 = arith.constant 256.0 : f32
  %c16777216 = arith.constant 16777216.0 : f32
  %0 = arith.sitofp %s : i8 to f32
  %1 = arith.cmpf olt, %0, %c2_5 : f32
  %2 = arith.uitofp %s : i8 to f32
  %3 = arith.cmpf ogt, %2, %c256 : f32
  %4 = arith.sitofp %x : i32 to f32
  %5 = arith.cmpf oeq, %4, %c16777216 : f32
  return %1, %3, %5 : i1, i1, i1
}

// CHECK-LABEL: @known_choices(
// CHECK-DAG: %[[C0:.+]] = arith.constant dense<[4, 6]> : vector<2xi32>
// CHECK: return %arg0, %arg1, %arg1, %arg2, %[[C0]] : i32, i32, i32, i1, vector<2xi32>
func.func @known_choices(%x: i32, %y: i32, %b: i1) -> (i32, i32, i32, i1, vector<2xi32>) {
  %false = arith.constant false
  %poison = ub.poison : i32
  %true = arith.constant true
  %dense = arith.constant dense<[true, false]> : vector<2xi1>
  %dense_2 = arith.constant dense<4> : vector<2xi32>
  %dense_3 = arith.constant dense<[5, 6]> : vector<2xi32>
  %0 = arith.select %b, %x, %x : i32
  %1 = arith.select %false, %x, %y : i32
  %2 = arith.select %b, %poison, %y : i32
  %3 = arith.select %b, %true, %false : i1
  %4 = arith.select %dense, %dense_2, %dense_3 : vector<2xi1>, vector<2xi32>
  return %0, %1, %2, %3, %4 : i32, i32, i32, i1, vector<2xi32>
}

// CHECK-LABEL: @choice_between_compared(
// CHECK-NEXT: %[[V0:.+]] = arith.cmpi slt, %arg0, %arg1 : i32
// CHECK-NEXT: %[[V1:.+]] = arith.select %[[V0]], %arg1, %arg0 : i32
// CHECK-NEXT: return %arg0, %[[V1]] : i32, i32
func.func @choice_between_compared(%x: i32, %y: i32) -> (i32, i32) {
  %0 = arith.cmpi eq, %x, %y : i32
  %1 = arith.select %0, %y, %x : i32
  %2 = arith.cmpi slt, %x, %y : i32
  %3 = arith.select %2, %y, %x : i32
  return %1, %3 : i32, i32
}

// CHECK-LABEL: @nested_choices(
// CHECK-NEXT: %[[V0:.+]] = arith.select %arg3, %arg2, %arg1 : i32
// CHECK-NEXT: %[[V1:.+]] = arith.select %arg4, %arg0, %arg1 : i32
// CHECK-NEXT: %[[V2:.+]] = arith.select %arg3, %arg2, %[[V1]] : i32
// CHECK-NEXT: %[[V3:.+]] = arith.select %arg3, %arg1, %arg0 : i32
// CHECK-NEXT: return %[[V0]], %[[V2]], %[[V3]] : i32, i32, i32
func.func @nested_choices(%x: i32, %y: i32, %z: i32, %b: i1, %c: i1) -> (i32, i32, i32) {
  %true = arith.constant true
  %0 = arith.select %b, %x, %y : i32
  %1 = arith.select %b, %z, %0 : i32
  %2 = arith.select %c, %x, %y : i32
  %3 = arith.select %b, %z, %2 : i32
  %4 = arith.xori %b, %true : i1
  %5 = arith.select %4, %x, %y : i32
  return %1, %3, %5 : i32, i32, i32
}

// CHECK-LABEL: @one_and_zero(
// CHECK-DAG: %[[C0:.+]] = arith.constant 1 : index
// CHECK-DAG: %[[C1:.+]] = arith.constant 0 : index
// CHECK-DAG: %[[C2:.+]] = arith.constant true
// CHECK: %[[V0:.+]] = arith.xori %arg0, %[[C2]] : i1
// CHECK-NEXT: %[[V1:.+]] = arith.extui %[[V0]] : i1 to i32
// CHECK-NEXT: %[[V2:.+]] = arith.select %arg0, %[[C0]], %[[C1]] : index
// CHECK-NEXT: return %[[V1]], %[[V2]] : i32, index
func.func @one_and_zero(%b: i1) -> (i32, index) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c1_2 = arith.constant 1 : index
  %c0_2 = arith.constant 0 : index
  %0 = arith.select %b, %c0, %c1 : i32
  %1 = arith.select %b, %c1_2, %c0_2 : index
  return %0, %1 : i32, index
}
