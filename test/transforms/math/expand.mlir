// RUN: pyopt %s -math-expand-ops --check-passes | FileCheck %s
// RUN: pyopt %s -math-expand-ops=ops=rsqrt,sine 2>&1 | FileCheck %s --check-prefix=SOME

// SOME: warning: {{.*}}no expansion of 'sine'
// SOME: math.tan
// SOME: math.sqrt

// CHECK-LABEL: @simple(
// CHECK: math.sin
// CHECK-NEXT: math.cos
// CHECK-NEXT: arith.divf
// CHECK-NEXT: math.sqrt
// CHECK-NEXT: arith.divf
// CHECK-NEXT: arith.mulf
// CHECK-NEXT: arith.addf
func.func @simple(%x: vector<2xf32>) -> (vector<2xf32>, vector<2xf32>, vector<2xf32>) {
  %a = math.tan %x : vector<2xf32>
  %b = math.rsqrt %x : vector<2xf32>
  %c = math.fma %x, %x, %x : vector<2xf32>
  return %a, %b, %c : vector<2xf32>, vector<2xf32>, vector<2xf32>
}

// CHECK-LABEL: @fifth_power(
// CHECK-NEXT: %[[SQUARE:.+]] = arith.mulf %arg0, %arg0
// CHECK-NEXT: %[[FOURTH:.+]] = arith.mulf %[[SQUARE]], %[[SQUARE]]
// CHECK-NEXT: arith.mulf %[[FOURTH]], %arg0
func.func @fifth_power(%x: f64) -> f64 {
  %five = arith.constant 5 : i8
  %r = math.fpowi %x, %five : f64, i8
  return %r : f64
}

// CHECK-LABEL: @kept(
// CHECK-NEXT: math.tanh
// CHECK-NEXT: math.exp2
// CHECK-NEXT: math.ctlz
func.func @kept(%t: tensor<?xf32>, %q: f128, %i: index) -> (tensor<?xf32>, f128, index) {
  %a = math.tanh %t : tensor<?xf32>
  %b = math.exp2 %q : f128
  %c = math.ctlz %i : index
  return %a, %b, %c : tensor<?xf32>, f128, index
}
