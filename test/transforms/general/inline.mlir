// RUN: pyopt %s -split-input-file -allow-unregistered-dialect -inline | FileCheck %s

// Private callees go once they are unused, and what is inlined is folded.
// CHECK-NOT: func.func private
// CHECK-LABEL: func.func @chain
// CHECK-NEXT: arith.constant 12 : i32
// CHECK-NOT: func.func
// CHECK: -----
func.func private @double(%x: i32) -> i32 {
  %0 = arith.addi %x, %x : i32
  return %0 : i32
}
func.func @chain() -> i32 {
  %three = arith.constant 3 : i32
  %0 = call @quadruple(%three) : (i32) -> i32
  return %0 : i32
}
func.func private @quadruple(%x: i32) -> i32 {
  %0 = call @double(%x) : (i32) -> i32
  %f = constant @double : (i32) -> i32
  %1 = call_indirect %f(%0) : (i32) -> i32
  return %1 : i32
}

// -----

// CHECK-LABEL: func.func @several_blocks
// CHECK-NEXT: cf.cond_br
// CHECK: call @effect
// CHECK: scf.for
// CHECK-NEXT: func.call @sometimes
func.func private @effect()
func.func private @sometimes(%c: i1) {
  cf.cond_br %c, ^yes, ^no
^yes:
  call @effect() : () -> ()
  return
^no:
  return
}
func.func @several_blocks(%c: i1, %from: index, %to: index, %step: index) {
  call @sometimes(%c) : (i1) -> ()
  scf.for %i = %from to %to step %step {
    func.call @sometimes(%c) : (i1) -> ()
  }
  return
}

// -----

// CHECK-LABEL: func.func @left_alone
// CHECK-NEXT: call @recursive
// CHECK-NEXT: call @marked
// CHECK-NEXT: call @unknown
// CHECK-NEXT: call @ping
func.func @left_alone() {
  call @recursive() : () -> ()
  call @marked() : () -> ()
  call @unknown() : () -> ()
  call @ping() {no_inline} : () -> ()
  return
}
func.func private @recursive() {
  call @recursive() : () -> ()
  return
}
func.func private @marked() attributes {no_inline} {
  return
}
func.func private @unknown() {
  "some.op"() : () -> ()
  return
}
// CHECK-LABEL: func.func private @ping
// CHECK-NEXT: call @pong
func.func private @ping() {
  call @pong() : () -> ()
  return
}
func.func private @pong() {
  call @ping() : () -> ()
  return
}

// -----

// An induction variable can be a subscript of an affine access, but a loaded value cannot.
// CHECK-LABEL: func.func @affine_subscripts
// CHECK: affine.store
// CHECK-NEXT: memref.load
// CHECK-NEXT: func.call @mark
func.func private @mark(%m: memref<8xindex>, %at: index) {
  affine.store %at, %m[%at] : memref<8xindex>
  return
}
func.func @affine_subscripts(%m: memref<8xindex>) {
  affine.for %i = 0 to 8 {
    func.call @mark(%m, %i) : (memref<8xindex>, index) -> ()
    %loaded = memref.load %m[%i] : memref<8xindex>
    func.call @mark(%m, %loaded) : (memref<8xindex>, index) -> ()
  }
  return
}

// -----

// An argument is a symbol in the callee. The induction variable that it stands for is a dimension.
// CHECK-LABEL: func.func @symbol_to_dimension
// CHECK-NEXT: affine.for %[[I:.*]] = 0 to 8
// CHECK-NEXT: %[[TWICE:.*]] = affine.apply #{{.*}}(%[[I]])
// CHECK-NEXT: affine.store %[[TWICE]], %arg0[%[[I]] * 2]
func.func private @mark_even(%m: memref<16xindex>, %at: index) {
  %twice = affine.apply affine_map<()[s] -> (s * 2)>()[%at]
  affine.store %twice, %m[symbol(%twice)] : memref<16xindex>
  return
}
func.func @symbol_to_dimension(%m: memref<16xindex>) {
  affine.for %i = 0 to 8 {
    func.call @mark_even(%m, %i) : (memref<16xindex>, index) -> ()
  }
  return
}

// -----

// A slice of a slice is not valid, so only the call that passes a whole view is inlined.
// CHECK-LABEL: func.func @slices
// CHECK-NEXT: %[[PART:.*]] = linalg.slice %arg0
// CHECK-NEXT: call @part(%[[PART]]
func.func private @part(%view: !linalg.view<?xf32>, %range: !linalg.range) -> !linalg.view<?xf32> {
  %part = linalg.slice %view[%range] : !linalg.view<?xf32>, !linalg.range, !linalg.view<?xf32>
  return %part : !linalg.view<?xf32>
}
func.func @slices(%view: !linalg.view<?xf32>, %range: !linalg.range) -> !linalg.view<?xf32> {
  %once = call @part(%view, %range) : (!linalg.view<?xf32>, !linalg.range) -> !linalg.view<?xf32>
  %twice = call @part(%once, %range) : (!linalg.view<?xf32>, !linalg.range) -> !linalg.view<?xf32>
  return %twice : !linalg.view<?xf32>
}
