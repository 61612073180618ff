// RUN: pyopt %s -tosa-to-tensor | filecheck %s --check-prefix=TENSOR
// RUN: pyopt %s -tosa-to-arith | filecheck %s --check-prefix=ARITH
// RUN: pyopt %s -tosa-to-arith=include-apply-rescale | filecheck %s --check-prefix=WIDE
// RUN: pyopt %s -tosa-to-arith="include-apply-rescale use-32-bit" | filecheck %s --check-prefix=NARROW
// RUN: pyopt %s -tosa-to-scf -tosa-to-mlprogram | filecheck %s --check-prefix=STATE

// TENSOR-LABEL: @reshapes
// TENSOR:       tensor.collapse_shape %arg0 {{\[}}[0, 1], [2]] : tensor<2x3x4xf32> into tensor<6x4xf32>
// TENSOR-NEXT:  tensor.expand_shape %{{.*}} {{\[}}[0, 1], [2]] output_shape [3, 2, 4]
// TENSOR:       tensor.collapse_shape %arg1 {{\[}}[0, 1]]
// TENSOR:       %[[REST:.*]] = arith.divsi %{{.*}}, %c8
// TENSOR-NEXT:  output_shape [%[[REST]], 2, 4]
// TENSOR:       tosa.add
func.func @reshapes(%x: tensor<2x3x4xf32>, %y: tensor<?x4xf32>) -> tensor<3x2x4xf32> {
  %shape = tosa.const_shape {values = dense<[-1, 2, 4]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %a = tosa.reshape %x, %shape : (tensor<2x3x4xf32>, !tosa.shape<3>) -> tensor<3x2x4xf32>
  %b = tosa.reshape %y, %shape : (tensor<?x4xf32>, !tosa.shape<3>) -> tensor<?x2x4xf32>
  %r = tosa.add %a, %b : (tensor<3x2x4xf32>, tensor<?x2x4xf32>) -> tensor<3x2x4xf32>
  return %r : tensor<3x2x4xf32>
}

// ARITH-LABEL:  @scaling
// ARITH-NEXT:   arith.constant dense<-56> : tensor<2xi8>
// ARITH-NEXT:   builtin.unrealized_conversion_cast %{{.*}} : tensor<2xi8> to tensor<2xui8>
// ARITH-NEXT:   tosa.apply_scale
// WIDE-LABEL:   @scaling
// WIDE:         arith.muli %{{.*}} : i64
// WIDE:         arith.shrsi
// WIDE-NEXT:    arith.trunci
// NARROW-LABEL: @scaling
// NARROW:       arith.mulsi_extended %arg0, %arg0 : i32
// NARROW-NOT:   i64
func.func @scaling(%x: i32, %shift: i8) -> (tensor<2xui8>, i32) {
  %c = "tosa.const"() <{values = dense<200> : tensor<2xui8>}> : () -> tensor<2xui8>
  %r = tosa.apply_scale %x, %x, %shift {rounding_mode = DOUBLE_ROUND} : (i32, i32, i8) -> i32
  return %c, %r : tensor<2xui8>, i32
}

// STATE:      ml_program.global private mutable @last(dense<0> : tensor<1xi32>) : tensor<1xi32>
// STATE:      scf.while
// STATE:        %[[GO:.*]] = tosa.greater
// STATE:        tensor.extract %[[GO]][%c0]
// STATE-NEXT:   scf.condition
// STATE:        ml_program.global_load @last
// STATE-NEXT:   ml_program.global_store @last
// STATE-NEXT:   scf.yield
tosa.variable @last = dense<0> : tensor<1xi32>
func.func @loop(%limit: tensor<1xi32>) -> tensor<1xi32> {
  %r = tosa.while_loop (%x = %limit) : (tensor<1xi32>) -> tensor<1xi32> {
    %go = tosa.greater %limit, %x : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi1>
    tosa.yield %go : tensor<1xi1>
  } do {
  ^bb0(%x: tensor<1xi32>):
    %old = tosa.variable_read @last : tensor<1xi32>
    tosa.variable_write @last, %x : tensor<1xi32>
    tosa.yield %old : tensor<1xi32>
  }
  return %r : tensor<1xi32>
}
