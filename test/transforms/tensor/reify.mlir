// RUN: pyopt %s -reify-result-shapes | FileCheck %s

// CHECK-LABEL: @pads
// CHECK: tensor<?xf32> to tensor<18xf32>
// CHECK-NEXT: tensor.cast %{{.*}} : tensor<18xf32> to tensor<?xf32>
// CHECK: tensor<?xf32> to tensor<?xf32>
// CHECK-NOT: tensor.cast
func.func @pads(%t: tensor<40xf32>, %n: index, %v: f32) -> (tensor<?xf32>, tensor<?xf32>) {
  %rest = affine.apply affine_map<(n) -> (16 - n)>(%n)
  %s = tensor.extract_slice %t[0] [%n] [1] : tensor<40xf32> to tensor<?xf32>
  %fixed = tensor.pad %s low[2] high[%rest] { ^bb0(%i: index): tensor.yield %v : f32 } : tensor<?xf32> to tensor<?xf32>
  %open = tensor.pad %s low[2] high[%n] { ^bb0(%i: index): tensor.yield %v : f32 } : tensor<?xf32> to tensor<?xf32>
  return %fixed, %open : tensor<?xf32>, tensor<?xf32>
}

// CHECK-LABEL: @concat
// CHECK: tensor.concat dim(0) {{.*}} -> tensor<?x3xi8>
func.func @concat(%a: tensor<?x?xi8>, %b: tensor<2x3xi8>) -> tensor<?x?xi8> {
  %r = tensor.concat dim(0) %a, %b : (tensor<?x?xi8>, tensor<2x3xi8>) -> tensor<?x?xi8>
  return %r : tensor<?x?xi8>
}
