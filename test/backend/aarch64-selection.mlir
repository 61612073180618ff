// LLVM 22's GlobalISel never ends on this, and takes all memory.
// RUN: timeout 120 pyopt %s -O0 --target=aarch64-linux-gnu --cpu=neoverse-v2 --emit=asm | FileCheck %s

// CHECK: odd_vectors:
// CHECK: ret
func.func @odd_vectors(%v1: tensor<?x?xf64>, %v2: index, %v4: index, %v8: memref<?xf64>, %v21: index, %v23: tensor<1xf64>) -> (tensor<?x?xf64>, tensor<3xi8>, f64) {
  %v3 = arith.constant 0 : index
  %v5 = vector.create_mask %v4 : vector<3xi1>
  %v6 = arith.constant dense<[-0.0, 0.5, 1.0]> : vector<3xf64>
  %v7 = vector.transfer_write %v6, %v1[%v2, %v3], %v5 {in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d1)>} : vector<3xf64>, tensor<?x?xf64>
  %v9 = arith.constant 60 : index
  %v10 = arith.constant dense<0.5> : vector<3xf64>
  %v11 = arith.constant dense<[-0.0, 3.0, 3.0]> : tensor<3xf64>
  %v12 = arith.constant 0 : index
  %v13 = arith.constant 1.0 : f64
  %v14 = vector.transfer_read %v11[%v12], %v13 : tensor<3xf64>, vector<3xf64>
  %v15 = arith.cmpf oeq, %v10, %v14 : vector<3xf64>
  %v16 = arith.constant dense<0.0> : tensor<3xf64>
  %v17 = arith.constant 0 : index
  %v18 = arith.constant -1.0 : f64
  %v19 = vector.transfer_read %v16[%v17], %v18 : tensor<3xf64>, vector<3xf64>
  vector.compressstore %v8[%v9], %v15, %v19 : memref<?xf64>, vector<3xi1>, vector<3xf64>
  %v20 = arith.constant 29 : index
  %v22 = vector.create_mask %v21 : vector<1xi1>
  %v24 = arith.constant 0 : index
  %v25 = arith.constant -1.0 : f64
  %v26 = vector.transfer_read %v23[%v24], %v25 : tensor<1xf64>, vector<1xf64>
  %v27 = vector.maskedload %v8[%v20], %v22, %v26 : memref<?xf64>, vector<1xi1>, vector<1xf64> into vector<1xf64>
  %v28 = arith.constant 0 : index
  %v29 = vector.create_mask %v28 : vector<1xi1>
  %v30 = vector.mask %v29 { vector.reduction <mul>, %v27 : vector<1xf64> into f64 } : vector<1xi1> -> f64
  %v31 = arith.extui %v15 : vector<3xi1> to vector<3xi8>
  %v32 = tensor.empty() : tensor<3xi8>
  %v33 = arith.constant 0 : index
  %v34 = vector.transfer_write %v31, %v32[%v33] : vector<3xi8>, tensor<3xi8>
  return %v7, %v34, %v30 : tensor<?x?xf64>, tensor<3xi8>, f64
}
