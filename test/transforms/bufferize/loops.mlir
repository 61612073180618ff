// RUN: pyopt %s -one-shot-bufferize=bufferize-function-boundaries --check-passes | FileCheck %s
// RUN: pyopt %s -one-shot-bufferize="bufferize-function-boundaries allow-return-allocs-from-loops=false" -verify-diagnostics
// RUN: pyopt %s -one-shot-bufferize=bufferize-function-boundaries --match-upstream -verify-diagnostics

// CHECK-LABEL: @updated_in_place
// CHECK-NEXT: scf.for {{.*}} iter_args(%[[OLD:.*]] = %arg0)
// CHECK-NEXT: memref.store %arg1, %[[OLD]]
// CHECK-NEXT: scf.yield %[[OLD]]
func.func @updated_in_place(%t: tensor<4xf32>, %x: f32, %from: index, %to: index, %by: index) -> tensor<4xf32> {
  %r = scf.for %i = %from to %to step %by iter_args(%old = %t) -> tensor<4xf32> {
    %new = tensor.insert %x into %old[%i] : tensor<4xf32>
    scf.yield %new : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}

// The layout is one that fits both the init and what is yielded.
// CHECK-LABEL: @yields_a_view
// CHECK: scf.for {{.*}} -> (memref<2xf32, strided<[?], offset: ?>>)
// CHECK-NOT: memref.copy
// CHECK: return
func.func @yields_a_view(%x: f32, %from: index, %to: index, %by: index) -> tensor<2xf32> {
  %t = tensor.splat %x : tensor<2xf32>
  %r = scf.for %i = %from to %to step %by iter_args(%old = %t) -> tensor<2xf32> {
    %wide = tensor.splat %x : tensor<4xf32>
    %half = tensor.extract_slice %wide[1] [2] [2] : tensor<4xf32> to tensor<2xf32>
    // expected-error @+1 {{needs allow-return-allocs-from-loops}}
    scf.yield %half : tensor<2xf32>
  }
  return %r : tensor<2xf32>
}
