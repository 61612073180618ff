// RUN: pyopt %s -split-input-file -one-shot-bufferize=bufferize-function-boundaries | FileCheck %s

// CHECK-LABEL: func.func @callee_may_write
// CHECK: %[[COPY:.*]] = memref.alloc
// CHECK: memref.copy %arg0, %[[COPY]]
// CHECK: call @unknown
// CHECK: memref.load %arg0
func.func private @unknown(tensor<4xf32>)
func.func @callee_may_write(%t: tensor<4xf32>, %i: index) -> f32 {
  call @unknown(%t) : (tensor<4xf32>) -> ()
  %x = tensor.extract %t[%i] : tensor<4xf32>
  return %x : f32
}

// -----

// CHECK-LABEL: func.func @callee_only_reads
// CHECK-NOT: memref.copy
// CHECK: return
func.func private @reader(tensor<4xf32> {bufferization.access = "read"})
func.func @callee_only_reads(%t: tensor<4xf32>, %i: index) -> f32 {
  call @reader(%t) : (tensor<4xf32>) -> ()
  %x = tensor.extract %t[%i] : tensor<4xf32>
  return %x : f32
}

// -----

// CHECK: memref.global "private" @state : memref<2xi32> = dense<[1, 2]>
// CHECK-LABEL: func.func @globals
// CHECK: memref.get_global @state
// CHECK-NOT: ml_program
ml_program.global private mutable @state(dense<[1, 2]> : tensor<2xi32>) : tensor<2xi32>
func.func @globals(%new: tensor<2xi32>) -> tensor<2xi32> {
  %old = ml_program.global_load @state : tensor<2xi32>
  ml_program.global_store @state = %new : tensor<2xi32>
  return %old : tensor<2xi32>
}

// -----

// CHECK-LABEL: func.func private @row_major(%arg0: memref<4xf32>) -> memref<4xf32>
// CHECK-LABEL: func.func @stated_layout
// CHECK: memref.copy %arg0, %[[DENSE:.*]] :
// CHECK: call @row_major(%[[DENSE]])
func.func private @row_major(%t: tensor<4xf32> {bufferization.buffer_layout = affine_map<(i) -> (i)>}) -> tensor<4xf32> {
  return %t : tensor<4xf32>
}
func.func @stated_layout(%t: tensor<4xf32>) -> tensor<4xf32> {
  %r = call @row_major(%t) : (tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}
