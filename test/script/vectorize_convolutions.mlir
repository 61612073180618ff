// RUN: pyopt %s -split-input-file -transform-interpreter -verify-diagnostics | FileCheck %s

// CHECK-LABEL: @strided
// CHECK: vector.transfer_read %arg0{{.*}} vector<1x5x3xi8>
// CHECK-COUNT-4: vector.contract {{.*}} : vector<1x1x3xi32>, vector<3x4xi32> into vector<1x1x4xi32>
func.func @strided(%x: memref<1x6x3xi8>, %k: memref<2x3x4xi8>, %y: memref<1x2x4xi32>) {
  linalg.conv_1d_nwc_wcf {dilations = dense<1> : tensor<1xi64>, strides = dense<3> : tensor<1xi64>}
    ins(%x, %k : memref<1x6x3xi8>, memref<2x3x4xi8>) outs(%y : memref<1x2x4xi32>)
  return
}

// CHECK-LABEL: @pooling
// CHECK-NOT: vector.transfer_read %arg1
// CHECK: vector.transpose
// CHECK-COUNT-2: arith.maximumf {{.*}} : vector<1x4x3xf32>
func.func @pooling(%x: memref<1x3x6xf32>, %k: memref<2xf32>, %y: memref<1x3x4xf32>) {
  linalg.pooling_ncw_max {dilations = dense<2> : tensor<1xi64>, strides = dense<1> : tensor<1xi64>}
    ins(%x, %k : memref<1x3x6xf32>, memref<2xf32>) outs(%y : memref<1x3x4xf32>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.vectorize %op : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @dynamic_channels
// CHECK: vector.create_mask {{.*}} : vector<1x3x[4]xi1>
// CHECK-COUNT-2: vector.fma {{.*}} : vector<1x2x[4]xf32>
func.func @dynamic_channels(%x: memref<1x3x?xf32>, %k: memref<2x?xf32>, %y: memref<1x2x?xf32>) {
  linalg.depthwise_conv_1d_nwc_wc ins(%x, %k : memref<1x3x?xf32>, memref<2x?xf32>) outs(%y : memref<1x2x?xf32>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!transform.any_op) -> !transform.any_op
    transform.structured.vectorize %op vector_sizes [1, 2, [4], 2] : !transform.any_op
    transform.yield
  }
}

// -----

func.func @dynamic_width(%x: memref<?xf32>, %k: memref<2xf32>, %y: memref<?xf32>) {
  // expected-note @+1 {{when applied to this op}}
  linalg.conv_1d ins(%x, %k : memref<?xf32>, memref<2xf32>) outs(%y : memref<?xf32>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match interface{LinalgOp} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @+1 {{a subscript is not one loop}}
    transform.structured.vectorize %op vector_sizes [4, 2] : !transform.any_op
    transform.yield
  }
}
