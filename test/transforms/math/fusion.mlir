// RUN: pyopt %s -math-sincos-fusion -math-uplift-to-fma --check-passes | FileCheck %s

// CHECK-LABEL: @one_angle(
// CHECK-NEXT: %sin, %cos = math.sincos %arg0 fastmath<afn> : f32
// CHECK-NEXT: %[[TWICE:.+]] = arith.addf %cos, %cos
// CHECK-NEXT: return %sin, %[[TWICE]]
func.func @one_angle(%x: f32) -> (f32, f32) {
  %c = math.cos %x fastmath<afn> : f32
  %twice = arith.addf %c, %c : f32
  %s = math.sin %x fastmath<afn> : f32
  return %s, %twice : f32, f32
}

// CHECK-LABEL: @other_flags_angle_or_block(
// CHECK-NOT: math.sincos
func.func @other_flags_angle_or_block(%x: f32, %y: f32) -> (f32, f32, f32, f32) {
  %s = math.sin %x : f32
  %a = math.cos %x fastmath<afn> : f32
  %b = math.cos %y : f32
  cf.br ^next
^next:
  %c = math.cos %x : f32
  return %s, %a, %b, %c : f32, f32, f32, f32
}

// CHECK-LABEL: @contraction(
// CHECK-NEXT: %[[PRODUCT:.+]] = arith.mulf
// CHECK-NEXT: math.fma %arg0, %arg1, %arg2 fastmath<nsz,contract> : f32
// CHECK-NEXT: arith.addf %[[PRODUCT]], %arg2 : f32
func.func @contraction(%a: f32, %b: f32, %c: f32) -> (f32, f32) {
  %product = arith.mulf %a, %b fastmath<contract,nsz,afn> : f32
  %fused = arith.addf %c, %product fastmath<contract,nsz> : f32
  %strict = arith.addf %product, %c : f32
  return %fused, %strict : f32, f32
}
