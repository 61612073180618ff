// RUN: pyopt %s -split-input-file -verify-diagnostics -tosa-infer-shapes | FileCheck %s
// RUN: pyopt %s -split-input-file -verify-diagnostics -tosa-infer-shapes=mixed-sizes | FileCheck %s --check-prefix=MIXED

!any = tensor<*xf32>

// CHECK-LABEL: @chain
func.func @chain(%x: tensor<2x3xf32>, %rows: tensor<?x3xf32>, %dim: index) -> (!any, index, !any) {
  %column = tosa.const_shape {values = dense<[-1, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
  // CHECK: %[[COLUMN:.*]] = tosa.reshape {{.*}} -> tensor<6x1xf32>
  // CHECK-NEXT: %[[CAST:.*]] = tensor.cast %[[COLUMN]] : tensor<6x1xf32> to tensor<*xf32>
  %0 = tosa.reshape %x, %column : (tensor<2x3xf32>, !tosa.shape<2>) -> !any
  // CHECK-NEXT: tensor.dim %[[COLUMN]]
  %1 = tensor.dim %0, %dim : !any
  // CHECK-NEXT: tosa.add {{.*}} -> tensor<*xf32>
  // MIXED: tosa.add {{.*}} -> tensor<2x3xf32>
  %2 = tosa.add %x, %rows : (tensor<2x3xf32>, tensor<?x3xf32>) -> !any
  // CHECK-NEXT: return %[[CAST]]
  return %0, %1, %2 : !any, index, !any
}

// CHECK-LABEL: @bias_for_all_channels
func.func @bias_for_all_channels(%x: tensor<1x5x5x2xf32>, %w: tensor<?x3x3x2xf32>, %one: tensor<1xf32>) {
  // CHECK: -> tensor<1x2x3x?xf32>
  %0 = tosa.conv2d %x, %w, %one, %one, %one {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 1>}
      : (tensor<1x5x5x2xf32>, tensor<?x3x3x2xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> !any
  return
}

// CHECK-LABEL: @branches
func.func @branches(%c: tensor<i1>, %x: tensor<2x3xf32>) {
  // CHECK: tosa.cond_if {{.*}} -> tensor<?x3xf32> {
  %0 = tosa.cond_if %c (%a = %x) : tensor<i1> (tensor<2x3xf32>) -> !any {
  ^bb0(%a: !any):
    tosa.yield %a : !any
  } else {
  ^bb0(%a: !any):
    %1 = tosa.reduce_sum %a {axis = 0 : i32} : (!any) -> !any
    tosa.yield %1 : !any
  }
  return
}

// The second value has one row after any trip, but there may be none.
// CHECK-LABEL: @loop
func.func @loop(%c: tensor<i1>, %x: tensor<2x3xf32>) {
  %y = tosa.abs %x : (tensor<2x3xf32>) -> !any
  // CHECK: tosa.while_loop {{.*}} -> (tensor<2x3xf32>, tensor<?x3xf32>, tensor<2x?xf32>) {
  %0:3 = tosa.while_loop (%a = %y, %b = %y, %d = %y) : (!any, !any, !any) -> (!any, !any, !any) {
    tosa.yield %c : tensor<i1>
  } do {
  ^bb0(%a: !any, %b: !any, %d: !any):
    %same = tosa.exp %a : (!any) -> !any
    %rest = tosa.concat %b, %b {axis = 0 : i32} : (!any, !any) -> !any
    %row = tosa.reduce_sum %rest {axis = 0 : i32} : (!any) -> !any
    %wider = tosa.concat %d, %d {axis = 1 : i32} : (!any, !any) -> !any
    tosa.yield %same, %row, %wider : !any, !any, !any
  }
  return
}

// -----

func.func @contradiction(%x: tensor<2xf32>, %y: tensor<3xf32>) {
  %0 = tosa.abs %x : (tensor<2xf32>) -> tensor<?xf32>
  // expected-error @+1 {{cannot broadcast [2] and [3]}}
  %1 = tosa.add %0, %y : (tensor<?xf32>, tensor<3xf32>) -> tensor<?xf32>
  return
}
