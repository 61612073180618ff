// RUN: pyopt %s -allow-unregistered-dialect -verify-roundtrip | FileCheck %s

// CHECK: #distinct = distinct[0]<"x">
// CHECK: #[[SET:.*]] = affine_set<(d0)[s0] : (-d0 + s0 >= 0, d0 - 3 == 0)>
// CHECK: func.func @f(%arg0: i1 {x.map = affine_map<(d0) -> (d0 * 2)>})
func.func @f(%flag: i1 {x.map = affine_map<(i) -> (2 * i)>}) {
  // CHECK: {a = #distinct, b = distinct[1]<>, c = #distinct}
  "x.distinct"() {a = distinct[9]<"x">, b = distinct[4]<unit>, c = distinct[9]<"x">} : () -> ()
  // CHECK: {a = sparse<{{\[}}[0, 1], [2, 0]], [5, 6]> : tensor<3x2xi8>, b = sparse<> : tensor<2xf32>, c = sparse<1, 7> : tensor<2x2xi8>}
  "x.sparse"() {a = sparse<[[0, 1], [2, 0]], [5, 6]> : tensor<3x2xi8>, b = sparse<> : tensor<2xf32>, c = sparse<1, 7> : tensor<2x2xi8>} : () -> ()
  // CHECK: {a = dense<[1, -1]> : vector<2xi16>, b = dense<(1.000000e+00,-2.000000e+00)> : tensor<2xcomplex<f32>>, c = dense<["p", "q"]> : tensor<2x!x.text>}
  "x.dense"() {a = dense<"0x0100FFFF"> : vector <2 x i16>, b = dense<[(1.0, -2.0), (1.0, -2.0)]> : tensor<2xcomplex<f32>>, c = dense<["p", "q"]> : tensor<2x!x.text>} : () -> ()
  // CHECK: <{p = 1 : i64}> {a = #x.y<[a -> b], ">"> : i8, b = #x<1 + 2>, index = #[[SET]]} : () -> !x.t<(i1) -> i1>
  "x.opaque"() <{p = 1}> {a = #x.y<[a -> b], ">"> : i8, b = #x<1 + 2>, index = affine_set<(i)[n] : (i <= n, i == 3)>} : () -> !x.t<(i1) -> i1>
  // CHECK: {a = dense_resource<weights> : tensor<2xi8>}
  "x.resource"() {a = dense_resource<weights> : tensor<2xi8>} : () -> ()
  return
}

// CHECK: memref<4xf32, #device.space<shared>>
"test.memory_space"() : () -> memref<4xf32, #device.space<shared>>

// CHECK: builtin: {
// CHECK-NEXT: weights: "0x040000000A0B"
// CHECK-NEXT: }
// CHECK: tool: {
// CHECK-NEXT: on: true
{-#
  dialect_resources: {builtin: {weights: "0x040000000a0b", unused: "0x0100000000"}},
  external_resources: {tool: {on: true}}
#-}
