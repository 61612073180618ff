// MLIR lowers a masked vector.reduction to these.
// RUN: pyopt %s --run | FileCheck %s

func.func @main() -> (i32, i32, i32, f32, f32) {
  %v = llvm.mlir.constant(dense<[3, 50, -7, 900]> : vector<4xi32>) : vector<4xi32>
  %w = llvm.mlir.constant(dense<[1.5, 50.0, -7.0, 900.0]> : vector<4xf32>) : vector<4xf32>
  %mask = llvm.mlir.constant(dense<[true, false, true, true]> : vector<4xi1>) : vector<4xi1>
  %three = llvm.mlir.constant(3 : i32) : i32
  %two = llvm.mlir.constant(2.0 : f32) : f32
  // CHECK: {{^}}-1{{$}}
  %0 = "llvm.intr.vp.reduce.add"(%three, %v, %mask, %three) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  // CHECK-NEXT: {{^}}-63{{$}}
  %1 = "llvm.intr.vp.reduce.mul"(%three, %v, %mask, %three) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  // CHECK-NEXT: {{^}}-7{{$}}
  %2 = "llvm.intr.vp.reduce.smin"(%three, %v, %mask, %three) : (i32, vector<4xi32>, vector<4xi1>, i32) -> i32
  // CHECK-NEXT: {{^}}-3.500000e+00
  %3 = "llvm.intr.vp.reduce.fadd"(%two, %w, %mask, %three) : (f32, vector<4xf32>, vector<4xi1>, i32) -> f32
  // CHECK-NEXT: {{^}}2.000000e+00
  %4 = "llvm.intr.vp.reduce.fmax"(%two, %w, %mask, %three) : (f32, vector<4xf32>, vector<4xi1>, i32) -> f32
  return %0, %1, %2, %3, %4 : i32, i32, i32, f32, f32
}
