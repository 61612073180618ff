// RUN: pyopt %s -mlir-print-op-generic | pyopt -mlir-print-local-scope | FileCheck %s

// CHECK-LABEL: @every_op(
func.func @every_op(
  %x: f32,
  %row: vector<3xf32>,
  %z: vector<f32>,
  %s: vector<[3]xf32>,
  %s2: vector<[2]xf32>,
  %tile: vector<2x3xf32>,
  %i: index,
  %pair: vector<2xf32>,
  %k: vector<3xi1>,
  %t: tensor<?xf32>,
  %m: memref<4x9xf32>,
  %rows: memref<5xvector<3xf32>>,
  %at: vector<3xi32>
) {
  // CHECK-NEXT: vector.broadcast %arg0 : f32 to vector<f32>
  vector.broadcast %x : f32 to vector<f32>
  // CHECK-NEXT: vector.broadcast %arg1 : vector<3xf32> to vector<[2]x3xf32>
  vector.broadcast %row : vector<3xf32> to vector<[2]x3xf32>
  // CHECK-NEXT: vector.shuffle %arg2, %arg2 [1, -1, 0] : vector<f32>, vector<f32>
  vector.shuffle %z, %z [1, -1, 0] : vector<f32>, vector<f32>
  // CHECK-NEXT: vector.interleave %arg3, %arg3 : vector<[3]xf32> -> vector<[6]xf32>
  vector.interleave %s, %s : vector<[3]xf32> -> vector<[6]xf32>
  // CHECK-NEXT: vector.deinterleave %arg4 : vector<[2]xf32> -> vector<[1]xf32>
  vector.deinterleave %s2 : vector<[2]xf32> -> vector<[1]xf32>
  // CHECK-NEXT: vector.shape_cast %arg5 : vector<2x3xf32> to vector<3x1x2xf32>
  vector.shape_cast %tile : vector<2x3xf32> to vector<3x1x2xf32>
  // CHECK-NEXT: vector.bitcast %arg5 : vector<2x3xf32> to vector<2x6xi16>
  vector.bitcast %tile : vector<2x3xf32> to vector<2x6xi16>
  // CHECK-NEXT: vector.transpose %arg5, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
  vector.transpose %tile, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
  // CHECK-NEXT: vector.extract %arg5[%arg6, -1] : f32 from vector<2x3xf32>
  vector.extract %tile[%i, -1] : f32 from vector<2x3xf32>
  // CHECK-NEXT: vector.insert %arg1, %arg5 [%arg6] {note} : vector<3xf32> into vector<2x3xf32>
  vector.insert %row, %tile [%i] {note} : vector<3xf32> into vector<2x3xf32>
  // CHECK-NEXT: vector.from_elements %arg0, %arg0 : vector<2x1xf32>
  vector.from_elements %x, %x : vector<2x1xf32>
  // CHECK-NEXT: vector.to_elements %arg1 : vector<3xf32>
  vector.to_elements %row : vector<3xf32>
  // CHECK-NEXT: vector.extract_strided_slice %arg5 {offsets = [1], sizes = [1], strides = [1]} : vector<2x3xf32> to vector<1x3xf32>
  vector.extract_strided_slice %tile {offsets = [1], sizes = [1], strides = [1]} : vector<2x3xf32> to vector<1x3xf32>
  // CHECK-NEXT: vector.insert_strided_slice %arg1, %arg5 {offsets = [1, 0], strides = [1]} : vector<3xf32> into vector<2x3xf32>
  vector.insert_strided_slice %row, %tile {offsets = [1, 0], strides = [1]} : vector<3xf32> into vector<2x3xf32>
  // CHECK-NEXT: vector.scalable.insert %arg1, %arg3[3] : vector<3xf32> into vector<[3]xf32>
  vector.scalable.insert %row, %s[3] : vector<3xf32> into vector<[3]xf32>
  // CHECK-NEXT: vector.scalable.extract %arg3[0] : vector<[1]xf32> from vector<[3]xf32>
  vector.scalable.extract %s[0] : vector<[1]xf32> from vector<[3]xf32>
  // CHECK-NEXT: vector.fma %arg2, %arg2, %arg2 : vector<f32>
  vector.fma %z, %z, %z : vector<f32>
  // CHECK-NEXT: vector.reduction <minnumf>, %arg1, %arg0 fastmath<nnan> : vector<3xf32> into f32
  vector.reduction <minnumf>, %row, %x fastmath<nnan> : vector<3xf32> into f32
  // CHECK-NEXT: vector.multi_reduction <mul>, %arg5, %arg1 [0] : vector<2x3xf32> to vector<3xf32>
  vector.multi_reduction <mul>, %tile, %row [0] : vector<2x3xf32> to vector<3xf32>
  // CHECK-NEXT: vector.scan <add>, %arg5, %arg1 {inclusive = false, reduction_dim = 0 : i64} : vector<2x3xf32>, vector<3xf32>
  vector.scan <add>, %tile, %row {inclusive = false, reduction_dim = 0 : i64} : vector<2x3xf32>, vector<3xf32>
  // CHECK-NEXT: vector.outerproduct %arg1, %arg3 : vector<3xf32>, vector<[3]xf32>
  vector.outerproduct %row, %s : vector<3xf32>, vector<[3]xf32>
  // CHECK-NEXT: vector.outerproduct %arg1, %arg0, %arg1 {kind = #vector.kind<maximumf>} : vector<3xf32>, f32
  vector.outerproduct %row, %x, %row {kind = #vector.kind<maximumf>} : vector<3xf32>, f32
  // CHECK-NEXT: vector.contract {indexing_maps = [affine_map<(d0, d1) -> (d1, d0)>, affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d1)>], iterator_types = ["reduction", "parallel"], kind = #vector.kind<mul>} %arg5, %arg1, %arg7 {note} : vector<2x3xf32>, vector<3xf32> into vector<2xf32>
  vector.contract {indexing_maps = [affine_map<(d0, d1) -> (d1, d0)>, affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d1)>], iterator_types = ["reduction", "parallel"], kind = #vector.kind<mul>} %tile, %row, %pair {note} : vector<2x3xf32>, vector<3xf32> into vector<2xf32>
  // CHECK-NEXT: vector.constant_mask [1, 4] : vector<2x[4]xi1>
  vector.constant_mask [1, 4] : vector<2x[4]xi1>
  // CHECK-NEXT: vector.create_mask %arg6 : vector<i1>
  vector.create_mask %i : vector<i1>
  // CHECK-NEXT: vector.mask %arg8, %arg1 { vector.transfer_read %arg9[%arg6], %arg0 : tensor<?xf32>, vector<3xf32> } {note} : vector<3xi1> -> vector<3xf32>
  vector.mask %k, %row { vector.transfer_read %t[%i], %x : tensor<?xf32>, vector<3xf32> } {note} : vector<3xi1> -> vector<3xf32>
  // CHECK-NEXT: vector.mask %arg8 { vector.transfer_write %arg1, %arg10[%arg6, %arg6] {in_bounds = [true]} : vector<3xf32>, memref<4x9xf32> } : vector<3xi1>
  vector.mask %k { vector.transfer_write %row, %m[%i, %i] {in_bounds = [true]} : vector<3xf32>, memref<4x9xf32> } : vector<3xi1>
  // CHECK-NEXT: vector.mask %arg8 { vector.yield %arg1 : vector<3xf32> } : vector<3xi1> -> vector<3xf32>
  vector.mask %k { vector.yield %row : vector<3xf32> } : vector<3xi1> -> vector<3xf32>
  // CHECK-NEXT: vector.transfer_read %arg10[%arg6, %arg6], %arg0, %arg8 {in_bounds = [false, true], permutation_map = affine_map<(d0, d1) -> (d0, 0)>} : memref<4x9xf32>, vector<3x5xf32>
  vector.transfer_read %m[%i, %i], %x, %k {in_bounds = [false, true], permutation_map = affine_map<(d0, d1) -> (d0, 0)>} : memref<4x9xf32>, vector<3x5xf32>
  // CHECK-NEXT: vector.transfer_read %arg11[%arg6], %arg1 : memref<5xvector<3xf32>>, vector<2x3xf32>
  vector.transfer_read %rows[%i], %row : memref<5xvector<3xf32>>, vector<2x3xf32>
  // CHECK-NEXT: vector.transfer_write %arg2, %arg9[%arg6] : vector<f32>, tensor<?xf32>
  vector.transfer_write %z, %t[%i] : vector<f32>, tensor<?xf32>
  // CHECK-NEXT: vector.load %arg11[%arg6] {alignment = 4 : i64, nontemporal = true} : memref<5xvector<3xf32>>, vector<3xf32>
  vector.load %rows[%i] {alignment = 4 : i64, nontemporal = true} : memref<5xvector<3xf32>>, vector<3xf32>
  // CHECK-NEXT: vector.store %arg5, %arg10[%arg6, %arg6] : memref<4x9xf32>, vector<2x3xf32>
  vector.store %tile, %m[%i, %i] : memref<4x9xf32>, vector<2x3xf32>
  // CHECK-NEXT: vector.maskedload %arg10[%arg6, %arg6], %arg8, %arg1 : memref<4x9xf32>, vector<3xi1>, vector<3xf32> into vector<3xf32>
  vector.maskedload %m[%i, %i], %k, %row : memref<4x9xf32>, vector<3xi1>, vector<3xf32> into vector<3xf32>
  // CHECK-NEXT: vector.maskedstore %arg10[%arg6, %arg6], %arg8, %arg1 : memref<4x9xf32>, vector<3xi1>, vector<3xf32>
  vector.maskedstore %m[%i, %i], %k, %row : memref<4x9xf32>, vector<3xi1>, vector<3xf32>
  // CHECK-NEXT: vector.expandload %arg10[%arg6, %arg6], %arg8, %arg1 : memref<4x9xf32>, vector<3xi1>, vector<3xf32> into vector<3xf32>
  vector.expandload %m[%i, %i], %k, %row : memref<4x9xf32>, vector<3xi1>, vector<3xf32> into vector<3xf32>
  // CHECK-NEXT: vector.compressstore %arg10[%arg6, %arg6], %arg8, %arg1 : memref<4x9xf32>, vector<3xi1>, vector<3xf32>
  vector.compressstore %m[%i, %i], %k, %row : memref<4x9xf32>, vector<3xi1>, vector<3xf32>
  // CHECK-NEXT: vector.gather %arg9[%arg6] [%arg12], %arg8, %arg1 : tensor<?xf32>, vector<3xi32>, vector<3xi1>, vector<3xf32> into vector<3xf32>
  vector.gather %t[%i] [%at], %k, %row : tensor<?xf32>, vector<3xi32>, vector<3xi1>, vector<3xf32> into vector<3xf32>
  // CHECK-NEXT: vector.scatter %arg9[%arg6] [%arg12], %arg8, %arg1 : tensor<?xf32>, vector<3xi32>, vector<3xi1>, vector<3xf32> -> tensor<?xf32>
  vector.scatter %t[%i] [%at], %k, %row : tensor<?xf32>, vector<3xi32>, vector<3xi1>, vector<3xf32> -> tensor<?xf32>
  // CHECK-NEXT: vector.type_cast %arg10 : memref<4x9xf32> to memref<4xvector<9xf32>>
  vector.type_cast %m : memref<4x9xf32> to memref<4xvector<9xf32>>
  // CHECK-NEXT: vector.step : vector<[2]xindex>
  vector.step : vector<[2]xindex>
  // CHECK-NEXT: vector.vscale
  vector.vscale
  // CHECK-NEXT: vector.print %arg1 : vector<3xf32> punctuation <comma>
  vector.print %row : vector<3xf32> punctuation <comma>
  // CHECK-NEXT: vector.print punctuation <open>
  vector.print punctuation <open>
  // CHECK-NEXT: vector.print str "two\0Alines"
  vector.print str "two\0Alines"
  return
}
