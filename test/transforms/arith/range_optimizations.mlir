// RUN: pyopt %s -int-range-optimizations --check-passes | FileCheck %s

// The sum may wrap around as a signed number, but not as an unsigned one.
// CHECK-LABEL: @two_readings(
// CHECK: %[[SIGNED:.+]] = arith.cmpi sgt
// CHECK-NEXT: return %true, %[[SIGNED]]
func.func @two_readings(%x: i7) -> (i1, i1) {
  %zero = arith.constant 0 : i8
  %step = arith.constant 100 : i8
  %wide = arith.extui %x : i7 to i8
  %sum = arith.addi %wide, %step : i8
  %unsigned = arith.cmpi ugt, %sum, %zero : i8
  %signed = arith.cmpi sgt, %sum, %zero : i8
  return %unsigned, %signed : i1, i1
}

// CHECK-LABEL: @counters(
// CHECK: scf.parallel (%[[I:arg[0-9]+]], %{{.+}}) =
// CHECK-NEXT: %[[MOVED:.+]] = arith.addi %[[I]], %c4
// CHECK-NEXT: %[[REM:.+]] = arith.remsi %[[MOVED]], %c4
// CHECK-NEXT: memref.store %[[REM]], %arg0[%[[I]]]
func.func @counters(%m: memref<4xindex>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %end = arith.minsi %n, %c4 : index
  scf.parallel (%i, %j) = (%c0, %c4) to (%end, %c5) step (%c1, %c1) {
    %same = arith.remsi %i, %c4 : index
    %moved = arith.addi %same, %j : index
    %other = arith.remsi %moved, %c4 : index
    memref.store %other, %m[%same] : memref<4xindex>
  }
  return
}

// CHECK-LABEL: @lanes(
// CHECK: %[[ALL:.+]] = arith.constant dense<true> : vector<4xi1>
// CHECK: %[[SOME:.+]] = arith.cmpi ult, {{.*}} : vector<[4]xindex>
// CHECK-NEXT: return %[[ALL]], %[[SOME]]
func.func @lanes(%x: index) -> (vector<4xi1>, vector<[4]xi1>) {
  %rest = affine.apply affine_map<(d) -> (d mod 3)>(%x)
  %rests = vector.broadcast %rest : index to vector<4xindex>
  %lanes = vector.step : vector<4xindex>
  %sums = arith.addi %rests, %lanes : vector<4xindex>
  %six = arith.constant dense<6> : vector<4xindex>
  %all = arith.cmpi ult, %sums, %six : vector<4xindex>
  %more = vector.step : vector<[4]xindex>
  %limit = arith.constant dense<6> : vector<[4]xindex>
  %some = arith.cmpi ult, %more, %limit : vector<[4]xindex>
  return %all, %some : vector<4xi1>, vector<[4]xi1>
}

// CHECK-LABEL: @sizes(
// CHECK: %[[DYNAMIC:.+]] = arith.cmpi sle
// CHECK-NEXT: return %true, %[[DYNAMIC]]
func.func @sizes(%t: tensor<2x6x?xf32>, %which: i1) -> (i1, i1) {
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %first = arith.index_castui %which : i1 to index
  %second = arith.addi %first, %c1 : index
  %a = tensor.dim %t, %first : tensor<2x6x?xf32>
  %b = tensor.dim %t, %second : tensor<2x6x?xf32>
  %static = arith.cmpi sle, %a, %c6 : index
  %dynamic = arith.cmpi sle, %b, %c6 : index
  return %static, %dynamic : i1, i1
}

// The answer is another where an index has 32 bits.
// CHECK-LABEL: @either_width(
// CHECK: index.cmp sge
func.func @either_width(%x: i32) -> i1 {
  %zero = index.constant 0
  %wide = index.castu %x : i32 to index
  %natural = index.cmp sge(%wide, %zero)
  return %natural : i1
}
