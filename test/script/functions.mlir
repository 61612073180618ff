// RUN: pyopt %s -split-input-file -transform-interpreter -verify-diagnostics | FileCheck %s

// CHECK-LABEL: func.func @cast_and_call
// CHECK: %[[LOOSE:.*]] = tensor.cast %arg0 : tensor<4xf32> to tensor<?xf32>
// CHECK: %[[GIVEN:.*]] = call @kernel(%[[LOOSE]])
// CHECK: %[[EXACT:.*]] = tensor.cast %[[GIVEN]] : tensor<?xf32> to tensor<4xf32>
// CHECK: return %[[EXACT]]
!op = !transform.any_op
!v = !transform.any_value
func.func private @kernel(tensor<?xf32>) -> tensor<?xf32>
func.func @cast_and_call(%a: tensor<4xf32>) -> tensor<4xf32> {
  %0 = math.exp %a : tensor<4xf32>
  return %0 : tensor<4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %exp = transform.structured.match ops{["math.exp"]} in %root : (!op) -> !op
    %in = transform.get_operand %exp[0] : (!op) -> !v
    %out = transform.get_result %exp[0] : (!op) -> !v
    transform.func.cast_and_call @kernel(%in) -> %out before %exp {
      transform.type_conversion.tensor.cast_shape_dynamic_dims
    } : (!op, !v, !v) -> !op
    transform.yield
  }
}

// -----

// A value may be both what the call takes and what it replaces.
// CHECK-LABEL: func.func @filtered
// CHECK: %[[EXP:.*]] = math.exp
// CHECK: %[[LOOSE:.*]] = tensor.cast %[[EXP]]
// CHECK: call @kernel(%[[LOOSE]])
// CHECK: %[[EXACT:.*]] = tensor.cast
// CHECK: return %[[EXACT]]
!op = !transform.any_op
!v = !transform.any_value
func.func private @kernel(tensor<?xf32>) -> tensor<?xf32>
func.func @filtered(%a: tensor<4xf32>) -> tensor<4xf32> {
  %0 = math.exp %a : tensor<4xf32>
  return %0 : tensor<4xf32>
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %exp = transform.structured.match ops{["math.exp"]} in %root : (!op) -> !op
    %out = transform.get_result %exp[0] : (!op) -> !v
    transform.func.cast_and_call @kernel(%out) -> %out after %exp {
      transform.type_conversion.tensor.cast_shape_dynamic_dims
    } : (!op, !v, !v) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
!v = !transform.any_value
func.func private @kernel(tensor<4xf32>)
func.func @sizes_are_not_claimed(%a: tensor<?xf32>) {
  %0 = math.exp %a : tensor<?xf32>
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %exp = transform.structured.match ops{["math.exp"]} in %root : (!op) -> !op
    %in = transform.get_operand %exp[0] : (!op) -> !v
    // expected-error @below {{no conversion in the region casts 'tensor<?xf32>' to 'tensor<4xf32>'}}
    transform.func.cast_and_call @kernel(%in) before %exp {
      transform.type_conversion.tensor.cast_shape_dynamic_dims
    } : (!op, !v) -> !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
!v = !transform.any_value
func.func private @kernel(f32)
func.func @too_early(%x: f32) {
  // expected-note @below {{the input}}
  %0 = math.exp %x : f32
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %exp = transform.structured.match ops{["math.exp"]} in %root : (!op) -> !op
    %out = transform.get_result %exp[0] : (!op) -> !v
    // expected-error @below {{is not yet defined where the call goes}}
    transform.func.cast_and_call @kernel(%out) before %exp : (!op, !v) -> !op
    transform.yield
  }
}

// -----

// Attributes go with their arguments, and those of the function and the call stay.
// CHECK-LABEL: func.func @rotated(%arg0: i16, %arg1: i32, %arg2: i8 {my.first}) -> (i16, i8) attributes {my.kept}
// CHECK: return %arg0, %arg2
// CHECK: %[[R:.*]]:2 = call @rotated(%arg1, %arg2, %arg0) {my.call}
// CHECK: return %[[R]]#1
!op = !transform.any_op
func.func @rotated(%a: i8 {my.first}, %b: i16, %c: i32) -> (i8, i16) attributes {my.kept} {
  return %a, %b : i8, i16
}
func.func @caller(%a: i8, %b: i16, %c: i32) -> i8 {
  %0:2 = call @rotated(%a, %b, %c) {my.call} : (i8, i16, i32) -> (i8, i16)
  return %0#0 : i8
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    transform.func.replace_func_signature @rotated args_interchange = [1, 2, 0] results_interchange = [1, 0]
      at %root {adjust_func_calls} : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func private @swapped(i8, i16)
func.func @left_behind(%a: i8, %b: i16) {
  // expected-error @below {{'func.call' op}}
  call @swapped(%a, %b) : (i8, i16) -> ()
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    // expected-note @below {{after this step}}
    transform.func.replace_func_signature @swapped args_interchange = [1, 0] results_interchange = [] at %root
      : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

!op = !transform.any_op
// expected-note @below {{when applied to this op}}
func.func private @pair(i8, i8)

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    // expected-error @below {{expected a permutation of the function's 2 arguments, found [2, 0]}}
    transform.func.replace_func_signature @pair args_interchange = [2, 0] results_interchange = [] at %root
      : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

// CHECK-LABEL: func.func private @merged(%arg0: f32, %arg1: f32) -> (f32, f32)
// CHECK: return %arg0, %arg1
// CHECK: call @merged(%arg1, %arg0) : (f32, f32) -> (f32, f32)
!op = !transform.any_op
func.func private @merged(%a: f32, %b: f32, %c: f32, %d: f32) -> (f32, f32) {
  return %b, %d : f32, f32
}
func.func @caller(%x: f32, %y: f32) {
  call @merged(%y, %y, %x, %x) : (f32, f32, f32, f32) -> (f32, f32)
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    transform.func.deduplicate_func_args @merged at %root : (!op) -> (!op, !op)
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func private @shared(%a: f32, %b: f32) {
  return
}
func.func @two_calls(%x: f32, %y: f32) {
  call @shared(%x, %x) : (f32, f32) -> ()
  call @shared(%x, %y) : (f32, f32) -> ()
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    // expected-error @below {{cannot merge the arguments of @shared: it has 2 calls}}
    transform.func.deduplicate_func_args @shared at %root : (!op) -> (!op, !op)
    transform.yield
  }
}
