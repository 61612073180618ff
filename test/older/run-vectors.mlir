// RUN: pyopt %s --run -O0 --no-older-syntax-warning 2> %t | FileCheck %s --match-full-lines
// RUN: not grep warning %t

func.func @main() {
  %nine = arith.constant 9.0 : f32
  %two = arith.constant 2 : i32
  %v = arith.constant dense<[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]> : vector<6xf32>
  %m = vector.shape_cast %v : vector<6xf32> to vector<2x3xf32>

  // CHECK: ( 9, 9, 9 )
  %nines = vector.splat %nine : vector<3xf32>
  vector.print %nines : vector<3xf32>
  // CHECK-NEXT: 3
  %0 = vector.extractelement %v[%two : i32] : vector<6xf32>
  vector.print %0 : f32
  // CHECK-NEXT: ( 9, 9, 3 )
  %1 = vector.insertelement %0, %nines[%two : i32] : vector<3xf32>
  vector.print %1 : vector<3xf32>
  // CHECK-NEXT: 9
  %point = vector.splat %nine : vector<f32>
  %2 = vector.extractelement %point[] : vector<f32>
  vector.print %2 : f32
  // CHECK-NEXT: ( 4, 5, 6 )
  %3 = vector.extract %m[1] : vector<2x3xf32>
  vector.print %3 : vector<3xf32>
  // CHECK-NEXT: ( ( 1, 2, 3 ), ( 2, 5, 6 ) )
  %4 = vector.extract %m[0 : i32, 1 : i32] : vector<2x3xf32>
  %5 = vector.insert %4, %m[1 : i32, 0 : i32] : f32 into vector<2x3xf32>
  vector.print %5 : vector<2x3xf32>
  // CHECK-NEXT: ( 4, 9, 5, 9, 6, 9 )
  %6 = vector.interleave %3, %nines : vector<3xf32>
  vector.print %6 : vector<6xf32>

  // Column by column, %v is [[1, 3, 5], [2, 4, 6]] and then [[1, 4], [2, 5], [3, 6]].
  // CHECK-NEXT: ( 22, 28, 49, 64 )
  %7 = vector.matrix_multiply %v, %v {lhs_rows = 2 : i32, lhs_columns = 3 : i32, rhs_columns = 2 : i32}
      : (vector<6xf32>, vector<6xf32>) -> vector<4xf32>
  vector.print %7 : vector<4xf32>
  // CHECK-NEXT: ( 1, 3, 5, 2, 4, 6 )
  %8 = vector.flat_transpose %v {rows = 2 : i32, columns = 3 : i32} : vector<6xf32> -> vector<6xf32>
  vector.print %8 : vector<6xf32>

  // CHECK-NEXT: 30
  %9 = vector.reduction "add", %v, %nine : vector<6xf32> into f32
  vector.print %9 : f32
  // CHECK-NEXT: 6
  %10 = vector.reduction <maxf>, %v : vector<6xf32> into f32
  vector.print %10 : f32
  // CHECK-NEXT: -4
  %signed = arith.constant dense<[3, -4]> : vector<2xi32>
  %11 = vector.reduction "min", %signed : vector<2xi32> into i32
  vector.print %11 : i32
  // CHECK-NEXT: ( 6, 120 )
  %12 = vector.multi_reduction <mul>, %m [1] : vector<2x3xf32> to vector<2xf32>
  vector.print %12 : vector<2xf32>
  // CHECK-NEXT: ( 1, 2, 3 )
  %13 = vector.multi_reduction #vector.kind<minf>, %m, %nines [0] : vector<2x3xf32> to vector<3xf32>
  vector.print %13 : vector<3xf32>
  // CHECK-NEXT: ( ( 1, 2, 3 ), ( 1, 2, 3 ) )
  %14:2 = vector.scan <minf>, %m, %nines {inclusive = true, reduction_dim = 0} : vector<2x3xf32>, vector<3xf32>
  vector.print %14#0 : vector<2x3xf32>
  return
}
