// RUN: pyopt %s -split-input-file -transform-interpreter --check-passes | FileCheck %s

// CHECK-LABEL: @filled
// CHECK: %[[BORDER:.*]] = linalg.fill ins(%arg1 : f32)
// CHECK: tensor.insert_slice %arg0 into %[[BORDER]][1, 0] [3, 5] [1, 1]
func.func @filled(%a: tensor<3x5xf32>, %x: f32) -> tensor<4x7xf32> {
  %p = tensor.pad %a low[1, 0] high[0, 2] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<3x5xf32> to tensor<4x7xf32>
  return %p : tensor<4x7xf32>
}

// CHECK-LABEL: @cropped
// CHECK-NEXT: tensor.pad
func.func @cropped(%a: tensor<3x5xf32>, %x: f32) -> tensor<3x4xf32> {
  %p = tensor.pad %a low[0, 0] high[0, -1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<3x5xf32> to tensor<3x4xf32>
  return %p : tensor<3x4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %op {
      transform.apply_patterns.linalg.decompose_pad
    } : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @trimmed_write
// CHECK-NEXT: %[[NEW:.*]] = vector.transfer_write %arg1, %arg0[%arg2, %arg2] :
// CHECK-NEXT: return %[[NEW]]
func.func @trimmed_write(%a: tensor<3x5xf32>, %v: vector<2x4xf32>, %at: index, %x: f32) -> tensor<3x5xf32> {
  %p = tensor.pad %a low[0, 0] high[1, 3] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<3x5xf32> to tensor<4x8xf32>
  %w = vector.transfer_write %v, %p[%at, %at] : vector<2x4xf32>, tensor<4x8xf32>
  %r = tensor.extract_slice %w[0, 0] [3, 5] [1, 1] : tensor<4x8xf32> to tensor<3x5xf32>
  return %r : tensor<3x5xf32>
}

// CHECK-LABEL: @keeps_some_border
// CHECK-NEXT: tensor.pad
func.func @keeps_some_border(%a: tensor<3x5xf32>, %v: vector<2x4xf32>, %at: index, %x: f32) -> tensor<3x6xf32> {
  %p = tensor.pad %a low[0, 0] high[1, 3] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<3x5xf32> to tensor<4x8xf32>
  %w = vector.transfer_write %v, %p[%at, %at] : vector<2x4xf32>, tensor<4x8xf32>
  %r = tensor.extract_slice %w[0, 0] [3, 6] [1, 1] : tensor<4x8xf32> to tensor<3x6xf32>
  return %r : tensor<3x6xf32>
}

// CHECK-LABEL: @row_may_be_in_the_border
// CHECK-NEXT: tensor.pad
func.func @row_may_be_in_the_border(%a: tensor<3x5xf32>, %v: vector<4xf32>, %at: index, %x: f32) -> tensor<3x5xf32> {
  %p = tensor.pad %a low[0, 0] high[1, 3] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<3x5xf32> to tensor<4x8xf32>
  %w = vector.transfer_write %v, %p[%at, %at] : vector<4xf32>, tensor<4x8xf32>
  %r = tensor.extract_slice %w[0, 0] [3, 5] [1, 1] : tensor<4x8xf32> to tensor<3x5xf32>
  return %r : tensor<3x5xf32>
}

// CHECK-LABEL: @inserted
// CHECK: %[[DATA:.*]] = vector.transfer_read %arg0{{.*}}, %arg2 {in_bounds = [false, true]}
// CHECK: vector.transfer_write %[[DATA]], %arg1{{.*}} {in_bounds = [true, true]}
func.func @inserted(%a: tensor<3x5xf32>, %d: tensor<9x9xf32>, %x: f32) -> tensor<9x9xf32> {
  %p = tensor.pad %a low[0, 0] high[1, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<3x5xf32> to tensor<4x5xf32>
  %r = tensor.insert_slice %p into %d[1, 2] [4, 5] [1, 1] : tensor<4x5xf32> into tensor<9x9xf32>
  return %r : tensor<9x9xf32>
}

// CHECK-LABEL: @padded_in_front
// CHECK-NEXT: tensor.pad
func.func @padded_in_front(%a: tensor<3x5xf32>, %d: tensor<9x9xf32>, %x: f32) -> tensor<9x9xf32> {
  %p = tensor.pad %a low[1, 0] high[0, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<3x5xf32> to tensor<4x5xf32>
  %r = tensor.insert_slice %p into %d[1, 2] [4, 5] [1, 1] : tensor<4x5xf32> into tensor<9x9xf32>
  return %r : tensor<9x9xf32>
}

// CHECK-LABEL: @strided
// CHECK-NEXT: tensor.pad
func.func @strided(%a: tensor<3x5xf32>, %d: tensor<9x9xf32>, %x: f32) -> tensor<9x9xf32> {
  %p = tensor.pad %a low[0, 0] high[1, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<3x5xf32> to tensor<4x5xf32>
  %r = tensor.insert_slice %p into %d[1, 2] [4, 5] [2, 1] : tensor<4x5xf32> into tensor<9x9xf32>
  return %r : tensor<9x9xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.apply_patterns to %op {
      transform.apply_patterns.linalg.pad_vectorization
    } : !transform.any_op
    transform.yield
  }
}
