// RUN: pyopt %s -split-input-file -transform-interpreter -verify-diagnostics | FileCheck %s

// Only the target is converted, itself included.
// CHECK-LABEL: llvm.func @whole(%arg0: !llvm.ptr, %arg1: i64)
// CHECK: llvm.cond_br
// CHECK: llvm.store
// CHECK: llvm.return
// CHECK-LABEL: func.func @untouched
// CHECK: arith.addi
!op = !transform.any_op
func.func @whole(%a: memref<8xindex>, %n: index) attributes {chosen} {
  scf.for %i = %n to %n step %n {
    memref.store %i, %a[%i] : memref<8xindex>
  }
  return
}
func.func @untouched(%n: index) -> index {
  %0 = arith.addi %n, %n : index
  return %0 : index
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %f = transform.structured.match attributes {chosen} in %root : (!op) -> !op
    transform.apply_conversion_patterns to %f {
      transform.apply_conversion_patterns.scf.scf_to_control_flow
      transform.apply_conversion_patterns.func.func_to_llvm
      transform.apply_conversion_patterns.dialect_to_llvm "memref"
      transform.apply_conversion_patterns.dialect_to_llvm "arith"
      transform.apply_conversion_patterns.dialect_to_llvm "cf"
    } with type_converter {
      transform.apply_conversion_patterns.memref.memref_to_llvm_type_converter {use_bare_ptr_call_conv = true}
    } {legal_dialects = ["llvm"]} : !op
    transform.yield
  }
}

// -----

// A legal op stays, and handles follow the others.
// CHECK-LABEL: @partial
// CHECK: llvm.fadd %arg0, %arg0 {followed}
// CHECK: arith.mulf
// CHECK: llvm.intr.vector.reduce.fadd{{.*}}reassoc
// CHECK: math.exp
!op = !transform.any_op
func.func @partial(%x: vector<4xf32>) -> f32 {
  %0 = arith.addf %x, %x : vector<4xf32>
  %1 = arith.mulf %0, %0 : vector<4xf32>
  %2 = vector.reduction <add>, %1 : vector<4xf32> into f32
  %3 = math.exp %2 : f32
  return %3 : f32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    %sum = transform.structured.match ops{["arith.addf"]} in %f : (!op) -> !op
    transform.apply_conversion_patterns to %f {
      transform.apply_conversion_patterns.dialect_to_llvm "arith"
      transform.apply_conversion_patterns.vector.vector_to_llvm {reassociate_fp_reductions = true}
    } with type_converter {
      transform.apply_conversion_patterns.memref.memref_to_llvm_type_converter
    } {legal_dialects = ["llvm"], legal_ops = ["arith.mulf"], partial_conversion, preserve_handles} : !op
    transform.annotate %sum "followed" : !op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @structural
// CHECK: scf.for {{.*}} -> (!llvm.struct<(ptr, ptr, i64)>) : i64
// CHECK:   scf.index_switch %arg1 -> !llvm.struct<(ptr, ptr, i64)>
// CHECK: scf.if %arg2 -> (f32)
!op = !transform.any_op
func.func @structural(%a: memref<f32>, %n: index, %c: i1, %x: f32) -> (memref<f32>, f32) {
  %0 = scf.for %i = %n to %n step %n iter_args(%b = %a) -> memref<f32> {
    %next = scf.index_switch %n -> memref<f32> default {
      scf.yield %b : memref<f32>
    }
    scf.yield %next : memref<f32>
  }
  %1 = scf.if %c -> f32 {
    scf.yield %x : f32
  } else {
    %y = math.exp %x : f32
    scf.yield %y : f32
  }
  return %0, %1 : memref<f32>, f32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_conversion_patterns to %f {
      transform.apply_conversion_patterns.scf.structural_conversions
    } with type_converter {
      transform.apply_conversion_patterns.memref.memref_to_llvm_type_converter
    } {partial_conversion} : !op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @only_the_loop
// CHECK: cf.cond_br
// CHECK: scf.if
!op = !transform.any_op
func.func @only_the_loop(%a: memref<index>, %n: index, %c: i1) {
  scf.for %i = %n to %n step %n {
    scf.if %c {
      memref.store %i, %a[] : memref<index>
    }
  }
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_conversion_patterns to %f {
      transform.apply_conversion_patterns.scf.scf_to_control_flow
    } {legal_dialects = ["cf", "arith"], legal_ops = ["scf.if"], partial_conversion} : !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func @no_pattern(%x: f32) -> f32 {
  // expected-note @below {{when applied to this op}}
  %0 = math.exp %x : f32
  return %0 : f32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    // expected-error @below {{cannot make 'math.exp' legal}}
    transform.apply_conversion_patterns to %f {
      transform.apply_conversion_patterns.dialect_to_llvm "arith"
    } with type_converter {
      transform.apply_conversion_patterns.memref.memref_to_llvm_type_converter
    } {legal_dialects = ["llvm", "func"]} : !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    // expected-error @below {{expected a type converter}}
    transform.apply_conversion_patterns to %root {
      transform.apply_conversion_patterns.func.func_to_llvm
    } : !op
    transform.yield
  }
}

// -----

// CHECK-LABEL: @replaced
// CHECK: %[[TWO:.*]] = arith.constant {new} 2 : i32
// CHECK: return %[[TWO]]
!op = !transform.any_op
func.func @replaced() -> i32 {
  %0 = arith.constant 1 : i32
  return %0 : i32
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %constants = transform.structured.match ops{["arith.constant"]} in %root : (!op) -> !op
    %new = transform.structured.replace %constants {
      arith.constant 2 : i32
    } : (!op) -> !op
    transform.annotate %new "new" : !op
    transform.yield
  }
}

// -----

!op = !transform.any_op
func.func @has_operands(%x: f32) {
  // expected-note @below {{this one may}}
  %0 = math.exp %x : f32
  return
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %exp = transform.structured.match ops{["math.exp"]} in %root : (!op) -> !op
    // expected-error @below {{cannot replace an op that may use values from outside}}
    transform.structured.replace %exp {
      arith.constant 2.0 : f32
    } : (!op) -> !op
    transform.yield
  }
}
