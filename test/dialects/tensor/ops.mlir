// RUN: pyopt %s -mlir-print-op-generic | pyopt | FileCheck %s

// CHECK-LABEL: @creation
// CHECK: %0 = tensor.empty(%arg0) : tensor<3x?xi8>
// CHECK: %splat = tensor.splat %arg1[%arg0] : tensor<?xi8>
// CHECK: %from_elements = tensor.from_elements %arg1, %arg1 : tensor<2xi8>
// CHECK: %generated = tensor.generate %arg0 {
// CHECK: tensor.yield %arg2 : index
// CHECK: %padded = tensor.pad %from_elements nofold low[1] high[%arg0] {
// CHECK: } : tensor<2xi8> to tensor<?xi8>
// CHECK: %concat = tensor.concat dim(0) %splat, %from_elements : (tensor<?xi8>, tensor<2xi8>) -> tensor<?xi8>
func.func @creation(%n: index, %x: i8) {
  %0 = tensor.empty(%n) : tensor<3x?xi8>
  %1 = tensor.splat %x[%n] : tensor<?xi8>
  %2 = tensor.from_elements %x, %x : tensor<2xi8>
  %3 = tensor.generate %n { ^bb0(%i: index): tensor.yield %i : index } : tensor<?xindex>
  %4 = tensor.pad %2 nofold low[1] high[%n] { ^bb0(%i: index): tensor.yield %x : i8 } : tensor<2xi8> to tensor<?xi8>
  %5 = tensor.concat dim(0) %1, %2 : (tensor<?xi8>, tensor<2xi8>) -> tensor<?xi8>
  return
}

// CHECK-LABEL: @parts
// CHECK: %extracted = tensor.extract %arg0[%arg1, %arg1] : tensor<5x6xf32>
// CHECK: %inserted = tensor.insert %extracted into %arg0[%arg1, %arg1] : tensor<5x6xf32>
// CHECK: %extracted_slice = tensor.extract_slice %arg0[%arg1, 0] [1, 3] [1, 2] : tensor<5x6xf32> to tensor<3xf32>
// CHECK: %inserted_slice = tensor.insert_slice %extracted_slice into %arg0[0, 1] [3, 1] [1, 1] :
// CHECK: %gather = tensor.gather %arg0[%arg2] gather_dims([0]) : (tensor<5x6xf32>, tensor<2x1xi32>) -> tensor<2x6xf32>
// CHECK: %scatter = tensor.scatter %gather into %arg0[%arg2] scatter_dims([0]) unique :
func.func @parts(%t: tensor<5x6xf32>, %i: index, %rows: tensor<2x1xi32>) {
  %0 = tensor.extract %t[%i, %i] : tensor<5x6xf32>
  %1 = tensor.insert %0 into %t[%i, %i] : tensor<5x6xf32>
  %2 = tensor.extract_slice %t[%i, 0] [1, 3] [1, 2] : tensor<5x6xf32> to tensor<3xf32>
  %3 = tensor.insert_slice %2 into %t[0, 1] [3, 1] [1, 1] : tensor<3xf32> into tensor<5x6xf32>
  %4 = tensor.gather %t[%rows] gather_dims([0]) : (tensor<5x6xf32>, tensor<2x1xi32>) -> tensor<2x6xf32>
  %5 = tensor.scatter %4 into %t[%rows] scatter_dims([0]) unique : (tensor<2x6xf32>, tensor<5x6xf32>, tensor<2x1xi32>) -> tensor<5x6xf32>
  return
}

// CHECK-LABEL: @shapes
// CHECK: %cast = tensor.cast %arg0 : tensor<?xf32> to tensor<*xf32>
// CHECK: tensor.bitcast %arg0 : tensor<?xf32> to tensor<?xui32>
// CHECK: %dim = tensor.dim %cast, %arg1 : tensor<*xf32>
// CHECK: %rank = tensor.rank %cast : tensor<*xf32>
// CHECK: %expanded = tensor.expand_shape %arg0 {{\[}}[0, 1]] output_shape [%arg1, 3] : tensor<?xf32> into tensor<?x3xf32>
// CHECK: %collapsed = tensor.collapse_shape %expanded {{\[}}[0, 1]] : tensor<?x3xf32> into tensor<?xf32>
// CHECK: %reshape = tensor.reshape %arg0(%arg2) : (tensor<?xf32>, tensor<2xi64>) -> tensor<?x?xf32>
func.func @shapes(%t: tensor<?xf32>, %n: index, %shape: tensor<2xi64>) {
  %0 = tensor.cast %t : tensor<?xf32> to tensor<*xf32>
  %1 = tensor.bitcast %t : tensor<?xf32> to tensor<?xui32>
  %2 = tensor.dim %0, %n : tensor<*xf32>
  %3 = tensor.rank %0 : tensor<*xf32>
  %4 = tensor.expand_shape %t [[0, 1]] output_shape [%n, 3] : tensor<?xf32> into tensor<?x3xf32>
  %5 = tensor.collapse_shape %4 [[0, 1]] : tensor<?x3xf32> into tensor<?xf32>
  %6 = tensor.reshape %t(%shape) : (tensor<?xf32>, tensor<2xi64>) -> tensor<?x?xf32>
  return
}
