// RUN: pyopt %s -split-input-file -allow-unregistered-dialect -remove-dead-values --check-passes | FileCheck %s
// RUN: pyopt %s -split-input-file -allow-unregistered-dialect -remove-dead-values=canonicalize=0 --check-passes \
// RUN:   | FileCheck %s --check-prefix=RAW

// CHECK-LABEL: func @outer(%arg0: i32, %arg1: i32, %arg2: i32)
// CHECK-NEXT:    call @inner(%arg0, %arg2) : (i32, i32) -> i32
// CHECK:       func private @inner(%arg0: i32 {my.x}, %arg1: i32) -> i32 {
// CHECK-NEXT:    vector.print %arg1
// CHECK-NEXT:    arith.addi
// CHECK-NEXT:    return
func.func @outer(%a: i32, %b: i32, %c: i32) -> i32 {
  %square = arith.muli %b, %b : i32
  %r:2 = call @inner(%square, %a, %c) : (i32, i32, i32) -> (i32, i32)
  return %r#1 : i32
}
func.func private @inner(%unused: i32 {my.y}, %x: i32 {my.x}, %shown: i32) -> (i32 {my.z}, i32) {
  vector.print %shown : i32
  %dead = arith.muli %unused, %x : i32
  %live = arith.addi %x, %x : i32
  return %dead, %live : i32, i32
}

// -----

// A result that one call needs stays for all, and an argument that only goes round a recursion does not.
// CHECK-LABEL: func private @count(%arg0: i1, %arg1: i32) -> i32
// CHECK-LABEL: func @twice
// CHECK-COUNT-2: call @count(%arg0, %arg1) : (i1, i32) -> i32
func.func private @count(%again: i1, %x: i32, %idle: f32) -> i32 {
  %false = arith.constant false
  %r = scf.if %again -> i32 {
    %next = arith.addf %idle, %idle : f32
    %inner = func.call @count(%false, %x, %next) : (i1, i32, f32) -> i32
    scf.yield %inner : i32
  } else {
    scf.yield %x : i32
  }
  return %r : i32
}
func.func @twice(%again: i1, %x: i32, %f: f32) -> i32 {
  %0 = call @count(%again, %x, %f) : (i1, i32, f32) -> i32
  %1 = call @count(%again, %x, %f) : (i1, i32, f32) -> i32
  return %1 : i32
}

// -----

// CHECK:      func private @declared(i32) -> i32
// CHECK-NEXT: func private @taken(%arg0: i32) -> i32
// CHECK:      func @address(%arg0: i32)
func.func private @declared(i32) -> i32
func.func private @taken(%x: i32) -> i32 {
  %c = arith.constant 1 : i32
  return %c : i32
}
func.func @address(%x: i32) -> ((i32) -> i32) {
  %f = constant @taken : (i32) -> i32
  return %f : (i32) -> i32
}

// -----

// CHECK-LABEL: func @loop
// CHECK:         scf.for {{.*}} -> (i32) {
// CHECK-NEXT:      arith.addi
// CHECK-NEXT:      scf.yield
// RAW-LABEL:   func @loop
// RAW-NEXT:      arith.constant
// RAW-NEXT:      arith.constant
// RAW-NEXT:      ub.poison : f32
// RAW-NEXT:      scf.for {{.*}} -> (i32, f32) {
// RAW-NEXT:        arith.addi
// RAW-NEXT:        ub.poison : f32
func.func @loop(%x: i32, %f: f32) -> i32 {
  %one = arith.constant 1 : index
  %five = arith.constant 5 : index
  %r:2 = scf.for %i = %one to %five step %one iter_args(%a = %x, %b = %f) -> (i32, f32) {
    %sum = arith.addi %a, %a : i32
    %product = arith.mulf %b, %b : f32
    scf.yield %sum, %product : i32, f32
  }
  %unused = scf.for %i = %one to %five step %one iter_args(%a = %x) -> i32 {
    %sum = arith.muli %a, %a : i32
    scf.yield %sum : i32
  }
  return %r#0 : i32
}

// -----

// The condition of a branch stays, although nothing that it chooses has a value.
// CHECK-LABEL: func @branches
// CHECK-NEXT:    cf.switch %arg0 : i32, [
// CHECK-NEXT:      default: ^bb1(%arg1 : i32),
// CHECK-NEXT:      1: ^bb2
// CHECK:       ^bb1(%{{.*}}: i32):
// CHECK:       ^bb2:
func.func @branches(%flag: i32, %x: i32, %f: f32) {
  %g = arith.negf %f : f32
  cf.switch %flag : i32, [default: ^show(%g, %x : f32, i32), 1: ^end(%g : f32)]
^show(%idle: f32, %shown: i32):
  vector.print %shown : i32
  cf.br ^end(%idle : f32)
^end(%last: f32):
  return
}

// -----

// What a body yields or a terminator holds is needed just when its op is.
// CHECK-LABEL: func @bodies
// CHECK-NEXT:    scf.forall
// CHECK-NEXT:      tensor.generate
// CHECK-NEXT:      ^bb0
// CHECK-NEXT:        tensor.yield
// CHECK:           tensor.parallel_insert_slice
// CHECK-NOT:     tensor.generate
// CHECK:         "my.op"
func.func @bodies(%t: tensor<4xindex>) -> tensor<4xindex> {
  %r = scf.forall (%i) in (4) shared_outs(%out = %t) -> tensor<4xindex> {
    %one = tensor.generate {
    ^bb0(%j: index):
      %idle = arith.addi %i, %j : index
      tensor.yield %i : index
    } : tensor<1xindex>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %one into %out[%i] [1] [1] : tensor<1xindex> into tensor<4xindex>
    }
  }
  %unused = tensor.generate {
  ^bb0(%j: index):
    tensor.yield %j : index
  } : tensor<1xindex>
  %unknown = "my.op"() : () -> i32
  return %r : tensor<4xindex>
}
