// RUN: pyopt %s -split-input-file -verify-diagnostics

func.func @sizes_disagree(%a: memref<4xf32>, %b: memref<5xf32>) {
  // expected-error @+1 {{dimension #0 to be 4, but found 5}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%a : memref<4xf32>) outs(%b : memref<5xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @past_the_end(%a: memref<4xf32>, %b: memref<5xf32>) {
  // expected-error @+1 {{to be greater than or equal to 6, but found 4}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i + 1)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%a : memref<4xf32>) outs(%b : memref<5xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @before_the_start(%a: memref<4xf32>, %b: memref<5xf32>) {
  // expected-error @+1 {{less than 0}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i - 1)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%a : memref<4xf32>) outs(%b : memref<5xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @no_trip_count(%a: memref<4xf32>, %b: memref<5xf32>) {
  // expected-error @+1 {{non-invertible}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (0)>, affine_map<(i) -> (0)>], iterator_types = ["parallel"]} ins(%a : memref<4xf32>) outs(%b : memref<5xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @too_few_maps(%a: memref<4xf32>, %b: memref<5xf32>) {
  // expected-error @+1 {{number of indexing_map (1)}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%a : memref<4xf32>) outs(%b : memref<5xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @iterator(%a: memref<4xf32>, %b: memref<5xf32>) {
  // expected-error @+1 {{expected iterator_types}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["serial"]} ins(%a : memref<4xf32>) outs(%b : memref<5xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  }
  return
}

// -----

func.func @argument_type(%a: memref<4xf32>, %b: memref<5xf32>) {
  // expected-error @+1 {{type of bb argument #0}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%b : memref<5xf32>) {
  ^bb0(%y: f64):
    linalg.yield %y : f64
  }
  return
}

// -----

func.func @mixed(%a: tensor<4xf32>, %b: memref<4xf32>) {
  // expected-error @+1 {{pure tensor or buffer semantics}}
  linalg.copy ins(%a : tensor<4xf32>) outs(%b : memref<4xf32>)
  return
}

// -----

func.func @no_result(%a: tensor<4xf32>) {
  // expected-error @+1 {{number of tensor results (0)}}
  linalg.exp ins(%a : tensor<4xf32>) outs(%a : tensor<4xf32>)
  return
}

// -----

func.func @arity(%a: memref<4xf32>) {
  // expected-error @+1 {{expects 2 input(s)}}
  linalg.add ins(%a : memref<4xf32>) outs(%a : memref<4xf32>)
  return
}

// -----

func.func @function_type(%a: memref<4xi8>) {
  // expected-error @+1 {{'sqrt' is not defined on 'i8'}}
  linalg.sqrt ins(%a : memref<4xi8>) outs(%a : memref<4xi8>)
  return
}

// -----

func.func @fill_type(%a: memref<4xi8>, %x: f32) {
  // expected-error @+1 {{expected fill value type}}
  linalg.fill ins(%x : f32) outs(%a : memref<4xi8>)
  return
}

// -----

func.func @matmul_layout(%a: memref<2x2xf32>) {
  // expected-error @+1 {{cannot index operand #0 by 'nk'}}
  linalg.matmul indexing_maps = [affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>] ins(%a, %a : memref<2x2xf32>, memref<2x2xf32>) outs(%a : memref<2x2xf32>)
  return
}

// -----

func.func @one_sided_reduction(%a: memref<2x2xf32>) {
  // expected-error @+1 {{neither a contracting dim}}
  linalg.contract indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (i, j)>, affine_map<(i, j, k) -> (i, j)>] ins(%a, %a : memref<2x2xf32>, memref<2x2xf32>) outs(%a : memref<2x2xf32>)
  return
}

// -----

func.func @strides(%a: memref<1x1x1xf32>) {
  // expected-error @+1 {{attribute of shape [1]}}
  linalg.conv_1d_nwc_wcf {strides = dense<1> : tensor<2xi64>} ins(%a, %a : memref<1x1x1xf32>, memref<1x1x1xf32>) outs(%a : memref<1x1x1xf32>)
  return
}

// -----

func.func @permutation(%a: memref<2x2xf32>) {
  // expected-error @+1 {{permutation is not valid}}
  linalg.transpose ins(%a : memref<2x2xf32>) outs(%a : memref<2x2xf32>) permutation = [1, 1]
  return
}

// -----

func.func @reduced_shape(%a: memref<2x2xf32>, %b: memref<3xf32>) {
  // expected-error @+1 {{to be shaped as 'memref<2xf32>'}}
  linalg.reduce { arith.addf } ins(%a : memref<2x2xf32>) outs(%b : memref<3xf32>) dimensions = [0]
  return
}

// -----

func.func @partial_tile(%a: tensor<5xf32>, %p: tensor<2x4xf32>) {
  // expected-error @+1 {{only full tiles}}
  %0 = linalg.pack %a inner_dims_pos = [0] inner_tiles = [4] into %p : tensor<5xf32> -> tensor<2x4xf32>
  return
}

// -----

func.func @tile_count(%a: tensor<5xf32>, %p: tensor<3x4xf32>) {
  // expected-error @+1 {{expected 'tensor<2x4xf32>'}}
  %0 = linalg.unpack %p inner_dims_pos = [0] inner_tiles = [4] into %a : tensor<3x4xf32> -> tensor<5xf32>
  return
}

// -----

func.func @softmax_dimension(%a: memref<2x2xf32>) {
  // expected-error @+1 {{incorrect dimension}}
  linalg.softmax dimension(2) ins(%a : memref<2x2xf32>) outs(%a : memref<2x2xf32>)
  return
}

// -----

func.func @stray_index() {
  // expected-error @+1 {{expected parent op}}
  %0 = linalg.index 0 : index
  return
}

// -----

func.func @real_times_complex(%a: memref<4xf32>, %b: memref<4xcomplex<f32>>, %c: memref<complex<f32>>) {
  // expected-error @+1 {{expected add/mul op in the body}}
  linalg.dot ins(%a, %b : memref<4xf32>, memref<4xcomplex<f32>>) outs(%c : memref<complex<f32>>)
  return
}
