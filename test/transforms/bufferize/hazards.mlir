// Programs where a copy is easy to miss. MLIR 22 gives wrong values for most of them.
// RUN: pyopt %s --interpret | FileCheck %s
// RUN: pyopt %s -one-shot-bufferize=bufferize-function-boundaries --run | FileCheck %s
// RUN: pyopt %s -one-shot-bufferize="bufferize-function-boundaries analysis-heuristic=top-down" --run | FileCheck %s
// RUN: pyopt %s -one-shot-bufferize="bufferize-function-boundaries copy-before-write" --run | FileCheck %s

!t = tensor<2xi32>

func.func private @show(%t: !t {bufferization.writable = false}) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %v = vector.transfer_read %t[%c0], %zero : !t, vector<2xi32>
  vector.print %v : vector<2xi32>
  return
}

func.func private @pair(%x: i32) -> !t {
  %t = tensor.splat %x : !t
  return %t : !t
}

func.func private @constant_and_twins(%x: i32) -> (!t, !t, !t) {
  %ones = arith.constant dense<1> : !t
  %t = tensor.splat %x : !t
  return %ones, %t, %t : !t, !t, !t
}

func.func private @written_in_a_later_block(%t: !t, %x: i32, %i: index) -> !t {
  cf.br ^next
^next:
  %u = tensor.insert %x into %t[%i] : !t
  call @show(%t) : (!t) -> ()
  return %u : !t
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %five = arith.constant 5 : i32
  %nine = arith.constant 9 : i32

  // CHECK: ( 9, 1 )
  // CHECK-NEXT: ( 9, 5 )
  // CHECK-NEXT: ( 5, 5 )
  %ones, %first, %second = call @constant_and_twins(%five) : (i32) -> (!t, !t, !t)
  %a = tensor.insert %nine into %ones[%c0] : !t
  %b = tensor.insert %nine into %first[%c0] : !t
  call @show(%a) : (!t) -> ()
  call @show(%b) : (!t) -> ()
  call @show(%second) : (!t) -> ()

  // CHECK-NEXT: ( 5, 5 )
  %fresh = call @pair(%five) : (i32) -> !t
  %unused = call @written_in_a_later_block(%fresh, %nine, %c0) : (!t, i32, index) -> !t

  // One buffer is yielded twice.
  // CHECK-NEXT: ( 5, 5 )
  // CHECK-NEXT: ( 5, 5 )
  %init = call @pair(%five) : (i32) -> !t
  %last:2 = scf.for %i = %c0 to %c2 step %c1 iter_args(%p = %init, %q = %init) -> (!t, !t) {
    %changed = tensor.insert %nine into %p[%c0] : !t
    func.call @show(%q) : (!t) -> ()
    %new = tensor.splat %five : !t
    scf.yield %new, %new : !t, !t
  }

  // The loop's init is also its scratch space.
  // CHECK-NEXT: ( 9, 9 )
  // CHECK-NEXT: ( 5, 5 )
  %empty = tensor.empty() : !t
  %filled = scf.for %i = %c0 to %c1 step %c1 iter_args(%p = %empty) -> !t {
    %fives = linalg.fill ins(%five : i32) outs(%p : !t) -> !t
    %nines = linalg.fill ins(%nine : i32) outs(%empty : !t) -> !t
    func.call @show(%nines) : (!t) -> ()
    scf.yield %fives : !t
  }
  call @show(%filled) : (!t) -> ()

  // CHECK-NEXT: ( 9, 5 )
  // CHECK-NEXT: ( 5, 5 )
  %old = call @pair(%five) : (i32) -> !t
  %chosen = scf.index_switch %c0 -> !t
  default {
    scf.yield %old : !t
  }
  %c = tensor.insert %nine into %chosen[%c0] : !t
  call @show(%c) : (!t) -> ()
  call @show(%old) : (!t) -> ()

  // Each thread swaps an element of two tensors.
  // CHECK-NEXT: ( 9, 9 )
  // CHECK-NEXT: ( 5, 5 )
  %left = call @pair(%five) : (i32) -> !t
  %right = call @pair(%nine) : (i32) -> !t
  %swapped:2 = scf.forall (%i) in (2) shared_outs(%l = %left, %r = %right) -> (!t, !t) {
    %from_l = tensor.extract_slice %l[%i] [1] [1] : !t to tensor<1xi32>
    %from_r = tensor.extract_slice %r[%i] [1] [1] : !t to tensor<1xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %from_r into %l[%i] [1] [1] : tensor<1xi32> into !t
      tensor.parallel_insert_slice %from_l into %r[%i] [1] [1] : tensor<1xi32> into !t
    }
  }
  call @show(%swapped#0) : (!t) -> ()
  call @show(%swapped#1) : (!t) -> ()
  return
}
