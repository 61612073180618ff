// RUN: pyopt %s -lower-tosa -split-input-file -verify-diagnostics

func.func @unranked(%x: tensor<*xf32>) -> tensor<*xf32> {
  // expected-error @below {{the rank of a tensor is unknown}}
  %r = tosa.abs %x : (tensor<*xf32>) -> tensor<*xf32>
  return %r : tensor<*xf32>
}

// -----

func.func @integers(%x: tensor<2xi32>) -> tensor<2xi32> {
  // expected-error @below {{TOSA defines it only for floats}}
  %r = tosa.exp %x : (tensor<2xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}

// -----

func.func @custom(%x: tensor<2xi32>) -> tensor<2xi32> {
  // expected-error @below {{only the back end 'npu' knows what 'sort' does}}
  %r = tosa.custom %x {operator_name = "sort", domain_name = "npu", implementation_attrs = ""} : (tensor<2xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}

// -----

func.func @outside(%x: tensor<3xi32>) -> tensor<2xi32> {
  %two = tosa.const_shape {values = dense<2> : tensor<1xindex>} : () -> !tosa.shape<1>
  // expected-error @below {{it reaches outside dimension 0}}
  %r = tosa.slice %x, %two, %two : (tensor<3xi32>, !tosa.shape<1>, !tosa.shape<1>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}

// -----

func.func @short_table(%x: tensor<2xi8>) -> tensor<2xi8> {
  // expected-error @below {{its table needs 256 entries}}
  %r = tosa.table %x, %x : (tensor<2xi8>, tensor<2xi8>) -> tensor<2xi8>
  return %r : tensor<2xi8>
}

// -----

func.func @by_zero(%x: tensor<3xi32>) -> tensor<?xi32> {
  %zero = tosa.const_shape {values = dense<0> : tensor<1xindex>} : () -> !tosa.shape<1>
  // expected-error @below {{is not defined for 0 and 0}}
  %size = tosa.mod_shape %zero, %zero : (!tosa.shape<1>, !tosa.shape<1>) -> !tosa.shape<1>
  %r = tosa.tile %x, %size : (tensor<3xi32>, !tosa.shape<1>) -> tensor<?xi32>
  return %r : tensor<?xi32>
}

// -----

func.func @sums_in_floats(%x: tensor<1x1x1x1xi32>, %zero: tensor<1xi32>) -> tensor<1x1x1x1xi32> {
  // expected-error @below {{must all be floats, or all integers}}
  %r = tosa.conv2d %x, %x, %zero, %zero, %zero {acc_type = f32, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>} : (tensor<1x1x1x1xi32>, tensor<1x1x1x1xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<1x1x1x1xi32>
  return %r : tensor<1x1x1x1xi32>
}
