// RUN: pyopt %s --run | FileCheck %s
// RUN: pyopt %s -convert-vector-to-scf --run -O0 | FileCheck %s
// RUN: pyopt %s -convert-vector-to-scf --interpret | FileCheck %s

func.func @main() {
  // CHECK: ( ( ( -8, 7 ), ( 1, 2 ), ( 3, 4 ) ), ( ( 5, 6 ), ( -1, -2 ), ( 0, -3 ) ) )
  %narrow = arith.constant dense<[[[-8, 7], [1, 2], [3, 4]], [[5, 6], [-1, -2], [0, -3]]]> : vector<2x3x2xi4>
  vector.print %narrow : vector<2x3x2xi4>
  // CHECK-NEXT: ( 1, 0, 1 )
  %flags = arith.constant dense<[true, false, true]> : vector<3xi1>
  vector.print %flags : vector<3xi1>
  // CHECK-NEXT: ( 31, 2 )
  %bits = arith.constant dense<[-1, 2]> : vector<2xi5>
  %unsigned = vector.bitcast %bits : vector<2xi5> to vector<2xui5>
  vector.print %unsigned : vector<2xui5>
  // CHECK-NEXT: ( 1.5 ), ( 1.5 )
  %single = arith.constant dense<1.5> : vector<f32>
  vector.print %single : vector<f32> punctuation <comma>
  vector.print %single : vector<f32>
  return
}
