// RUN: pyopt %s | FileCheck %s
// RUN: pyopt %s -mlir-print-op-generic | pyopt | FileCheck %s

func.func @forms(%arg0: i32, %arg1: f32, %arg2: vector<[2]xi32>, %arg3: tensor<?xf32>, %arg4: memref<?xi32>) {
  // CHECK: %c-3_i8 = arith.constant -3 : i8
  %c-3_i8 = arith.constant -3 : i8
  // CHECK: %c4 = arith.constant 4 : index
  %c4 = arith.constant 4 : index
  // CHECK: %cst = arith.constant dense<1.500000e+00> : vector<[2]xf16>
  %cst = arith.constant dense<1.500000e+00> : vector<[2]xf16>
  // CHECK: %0 = arith.addi %arg0, %arg0 overflow<nsw, nuw> : i32
  %0 = arith.addi %arg0, %arg0 overflow<nsw, nuw> : i32
  // CHECK: %1 = arith.divsi %arg2, %arg2 exact : vector<[2]xi32>
  %1 = arith.divsi %arg2, %arg2 exact : vector<[2]xi32>
  // CHECK: %2 = arith.shrui %arg0, %arg0 {note} : i32
  %2 = arith.shrui %arg0, %arg0 {note} : i32
  // CHECK: %sum, %overflow = arith.addui_extended %arg2, %arg2 : vector<[2]xi32>, vector<[2]xi1>
  %sum, %overflow = arith.addui_extended %arg2, %arg2 : vector<[2]xi32>, vector<[2]xi1>
  // CHECK: %low, %high = arith.mulsi_extended %arg0, %arg0 : i32
  %low, %high = arith.mulsi_extended %arg0, %arg0 : i32
  // CHECK: %3 = arith.mulf %arg3, %arg3 fastmath<nnan,contract> : tensor<?xf32>
  %3 = arith.mulf %arg3, %arg3 fastmath<nnan,contract> : tensor<?xf32>
  // CHECK: %4 = arith.negf %arg1 fastmath<fast> : f32
  %4 = arith.negf %arg1 fastmath<fast> : f32
  // CHECK: %5 = arith.trunci %arg0 overflow<nuw> : i32 to i8
  %5 = arith.trunci %arg0 overflow<nuw> : i32 to i8
  // CHECK: %6 = arith.truncf %arg1 toward_zero fastmath<nsz> : f32 to bf16
  %6 = arith.truncf %arg1 toward_zero fastmath<nsz> : f32 to bf16
  // CHECK: %7 = arith.scaling_extf %6, %arg1 : bf16, f32 to f64
  %7 = arith.scaling_extf %6, %arg1 : bf16, f32 to f64
  // CHECK: %8 = arith.index_cast %arg4 : memref<?xi32> to memref<?xindex>
  %8 = arith.index_cast %arg4 : memref<?xi32> to memref<?xindex>
  // CHECK: %9 = arith.cmpi ule, %arg0, %arg0 : i32
  %9 = arith.cmpi ule, %arg0, %arg0 : i32
  // CHECK: %10 = arith.cmpf uno, %arg3, %arg3 : tensor<?xf32>
  %10 = arith.cmpf uno, %arg3, %arg3 : tensor<?xf32>
  // CHECK: %11 = arith.select %9, %arg4, %arg4 : memref<?xi32>
  %11 = arith.select %9, %arg4, %arg4 : memref<?xi32>
  // CHECK: %12 = arith.select %10, %arg3, %3 : tensor<?xi1>, tensor<?xf32>
  %12 = arith.select %10, %arg3, %3 : tensor<?xi1>, tensor<?xf32>
  return
}
