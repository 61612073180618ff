// RUN: pyopt %s -split-input-file -verify-diagnostics -tosa-attach-target="profiles=pro_fp extensions=controlflow" \
// RUN:   -tosa-validate=strict-op-spec-alignment | FileCheck %s

// CHECK: tosa.target_env = #tosa.target_env<specification_version = "1.0", level = "8k", profiles = [pro_fp], extensions = [controlflow]>
func.func @allowed(%x: tensor<2xf16>) {
  %0 = tosa.exp %x : (tensor<2xf16>) -> tensor<2xf16>
  return
}

// -----

func.func @element(%x: tensor<2xf64>) {
  // expected-error @+1 {{elements of 'f64'}}
  %0 = tosa.exp %x : (tensor<2xf64>) -> tensor<2xf64>
  return
}

// -----

func.func @signature(%x: tensor<2xi8>) {
  // expected-error @+1 {{works on i8, which no profile}}
  %0 = tosa.exp %x : (tensor<2xi8>) -> tensor<2xi8>
  return
}

// -----

func.func @profile(%x: tensor<2xi32>) {
  // expected-error @+1 {{needs the profile pro_int}}
  %0 = tosa.clz %x : (tensor<2xi32>) -> tensor<2xi32>
  return
}

// -----

func.func @extension(%x: tensor<2xbf16>) {
  // expected-error @+1 {{needs the extension 'bf16'}}
  %0 = tosa.exp %x : (tensor<2xbf16>) -> tensor<2xbf16>
  return
}

// -----

func.func @level(%x: tensor<1x1x1x1x1x1x1xf32>) {
  // expected-error @+1 {{has a rank of 7}}
  %0 = tosa.exp %x : (tensor<1x1x1x1x1x1x1xf32>) -> tensor<1x1x1x1x1x1x1xf32>
  return
}

// -----

func.func @varying_shift(%x: tensor<2xf32>, %shift: tensor<1xi8>) {
  // expected-error @+1 {{its 'shift' is no constant}}
  %0 = tosa.mul %x, %x, %shift : (tensor<2xf32>, tensor<2xf32>, tensor<1xi8>) -> tensor<2xf32>
  return
}

// -----

func.func @capture(%c: tensor<i1>) {
  // expected-error @+1 {{uses a value from outside}}
  %0 = tosa.cond_if %c : tensor<i1> -> tensor<i1> { tosa.yield %c : tensor<i1> } else { tosa.yield %c : tensor<i1> }
  return
}
