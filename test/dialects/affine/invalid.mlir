// RUN: pyopt %s -split-input-file -verify-diagnostics

func.func @loaded_subscript(%m: memref<4xindex>) {
  affine.for %i = 0 to 4 {
    %j = affine.load %m[%i] : memref<4xindex>
    // expected-error @+1 {{cannot be used as a dimension}}
    affine.store %i, %m[%j] : memref<4xindex>
  }
  return
}

// -----

func.func @counter_as_symbol() {
  affine.for %i = 0 to 4 {
    // expected-error @+1 {{cannot be used as a symbol}}
    affine.for %j = 0 to %i {}
  }
  return
}

// -----

func.func @counter_as_symbol_of_apply() {
  affine.for %i = 0 to 4 {
    // expected-error @+1 {{cannot be used as a symbol}}
    %0 = affine.apply affine_map<()[s0] -> (s0)>()[%i]
  }
  return
}

// -----

func.func @size_that_varies() {
  %zero = arith.constant 0 : index
  affine.for %i = 0 to 4 {
    %m = memref.alloc(%i) : memref<?xf32>
    %n = memref.dim %m, %zero : memref<?xf32>
    // expected-error @+1 {{cannot be used as a symbol}}
    affine.for %j = 0 to %n {}
  }
  return
}

// -----

func.func @bound_without_min(%n: index) {
  // expected-error @+1 {{requires the 'min' prefix}}
  affine.for %i = 0 to affine_map<()[s0] -> (s0, 4)>()[%n] {}
  return
}

// -----

func.func @negative_step() {
  // expected-error @+1 {{positive signed integer}}
  affine.for %i = 0 to 4 step -1 {}
  return
}

// -----

func.func @too_few_subscripts(%m: memref<4x4xf32>) {
  // expected-error @+1 {{must equal memref rank}}
  %0 = affine.load %m[0] : memref<4x4xf32>
  return
}

// -----

func.func @two_results() {
  // expected-error @+1 {{mapping must produce one value}}
  %0 = affine.apply affine_map<() -> (1, 2)>()
  return
}

// -----

func.func @integer_sum_of_floats(%x: f32) {
  // expected-error @+1 {{cannot match reduction}}
  %0 = affine.parallel (%i) = (0) to (4) reduce ("addi") -> f32 { affine.yield %x : f32 }
  return
}

// -----

func.func @empty_digit(%n: index) {
  // expected-error @+1 {{statically non-positive}}
  %0:2 = affine.delinearize_index %n into (4, 0) : index, index
  return
}

// -----

func.func @vector_without_lanes(%m: memref<4xf32>) {
  // expected-error @+1 {{requires a vector of rank 1 or more}}
  %0 = affine.vector_load %m[0] : memref<4xf32>, vector<f32>
  return
}
