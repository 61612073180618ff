// RUN: pyopt %s -split-input-file -verify-diagnostics -linalg-lower-views

func.func @slice_of_slice(%v: !linalg.view<?xf32>, %r: !linalg.range) {
  %0 = linalg.slice %v[%r] : !linalg.view<?xf32>, !linalg.range, !linalg.view<?xf32>
  // expected-error @+1 {{expects its base to be a function argument or to come from 'linalg.view'}}
  %1 = linalg.slice %0[%r] : !linalg.view<?xf32>, !linalg.range, !linalg.view<?xf32>
  return
}

// -----

func.func @slice_rank(%v: !linalg.view<?xf32>, %i: index) {
  // expected-error @+1 {{expects a result of rank 0}}
  %0 = linalg.slice %v[%i] : !linalg.view<?xf32>, index, !linalg.view<?xf32>
  return
}

// -----

func.func @slice_kind(%v: !linalg.view<?xf32>, %r: !linalg.range) {
  // expected-error @+1 {{of the same kind and element type}}
  %0 = linalg.slice %v[%r] : !linalg.view<?xf32>, !linalg.range, memref<?xf32>
  return
}

// -----

func.func @view_rank(%b: !linalg.buffer<f32>, %r: !linalg.range) {
  // expected-error @+1 {{expects 2 ranges}}
  %0 = linalg.view %b[%r] : !linalg.view<?x?xf32>
  return
}

// -----

func.func @view_element(%b: !linalg.buffer<f32>, %r: !linalg.range) {
  // expected-error @+1 {{same element type}}
  %0 = linalg.view %b[%r] : !linalg.buffer<f32> -> !linalg.view<?xi32>
  return
}

// -----

func.func @step(%i: index) {
  %zero = arith.constant 0 : index
  // expected-error @+1 {{expects a positive step, but got 0}}
  %0 = linalg.range %i:%i:%zero : !linalg.range
  return
}

// -----

func.func @indices(%v: !linalg.view<?x?xf32>, %i: index) {
  // expected-error @+1 {{expects 2 indices}}
  %0 = linalg.load %v[%i] : !linalg.view<?x?xf32>
  return
}

// -----

func.func @dimension(%v: !linalg.view<?xf32>) {
  // expected-error @+1 {{index 1 is out of range}}
  %0 = linalg.dim %v, 1 : !linalg.view<?xf32>
  return
}

// -----

func.func @size(%n: index) {
  // expected-error @+1 {{expects a size operand if, and only if, the type has no size}}
  %0 = linalg.buffer_alloc %n : !linalg.buffer<4xf32>
  return
}

// -----

// expected-error @+1 {{expected each size of a view to be '?'}}
func.func private @static(!linalg.view<4xf32>)

// -----

func.func private @elsewhere(memref<?xf32>)
func.func @false_layout(%m: memref<?xf32>, %r: !linalg.range) {
  %0 = linalg.slice %m[%r] : memref<?xf32>, !linalg.range, memref<?xf32>
  // expected-error @+1 {{give the slice a type with dynamic strides and offset}}
  call @elsewhere(%0) : (memref<?xf32>) -> ()
  return
}
