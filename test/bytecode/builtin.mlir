// Every builtin type, attribute and location comes back from each version. The Python tests read these pieces too.
// RUN: pyopt %s -allow-unregistered-dialect -mlir-print-debuginfo > %t.text
// RUN: pyopt %s -allow-unregistered-dialect --emit-bytecode -o %t.6
// RUN: pyopt %t.6 -allow-unregistered-dialect --emit-bytecode --emit-bytecode-version=0 -o %t.0
// RUN: pyopt %t.0 -allow-unregistered-dialect -mlir-print-debuginfo | diff %t.text -

"some.types"() {
  integers = [i0, i1, si8, ui16, i16777215, index],
  floats = [bf16, f16, f32, f64, f80, f128, tf32, f8E4M3FN, f4E2M1FN],
  others = [none, complex<f32>, tuple<>, tuple<i1, tuple<f32>>, (i1, i8) -> (), () -> (i1, i8), !some.type<"x", [1]>]
} : () -> ()

// -----

"some.shapes"() {
  tensors = [tensor<f32>, tensor<?x0x9223372036854775807xi8>, tensor<2xf32, "encoding">, tensor<*xf32>],
  vectors = [vector<f32>, vector<2x3xi1>, vector<[2]x3x[4]xindex>],
  memrefs = [memref<f32>, memref<?x2xf32, 3>, memref<2x2xf32, strided<[?, 1], offset: ?>, "far">,
             memref<4xf32, affine_map<(i)[s] -> (i floordiv 2 + s)>>, memref<*xf32>, memref<*xi1, 1>]
} : () -> ()

// -----

"some.numbers"() {
  integers = [true, false, -1 : i7, 255 : ui8, -1 : i9, -2147483648 : i32, -9223372036854775808, 127, 128, 16384,
              72057594037927936, -3 : index, 18446744073709551615 : ui64, -1 : i65, 0 : i128,
              340282366920938463463374607431768211455 : ui128, 18446744073709551616 : si200],
  floats = [-0.0, 0x7FC00001 : f32, 1.5 : bf16, -2.0 : f16, 0.5 : f80, -4.0 : f128, 1.0 : tf32, 448.0 : f8E4M3FN]
} : () -> ()

// -----

"some.words"() {
  strings = ["", "a\00b\FF\22", "typed" : i32], symbols = [@a, @"b c"::@d::@e], flag,
  "odd key" = {inner = {}, list = [[], [unit]]}, set = affine_set<(i)[s] : (i - s >= 0, i == 0)>,
  opaque = [#some.attr<1>, #some<"two"> : i8], distinct = [distinct[0]<1>, distinct[1]<1>, distinct[0]<1>, distinct[2]<>]
} : () -> ()

// -----

"some.constants"() {
  arrays = [array<i1: true, false>, array<i8: -1>, array<i64>, array<i32: -5, 7>, array<f32: -1.5>, array<f64: 2.0>],
  dense = [dense<[1, -2]> : tensor<2xi4>, dense<1.0> : tensor<1000000x1000000xf32>, dense<> : tensor<0xi8>,
           dense<[(1.0, 2.0), (3.0, 4.0)]> : tensor<2xcomplex<f32>>, dense<[1, 2]> : vector<2xindex>,
           dense<[1, -1]> : tensor<2xi33>, dense<[1.0, 2.0]> : tensor<2xf80>],
  bits = [dense<true> : tensor<20xi1>, dense<false> : tensor<3xi1>, dense<true> : tensor<i1>, dense<> : tensor<0xi1>,
          dense<[true, false, false]> : tensor<3xi1>,
          dense<[true, true, true, true, true, true, true, true, false]> : tensor<9xi1>],
  strings = [dense<"all"> : tensor<9x!some.text>, dense<["a", "b"]> : tensor<2x!some.text>],
  sparse = [sparse<[[0, 1], [2, 2]], [5, 6]> : tensor<3x3xi32>, sparse<> : tensor<2xf32>]
} : () -> ()

// -----

"some.places"() ({
^bb0(%known: i1 loc("a":1:2), %unknown: i1 loc(unknown)):
  "some.op"() : () -> () loc("a":3:4 to :9)
  "some.op"() : () -> () loc("a":3:4 to 4294967295:1)
  "some.op"() : () -> () loc("name"("a":0:0))
  "some.op"() : () -> () loc(callsite("inner" at "a":5:6))
  "some.op"() : () -> () loc(fused["a":1:1, "b":2:2])
  "some.op"() : () -> () loc(fused<{why = 1}>["a":1:1])
}) : () -> () loc(unknown)

// -----

// Values that are used before they are defined, and regions with no blocks.
func.func @flow(%a: i32, %c: i1) -> i32 {
  cf.br ^second
^first:
  %sum = arith.addi %late, %a : i32
  "some.regions"(%late) ({}, {
    "some.use"(%below, %late, %below) : (i32, i32, i32) -> ()
    %below = "some.value"() : () -> i32
  }) : (i32) -> ()
  return %sum : i32
^second:
  %late = arith.muli %a, %a overflow<nsw> : i32
  cf.cond_br %c, ^first, ^second
}

// -----

"some.resources"() {
  first = dense_resource<first> : tensor<2xi8>, again = dense_resource<first> : tensor<1xi16>,
  aligned = dense_resource<aligned> : tensor<1xi32>, absent = dense_resource<absent> : tensor<3xf32>
} : () -> ()

{-#
  dialect_resources: {builtin: {first: "0x010000000102", aligned: "0x1000000003040506"}},
  external_resources: {tool: {blob: "0x0800000007", yes: true, no: false, text: "a\0Ab"}}
#-}
