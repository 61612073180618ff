// RUN: pyopt %s -split-input-file -verify-diagnostics

func.func @f() {
  // expected-error @below {{must be signless}}
  %0 = arith.constant 1 : ui8
  return
}

// -----

func.func @f() {
  // expected-error @below {{unless it's a vector splat}}
  %0 = arith.constant dense<[1, 2]> : vector<[2]xi8>
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @below {{must be signless integer or index-like}}
  %0 = arith.addi %a, %a : f32
  return
}

// -----

func.func @f(%a: i8) {
  // expected-error @below {{cast incompatible}}
  %0 = arith.extsi %a : i8 to i8
  return
}

// -----

func.func @f(%a: index) {
  // expected-error @below {{must be signless integer-like}}
  %0 = arith.trunci %a : index to i8
  return
}

// -----

func.func @f(%a: i8) {
  // expected-error @below {{cast incompatible}}
  %0 = arith.index_cast %a : i8 to i32
  return
}

// -----

func.func @f(%a: f16) {
  // expected-error @below {{cast incompatible}}
  %0 = arith.bitcast %a : f16 to i32
  return
}

// -----

func.func @f(%a: tensor<3xi8>) {
  // expected-error @below {{requires the same shape}}
  %0 = arith.sitofp %a : tensor<3xi8> to tensor<?xf32>
  return
}

// -----

func.func @f(%a: tensor<3xi8>, %c: tensor<?xi1>) {
  // expected-error @below {{same shape as the result}}
  %0 = arith.select %c, %a, %a : tensor<?xi1>, tensor<3xi8>
  return
}

// -----

func.func @f(%a: f32) {
  // expected-error @below {{but found 'quick'}}
  %0 = arith.addf %a, %a fastmath<quick> : f32
  return
}
