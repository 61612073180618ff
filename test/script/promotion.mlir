// RUN: pyopt %s -split-input-file -allow-unregistered-dialect -transform-interpreter -verify-diagnostics | FileCheck %s

// CHECK-LABEL: @bounded
// CHECK: %[[BYTES:.*]] = memref.alloc() : memref<32xi8>
// CHECK: memref.view %[[BYTES]]
// CHECK-NOT: linalg.fill
// CHECK-COUNT-2: linalg.copy
// CHECK-NEXT: linalg.exp {{.*}} outs(%[[OUT:[a-z_0-9]*]] : memref<?xf32, strided<[1]>>)
// CHECK-NEXT: linalg.copy ins(%[[OUT]]
// CHECK-NEXT: memref.dealloc %[[BYTES]]
func.func @bounded(%a: memref<99xf32>, %b: memref<99xf32>, %i: index) {
  %n = affine.min affine_map<(i) -> (99 - i, 8)>(%i)
  %x = memref.subview %a[%i] [%n] [1] : memref<99xf32> to memref<?xf32, strided<[1], offset: ?>>
  %y = memref.subview %b[%i] [%n] [1] : memref<99xf32> to memref<?xf32, strided<[1], offset: ?>>
  linalg.exp ins(%x : memref<?xf32, strided<[1], offset: ?>>) outs(%y : memref<?xf32, strided<[1], offset: ?>>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.exp"]} in %root : (!transform.any_op) -> !transform.any_op
    %new = transform.structured.promote %op : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @full_tiles
// CHECK: memref.alloca() {alignment = 32 : i64} : memref<32xi8, 3>
// CHECK: linalg.fill
// CHECK: linalg.exp ins(%{{.*}} : memref<?xf32, 3>) outs(%{{.*}} : memref<?xf32, 3>)
// CHECK-NOT: memref.dealloc
func.func @full_tiles(%a: memref<99xf32>, %b: memref<99xf32>, %i: index) {
  %n = affine.min affine_map<(i) -> (99 - i, 8)>(%i)
  %x = memref.subview %a[%i] [%n] [1] : memref<99xf32> to memref<?xf32, strided<[1], offset: ?>>
  %y = memref.subview %b[%i] [%n] [1] : memref<99xf32> to memref<?xf32, strided<[1], offset: ?>>
  linalg.exp ins(%x : memref<?xf32, strided<[1], offset: ?>>) outs(%y : memref<?xf32, strided<[1], offset: ?>>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.exp"]} in %root : (!transform.any_op) -> !transform.any_op
    %new = transform.structured.promote %op {use_full_tiles_by_default, use_alloca, alignment = 32, memory_space = 3} : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @one_operand
// CHECK: memref.alloc(%{{.*}}) : memref<?xi8>
// CHECK-NOT: memref.alloc
// CHECK: linalg.exp
// CHECK-NEXT: memref.dealloc
func.func @one_operand(%a: memref<99xf32>, %b: memref<99xf32>, %i: index) {
  %n = affine.min affine_map<(i) -> (99 - i, 8)>(%i)
  %x = memref.subview %a[%i] [%n] [1] : memref<99xf32> to memref<?xf32, strided<[1], offset: ?>>
  %y = memref.subview %b[%i] [%n] [1] : memref<99xf32> to memref<?xf32, strided<[1], offset: ?>>
  linalg.exp ins(%x : memref<?xf32, strided<[1], offset: ?>>) outs(%y : memref<?xf32, strided<[1], offset: ?>>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.exp"]} in %root : (!transform.any_op) -> !transform.any_op
    %new = transform.structured.promote %op {operands_to_promote = [0], use_original_subview_size} : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

func.func @no_such_operand(%a: memref<99xf32>, %b: memref<99xf32>, %i: index) {
  %n = affine.min affine_map<(i) -> (99 - i, 8)>(%i)
  %x = memref.subview %a[%i] [%n] [1] : memref<99xf32> to memref<?xf32, strided<[1], offset: ?>>
  %y = memref.subview %b[%i] [%n] [1] : memref<99xf32> to memref<?xf32, strided<[1], offset: ?>>
  // expected-note @below {{when applied to this op}}
  linalg.exp ins(%x : memref<?xf32, strided<[1], offset: ?>>) outs(%y : memref<?xf32, strided<[1], offset: ?>>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.exp"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{a memref.subview among the operands}}
    %new = transform.structured.promote %op {operands_to_promote = [2]} : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @tensors
// CHECK: %[[OUT:.*]] = bufferization.alloc_tensor() {memory_space = 1 : i64}
// CHECK-NEXT: %[[ROOM:.*]] = bufferization.alloc_tensor()
// CHECK-NEXT: %[[IN:.*]] = bufferization.materialize_in_destination %arg0 in %[[ROOM]]
// CHECK-NEXT: linalg.exp ins(%[[IN]] : tensor<4xf32>) outs(%[[OUT]] :
func.func @tensors(%a: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  %r = linalg.exp ins(%a : tensor<4xf32>) outs(%b : tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.exp"]} in %root : (!transform.any_op) -> !transform.any_op
    %operands = transform.get_operand %op[all] : (!transform.any_op) -> !transform.any_value
    %new = transform.structured.promote_tensor to 1 %operands : !transform.any_value
    transform.yield
  }
}

// -----

func.func @no_tensor(%a: memref<99xf32>, %b: memref<99xf32>, %i: index) {
  %n = affine.min affine_map<(i) -> (99 - i, 8)>(%i)
  %x = memref.subview %a[%i] [%n] [1] : memref<99xf32> to memref<?xf32, strided<[1], offset: ?>>
  %y = memref.subview %b[%i] [%n] [1] : memref<99xf32> to memref<?xf32, strided<[1], offset: ?>>
  linalg.exp ins(%x : memref<?xf32, strided<[1], offset: ?>>) outs(%y : memref<?xf32, strided<[1], offset: ?>>)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.exp"]} in %root : (!transform.any_op) -> !transform.any_op
    %operands = transform.get_operand %op[0] : (!transform.any_op) -> !transform.any_value
    // expected-error @below {{expected a ranked tensor}}
    %new = transform.structured.promote_tensor %operands : !transform.any_value
    transform.yield
  }
}

// -----

// CHECK-LABEL: @pad
// CHECK: %[[M:.*]] = memref.alloc() : memref<7xf32, 2>
// CHECK-NEXT: linalg.fill {{.*}} outs(%[[M]]
// CHECK-NEXT: %[[INSIDE:.*]] = memref.subview %[[M]][1] [4] [1]
// CHECK-NEXT: bufferization.materialize_in_destination %arg0 in writable %[[INSIDE]]
// CHECK-NEXT: bufferization.to_tensor %[[M]] restrict writable
// CHECK-NEXT: some.use
// CHECK-NEXT: memref.dealloc %[[M]]
func.func @pad(%t: tensor<4xf32>, %v: f32) {
  %p = tensor.pad %t low[1] high[2] { ^bb0(%k: index): tensor.yield %v : f32 } : tensor<4xf32> to tensor<7xf32>
  "some.use"(%p) : (tensor<7xf32>) -> ()
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["tensor.pad"]} in %root : (!transform.any_op) -> !transform.any_op
    %buffer, %new = transform.structured.bufferize_to_allocation %op {memory_space = 2, emit_dealloc} : !transform.any_op
    %each:5 = transform.split_handle %new {overflow_result = 4} : (!transform.any_op) -> (!transform.op<"memref.alloc">, !transform.any_op, !transform.op<"linalg.fill">, !transform.any_op, !transform.any_op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: @nothing_to_copy
// CHECK: %[[M:.*]] = memref.alloca(%arg0)
// CHECK-NEXT: linalg.fill {{.*}} outs(%[[M]]
func.func @nothing_to_copy(%n: index, %v: f32) -> tensor<?xf32> {
  %e = tensor.empty(%n) : tensor<?xf32>
  %r = linalg.fill ins(%v : f32) outs(%e : tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["linalg.fill"]} in %root : (!transform.any_op) -> !transform.any_op
    %buffer, %new = transform.structured.bufferize_to_allocation %op {alloc_op = "memref.alloca"} : !transform.any_op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @destination
// CHECK: %[[T:.*]] = bufferization.to_tensor
// CHECK: iter_args(%{{.*}} = %[[T]])
func.func @destination(%t: tensor<4xf32>, %n: index) -> tensor<4xf32> {
  %r = scf.for %i = %n to %n step %n iter_args(%old = %t) -> tensor<4xf32> {
    scf.yield %old : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    %buffer, %new = transform.structured.bufferize_to_allocation %op {bufferize_destination_only} : !transform.any_op
    transform.apply_licm to %op : !transform.any_op
    transform.yield
  }
}

// -----

func.func @whole_loop(%t: tensor<4xf32>, %n: index) -> tensor<4xf32> {
  // expected-note @below {{when applied to this op}}
  %r = scf.for %i = %n to %n step %n iter_args(%old = %t) -> tensor<4xf32> {
    scf.yield %old : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
    %op = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    // expected-error @below {{try bufferize_destination_only}}
    %buffer, %new = transform.structured.bufferize_to_allocation %op : !transform.any_op
    transform.yield
  }
}

// -----

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.consumed}) {
    // expected-error @below {{expects a memory_space that a memref can have}}
    %buffer, %new = transform.structured.bufferize_to_allocation %root {memory_space = 1.5} : !transform.any_op
    transform.yield
  }
}
