// RUN: pyopt %s --run -O0 | FileCheck %s --match-full-lines
// RUN: pyopt %s --run | FileCheck %s --match-full-lines

!square = tensor<2x2xf32>
#same = affine_map<(i, j) -> (i, j)>
#swapped = affine_map<(i, j) -> (j, i)>

func.func @show(%t: !square) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0.0 : f32
  %v = vector.transfer_read %t[%c0, %c0], %pad : !square, vector<2x2xf32>
  vector.print %v : vector<2x2xf32>
  return
}

func.func @products(%a: !square, %b: !square, %zero: !square) {
  // CHECK: ( ( 26, 30 ), ( 38, 44 ) )
  %0 = linalg.matmul_transpose_a ins(%a, %b : !square, !square) outs(%zero : !square) -> !square
  call @show(%0) : (!square) -> ()
  // CHECK-NEXT: ( ( 17, 23 ), ( 39, 53 ) )
  %1 = linalg.matmul_transpose_b ins(%a, %b : !square, !square) outs(%zero : !square) -> !square
  call @show(%1) : (!square) -> ()

  %a3 = tensor.expand_shape %a [[0, 1], [2]] : !square into tensor<1x2x2xf32>
  %b3 = linalg.tensor_expand_shape %b [[0, 1], [2]] : !square into tensor<1x2x2xf32>
  %z3 = linalg.tensor_reshape %zero [[0, 1], [2]] : !square into tensor<1x2x2xf32>
  // CHECK-NEXT: ( ( 43, 53 ), ( 77, 97 ) )
  %2 = linalg.batch_matmul_transpose_a ins(%a3, %b3 : tensor<1x2x2xf32>, tensor<1x2x2xf32>)
      outs(%z3 : tensor<1x2x2xf32>) -> tensor<1x2x2xf32>
  %3 = linalg.batch_matmul_transpose_b ins(%a3, %b3 : tensor<1x2x2xf32>, tensor<1x2x2xf32>)
      outs(%2 : tensor<1x2x2xf32>) -> tensor<1x2x2xf32>
  %4 = linalg.tensor_collapse_shape %3 [[0, 1], [2]] : tensor<1x2x2xf32> into !square
  call @show(%4) : (!square) -> ()

  // CHECK-NEXT: ( ( 19, 22 ), ( 43, 50 ) )
  %5 = linalg.matmul ins(%a, %b : !square, !square) init(%zero : !square) -> !square
  call @show(%5) : (!square) -> ()
  // CHECK-NEXT: ( ( 255, 0 ), ( 0, 2 ) )
  %bytes = arith.constant dense<[[-1, 0], [0, 2]]> : tensor<2x2xi8>
  %unit = arith.constant dense<[[1, 0], [0, 1]]> : tensor<2x2xi8>
  %6 = linalg.matmul_unsigned ins(%bytes, %unit : tensor<2x2xi8>, tensor<2x2xi8>) outs(%zero : !square) -> !square
  call @show(%6) : (!square) -> ()
  return
}

func.func @pointwise(%a: !square, %b: !square, %zero: !square) {
  // Without `fun`, the functions are `add` and `exp`.
  // CHECK-NEXT: ( ( 6, 8 ), ( 10, 12 ) )
  %0 = linalg.elemwise_binary ins(%a, %b : !square, !square) outs(%zero : !square) -> !square
  call @show(%0) : (!square) -> ()
  // CHECK-NEXT: ( ( 1, 1 ), ( 1, 1 ) )
  %1 = linalg.elemwise_unary ins(%zero : !square) outs(%zero : !square) -> !square
  call @show(%1) : (!square) -> ()
  // CHECK-NEXT: ( ( 3, 3 ), ( 3, 4 ) )
  %three = arith.constant 3.0 : f32
  %2 = linalg.elemwise_binary {fun = #linalg.binary_fn<max_signed>} ins(%a, %three : !square, f32)
      outs(%zero : !square) -> !square
  call @show(%2) : (!square) -> ()
  // CHECK-NEXT: ( ( -255, -255 ), ( -255, -255 ) )
  %bytes = arith.constant dense<-1> : tensor<2x2xi8>
  %3 = linalg.elemwise_unary {fun = #linalg.unary_fn<negf>, cast = #linalg.type_fn<cast_unsigned>}
      ins(%bytes : tensor<2x2xi8>) outs(%zero : !square) -> !square
  call @show(%3) : (!square) -> ()
  // CHECK-NEXT: ( ( 5, 12 ), ( 21, 32 ) )
  %4 = linalg.map ins(%a, %b : !square, !square) outs(%zero : !square) (%x: f32, %y: f32) {
    %p = arith.mulf %x, %y : f32
    linalg.yield %p : f32
  }
  call @show(%4) : (!square) -> ()
  return
}

// The sizes of results without an operand come from the inputs.
func.func @transposed(%t: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %0 = linalg.generic {args_in = 1, args_out = 1, indexing_maps = [#same, #swapped],
                       iterator_types = ["parallel", "parallel"]} %t {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  } : tensor<?x?xf32> -> tensor<?x?xf32>
  %1 = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel", "parallel"]}
      ins(%0 : tensor<?x?xf32>) {
  ^bb0(%x: f32):
    %y = addf %x, %x : f32
    linalg.yield %y : f32
  } -> tensor<?x?xf32>
  return %1 : tensor<?x?xf32>
}

func.func @shapes(%a: !square, %zero: !square) {
  %c1 = arith.constant 1 : index
  %nine = arith.constant 9.0 : f32
  // CHECK-NEXT: ( ( 2, 4 ), ( 6, 8 ) )
  %flat = tensor.collapse_shape %a [[0, 1]] : !square into tensor<4xf32>
  %some = tensor_cast %flat : tensor<4xf32> to tensor<?xf32>
  %row = tensor.expand_shape %some [[0, 1]] : tensor<?xf32> into tensor<1x?xf32>
  %any = tensor.cast %row : tensor<1x?xf32> to tensor<?x?xf32>
  %column = call @transposed(%any) : (tensor<?x?xf32>) -> tensor<?x?xf32>
  %line = tensor.collapse_shape %column [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
  %pairs = tensor.expand_shape %line [[0, 1]] : tensor<?xf32> into tensor<?x2xf32>
  %0 = tensor.cast %pairs : tensor<?x2xf32> to !square
  call @show(%0) : (!square) -> ()

  // CHECK-NEXT: ( ( 1, 2 ), ( 3, 9 ) )
  %three = subtensor %flat[0] [3] [1] : tensor<4xf32> to tensor<3xf32>
  %1 = tensor.pack %three padding_value(%nine : f32) inner_dims_pos = [0] inner_tiles = [2] into %zero
      : tensor<3xf32> -> !square
  call @show(%1) : (!square) -> ()
  // A whole tile of padding.
  // CHECK-NEXT: ( ( 1, 2 ), ( 9, 9 ) )
  %room = linalg.init_tensor [2] : tensor<2xf32>
  %two = tensor.unpack %a inner_dims_pos = [0] inner_tiles = [2] into %room : !square -> tensor<2xf32>
  %2 = tensor.pack %two padding_value(%nine : f32) inner_dims_pos = [0] inner_tiles = [2] into %zero
      : tensor<2xf32> -> !square
  call @show(%2) : (!square) -> ()
  // CHECK-NEXT: ( ( 9, 9 ), ( 1, 2 ) )
  %top = subtensor %a[0, 0] [1, 2] [1, 1] : !square to tensor<1x2xf32>
  %3 = linalg.pad_tensor %top low[1, 0] high[0, 0] {
  ^bb0(%i: index, %j: index):
    linalg.yield %nine : f32
  } : tensor<1x2xf32> to !square
  call @show(%3) : (!square) -> ()
  return
}

func.func @main() {
  %a = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : !square
  %b = arith.constant dense<[[5.0, 6.0], [7.0, 8.0]]> : !square
  %nought = arith.constant 0 : i32
  %empty = linalg.init_tensor [2, 2] : !square
  %zero = linalg.fill ins(%nought : i32) outs(%empty : !square) -> !square
  call @products(%a, %b, %zero) : (!square, !square, !square) -> ()
  call @pointwise(%a, %b, %zero) : (!square, !square, !square) -> ()
  call @shapes(%a, %zero) : (!square, !square) -> ()
  return
}
