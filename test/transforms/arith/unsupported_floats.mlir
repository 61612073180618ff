// RUN: pyopt %s -arith-emulate-unsupported-floats="source-types=bf16,f80" --check-passes -verify-diagnostics | FileCheck %s
// RUN: not pyopt %s -arith-emulate-unsupported-floats="source-types=f32" 2>&1 | FileCheck %s --check-prefix=SAME

// SAME: error: {{.*}}f32, which is one of the source types

// CHECK-LABEL: @polynomial(
// CHECK-NEXT: %[[X:.+]] = arith.extf %arg0 fastmath<contract> : bf16 to f32
// CHECK-NEXT: %[[WIDE:.+]] = arith.mulf %[[X]], %[[X]] : f32
// CHECK-NEXT: %[[SQUARE:.+]] = arith.truncf %[[WIDE]] fastmath<contract> : f32 to bf16
// CHECK-NEXT: %[[AGAIN:.+]] = arith.extf %[[SQUARE]]
// CHECK-NEXT: %[[LESS:.+]] = arith.cmpf olt, %[[AGAIN]], %[[X]] : f32
// CHECK-NEXT: arith.select %[[LESS]], %[[SQUARE]], %arg0 : bf16
// CHECK-NEXT: math.sqrt %{{.+}} : bf16
func.func @polynomial(%x: bf16) -> bf16 {
  %square = arith.mulf %x, %x : bf16
  %less = arith.cmpf olt, %square, %x : bf16
  %least = arith.select %less, %square, %x : bf16
  %root = math.sqrt %least : bf16
  return %root : bf16
}

// CHECK-LABEL: @masked(
// CHECK: %[[SUM:.+]] = vector.mask %arg1 { vector.reduction <add>, %{{.+}} : vector<4xf32> into f32 }
// CHECK-NEXT: arith.truncf %[[SUM]]
func.func @masked(%v: vector<4xbf16>, %mask: vector<4xi1>) -> bf16 {
  %sum = vector.mask %mask { vector.reduction <add>, %v : vector<4xbf16> into bf16 } : vector<4xi1> -> bf16
  return %sum : bf16
}

// CHECK-LABEL: @too_wide(
// CHECK-NEXT: arith.addf %arg0, %arg0 : f80
func.func @too_wide(%x: f80) -> f80 {
  // expected-warning @+1 {{stays in f80, which cannot be extended exactly to f32}}
  %sum = arith.addf %x, %x : f80
  return %sum : f80
}

// CHECK-LABEL: @named_op(
// CHECK-NEXT: linalg.dot
func.func @named_op(%a: memref<2xbf16>, %c: memref<bf16>) {
  // expected-warning @+2 {{'arith.mulf' stays as it is in a named linalg op}}
  // expected-warning @+1 {{'arith.addf' stays as it is in a named linalg op}}
  linalg.dot ins(%a, %a : memref<2xbf16>, memref<2xbf16>) outs(%c : memref<bf16>)
  return
}
