// RUN: pyopt %s --target=x86_64-linux-gnu --cpu=x86-64-v3 -linalg-decompose -canonicalize -linalg-generalize -schedule-own-inits \
// RUN:   -schedule-tile-products | FileCheck %s
// RUN: pyopt %s --target=x86_64-linux-gnu --cpu=x86-64-v3 -linalg-decompose -canonicalize -schedule-tensors -bufferize-program \
// RUN:   -schedule-select-kernels -schedule-simplify-views -schedule-plan-contractions -schedule-tile-contractions \
// RUN:   -schedule-pack-contractions -schedule-hoist-packing | FileCheck %s --check-prefix=PACKED

// CHECK-LABEL: @blocks
// CHECK: scf.for
// CHECK: scf.for {{.*}} step %c64
// CHECK: "reduction"]} ins({{.*}} : tensor<1x64x32xf32>, tensor<1x32x512xf32>) outs(%{{.*}} : tensor<1x64x512xf32>)
// CHECK: math.exp
// CHECK: "reduction"]} ins({{.*}} : tensor<1x64x512xf32>, tensor<1x512x32xf32>) outs(%{{.*}} : tensor<1x64x32xf32>)
// CHECK: tensor.insert_slice

// The keys and values of a head are packed before the loop over its blocks.
// PACKED-LABEL: @blocks
// PACKED: scf.for
// PACKED-COUNT-2: memref.alloc({{.*}}xi8>
// PACKED: scf.for {{.*}} step %c64
// PACKED-COUNT-2: memref.view
func.func @blocks(%q: tensor<3x512x32xf32>, %k: tensor<3x32x512xf32>, %v: tensor<3x512x32xf32>, %zero: f32)
    -> tensor<3x512x32xf32> {
  %e = tensor.empty() : tensor<3x512x512xf32>
  %init = linalg.fill ins(%zero : f32) outs(%e : tensor<3x512x512xf32>) -> tensor<3x512x512xf32>
  %s = linalg.batch_matmul ins(%q, %k : tensor<3x512x32xf32>, tensor<3x32x512xf32>) outs(%init : tensor<3x512x512xf32>) -> tensor<3x512x512xf32>
  %p = linalg.softmax dimension(2) ins(%s : tensor<3x512x512xf32>) outs(%e : tensor<3x512x512xf32>) -> tensor<3x512x512xf32>
  %o = linalg.batch_matmul ins(%p, %v : tensor<3x512x512xf32>, tensor<3x512x32xf32>) outs(%q : tensor<3x512x32xf32>) -> tensor<3x512x32xf32>
  return %o : tensor<3x512x32xf32>
}

// The scores of one head fit.
// CHECK-LABEL: @heads
// CHECK: scf.for
// CHECK-NOT: scf.for
// CHECK: outs(%{{.*}} : tensor<1x128x128xf32>)
func.func @heads(%q: tensor<3x128x32xf32>, %k: tensor<3x32x128xf32>, %v: tensor<3x128x32xf32>, %zero: f32)
    -> tensor<3x128x32xf32> {
  %e = tensor.empty() : tensor<3x128x128xf32>
  %init = linalg.fill ins(%zero : f32) outs(%e : tensor<3x128x128xf32>) -> tensor<3x128x128xf32>
  %s = linalg.batch_matmul ins(%q, %k : tensor<3x128x32xf32>, tensor<3x32x128xf32>) outs(%init : tensor<3x128x128xf32>) -> tensor<3x128x128xf32>
  %p = linalg.softmax dimension(2) ins(%s : tensor<3x128x128xf32>) outs(%e : tensor<3x128x128xf32>) -> tensor<3x128x128xf32>
  %o = linalg.batch_matmul ins(%p, %v : tensor<3x128x128xf32>, tensor<3x128x32xf32>) outs(%q : tensor<3x128x32xf32>) -> tensor<3x128x32xf32>
  return %o : tensor<3x128x32xf32>
}

// CHECK-LABEL: @unknown_length
// CHECK-COUNT-2: scf.for
// CHECK: affine.min
// CHECK: outs(%{{.*}} : tensor<1x?x?xf32>)

// PACKED-LABEL: @unknown_length
// PACKED: memref.alloc(%{{.*}}) {{.*}}memref<?xi8>
func.func @unknown_length(%q: tensor<3x?x32xf32>, %k: tensor<3x32x?xf32>, %v: tensor<3x?x32xf32>, %zero: f32, %n: index)
    -> tensor<3x?x32xf32> {
  %e = tensor.empty(%n, %n) : tensor<3x?x?xf32>
  %init = linalg.fill ins(%zero : f32) outs(%e : tensor<3x?x?xf32>) -> tensor<3x?x?xf32>
  %s = linalg.batch_matmul ins(%q, %k : tensor<3x?x32xf32>, tensor<3x32x?xf32>) outs(%init : tensor<3x?x?xf32>) -> tensor<3x?x?xf32>
  %p = linalg.softmax dimension(2) ins(%s : tensor<3x?x?xf32>) outs(%e : tensor<3x?x?xf32>) -> tensor<3x?x?xf32>
  %o = linalg.batch_matmul ins(%p, %v : tensor<3x?x?xf32>, tensor<3x?x32xf32>) outs(%q : tensor<3x?x32xf32>) -> tensor<3x?x32xf32>
  return %o : tensor<3x?x32xf32>
}

// CHECK-LABEL: @small
// CHECK-NOT: scf.for
func.func @small(%q: tensor<3x32x32xf32>, %k: tensor<3x32x32xf32>, %v: tensor<3x32x32xf32>, %zero: f32)
    -> tensor<3x32x32xf32> {
  %e = tensor.empty() : tensor<3x32x32xf32>
  %init = linalg.fill ins(%zero : f32) outs(%e : tensor<3x32x32xf32>) -> tensor<3x32x32xf32>
  %s = linalg.batch_matmul ins(%q, %k : tensor<3x32x32xf32>, tensor<3x32x32xf32>) outs(%init : tensor<3x32x32xf32>) -> tensor<3x32x32xf32>
  %p = linalg.softmax dimension(2) ins(%s : tensor<3x32x32xf32>) outs(%e : tensor<3x32x32xf32>) -> tensor<3x32x32xf32>
  %o = linalg.batch_matmul ins(%p, %v : tensor<3x32x32xf32>, tensor<3x32x32xf32>) outs(%q : tensor<3x32x32xf32>) -> tensor<3x32x32xf32>
  return %o : tensor<3x32x32xf32>
}

// CHECK-LABEL: @weights_are_wanted
// CHECK-NOT: scf.for
func.func @weights_are_wanted(%q: tensor<3x512x32xf32>, %k: tensor<3x32x512xf32>, %v: tensor<3x512x32xf32>, %zero: f32)
    -> (tensor<3x512x32xf32>, tensor<3x512x512xf32>) {
  %e = tensor.empty() : tensor<3x512x512xf32>
  %init = linalg.fill ins(%zero : f32) outs(%e : tensor<3x512x512xf32>) -> tensor<3x512x512xf32>
  %s = linalg.batch_matmul ins(%q, %k : tensor<3x512x32xf32>, tensor<3x32x512xf32>) outs(%init : tensor<3x512x512xf32>) -> tensor<3x512x512xf32>
  %p = linalg.softmax dimension(2) ins(%s : tensor<3x512x512xf32>) outs(%e : tensor<3x512x512xf32>) -> tensor<3x512x512xf32>
  %o = linalg.batch_matmul ins(%p, %v : tensor<3x512x512xf32>, tensor<3x512x32xf32>) outs(%q : tensor<3x512x32xf32>) -> tensor<3x512x32xf32>
  return %o, %p : tensor<3x512x32xf32>, tensor<3x512x512xf32>
}
