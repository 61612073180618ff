// RUN: pyopt %s -split-input-file -verify-diagnostics

func.func @f(%row: vector<3xf32>) {
  // expected-error @below {{cannot broadcast}}
  vector.broadcast %row : vector<3xf32> to vector<3x2xf32>
  return
}

// -----

func.func @f(%s: vector<[3]xf32>) {
  // expected-error @below {{cannot broadcast}}
  vector.broadcast %s : vector<[3]xf32> to vector<3xf32>
  return
}

// -----

func.func @f(%row: vector<3xf32>) {
  // expected-error @below {{out of range}}
  vector.shuffle %row, %row [6] : vector<3xf32>, vector<3xf32>
  return
}

// -----

func.func @f(%row: vector<3xf32>, %tile: vector<2x3xf32>) {
  // expected-error @below {{rank mismatch}}
  vector.shuffle %row, %tile [0] : vector<3xf32>, vector<2x3xf32>
  return
}

// -----

func.func @f(%row: vector<3xf32>) {
  // expected-error @below {{to have type}}
  vector.interleave %row, %row : vector<3xf32> -> vector<5xf32>
  return
}

// -----

func.func @f(%row: vector<3xf32>) {
  // expected-error @below {{last dimension is even}}
  vector.deinterleave %row : vector<3xf32> -> vector<1xf32>
  return
}

// -----

func.func @f(%row: vector<3xf32>) {
  // expected-error @below {{scalable dims}}
  vector.shape_cast %row : vector<3xf32> to vector<[3]xf32>
  return
}

// -----

func.func @f(%row: vector<3xf32>) {
  // expected-error @below {{number of elements}}
  vector.shape_cast %row : vector<3xf32> to vector<4xf32>
  return
}

// -----

func.func @f(%row: vector<3xf32>) {
  // expected-error @below {{bitwidth}}
  vector.bitcast %row : vector<3xf32> to vector<3xi16>
  return
}

// -----

func.func @f(%tile: vector<2x3xf32>) {
  // expected-error @below {{expected a permutation}}
  vector.transpose %tile, [1, 1] : vector<2x3xf32> to vector<3x3xf32>
  return
}

// -----

func.func @f(%tile: vector<2x3xf32>) {
  // expected-error @below {{non-negative integer smaller}}
  vector.extract %tile[2] : vector<3xf32> from vector<2x3xf32>
  return
}

// -----

func.func @f(%tile: vector<2x3xf32>) {
  // expected-error @below {{incompatible}}
  vector.extract %tile[0, 0] : vector<f32> from vector<2x3xf32>
  return
}

// -----

func.func @f(%x: f32, %tile: vector<2x3xf32>) {
  // expected-error @below {{to insert at this position}}
  vector.insert %x, %tile[0] : f32 into vector<2x3xf32>
  return
}

// -----

func.func @f(%z: vector<f32>, %row: vector<3xf32>) {
  // expected-error @below {{to insert at this position}}
  vector.insert %z, %row[0] : vector<f32> into vector<3xf32>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{expected 2 elements}}
  vector.from_elements %x : vector<2xf32>
  return
}

// -----

func.func @f(%row: vector<3xf32>) {
  // expected-error @below {{lie within}}
  vector.extract_strided_slice %row {offsets = [2], sizes = [2], strides = [1]} : vector<3xf32> to vector<2xf32>
  return
}

// -----

func.func @f(%s: vector<[3]xf32>) {
  // expected-error @below {{taken whole}}
  vector.extract_strided_slice %s {offsets = [0], sizes = [2], strides = [1]} : vector<[3]xf32> to vector<[2]xf32>
  return
}

// -----

func.func @f(%row: vector<3xf32>, %tile: vector<2x3xf32>) {
  // expected-error @below {{strides}}
  vector.insert_strided_slice %row, %tile {offsets = [0, 0], strides = [2]} : vector<3xf32> into vector<2x3xf32>
  return
}

// -----

func.func @f(%row: vector<3xf32>, %s: vector<[3]xf32>) {
  // expected-error @below {{multiple}}
  vector.scalable.insert %row, %s[2] : vector<3xf32> into vector<[3]xf32>
  return
}

// -----

func.func @f(%row: vector<3xf32>) {
  // expected-error @below {{unsupported reduction type}}
  vector.reduction <xor>, %row : vector<3xf32> into f32
  return
}

// -----

func.func @f(%tile: vector<2x3xf32>, %row: vector<3xf32>) {
  // expected-error @below {{incompatible with source}}
  vector.multi_reduction <add>, %tile, %row [1] : vector<2x3xf32> to vector<3xf32>
  return
}

// -----

func.func @f(%tile: vector<2x3xf32>, %row: vector<3xf32>) {
  // expected-error @below {{less than 2}}
  vector.scan <add>, %tile, %row {inclusive = true, reduction_dim = 2} : vector<2x3xf32>, vector<3xf32>
  return
}

// -----

func.func @f(%s: vector<[3]xf32>, %row: vector<3xf32>) {
  // expected-error @below {{scalable}}
  vector.outerproduct %s, %row : vector<[3]xf32>, vector<3xf32>
  return
}

// -----

func.func @f(%row: vector<3xf32>, %pair: vector<2xf32>, %x: f32) {
  // expected-error @below {{same size}}
  vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %row, %pair, %x : vector<3xf32>, vector<2xf32> into f32
  return
}

// -----

func.func @f(%row: vector<3xf32>) {
  // expected-error @below {{contracting dimension}}
  vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> (k)>], iterator_types = ["parallel"]} %row, %row, %row : vector<3xf32>, vector<3xf32> into vector<3xf32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{'none set' or 'all set'}}
  vector.constant_mask [1] : vector<[2]xi1>
  return
}

// -----

func.func @f() {
  // expected-error @below {{zeros}}
  vector.constant_mask [0, 1] : vector<2x2xi1>
  return
}

// -----

func.func @f(%i: index) {
  // expected-error @below {{an operand for each}}
  vector.create_mask %i : vector<2x2xi1>
  return
}

// -----

func.func @f(%k: vector<3xi1>, %pair: vector<2xf32>) {
  // expected-error @below {{expects a 'vector<2xi1>' mask}}
  vector.mask %k { vector.reduction <add>, %pair : vector<2xf32> into f32 } : vector<3xi1> -> f32
  return
}

// -----

func.func @f(%k: vector<3xi1>, %row: vector<3xf32>) {
  // expected-error @below {{maskable operation}}
  vector.mask %k { arith.addf %row, %row : vector<3xf32> } : vector<3xi1> -> vector<3xf32>
  return
}

// -----

func.func @f(%k: vector<3xi1>, %x: f32, %row: vector<3xf32>) {
  // expected-error @below {{passthru}}
  vector.mask %k, %x { vector.reduction <add>, %row : vector<3xf32> into f32 } : vector<3xi1> -> f32
  return
}

// -----

func.func @f(%k: vector<3xi1>, %row: vector<3xf32>, %t: tensor<?xf32>, %i: index, %at: vector<3xi32>) {
  // expected-error @below {{passthru}}
  vector.mask %k, %row { vector.gather %t[%i] [%at], %k, %row : tensor<?xf32>, vector<3xi32>, vector<3xi1>, vector<3xf32> into vector<3xf32> } : vector<3xi1> -> vector<3xf32>
  return
}

// -----

func.func @f(%k: vector<3xi1>, %row: vector<3xf32>) {
  // expected-error @below {{results to match}}
  vector.mask %k { vector.reduction <add>, %row : vector<3xf32> into f32 } : vector<3xi1>
  return
}

// -----

func.func @f(%m: memref<4x9xf32>, %i: index, %x: f32) {
  // expected-error @below {{requires 2 indices}}
  vector.transfer_read %m[%i], %x : memref<4x9xf32>, vector<3xf32>
  return
}

// -----

func.func @f(%t: tensor<?xf32>, %i: index, %x: f32) {
  // expected-error @below {{custom permutation_map}}
  vector.transfer_read %t[%i], %x : tensor<?xf32>, vector<2x3xf32>
  return
}

// -----

func.func @f(%t: tensor<?xf32>, %i: index, %x: f32) {
  // expected-error @below {{projected permutation_map}}
  vector.transfer_read %t[%i], %x {permutation_map = affine_map<(d) -> (d + 1)>} : tensor<?xf32>, vector<3xf32>
  return
}

// -----

func.func @f(%row: vector<3xf32>, %t: tensor<?xf32>, %i: index) {
  // expected-error @below {{broadcast dimensions}}
  vector.transfer_write %row, %t[%i] {permutation_map = affine_map<(d) -> (0)>} : vector<3xf32>, tensor<?xf32>
  return
}

// -----

func.func @f(%row: vector<3xf32>, %t: tensor<?xf32>, %i: index) {
  // expected-error @below {{in_bounds}}
  vector.transfer_write %row, %t[%i] {in_bounds = []} : vector<3xf32>, tensor<?xf32>
  return
}

// -----

func.func @f(%m: memref<4x9xf32>, %i: index) {
  // expected-error @below {{power of two}}
  vector.load %m[%i, %i] {alignment = 3} : memref<4x9xf32>, vector<3xf32>
  return
}

// -----

func.func @f(%m: memref<4x9xf32>, %i: index) {
  // expected-error @below {{element types}}
  vector.load %m[%i, %i] : memref<4x9xf32>, vector<3xi32>
  return
}

// -----

func.func @f(%sparse: memref<9xf32, strided<[2]>>, %i: index) {
  // expected-error @below {{unit stride}}
  vector.load %sparse[%i] : memref<9xf32, strided<[2]>>, vector<3xf32>
  return
}

// -----

func.func @f(%m: memref<4x9xf32>, %i: index, %k: vector<3xi1>, %pair: vector<2xf32>) {
  // expected-error @below {{shape to match}}
  vector.maskedstore %m[%i, %i], %k, %pair : memref<4x9xf32>, vector<3xi1>, vector<2xf32>
  return
}

// -----

func.func @f(%m: memref<4x9xf32>) {
  // expected-error @below {{shapes to be equal}}
  vector.type_cast %m : memref<4x9xf32> to memref<vector<9x4xf32>>
  return
}

// -----

func.func @f(%t: tensor<3xf32>) {
  // expected-error @+1 {{vector or integer or index or floating-point}}
  vector.print %t : tensor<3xf32>
  return
}

// -----

func.func @f(%t: tensor<3xf32>) {
  // expected-error @+1 {{cannot broadcast 'tensor<3xf32>'}}
  %0 = vector.broadcast %t : tensor<3xf32> to vector<3xf32>
  return
}
