// RUN: pyopt %s -convert-math-to-funcs=min-width-of-fpowi-exponent=16 --check-passes | FileCheck %s
// RUN: pyopt %s -convert-math-to-funcs=convert-ctlz --run | FileCheck %s --check-prefix=VALUE

// CHECK-LABEL: @main(
// CHECK-COUNT-2: call @__mlir_math_ipowi_i8_0(
// CHECK: math.fpowi %{{.+}} : f32, i8
// CHECK: math.ctlz
// CHECK: call @__mlir_math_fpowi_f32_i16(
// CHECK: func.func private @__mlir_math_ipowi_i8_0({{.*}} attributes {llvm.linkage = #llvm.linkage<linkonce_odr>}
// CHECK-NOT: @__mlir_math_ipowi
// CHECK: func.func private @__mlir_math_fpowi_f32_i16(
// VALUE: ( 27, -32 )
// VALUE-NEXT: 0.125
// VALUE-NEXT: 6
// VALUE-NEXT: 8
func.func @main() {
  %bases, %exponents, %x, %n = call @inputs() : () -> (vector<2xi8>, vector<2xi8>, f32, i8)
  %powers = math.ipowi %bases, %exponents : vector<2xi8>
  vector.print %powers : vector<2xi8>
  %eighth = math.fpowi %x, %n : f32, i8
  vector.print %eighth : f32
  %zeros = math.ctlz %n : i8
  vector.print %zeros : i8
  %minus_three = arith.constant -3 : i16
  %eight = math.fpowi %x, %minus_three : f32, i16
  vector.print %eight : f32
  return
}

func.func @inputs() -> (vector<2xi8>, vector<2xi8>, f32, i8) {
  %bases = arith.constant dense<[3, -2]> : vector<2xi8>
  %exponents = arith.constant dense<[3, 5]> : vector<2xi8>
  %x = arith.constant 0.5 : f32
  %n = arith.constant 3 : i8
  return %bases, %exponents, %x, %n : vector<2xi8>, vector<2xi8>, f32, i8
}

// The name is taken by something else.
func.func @__mlir_math_ipowi_i8() {
  return
}
