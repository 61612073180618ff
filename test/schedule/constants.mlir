// RUN: pyopt %s -schedule-fold-constants | FileCheck %s

!v = tensor<2xf32>
!m = tensor<2x2xf32>
#i = affine_map<(i) -> (i)>
#ij = affine_map<(i, j) -> (i, j)>
#each = {indexing_maps = [#i, #i], iterator_types = ["parallel"]}
#turn = {indexing_maps = [affine_map<(i, j) -> (j, i)>, #ij], iterator_types = ["parallel", "parallel"]}

// CHECK-LABEL: @passing_and_failing_assertion
// CHECK: %[[FOLDED:.*]] = arith.constant dense<[5.000000e-01, 2.500000e-01]>
// CHECK-NEXT: %[[KEPT:.*]] = linalg.generic
// CHECK: cf.assert
// CHECK: return %[[FOLDED]], %[[KEPT]]
func.func @passing_and_failing_assertion(%init: !v) -> (!v, !v) {
  %zero = arith.constant 0.0 : f32
  %a = arith.constant dense<[4.0, 16.0]> : !v
  %b = arith.constant dense<[4.0, 0.0]> : !v
  %x = linalg.generic #each ins(%a : !v) outs(%init : !v) {
  ^bb0(%in: f32, %out: f32):
    %ok = arith.cmpf one, %in, %zero : f32
    cf.assert %ok, "zero"
    %r = math.rsqrt %in : f32
    linalg.yield %r : f32
  } -> !v
  %y = linalg.generic #each ins(%b : !v) outs(%init : !v) {
  ^bb0(%in: f32, %out: f32):
    %ok = arith.cmpf one, %in, %zero : f32
    cf.assert %ok, "zero"
    linalg.yield %in : f32
  } -> !v
  return %x, %y : !v, !v
}

// CHECK-LABEL: @transposed_resource
// CHECK-NEXT: arith.constant dense<{{\[}}[1.000000e+00, 3.000000e+00], [2.000000e+00, 4.000000e+00]]>
// CHECK-NEXT: return
func.func @transposed_resource(%init: !m) -> !m {
  %a = arith.constant dense_resource<weights> : !m
  %x = linalg.generic #turn ins(%a : !m) outs(%init : !m) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> !m
  return %x : !m
}

// CHECK-LABEL: @flip_and_read_past_the_end
// CHECK: arith.constant dense<[2.000000e+00, 1.000000e+00]>
// CHECK: tensor.extract
func.func @flip_and_read_past_the_end(%init: !v) -> (!v, !v) {
  %one = arith.constant 1 : index
  %a = arith.constant dense<[1.0, 2.0]> : !v
  %x = linalg.generic {indexing_maps = [#i], iterator_types = ["parallel"]} outs(%init : !v) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %at = arith.subi %one, %i : index
    %r = tensor.extract %a[%at] : !v
    linalg.yield %r : f32
  } -> !v
  %y = linalg.generic {indexing_maps = [#i], iterator_types = ["parallel"]} outs(%init : !v) {
  ^bb0(%out: f32):
    %i = linalg.index 0 : index
    %at = arith.subi %i, %one : index
    %r = tensor.extract %a[%at] : !v
    linalg.yield %r : f32
  } -> !v
  return %x, %y : !v, !v
}

// A wider type takes more room, the bits of a NaN depend on the target, and an init that is read is not known.
// CHECK-LABEL: @left_alone
// CHECK: arith.extf
// CHECK: math.sqrt
// CHECK: arith.addf
func.func @left_alone(%init: !v) -> (!v, !v, !v) {
  %halves = arith.constant dense<[1.0, 2.0]> : tensor<2xf16>
  %a = arith.constant dense<[1.0, -2.0]> : !v
  %x = linalg.generic #each ins(%halves : tensor<2xf16>) outs(%init : !v) {
  ^bb0(%in: f16, %out: f32):
    %r = arith.extf %in : f16 to f32
    linalg.yield %r : f32
  } -> !v
  %y = linalg.generic #each ins(%a : !v) outs(%init : !v) {
  ^bb0(%in: f32, %out: f32):
    %r = math.sqrt %in : f32
    linalg.yield %r : f32
  } -> !v
  %z = linalg.generic #each ins(%a : !v) outs(%init : !v) {
  ^bb0(%in: f32, %out: f32):
    %r = arith.addf %in, %out : f32
    linalg.yield %r : f32
  } -> !v
  return %x, %y, %z : !v, !v, !v
}

{-# dialect_resources: {builtin: {weights: "0x040000000000803F000000400000404000008040"}} #-}
